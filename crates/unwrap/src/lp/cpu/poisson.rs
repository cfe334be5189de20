//! The Poisson preconditioner: the unweighted solve between a DCT along the rows and its inverse.
//!
//! The DCT leaves one tridiagonal system per column. Solving these side by side replaces a second
//! DCT, a division and an inverse DCT, at a few operations per pixel and with no transpose.

use std::f64::consts::PI;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use pellicle_runtime::{Isa, update, zeroed};
use rayon::prelude::*;

/// A strip is whole cache lines, and is long enough to be prefetched.
const MIN_STRIP: usize = 64;

pub struct Columns {
    shape: (usize, usize),
    /// One over each pivot.
    reciprocals: Vec<f32>,
    isa: Isa,
}

impl Columns {
    pub fn new((rows, columns): (usize, usize), isa: Isa) -> Self {
        let eigenvalue = |n: usize| (2.0 * (PI * n as f64 / (2 * columns) as f64).sin()).powi(2);
        let eigenvalues = Vec::from_iter((0..columns).map(eigenvalue));
        // A pivot is 1 plus this excess, except in the last row. Storing the excess alone preserves
        // precision.
        let mut excesses = eigenvalues.clone();
        let mut reciprocals: Vec<f32> = zeroed(rows * columns);
        let (others, last) = reciprocals.split_at_mut((rows - 1) * columns);
        for row in others.chunks_mut(columns) {
            for ((stored, excess), eigenvalue) in
                row.iter_mut().zip(&mut excesses).zip(&eigenvalues)
            {
                let reciprocal = 1.0 / (1.0 + *excess);
                (*stored, *excess) = (reciprocal as f32, eigenvalue + *excess * reciprocal);
            }
        }
        // The first column's last pivot is 0, since the offset is undetermined. A reciprocal of 0
        // pins it.
        for (stored, excess) in last.iter_mut().zip(excesses).skip(1) {
            *stored = (1.0 / excess) as f32;
        }
        Self { shape: (rows, columns), reciprocals, isa }
    }

    /// Turns the DCT of r into that of z. Returns r . z, by Parseval's theorem.
    pub fn solve(&self, spectra: &mut [f32]) -> f64 {
        let columns = self.shape.1;
        let width = columns.div_ceil(rayon::current_num_threads()).next_multiple_of(MIN_STRIP);
        let spectra = ArrayViewMut2::from_shape(self.shape, spectra).expect("one value per pixel");
        let reciprocals = ArrayView2::from_shape(self.shape, &self.reciprocals).expect("as many");
        let strips = spectra.into_axis_chunks_iter_mut(Axis(1), width);
        let strips = Vec::from_iter(strips.zip(reciprocals.axis_chunks_iter(Axis(1), width)));
        let products: Vec<f32> = (strips.into_par_iter())
            .flat_map_iter(|(spectra, reciprocals)| self.eliminate(spectra, reciprocals))
            .collect();
        let sum: f64 = products.iter().copied().map(f64::from).sum();
        (2.0 * sum - f64::from(products[0])) / columns as f64
    }

    /// Solves each column, and returns its dot product with its solution.
    fn eliminate(&self, mut strip: ArrayViewMut2<f32>, reciprocals: ArrayView2<f32>) -> Vec<f32> {
        let (isa, zeros) = (self.isa, vec![0.0; strip.ncols()]);
        let mut products = zeros.clone();
        let rows = strip.outer_iter_mut().map(|row| row.into_slice().expect("rows are contiguous"));
        let reciprocals = reciprocals.outer_iter().map(|row| row.to_slice().expect("as those"));
        let mut rows = Vec::from_iter(rows.zip(reciprocals));

        let mut last = &zeros[..];
        for (row, reciprocals) in &mut rows {
            update!(isa, sum = &mut products, [b = row, last = last, by = reciprocals], {
                sum + (b + last) * (b + last) * by
            });
            update!(isa, b = row, [last = last, by = reciprocals], (b + last) * by);
            last = row;
        }
        let mut last = &zeros[..];
        for (row, reciprocals) in rows.into_iter().rev() {
            update!(isa, y = &mut *row, [last = last, by = reciprocals], y + last * by);
            last = row;
        }
        products
    }
}
