//! Richardson-Lucy deconvolution, of images and of stacks in depth.
//!
//! [`deconvolve`] works in memory. A [`FileJob`] reads and writes tile by tile, can be resumed, and can
//! run on a [`Cluster`].
//!
//! ```
//! use pellicle::deconvolve::{DeconvolveOptions, deconvolve};
//! use pellicle::ndarray::{Array2, ArrayD, array, s};
//! use pellicle::{Execution, Raster};
//!
//! let psf = array![[1_f32, 2.0, 1.0], [2.0, 4.0, 2.0], [1.0, 2.0, 1.0]];
//! let mut star = Array2::zeros((9, 9));
//! star.slice_mut(s![3..6, 3..6]).assign(&psf);
//!
//! let options = DeconvolveOptions::default();
//! let result = deconvolve(&Raster::new(star), &[Raster::new(psf)], &options, &Execution::default())?;
//! assert!(ArrayD::<f32>::try_from(result.raster.samples)?[[4, 4]] > 14.0);
//! # Ok::<(), pellicle::Error>(())
//! ```

mod axes;
mod cluster;
mod crew;
mod file;
mod journal;
mod options;
mod plan;
mod psfs;
mod storage;
mod summary;

use std::time::Instant;

pub(crate) use axes::Axes;
pub use cluster::Cluster;
use crew::Crew;
#[doc(hidden)]
pub use file::Draft;
pub use file::FileJob;
pub use options::{DeconvolveOptions, Edges};
use pellicle_deconv::cluster::Master;
use pellicle_deconv::tiles::Census;
pub use plan::Estimate;
use plan::Plan;
use psfs::Reading;
use storage::{InMemory, Input};
pub use summary::{Summary, WorkerReport};

use crate::planes::Stack;
use crate::{Error, Execution, Outcome, Raster};

/// Deconvolves each channel and time point of `image`. The result is `float32`, on the same scale.
///
/// There is one PSF, or one for each channel; with [`DeconvolveOptions::psf_grid`], that many times
/// as many. A raster may hold several.
///
/// # Errors
/// A PSF is empty, or is not of the image's dimension; an option is out of range; not even one tile
/// fits the memory; or the backend is missing or has failed.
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
    let plan = Plan::new(&input, psfs, options, Reading::CURRENT, execution)?;
    let storage = InMemory::new(&input, plan.job.tiles())?;
    let crew = Crew::alone(&plan.job, plan.room, execution)?;
    let mut census = Census::default();
    let master = Master {
        job: &plan.job,
        storage: &storage,
        workers: crew.workers(Some(&storage)),
        ranks: None,
        has_room_to_relay: true,
        record: &mut |receipt| {
            census = census.and(receipt.census);
            Ok(())
        },
    };
    let shares = master.run((0..plan.job.tiles()).collect(), execution.reporter())?;
    let metadata = axes::metadata_of_result(input.shape(), &image.metadata, options, false)?;
    let raster = Raster::new(storage.into_result()).with_metadata(metadata);
    let mut report = Summary::of(&plan, &crew, shares, census)?.report;
    report.compute_seconds = started.elapsed().as_secs_f64();
    Ok(Outcome { raster, report })
}
