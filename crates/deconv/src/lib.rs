//! Richardson-Lucy deconvolution, after Domanski et al.
//!
//! [`richardson_lucy`] iterates on one volume, at four FFTs per iteration. [`tiles`] splits an
//! image into volumes that can be deconvolved independently, and [`psf`] prepares point spread
//! functions. A 2-D image is a volume of one plane.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

pub mod psf;
pub mod richardson_lucy;
pub mod tiles;

pub use pellicle_runtime::Error;

/// Planes, rows and columns.
pub type Shape = [usize; 3];
