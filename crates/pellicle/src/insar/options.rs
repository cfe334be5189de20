use std::ops::RangeInclusive;

use super::Image;
use crate::choice::choice;
use crate::error::within;
use crate::unwrap::{ArmOptions, Method, UnwrapOptions};
use crate::{Error, Raster};

/// Coherence is by default taken over at least this many samples.
const MIN_SAMPLES: usize = 16;
/// In metres, from W band to P band. In centimetres or millimetres, Ka band lies above this.
const RADAR_WAVELENGTHS: RangeInclusive<f64> = 0.003..=0.75;

choice! {
    /// What a wavelength, and so a displacement, is measured in.
    LengthUnit {
        /// Metres.
        Metres = "m",
        /// Centimetres.
        Centimetres = "cm",
        /// Millimetres.
        Millimetres = "mm",
    }
}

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
    /// Asks for the ramp to be estimated, even with a `wavelength` or a `phase`. That also removes
    /// any deformation that is as wide as the image.
    pub estimate_ramp: bool,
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
    /// On either grid: zero or NaN where it is not to be unwrapped. A look is masked if any of its
    /// pixels is.
    pub mask: Option<&'a Raster<'a>>,
    /// The row and the column of the result at which the unwrapped phase is made 0.
    pub reference_point: Option<(usize, usize)>,
    /// The radar's, in the unit that the displacement is wanted in. One of `ramp`, `phase` and
    /// `estimate_ramp` must then say how to flatten.
    pub wavelength: Option<f64>,
    /// That unit. By default it is metres if the wavelength is from 0.003 to 0.75, and else unknown.
    pub wavelength_unit: Option<LengthUnit>,
}

impl Default for InsarOptions<'_> {
    fn default() -> Self {
        Self {
            looks: (1, 1),
            warp: Step::Estimate,
            ramp: Step::Estimate,
            estimate_ramp: false,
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
            wavelength_unit: None,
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
        if self.wavelength_unit.is_some() && self.wavelength.is_none() {
            return Err(Error::input("--wavelength-unit needs --wavelength too"));
        }
        self.check_flattening()?;
        self.unwrapping().check()?;
        Ok((rows, columns))
    }

    fn check_flattening(&self) -> Result<(), Error> {
        let is_left_open = self.ramp == Step::Estimate;
        if self.estimate_ramp && !is_left_open {
            return Err(Error::input(
                "--estimate-ramp cannot go with --ramp or --no-flatten (give just one)",
            ));
        }
        // Heights do not settle it, since a ramp is estimated after they are removed.
        if self.wavelength.is_some() && is_left_open && !self.estimate_ramp && self.phase.is_none()
        {
            return Err(Error::input(
                "--wavelength needs to know how to flatten, since a pair cannot tell a ramp from broad \
                 deformation: give --no-flatten if it is flat already, --ramp or --subtract-phase from \
                 the orbits, or --estimate-ramp if the deformation is small beside the image",
            ));
        }
        Ok(())
    }

    /// Of the displacement, if it is known.
    pub(super) fn unit(&self) -> Option<LengthUnit> {
        let is_in_metres = RADAR_WAVELENGTHS.contains(&self.wavelength?);
        self.wavelength_unit.or(is_in_metres.then_some(LengthUnit::Metres))
    }

    pub(super) fn window(&self) -> usize {
        let looks = self.looks.0 * self.looks.1;
        let least = || (1..).step_by(2).find(|side| side * side * looks >= MIN_SAMPLES);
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
