//! The transform on the CPU, with threads and SIMD.
//!
//! The forward and inverse transforms both reduce to the ray sums `P(m, d) = sum_i x(i, d + m i)`.
//! [`adding`] does the N^3 additions a byte at a time, [`fourier`] takes O(N^2 log N), and [`rays`]
//! picks the cheaper.

mod adding;
mod bytes;
mod convolve;
mod fourier;
mod rays;

use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2};
use pellicle_runtime::{Cancelled, Isa, Progress, zeroed_for_writing};
use rayon::prelude::*;

pub use bytes::inverse_of_bytes;
pub use convolve::convolve;
use rays::Rows;
pub use rays::adds_bytes;

use crate::{Integer, Inverse, modular_inverse};

pub fn forward<P: Integer>(
    image: ArrayView2<P>,
    n: usize,
    pixels: RangeInclusive<i64>,
    isa: Isa,
    progress: Progress,
) -> Result<Array2<P::Sum>, Cancelled> {
    let image = image.as_standard_layout();
    let rows = Rows::of_image(image.view(), n);
    let mut sums = zeroed_for_writing((n + 1) * n);
    let (rays, row_sums) = sums.split_at_mut(n * n);
    rays::exact(&rows, pixels, rays, isa, progress)?;
    row_sums.par_iter_mut().zip(&rows.rows).for_each(|(sum, row)| *sum = total(*row));
    Ok(table(sums, n))
}

/// N is odd. The result is exact if the directions' totals agree and N divides every numerator.
pub fn inverse<S: Integer>(
    transform: ArrayView2<S>,
    sums: RangeInclusive<i64>,
    totals_agree: bool,
    isa: Isa,
    progress: Progress,
) -> Result<Inverse, Cancelled> {
    let (transform, n) = (transform.as_standard_layout(), transform.ncols());
    let rows = Rows::of_transform(transform.view());
    let mut values = zeroed_for_writing(n * n);
    rays::exact(&rows, sums, &mut values, isa, progress)?;
    Ok(divide_ray_sums(values, transform.view(), totals_agree))
}

/// The rest of the inverse, after its ray sums.
pub fn divide_ray_sums<S: Integer>(
    mut values: Vec<i64>,
    transform: ArrayView2<S>,
    totals_agree: bool,
) -> Inverse {
    let n = transform.ncols();
    // Multiplying by 1 / N modulo 2^64 gives a result this small only for multiples of N.
    let (one_over_n, largest) = (modular_inverse(n) as i64, i64::MAX as u64 / n as u64);
    let s: i64 = total(transform.row(0));
    let divide_row = |(i, row): (usize, &mut [i64])| {
        let bias = transform[[n, i]].wide() - s;
        row.iter_mut().fold(true, |whole, value| {
            *value = (*value + bias).wrapping_mul(one_over_n);
            whole & (value.unsigned_abs() <= largest)
        })
    };
    let whole = values.par_chunks_mut(n).enumerate().map(divide_row).reduce(|| true, |a, b| a && b);
    if whole && totals_agree {
        Inverse::Integers(table(values, n))
    } else {
        let quotient = |value: i64| value.wrapping_mul(n as i64) as f64 / n as f64;
        Inverse::Inexact(table(values.into_iter().map(quotient).collect(), n))
    }
}

pub fn forward_float<F: Copy + Default + Into<f64> + Sync>(
    image: ArrayView2<F>,
    n: usize,
    progress: Progress,
) -> Result<Array2<f64>, Cancelled> {
    let image = image.as_standard_layout();
    let rows = Rows::of_image(image.view(), n);
    let mut sums = vec![0.0; (n + 1) * n];
    let (rays, row_sums) = sums.split_at_mut(n * n);
    fourier::ray_sums(&rows, |_, pixel| pixel.into(), rays, |_, to, sum| *to = sum, progress)?;
    row_sums.par_iter_mut().zip(&rows.rows).for_each(|(sum, row)| *sum = float_total(*row));
    Ok(table(sums, n))
}

pub fn n_times_inverse_float<F: Copy + Default + Into<f64> + Sync>(
    transform: ArrayView2<F>,
    progress: Progress,
) -> Result<Array2<f64>, Cancelled> {
    let (transform, n) = (transform.as_standard_layout(), transform.ncols());
    let rows = Rows::of_transform(transform.view());
    let s = float_total(rows.rows[0]);
    let biases = transform.row(n).mapv(|sum| sum.into() - s);
    let mut numerators = vec![0.0; n * n];
    let store = |i: usize, to: &mut f64, sum| *to = sum + biases[i];
    fourier::ray_sums(&rows, |_, sum| sum.into(), &mut numerators, store, progress)?;
    Ok(table(numerators, n))
}

pub fn total<'a, P: Integer, S: Integer>(row: impl IntoIterator<Item = &'a P>) -> S {
    row.into_iter().fold(S::default(), |total, value| total.plus(S::wrapped(value.wide())))
}

pub fn float_total<'a, F: Copy + Into<f64> + 'a>(row: impl IntoIterator<Item = &'a F>) -> f64 {
    row.into_iter().map(|&value| value.into()).sum()
}

pub fn table<T>(values: Vec<T>, columns: usize) -> Array2<T> {
    Array2::from_shape_vec((values.len() / columns, columns), values).expect("whole rows")
}
