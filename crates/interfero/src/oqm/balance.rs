//! Equalises the cameras' gains by the factor sqrt(mean signal / this camera's signal).
//!
//! The ratio is averaged around the nodes of a coarse grid, so that it follows vignetting but not
//! noise.

use ndarray::Array2;
use pellicle_runtime::zeroed;
use rayon::prelude::*;

use super::{Affine, Exposure};
use crate::Shape;

/// The pixels from one node to the next, and from one sample to the next.
const CELL: usize = 48;
const STRIDE: usize = 5;
/// Each node also gets this fraction of an average cell's light, which stabilises dark areas.
const PRIOR: f64 = 0.1;

pub fn balances(shape: Shape, maps: &[Affine; 4], exposures: &[Exposure; 4]) -> Vec<f32> {
    let mut balances = zeroed(4 * shape.0 * shape.1);
    balances.par_chunks_mut(shape.0 * shape.1).enumerate().for_each(|(camera, image)| {
        spread(&at_nodes(shape, maps, exposures, camera), shape.1, image);
    });
    balances
}

fn at_nodes(
    (rows, columns): Shape,
    maps: &[Affine; 4],
    exposures: &[Exposure; 4],
    camera: usize,
) -> Array2<f32> {
    let to_common = maps[camera].inverse().unwrap_or(Affine::IDENTITY);
    let to_each = maps.map(|map| map.after(&to_common));
    let signal = |other: usize, point: [f64; 2]| {
        let [_, signal, _, dark] = exposures[other].images;
        to_each[other]
            .nearest(point, (rows, columns))
            .map_or(f64::NAN, |at| (signal[at] - dark[at]).into())
    };
    // The mean signal, and this camera's.
    let mut sums = Array2::from_elem((rows / CELL + 2, columns / CELL + 2), [0.0; 2]);
    let mut totals = [0.0; 2];
    for i in (0..rows).step_by(STRIDE) {
        for j in (0..columns).step_by(STRIDE) {
            let signals = [0, 1, 2, 3].map(|other| signal(other, [j as f64, i as f64]));
            let mean = signals.iter().sum::<f64>() / 4.0;
            if mean.is_finite() {
                for sums in [&mut sums[[i, j].map(|at| (at + CELL / 2) / CELL)], &mut totals] {
                    *sums = [sums[0] + mean, sums[1] + signals[camera]];
                }
            }
        }
    }
    let share = PRIOR * ((CELL * CELL) as f64 / (rows * columns) as f64).min(1.0);
    sums.mapv(|sums| {
        let [mean, own] = [0, 1].map(|k| sums[k].max(0.0) + share * totals[k]);
        if totals.iter().all(|&total| total > 0.0) { (mean / own).sqrt() as f32 } else { 1.0 }
    })
}

/// Interpolates the nodes bilinearly to every pixel.
fn spread(nodes: &Array2<f32>, columns: usize, image: &mut [f32]) {
    let between = |a: f32, b: f32, step: usize| a + (b - a) * (step as i32 as f32 / CELL as f32);
    for (i, row) in image.chunks_mut(columns).enumerate() {
        let node = |k: usize| between(nodes[[i / CELL, k]], nodes[[i / CELL + 1, k]], i % CELL);
        for (k, cell) in row.chunks_mut(CELL).enumerate() {
            let (left, right) = (node(k), node(k + 1));
            cell.iter_mut().enumerate().for_each(|(j, value)| *value = between(left, right, j));
        }
    }
}
