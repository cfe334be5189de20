//! What every Pellicle algorithm shares: its error, vector instructions and loops, angles, memory,
//! progress, claims on devices, and waiting for other programs.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod claim;
mod error;
mod isa;
mod lanes;
mod memory;
mod process;
mod progress;
pub mod turns;

pub use claim::{Claim, cores};
pub use error::Error;
pub use isa::{Isa, VectorKernel};
pub use lanes::{only_if, sum_of_pairs};
pub use memory::{keep_freed_memory, zeroed};
pub use process::{WaitError, poll, run};
pub use progress::{Cancelled, Progress, Tally};
