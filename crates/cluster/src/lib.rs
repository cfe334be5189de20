//! Tiles on many workers: the threads of this process, and the ranks of MPI.
//!
//! A master hands out tiles by one [`Scheduler`], whatever a worker is. Workers read and write their
//! own tiles; only a rank that cannot reach the files gets its pixels through the master.
//! A [`journal`] records the finished tiles, so that a job can be resumed. A [`Batch`] shares whole jobs by
//! the same scheduler.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod batch;
mod budget;
pub mod journal;
mod master;
mod messages;
#[cfg(feature = "mpi")]
mod mpi;
mod pool;
mod rank;
mod resume;
mod run;
mod scheduler;
pub mod simulation;
mod spec;
mod storage;
mod transport;
mod worker;

pub use batch::Batch;
pub use budget::MemoryBudget;
pub use master::{Master, WorkerStats};
pub use messages::{Link, Profile, TileRecord, decode, encode};
pub use pool::{GpuTrial, WorkerPool};
pub use rank::Ranks;
pub use run::{FileRun, Finished, serve};
pub use scheduler::Scheduler;
pub use storage::{Files, InMemory, Input};
pub use worker::{Fallback, Worker};

/// Whether this build can use MPI.
pub const HAS_MPI: bool = cfg!(feature = "mpi");
