//! A part of an image.

use std::ops::Range;

/// Some rows and columns of some planes, which are numbered in row-major order.
#[derive(Clone, Debug)]
pub struct Window<'a> {
    /// At least one.
    pub planes: &'a [usize],
    /// At least one.
    pub rows: Range<usize>,
    /// At least one.
    pub columns: Range<usize>,
}

impl<'a> Window<'a> {
    /// All of these planes, which have so many rows and columns.
    pub fn whole(planes: &'a [usize], (rows, columns): (usize, usize)) -> Self {
        Self { planes, rows: 0..rows, columns: 0..columns }
    }

    /// The same rows and columns of other planes.
    pub fn of_planes<'b>(&self, planes: &'b [usize]) -> Window<'b> {
        Window { planes, rows: self.rows.clone(), columns: self.columns.clone() }
    }

    pub(crate) fn shape(&self) -> [usize; 3] {
        [self.planes.len(), self.rows.len(), self.columns.len()]
    }
}
