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
pub use search::{Front, MAX_LOGIC, Point, Search};
pub use tool::{Tool, Watcher};
pub use yosys::YOSYS;

/// Why there is no datasheet, or no front.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user asked for something that cannot work.
    #[error("{0}")]
    Input(String),
    /// A tool is not there to be run.
    #[error("{0}")]
    Missing(String),
    /// A tool has failed, and left a log.
    #[error("{0}")]
    Failed(String),
    /// The folder for the work could not be used.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] pellicle_runtime::Cancelled),
}

impl From<pellicle_hdl::Error> for Error {
    fn from(error: pellicle_hdl::Error) -> Self {
        Self::Input(error.to_string())
    }
}

fn check_clock(mhz: f64) -> Result<(), Error> {
    match (1.0..=1000.0).contains(&mhz) {
        true => Ok(()),
        false => Err(Error::Input(format!("--mhz {mhz} is out of range: use 1 to 1000"))),
    }
}
