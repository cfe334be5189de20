//! The error of every algorithm.

use serde::{Deserialize, Serialize};

use crate::Cancelled;

/// Why there is no result. It is plain text, since a rank of a cluster sends it to the master.
#[derive(Debug, Deserialize, Serialize, thiserror::Error)]
pub enum Error {
    /// The data or the options are not fit for the job.
    #[error("{0}")]
    Input(String),
    /// A part of an image could not be read or written.
    #[error("{0}")]
    File(String),
    /// A GPU, a core or a rank is missing, is too small, or has failed.
    #[error("{0}")]
    Backend(String),
    /// There is too little memory for the job.
    #[error("{0}")]
    Memory(String),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}
