//! What every job shares: where it runs, how it goes through a stack of planes, and its report.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod execution;
pub mod planes;
pub mod preview;
mod report;
mod resources;
pub mod stamp;
mod trace;
mod unwrapping;

pub use execution::{Backend, Execution, Instructions, RtlOptions, Simulator};
pub use report::{GpuReport, Outcome, Report, Reporting};
pub use resources::{Resources, thread_pool};
pub use trace::Trace;
pub use unwrapping::{Engine, UnwrapBackend};
