//! An image of words with a border of zeros, so that a neighbour is a shifted slice.

use pellicle_runtime::zeroed;
use rayon::prelude::*;

/// The width of the border.
pub const BORDER: usize = 2;

pub struct Plane {
    words: Vec<i16>,
    width: usize,
}

impl Plane {
    pub fn zeros(rows: usize, width: usize) -> Self {
        Self { words: zeroed((rows + 2 * BORDER) * (width + 2 * BORDER)), width }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    fn stride(&self) -> usize {
        self.width + 2 * BORDER
    }

    pub fn row(&self, row: usize) -> &[i16] {
        self.beside(row, 0, 0)
    }

    /// The values so many rows down and columns across from those of `row`.
    pub fn beside(&self, row: usize, down: isize, across: isize) -> &[i16] {
        let row = (row + BORDER).wrapping_add_signed(down);
        &self.words[row * self.stride() + BORDER.wrapping_add_signed(across)..][..self.width]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [i16] {
        let start = (row + BORDER) * self.stride() + BORDER;
        &mut self.words[start..][..self.width]
    }

    /// Every row, for filling in parallel.
    pub fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [i16]> {
        let (stride, width) = (self.stride(), self.width);
        let inside = BORDER * stride..self.words.len() - BORDER * stride;
        self.words[inside].par_chunks_mut(stride).map(move |row| &mut row[BORDER..][..width])
    }
}
