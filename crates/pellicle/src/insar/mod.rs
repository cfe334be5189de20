//! The radar chain: from two single-look complex images to unwrapped phase and displacement.
//!
//! ```
//! use pellicle::insar::{Image, InsarOptions, Step, insar};
//! use pellicle::ndarray::{Array2, ArrayD};
//! use pellicle::num_complex::Complex32;
//! use pellicle::{Execution, Raster};
//!
//! let wave = |slope: f32| Array2::from_shape_fn((40, 60), |(_, column)| Complex32::cis(slope * column as f32));
//! let (reference, secondary) = (Image::new(Raster::new(wave(0.3)))?, Image::new(Raster::new(wave(0.1)))?);
//! let mut options = InsarOptions::default();
//! (options.warp, options.ramp, options.alpha) = (Step::Skip, Step::Skip, None);
//! options.reference_point = Some((0, 0));
//! let result = insar(&reference, &secondary, &options, &Execution::default())?;
//!
//! let phase = ArrayD::<f32>::try_from(result.unwrapped.expect("it was not skipped").samples)?;
//! assert!((phase[[0, 59]] - 0.2 * 59.0).abs() < 1e-4);
//! # Ok::<(), pellicle::Error>(())
//! ```

mod image;
mod mask;
mod options;
mod report;
mod run;
mod unwrapped;
mod wrapped;

pub use image::Image;
pub use options::{InsarOptions, LengthUnit, Step, Warp};
pub use report::Products;
pub use run::insar;
