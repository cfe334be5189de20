//! Where an interferogram is pure noise.
//!
//! The filtered phase cannot say, since Goldstein's filter makes fringes of noise; nor can one
//! pixel's coherence, since that of noise scatters widely. But over N independent looks the squared
//! coherence of noise has a mean of 1 / N, so it is averaged over many pixels and compared with that.

use ndarray::{Array2, ArrayView2, s};

use crate::windows::window_sum;

/// In units of what noise has on average: the mean of an area that is noise, and a weak pixel's own.
const MAX_MEAN: f32 = 1.6;
const MAX_WEAK: f32 = 3.0;
/// However few the looks, a squared coherence over this is not called noise.
const MAX_NOISE: f32 = 0.4;
/// The cells by which an area of noise may reach past where its mean shows it.
const MARGIN: usize = 2;

/// The areas of noise, on a grid of cells.
pub struct Noise<'a> {
    coherence: ArrayView2<'a, f32>,
    /// The mean squared coherence of noise.
    floor: f32,
    /// The side of a cell, in pixels.
    side: usize,
    /// For each cell: 1 if the 3 x 3 cells around it are noise, and how many such cells are near.
    inside: Array2<u8>,
    near: Array2<u8>,
}

impl<'a> Noise<'a> {
    /// `coherence` was taken over `window` x `window` pixels that hold so many independent `looks`
    /// in all. It is 0 where data is missing.
    pub fn find(coherence: ArrayView2<'a, f32>, window: usize, looks: f32) -> Self {
        let (side, floor) = (window + 1, 1.0 / looks);
        let cells = (coherence.nrows().div_ceil(side), coherence.ncols().div_ceil(side));
        let (mut sums, mut counts) = (Array2::<f32>::zeros(cells), Array2::<f32>::zeros(cells));
        for (row, values) in coherence.rows().into_iter().enumerate() {
            let values = values.to_slice().expect("standard layout");
            let mut sums = sums.slice_mut(s![row / side, ..]);
            let mut counts = counts.slice_mut(s![row / side, ..]);
            for ((values, sum), count) in values.chunks(side).zip(&mut sums).zip(&mut counts) {
                *sum += values.iter().map(|value| value * value).sum::<f32>();
                *count += values.iter().filter(|&&value| value > 0.0).count() as f32;
            }
        }
        let means = window_sum(sums.view(), 1) / window_sum(counts.view(), 1);
        let inside = means.mapv(|mean| u8::from(mean < (MAX_MEAN * floor).min(MAX_NOISE)));
        let near = window_sum(inside.view(), MARGIN);
        Self { coherence, floor, side, inside, near }
    }

    /// Calls `visit` with the column of each pixel of `row` that is noise. `labels` are the row's
    /// components.
    ///
    /// The rim of an area of noise and a thin strip of it do not show in the mean. So a pixel is also
    /// noise on two of three signs: it is near such an area, it is weak, and it has no label.
    pub fn for_each_in_row(&self, row: usize, labels: &[u32], mut visit: impl FnMut(usize)) {
        let values = self.coherence.row(row).to_slice().expect("standard layout");
        let cells =
            self.inside.row(row / self.side).into_iter().zip(self.near.row(row / self.side));
        for (first, (&inside, &near)) in (0..).step_by(self.side).zip(cells) {
            for column in first..values.len().min(first + self.side) {
                let is_weak =
                    values[column] * values[column] < (MAX_WEAK * self.floor).min(MAX_NOISE);
                let signs = u8::from(near > 0) + u8::from(is_weak) + u8::from(labels[column] == 0);
                if inside > 0 || signs >= 2 {
                    visit(column);
                }
            }
        }
    }
}
