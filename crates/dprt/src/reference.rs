//! The formulas, as Carranza, Llamocca and Pattichis give them. N is prime; indices are modulo N.

use std::iter::Sum;
use std::ops::{Add, Sub};

use ndarray::{Array2, ArrayView2};
use pellicle_runtime::{Cancelled, Progress};

use crate::Convolution;

/// `R(m, d) = sum_i f(i, d + m i)` for m < N, and `R(N, d) = sum_j f(d, j)`.
pub fn forward<T: Copy + Sum>(
    f: ArrayView2<T>,
    progress: Progress,
) -> Result<Array2<T>, Cancelled> {
    let n = f.nrows();
    tabulate((n + 1, n), progress, |m, d| match m < n {
        true => (0..n).map(|i| f[[i, (d + m * i) % n]]).sum(),
        false => (0..n).map(|j| f[[d, j]]).sum(),
    })
}

/// `N f(i, j) = sum_{m < N} R(m, j - m i) - S + R(N, i)`, with `S = sum_d R(0, d)`.
pub fn n_times_inverse<T>(r: ArrayView2<T>, progress: Progress) -> Result<Array2<T>, Cancelled>
where
    T: Copy + Sum + Add<Output = T> + Sub<Output = T>,
{
    let n = r.ncols();
    let s: T = (0..n).map(|d| r[[0, d]]).sum();
    tabulate((n, n), progress, |i, j| {
        (0..n).map(|m| r[[m, (j + m * (n - i)) % n]]).sum::<T>() - s + r[[n, i]]
    })
}

/// `g(y, x) = sum_{u, v} k(u, v) f(y - u, x - v)`, by the direct sum.
pub fn convolve(job: &Convolution, progress: Progress) -> Result<Array2<i128>, Cancelled> {
    tabulate(job.shape(), progress, |y, x| {
        let term = |((u, v), &k): ((usize, usize), &i64)| {
            i128::from(k) * i128::from(job.pixel(y as isize - u as isize, x as isize - v as isize))
        };
        job.kernel().indexed_iter().map(term).sum()
    })
}

fn tabulate<T>(
    (rows, columns): (usize, usize),
    progress: Progress,
    formula: impl Fn(usize, usize) -> T,
) -> Result<Array2<T>, Cancelled> {
    let mut values = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        values.extend((0..columns).map(|column| formula(row, column)));
        progress.report(row + 1, rows)?;
    }
    Ok(Array2::from_shape_vec((rows, columns), values).expect("one value for each place"))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_transform_worked_by_hand() {
        let f = array![[1, 2, 3], [40, 50, 60], [700, 800, 900]];
        let r = array![[741, 852, 963], [951, 762, 843], [861, 942, 753], [6, 150, 2400]];
        assert_eq!(forward(f.view(), Progress::none()), Ok(r.clone()));
        assert_eq!(n_times_inverse(r.view(), Progress::none()), Ok(f * 3));
    }
}
