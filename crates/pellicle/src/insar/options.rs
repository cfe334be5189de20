use std::ops::RangeInclusive;

use pellicle_runtime::options::{Kind, Options, Setting, Spec, input, option};
use pellicle_runtime::{Value, choice, message, options, within};

use super::Image;
use crate::unwrap::{ArmOptions, Method, UnwrapOptions, for_arm, method_option, norm_option};
use crate::{Error, Raster};

/// Coherence is by default taken over at least this many samples.
const MIN_SAMPLES: usize = 16;
/// In metres, from W band to P band. In centimetres or millimetres, Ka band lies above this.
const RADAR_WAVELENGTHS: RangeInclusive<f64> = 0.003..=0.75;

choice! {
    /// The unit of the wavelength, and therefore of the displacement.
    LengthUnit {
        /// Metres.
        Metres = "m",
        /// Centimetres.
        Centimetres = "cm",
        /// Millimetres.
        Millimetres = "mm",
    }
}

/// The offset from a pixel of the reference to the same ground in the secondary. Each offset is a polynomial, in
/// pixels, given as the coefficients of 1, r, c, r^2, r c and c^2, for the reference's row r and column c.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Warp {
    /// The coefficients of the row (azimuth) offset.
    pub rows: [f64; 6],
    /// The coefficients of the column (range) offset.
    pub columns: [f64; 6],
}

/// Where a step gets its parameters from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Step<T> {
    /// The parameters are estimated from the data.
    #[default]
    Estimate,
    /// The caller gives the parameters.
    Given(T),
    /// The step is skipped.
    Skip,
}

impl Setting for Warp {
    const KIND: Kind = Kind::Warp;

    fn to_value(&self) -> Value {
        [self.rows, self.columns].into()
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        Setting::from_value(value).map(|[rows, columns]: [[f64; 6]; 2]| Self { rows, columns })
    }
}

impl<T: Setting> Setting for Step<T> {
    const KIND: Kind = T::KIND;

    fn to_value(&self) -> Value {
        match self {
            Self::Given(parameters) => parameters.to_value(),
            _ => Value::None,
        }
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        T::from_value(value).map(Self::Given)
    }

    fn off() -> Option<Self> {
        Some(Self::Skip)
    }

    fn is_off(&self) -> bool {
        matches!(self, Self::Skip)
    }
}

options! {
    /// The steps of the chain. Start from the default and set what you need.
    #[derive(Clone, Copy, Debug)]
    pub struct InsarOptions<'a>: Default {
        /// The rows and the columns that are averaged into one pixel.
        pub looks: (usize, usize) = (1, 1) => option().shown_as("AZxRG"),
        /// The offset of the secondary in rows, and then in columns. Each has 1, 3 or 6 coefficients, of 1, r,
        /// c, r^2, rc and c^2 for row r and column c. By default it is estimated.
        pub warp: Step<Warp> = Step::Estimate => option()
            .shown_as("K,..")
            .switched_by("coregister", "Skips coregistration, for images that are coregistered already.")
            .conflicts_with("coregister"),
        /// The flat-earth ramp, in cycles per row and per column of the reference. By default it is estimated,
        /// unless `subtract_phase` is given.
        pub ramp: Step<[f64; 2]> = Step::Estimate => option()
            .shown_as("AZ,RG")
            .range(-1.0, 1.0)
            .switched_by("flatten", "Estimates no ramp. What `ramp`, `height` or `subtract_phase` give is still removed."),
        /// Estimates the ramp even with `wavelength` or `subtract_phase`. That also removes any deformation that
        /// is as wide as the image.
        pub estimate_ramp: bool = false => option().conflicts_with("flatten").conflicts_with("ramp"),
        /// Radians to remove instead of an estimated ramp, on the grid of the reference or of the result.
        pub phase: Option<&'a Image<'a>> = None => input().named("subtract_phase"),
        /// Heights on either grid, and the height of ambiguity. 2 pi times their ratio is removed.
        pub height: Option<(&'a Image<'a>, f64)> = None => input()
            .help("Heights on the grid of the reference or of the result, whose phase is removed.")
            .needs("height_of_ambiguity")
            .along_with(height_of_ambiguity()),
        /// The side of the window over which coherence is estimated, as an odd number of the result's pixels. By
        /// default it is the smallest that holds 16 samples.
        pub coherence_window: Option<usize> = None => option().range(1.0, 101.0),
        /// The strength of Goldstein's filter, or `None` for no filter.
        pub alpha: Option<f64> = Some(0.5) => option()
            .help("The strength of Goldstein's filter.")
            .shown_as("A")
            .range(0.0, 1.0)
            .switched_by("filter", "Skips Goldstein's filter.")
            .conflicts_with("filter"),
        /// An image that is 0 or NaN where pixels are not to be unwrapped, on the grid of the reference or of the
        /// result. A look is masked if any of its pixels is.
        pub mask: Option<&'a Raster<'a>> = None => input().conflicts_with("unwrap"),
        /// The row and the column of the result, counted from 0, at which the unwrapped phase is set to 0.
        pub reference_point: Option<(usize, usize)> = None
            => option().kind(Kind::Pixel).shown_as("ROW,COL").conflicts_with("unwrap"),
        /// The radar's wavelength, which gives the displacement, positive towards the radar. Sentinel-1 has
        /// 0.05547. It needs one of `flatten = false`, `ramp`, `subtract_phase` and `estimate_ramp`.
        pub wavelength: Option<f64> = None => option().shown_as("L").range(1e-12, 1e12).conflicts_with("unwrap"),
        /// The unit of the wavelength and of the displacement. By default it is metres if the wavelength is from
        /// 0.003 to 0.75.
        pub wavelength_unit: Option<LengthUnit> = None => option().shown_as("UNIT").needs("wavelength"),
        /// The method of unwrapping, or `None` to stop at the wrapped phase.
        pub method: Option<Method> = Some(Method::Relax) => method_option()
            .help("The method of unwrapping.")
            .switched_by("unwrap", "Stops at the wrapped phase.")
            .conflicts_with("unwrap"),
        /// The exponent of the norm that [`Method::Lp`] minimises.
        pub p: f64 = 0.0 => norm_option(),
        /// The parameters of [`Method::Arm`].
        pub arm: ArmOptions = ArmOptions::default() => { group for_arm },
    }
}

fn height_of_ambiguity() -> Spec {
    let help = "The height that adds one cycle of phase. It is negative if it takes one away.";
    option()
        .named("height_of_ambiguity")
        .help(help)
        .kind(Kind::Number)
        .shown_as("H")
        .needs("height")
}

impl<'a> InsarOptions<'a> {
    /// Checks the options against a reference of `shape`, and returns the shape of the result.
    pub(super) fn check(&self, shape: (usize, usize)) -> Result<(usize, usize), Error> {
        let (down, across) = self.looks;
        if !(1..=shape.0).contains(&down) || !(1..=shape.1).contains(&across) {
            return Err(Error::input(message!(
                [looks = [down, across]],
                " is out of range: use 1x1 to ",
                shape.0.to_string(),
                "x",
                shape.1.to_string(),
                ", the reference's size"
            )));
        }
        let (rows, columns) = (shape.0 / down, shape.1 / across);
        self.validate()?;
        within(
            "height_of_ambiguity",
            self.height.map_or(1.0, |(_, height)| height.abs()),
            1e-6..=1e12,
        )?;
        if self.window().is_multiple_of(2) {
            return Err(Error::input(message!(
                [coherence_window],
                " has no centre pixel: use an odd number"
            )));
        }
        if let Step::Given(warp) = self.warp {
            warp.check(shape)?;
        }
        if let Some((row, column)) =
            self.reference_point.filter(|at| at.0 >= rows || at.1 >= columns)
        {
            return Err(Error::input(message!(
                [reference_point = [row, column]],
                " is outside the result, which is {rows} x {columns}: count in its \
                 pixels, after the looks, from 0"
            )));
        }
        self.check_flattening()?;
        Ok((rows, columns))
    }

    fn check_flattening(&self) -> Result<(), Error> {
        let is_left_open = self.ramp == Step::Estimate;
        // Heights do not settle it, since a ramp is estimated after they are removed.
        if self.wavelength.is_some() && is_left_open && !self.estimate_ramp && self.phase.is_none()
        {
            return Err(Error::input(message!(
                [wavelength],
                " needs to know how to flatten, since a pair cannot tell a ramp from broad \
                 deformation: give ",
                [flatten = false],
                " if it is flat already, ",
                [ramp],
                " or ",
                [subtract_phase],
                " from the orbits, or ",
                [estimate_ramp],
                " if the deformation is small beside the image"
            )));
        }
        Ok(())
    }

    /// The unit of the displacement, if it is known.
    pub(super) fn unit(&self) -> Option<LengthUnit> {
        let is_in_metres = RADAR_WAVELENGTHS.contains(&self.wavelength?);
        self.wavelength_unit.or(is_in_metres.then_some(LengthUnit::Metres))
    }

    pub(super) fn window(&self) -> usize {
        let looks = self.looks.0 * self.looks.1;
        let smallest_window = || (1..).step_by(2).find(|side| side * side * looks >= MIN_SAMPLES);
        self.coherence_window.or_else(smallest_window).unwrap_or(1)
    }

    /// The options for unwrapping, except the coherence.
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
        Err(Error::input(message!(
            [warp],
            " is not finite, or its offsets change by over {STEEPEST} per pixel: give offsets, \
             which are all 0 for aligned images"
        )))
    }
}
