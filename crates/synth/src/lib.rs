//! From a core's Verilog to its size and its clock on a [`Part`].
//!
//! A [`Flow`] measures one core with Yosys and nextpnr, and gives a [`Datasheet`]. A [`Search`]
//! compares many without running a tool, by a [`Model`] that is fitted to such measurements.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod candidate;
mod datasheet;
mod flow;
mod manifest;
mod model;
mod nextpnr;
mod part;
mod results;
mod search;
mod tool;
mod yosys;

pub use candidate::Candidate;
pub use datasheet::Datasheet;
pub use flow::{Flow, SOURCES};
pub use manifest::Manifest;
pub use model::Model;
pub use nextpnr::{CriticalPath, NEXTPNR};
pub use part::{Cells, Family, PARTS, Part};
pub use pellicle_runtime::Error;
pub use results::{measure, outdated};
pub use search::{Front, MAX_LOGIC, Point, Search};
pub use tool::{Tool, Watcher};
pub use yosys::YOSYS;

fn check_clock(mhz: f64) -> Result<(), Error> {
    pellicle_runtime::within("mhz", mhz, 1.0..=1000.0)
}
