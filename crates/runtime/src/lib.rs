//! What every Pellicle algorithm shares: the choice of vector instructions, memory, progress, and
//! waiting for other programs.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod isa;
mod memory;
mod process;
mod progress;

pub use isa::{Isa, VectorKernel};
pub use memory::zeroed;
pub use process::{WaitError, poll, run};
pub use progress::{Cancelled, Progress, Tally};
