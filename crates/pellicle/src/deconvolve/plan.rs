//! From the user's options to a job: its volumes, its PSFs, and tiles that fit the memory.

use std::collections::BTreeMap;

use pellicle_cluster::{Input, MemoryBudget};
use pellicle_deconv::psf::{MAX_SAMPLES, PREPARATION_BYTES_PER_SAMPLE, Psf};
use pellicle_deconv::richardson_lucy::{Footprint, Iterations, Side};
use pellicle_deconv::tiles::{AxisTiling, Job, Stack};
use pellicle_job::{Report, Reporting};
use pellicle_runtime::{message, total_memory, with};
use serde_json::Value;

use super::axes::Axes;
use super::psfs::PsfConvention;
use super::{DeconvolveOptions, Edges, iterations, optics, psfs, tiling};
use crate::{Backend, Error, Execution, Raster};

pub const MIB: f64 = (1 << 20) as f64;
/// The share of the machine's memory that its processes take by default.
const DEFAULT_SHARE: f64 = 0.5;
const PROCESS_BYTES: f64 = pellicle_runtime::PROCESS_BYTES as f64;
/// Tiles are planned for this many threads on every machine, so that the result does not depend on the thread count.
const PLANNED_THREADS: usize = 4;
/// A PSF of up to this many samples is prepared even over the memory limit, so that the error can state the total need.
const SMALL_PSF: f64 = 65536.0;
/// Past this many times the work of one piece, the tiles are worth a warning.
const WASTEFUL: f64 = 4.0;

/// The tiles and the memory that a job will use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The number of tiles, over all channels and time points.
    pub tiles: usize,
    /// The rows and columns of the largest tile, without its guard band.
    pub tile: (usize, usize),
    /// The width of the guard band: the pixels on each side of a tile that are deconvolved with it.
    pub guard: usize,
    /// The peak memory of this process.
    pub bytes: u64,
    /// The planes of the largest tile, without its guard band.
    pub planes: usize,
    /// The planes on each side of a tile that are deconvolved with it, or 0 if the depth is not cut.
    pub depth_guard: usize,
    /// The most iterations between two exchanges of the tiles' overlaps, or 0 if there are none.
    pub exchange: usize,
    /// The expected time, where that of the image in one piece is 1.
    pub work: f64,
}

/// Where a job runs, and what it continues.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub convention: PsfConvention,
    /// The settings of an earlier run's finished tiles.
    pub recorded: Option<&'a Value>,
    /// The ranks that share this host's memory.
    pub processes: usize,
    pub is_in_memory: bool,
}

impl DeconvolveOptions {
    /// The memory that each of so many processes on this host may use, in bytes.
    pub fn memory_limit(&self, processes: usize) -> u64 {
        self.memory
            .unwrap_or((DEFAULT_SHARE * total_memory() as f64) as u64 / processes.max(1) as u64)
    }
}

pub struct Plan {
    pub job: Job,
    pub budget: MemoryBudget,
    /// The memory that preparing the PSFs took.
    preparing: f64,
    /// The report, with the notes and the warnings so far.
    pub report: Report,
}

impl Plan {
    pub fn new(
        input: &Input,
        psfs: &[Raster],
        options: &DeconvolveOptions,
        setting: Setting,
        execution: &Execution,
    ) -> Result<Self, Error> {
        options.check()?;
        if input.dtype().is_complex() {
            return Err(Error::input("the image is complex: give its intensity"));
        }
        let mut axes = Axes::of(input.shape(), input.metadata());
        match &options.axes {
            Some(letters) => axes = axes.named(letters, input.metadata())?,
            None if input.metadata().has_several_series(input.shape().len()) => {
                return Err(Error::input(message!(
                    "this TIFF holds several images, is part of a set, or has other pages than \
                     its description counts: name one image, as in FILE:series1, or give ",
                    [axes = "ZYX"],
                    " if its pages are one stack"
                )));
            }
            None => {}
        }

        let (limit, mut report) =
            (options.memory_limit(setting.processes) as f64, Report::default());
        let (computed, as_computed);
        let (psfs, of_psfs) = if psfs.is_empty() {
            computed = optics::compute(input, &axes, options, execution, &mut report)?;
            as_computed = with!(options.clone(), psf_as_is: true, voxel: None);
            (&computed[..], &as_computed)
        } else {
            optics::check_unused(options)?;
            (psfs, options)
        };
        let samples = |raster: &Raster| {
            raster.samples.shape().iter().map(|&side| side as f64).product::<f64>()
        };
        let bytes = |psf: &Raster| samples(psf) * f64::from(psf.samples.dtype().bits() / 8);
        let given = PROCESS_BYTES + input.held_bytes() + psfs.iter().map(bytes).sum::<f64>();
        let largest = psfs.iter().map(samples).fold(0.0, f64::max);
        let max_samples = ((limit - given) / PREPARATION_BYTES_PER_SAMPLE as f64)
            .clamp(SMALL_PSF, MAX_SAMPLES as f64);
        if largest > max_samples && largest <= MAX_SAMPLES as f64 {
            let needed = ((given + PREPARATION_BYTES_PER_SAMPLE as f64 * largest) / MIB).ceil();
            return Err(Error::input(message!(
                "the PSF alone needs {needed} MiB of memory: give a larger ",
                [memory],
                ", or crop the PSF"
            )));
        }
        let prepared = psfs::prepare(
            psfs,
            (&axes, input.metadata()),
            of_psfs,
            setting.convention,
            max_samples as usize,
            &mut report,
        )?;
        let (mut job, channels) = job(input, &axes, prepared, options)?;

        let taps = job.psfs.iter().map(|psf| psf.taps().len() as f64);
        let mut preparing =
            given + PREPARATION_BYTES_PER_SAMPLE as f64 * taps.clone().fold(largest, f64::max);
        // They count twice, since a cluster's master also sends them.
        let fixed = given + 2.0 * size_of::<f64>() as f64 * taps.sum::<f64>();
        let mut budget = MemoryBudget { limit, fixed, reading: input.scratch_bytes() };
        let footprint = match execution.backend {
            Backend::Reference => Footprint::Reference,
            _ => Footprint::Threads(PLANNED_THREADS),
        };
        if options.iterations == DeconvolveOptions::AUTO_ITERATIONS {
            let held = fixed + budget.reading;
            preparing = preparing.max(held + job.choosing_bytes(limit - held));
            if preparing <= limit || options.memory.is_none() {
                iterations::choose(
                    &mut job,
                    (input, &channels),
                    limit - held,
                    execution,
                    &mut report,
                )?;
            }
        }
        tiling::cut(&mut job, (&mut budget, footprint), preparing, options, &setting)?;
        let work = job.work();
        if work > WASTEFUL {
            report.warn(format!(
                "with their guard bands the tiles are {work:.0} times the work of one piece: larger ones, or a cropped PSF, would be faster"
            ));
        }
        let counts = BTreeMap::from_iter(channels.iter().zip(&job.stacks));
        report.detail("iterations", Vec::from_iter(counts.values().map(|stack| stack.iterations)));
        Ok(Self { job, budget, preparing, report })
    }

    /// The estimate, for workers that take this many bytes.
    pub fn estimate(&self, bytes: f64) -> Estimate {
        let (job, [deep, down, _]) = (&self.job, self.job.cuts);
        let [planes, rows, columns] = job.cuts.map(|cut| cut.length.div_ceil(cut.tiles));
        Estimate {
            tiles: job.tiles(),
            tile: (rows, columns),
            guard: down.guard,
            bytes: bytes.max(self.preparing) as u64,
            planes,
            depth_guard: if deep.tiles > 1 { deep.guard } else { 0 },
            exchange: job.exchange,
            work: job.work(),
        }
    }
}

/// Builds the job with a single tile, and gives the channel of each stack.
fn job(
    input: &Input,
    axes: &Axes,
    mut psfs: Vec<Psf>,
    options: &DeconvolveOptions,
) -> Result<(Job, Vec<usize>), Error> {
    let iterations = Iterations {
        count: Some(options.iterations)
            .filter(|&count| count != DeconvolveOptions::AUTO_ITERATIONS)
            .unwrap_or(1),
        accelerate: options.accelerate,
        flat_start: options.flat_start,
    };
    let edge = match options.edges {
        Edges::Masked => Side::Open,
        Edges::Zero => Side::Zero,
        Edges::Periodic => Side::Wrapped,
    };
    let (size, grid) = (pellicle_job::planes::Stack::of(input.shape())?.size, options.psf_grid);
    let planes = axes.depth().map_or(1, |axis| axes.length(axis));
    let cuts = [(planes, 1), (size.0, grid.0), (size.1, grid.1)]
        .map(|(length, nodes)| AxisTiling { length, tiles: 1, guard: 0, edge, nodes, reach: 0 });

    // Alpha is not light, so it gets a PSF of one tap, which changes nothing.
    let (bands, nodes, given) = (axes.bands(), grid.0 * grid.1, psfs.len());
    let colours = bands - usize::from(input.metadata().has_alpha());
    if colours < bands {
        psfs.extend(std::iter::repeat_n(Psf::point(), nodes));
    }
    let first_psf = |channel: usize| match channel % bands {
        band if band == colours => given,
        band => (channel / bands * colours + band) * nodes % given,
    };
    let volumes = axes.volumes(axes.depth());
    let stacks = volumes.chunks(bands).map(|bands| Stack {
        planes: (0..bands[0].planes.len())
            .flat_map(|at| bands.iter().map(move |band| band.planes[at]))
            .collect(),
        psfs: bands.iter().map(|band| first_psf(band.channel)).collect(),
        iterations: iterations.count,
    });
    let (offset, nodata) = (options.offset as f32, options.nodata);
    let job = Job { stacks: stacks.collect(), cuts, exchange: 0, psfs, iterations, offset, nodata };
    Ok((job, volumes.chunks(bands).map(|bands| bands[0].channel).collect()))
}
