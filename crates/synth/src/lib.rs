//! From a core's Verilog to its size and its clock on a [`Part`].
//!
//! A [`Flow`] measures one core with Yosys and nextpnr, and gives a [`Datasheet`]. A [`Search`]
//! compares many without running a tool, by a [`Model`] that is fitted to such measurements.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod candidate;
mod datasheet;
mod direct;
mod fit;
mod flow;
mod manifest;
mod model;
mod nextpnr;
mod results;
mod search;
mod tool;
mod workload;
mod yosys;

pub use candidate::{Candidate, Fixed};
pub use datasheet::Datasheet;
pub use direct::Rival;
pub use fit::{MAX_LOGIC, Size, check_fit};
pub use flow::{Flow, SOURCES};
pub use manifest::Manifest;
pub use model::Model;
pub use nextpnr::{CriticalPath, NEXTPNR};
pub use pellicle_hdl::part::{Cells, Family, PARTS, Part, Target};
pub use pellicle_runtime::Error;
pub use results::{measure, outdated, read_manifest};
pub use search::{Front, Point, Search};
pub use tool::{Tool, Watcher};
pub use workload::{Method, Workload};
pub use yosys::YOSYS;
