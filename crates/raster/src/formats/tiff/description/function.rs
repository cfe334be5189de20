//! ImageJ's calibration function, which turns the integers of an image into its values.
//!
//! ImageJ has no signed type, so it saves one as `uint16` with a line that subtracts 32768.

use ndarray::ArrayD;

use crate::error::Problem;
use crate::{Dtype, Samples};

/// ImageJ's numbers for its functions. Those up to 13 are fitted curves.
const STRAIGHT_LINE: u32 = 0;
const NONE: u32 = 20;
const OPTICAL_DENSITY: u32 = 21;

pub enum Function {
    /// The scale and the offset.
    Line([f64; 2]),
    /// The value of each integer, from the lowest up.
    Table(Vec<f32>),
}

impl Function {
    /// `is_inverted` says that 0 is shown as white.
    pub fn read(
        lookup: impl Fn(&str) -> Option<String>,
        dtype: Dtype,
        is_inverted: bool,
    ) -> Result<Option<Self>, Problem> {
        let code = lookup("cf").and_then(|code| code.parse().ok()).unwrap_or(NONE);
        if code == NONE || !matches!(dtype, Dtype::U8 | Dtype::U16 | Dtype::I16) {
            return Ok(None);
        }
        let coefficient = |index| lookup(&format!("c{index}"))?.parse::<f64>().ok();
        let coefficients: Vec<_> = (0..5).map_while(coefficient).collect();
        let is_clipped = lookup("zeroclip").as_deref() == Some("true");
        match (code, &coefficients[..]) {
            (STRAIGHT_LINE, &[offset, scale, ..])
                if !is_clipped && scale.is_normal() && offset.is_finite() =>
            {
                // ImageJ adds this to signed samples as it reads them.
                let shift = if dtype == Dtype::I16 { 32768.0 } else { 0.0 };
                return Ok(Some(Self::Line([scale, offset + scale * shift])));
            }
            // ImageJ ignores both of these.
            (OPTICAL_DENSITY, _) if dtype != Dtype::U8 => return Ok(None),
            (_, [] | [_]) if code < NONE => return Ok(None),
            _ => {}
        }
        let value = |integer: u32| {
            let x = f64::from(integer);
            let value = if code == OPTICAL_DENSITY {
                (255.0 / (if is_inverted { 255.0 - x } else { x }).max(0.5)).log10()
            } else {
                curve(code, &coefficients, x)?
            };
            Some(if is_clipped && value < 0.0 { 0.0 } else { value as f32 })
        };
        let table = (0..1 << dtype.bits()).map(value).collect::<Option<_>>().ok_or_else(|| {
            Problem::unsupported(
                format!("calibrations by ImageJ's function {code} with these coefficients"),
                "convert the image to 32 bits in ImageJ, which applies it",
            )
        })?;
        Ok(Some(Self::Table(table)))
    }
}

/// The curves of ImageJ's `CurveFitter`, with its values where they are undefined.
fn curve(code: u32, coefficients: &[f64], x: f64) -> Option<f64> {
    Some(match (code, coefficients) {
        (0..=3, _) => {
            let terms = coefficients.get(..code as usize + 2)?;
            terms.iter().rev().fold(0.0, |sum, term| sum * x + term)
        }
        (4, [a, b, ..]) => a * (b * x).exp(),
        (5, [a, b, ..]) => a * x.powf(*b),
        (6, [a, ..]) if x == 0.0 => -1000.0 * a,
        (6, [a, b, ..]) => a * (b * x).ln(),
        (7, [a, b, c, d, ..]) => d + (a - d) / (1.0 + (x / c).powf(*b)),
        (8, [a, _, _, _, ..]) if x <= *a => 0.0,
        (8, [a, b, c, d, ..]) => b * (x - a).powf(*c) * ((a - x) / d).exp(),
        (9, [_, _, c, ..]) if x <= *c => f64::NAN,
        (9, [a, b, c, ..]) => a + b * (x - c).ln(),
        (10, [a, _, _, d, ..]) if x < *a || x >= *d => 0.0,
        (10, [a, b, c, d, ..]) => c * ((x - a) / (d - x)).powf(b.recip()),
        (11, [a, b, c, ..]) => a * (-b * x).exp() + c,
        (12, [a, b, c, d, ..]) => a + (b - a) * (-(x - c).powi(2) / (2.0 * d * d)).exp(),
        (13, [a, b, c, ..]) => a * (1.0 - (-b * x).exp()) + c,
        _ => return None,
    })
}

/// Applies a [`Function::Table`].
pub fn look_up(table: &[f32], samples: Samples<'static>) -> Samples<'static> {
    let values: ArrayD<f32> = match samples {
        Samples::U8(array) => array.mapv(|integer| table[usize::from(integer)]),
        Samples::U16(array) => array.mapv(|integer| table[usize::from(integer)]),
        Samples::I16(array) => array.mapv(|integer| table[usize::from(integer.abs_diff(i16::MIN))]),
        other => return other,
    };
    values.into()
}
