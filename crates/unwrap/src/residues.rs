//! Counts the residues, and measures their local density.

use std::ops::Range;

use ndarray::{Array2, s};
use pellicle_runtime::turns::round;
use pellicle_runtime::{Isa, only_if, update};
use rayon::prelude::*;

use crate::Scene;

pub const BLOCK: usize = 8;

pub struct Residues {
    pub count: usize,
    /// The residues and the loops of each block.
    counts: Array2<[u16; 2]>,
    /// For each block, the fraction of loops that are residues in it and the eight around it.
    density: Array2<f32>,
}

impl Residues {
    pub fn of(scene: &Scene, isa: Isa) -> Self {
        let (rows, columns) = scene.shape;
        let shape = (rows.div_ceil(BLOCK), columns.div_ceil(BLOCK));
        let counts = (0..shape.0).into_par_iter().flat_map_iter(|block| {
            count_in_blocks(scene, (block * BLOCK).max(1)..rows.min((block + 1) * BLOCK), isa)
        });
        let counts = Array2::from_shape_vec(shape, counts.collect()).expect("one count per block");

        let density = (0..shape.0).into_par_iter().flat_map_iter(|i| {
            let around = counts.slice(s![i.saturating_sub(1)..shape.0.min(i + 2), ..]);
            let sums = around.fold_axis(ndarray::Axis(0), [0, 0], |&sum, &count| plus(sum, count));
            (0..shape.1).map(move |j| {
                let near = j.saturating_sub(1)..shape.1.min(j + 2);
                let [residues, loops] = near.fold([0, 0], |sum, j| plus(sum, sums[j]));
                f32::from(residues) / f32::from(loops.max(1))
            })
        });
        Self {
            density: Array2::from_shape_vec(shape, density.collect())
                .expect("one density per block"),
            count: counts.iter().map(|&[residues, _]| usize::from(residues)).sum(),
            counts,
        }
    }

    /// Those whose last pixel is in these rows and columns, which start and end at the borders of blocks.
    pub fn count_in(&self, area: &[Range<usize>; 2]) -> usize {
        let [rows, columns] = area.clone().map(|span| span.start / BLOCK..span.end.div_ceil(BLOCK));
        self.counts.slice(s![rows, columns]).iter().map(|&[count, _]| usize::from(count)).sum()
    }

    /// The fraction of residues among the loops of about 24 x 24 pixels around this one.
    pub fn density(&self, (row, column): (usize, usize)) -> f32 {
        self.density[[row / BLOCK, column / BLOCK]]
    }

    /// For each block of a row, the same over the blocks within `radius`. It is 0 if they have too few loops to tell.
    pub fn wide_densities(&self, row: usize, radius: usize) -> Vec<f32> {
        let span = |at: usize, end: usize| at.saturating_sub(radius)..end.min(at + radius + 1);
        let (rows, columns) = self.counts.dim();
        let around = self.counts.slice(s![span(row, rows), ..]);
        let sums = around.fold_axis(ndarray::Axis(0), [0, 0], |&sum, &count| plus(sum, count));
        let density = |column: usize| {
            let [residues, loops] =
                span(column, columns).fold([0, 0], |sum, at| plus(sum, sums[at]));
            let is_enough = usize::from(loops) > (BLOCK * (radius + 1) - 2).pow(2);
            only_if(is_enough, f32::from(residues) / f32::from(loops))
        };
        (0..columns).map(density).collect()
    }

    /// The densities for each block of 8 x 8, in row-major order.
    pub fn of_blocks(&self) -> &[f32] {
        self.density.as_slice().expect("standard layout")
    }

    /// The densities along part of a row. `first_column` must start a block.
    pub fn densities(&self, row: usize, first_column: usize, densities: &mut [f32]) {
        let blocks = self.density.row(row / BLOCK).to_slice().expect("standard layout");
        let mut blocks = blocks[first_column / BLOCK..].iter();
        let (whole, rest) = densities.as_chunks_mut::<BLOCK>();
        whole.iter_mut().zip(&mut blocks).for_each(|(pixels, &block)| *pixels = [block; BLOCK]);
        rest.fill(blocks.next().copied().unwrap_or_default());
    }
}

fn plus(a: [u16; 2], b: [u16; 2]) -> [u16; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

/// Residues and whole loops in each block, for the loops whose last pixel is in these rows.
fn count_in_blocks(scene: &Scene, rows: Range<usize>, isa: Isa) -> Vec<[u16; 2]> {
    // Both counts in one sum: a loop is 1, and a residue this much more.
    const RESIDUE: f32 = 256.0;
    let columns = scene.shape.1;
    let mut sums = vec![0f32; columns];
    for row in rows {
        let (above, here) = scene.phase[(row - 1) * columns..].split_at(columns);
        update!(isa, sum = &mut sums[1..], [a = above, b = above[1..], c = here, d = here[1..]], {
            let charge = round(b - a) + round(d - b) - round(d - c) - round(c - a);
            sum + only_if(!charge.is_nan(), 1.0 + only_if(charge != 0.0, RESIDUE))
        });
    }
    let counts = |block: &[f32]| {
        let sum = block.iter().sum::<f32>() as u16;
        [sum / RESIDUE as u16, sum % RESIDUE as u16]
    };
    sums.chunks(BLOCK).map(counts).collect()
}
