//! Imaging algorithms from the formula to the chip: one function a job, on the backend you name.
//!
//! ```
//! use pellicle::ndarray::array;
//! use pellicle::{Execution, Raster, dprt};
//!
//! let image = Raster::new(array![[1_u8, 2, 3], [4, 5, 6], [7, 8, 9]]);
//! let transform = dprt::forward(&image, &Execution::default())?.raster;
//! assert_eq!(transform.samples.shape(), [4, 3]);
//!
//! let back = dprt::inverse(&transform, &Default::default(), &Execution::default())?;
//! assert_eq!(back.raster, image);
//! # Ok::<(), pellicle::Error>(())
//! ```
//!
//! This crate is the stable Rust interface. The `pellicle-*` crates below it are internal.

mod choice;
pub mod deconvolve;
pub mod dprt;
mod error;
mod execution;
pub mod hdl;
pub mod insar;
pub mod oqm;
mod percentiles;
mod planes;
pub mod psf;
mod report;
pub mod spectral;
mod text;
#[doc(hidden)]
pub mod tools;
mod trace;
pub mod unwrap;

pub use error::{Error, ErrorKind};
pub use execution::{Backend, Execution, Instructions, RtlOptions, Simulator};
pub use ndarray;
pub use pellicle_raster::{
    Dtype, Error as RasterError, Metadata, Raster, RawOptions, Samples, num_complex, read,
    read_with, write, write_with,
};
pub use report::{GpuReport, Outcome, Report};
