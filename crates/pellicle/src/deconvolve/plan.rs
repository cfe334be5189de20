//! From the user's options to a job: its volumes, its PSFs, and tiles that fit the memory.

use pellicle_cluster::{Input, MemoryBudget};
use pellicle_deconv::psf::{MAX_SAMPLES, PREPARATION_BYTES_PER_SAMPLE, Psf};
use pellicle_deconv::richardson_lucy::{Footprint, Iterations, Side};
use pellicle_deconv::tiles::{AxisTiling, Job, Stack, guard_for};
use pellicle_job::{Report, Reporting};
use pellicle_runtime::message;

use super::axes::Axes;
use super::psfs::PsfConvention;
use super::{DeconvolveOptions, Edges, psfs};
use crate::{Backend, Error, Execution, Raster};

const MIB: f64 = (1 << 20) as f64;
const USUAL_LIMIT: f64 = 4096.0 * MIB;
const PROCESS_BYTES: f64 = pellicle_runtime::PROCESS_BYTES as f64;
/// Tiles are planned for this many threads on every machine, so that the result does not depend on the thread count.
const PLANNED_THREADS: usize = 4;
/// A PSF of up to this many samples is prepared even over the memory limit, so that the error can state the total need.
const SMALL_PSF: f64 = 65536.0;
const MAX_TILES: usize = 1 << 22;
/// Past this many times the image's voxels, the guard bands are worth a warning.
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
        convention: PsfConvention,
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
                     its description counts: save each series as a file of its own, or give ",
                    [axes = "ZYX"],
                    " if its pages are one stack"
                )));
            }
            None => {}
        }

        let limit = options.memory.map_or(USUAL_LIMIT, |bytes| bytes as f64);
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
        let mut report = Report::default();
        let prepared = psfs::prepare(
            psfs,
            (&axes, input.metadata()),
            options,
            convention,
            max_samples as usize,
            &mut report,
        )?;
        let mut job = job(input, &axes, prepared, options)?;

        let taps = job.psfs.iter().map(|psf| psf.taps().len() as f64);
        let preparing =
            given + PREPARATION_BYTES_PER_SAMPLE as f64 * taps.clone().fold(largest, f64::max);
        // They count twice, since a cluster's master also sends them.
        let fixed = given + 2.0 * size_of::<f64>() as f64 * taps.sum::<f64>();
        let mut budget = MemoryBudget { limit, fixed, reading: input.scratch_bytes() };
        let footprint = match execution.backend {
            Backend::Reference => Footprint::Reference,
            _ => Footprint::Threads(PLANNED_THREADS),
        };
        let min_bytes = cut(&mut job, budget, footprint, options.tile)?.max(preparing);
        match (options.memory, options.tile) {
            _ if min_bytes <= limit => {}
            (None, Some(_)) => budget.limit = min_bytes,
            (_, tile) => return Err(too_little(min_bytes, limit, &job, tile)),
        }

        let overhead = (0..job.tiles()).map(|tile| job.cost(tile)).sum::<f64>() / input.samples();
        let is_cut = job.tiles() > job.stacks.len() && options.psf_grid == (1, 1);
        if is_cut && overhead > WASTEFUL {
            report.warn(format!(
                "with their guard bands the tiles are {overhead:.0} times the image: larger ones, or a cropped PSF, would be faster"
            ));
        }
        Ok(Self { job, budget, preparing, report })
    }

    /// The estimate, for workers that take this many bytes.
    pub fn estimate(&self, bytes: f64) -> Estimate {
        let [rows, columns] = self.job.cuts.map(|cut| cut.length.div_ceil(cut.tiles));
        let (tiles, guard) = (self.job.tiles(), self.job.cuts[0].guard);
        Estimate { tiles, tile: (rows, columns), guard, bytes: bytes.max(self.preparing) as u64 }
    }
}

/// Builds the job with a single tile.
fn job(
    input: &Input,
    axes: &Axes,
    mut psfs: Vec<Psf>,
    options: &DeconvolveOptions,
) -> Result<Job, Error> {
    let iterations = Iterations {
        count: options.iterations,
        accelerate: options.accelerate,
        flat_start: options.flat_start,
    };
    let guard = options.guard.unwrap_or_else(|| guard_for(&psfs, iterations));
    let edge = match options.edges {
        Edges::Masked => Side::Open,
        Edges::Zero => Side::Zero,
        Edges::Periodic => Side::Wrapped,
    };
    let (size, grid) = (pellicle_job::planes::Stack::of(input.shape())?.size, options.psf_grid);
    let cuts = [(size.0, grid.0), (size.1, grid.1)].map(|(length, nodes)| AxisTiling {
        length,
        tiles: 1,
        guard,
        edge,
        nodes,
    });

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
    });
    let (offset, nodata) = (options.offset as f32, options.nodata);
    Ok(Job { stacks: stacks.collect(), cuts, psfs, iterations, offset, nodata })
}

/// Splits the image into tiles, and returns the memory that one worker then needs.
fn cut(
    job: &mut Job,
    budget: MemoryBudget,
    footprint: Footprint,
    tile: Option<usize>,
) -> Result<f64, Error> {
    match tile {
        Some(side) => job.cut_into(side),
        None => job.cut_to_fit(|job| job.tiles() > MAX_TILES || budget.holds(job, 1, footprint)),
    }
    if job.tiles() > MAX_TILES {
        return Err(Error::input(message!(
            "that makes ",
            job.tiles().to_string(),
            " tiles, and the maximum is {MAX_TILES}: give a larger ",
            [tile],
            " or ",
            [memory]
        )));
    }
    Ok(budget.needed(job, 1, footprint))
}

fn too_little(needed: f64, limit: f64, job: &Job, tile: Option<usize>) -> Error {
    let (needed, limit, guard) = ((needed / MIB).ceil(), (limit / MIB).floor(), job.cuts[0].guard);
    let (what, remedy) = match tile {
        Some(side) => (format!("a tile of {side} pixels"), message!("leave out ", [tile])),
        None => ("even the smallest tile".into(), "crop the PSF".into()),
    };
    Error::input(message!(
        "{what}, with its guard band of {guard}, needs {needed} MiB of memory, and {limit} MiB \
         are allowed: give ",
        [memory = format!("{needed}M")],
        " or more, or ",
        remedy
    ))
}
