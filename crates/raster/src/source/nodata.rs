//! Which stored values a nodata value stands for.

use crate::Dtype;

/// No measurement is this large, so such a value is a fill value, however it was rounded.
const HUGE: f64 = 1e20;

/// The stored values from `low` to `high`.
#[derive(Clone, Copy, Debug)]
pub struct Nodata {
    low: f64,
    high: f64,
}

impl Nodata {
    /// Matches nothing.
    pub const NONE: Self = Self { low: f64::NAN, high: f64::NAN };

    /// Files hold it as text, which is often rounded: the lowest `float32` is written as -3.40282e+38,
    /// or even -3.4e+38.
    pub fn new(value: Option<f64>, dtype: Dtype) -> Self {
        let Some(value) = value else { return Self::NONE };
        let tolerance = if !dtype.is_float() && !dtype.is_complex() || value.is_infinite() {
            0.0
        } else if value.abs() >= HUGE {
            0.01 * value.abs()
        } else {
            // Enough for a value that went through `float32`, whatever the samples' own type.
            f64::from(f32::EPSILON) * value.abs()
        };
        Self { low: value - tolerance, high: value + tolerance }
    }

    pub fn is_none(self) -> bool {
        self.low.is_nan()
    }

    #[inline(always)]
    pub fn matches(self, value: f64) -> bool {
        (self.low <= value) & (value <= self.high)
    }
}
