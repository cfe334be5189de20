//! Every rounding and saturation. The core has a hardware cell for each function here.
//!
//! Only the reciprocal branches, so that loops over the other functions vectorise.

use crate::widths::*;
use crate::{Gains, Pixel};

/// The result of saturating a value to a width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clamped {
    /// The nearest value that fits.
    pub value: i32,
    /// Whether the value was out of range.
    pub saturated: bool,
}

/// Saturates `value` to `bits` signed bits, at most 32.
#[inline(always)]
pub fn clamp(value: i64, bits: u32) -> Clamped {
    let clamped = value.max(-1 << (bits - 1)).min((1 << (bits - 1)) - 1);
    Clamped { value: clamped as i32, saturated: clamped != value }
}

/// As [`clamp`], for 32-bit values, of which a vector register holds twice as many.
#[inline(always)]
fn clamp_narrow(value: i32, bits: u32) -> Clamped {
    let clamped = value.max(-1 << (bits - 1)).min((1 << (bits - 1)) - 1);
    Clamped { value: clamped, saturated: clamped != value }
}

/// `value / 2^shift`, rounded half up. `shift` is at least 1.
#[inline(always)]
pub fn round_shift(value: i64, shift: u32) -> i64 {
    ((value >> (shift - 1)) + 1) >> 1
}

/// `mantissa / 2^(RECIPROCAL_BITS + exponent)`, or 0 for a divisor of 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reciprocal {
    /// From the table.
    pub mantissa: u32,
    /// The position of the divisor's leading one.
    pub exponent: u32,
}

impl Widths {
    /// The rounded reciprocal of the midpoint of the `index`th interval between 1 and 2.
    pub fn table_entry(self, index: u32) -> u32 {
        let middle = (2 << self.table) + 2 * index + 1;
        ((2 << (RECIPROCAL_BITS + self.table)) + middle / 2) / middle
    }

    /// The bits after the divisor's leading one choose the entry; those past them are cut off.
    pub fn reciprocal(self, divisor: u32) -> Reciprocal {
        let Some(exponent) = divisor.checked_ilog2() else {
            return Reciprocal { mantissa: 0, exponent: 0 };
        };
        let index = (divisor << self.table >> exponent) - (1 << self.table);
        Reciprocal { mantissa: self.table_entry(index), exponent }
    }

    /// rho: the wrapped difference of two pixels' phases, from -1/2 up to 1/2 of a turn. `later`
    /// and `earlier` refer to raster order.
    #[inline(always)]
    pub fn target(self, later: i32, earlier: i32) -> i32 {
        let spare = i32::BITS - self.phase;
        later.wrapping_sub(earlier) << spare >> spare
    }

    /// e, from the estimates of an edge's later and earlier pixel. The earlier one sees -e.
    #[inline(always)]
    pub fn misfit(self, target: i32, later: i32, earlier: i32) -> Clamped {
        clamp_narrow(target - (later - earlier), MISFIT_BITS)
    }

    /// Rounds and saturates a pixel's residual to the format of a right-hand side.
    #[inline(always)]
    pub fn residual(self, sum: i64) -> Clamped {
        clamp(round_shift(sum, SOURCE_SHIFT), SOURCE_BITS)
    }

    /// Equation (9). `carried` is the estimate extended by its carry bits; the new estimate and
    /// carry are returned separately. The product is exact until it is rounded to the carry's last
    /// bit.
    #[inline(always)]
    pub fn quotient(self, carried: i64, sum: i64, of_weights: Reciprocal) -> (Clamped, i32) {
        let Reciprocal { mantissa, exponent } = of_weights;
        let shift = RECIPROCAL_BITS - self.carry + exponent;
        let updated = carried + round_shift(sum * i64::from(mantissa), shift);
        (clamp(updated >> self.carry, ESTIMATE_BITS), updated as i32 & self.carry_mask())
    }

    /// `pixel` after equation (9). A right-hand side leaves no bits for a carry, so the carry is
    /// taken as one half, which rounds to nearest.
    #[inline(always)]
    pub fn relaxed(self, pixel: Pixel, has_phase: bool, sum: i64, of_weights: Reciprocal) -> Pixel {
        let stored = (pixel.source >> Pixel::CARRY_AT) & self.carry_mask();
        let carry = if has_phase { stored } else { (1 << self.carry) >> 1 };
        let carried = (i64::from(pixel.estimate) << self.carry) | i64::from(carry);
        let (Clamped { value, saturated }, carry) = self.quotient(carried, sum, of_weights);
        let kept = if has_phase { carry } else { stored };
        Pixel {
            saturated: pixel.saturated | saturated,
            estimate: value,
            source: pixel.source ^ ((stored ^ kept) << Pixel::CARRY_AT),
            ..pixel
        }
    }

    #[inline(always)]
    fn carry_mask(self) -> i32 {
        (1 << self.carry) - 1
    }

    /// `1 + (A e)^2 + (B rho)^2`. The terms and their sum are rounded down.
    #[inline(always)]
    pub fn denominator(self, misfit: i32, target: i32, gains: Gains) -> u32 {
        let square = |value: i32, gain: u16| {
            let term = clamp_narrow((value * i32::from(gain)) >> self.term_shift(), TERM_BITS);
            term.value.pow(2).cast_unsigned()
        };
        let squares = square(misfit, gains.misfit) + square(target, gains.target);
        (1 << DIVISOR_FRACTION) + (squares >> (2 * TERM_FRACTION - DIVISOR_FRACTION))
    }

    /// The low bits that a term loses.
    #[inline(always)]
    pub const fn term_shift(self) -> u32 {
        self.phase + GAIN_FRACTION - TERM_FRACTION
    }

    /// Equation (10), rounded to nearest. The result is at least 1, so that no edge is cut
    /// permanently.
    #[inline(always)]
    pub fn reweighed(self, of_denominator: Reciprocal) -> u16 {
        let Reciprocal { mantissa, exponent } = of_denominator;
        let shift = self.weight_shift() + 2 * (exponent - DIVISOR_FRACTION);
        ((((mantissa * mantissa) >> (shift - 1)) + 1) >> 1).max(1) as u16
    }

    /// The low bits that the square of a mantissa loses, for a denominator below 2.
    #[inline(always)]
    pub const fn weight_shift(self) -> u32 {
        2 * RECIPROCAL_BITS - self.weight
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{PI, TAU};

    use super::*;

    const WIDTHS: Widths = Widths::CORE;

    #[test]
    fn every_reciprocal_is_within_half_a_table_interval() {
        for divisor in 1..1 << DIVISOR_BITS {
            let Reciprocal { mantissa, exponent } = WIDTHS.reciprocal(divisor);
            let found = f64::from(mantissa) / f64::from(1 << (RECIPROCAL_BITS + exponent));
            assert!(mantissa < 1 << RECIPROCAL_BITS);
            assert!((found * f64::from(divisor) - 1.0).abs() < 0.0021, "{divisor}");
        }
    }

    #[test]
    fn weights_follow_equation_10_as_published() {
        for (lambda, mu) in [(0.1, PI / 10.0), (10.0, 100.0), (0.0, 0.01), (3.0, 1.0)] {
            let gains = Gains::new(lambda, mu).unwrap();
            // The table's error, plus that of rounding A, which enters to the fourth power.
            let tolerance = 0.012 + 2.0 / f64::from(gains.misfit);
            for (target, d) in (-8..8).flat_map(|i| (-900..900).map(move |j| (1024 * i, 97 * j))) {
                let radians = |value: i32| TAU * f64::from(value) / WIDTHS.turn();
                let (rho, delta) = (radians(target), radians(d) / (1.0 + lambda));
                let w = mu / (mu + (rho - delta).powi(2) + lambda * delta.powi(2));

                let misfit = WIDTHS.misfit(target, d, 0).value;
                let denominator = WIDTHS.denominator(misfit, target, gains);
                let found = f64::from(WIDTHS.reweighed(WIDTHS.reciprocal(denominator)));
                let expected = 65_536.0 * w * w;
                assert!(
                    (found - expected).abs() < 1.0 + tolerance * expected,
                    "{found} {expected}"
                );
            }
        }
    }

    #[test]
    fn changes_of_a_sixteenth_of_a_bit_add_up_and_leave_the_phase_alone() {
        let start = Pixel { source: 0x1234, ..Pixel::default() };
        let sweep = |pixel, _| WIDTHS.relaxed(pixel, true, -1000, WIDTHS.reciprocal(16_000));
        assert_eq!((0..1600).fold(start, sweep), Pixel { estimate: -100, ..start });
    }

    #[test]
    fn a_target_wraps_and_the_rest_saturates() {
        assert_eq!(WIDTHS.target(7000, -7000), 14_000 - 16_384);
        assert_eq!(WIDTHS.target(i32::MIN + 5, i32::MAX), 6);
        let max = (1 << (ESTIMATE_BITS - 1)) - 1;
        assert_eq!(WIDTHS.misfit(0, max, -max), Clamped { value: -131_072, saturated: true });
        assert_eq!(WIDTHS.misfit(1, 0, 131_070), Clamped { value: 131_071, saturated: false });
        let relaxed = |estimate, sum, total| {
            let pixel = Pixel { estimate, ..Pixel::default() };
            let pixel = WIDTHS.relaxed(pixel, false, sum, WIDTHS.reciprocal(total));
            (pixel.estimate, pixel.saturated)
        };
        assert_eq!([relaxed(max, 1, 1), relaxed(5, 1 << 30, 0)], [(max, true), (5, false)]);
        assert_eq!([-6, -4, 4, 6].map(|sum| relaxed(0, sum, 10).0), [-1, 0, 0, 1]);
        assert_eq!([-5, -4, 3, 4].map(|sum| WIDTHS.residual(sum).value), [-1, 0, 0, 1]);
    }
}
