//! Cholesky's factor of a small dense matrix that is positive definite.

pub struct Dense {
    /// The rows of the lower triangle.
    rows: Vec<Vec<f64>>,
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Sums that are kept apart vectorise.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

impl Dense {
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut dense = Self { rows: Vec::with_capacity(size) };
        for row in 0..size {
            let mut own = dense.forwards(Vec::from_iter((0..row).map(|column| entry(row, column))));
            own.push((entry(row, row) - dot(&own, &own)).max(f64::MIN_POSITIVE).sqrt());
            dense.rows.push(own);
        }
        dense
    }

    /// That of the first rows and columns.
    pub fn truncated(mut self, size: usize) -> Self {
        self.rows.truncate(size);
        self
    }

    pub fn forwards(&self, mut side: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.rows.iter().enumerate() {
            side[index] = (side[index] - dot(&side[..index], row)) / row[index];
        }
        side
    }

    pub fn solve(&self, side: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut side = self.forwards(side.into_iter().collect());
        for (index, row) in self.rows.iter().enumerate().rev() {
            let own = side[index] / row[index];
            side[..index].iter_mut().zip(row).for_each(|(other, entry)| *other -= entry * own);
            side[index] = own;
        }
        side
    }
}
