//! What every Pellicle algorithm shares: the choice of vector instructions, and progress.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod isa;
mod progress;

pub use isa::{Isa, VectorKernel};
pub use progress::{Cancelled, Progress, Tally};
