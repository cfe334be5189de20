//! Richardson-Lucy deconvolution of images and z-stacks.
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
mod file;
mod iterations;
mod optics;
mod options;
mod plan;
mod projection;
mod psfs;
mod report;
mod run;
mod tiling;
mod trial;

pub use cluster::Cluster;
pub use file::{Draft, FileJob};
pub use options::{DeconvolveOptions, Edges};
pub use plan::Estimate;
pub use report::{Summary, WorkerReport};
pub use run::deconvolve;
