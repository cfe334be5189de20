//! Local phase agreement, measured with and without compensation for the local fringe slope.
//!
//! A pixel's agreement is |sum of the unit phasors in its window|^2. In noise, its mean is the
//! number of phasors. Unlike coherence, it does not depend on the amplitudes, whose texture makes
//! the effective number of looks vary across the image.

use std::array::from_fn;

use ndarray::{Array2, ArrayView2};
use num_complex::Complex32;
use rayon::prelude::*;

use crate::Shape;
use crate::windows::window_sum;

pub const MAX_WINDOW: usize = 5;
/// The rows of a cell with the windows of its pixels.
const MAX_BLOCK: usize = 2 * MAX_WINDOW;
/// The columns of a cell, and of a cell with its windows, rounded up to whole vectors.
const LANES: usize = 8;
const BLOCK_LANES: usize = LANES + MAX_WINDOW - 1;

/// Prevents division by zero.
const TINY: f32 = f32::MIN_POSITIVE;

type Block = [[f32; BLOCK_LANES]; MAX_BLOCK];

/// Sums over the pixels of a cell that have data.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub plain: f32,
    /// The agreement after the slope of the surrounding 3 x 3 cells is removed.
    pub compensated: f32,
    /// The number of phasors in their windows.
    pub count: f32,
    /// A bit for each pixel, in row-major order, whose compensated agreement is weak.
    pub weak: u64,
}

/// An interferogram, in cells of `window + 1` pixels a side.
pub struct Agreement<'a> {
    pub product: ArrayView2<'a, Complex32>,
    /// The image from which the slopes are estimated.
    pub filtered: ArrayView2<'a, Complex32>,
    /// 3 or [`MAX_WINDOW`].
    pub window: usize,
    /// A pixel is weak if its agreement per phasor is below this.
    pub max_weak: f32,
}

impl Agreement<'_> {
    /// Measures the cells where `wanted` is not 0.
    pub fn cells(&self, wanted: &Array2<u8>) -> Array2<Option<Cell>> {
        let (side, radius) = (self.window + 1, self.window / 2);
        let steps = map_wanted(
            &window_sum(wanted.view(), 1),
            |row| Strip::of(self.filtered, row * side, 0, side + 1),
            |strip, (_, column)| self.steps(strip, column * side),
        );
        let [down, across] = [0, 1]
            .map(|axis| window_sum(steps.mapv(|steps| steps.unwrap_or_default()[axis]).view(), 1));
        let strip = |row| Strip::of(self.product, row * side, radius, 2 * self.window);
        map_wanted(wanted, strip, |strip, cell| {
            let slopes = [unit(down[cell]), unit(across[cell])];
            if self.window == 3 {
                self.cell::<3>(strip, cell.1 * side, slopes)
            } else {
                self.cell::<MAX_WINDOW>(strip, cell.1 * side, slopes)
            }
        })
    }

    /// The sums of the phasors of the differences down and across.
    fn steps(&self, strip: &Strip, left: usize) -> [Complex32; 2] {
        let side = self.window + 1;
        let [re, im] = strip.block(left);
        [(1, 0), (0, 1)].map(|(down, across)| {
            let (mut real, mut imaginary) = ([0.0; LANES], [0.0; LANES]);
            for row in 0..side {
                let (a, b) = (&re[row + down][across..], &im[row + down][across..]);
                for k in 0..LANES {
                    real[k] += a[k] * re[row][k] + b[k] * im[row][k];
                    imaginary[k] += b[k] * re[row][k] - a[k] * im[row][k];
                }
            }
            Complex32::new(real[..side].iter().sum(), imaginary[..side].iter().sum())
        })
    }

    fn cell<const WINDOW: usize>(
        &self,
        strip: &Strip,
        left: usize,
        [down, across]: [Complex32; 2],
    ) -> Cell {
        let (side, radius) = (WINDOW + 1, WINDOW / 2);
        let [re, im] = strip.block(left);
        let [mut turned_re, mut turned_im, mut known] = [Block::default(); 3];
        let mut along = [Complex32::ONE; BLOCK_LANES];
        (1..2 * WINDOW).for_each(|k| along[k] = along[k - 1] * across.conj());
        let (mut cos, mut sin) = (along.map(|z| z.re), along.map(|z| z.im));
        for row in 0..2 * WINDOW {
            for k in 0..BLOCK_LANES {
                let (phasor, turn) =
                    (Complex32::new(re[row][k], im[row][k]), Complex32::new(cos[k], sin[k]));
                let (turned, next) = (phasor * turn, turn * down.conj());
                turned_re[row][k] = turned.re;
                turned_im[row][k] = turned.im;
                known[row][k] = phasor.norm_sqr();
                cos[k] = next.re;
                sin[k] = next.im;
            }
        }

        let [mut plain, mut compensated, mut count] = [[0.0; LANES]; 3];
        let mut weak = 0;
        for row in 0..side {
            let (a, b) = (sums::<WINDOW>(&re, row), sums::<WINDOW>(&im, row));
            let (c, d) = (sums::<WINDOW>(&turned_re, row), sums::<WINDOW>(&turned_im, row));
            let terms = sums::<WINDOW>(&known, row);
            let own = &known[row + radius][radius..];
            let agreement: [f32; LANES] = from_fn(|k| c[k] * c[k] + d[k] * d[k]);
            for k in 0..LANES {
                plain[k] += own[k] * (a[k] * a[k] + b[k] * b[k]);
                compensated[k] += own[k] * agreement[k];
                count[k] += own[k] * terms[k];
            }
            for k in 0..side {
                weak |= u64::from(agreement[k] < self.max_weak * terms[k]) << (row * side + k);
            }
        }
        let total = |lanes: [f32; LANES]| lanes[..side].iter().sum();
        Cell { plain: total(plain), compensated: total(compensated), count: total(count), weak }
    }
}

/// The sum over each window whose first row is `top`.
#[inline(always)]
fn sums<const WINDOW: usize>(block: &Block, top: usize) -> [f32; LANES] {
    let mut columns = block[top];
    for row in &block[top + 1..top + WINDOW] {
        columns = from_fn(|k| columns[k] + row[k]);
    }
    let mut sums = from_fn(|k| columns[k]);
    for by in 1..WINDOW {
        sums = from_fn(|k| sums[k] + columns[k + by]);
    }
    sums
}

/// Runs `job` on each wanted cell, with the `strip` of its row.
fn map_wanted<T: Copy + Send>(
    wanted: &Array2<u8>,
    strip: impl Fn(usize) -> Strip + Sync,
    job: impl Fn(&Strip, Shape) -> T + Sync,
) -> Array2<Option<T>> {
    let mut values = Array2::from_elem(wanted.dim(), None);
    let rows = values.as_slice_mut().expect("standard layout").par_chunks_mut(wanted.ncols());
    rows.enumerate().for_each(|(row, values)| {
        let mut own = None;
        for column in (0..values.len()).filter(|&column| wanted[[row, column]] > 0) {
            values[column] = Some(job(own.get_or_insert_with(|| strip(row)), (row, column)));
        }
    });
    values
}

/// The real and imaginary parts of the unit phasors of a few rows; 0 where missing or outside.
struct Strip {
    parts: [Vec<f32>; 2],
    stride: usize,
}

impl Strip {
    /// Loads `rows` rows, starting `radius` above `top` and `radius` left of the image.
    fn of(image: ArrayView2<Complex32>, top: usize, radius: usize, rows: usize) -> Self {
        let stride = image.ncols() + BLOCK_LANES;
        let [mut re, mut im] = [(); 2].map(|()| vec![0.0; rows * stride]);
        for row in top.saturating_sub(radius)..image.nrows().min(top + rows - radius) {
            let first = (row + radius - top) * stride + radius;
            let samples = image.row(row).to_slice().expect("standard layout");
            for ((re, im), &z) in re[first..].iter_mut().zip(&mut im[first..]).zip(samples) {
                let phasor = unit(z);
                *re = phasor.re;
                *im = phasor.im;
            }
        }
        Self { parts: [re, im], stride }
    }

    #[inline(always)]
    fn block(&self, left: usize) -> [Block; 2] {
        let mut blocks = [Block::default(); 2];
        for (block, part) in blocks.iter_mut().zip(&self.parts) {
            for (line, row) in block.iter_mut().zip(part.chunks_exact(self.stride)) {
                line.copy_from_slice(&row[left..left + BLOCK_LANES]);
            }
        }
        blocks
    }
}

#[inline(always)]
fn unit(z: Complex32) -> Complex32 {
    // The square of a product may not fit `f32` unless it is scaled first.
    let z = z * (1.0 / (z.re.abs() + z.im.abs() + TINY));
    z * (1.0 / (z.norm_sqr() + TINY).sqrt())
}
