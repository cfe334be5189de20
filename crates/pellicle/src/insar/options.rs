use super::Image;
use crate::error::within;
use crate::unwrap::{ArmOptions, Method, UnwrapOptions};
use crate::{Error, Raster};

/// Coherence is by default taken over at least this many samples.
const LEAST_SAMPLES: usize = 16;

/// How much further on a pixel of the reference lies in the secondary. Each offset is in pixels, as
/// the coefficients of 1, r, c, r^2, r c and c^2, for the reference's row r and column c.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Warp {
    /// In azimuth.
    pub rows: [f64; 6],
    /// In range.
    pub columns: [f64; 6],
}

/// Where a step gets its parameters from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Step<T> {
    /// From the data.
    #[default]
    Estimate,
    /// From the caller.
    Given(T),
    /// It is left out.
    Skip,
}

/// The steps of the chain. Start from the default and set what you need.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct InsarOptions<'a> {
    /// The rows and the columns that are averaged into one pixel; 1 and 1 by default.
    pub looks: (usize, usize),
    /// Coregistration.
    pub warp: Step<Warp>,
    /// The flat-earth ramp, in cycles for each row and for each column of the reference. None is
    /// estimated if `phase` is given.
    pub ramp: Step<[f64; 2]>,
    /// Radians to remove, on the grid of the reference or of the result.
    pub phase: Option<&'a Image<'a>>,
    /// Heights on either grid, and the height of ambiguity: 2 pi times their ratio is removed.
    pub height: Option<(&'a Image<'a>, f64)>,
    /// The odd side, in pixels of the result, over which coherence is taken. By default it is the
    /// least that holds 16 samples.
    pub coherence_window: Option<usize>,
    /// The strength of Goldstein's filter, from 0 to 1; 0.5 by default, and `None` for no filter.
    pub alpha: Option<f64>,
    /// How to unwrap; `None` to stop before that.
    pub method: Option<Method>,
    /// For [`Method::Lp`].
    pub p: f64,
    /// For [`Method::Arm`].
    pub arm: ArmOptions,
    /// On the grid of the result: zero or NaN where it is not to be unwrapped.
    pub mask: Option<&'a Raster<'a>>,
    /// The row and the column of the result at which the unwrapped phase is made 0.
    pub reference_point: Option<(usize, usize)>,
    /// The radar's, in the unit that the displacement is wanted in.
    pub wavelength: Option<f64>,
}

impl Default for InsarOptions<'_> {
    fn default() -> Self {
        Self {
            looks: (1, 1),
            warp: Step::Estimate,
            ramp: Step::Estimate,
            phase: None,
            height: None,
            coherence_window: None,
            alpha: Some(0.5),
            method: Some(Method::default()),
            p: 0.0,
            arm: ArmOptions::default(),
            mask: None,
            reference_point: None,
            wavelength: None,
        }
    }
}

impl<'a> InsarOptions<'a> {
    /// For a reference of `shape`. Gives the shape of the result.
    pub(super) fn check(&self, shape: (usize, usize)) -> Result<(usize, usize), Error> {
        let (down, across) = self.looks;
        if !(1..=shape.0).contains(&down) || !(1..=shape.1).contains(&across) {
            return Err(Error::input(format!(
                "--looks {down}x{across} is out of range: use 1x1 to {}x{}, the reference's size",
                shape.0, shape.1
            )));
        }
        let (rows, columns) = (shape.0 / down, shape.1 / across);
        within("alpha", self.alpha.unwrap_or(0.0), 0.0..=1.0)?;
        within("wavelength", self.wavelength.unwrap_or(1.0), 1e-12..=1e12)?;
        within(
            "height-of-ambiguity",
            self.height.map_or(1.0, |(_, height)| height.abs()),
            1e-6..=1e12,
        )?;
        within("coherence-window", self.window(), 1..=101)?;
        if self.window().is_multiple_of(2) {
            return Err(Error::input("--coherence-window has no middle: use an odd number"));
        }
        if let Step::Given(ramp) = self.ramp {
            ramp.into_iter().try_for_each(|cycles| within("ramp", cycles, -1.0..=1.0))?;
        }
        if let Step::Given(warp) = self.warp {
            warp.check(shape)?;
        }
        if let Some((row, column)) =
            self.reference_point.filter(|at| at.0 >= rows || at.1 >= columns)
        {
            return Err(Error::input(format!(
                "--reference-point {row},{column} is outside the result, which is {rows} x {columns}: \
                 count in its pixels, after the looks, from 0"
            )));
        }
        if self.method.is_none()
            && (self.mask.is_some() || self.reference_point.is_some() || self.wavelength.is_some())
        {
            return Err(Error::input(
                "--mask, --reference-point and --wavelength need unwrapping: leave out --no-unwrap",
            ));
        }
        self.unwrapping().check()?;
        Ok((rows, columns))
    }

    pub(super) fn window(&self) -> usize {
        let looks = self.looks.0 * self.looks.1;
        let least = || (1..).step_by(2).find(|side| side * side * looks >= LEAST_SAMPLES);
        self.coherence_window.or_else(least).unwrap_or(1)
    }

    /// All but the coherence.
    pub(super) fn unwrapping(&self) -> UnwrapOptions<'a> {
        let Self { p, arm, mask, .. } = *self;
        let (method, looks) =
            (self.method.unwrap_or_default(), ((self.looks.0 * self.looks.1) as f64).min(1e6));
        UnwrapOptions { method, p, arm, mask, looks, components: true, ..UnwrapOptions::default() }
    }
}

impl Warp {
    /// Resampling takes one axis after the other, which holds only for a gentle warp.
    fn check(&self, (rows, columns): (usize, usize)) -> Result<(), Error> {
        const STEEPEST: f64 = 0.05;
        let (r, c) = (rows as f64, columns as f64);
        let is_gentle = |k: [f64; 6]| {
            let k = k.map(f64::abs);
            k[0] < 1e9
                && k[1] + 2.0 * k[3] * r + k[4] * c <= STEEPEST
                && k[2] + k[4] * r + 2.0 * k[5] * c <= STEEPEST
        };
        if is_gentle(self.rows) && is_gentle(self.columns) {
            return Ok(());
        }
        Err(Error::input(format!(
            "--warp is not finite, or stretches or turns by over {STEEPEST} a pixel: give offsets, which are all 0 for aligned images"
        )))
    }
}
