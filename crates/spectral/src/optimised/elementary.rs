//! Elementary functions without branches or library calls, so that they vectorise and match the
//! GPU's.

use std::f32::consts::{LN_2, LOG2_E, PI};

use pellicle_runtime::turns::{max, min, polynomial, round, whole};

/// The exponential, with `x` clamped to -80..80.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = min(max(x, -80.0), 80.0);
    let rest = x - round(x * LOG2_E) * LN_2;
    let series = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    polynomial(rest, series) * f32::from_bits(((whole(x * LOG2_E) + 127) << 23).cast_unsigned())
}

/// The natural logarithm, for `x` of at least 1.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    /// The bits of sqrt(1/2). The mantissa is reduced to the range from sqrt(1/2) to sqrt(2).
    const LEAST: u32 = 0x3f35_04f3;
    let exponent = x.to_bits().wrapping_sub(LEAST) >> 23;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub(exponent << 23));
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let series = [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0];
    exponent.cast_signed() as f32 * LN_2 + z * polynomial(z * z, series)
}

/// The cosine of a zenith angle up to 90 degrees, computed as the sine of the elevation to stay
/// accurate near the horizon.
#[inline(always)]
pub fn cosine(zenith: f32) -> f32 {
    let x = (90.0 - zenith) * (PI / 180.0);
    let series =
        [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    x * polynomial(x * x, series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_are_within_a_few_roundings() {
        let check = |found: f32, truth: f64| {
            assert!((f64::from(found) / truth - 1.0).abs() < 1e-6, "{truth}")
        };
        for share in (1..10_000).map(|step| step as f32 / 10_000.0) {
            let (exponent, number, zenith) =
                (16.0 * share - 12.0, (40.0 * share).exp2(), 90.0 * share);
            check(exp(exponent), f64::from(exponent).exp());
            check(ln(number), f64::from(number).ln());
            check(cosine(zenith), f64::from(zenith).to_radians().cos());
        }
    }
}
