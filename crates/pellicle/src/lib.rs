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

pub mod deconvolve;
pub mod dprt;
pub mod hdl;
pub mod insar;
pub mod network;
pub mod oqm;
pub mod psf;
pub mod spectral;
pub mod unwrap;

pub use ndarray;
pub use pellicle_job::{
    Backend, Execution, GpuReport, Instructions, Outcome, Report, RtlOptions, Simulator,
};
pub use pellicle_raster::{
    Compression, Dtype, Error as RasterError, Metadata, Raster, RawOptions, Samples, Staged,
    num_complex, read, read_with, stage, write, write_with,
};
pub use pellicle_runtime::{Error, ErrorKind, Message, Spelling, Value};
pub use serde_json;
