//! Takes a whole scene through a plan: each thread reads a window, computes it and hands it on.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use ndarray::{ArrayViewMut3, Axis, s};
use pellicle_gpu::Gpu;
use pellicle_job::{Reporting, Resources};
use pellicle_raster::Sink;
use pellicle_runtime::{Progress, message};
use pellicle_scene::mosaic::{Window, gather, windows};
use pellicle_scene::packed::PixelFormat;
use pellicle_scene::plan::Plan;
use pellicle_scene::reader::Reader;
use pellicle_scene::{Scene, in_parallel, selection};
use pellicle_spectral::{Area, Line};

use super::{Product, SpectralOptions};
use crate::{Backend, Error, Execution, Report};

/// Fills the packed pixels of some rows and columns of a window that has been read.
type Compute<'a> = dyn Fn(Window, ArrayViewMut3<u32>) -> Result<(), Error> + 'a;

/// Splits `size` into windows of at most `sides`.
fn cut(size: (usize, usize), sides: (usize, usize)) -> Vec<Window> {
    windows(Area::over(size, 1), sides, size)
}

pub(super) struct Job<'s> {
    pub plan: Plan,
    report: Report,
    reader: Reader<'s>,
    gpu: Option<Gpu>,
    execution: &'s Execution<'s>,
    /// What is left after sampling the scene.
    progress: Progress<'s>,
    planning_seconds: f64,
}

impl<'s> Job<'s> {
    pub fn new(
        scene: &'s Scene<'s>,
        options: &SpectralOptions,
        execution: &'s Execution<'s>,
    ) -> Result<Self, Error> {
        execution.refuse("spectral", &[Backend::Rtl])?;
        execution.isa()?;
        let gpu = (execution.backend == Backend::Cuda).then(|| execution.gpu()).transpose()?;
        let (started, mut reading) = (Instant::now(), 0.0);
        let (mut progress, mut warnings) = (execution.reporter(), Vec::new());
        let bands = selection::bands(scene, options, &mut warnings)?;
        let grid = scene.finest(&bands)?;
        let reader = Reader::new(scene, &bands, grid)?;
        let mut plan = Plan::new(scene, bands, grid, options, |area| {
            let started = Instant::now();
            let counts = gather(&reader, area, progress.between(0.0, 0.3));
            (progress, reading) = (progress.between(0.3, 1.0), started.elapsed().as_secs_f64());
            counts
        })?;
        plan.warnings.append(&mut warnings);
        let is_explained = |&band: &usize| scene.bands[band].why_uncalibrated().is_some();
        if plan.calibration.is_none()
            && options.product != Product::Composite
            && !plan.bands.iter().any(is_explained)
        {
            plan.notes.push(message!(
                "the samples have no known calibration, so they were taken as they are: give ",
                [sensor],
                " or ",
                [scale],
                " if they are counts"
            ));
        }
        if reader.resamples() {
            let (rows, columns) = grid.size;
            plan.notes.push(format!(
                "the bands are on different grids: each takes its nearest pixel on the finest, of {rows} x {columns}"
            ).into());
        }
        let planning_seconds = started.elapsed().as_secs_f64() - reading;
        let report = super::report::planned(scene, &plan);
        Ok(Self { plan, report, reader, gpu, execution, progress, planning_seconds })
    }

    /// The planes, rows and columns of the result.
    pub fn packed_shape(&self) -> [usize; 3] {
        [self.plan.pass().recipe().planes(), self.reader.size.0, self.reader.size.1]
    }

    pub fn write(&self, sink: &Sink) -> Result<Report, Error> {
        let (pixel_format, [planes, ..]) = (self.plan.pixel_format(), self.packed_shape());
        let bands: Vec<usize> =
            (0..if pixel_format == PixelFormat::Colour { 4 } else { planes }).collect();
        // A CPU wants its result to stay in the cache, and a GPU wants much work in a launch.
        let width = if sink.is_tiled() { Sink::TILE } else { 8 * Sink::TILE };
        let block = (Sink::TILE, if self.gpu.is_some() { 8 * width } else { width });
        let tasks = cut(self.reader.size, self.reader.window())
            .into_iter()
            .map(|window| (window.clone(), window));
        self.run(tasks.collect(), |(rows, columns), compute, buffer| {
            for (down, across) in cut((rows.len(), columns.len()), block) {
                let shape = [planes, down.len(), across.len()];
                let window = pellicle_raster::Window {
                    planes: &bands,
                    rows: rows.start + down.start..rows.start + down.end,
                    columns: columns.start + across.start..columns.start + across.end,
                };
                buffer.resize(shape.iter().product(), 0);
                compute(
                    (down, across),
                    ArrayViewMut3::from_shape(shape, buffer).expect("a block"),
                )?;
                sink.write(&window, &pixel_format.view(buffer, shape))?;
            }
            Ok(())
        })
    }

    /// Computes straight into `packed`, which holds the whole result.
    pub fn fill(&self, mut packed: ArrayViewMut3<u32>) -> Result<Report, Error> {
        let ((height, width), mut parts) = (self.reader.window(), Vec::new());
        for mut strip in packed.axis_chunks_iter_mut(Axis(1), height) {
            while !strip.is_empty() {
                let (length, part) = (width.min(strip.len_of(Axis(2))), strip);
                let (part, rest) = part.split_at(Axis(2), length);
                parts.push(part);
                strip = rest;
            }
        }
        let tasks = cut(self.reader.size, (height, width)).into_iter().zip(parts);
        self.run(tasks.collect(), |mut packed, compute, _| {
            let blocks = cut((packed.dim().1, packed.dim().2), (Sink::TILE, 8 * Sink::TILE));
            blocks.into_iter().try_for_each(|(down, across)| {
                compute((down.clone(), across.clone()), packed.slice_mut(s![.., down, across]))
            })
        })
    }

    /// Reads each window, and lets `deliver` compute it for the place that goes with it.
    fn run<T: Send>(
        &self,
        tasks: Vec<(Window, T)>,
        deliver: impl Fn(T, &Compute, &mut Vec<u32>) -> Result<(), Error> + Sync,
    ) -> Result<Report, Error> {
        let Self { plan, reader, .. } = self;
        let (backend, workers) = match (&self.gpu, self.execution.backend) {
            (Some(gpu), _) => (pellicle_gpu::Backend::Cuda(gpu), 1),
            (_, Backend::Reference) => (pellicle_gpu::Backend::Reference, 1),
            _ => (
                pellicle_gpu::Backend::Cpu(self.execution.isa()?),
                reader.workers().min(tasks.len()),
            ),
        };
        pellicle_runtime::require_memory(reader.working_bytes(workers))?;
        let nanoseconds = AtomicU64::new(0);
        in_parallel(tasks, workers, self.progress, |((rows, columns), place), buffer| {
            let counts = reader.read(rows.clone(), columns.clone())?;
            let compute = |(down, across): Window, packed: ArrayViewMut3<u32>| {
                let counts =
                    Vec::from_iter(counts.iter().map(|one| one.part(down.clone(), across.clone())));
                let area = Area {
                    rows: Line::over(rows.clone(), 1).part(down),
                    columns: Line::over(columns.clone(), 1).part(across),
                };
                let started = Instant::now();
                plan.pass().run(&counts, area, packed, backend)?;
                nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Ordering::Relaxed);
                Ok(())
            };
            deliver(place, &compute, buffer)
        })?;
        let mut report = self.report.clone();
        report.set_backend(backend)?;
        report.compute_seconds =
            self.planning_seconds + nanoseconds.into_inner() as f64 / 1e9 / workers as f64;
        Ok(report)
    }
}
