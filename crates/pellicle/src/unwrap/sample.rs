//! What each working type means as a phase.

use std::f64::consts::TAU;

use pellicle_raster::Value;
use pellicle_raster::num_complex::Complex;

use super::phase::PhaseScale;

/// The methods are inlined into loops that are compiled for each instruction set.
pub trait Sample: Value {
    /// The result's type.
    type Radians: bytemuck::Zeroable + Copy + Send;

    /// The value, or its magnitude.
    fn level(self) -> f64;

    /// The phase in turns; NaN if it is missing.
    fn turns(self, scale: PhaseScale) -> f32;

    /// The phase in radians, with `cycles` added; NaN if `turns` is.
    fn radians(self, turns: f32, cycles: i32, scale: PhaseScale) -> Self::Radians;
}

/// Evaluates an expression with the working type of a [`Layer`](super::Layer).
macro_rules! with_sample {
    ($layer:expr, $name:ident => $body:expr) => {
        with_sample!($layer, $name => $body; F64: f64, Complex64: crate::num_complex::Complex32, Complex128: crate::num_complex::Complex64)
    };
    ($layer:expr, $name:ident => $body:expr; $($variant:ident: $type:ty),*) => {
        match $layer.source().dtype() {
            $(crate::Dtype::$variant => {
                type $name = $type;
                $body
            })*
            _ => {
                type $name = f32;
                $body
            }
        }
    };
}
pub(super) use with_sample;

macro_rules! real_samples {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            type Radians = Self;

            #[inline(always)]
            fn level(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn turns(self, scale: PhaseScale) -> f32 {
                if self.is_finite() { (self.level() * scale.turns_per_unit) as f32 } else { f32::NAN }
            }

            #[inline(always)]
            fn radians(self, turns: f32, cycles: i32, scale: PhaseScale) -> Self {
                let radians = self.level() * scale.radians_per_unit + TAU * f64::from(cycles);
                if turns.is_nan() { Self::NAN } else { radians as Self }
            }
        }
    )*};
}

real_samples!(f32, f64);

#[inline(always)]
fn is_missing(re: f64, im: f64) -> bool {
    !re.is_finite() | !im.is_finite() | ((im == 0.0) & (re == 0.0))
}

impl Sample for Complex<f32> {
    type Radians = f32;

    #[inline(always)]
    fn level(self) -> f64 {
        self.norm().into()
    }

    #[inline(always)]
    fn turns(self, _: PhaseScale) -> f32 {
        let angle = pellicle_runtime::turns::angle(self.re, self.im);
        if is_missing(self.re.into(), self.im.into()) { f32::NAN } else { angle }
    }

    #[inline(always)]
    fn radians(self, turns: f32, cycles: i32, _: PhaseScale) -> f32 {
        (TAU * (f64::from(turns) + f64::from(cycles))) as f32
    }
}

impl Sample for Complex<f64> {
    type Radians = f64;

    fn level(self) -> f64 {
        self.norm()
    }

    fn turns(self, _: PhaseScale) -> f32 {
        if is_missing(self.re, self.im) { f32::NAN } else { (self.arg() / TAU) as f32 }
    }

    fn radians(self, turns: f32, cycles: i32, _: PhaseScale) -> f64 {
        if turns.is_nan() { f64::NAN } else { self.arg() + TAU * f64::from(cycles) }
    }
}
