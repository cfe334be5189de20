//! What each type of sample means as a phase, a mask or a coherence.

use std::f64::consts::TAU;

use pellicle_raster::num_complex::Complex;

use super::phase::Reading;

/// The methods are inlined into loops that are compiled for each set of instructions.
pub trait Sample: Copy + Send + Sync {
    /// The result's type.
    type Radians: bytemuck::Zeroable + Copy + Send;

    /// The value, or its magnitude.
    fn level(self) -> f64;

    /// The phase in turns; NaN if it is masked.
    fn turns(self, reading: Reading) -> f32;

    /// The phase in radians, with `cycles` added; NaN if `turns` is.
    fn radians(self, turns: f32, cycles: i32, reading: Reading) -> Self::Radians;
}

macro_rules! real_samples {
    ($($type:ty => $radians:ty),*) => {$(
        impl Sample for $type {
            type Radians = $radians;

            #[inline(always)]
            fn level(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn turns(self, reading: Reading) -> f32 {
                let value = self.level();
                let missing = !value.is_finite() | reading.is_nodata(value);
                if missing { f32::NAN } else { ((value + reading.offset) * reading.turns_a_unit) as f32 }
            }

            #[inline(always)]
            fn radians(self, turns: f32, cycles: i32, reading: Reading) -> $radians {
                let value = self.level() + reading.offset;
                let radians = value * reading.radians_a_unit + TAU * f64::from(cycles);
                if turns.is_nan() { <$radians>::NAN } else { radians as $radians }
            }
        }
    )*};
}

real_samples!(
    u8 => f32, i8 => f32, u16 => f32, i16 => f32, u32 => f32, i32 => f32, u64 => f32, i64 => f32,
    f32 => f32, f64 => f64
);

#[inline(always)]
fn is_missing(re: f64, im: f64, reading: Reading) -> bool {
    // As in GDAL, nodata is a value of the real part.
    !re.is_finite() | !im.is_finite() | ((im == 0.0) & ((re == 0.0) | reading.is_nodata(re)))
}

impl Sample for Complex<f32> {
    type Radians = f32;

    #[inline(always)]
    fn level(self) -> f64 {
        self.norm().into()
    }

    #[inline(always)]
    fn turns(self, reading: Reading) -> f32 {
        let angle = pellicle_runtime::turns::angle(self.re, self.im);
        if is_missing(self.re.into(), self.im.into(), reading) { f32::NAN } else { angle }
    }

    #[inline(always)]
    fn radians(self, turns: f32, cycles: i32, _: Reading) -> f32 {
        (TAU * (f64::from(turns) + f64::from(cycles))) as f32
    }
}

impl Sample for Complex<f64> {
    type Radians = f64;

    fn level(self) -> f64 {
        self.norm()
    }

    fn turns(self, reading: Reading) -> f32 {
        if is_missing(self.re, self.im, reading) { f32::NAN } else { (self.arg() / TAU) as f32 }
    }

    fn radians(self, turns: f32, cycles: i32, _: Reading) -> f64 {
        if turns.is_nan() { f64::NAN } else { self.arg() + TAU * f64::from(cycles) }
    }
}
