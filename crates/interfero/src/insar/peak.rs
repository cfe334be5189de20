//! Refines the frequency of a spectral peak to a fraction of a DFT bin, by coordinate ascent.

use std::f64::consts::TAU;

use ndarray::{ArrayView2, Axis};
use num_complex::{Complex32, Complex64};

/// A peak is nearly round, so a few rounds over the two axes are enough.
const ROUNDS: usize = 3;
const HALVINGS: usize = 14;

/// The signed frequency of bin `index` in a DFT of `length`.
pub fn centred(index: usize, length: usize) -> isize {
    index as isize - if 2 * index >= length { length as isize } else { 0 }
}

/// Returns the peak's frequency in cycles per sample along each axis, and its magnitude. `start`
/// must be within about one bin.
pub fn refine(image: ArrayView2<Complex32>, start: [f64; 2]) -> ([f64; 2], f64) {
    let (mut frequency, mut height) = (start, 0.0);
    for axis in (0..2).cycle().take(2 * ROUNDS) {
        let wave = wave(frequency[1 - axis]).take(image.len_of(Axis(1 - axis)));
        let wave = Vec::from_iter(wave.map(|z| Complex32::new(z.re as f32, z.im as f32)));
        let mut line = vec![Complex32::ZERO; image.len_of(Axis(axis))];
        for (i, row) in image.outer_iter().enumerate() {
            match axis {
                0 => line[i] = row.iter().zip(&wave).map(|(z, wave)| z * wave).sum(),
                _ => line.iter_mut().zip(row).for_each(|(sum, z)| *sum += z * wave[i]),
            }
        }
        (frequency[axis], height) = climb(&line, frequency[axis]);
    }
    (frequency, height)
}

fn climb(line: &[Complex32], start: f64) -> (f64, f64) {
    let with_height = |frequency: f64| {
        let terms = line.iter().zip(wave(frequency));
        let sum: Complex64 =
            terms.map(|(z, wave)| Complex64::new(z.re.into(), z.im.into()) * wave).sum();
        (frequency, sum.norm())
    };
    (1..=HALVINGS).fold(with_height(start), |best, halvings| {
        let step = 0.5f64.powi(halvings as i32) / line.len() as f64;
        let tried = [best.0 - step, best.0 + step].map(with_height);
        tried.into_iter().fold(best, |best, next| if next.1 > best.1 { next } else { best })
    })
}

fn wave(frequency: f64) -> impl Iterator<Item = Complex64> {
    let step = Complex64::cis(-TAU * frequency);
    std::iter::successors(Some(Complex64::ONE), move |z| Some(z * step))
}
