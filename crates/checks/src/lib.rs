//! What the commands `verify`, `bench`, `doctor` and `example` do, and the scenes that they generate.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

pub mod bench;
pub mod doctor;
pub mod generated;
pub mod verify;
