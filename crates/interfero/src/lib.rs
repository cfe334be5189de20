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

pub use pellicle_runtime::Error;

/// Rows and columns.
pub type Shape = (usize, usize);
