//! Weighted linear least squares for a few unknowns, by the normal equations.

/// The normal equations so far.
pub struct Fit<const N: usize> {
    matrix: [[f64; N]; N],
    sums: [f64; N],
}

impl<const N: usize> Fit<N> {
    pub fn new() -> Self {
        Self { matrix: [[0.0; N]; N], sums: [0.0; N] }
    }

    /// One more equation: `terms` times the unknowns is `value`.
    pub fn add(&mut self, terms: [f64; N], value: f64, weight: f64) {
        for ((row, sum), term) in self.matrix.iter_mut().zip(&mut self.sums).zip(terms) {
            row.iter_mut().zip(terms).for_each(|(entry, other)| *entry += weight * term * other);
            *sum += weight * term * value;
        }
    }

    /// For each term, the weighted sum of its squares.
    pub fn sizes(&self) -> [f64; N] {
        std::array::from_fn(|k| self.matrix[k][k])
    }

    /// Solves the equations. An unknown is `None`, and is treated as 0, if the earlier terms
    /// explain all but `min_fraction` of its term's sum of squares.
    pub fn solve(self, min_fraction: f64) -> [Option<f64>; N] {
        let least = self.sizes().map(|size| min_fraction * size);
        self.solve_above(least)
    }

    /// Like [`Self::solve`], with an absolute threshold for each pivot.
    pub fn solve_above(self, least: [f64; N]) -> [Option<f64>; N] {
        let Self { mut matrix, mut sums } = self;
        let mut is_known = [false; N];
        for k in 0..N {
            is_known[k] = matrix[k][k] > least[k];
            let (pivot, pivot_sum) = (matrix[k], sums[k]);
            for row in (0..N).filter(|&row| row != k && is_known[k]) {
                let factor = matrix[row][k] / pivot[k];
                matrix[row].iter_mut().zip(pivot).for_each(|(entry, by)| *entry -= factor * by);
                sums[row] -= factor * pivot_sum;
            }
        }
        std::array::from_fn(|k| is_known[k].then(|| sums[k] / matrix[k][k]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_that_repeats_another_is_left_out() {
        let mut fit = Fit::new();
        for x in [0.0, 1.0, 2.0, 4.0] {
            fit.add([1.0, 2.0, x], 3.0 - 2.0 * x, 1.0);
        }
        assert_eq!(fit.solve(1e-9), [Some(3.0), None, Some(-2.0)]);
    }
}
