//! What the `pellicle` command needs beyond the jobs. Not part of the stable interface.

pub mod bench;
pub mod doctor;
pub mod preview;
pub mod verify;

pub use pellicle_raster::check_output;
