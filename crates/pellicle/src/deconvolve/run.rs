//! Runs the job in memory.

use std::time::Instant;

use pellicle_cluster::{InMemory, Input, Master, WorkerPool};
use pellicle_deconv::tiles::SampleCounts;
use pellicle_job::Resources;
use pellicle_job::planes::Stack;

use super::plan::{Plan, Setting};
use super::psfs::PsfConvention;
use super::trial::try_gpu;
use super::{DeconvolveOptions, Summary, axes};
use crate::{Error, Execution, Outcome, Raster};

/// Deconvolves each channel and time point of `image`. The result is `float32`, on the same scale.
///
/// Give one PSF, or one for each channel. With [`DeconvolveOptions::psf_grid`], give such a set for each cell of the
/// grid. One raster may hold several PSFs. With none, they are computed from the image's metadata and the options.
///
/// # Errors
/// A PSF is empty, or is 2-D for a 3-D image or the reverse; an option is out of range; not even one tile fits in
/// memory; or the backend is missing or has failed.
pub fn deconvolve(
    image: &Raster,
    psfs: &[Raster],
    options: &DeconvolveOptions,
    execution: &Execution,
) -> Result<Outcome, Error> {
    let started = Instant::now();
    let input = Input::of(image)?.with_nodata(options.nodata);
    let stack = Stack::of(input.shape())?;
    stack.resized(stack.size, size_of::<f32>())?;
    let setting = Setting {
        convention: PsfConvention::CURRENT,
        recorded: None,
        processes: 1,
        is_in_memory: true,
    };
    let mut plan = Plan::new(&input, psfs, options, setting, execution)?;
    let storage = InMemory::new(&input, &plan.job)?;
    let pool = WorkerPool::alone(&plan.job, plan.budget, execution, try_gpu)?;
    plan.estimate(pool.bytes).add_to(&mut plan.report);
    let mut sample_counts = SampleCounts::default();
    let master = Master {
        job: &plan.job,
        storage: &storage,
        workers: pool.workers(Some(&storage)),
        ranks: None,
        has_room_to_relay: true,
        record: &mut |tile_record| {
            sample_counts = sample_counts.and(tile_record.sample_counts);
            Ok(())
        },
    };
    let worker_stats = master.run((0..plan.job.tasks()).collect(), execution.reporter())?;
    let metadata = axes::metadata_of_result(input.shape(), &image.metadata, options, false)?;
    let raster = Raster::new(storage.into_result()).with_metadata(metadata);
    let mut report = Summary::of(&plan, &pool, worker_stats, sample_counts, 0)?.report;
    report.compute_seconds = started.elapsed().as_secs_f64();
    Ok(Outcome::new(raster, report))
}
