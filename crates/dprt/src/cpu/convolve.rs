//! Convolution as the inverse transform of the 1-D circular convolutions of the projections.
//!
//! All arithmetic wraps in the result's type. That is exact however large the intermediate sums
//! are, since the result fits the type and an odd N is invertible modulo a power of two.

use ndarray::{Array2, ArrayViewMut2, Axis};
use pellicle_runtime::{Cancelled, Isa, Progress, ProgressCounter, VectorKernel, require_memory};
use rayon::prelude::*;

use super::blocks::Blocks;
use super::total;
use crate::{Convolution, Integer, modular_inverse};

pub fn convolve<S: Integer>(
    job: &Convolution,
    isa: Isa,
    progress: Progress,
) -> Result<Array2<S>, crate::Error> {
    let (kernel, (rows, columns)) = (job.kernel(), job.shape());
    let Blocks { n, kernel: block, tile } =
        Blocks::plan([rows, columns], kernel.dim().into(), isa.bytes());
    let corners = (0..kernel.nrows())
        .step_by(block[0])
        .flat_map(|top| (0..kernel.ncols()).step_by(block[1]).map(move |left| (top, left)));
    let corners: Vec<(usize, usize)> = corners.collect();
    let tiles = rows.div_ceil(tile[0]) * columns.div_ceil(tile[1]);
    let passes = 2 * tiles * corners.len() + tiles + corners.len();
    let ring = CyclicRows { n, isa, counter: progress.counter(passes) };

    // The kernel's blocks, and what each thread holds of a tile.
    let squares = corners.len() + 5 * tiles.min(rayon::current_num_threads());
    require_memory((rows * columns + squares * (n + 1) * ring.stride()) * size_of::<S>())?;
    let transform_block = |&(top, left): &(usize, usize)| {
        ring.forward(&ring.square(|u, v| match u < block[0] && v < block[1] {
            true => kernel.get((top + u, left + v)).copied().unwrap_or(0),
            false => 0,
        }))
    };
    let blocks: Vec<Vec<S>> =
        corners.par_iter().map(transform_block).collect::<Result<_, Cancelled>>()?;

    let fill_tile = |y: usize, x: usize, mut result: ArrayViewMut2<S>| {
        let mut projections = vec![S::default(); (n + 1) * ring.stride()];
        for (&(top, left), kernel) in corners.iter().zip(&blocks) {
            let y = y as isize - (top + block[0] - 1) as isize;
            let x = x as isize - (left + block[1] - 1) as isize;
            let window = ring.square(|i, j| job.pixel(y + i as isize, x + j as isize));
            ring.add_convolutions(&ring.forward(&window)?, kernel, &mut projections)?;
        }
        let circular = ring.inverse(&projections)?;
        for (i, mut row) in result.outer_iter_mut().enumerate() {
            let unwrapped = &ring.row(&circular, i + block[0] - 1)[block[1] - 1..];
            row.iter_mut().zip(unwrapped).for_each(|(to, &from)| *to = from);
        }
        Ok::<_, Cancelled>(())
    };
    let mut result = Array2::from_elem((rows, columns), S::default());
    let bands = result.axis_chunks_iter_mut(Axis(0), tile[0]).into_par_iter();
    bands.enumerate().try_for_each(|(down, mut band)| {
        let tiles = band.axis_chunks_iter_mut(Axis(1), tile[1]).into_par_iter().enumerate();
        tiles.try_for_each(|(across, result)| fill_tile(down * tile[0], across * tile[1], result))
    })?;
    Ok(result)
}

/// Rows of N words, each extended periodically so that no window has to wrap.
struct CyclicRows<'a> {
    n: usize,
    isa: Isa,
    counter: ProgressCounter<'a>,
}

impl CyclicRows<'_> {
    fn stride(&self) -> usize {
        self.n + self.isa.bytes()
    }

    fn row<'a, S>(&self, rows: &'a [S], index: usize) -> &'a [S] {
        &rows[index * self.stride()..][..self.stride()]
    }

    fn repeat_start<S: Copy>(&self, row: &mut [S]) {
        for start in (self.n..row.len()).step_by(self.n) {
            row.copy_within(..self.n.min(row.len() - start), start);
        }
    }

    fn square<S: Integer>(&self, sample: impl Fn(usize, usize) -> i64) -> Vec<S> {
        let mut rows = vec![S::default(); self.n * self.stride()];
        for (i, row) in rows.chunks_mut(self.stride()).enumerate() {
            row[..self.n].iter_mut().enumerate().for_each(|(j, to)| *to = S::wrapped(sample(i, j)));
            self.repeat_start(row);
        }
        rows
    }

    /// One pass of N^3 steps: `update` on each of `rows`, shared among threads if they are long.
    fn pass<S: Integer>(
        &self,
        rows: &mut [S],
        update: impl Fn(usize, &mut [S]) + Sync,
    ) -> Result<(), Cancelled> {
        const STEPS_PER_TASK: usize = 1 << 22;
        let task_rows = STEPS_PER_TASK.div_ceil(self.n * self.n);
        let tasks = rows.par_chunks_mut(task_rows * self.stride()).enumerate();
        tasks.try_for_each(|(task, rows)| {
            for (index, row) in (task * task_rows..).zip(rows.chunks_mut(self.stride())) {
                update(index, &mut row[..self.n]);
                self.repeat_start(row);
            }
            self.counter.add(usize::from(task == 0))
        })
    }

    /// Adds `sum_i x(i, d + slope i)` to each `sums[d]`.
    fn add_rays<S: Integer>(&self, x: &[S], slope: usize, sums: &mut [S]) {
        let terms = x.chunks_exact(self.stride()).take(self.n).map(|row| (row, S::wrapped(1)));
        self.isa.run(AddRotations { terms, step: slope, sums });
    }

    fn forward<S: Integer>(&self, f: &[S]) -> Result<Vec<S>, Cancelled> {
        let mut r = vec![S::default(); (self.n + 1) * self.stride()];
        self.pass(&mut r, |m, sums| match m < self.n {
            true => self.add_rays(f, m, sums),
            false => (0..self.n).for_each(|d| sums[d] = total(&self.row(f, d)[..self.n])),
        })?;
        Ok(r)
    }

    /// Adds `sum_e kernel(m, e) image(m, d - e)` to each `sums(m, d)`.
    fn add_convolutions<S: Integer>(
        &self,
        image: &[S],
        kernel: &[S],
        sums: &mut [S],
    ) -> Result<(), Cancelled> {
        self.pass(sums, |m, sums| {
            let (row, weights) = (self.row(image, m), &self.row(kernel, m)[..self.n]);
            let terms = weights.iter().map(|&weight| (row, weight));
            self.isa.run(AddRotations { terms, step: self.n - 1, sums });
        })
    }

    fn inverse<S: Integer>(&self, r: &[S]) -> Result<Vec<S>, Cancelled> {
        let n = self.n;
        let minus_s = total::<S, S>(&self.row(r, 0)[..n]).times(S::wrapped(-1));
        let one_over_n = S::wrapped(modular_inverse(n) as i64);
        let mut f = vec![S::default(); n * self.stride()];
        self.pass(&mut f, |i, sums| {
            sums.fill(self.row(r, n)[i].plus(minus_s));
            self.add_rays(r, (n - i) % n, sums);
            sums.iter_mut().for_each(|sum| *sum = sum.times(one_over_n));
        })?;
        Ok(f)
    }
}

/// Adds `sum_t weight_t row_t(d + step t)` to each `sums[d]`.
struct AddRotations<'a, S, Terms> {
    terms: Terms,
    step: usize,
    sums: &'a mut [S],
}

impl<'a, S, Terms> VectorKernel for AddRotations<'_, S, Terms>
where
    S: Integer,
    Terms: Iterator<Item = (&'a [S], S)> + Clone,
{
    type Output = ();

    /// As many words at a time as a vector has bytes: four or eight vectors of sums.
    #[inline(always)]
    fn run<const BYTES: usize>(self) {
        let n = self.sums.len();
        for (chunk, sums) in self.sums.chunks_mut(BYTES).enumerate() {
            let mut tile = [S::default(); BYTES];
            let mut column = chunk * BYTES;
            for (row, weight) in self.terms.clone() {
                let window = &row[column..][..BYTES];
                for k in 0..BYTES {
                    tile[k] = tile[k].plus(window[k].times(weight));
                }
                column += self.step;
                column = column.min(column.wrapping_sub(n));
            }
            sums.iter_mut().zip(tile).for_each(|(sum, more)| *sum = sum.plus(more));
        }
    }
}
