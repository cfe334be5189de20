//! A fixed-point image as flat arrays of words, with the red and black pixels stored separately.
//!
//! Each row is padded with masked pixels to an odd length. The colours then alternate from the
//! first pixel to the last, so a pixel's four neighbours lie at fixed offsets in the other colour's
//! array, and a half-sweep is one loop with no border case.

use std::ops::Range;

use ndarray::Array2;
use pellicle_fixed::Pixel;
use pellicle_runtime::zeroed;
use rayon::prelude::*;

use crate::sweep::checkerboard::first_column;
use crate::sweep::{BLACK, RED};

/// Fewer words than this are not worth handing to another thread.
pub const WORDS_PER_TASK: usize = 4096;

/// The pixels of one colour: a run for each of [`Pixel::words`].
pub struct Half {
    pub state: Vec<i32>,
    pub source: Vec<i32>,
    pub weights: Vec<i32>,
}

/// An image of [`Pixel`]s.
pub struct Frame {
    shape: (usize, usize),
    pub(crate) halves: [Half; 2],
}

impl Frame {
    /// A frame of rows and columns, from its pixel at each position.
    pub fn new(shape: (usize, usize), pixel: impl Fn((usize, usize)) -> Pixel + Sync) -> Self {
        let len = (shape.0.div_ceil(2) + 2) * stride(shape);
        let half = |_| Half { state: zeroed(len), source: zeroed(len), weights: zeroed(len) };
        let mut frame = Self { shape, halves: [RED, BLACK].map(half) };
        frame.update(|r, _| pixel(r));
        frame
    }

    /// The pixels, in standard layout.
    pub fn pixels(&self) -> Array2<Pixel> {
        Array2::from_shape_fn(self.shape, |r| self.get(r))
    }

    pub(crate) fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// One pixel. The row and the column just past the last read as masked.
    #[inline(always)]
    pub(crate) fn get(&self, (row, column): (usize, usize)) -> Pixel {
        let index = (row + 2) * stride(self.shape) + column;
        let Half { state, source, weights } = &self.halves[index % 2];
        Pixel::from_words([state[index / 2], source[index / 2], weights[index / 2]])
    }

    /// Replaces each pixel by `change(place, pixel)`.
    pub(crate) fn update(&mut self, change: impl Fn((usize, usize), Pixel) -> Pixel + Sync) {
        let ((rows, columns), stride) = (self.shape, stride(self.shape));
        // Two rows have a whole stride of each colour.
        let (span, task) = (self.span(), WORDS_PER_TASK.next_multiple_of(stride));
        for (colour, Half { state, source, weights }) in self.halves.iter_mut().enumerate() {
            let runs = [state, source, weights].map(|run| &mut run[span.clone()]);
            in_tasks(runs, task, |start, [state, source, weights]| {
                let top = 2 * start / stride;
                for row in top..rows.min(top + 2 * task / stride) {
                    let first = first_column(row, colour);
                    let offset = ((row - top) * stride + first) / 2;
                    let place = offset..offset + (columns - first).div_ceil(2);
                    let words = (state[place.clone()].iter_mut())
                        .zip(&mut source[place.clone()])
                        .zip(&mut weights[place]);
                    for (index, ((state, source), weights)) in words.enumerate() {
                        let pixel = Pixel::from_words([*state, *source, *weights]);
                        [*state, *source, *weights] =
                            change((row, first + 2 * index), pixel).words();
                    }
                }
            });
        }
    }

    /// How many pixels have saturated.
    pub(crate) fn saturated(&self) -> u64 {
        let states = self.halves.iter().flat_map(|half| &half.state);
        states.map(|&state| u64::from(Pixel::from_words([state, 0, 0]).saturated)).sum()
    }

    /// The part of each run that has the frame's pixels.
    pub(crate) fn span(&self) -> Range<usize> {
        stride(self.shape)..(self.shape.0.div_ceil(2) + 1) * stride(self.shape)
    }

    /// Where, in the other colour's run, the neighbours of the first of [`Self::span`] lie: above,
    /// to the left, below and to the right.
    pub(crate) fn neighbours(&self, colour: usize) -> [usize; 4] {
        let (first, stride) = (2 * self.span().start + colour, stride(self.shape));
        [first - stride, first - 1, first + stride, first + 1].map(|index| index / 2)
    }
}

#[inline(always)]
fn stride((_, columns): (usize, usize)) -> usize {
    (columns + 1) | 1
}

/// Runs `work(start, pieces)` on runs of one length, `task` words at a time.
pub fn in_tasks(
    runs: [&mut [i32]; Pixel::WORDS],
    task: usize,
    work: impl Fn(usize, [&mut [i32]; Pixel::WORDS]) + Sync,
) {
    if runs[0].len() <= task {
        return work(0, runs);
    }
    let [state, source, weights] = runs.map(|run| run.par_chunks_mut(task));
    let pieces = (state, source, weights).into_par_iter().enumerate();
    pieces.for_each(|(index, pieces)| work(index * task, pieces.into()));
}
