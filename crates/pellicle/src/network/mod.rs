//! Joint unwrapping of a network of interferograms, and its time series.
//!
//! ```
//! use pellicle::ndarray::{Array3, ArrayD};
//! use pellicle::network::network;
//! use pellicle::{Execution, Raster};
//!
//! // The ground tilts by half a radian a column in 12 days.
//! let names = ["20240101_20240113", "20240113_20240125", "20240101_20240125"];
//! let phase = |(pair, _, column): (usize, usize, usize)| [0.5, 0.5, 1.0][pair] * column as f32;
//! let wrapped = Array3::from_shape_fn((3, 20, 30), phase).mapv(|all| all.sin().atan2(all.cos()));
//! let result = network(&Raster::new(wrapped), &names, &Default::default(), &Execution::default())?;
//!
//! let velocity = ArrayD::<f32>::try_from(result.velocity.samples)?;
//! assert!((velocity[[5, 12]] - velocity[[5, 0]] - 0.5 * 365.25).abs() < 0.01);
//! # Ok::<(), pellicle::Error>(())
//! ```

mod budget;
mod dates;
mod file;
mod inputs;
mod lead;
mod options;
mod pairs;
mod report;
mod run;
mod series;
mod store;
mod tasks;
mod work_folder;
mod workspace;

pub use dates::spelled_dates;
pub use file::{FileJob, Files, Input, Written};
pub use options::NetworkOptions;
pub use run::{TimeSeries, network};
