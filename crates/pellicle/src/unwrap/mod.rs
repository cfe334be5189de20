//! Two-dimensional phase unwrapping.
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
mod budget;
mod estimate;
mod file;
mod layers;
mod method;
mod options;
mod period;
mod phase;
mod pieces;
mod plane;
mod report;
mod results;
mod run;
mod sample;
mod stack;
mod totals;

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
