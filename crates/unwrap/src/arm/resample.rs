//! Restriction and prolongation between multigrid levels. NaN marks a masked pixel of a phase.

use ndarray::Array2;
use pellicle_runtime::turns::series::{angle, cos, sin};

/// The angle of the complex mean of each 2 x 2 block.
pub fn halve(g: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((g.nrows().div_ceil(2), g.ncols().div_ceil(2)), |(i, j)| {
        let block =
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(di, dj)| g.get((2 * i + di, 2 * j + dj)));
        let valid = block.into_iter().flatten().filter(|phase| !phase.is_nan());
        let sum =
            valid.map(|&phase| (cos(phase), sin(phase))).reduce(|a, b| (a.0 + b.0, a.1 + b.1));
        sum.map_or(f64::NAN, |(re, im)| angle(re, im))
    })
}

/// `f` at twice the size, bilinearly, from the pixels at which `phase` is valid.
pub fn enlarge(f: &Array2<f64>, phase: &Array2<f64>, shape: (usize, usize)) -> Array2<f64> {
    // A pixel lies a quarter of the way from its own block's centre to the next one's.
    let taps = |at: usize| [(at / 2, 0.75), ((at / 2 + 2 * (at % 2)).wrapping_sub(1), 0.25)];
    Array2::from_shape_fn(shape, |(i, j)| {
        let (mut sum, mut total) = (0.0, 0.0);
        for (row, row_share) in taps(i) {
            for (column, column_share) in taps(j) {
                if phase.get((row, column)).is_some_and(|phase| !phase.is_nan()) {
                    sum += row_share * column_share * f[(row, column)];
                    total += row_share * column_share;
                }
            }
        }
        if total > 0.0 { sum / total } else { 0.0 }
    })
}
