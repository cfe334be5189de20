//! The direct sum over the kernel's samples that are not 0.

use pellicle_runtime::{Cancelled, Isa, Progress, VectorKernel};
use rayon::prelude::*;

use crate::{Convolution, Integer};

/// The rows and columns of the result that are made from one window of the image.
const TILE: (usize, usize) = (64, 1024);
/// The most sums that are kept in registers.
const MAX_RUN: usize = 64;

/// In about the time of one sample in one stage of an FFT.
pub fn cost<S: Integer>(job: &Convolution, isa: Isa) -> f64 {
    let ((rows, columns), (high, wide)) = (job.shape(), window(job));
    let taps = job.kernel().iter().filter(|&&weight| weight != 0).count() as f64;
    let per_tap = if S::BITS > 32 { 14.0 } else { 3.5 } / isa.bytes() as f64;
    let copied = (rows.div_ceil(TILE.0) * high) as f64 * (columns.div_ceil(TILE.1) * wide) as f64;
    (rows * columns.next_multiple_of(isa.bytes())) as f64 * taps * per_tap + 2.0 * copied
}

fn window(job: &Convolution) -> (usize, usize) {
    let ((rows, columns), (high, wide)) = (job.shape(), job.kernel().dim());
    (TILE.0.min(rows) + high - 1, TILE.1.min(columns).next_multiple_of(MAX_RUN) + wide - 1)
}

pub fn bytes<S>(job: &Convolution) -> usize {
    let (high, wide) = window(job);
    let threads = rayon::current_num_threads().min(job.shape().0.div_ceil(TILE.0));
    threads * high * wide * size_of::<S>() + job.kernel().len() * size_of::<(usize, S)>()
}

pub fn convolve<S: Integer>(
    job: &Convolution,
    sums: &mut [S],
    isa: Isa,
    progress: Progress,
) -> Result<(), Cancelled> {
    let ((rows, columns), (high, wide), (window_rows, stride)) =
        (job.shape(), job.kernel().dim(), window(job));
    let kernel = job.kernel();
    let taps = kernel.indexed_iter().filter(|(_, weight)| **weight != 0);
    let taps = Vec::from_iter(
        taps.map(|((u, v), &weight)| ((high - 1 - u) * stride + wide - 1 - v, S::wrapped(weight))),
    );
    let counter = progress.counter(rows * columns.div_ceil(TILE.1));
    let buffers = || (vec![0; stride], vec![S::default(); window_rows * stride]);
    let bands = sums.par_chunks_mut(TILE.0 * columns).enumerate();
    bands.try_for_each_init(buffers, |(line, window), (band, sums)| {
        for left in (0..columns).step_by(TILE.1) {
            let [top, first] = [(band * TILE.0, high), (left, wide)]
                .map(|(at, side)| at as isize + 1 - side as isize);
            for (row, y) in
                window.chunks_mut(stride).take(sums.len() / columns + high - 1).zip(top..)
            {
                job.read_row(y, first, line);
                isa.fill(
                    row,
                    #[inline(always)]
                    |row| {
                        row.iter_mut().zip(&*line).for_each(|(to, &value)| *to = S::wrapped(value));
                    },
                );
            }
            for (row, sums) in sums.chunks_mut(columns).enumerate() {
                let sums = &mut sums[left..columns.min(left + TILE.1)];
                isa.run(Row { window: &window[row * stride..], taps: &taps, sums });
            }
            counter.add(sums.len() / columns)?;
        }
        Ok(())
    })
}

struct Row<'a, S> {
    window: &'a [S],
    /// Each weight, with the place in the window that it takes for the first sum.
    taps: &'a [(usize, S)],
    sums: &'a mut [S],
}

impl<S: Integer> VectorKernel for Row<'_, S> {
    type Output = ();

    /// As many words at a time as a vector has bytes: four or eight vectors of sums.
    #[inline(always)]
    fn run<const BYTES: usize>(self) {
        for (run, sums) in self.sums.chunks_mut(BYTES).enumerate() {
            let (mut totals, window) = ([S::default(); BYTES], &self.window[run * BYTES..]);
            for &(place, weight) in self.taps {
                let pixels = &window[place..][..BYTES];
                for k in 0..BYTES {
                    totals[k] = totals[k].plus(pixels[k].times(weight));
                }
            }
            sums.copy_from_slice(&{ totals }[..sums.len()]);
        }
    }
}
