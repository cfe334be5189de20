//! Makes the pairs of a network of interferograms agree with each other, and inverts them for a time series.
//!
//! The caller unwraps and labels each pair alone. Every step then works on one pair, on a few rows of all pairs, or on
//! a small [`Grid`] of samples, so the network is never held whole:
//!
//! 1. [`Sampler`] takes a pair's samples.
//! 2. [`adjust`] finds each pair's constant, the cycles of its components, and which of those are in doubt.
//! 3. [`fit_dates`] finds the phase of each date at each pixel that breaks the least weight of pairs.
//! 4. [`correct`] moves a pair's pixels by whole cycles to agree with its two dates.
//! 5. [`Inversion`] gives the time series, the velocity and how well they fit.
//!
//! The time is linear in the pixels and in the pairs. Images are in radians, and all else is in turns.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod cholesky;
mod closure;
mod correct;
mod date_sets;
mod graph;
mod grid;
mod inversion;
mod regions;
mod samples;
mod variance;
mod weights;

use std::f32::consts::TAU;

pub use closure::fit_dates;
pub use correct::correct;
pub use graph::Network;
pub use grid::Grid;
pub use inversion::{Inversion, Series};
pub use regions::{Adjusted, Adjustment, Reference, adjust};
pub use samples::{Sampler, Samples};

const TURNS_PER_RADIAN: f32 = 1.0 / TAU;

/// Some whole rows of one pair.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The unwrapped phase, which is NaN where it is missing.
    pub radians: &'a [f32],
    /// Its connected components.
    pub labels: &'a [u32],
    /// From 0 to 1, if it is known.
    pub coherence: Option<&'a [f32]>,
}
