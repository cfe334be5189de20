//! Two-dimensional phase unwrapping, by red-black relaxation, by minimum Lp norm, and on a fixed schedule.
//!
//! Phase is measured in turns throughout, so wrapping subtracts an integer. A method finds the
//! whole cycles to add to each pixel. An island is a connected region of unmasked pixels.
//!
//! [`arm()`] and [`relax()`] each have a `reference`, a `cpu`, a `cuda` and a `fixed` module, built
//! on the shared `sweep`; [`Lp`] has the first three. The integer steps (`flow`, `regions`) are the
//! same for every backend. [`realtime()`] is in fixed point alone, and has a `reference` and a `cpu`.
//! [`minimise()`] is for costs that the caller gives, and [`pieces`] for images that do not fit the memory.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod arm;
mod components;
mod convex;
mod fill;
mod flow;
mod lp;
pub mod pieces;
mod realtime;
mod regions;
mod relax;
mod residues;
mod scene;
mod sweep;
#[cfg(test)]
mod testing;
mod tiles;

use ndarray::Array2;
use pellicle_gpu::Gpu;
use pellicle_runtime::Isa;

pub use arm::{ArmSettings, arm, checked_arm, fitted_arm, levels_that_fit};
pub use components::{Components, components};
pub use convex::{ConvexCosts, Edge, minimise};
pub use fill::Fill;
pub use lp::{Lp, Norm};
pub use pellicle_runtime::Error;
pub use realtime::{CoreModel, CorePixel, RealtimeBackend, RealtimeCore, realtime};
pub use regions::Series;
pub use relax::relax;
pub use scene::{MAX_PIXELS, MAX_SIDE, MAX_TURNS, Scene};
pub use sweep::Order;
pub use sweep::fixed::{Datapath, Fixed, Frame, Sweeper, Visits};

/// The backend that runs the computation.
#[derive(Clone, Copy)]
pub enum Backend<'a> {
    /// The formulas, in `f64`.
    Reference(Order),
    /// rayon's current pool and these vector instructions, in `f32`. Neither changes the result.
    Cpu(Isa),
    /// A GPU, with the operations of [`Self::Cpu`].
    Cuda(&'a Gpu),
    /// Fixed-point sweeps. The other steps use integers or the routines of [`Self::Cpu`].
    Fixed(Fixed<'a>),
}

impl Backend<'_> {
    /// The instruction set for the steps that all backends share.
    fn isa(self) -> Isa {
        match self {
            Self::Reference(_) | Self::Cuda(_) => Isa::best(),
            Self::Cpu(isa) | Self::Fixed(Fixed { isa, .. }) => isa,
        }
    }
}

/// An unwrapped image.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The whole cycles to add to each pixel; their mean is near 0. Those of a masked
    /// pixel mean nothing.
    pub cycles: Array2<i32>,
    /// Loops of four valid pixels around which the wrapped differences do not add up to zero.
    pub residues: usize,
    /// Multigrid cycles for `relax`, nested solves for `arm`, and weighted solves for `lp`.
    pub rounds: usize,
    /// For `lp`: the total number of conjugate gradient iterations.
    pub iterations: usize,
    /// Whether another round would have changed next to nothing.
    pub converged: bool,
    /// In fixed point: the pixels that saturated, added up over the levels and their visits.
    pub saturated: u64,
    /// For `realtime`: a whole region may be on a wrong cycle.
    pub is_doubtful: bool,
}

impl Solution {
    /// For a phase that is already unwrapped.
    pub fn unchanged(shape: (usize, usize)) -> Self {
        Self {
            cycles: Array2::zeros(shape),
            residues: 0,
            rounds: 0,
            iterations: 0,
            converged: true,
            saturated: 0,
            is_doubtful: false,
        }
    }
}
