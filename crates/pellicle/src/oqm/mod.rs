//! Optical quadrature microscopy: from four cameras to the unwrapped phase of the field.
//!
//! ```
//! use std::f64::consts::FRAC_PI_2;
//!
//! use pellicle::ndarray::{Array2, ArrayD};
//! use pellicle::oqm::{Acquisition, Camera, oqm};
//! use pellicle::{Execution, Raster};
//!
//! let level = |value: f64| Raster::new(Array2::from_elem((8, 30), value));
//! let cameras = [0.0, 1.0, 2.0, 3.0].map(|n| {
//!     let mixed = |(_, column)| 13.0 + 12.0 * (0.5 * column as f64 - n * FRAC_PI_2).cos();
//!     Camera::new(Raster::new(Array2::from_shape_fn((8, 30), mixed)), level(4.0), level(9.0), level(0.0))
//! });
//! let result = oqm(&Acquisition::new(cameras), &Default::default(), &Execution::default())?;
//!
//! let phase = ArrayD::<f32>::try_from(result.phase.samples)?;
//! assert!((phase[[0, 29]] - phase[[0, 0]] - 0.5 * 29.0).abs() < 1e-4);
//! # Ok::<(), pellicle::Error>(())
//! ```

mod acquisition;
mod align;
mod fields;
mod file;
mod frames;
mod options;
mod report;
mod run;
mod series;

pub use acquisition::{Acquisition, Alignment, Camera};
pub use options::OqmOptions;
pub use report::Microscopy;
pub use run::oqm;
