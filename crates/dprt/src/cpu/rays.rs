//! Exact ray sums of integers, by direct addition or by FFT, whichever is cheaper.

use std::ops::RangeInclusive;

use ndarray::ArrayView2;
use pellicle_runtime::{Cancelled, Isa, Progress};
use rayon::prelude::*;

use super::adding::{BytePlane, DIRECTIONS};
use super::{fourier, total};
use crate::Integer;

/// The input x of the ray sums: these rows, padded with zeros below and to the right to N x N.
pub struct Rows<'a, T> {
    pub rows: Vec<&'a [T]>,
    pub n: usize,
}

impl<'a, T> Rows<'a, T> {
    /// `image` is in standard layout.
    pub fn of_image(image: ArrayView2<'a, T>, n: usize) -> Self {
        let samples = image.to_slice().expect("standard layout");
        Self { rows: samples.chunks(image.ncols()).collect(), n }
    }

    /// Directions 0, -1, -2 and so on, so that rising rays give `sum_m R(m, j - m i)`.
    pub fn of_transform(transform: ArrayView2<'a, T>) -> Self {
        let mut directions = Self::of_image(transform, transform.ncols());
        directions.rows.pop();
        directions.rows[1..].reverse();
        directions
    }
}

/// The number of byte rows that can be added in the time of one pass of the FFT method. Both costs
/// grow about as N^2, so it hardly depends on N. Measured on AMD Zen 4.
pub fn break_even(isa: Isa) -> usize {
    match isa.bytes() {
        64 => 2200,
        32 => 1700,
        _ => 900,
    }
}

/// Whether an N x N image of bytes is transformed by direct addition rather than by FFT.
pub fn adds_bytes(n: usize, isa: Isa) -> bool {
    n <= break_even(isa)
}

/// Adds the ray sums of `x`, whose values and 0 are within `range`, to the N x N `sums`.
pub fn exact<T: Integer, S: Integer>(
    x: &Rows<T>,
    range: RangeInclusive<i64>,
    sums: &mut [S],
    isa: Isa,
    progress: Progress,
) -> Result<(), Cancelled> {
    let byte_rows = bits_of(&range).div_ceil(8) as usize * x.rows.len();
    if byte_rows > break_even(isa) {
        let digits = Digits::of(x, &range);
        if byte_rows > digits.count * break_even(isa) {
            return digits.add_ray_sums(x, sums, progress);
        }
    }
    by_adding(x, range, sums, isa, progress)
}

fn bits_of(range: &RangeInclusive<i64>) -> u32 {
    u64::BITS - range.end().abs_diff(*range.start()).leading_zeros()
}

/// Uses the byte kernel for every type: subtracts the minimum, then adds one byte plane at a time.
fn by_adding<T: Integer, S: Integer>(
    x: &Rows<T>,
    range: RangeInclusive<i64>,
    sums: &mut [S],
    isa: Isa,
    progress: Progress,
) -> Result<(), Cancelled> {
    let (n, min, bytes) = (x.n, *range.start(), bits_of(&range).div_ceil(8));
    let counter = progress.counter(bytes as usize * n);
    for shift in (0..bytes).map(|byte| 8 * byte) {
        let plane = BytePlane::new(x, isa, |value| (value.wide().wrapping_sub(min) >> shift) as u8);
        sums.par_chunks_mut(DIRECTIONS * n).enumerate().try_for_each(|(block, sums)| {
            plane.add_sums(block * DIRECTIONS, sums, shift);
            counter.add(sums.len() / n)
        })?;
    }
    if min != 0 {
        let offset = S::wrapped(min.wrapping_mul(x.rows.len() as i64));
        sums.par_iter_mut().for_each(|sum| *sum = sum.plus(offset));
    }
    Ok(())
}

/// A split of x into digits small enough that the FFT method rounds to the exact integers.
struct Digits {
    /// Subtracted from each row first. A constant row adds that constant to every ray.
    offsets: Vec<i64>,
    count: usize,
    /// The width of each digit but the last, which takes the rest and the sign.
    bits: u32,
}

impl Digits {
    fn of<T: Integer>(x: &Rows<T>, range: &RangeInclusive<i64>) -> Self {
        let centre = |row: &&[T]| {
            let mean = total::<T, i64>(*row) / x.n as i64;
            let square = |value: i64| ((value - mean) as f64).powi(2);
            // Several sums at once, since each addition waits for the one before.
            let mut squares = [0.0; 8];
            for values in row.chunks(squares.len()) {
                squares
                    .iter_mut()
                    .zip(values)
                    .for_each(|(sum, value)| *sum += square(value.wide()));
            }
            (mean, squares.iter().sum::<f64>() + (x.n - row.len()) as f64 * square(0))
        };
        let (offsets, squares): (Vec<i64>, Vec<f64>) = x.rows.par_iter().map(centre).unzip();
        let largest_norm = 0.49 / fourier::error_per_norm(x.n);
        if squares.iter().sum::<f64>().sqrt() <= largest_norm {
            return Self { offsets, count: 1, bits: 0 };
        }
        // N^2 digits of at most 2^bits have a norm of at most N 2^bits.
        let bits = (largest_norm / x.n as f64).log2() as u32;
        Self { offsets, count: bits_of(range).div_ceil(bits) as usize, bits }
    }

    fn add_ray_sums<T: Integer, S: Integer>(
        &self,
        x: &Rows<T>,
        sums: &mut [S],
        progress: Progress,
    ) -> Result<(), Cancelled> {
        for place in 0..self.count {
            let shift = place as u32 * self.bits;
            let mask = if place + 1 == self.count { -1 } else { (1 << self.bits) - 1 };
            let offset = if place == 0 { total(&self.offsets) } else { 0i64 };
            let digit =
                |i: usize, value: T| (((value.wide() - self.offsets[i]) >> shift) & mask) as f64;
            let add = |_, to: &mut S, sum| {
                *to = to.plus(S::wrapped((nearest(sum) << shift).wrapping_add(offset)));
            };
            fourier::ray_sums(x, digit, sums, add, progress.part(place, self.count))?;
        }
        Ok(())
    }
}

/// From here on, and for 2^51 on either side, the last place of a float is a unit.
const WHOLE: f64 = (3u64 << 51) as f64;

/// Rounds a value below 2^51 without the library call that `round` is on baseline x86-64.
#[inline(always)]
pub fn nearest(value: f64) -> i64 {
    (value + WHOLE).to_bits() as i64 - WHOLE.to_bits() as i64
}

/// Converts a value below 2^51 in a way that AVX2 vectorises.
#[inline(always)]
pub fn exactly(value: i64) -> f64 {
    f64::from_bits(WHOLE.to_bits().wrapping_add_signed(value)) - WHOLE
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    /// The two methods share no code, and small sizes never select the FFT.
    #[test]
    fn both_methods_agree_at_every_width() {
        let mut random = fastrand::Rng::with_seed(1);
        for (shape, n) in [((2, 2), 2), ((5, 3), 5), ((40, 67), 67), ((263, 263), 263)] {
            for bits in [1, 8, 16, 33, 46] {
                let range = -(1i64 << bits) / 3..=(1 << bits) / 2;
                let extremes = [*range.start(), *range.end()];
                let image = Array2::from_shape_simple_fn(shape, || extremes[random.usize(..2)]);
                let x = Rows::of_image(image.view(), n);
                let (mut added, mut rounded) = (vec![0i64; n * n], vec![0i64; n * n]);
                by_adding(&x, range.clone(), &mut added, Isa::best(), Progress::none()).unwrap();
                Digits::of(&x, &range).add_ray_sums(&x, &mut rounded, Progress::none()).unwrap();
                assert!(added == rounded, "N = {n}, {bits} bits");
            }
        }
    }

    /// Primes that `rustfft` does by Rader's algorithm, and by Bluestein's.
    #[test]
    fn the_fft_method_stays_far_within_its_error_bound() {
        let mut random = fastrand::Rng::with_seed(2);
        for n in [251, 257, 359, 509] {
            let noise = Array2::from_shape_simple_fn((n, n), || random.u8(..));
            let spike = Array2::from_shape_fn((n, n), |at| u8::from(at == (7, 9)));
            for image in [noise, spike, Array2::from_elem((n, n), 255)] {
                let x = Rows::of_image(image.view(), n);
                let mut exact = vec![0i64; n * n];
                by_adding(&x, 0..=255, &mut exact, Isa::best(), Progress::none()).unwrap();
                let mut errors: Vec<f64> = exact.iter().map(|&sum| sum as f64).collect();
                let subtract = |_, error: &mut f64, sum: f64| *error -= sum;
                fourier::ray_sums(&x, |_, v| v.into(), &mut errors, subtract, Progress::none())
                    .unwrap();
                let norm = image.mapv(|value| f64::from(value).powi(2)).sum().sqrt();
                let worst = errors.iter().fold(0f64, |worst, error| worst.max(error.abs()));
                assert!(worst < norm * fourier::error_per_norm(n) / 1000.0, "N = {n}: {worst}");
            }
        }
    }
}
