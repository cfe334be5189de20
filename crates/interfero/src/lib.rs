//! From raw measurements to wrapped phase: [`oqm`] for a quadrature microscope, and [`insar`] for a
//! pair of radar images.
//!
//! Each has a `reference` and a `cpu` module. What is estimated from the data, such as a warp, is
//! estimated by one routine for all backends.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

pub mod insar;
mod least_squares;
pub mod oqm;
mod windows;

use pellicle_runtime::Cancelled;

/// Rows and columns.
pub type Shape = (usize, usize);

/// Why there is no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An image could not be read.
    #[error("{0}")]
    Read(String),
    /// The GPU is too small, or has failed.
    #[error(transparent)]
    Gpu(#[from] pellicle_gpu::Error),
    /// The progress callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
