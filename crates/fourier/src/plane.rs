//! The 2-D DFT of a complex image, by row and column FFTs.

use std::sync::Arc;

use num_complex::Complex;
use transpose::transpose;

use crate::{Fft, Real};

/// The smallest length of at least `length` whose only prime factors are 2 and 3, which are
/// fastest.
pub fn smooth_length(length: usize) -> usize {
    let threes = std::iter::successors(Some(1), |&power| (power < length).then_some(3 * power));
    threes.map(|three| three * length.div_ceil(three).next_power_of_two()).min().unwrap_or(1)
}

/// An in-place 2-D FFT for row-major images of one shape.
pub struct Fft2<T> {
    shape: (usize, usize),
    along_rows: [Arc<dyn Fft<T>>; 2],
    along_columns: [Arc<dyn Fft<T>>; 2],
}

impl<T: Real> Fft2<T> {
    /// For this many rows and columns, at least 1.
    pub fn new(shape: (usize, usize)) -> Self {
        Self { shape, along_rows: T::plans(shape.1), along_columns: T::plans(shape.0) }
    }

    /// The rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// Allocates scratch space for one thread.
    pub fn scratch(&self) -> Vec<Complex<T>> {
        let plans = self.along_rows.iter().chain(&self.along_columns);
        let most = plans.map(|plan| plan.get_inplace_scratch_len()).fold(0, usize::max);
        vec![Complex::default(); self.shape.0 * self.shape.1 + most]
    }

    /// The DFT.
    pub fn forward(&self, image: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        self.run(0, image, scratch);
    }

    /// Its inverse, times the number of pixels.
    pub fn inverse(&self, image: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        self.run(1, image, scratch);
    }

    fn run(&self, direction: usize, image: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (rows, columns) = self.shape;
        let (turned, scratch) = scratch.split_at_mut(rows * columns);
        self.along_rows[direction].process_with_scratch(image, scratch);
        transpose(image, turned, columns, rows);
        self.along_columns[direction].process_with_scratch(turned, scratch);
        transpose(turned, image, rows, columns);
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn a_plane_wave_has_one_bin_and_is_recovered() {
        let fft = Fft2::<f64>::new((6, 11));
        let wave = |at: usize| TAU * (2.0 * (at / 11) as f64 / 6.0 + 7.0 * (at % 11) as f64 / 11.0);
        let mut image = Vec::from_iter((0..66).map(|at| Complex::cis(wave(at))));
        fft.forward(&mut image, &mut fft.scratch());
        for (at, line) in image.iter().enumerate() {
            assert!((line - if at == 2 * 11 + 7 { 66.0 } else { 0.0 }).norm() < 1e-12);
        }
        fft.inverse(&mut image, &mut fft.scratch());
        assert!((0..66).all(|at| (image[at] - 66.0 * Complex::cis(wave(at))).norm() < 1e-11));
    }

    #[test]
    fn smooth_lengths() {
        assert_eq!([1, 5, 7, 64, 65, 100, 1025].map(smooth_length), [1, 6, 8, 64, 72, 108, 1152]);
    }
}
