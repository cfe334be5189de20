//! The adaptive filter of Goldstein and Werner (1998).
//!
//! The spectrum of each overlapping patch is weighted by its own smoothed magnitude to the power
//! alpha, which strengthens the dominant fringes. Each patch costs two 32 x 32 FFTs.

use ndarray::{Array2, Zip};
use num_complex::Complex32;
use pellicle_runtime::{Cancelled, Progress};

use super::{Backend, cpu, reference};

pub const PATCH: usize = 32;
/// Patches overlap by half, from one step before the image.
pub const STEP: usize = PATCH / 2;

/// A patch's weight along an axis. Those of the two patches that hold a pixel add up to 1.
pub fn tent(index: usize) -> f64 {
    1.0 - ((index as f64 + 0.5) / STEP as f64 - 1.0).abs()
}

/// Filters `image`. `alpha` ranges from 0, which changes nothing, to 1. Missing pixels stay
/// missing.
pub fn goldstein(
    image: &Array2<Complex32>,
    alpha: f64,
    backend: Backend,
    progress: Progress,
) -> Result<Array2<Complex32>, Cancelled> {
    let mut filtered = match backend {
        Backend::Reference => reference::goldstein(image, alpha),
        Backend::Cpu(isa) => cpu::goldstein(image, alpha as f32, isa, progress)?,
    };
    Zip::from(&mut filtered).and(image).for_each(|filtered, &own| {
        if own == Complex32::ZERO {
            *filtered = own;
        }
    });
    Ok(filtered)
}
