//! What every Pellicle algorithm shares: the choice of vector instructions, memory, and progress.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod isa;
mod memory;
mod progress;

pub use isa::{Isa, VectorKernel};
pub use memory::zeroed;
pub use progress::{Cancelled, Progress, Tally};
