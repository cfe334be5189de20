//! Correlation of two real images, by the FFT.

use ndarray::{Array2, ArrayView2, s};
use num_complex::Complex32;
use pellicle_fourier::Fft2;

/// Amplitudes are clipped at this multiple of the mean, so that no bright target dominates.
const MAX_BRIGHTNESS: f32 = 5.0;

/// Scales amplitudes to a mean of 0 and a variance of 1. Missing ones, which are 0, stay 0.
pub fn standardised(mut amplitudes: Array2<f32>) -> Array2<f32> {
    let count = amplitudes.iter().filter(|&&value| value > 0.0).count().max(1) as f32;
    let most = MAX_BRIGHTNESS * amplitudes.sum() / count;
    amplitudes.mapv_inplace(|value| value.min(most));
    let mean = amplitudes.sum() / count;
    amplitudes.mapv_inplace(|value| if value > 0.0 { value / mean - 1.0 } else { 0.0 });
    let deviation = (amplitudes.pow2().sum() / count).sqrt();
    // A smaller deviation is only rounding in a constant image.
    amplitudes * if deviation > 1e-4 { 1.0 / deviation } else { 0.0 }
}

/// The DFT of `c(s) = sum_x a(x) b(x + s)`, with both zero-padded, divided by the number of pixels.
pub fn cross_spectrum(
    fft: &Fft2<f32>,
    a: ArrayView2<f32>,
    b: ArrayView2<f32>,
) -> Array2<Complex32> {
    // Both in one transform, as its real and its imaginary part.
    let (rows, columns) = fft.shape();
    let mut both = Array2::<Complex32>::zeros((rows, columns));
    both.slice_mut(s![..a.nrows(), ..a.ncols()]).zip_mut_with(&a, |z, &a| z.re = a);
    both.slice_mut(s![..b.nrows(), ..b.ncols()]).zip_mut_with(&b, |z, &b| z.im = b);
    fft.forward(both.as_slice_mut().expect("standard layout"), &mut fft.scratch());
    let scale = Complex32::new(0.0, -0.25 / (rows * columns) as f32);
    let mirror = |index: usize, length: usize| if index == 0 { 0 } else { length - index };
    Array2::from_shape_fn((rows, columns), |(i, j)| {
        let (z, mirrored) = (both[[i, j]], both[[mirror(i, rows), mirror(j, columns)]].conj());
        (z + mirrored).conj() * (z - mirrored) * scale
    })
}

/// The correlation, from its DFT.
pub fn correlation(fft: &Fft2<f32>, mut spectrum: Array2<Complex32>) -> Array2<f32> {
    fft.inverse(spectrum.as_slice_mut().expect("standard layout"), &mut fft.scratch());
    spectrum.mapv(|z| z.re)
}

/// The position and value of the maximum, ignoring NaN.
pub fn highest(image: ArrayView2<f32>) -> ([usize; 2], f32) {
    let higher = |best: ([usize; 2], f32), ((i, j), &value)| {
        if value > best.1 { ([i, j], value) } else { best }
    };
    image.indexed_iter().fold(([0, 0], f32::NEG_INFINITY), higher)
}
