//! The whole-image statistics that coregistration needs, gathered in one pass.

use ndarray::{Array2, s};
use num_complex::{Complex32, Complex64};
use pellicle_runtime::turns::length;
use pellicle_runtime::{Isa, Progress, each, sum_of_pairs};
use rayon::prelude::*;

use super::Slc;
use crate::{Error, Shape};

pub struct Statistics {
    /// The mean amplitude in each cell; NaN where most of it is missing.
    pub thumbnail: Array2<f32>,
    /// For each row, the correlation of the next one with it. Its angle is the spectrum's centre.
    pub row_lags: Vec<Complex64>,
    /// The same for the next column, as a mean over the rows.
    pub column_lag: Complex64,
}

impl Statistics {
    pub fn of(image: &Slc, cell: Shape, isa: Isa, progress: Progress) -> Result<Self, Error> {
        let (rows, columns) = image.shape;
        let shape = (rows.div_ceil(cell.0), columns.div_ceil(cell.1));
        let (mut amplitudes, mut counts) =
            (Array2::<f32>::zeros(shape), Array2::<f32>::zeros(shape));
        let (mut row_lags, mut column_lag) = (Vec::new(), Complex64::ZERO);
        for span in image.spans(0..rows, 1, super::BLOCK_PIXELS) {
            let block = image.block(span.start as isize..span.end as isize + 1)?;
            let of_row = |spare: &mut Vec<f32>, row: usize| {
                let here = block.row(row as isize).expect("it was read");
                let lags = [block.row(row as isize + 1).unwrap_or_default(), &here[1..]]
                    .map(|next| lag(here, next, isa));
                each!(isa, spare, [z = here], length(z.re, z.im));
                let of_cell = |cell: &[f32]| {
                    (cell.iter().sum::<f32>(), cell.iter().filter(|&&value| value > 0.0).count())
                };
                (lags, Vec::from_iter(spare.chunks(cell.1).map(of_cell)))
            };
            let found: Vec<_> =
                span.clone().into_par_iter().map_init(|| vec![0.0; columns], of_row).collect();
            for (row, ([down, across], cells)) in span.clone().zip(found) {
                row_lags.push(down);
                column_lag += across;
                let at = s![row / cell.0, ..];
                let sums = amplitudes.slice_mut(at).into_iter().zip(counts.slice_mut(at));
                for ((amplitude, count), (sum, valid)) in sums.zip(cells) {
                    (*amplitude, *count) = (*amplitude + sum, *count + valid as f32);
                }
            }
            progress.report(span.end, rows)?;
        }
        let least = (cell.0 * cell.1) as f32 / 2.0;
        let thumbnail =
            amplitudes / counts.mapv(|count| if count > least { count } else { f32::NAN });
        Ok(Self { thumbnail, row_lags, column_lag: column_lag / rows as f64 })
    }
}

/// The lag-one correlation, normalised by power so that a row with a bright target does not
/// dominate.
fn lag(here: &[Complex32], next: &[Complex32], isa: Isa) -> Complex64 {
    let sum = Complex64::new(
        sum_of_pairs(isa, next, here, |a, b| a.re * b.re + a.im * b.im),
        sum_of_pairs(isa, next, here, |a, b| a.im * b.re - a.re * b.im),
    );
    let power = sum_of_pairs(isa, next, here, |a, b| a.norm_sqr() + b.norm_sqr());
    Some(2.0 * sum / power).filter(|lag| lag.is_finite()).unwrap_or_default()
}
