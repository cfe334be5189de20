//! Tiles on many workers: the threads of this process, and the ranks of MPI.
//!
//! A master hands out tiles by one [`Scheduler`], whatever a worker is. Workers read and write their
//! own tiles; only a rank that cannot reach the files gets its pixels through the master.

mod master;
mod messages;
#[cfg(feature = "mpi")]
mod mpi;
mod post;
mod rank;
mod scheduler;
pub mod simulation;
mod worker;

pub use master::{Master, Share};
pub use messages::{Link, Profile, Receipt};
pub use rank::Ranks;
pub use scheduler::Scheduler;
pub use worker::{Fallback, Worker};
