//! Limits the number of multigrid levels. Halving an image doubles its slopes, and a slope above
//! half a cycle per pixel aliases, which no number of sweeps can undo.

use pellicle_runtime::turns::{angle, cos, length, sin};
use rayon::prelude::*;

use crate::Scene;

const BLOCK: usize = 12;
/// The minimum mean resultant length of a block's phase differences for its slope to be measurable.
const MIN_AGREEMENT: f32 = 0.3;

/// The most halvings that leave all but 1% of the image under half a cycle per pixel.
pub fn levels_that_fit(scene: &Scene) -> usize {
    let (rows, columns) = scene.shape;
    let slope = |top: usize, left: usize, (down, across): (usize, usize)| {
        let (mut re, mut im, mut count) = (0.0, 0.0, 0.0);
        for row in top..(top + BLOCK).min(rows - down) {
            for column in left..(left + BLOCK).min(columns - across) {
                let at = row * columns + column;
                let step = scene.phase[at + down * columns + across] - scene.phase[at];
                if !step.is_nan() {
                    (re, im, count) = (re + cos(step), im + sin(step), count + 1.0);
                }
            }
        }
        (length(re, im) > MIN_AGREEMENT * count).then(|| angle(re, im).abs())
    };
    let blocks = (0..rows).into_par_iter().step_by(BLOCK).flat_map_iter(|top| {
        (0..columns).step_by(BLOCK).filter_map(move |left| {
            [(1, 0), (0, 1)].into_iter().filter_map(|to| slope(top, left, to)).reduce(f32::max)
        })
    });
    let mut slopes: Vec<f32> = blocks.collect();
    slopes.sort_unstable_by(f32::total_cmp);
    let steep = slopes.get(slopes.len() * 99 / 100).copied().unwrap_or_default();
    (0.5 / steep).log2() as usize
}
