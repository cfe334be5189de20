//! The operations that are applied to a frame.

use std::f64::consts::TAU;
use std::iter::repeat_n;

use crate::{GAIN_BITS, GAIN_FRACTION};

/// What a step does. The numbers are those of the core's registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    /// Nothing.
    #[default]
    Bypass = 0,
    /// A sweep, whose source is a phase.
    SweepPhase = 1,
    /// A sweep, whose source is a right-hand side.
    SweepLinear = 2,
    /// Puts the residual in the place of the right-hand side.
    Residual = 3,
}

/// The work of one stage of the core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// What it does.
    pub action: Action,
    /// A sweep updates the black pixels before the red ones.
    pub reversed: bool,
    /// A sweep skips the weight update (10).
    pub frozen: bool,
}

impl Step {
    /// Whether it changes estimates.
    pub fn sweeps(self) -> bool {
        matches!(self.action, Action::SweepPhase | Action::SweepLinear)
    }

    /// Whether it changes weights.
    pub fn reweighs(self) -> bool {
        self.sweeps() && !self.frozen
    }
}

/// A and B of equation (10), for phases in turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gains {
    /// `A = 2 pi / sqrt(mu (1 + lambda))`.
    pub misfit: u16,
    /// `B = A sqrt(lambda)`.
    pub target: u16,
}

impl Gains {
    /// The gains fit for every `mu` of at least this.
    pub const MIN_MU: f64 = 0.01;

    /// For `mu` in square radians; `None` if a gain does not fit.
    pub fn new(lambda: f64, mu: f64) -> Option<Self> {
        let misfit = TAU / (mu * (1.0 + lambda)).sqrt();
        let fixed = |gain: f64| {
            let rounded = (gain * f64::from(1 << GAIN_FRACTION)).round();
            (rounded < f64::from(1 << GAIN_BITS)).then_some(rounded as u16)
        };
        Some(Self { misfit: fixed(misfit)?, target: fixed(misfit * lambda.sqrt())? })
    }
}

/// A sequence of steps. The result does not depend on how many of them a core does in one pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// The gains of all steps.
    pub gains: Gains,
    /// Each step, and how often it is done.
    pub runs: Vec<(Step, usize)>,
}

impl Program {
    /// The steps in order, with runs expanded.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.runs.iter().flat_map(|&(step, count)| repeat_n(step, count))
    }

    /// How many steps there are.
    pub fn step_count(&self) -> usize {
        self.runs.iter().map(|&(_, count)| count).sum()
    }
}
