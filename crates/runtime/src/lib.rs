//! What every Pellicle algorithm shares: the error type, the definition of options, vector instructions
//! and loops, angles, memory, threads,
//! progress, claims on devices, and waiting for other programs.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod cache;
mod claim;
mod error;
mod isa;
mod lanes;
mod limits;
mod memory;
mod message;
pub mod options;
mod process;
mod progress;
pub mod threads;
pub mod turns;
mod value;

pub use cache::cache_folder;
pub use claim::{Claim, cores};
pub use error::{Error, ErrorKind, within};
pub use isa::{Isa, VectorKernel};
pub use lanes::{only_if, sum_of_pairs};
pub use memory::{
    PROCESS_BYTES, address_space_left, available_memory, catch_out_of_memory, declare_last_resort,
    keep_freed_memory, release_freed_memory, require_memory, total_memory, zeroed,
    zeroed_for_writing,
};
pub use message::{Message, Spelling};
pub use process::{WaitError, poll, run};
pub use progress::{Cancelled, Progress, ProgressCounter};
pub use value::Value;
