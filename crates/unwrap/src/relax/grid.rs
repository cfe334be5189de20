//! The grid of the smooth surface, which has a node at every second row and column.
//!
//! Node (i, j) is at pixel (2i, 2j). Its *cell* is that pixel, and the three above it and to its left. The
//! edges into a cell's pixels are those between its node and the nodes before it.

use std::ops::Range;

use pellicle_runtime::{Isa, each, zeroed};
use rayon::prelude::*;

/// The rows and columns of nodes for an image. If a side is even, its last node lies just outside.
pub fn node_shape((rows, columns): (usize, usize)) -> (usize, usize) {
    (rows / 2 + 1, columns / 2 + 1)
}

/// A quantity that is interpolated bilinearly between nodes.
pub struct Grid {
    nodes: Vec<f32>,
    /// Of the image.
    shape: (usize, usize),
    /// A pixel is this times the sum of the four nodes around it, which may be the same ones.
    share: f32,
}

impl Grid {
    pub fn of_values(nodes: Vec<f32>, shape: (usize, usize)) -> Self {
        Self { nodes, shape, share: 0.25 }
    }

    /// The nodes hold half of each height, so that their differences are slopes per pixel.
    pub fn of_heights(nodes: Vec<f32>, shape: (usize, usize)) -> Self {
        Self { nodes, shape, share: 0.5 }
    }

    fn rows_around(&self, row: usize) -> [&[f32]; 2] {
        let width = node_shape(self.shape).1;
        [row / 2, row.div_ceil(2)].map(|row| &self.nodes[row * width..][..width])
    }

    pub fn at(&self, pixel: usize) -> f32 {
        let ([above, below], column) =
            (self.rows_around(pixel / self.shape.1), pixel % self.shape.1);
        let [left, right] = [column / 2, column.div_ceil(2)].map(|j| above[j] + below[j]);
        self.share * (left + right)
    }

    /// Part of a row, which starts in an even column.
    pub fn row(&self, row: usize, columns: Range<usize>, values: &mut [f32], isa: Isa) {
        let [above, below] = self.rows_around(row).map(|nodes| &nodes[columns.start / 2..]);
        let ((pairs, last), share) = (values.as_chunks_mut::<2>(), self.share);
        last.fill(self.at(row * self.shape.1 + columns.end - 1));
        each!(isa, pairs, [a = above, b = below, c = above[1..], d = below[1..]], {
            [share * ((a + b) + (a + b)), share * ((a + b) + (c + d))]
        });
    }

    /// Every pixel, or none if the grid is empty.
    pub fn enlarged(&self, isa: Isa) -> Vec<f32> {
        let (rows, columns) = self.shape;
        let mut pixels = zeroed(if self.nodes.is_empty() { 0 } else { rows * columns });
        let of_row = |(row, values)| self.row(row, 0..columns, values, isa);
        pixels.par_chunks_mut(columns).enumerate().for_each(of_row);
        pixels
    }
}
