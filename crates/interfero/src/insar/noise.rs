//! Finds the areas of an interferogram that are pure noise.
//!
//! The filtered phase is no guide, since the Goldstein filter makes fringes out of noise. Nor is
//! the coherence alone: dense fringes lower it, and texture raises that of noise. So where
//! coherence is low, the [agreement](super::agreement) of the unfiltered phases is averaged over
//! many pixels and compared with that of noise.

use ndarray::{Array2, ArrayView2, s};
use num_complex::Complex32;

use super::agreement::{Agreement, Cell, MAX_WINDOW};
use crate::Shape;
use crate::windows::window_sum;

/// An area is noise if its mean agreement is below these multiples of the value expected for noise.
/// The compensated limit is higher because fitting a slope to noise raises the agreement.
const MAX_PLAIN: f32 = 1.6;
const MAX_COMPENSATED: f32 = 2.0;
/// A pixel is weak if its agreement or squared coherence is below this multiple of that of noise.
const MAX_WEAK: f32 = 3.0;
/// Above this multiple of the agreement of noise, hardly any pixel is weak by chance.
const MIN_STRONG: f32 = 12.0;
/// Fringes are dense if taking them out raises the agreement by this factor.
const MIN_GAIN: f32 = 1.3;
/// However few the looks, a squared coherence over this is not called noise.
const MAX_NOISE: f32 = 0.4;
/// The approximate fraction of the correlation of neighbouring products that remains in their
/// phases.
const PHASE_CORRELATION: f32 = 0.75;
/// An area of noise may extend this many cells beyond where the mean detects it.
const MARGIN: usize = 2;

/// The inputs of [`Noise::find`].
pub struct NoiseInputs<'a, 'b> {
    /// The unfiltered interferogram; 0 where data is missing.
    pub product: ArrayView2<'a, Complex32>,
    /// The filtered interferogram, or `product` if there was no filtering.
    pub filtered: ArrayView2<'a, Complex32>,
    /// The coherence; 0 where `product` is 0.
    pub coherence: ArrayView2<'a, f32>,
    /// The side of the coherence's window.
    pub window: usize,
    /// The samples in a pixel.
    pub looks: usize,
    /// The effective number of looks in a square of pixels with this side.
    pub independent_looks: &'b dyn Fn(usize) -> f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Area {
    Noise,
    Signal,
    /// Signal whose dense fringes lower the coherence, which makes the component labels unreliable.
    Fringes {
        weak: u64,
        is_strong: bool,
    },
}

/// The areas of noise, on a grid of cells.
pub struct Noise<'a> {
    coherence: ArrayView2<'a, f32>,
    /// A weak pixel's squared coherence is under this.
    max_weak: f32,
    /// The side of a cell, in pixels.
    side: usize,
    /// For each cell: what the 3 x 3 cells around it are, and how many cells of noise are near.
    areas: Array2<Area>,
    near: Array2<u8>,
}

impl<'a> Noise<'a> {
    /// Classifies the cells. Most of the time is spent where the coherence is low.
    pub fn find(inputs: &NoiseInputs<'a, '_>) -> Self {
        let NoiseInputs { product, filtered, coherence, looks, .. } = *inputs;
        let effective_looks = |side: usize| (inputs.independent_looks)(side) as f32;
        let window = if looks == 1 { MAX_WINDOW } else { 3 };
        let redundancy = (window * window) as f32 * effective_looks(1) / effective_looks(window);
        let floor = 1.0 + PHASE_CORRELATION * (redundancy - 1.0);

        let (squares, counts) = squared_coherence(coherence, window + 1);
        let is_low = (&squares / &counts).mapv(|mean| u8::from(mean < MAX_NOISE));
        let means = window_sum(squares.view(), 1) / window_sum(counts.view(), 1);
        let cells = Agreement { product, filtered, window, max_weak: MAX_WEAK * floor }
            .cells(&window_sum(is_low.view(), 1));
        let around =
            |part: fn(Cell) -> f32| window_sum(cells.mapv(|cell| cell.map_or(0.0, part)).view(), 1);
        let of_noise = around(|cell| cell.count) * floor;
        let plain = around(|cell| cell.plain) / &of_noise;
        let compensated = around(|cell| cell.compensated) / &of_noise;

        let areas = Array2::from_shape_fn(cells.dim(), |at: Shape| {
            let Some(Cell { weak, .. }) = cells[at] else { return Area::Signal };
            let (plain, compensated) = (plain[at], compensated[at]);
            let spoils_coherence =
                inputs.window > window || (inputs.window > 1 && compensated > MIN_GAIN * plain);
            if plain < MAX_PLAIN && compensated < MAX_COMPENSATED && means[at] < MAX_NOISE {
                Area::Noise
            } else if compensated >= MAX_COMPENSATED && spoils_coherence {
                Area::Fringes { weak, is_strong: compensated > MIN_STRONG }
            } else {
                Area::Signal
            }
        });
        let near = window_sum(areas.mapv(|area| u8::from(area == Area::Noise)).view(), MARGIN);
        let max_weak = (MAX_WEAK / effective_looks(inputs.window)).min(MAX_NOISE);
        Self { coherence, max_weak, side: window + 1, areas, near }
    }

    /// Calls `visit` with the column of each pixel of `row` that is noise. `labels` are the row's
    /// connected components.
    ///
    /// The mean misses the edge of a noisy area, and thin strips of noise. So a pixel is also noise
    /// if two of these are true: it is near such an area, it is weak, and it has no label.
    pub fn for_each_in_row(&self, row: usize, labels: &[u32], mut visit: impl FnMut(usize)) {
        let values = self.coherence.row(row).to_slice().expect("standard layout");
        let cells = self.areas.row(row / self.side).into_iter().zip(self.near.row(row / self.side));
        let first_bit = row % self.side * self.side;
        for (first, (&area, &near)) in (0..).step_by(self.side).zip(cells) {
            for column in first..values.len().min(first + self.side) {
                let is_noise = match area {
                    Area::Noise => true,
                    Area::Signal => {
                        let is_weak = values[column] * values[column] < self.max_weak;
                        u8::from(near > 0) + u8::from(is_weak) + u8::from(labels[column] == 0) >= 2
                    }
                    Area::Fringes { weak, is_strong } => {
                        let is_weak = (weak >> (first_bit + column - first)) & 1 == 1;
                        is_weak && (near > 0 || (is_strong && labels[column] == 0))
                    }
                };
                if is_noise {
                    visit(column);
                }
            }
        }
    }
}

/// The sum of the squared coherence in each cell of this `side`, and the number of valid pixels.
fn squared_coherence(coherence: ArrayView2<f32>, side: usize) -> (Array2<f32>, Array2<f32>) {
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
    (sums, counts)
}
