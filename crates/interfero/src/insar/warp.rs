//! Where each pixel of the reference lies in the secondary.

use std::ops::Range;

/// The offset along each axis, as a polynomial in the reference's row and column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Warp(pub [[f64; 6]; 2]);

impl Warp {
    /// The monomials that the coefficients multiply.
    pub(super) fn terms([row, column]: [f64; 2]) -> [f64; 6] {
        [1.0, row, column, row * row, row * column, column * column]
    }

    /// The secondary's row and column.
    pub fn place(&self, row: f64, column: f64) -> [f64; 2] {
        self.along(row).map(|[a, b, c]| a + column * (b + column * c))
    }

    /// The same along one row, as polynomials in the column.
    pub(super) fn along(&self, row: f64) -> [[f64; 3]; 2] {
        let [down, across] =
            self.0.map(|k| [k[0] + row * (k[1] + row * k[3]), k[2] + row * k[4], k[5]]);
        [[down[0] + row, down[1], down[2]], [across[0], across[1] + 1.0, across[2]]]
    }

    /// The secondary's rows within `radius` of where these rows of the reference map to.
    pub(super) fn rows_for(
        &self,
        rows: &Range<usize>,
        columns: usize,
        radius: usize,
    ) -> Range<isize> {
        let extremes = |row: usize| {
            let [_, slope, bend] = self.along(row as f64)[0];
            let turning = (-slope / (2.0 * bend)).max(0.0).min(columns as f64);
            [0.0, turning, columns as f64].map(|column| self.place(row as f64, column)[0])
        };
        let [least, most] =
            [f64::min, f64::max].map(|pick| rows.clone().flat_map(extremes).fold(f64::NAN, pick));
        (least - radius as f64 - 1.0) as isize..(most + radius as f64 + 2.0) as isize
    }
}
