//! How well neighbouring phases agree, as they are and with their fringes taken out.
//!
//! A pixel's agreement is |sum of the unit phasors in its window|^2. In noise its mean is their
//! number. Unlike the coherence it does not depend on the amplitudes, whose texture makes the number
//! of effective looks differ from place to place.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use num_complex::Complex32;
use rayon::prelude::*;

use crate::Shape;
use crate::windows::window_sum;

pub const MAX_WINDOW: usize = 5;
/// The side of a cell with the windows of its pixels.
const MAX_BLOCK: usize = 2 * MAX_WINDOW;

/// Sums over the pixels of a cell that have data.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub plain: f32,
    /// With the slope of the 3 x 3 cells around it taken out.
    pub compensated: f32,
    /// Of the phasors in their windows.
    pub count: f32,
    /// A bit for each pixel, row after row, whose compensated agreement is weak.
    pub weak: u64,
}

/// An interferogram, in cells of `window + 1` pixels a side.
pub struct Agreement<'a> {
    pub product: ArrayView2<'a, Complex32>,
    /// What the slopes are taken from.
    pub filtered: ArrayView2<'a, Complex32>,
    /// Odd, and at most [`MAX_WINDOW`].
    pub window: usize,
    /// A weak agreement is under this for each phasor.
    pub max_weak: f32,
}

impl Agreement<'_> {
    /// Measures the cells where `wanted` is not 0.
    pub fn cells(&self, wanted: &Array2<u8>) -> Array2<Option<Cell>> {
        let steps = map_wanted(&window_sum(wanted.view(), 1), |cell| self.steps(cell));
        let [down, across] = [0, 1]
            .map(|axis| window_sum(steps.mapv(|steps| steps.unwrap_or_default()[axis]).view(), 1));
        map_wanted(wanted, |cell| self.cell(cell, [unit(down[cell]), unit(across[cell])]))
    }

    /// The sums of the phasors of the differences down and across.
    fn steps(&self, cell: Shape) -> [Complex32; 2] {
        let side = self.window + 1;
        let block = phasors(self.filtered, (cell.0 * side, cell.1 * side), 0, side + 1);
        let mut sums = [Complex32::ZERO; 2];
        for rows in block[..=side].windows(2) {
            for column in 0..side {
                sums[0] += rows[1][column] * rows[0][column].conj();
                sums[1] += rows[0][column + 1] * rows[0][column].conj();
            }
        }
        sums
    }

    fn cell(&self, cell: Shape, slopes: [Complex32; 2]) -> Cell {
        let (window, side, reach) = (self.window, self.window + 1, self.window / 2);
        let block = phasors(self.product, (cell.0 * side, cell.1 * side), reach, 2 * window);
        let [down, across] = slopes.map(|slope| {
            let mut turns = [Complex32::ONE; MAX_BLOCK];
            (1..MAX_BLOCK).for_each(|k| turns[k] = turns[k - 1] * slope.conj());
            turns
        });
        let mut along_rows = [[Terms::default(); MAX_BLOCK]; MAX_WINDOW + 1];
        for row in 0..2 * window {
            let terms: [Terms; MAX_BLOCK] = std::array::from_fn(|column| {
                let plain = block[row][column];
                let turned = plain * down[row] * across[column];
                [plain.re, plain.im, turned.re, turned.im, plain.norm_sqr()]
            });
            for (column, sums) in along_rows[..side].iter_mut().enumerate() {
                sums[row] = total(&terms[column..column + window]);
            }
        }
        let mut sums = Cell::default();
        for (column, along_rows) in along_rows[..side].iter().enumerate() {
            for row in (0..side).filter(|row| block[row + reach][column + reach] != Complex32::ZERO)
            {
                let [a, b, c, d, count] = total(&along_rows[row..row + window]);
                let compensated = c * c + d * d;
                sums.plain += a * a + b * b;
                sums.compensated += compensated;
                sums.count += count;
                sums.weak |=
                    u64::from(compensated < self.max_weak * count) << (row * side + column);
            }
        }
        sums
    }
}

/// The parts of a phasor as it is and with the slope taken out, and 1 if there is one.
type Terms = [f32; 5];

fn total(terms: &[Terms]) -> Terms {
    terms.iter().fold(Terms::default(), |sum, term| std::array::from_fn(|k| sum[k] + term[k]))
}

fn map_wanted<T: Send>(wanted: &Array2<u8>, job: impl Fn(Shape) -> T + Sync) -> Array2<Option<T>> {
    let columns = wanted.ncols();
    let cells = wanted.as_slice().expect("standard layout").par_iter().enumerate();
    let values =
        cells.map(|(k, &wanted)| (wanted > 0).then(|| job((k / columns, k % columns)))).collect();
    Array2::from_shape_vec(wanted.dim(), values).expect("a value for each cell")
}

/// The unit phasors of `side` x `side` pixels, from `reach` before `corner`; 0 where there is no data.
fn phasors(
    image: ArrayView2<Complex32>,
    corner: Shape,
    reach: usize,
    side: usize,
) -> [[Complex32; MAX_BLOCK]; MAX_BLOCK] {
    let span = |first: usize, end: usize| -> Range<usize> {
        first.saturating_sub(reach)..end.min(first + side - reach)
    };
    let (samples, width) = (image.to_slice().expect("standard layout"), image.ncols());
    let columns = span(corner.1, width);
    let mut block = [[Complex32::ZERO; MAX_BLOCK]; MAX_BLOCK];
    for row in span(corner.0, image.nrows()) {
        let phasors = &mut block[row + reach - corner.0][columns.start + reach - corner.1..];
        for (phasor, &z) in phasors.iter_mut().zip(&samples[row * width..][columns.clone()]) {
            *phasor = unit(z);
        }
    }
    block
}

/// In `f64`, since the square of a product may not fit `f32`.
#[inline(always)]
fn unit(z: Complex32) -> Complex32 {
    let (re, im) = (f64::from(z.re), f64::from(z.im));
    let scale = 1.0 / (re * re + im * im + f64::MIN_POSITIVE).sqrt();
    Complex32::new((re * scale) as f32, (im * scale) as f32)
}
