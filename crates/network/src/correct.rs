//! Moves a pair's pixels by whole cycles, to agree with its dates.

use std::f64::consts::TAU;
use std::ops::Range;

use pellicle_runtime::turns::round;

use crate::{Adjustment, TURNS_PER_RADIAN};

/// The corrected radians of the `inner` rows, and how many of those pixels have moved against the rest of the pair.
///
/// `alone` and the turns of the two `dates` are rows of `width`, with one more row on each side where the image has it.
pub fn correct(
    alone: &[f32],
    [first, second]: [&[f32]; 2],
    adjustment: &Adjustment,
    (inner, width): (Range<usize>, usize),
) -> (Vec<f32>, usize) {
    let predicted = |pixel: usize| second[pixel] - first[pixel] + adjustment.constant;
    let height = alone.len() / width;
    // The dates hold the noise of this very pixel, and the median of its neighbours does not.
    let median = |pixel: usize| {
        let (row, column) = (pixel / width, pixel % width);
        let at = |down: usize, across: usize| {
            let (row, column) = ((row + down).wrapping_sub(1), (column + across).wrapping_sub(1));
            let place = (row < height && column < width).then(|| row * width + column);
            place.filter(|&other| !alone[other].is_nan())
        };
        // Neighbours count only together with the one opposite, so that a slope beside a mask does not bias it.
        let mut values = [predicted(pixel); 9];
        for (index, (down, across)) in [(0, 0), (0, 1), (0, 2), (1, 0)].into_iter().enumerate() {
            if let Some((one, other)) = at(down, across).zip(at(2 - down, 2 - across)) {
                (values[2 * index], values[2 * index + 1]) = (predicted(one), predicted(other));
            }
        }
        *values.select_nth_unstable_by(4, f32::total_cmp).1
    };
    let mut moved = 0;
    let corrected = (inner.start * width..inner.end * width).map(|pixel| {
        let turns = alone[pixel] * TURNS_PER_RADIAN;
        let mut cycles = 0.0;
        if (predicted(pixel) - turns).abs() > 0.5 {
            cycles = round(median(pixel) - turns);
            moved += usize::from(cycles != 0.0);
        }
        (f64::from(alone[pixel]) + TAU * f64::from(cycles + adjustment.level)) as f32
    });
    (corrected.collect(), moved)
}
