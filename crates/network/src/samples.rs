//! A pair's values at the nodes of the [`Grid`].

use std::ops::Range;

use pellicle_runtime::turns::{cos, length, sin};
use pellicle_runtime::{Isa, only_if, update};
use serde::{Deserialize, Serialize};

use crate::grid::WINDOW;
use crate::{Grid, Rows, TURNS_PER_RADIAN};

/// The differences are over this many pixels, since oversampling makes even noise agree with its neighbour.
const LAG: usize = 2;
/// The length of a sum of n random phasors is 0.89 sqrt(n). The mean of two is rarely above this many sqrt(n).
const SIGNAL_LENGTH: f32 = 2.1;
/// Fewer differences than this cannot show that a window is noise.
const MIN_DIFFERENCES: f32 = 32.0;
/// Below this coherence, any agreement is the work of a filter.
const MIN_COHERENCE: f32 = 0.12;

/// One pair at the nodes.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Samples {
    pub(crate) turns: Vec<f32>,
    pub(crate) labels: Vec<u32>,
    /// From 0 to 1: how well the phase differences around a node agree.
    pub(crate) agreement: Vec<f32>,
    /// The mean around a node, or an estimate if the pair has none.
    pub(crate) coherence: Vec<f32>,
    /// Whether the phase around a node is more than noise, however weak it is.
    pub(crate) has_signal: Vec<bool>,
}

impl Samples {
    /// What the samples of one node take while [`adjust`](crate::adjust) runs.
    pub const BYTES_PER_NODE: usize = 40;

    /// The mean coherence of the nodes that have a phase, if any has.
    pub fn mean_coherence(&self) -> Option<f64> {
        let valid = self.turns.iter().zip(&self.coherence).filter(|(turns, _)| !turns.is_nan());
        let (sum, count) = valid.fold((0.0, 0), |(sum, count), (_, &one)| (sum + one, count + 1));
        (count > 0).then(|| f64::from(sum) / f64::from(count))
    }
}

/// For each axis the real and the imaginary part of the differences' phasors, and their count. Then the sum and the
/// count of the coherence.
type Sums = [f32; 8];

/// Takes one pair's [`Samples`] from its rows.
pub struct Sampler {
    grid: Grid,
    isa: Isa,
    samples: Samples,
    sums: Vec<Sums>,
}

impl Sampler {
    /// It has no rows yet.
    pub fn new(grid: Grid, isa: Isa) -> Self {
        Self { grid, isa, samples: Samples::default(), sums: Vec::new() }
    }

    /// The rows to [`add`](Self::add) next, of about `pixels` pixels, or `None` once all have been.
    pub fn wanted(&self, pixels: usize) -> Option<Range<usize>> {
        let Grid { size: (rows, columns), shape, step } = self.grid;
        let first = self.sums.len() / shape.1;
        let count = if step > WINDOW + LAG { 1 } else { (pixels / (step * columns)).max(1) };
        (first < shape.0).then(|| {
            let last = (first + count).min(shape.0) - 1;
            self.grid.patch(first, rows).start..rows.min(self.grid.patch(last, rows).end + LAG)
        })
    }

    /// Takes the rows that were [`wanted`](Self::wanted).
    pub fn add(&mut self, range: Range<usize>, rows: Rows) {
        let (grid, (height, width)) = (self.grid, self.grid.size);
        for cell_row in self.sums.len() / grid.shape.1..grid.shape.0 {
            let patch = grid.patch(cell_row, height);
            if height.min(patch.end + LAG) > range.end {
                break;
            }
            let mut by_column: [Vec<f32>; 8] = std::array::from_fn(|_| vec![0.0; width]);
            for row in patch {
                self.add_row(&mut by_column, rows, (row - range.start) * width, row + LAG < height);
            }
            for cell in 0..grid.shape.1 {
                let [row, column] = grid.pixel(self.sums.len());
                let (pixel, columns) =
                    ((row - range.start) * width + column, grid.patch(cell, width));
                self.sums.push(by_column.each_ref().map(|sums| sums[columns.clone()].iter().sum()));
                self.samples.turns.push(rows.radians[pixel] * TURNS_PER_RADIAN);
                self.samples.labels.push(rows.labels[pixel]);
            }
        }
    }

    fn add_row(&self, sums: &mut [Vec<f32>; 8], rows: Rows, start: usize, has_row_below: bool) {
        let (width, isa) = (self.grid.size.1, self.isa);
        let row = &rows.radians[start..][..width];
        let below =
            if has_row_below { &rows.radians[start + LAG * width..][..width] } else { &[][..] };
        let (by_axis, of_coherence) = sums.split_at_mut(6);
        for (sums, others) in by_axis.chunks_mut(3).zip([below, &row[LAG.min(width)..]]) {
            let [re, im, count] = sums else { unreachable!("an axis has three sums") };
            let [re, im, count] = [re, im, count].map(|sums| &mut sums[..others.len()]);
            let step = |a: f32, b: f32| (b - a) * TURNS_PER_RADIAN;
            update!(isa, sum = re, [a = row, b = others], {
                sum + only_if(!step(a, b).is_nan(), cos(step(a, b)))
            });
            update!(isa, sum = im, [a = row, b = others], {
                sum + only_if(!step(a, b).is_nan(), sin(step(a, b)))
            });
            update!(isa, sum = count, [a = row, b = others], sum + only_if(!(b - a).is_nan(), 1.0));
        }
        if let (Some(coherence), [sums, count]) = (rows.coherence, of_coherence) {
            update!(isa, sum = sums, [a = row, value = coherence[start..]], {
                sum + only_if(!a.is_nan(), value)
            });
            update!(isa, sum = count, [a = row], sum + only_if(!a.is_nan(), 1.0));
        }
    }

    /// Once no more rows are wanted.
    pub fn finish(mut self) -> Samples {
        let samples = &mut self.samples;
        let sums = self.grid.over_windows(&self.sums, |total, sums| {
            total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        });
        for (node, [a, b, down, c, d, across, coherence, pixels]) in sums.into_iter().enumerate() {
            let (lengths, count) = (length(a, b) + length(c, d), (down + across).max(1.0));
            let agreement = lengths / count;
            let coherence = if pixels > 0.0 { coherence / pixels } else { agreement.sqrt() };
            let is_above_noise = lengths > SIGNAL_LENGTH * (down.sqrt() + across.sqrt());
            let is_weak_signal = !samples.turns[node].is_nan()
                && (count < MIN_DIFFERENCES || (is_above_noise && coherence >= MIN_COHERENCE));
            samples.has_signal.push(samples.labels[node] > 0 || is_weak_signal);
            samples.agreement.push(agreement);
            samples.coherence.push(coherence);
        }
        self.samples
    }
}
