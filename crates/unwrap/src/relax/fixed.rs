//! The smooth surface in fixed point: integer W-cycles around the backend's sweeps.
//!
//! Each level's estimates have twice the unit of the finer level's, and its weights are the mean of
//! two finer weights. So misfits and weights need the same word width on every level.

use pellicle_fixed::{
    Action, ESTIMATE_BITS, Pixel, Program, SOURCE_BITS, SOURCE_SHIFT, Step, Widths, clamp,
    round_shift,
};
use pellicle_runtime::{Progress, zeroed};
use rayon::prelude::*;

use super::{COARSE_SHARE, LEVELLING, MIN_WEIGHT, Surface, anchor, converge, cpu, level_shapes};
use crate::sweep::fixed::Frame;
use crate::{Error, Fixed, Scene};

/// An upper bound on the weights of the finest level.
const MAX_WEIGHT: f64 = 1.0 + LEVELLING + MIN_WEIGHT;
/// The factor from a sum of four residuals to the coarse right-hand side, in units of 2^-16. It
/// divides by 2 for the change of unit, and by 2 [`COARSE_SHARE`], which the mean of the weights
/// omits.
const RESIDUAL_SHARE: i64 = (65_536.0 / (4.0 * COARSE_SHARE)) as i64;

const SWEEP: Step = Step { action: Action::SweepLinear, reversed: false, frozen: true };
const RESIDUAL: Step = Step { action: Action::Residual, ..SWEEP };

pub fn surface(scene: &Scene, fixed: Fixed, progress: Progress) -> Result<Surface, Error> {
    let cpu::Equations { w, b, agreement } =
        cpu::equations(scene, fixed.isa, progress.between(0.0, 0.2))?;
    let [weight_scale, b_scale] = scales(fixed.widths);
    let scaled = |value: f32, scale: f64| round_shift((f64::from(value) * scale * 256.0) as i64, 8);
    let shape = super::node_shape(scene.shape);
    let mut levels = vec![Frame::new(shape, |(row, column)| {
        let at = row * shape.1 + column;
        Pixel {
            valid: true,
            source: scaled(b[at], b_scale) as i32,
            weights: [0, 1]
                .map(|axis| scaled(w[axis][at], weight_scale).min(u16::MAX.into()) as u16),
            ..Pixel::default()
        }
    })];
    drop((w, b));
    for shape in level_shapes(shape).skip(1) {
        levels.push(coarsened(&levels[levels.len() - 1], shape));
    }

    let (mut estimates, mut saturated) = (zeroed(shape.0 * shape.1), 0);
    let (rounds, converged) = converge(progress.between(0.2, 1.0), |progress| {
        saturated += cycles(&mut levels, 1, fixed, progress)?;
        Ok::<_, Error>(change_of_slopes(&levels[0], &mut estimates, fixed.widths))
    })?;
    let turn = fixed.widths.turn();
    let heights = estimates.into_par_iter().map(|d| (f64::from(d) / turn) as f32).collect();
    saturated += levels[0].saturated();
    Ok(Surface { heights, agreement, rounds, converged, saturated })
}

/// The scale factors that convert a weight and b to the finest level's integers.
pub fn scales(widths: Widths) -> [f64; 2] {
    let weight = f64::from(widths.full_weight()) / MAX_WEIGHT;
    [weight, weight * widths.turn() / f64::from(1 << SOURCE_SHIFT)]
}

/// The weighted mean square in square turns, from integer sums of weighted squares and of weights.
pub fn mean_square(squares: u128, total: u128, widths: Widths) -> f64 {
    squares as f64 / total.max(1) as f64 / widths.turn().powi(2)
}

/// The weights of the 2 x 2 blocks of `fine`.
fn coarsened(fine: &Frame, shape: (usize, usize)) -> Frame {
    Frame::new(shape, |(i, j)| {
        // The two edges that enter a block from above, or from the left.
        let mean = |axis: usize| {
            let [first, second] = [(2 * i, 2 * j), (2 * i + axis, 2 * j + 1 - axis)]
                .map(|r| i64::from(fine.get(r).weights[axis]));
            round_shift(first + second, 1) as u16
        };
        Pixel { valid: true, weights: [mean(0), mean(1)], ..Pixel::default() }
    })
}

/// Runs `count` W-cycles on the first of `levels`. The last sweep of one cycle and the first of the
/// next form one program, so that a hardware core can do them in one pass. Returns the number of
/// saturated pixels on the coarser levels, summed over the visits.
fn cycles(
    levels: &mut [Frame],
    count: usize,
    fixed: Fixed,
    progress: Progress,
) -> Result<u64, Error> {
    let (level, coarser) = levels.split_first_mut().expect("there is a level");
    let run = |level: &mut Frame, runs, progress| {
        fixed.run(level, &Program { runs, ..Program::default() }, progress)
    };
    if coarser.is_empty() {
        return run(level, vec![(SWEEP, 2 * count)], progress).map(|()| 0);
    }
    let mut saturated = 0;
    for cycle in 0..count {
        let progress = progress.between(0.0, 0.8).part(cycle, count);
        let b = level.halves.each_ref().map(|half| half.source.clone());
        let sweeps = if cycle == 0 { 1 } else { 2 };
        run(level, vec![(SWEEP, sweeps), (RESIDUAL, 1)], progress.between(0.0, 0.3))?;
        restrict(level, &mut coarser[0]);
        level.halves.iter_mut().zip(b).for_each(|(half, b)| half.source = b);

        let fixed = fixed.for_coarse(coarser[0].shape());
        saturated += cycles(coarser, 2, fixed, progress.between(0.3, 1.0))?;
        saturated += coarser[0].saturated();
        correct(level, &coarser[0]);
    }
    run(level, vec![(SWEEP, 1)], progress.between(0.8, 1.0))?;
    Ok(saturated)
}

/// Restricts the residuals of `fine` to `coarse`, and zeroes its estimates.
fn restrict(fine: &Frame, coarse: &mut Frame) {
    coarse.update(|(i, j), pixel| {
        let residual = |di, dj| i64::from(fine.get((2 * i + di, 2 * j + dj)).source);
        let sum = residual(0, 0) + residual(0, 1) + residual(1, 0) + residual(1, 1);
        let b = clamp(round_shift(sum * RESIDUAL_SHARE, 16), SOURCE_BITS);
        Pixel { estimate: 0, source: b.value, saturated: b.saturated, ..pixel }
    });
}

fn correct(fine: &mut Frame, coarse: &Frame) {
    let offset = coarse.get(anchor(coarse.shape())).estimate;
    fine.update(|(i, j), pixel| {
        let correction = 2 * i64::from(coarse.get((i / 2, j / 2)).estimate - offset);
        let d = clamp(i64::from(pixel.estimate) + correction, ESTIMATE_BITS);
        Pixel { estimate: d.value, saturated: pixel.saturated | d.saturated, ..pixel }
    });
}

/// The weighted mean square of the change in the slopes since `estimates`, which it brings up to
/// date. The sums are integers, so their order does not matter.
fn change_of_slopes(frame: &Frame, estimates: &mut [i32], widths: Widths) -> f64 {
    let (rows, columns) = frame.shape();
    let change = |(i, j)| i64::from(frame.get((i, j)).estimate - estimates[i * columns + j]);
    let of_row = |i: usize| {
        let (mut squares, mut total, mut left) = (0, 0, 0);
        for j in 0..columns {
            // The weight of an edge from beyond the frame is 0.
            let (here, above) = (change((i, j)), change((i.saturating_sub(1), j)));
            for (w, earlier) in frame.get((i, j)).weights.into_iter().zip([above, left]) {
                squares += u128::from(w) * u128::from(here.abs_diff(earlier).pow(2));
                total += u128::from(w);
            }
            left = here;
        }
        [squares, total]
    };
    let [squares, total] =
        (0..rows).into_par_iter().map(of_row).reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    estimates.par_chunks_mut(columns).enumerate().for_each(|(i, row)| {
        row.iter_mut().enumerate().for_each(|(j, d)| *d = frame.get((i, j)).estimate);
    });
    mean_square(squares, total, widths)
}
