//! The coarse offset between two images, accurate to about one thumbnail cell.

use ndarray::{Array2, Zip};
use pellicle_fourier::{Fft2, smooth_length};

use super::correlation::{correlation, cross_spectrum, highest, standardised};
use crate::Shape;
use crate::insar::statistics::Statistics;
use crate::windows::window_mean;

/// Brightness is divided by its mean within this many cells, which sharpens the correlation peak.
const RADIUS: usize = 4;
const MIN_CELLS: f32 = 64.0;

/// Finds any offset at which the images still overlap.
pub fn offset(statistics: &[Statistics; 2], cell: Shape) -> [isize; 2] {
    let [a, b] = statistics.each_ref().map(|Statistics { thumbnail, .. }| {
        standardised((thumbnail / window_mean(thumbnail, RADIUS)).mapv(|ratio| ratio.max(0.0)))
    });
    let fft =
        Fft2::new((smooth_length(a.nrows() + b.nrows()), smooth_length(a.ncols() + b.ncols())));
    let correlate = |a: &Array2<f32>, b: &Array2<f32>| {
        correlation(&fft, cross_spectrum(&fft, a.view(), b.view()))
    };
    let valid = |image: &Array2<f32>| image.mapv(|value| f32::from(value != 0.0));
    let (sums, counts) = rayon::join(|| correlate(&a, &b), || correlate(&valid(&a), &valid(&b)));
    // Scores are in standard deviations of the correlation of unrelated images.
    let scores =
        Zip::from(&sums).and(&counts).map_collect(|sum, count| sum / count.max(MIN_CELLS).sqrt());
    let ([i, j], _) = highest(scores.view());
    let signed = |index: usize, length: usize, padded: usize| {
        index as isize - if index < length { 0 } else { padded as isize }
    };
    [
        signed(i, b.nrows(), fft.shape().0) * cell.0 as isize,
        signed(j, b.ncols(), fft.shape().1) * cell.1 as isize,
    ]
}
