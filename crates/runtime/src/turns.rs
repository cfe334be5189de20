//! Arithmetic on angles in turns, with no branch and no library call, so that it vectorises.

use std::f64::consts::TAU;

/// One square radian, in square turns.
pub const SQUARE_RADIAN: f64 = 1.0 / (TAU * TAU);

/// Adding this leaves a value below 2^22 no bits for a fraction.
const ROUNDER: f32 = (3 << 22) as f32;

/// Rounds to the nearest whole number, with ties to even.
#[inline(always)]
pub fn round(value: f32) -> f32 {
    (value + ROUNDER) - ROUNDER
}

/// As [`round`]. Unlike `as`, it does not clamp, which takes a lane at a time.
#[inline(always)]
pub fn whole(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

/// Wraps an angle to within half a turn of 0.
#[inline(always)]
pub fn wrap(turns: f32) -> f32 {
    turns - round(turns)
}

/// The lesser; `b` if either is NaN.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The greater; `b` if either is NaN.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The magnitude of `re + i im`.
#[inline(always)]
pub fn length(re: f32, im: f32) -> f32 {
    (re * re + im * im).sqrt()
}

/// The sine, to within 1e-6.
#[inline(always)]
pub fn sin(turns: f32) -> f32 {
    let turns = wrap(turns);
    let folded = min(turns.abs(), 0.5 - turns.abs()).copysign(turns);
    odd_polynomial(folded, [-70.989_94, 81.340_385, -41.337_13, 6.283_164])
}

/// The cosine, to within 1e-6.
#[inline(always)]
pub fn cos(turns: f32) -> f32 {
    sin(turns + 0.25)
}

/// The angle of `re + i im` in turns, from -1/2 to 1/2, within 1e-7; 0 for 0.
#[inline(always)]
pub fn angle(re: f32, im: f32) -> f32 {
    const ARCTANGENT: [f32; 8] = [
        -0.000_630_294_5,
        0.003_423_304,
        -0.008_814_271,
        0.015_281_511,
        -0.022_109_87,
        0.031_740_4,
        -0.053_045_608,
        0.159_154_82,
    ];
    let (x, y) = (re.abs(), im.abs());
    let ratio = if max(x, y) > 0.0 { min(x, y) / max(x, y) } else { 0.0 };
    let in_octant = odd_polynomial(ratio, ARCTANGENT);
    let in_quadrant = if y > x { 0.25 - in_octant } else { in_octant };
    (if re < 0.0 { 0.5 - in_quadrant } else { in_quadrant }).copysign(im)
}

/// The coefficients above are least-squares fits at Chebyshev nodes.
#[inline(always)]
fn odd_polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    x * polynomial(x * x, coefficients)
}

/// Evaluates a polynomial. The coefficient of the highest power comes first.
#[inline(always)]
pub fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[0];
    for coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// The same functions by their plain formulas, for the reference implementations.
#[allow(missing_docs)]
pub mod exact {
    use std::f64::consts::TAU;

    pub fn wrap(turns: f64) -> f64 {
        turns - turns.round_ties_even()
    }

    pub fn sin(turns: f64) -> f64 {
        (TAU * turns).sin()
    }

    pub fn cos(turns: f64) -> f64 {
        (TAU * turns).cos()
    }

    pub fn angle(re: f64, im: f64) -> f64 {
        im.atan2(re) / TAU
    }
}

/// The same in `f64`, within 1e-15, by Taylor's series. A library's last bits differ from one
/// machine to the next, and these are equal on all, GPUs too.
#[allow(missing_docs)]
pub mod series {
    use std::f64::consts::TAU;

    use super::exact::wrap;

    const TERMS: u32 = 11;

    pub fn sin(turns: f64) -> f64 {
        let turns = wrap(turns);
        let x = TAU * turns.abs().min(0.5 - turns.abs()).copysign(turns);
        let term = |sum: f64, k: u32| 1.0 - sum * (x * x) * f64::from(2 * k * (2 * k + 1)).recip();
        (1..TERMS).rev().fold(1.0, term) * x
    }

    pub fn cos(turns: f64) -> f64 {
        sin(0.25 - wrap(turns).abs())
    }

    pub fn angle(re: f64, im: f64) -> f64 {
        let (x, y) = (re.abs(), im.abs());
        let halved = |tangent: f64| tangent / (1.0 + (1.0 + tangent * tangent).sqrt());
        let tangent = halved(halved(if x.max(y) > 0.0 { x.min(y) / x.max(y) } else { 0.0 }));
        let term = |sum: f64, k: u32| f64::from(2 * k + 1).recip() - sum * (tangent * tangent);
        let in_octant = (0..TERMS).rev().fold(0.0, term) * tangent * (4.0 / TAU);
        let in_quadrant = if y > x { 0.25 - in_octant } else { in_octant };
        (if re < 0.0 { 0.5 - in_quadrant } else { in_quadrant }).copysign(im)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_polynomials_keep_their_bounds() {
        for turns in (-20_000..20_000).map(|step| step as f32 / 16_384.0) {
            let (re, im) = (exact::cos(turns.into()), exact::sin(turns.into()));
            assert!((f64::from(cos(turns)) - re).abs() < 1e-6, "{turns}");
            assert!((f64::from(sin(turns)) - im).abs() < 1e-6, "{turns}");
            for size in [1e-30, 1.0, 1e30] {
                let found = angle((size * re) as f32, (size * im) as f32);
                assert!(exact::wrap(f64::from(found) - f64::from(turns)).abs() < 1e-7, "{turns}");
            }
            assert_eq!(whole(8.0 * turns), (8.0 * turns).round_ties_even() as i32);
        }
        assert_eq!(angle(0.0, 0.0), 0.0);
    }

    #[test]
    fn the_series_keep_their_bound() {
        for turns in (-5000..=5000).map(|step| f64::from(step) / 10_000.0) {
            let (re, im) = (exact::cos(turns), exact::sin(turns));
            assert!((series::cos(turns) - re).abs() < 1e-15, "{turns}");
            assert!((series::sin(turns) - im).abs() < 1e-15, "{turns}");
            assert!((series::angle(re, im) - turns).abs() < 1e-15, "{turns}");
        }
    }
}
