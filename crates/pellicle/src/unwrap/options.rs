use std::f64::consts::PI;

use pellicle_fixed::Gains;

use crate::choice::choice;
use crate::error::within;
use crate::{Error, Raster};

choice! {
    /// How to unwrap.
    #[derive(Default)]
    Method {
        /// Relaxes a smooth surface, then cuts what is left at the least cost. It needs no tuning.
        #[default]
        Relax = "relax",
        /// Accumulation of residual maps, as published. It takes no coherence.
        Arm = "arm",
        /// Minimum Lp norm, by reweighted least squares.
        Lp = "lp",
        /// Weighted least squares: the first solve of [`Self::Lp`] alone.
        Ls = "ls",
    }
}

choice! {
    /// What the sweeps compute in.
    Arithmetic {
        /// `f32`, or `f64` on the reference.
        Float = "float",
        /// The integers of the core. Every backend then gives the same bits.
        Fixed = "fixed",
    }
}

choice! {
    /// In which order a sweep of [`Method::Arm`] visits the pixels.
    #[derive(Default)]
    Order {
        /// Those whose row and column add up to an even number, then the others.
        #[default]
        RedBlack = "red-black",
        /// Row after row. Only the reference does this.
        Natural = "natural",
    }
}

/// The parameters of [`Method::Arm`]; by default the published ones.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ArmOptions {
    /// N: how often the image is halved, and how many solves are nested; at most 20. By default
    /// [`Self::AUTO_LEVELS`].
    pub levels: usize,
    /// T: sweeps on each level.
    pub sweeps: usize,
    /// How much a smooth correction is preferred.
    pub lambda: f64,
    /// The squared misfit, in radians, at which an edge has half its weight.
    pub mu: f64,
    /// The order of a sweep.
    pub order: Order,
}

impl ArmOptions {
    /// As [`Self::levels`]: those that fit each plane, and at most the published 5.
    pub const AUTO_LEVELS: usize = usize::MAX;

    /// With the published levels, whether or not they fit.
    pub(crate) fn published() -> Self {
        Self { levels: Self::default().max_levels(), ..Self::default() }
    }

    pub(crate) fn max_levels(&self) -> usize {
        if self.levels == Self::AUTO_LEVELS { 5 } else { self.levels }
    }
}

impl Default for ArmOptions {
    fn default() -> Self {
        Self {
            levels: Self::AUTO_LEVELS,
            sweeps: 2000,
            lambda: 0.1,
            mu: PI / 10.0,
            order: Order::RedBlack,
        }
    }
}

/// The default lambda and mu, as the core takes them.
pub(crate) fn published_gains() -> Gains {
    let ArmOptions { lambda, mu, .. } = ArmOptions::default();
    Gains::new(lambda, mu).expect("the published settings fit")
}

/// What is known besides the phase. Start from the default and set what you need.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct UnwrapOptions<'a> {
    /// How to unwrap.
    pub method: Method,
    /// By default floating point, or fixed point on [`Backend::Rtl`](crate::Backend::Rtl).
    pub arithmetic: Option<Arithmetic>,
    /// From 0 to 1, or to 255 in bytes; one plane, or one for each of the image's. By default it is
    /// estimated from the phase.
    pub coherence: Option<&'a Raster<'a>>,
    /// The looks that were averaged into each pixel; 4 by default.
    pub looks: f64,
    /// Zero or NaN where the image is to be left out; one plane, or one for each of the image's.
    pub mask: Option<&'a Raster<'a>>,
    /// What a cycle is in the input's units, if they are not radians: 360 for degrees.
    pub period: Option<f64>,
    /// A value that marks a missing sample, besides the one that the image's metadata names.
    pub nodata: Option<f64>,
    /// Whether to label [components](super::Unwrapped::components).
    pub components: bool,
    /// For [`Method::Arm`].
    pub arm: ArmOptions,
    /// The norm of [`Method::Lp`], from 0 to 2. The default, 0, makes the fewest cuts.
    pub p: f64,
}

impl Default for UnwrapOptions<'_> {
    fn default() -> Self {
        Self {
            method: Method::default(),
            arithmetic: None,
            coherence: None,
            looks: 4.0,
            mask: None,
            period: None,
            nodata: None,
            components: false,
            arm: ArmOptions::default(),
            p: 0.0,
        }
    }
}

impl UnwrapOptions<'_> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        within("looks", self.looks, 1.0..=1e6)?;
        self.period.map_or(Ok(()), |period| within("period", period, 1e-12..=1e12))?;
        within("p", self.p, 0.0..=2.0)?;
        let ArmOptions { sweeps, lambda, mu, .. } = self.arm;
        within("levels", self.arm.max_levels(), 0..=20)?;
        within("sweeps", sweeps, 1..=1_000_000_000)?;
        // Past these, the squares of the weights leave `f32`.
        within("lambda", lambda, 0.0..=1e6)?;
        within("mu", mu, 1e-6..=1e6)
    }
}
