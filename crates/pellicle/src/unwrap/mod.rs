//! Phase unwrapping, in two dimensions or in three.
//!
//! ```
//! use pellicle::ndarray::{Array2, ArrayD};
//! use pellicle::unwrap::unwrap;
//! use pellicle::{Execution, Raster};
//!
//! let ramp = Array2::from_shape_fn((20, 30), |(_, column)| 0.9 * column as f64);
//! let wrapped = Raster::new(ramp.mapv(|phase| phase.sin().atan2(phase.cos())));
//! let result = unwrap(&wrapped, &Default::default(), &Execution::default())?;
//!
//! let phase = ArrayD::<f64>::try_from(result.raster.samples)?;
//! assert!((phase[[0, 29]] - phase[[0, 0]] - 0.9 * 29.0).abs() < 1e-9);
//! # Ok::<(), pellicle::Error>(())
//! ```

mod backend;
pub(crate) mod budget;
mod estimate;
mod file;
pub(crate) mod layers;
mod method;
mod options;
pub(crate) mod period;
pub(crate) mod phase;
mod pieces;
pub(crate) mod plane;
mod report;
pub(crate) mod results;
mod run;
mod sample;
mod scanner;
pub(crate) mod stack;
mod totals;
mod volume;

pub(crate) use backend::choose as choose_backend;
pub use budget::memory_limit;
pub use file::{FileJob, Files, Written};
pub(crate) use layers::Layer;
pub(crate) use method::{Unwrapper, doubt, too_steep};
pub use options::{Arithmetic, ArmOptions, Method, Order, UnwrapOptions};
pub(crate) use options::{for_arm, method_option, norm_option};
pub use report::Unwrapped;
pub(crate) use report::add_unwrapping;
pub(crate) use run::check_size;
pub use run::{result_of, unwrap};
pub use volume::{Axes, EchoTimes, VolumeOptions};
