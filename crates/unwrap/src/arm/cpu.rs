//! One ARM level on the CPU. Each sweep is one pass down the rows, which fuses the weight update
//! (10) and the red and black half-sweeps (9), each one row behind the last.
//!
//! The weights are recomputed from the previous sweep's delta, so they never leave the cache.
//! Threads take bands of rows, and each recomputes the red row above and below its band.

use std::iter::repeat_n;

use ndarray::Array2;
use pellicle_runtime::{Cancelled, Isa, Progress, each, only_if};
use rayon::prelude::*;

use super::ArmSettings;
use crate::sweep::checkerboard::{
    Arena, Checkerboard, Edges, Plane, RING_ROWS, edges_around, first_column, join_row, row_len,
    rows_per_task,
};
use crate::sweep::cpu::{relax, right_hand_side};
use crate::sweep::reference::{self, before};
use crate::sweep::{BLACK, RED};

/// One level's delta. `rho` is NaN on the edges that are masked.
pub fn correction(
    rho: &reference::Edges,
    settings: &ArmSettings,
    isa: Isa,
    progress: Progress,
) -> Result<Array2<f64>, Cancelled> {
    let shape = rho[0].dim();
    let lambda = settings.lambda as f32;
    let band = rows_per_task(shape.0, row_len(shape.1));
    let bands = shape.0.div_ceil(band);
    let rings = repeat_n((RING_ROWS, shape.1), Window::RINGS * bands);
    let mut memory = Arena::memory(repeat_n(shape, 8).chain(rings));
    let mut arena = Arena::new(&mut memory);

    let targets = [0, 1].map(|axis| {
        checkerboard_of(shape, &mut arena, |r| {
            match (rho[axis][r] / (1.0 + settings.lambda)) as f32 {
                target if target.is_nan() || before(r, axis).is_none() => NO_EDGE,
                0.0 => -0.0,
                target => target,
            }
        })
    });
    let (mut delta, mut next) = (arena.checkerboard(shape), arena.checkerboard(shape));
    let mut windows = Vec::from_iter((0..bands).map(|_| Window::new(shape.1, &mut arena)));
    let stride = delta[RED].stride();
    for done in 0..settings.sweeps {
        progress.report(done, settings.sweeps)?;
        // The first sweep has w = 1.
        let one_over_mu = if done == 0 { 0.0 } else { settings.mu_in_turns().recip() as f32 };
        let pass =
            Pass { targets: &targets, delta: &delta, rows: shape.0, lambda, one_over_mu, isa };
        let [red, black] =
            next.each_mut().map(|plane| plane.rows_mut().par_chunks_mut(band * stride));
        let bands = (&mut windows, red, black).into_par_iter().enumerate();
        bands
            .for_each(|(index, (window, red, black))| pass.run(window, index * band, [red, black]));
        std::mem::swap(&mut delta, &mut next);
    }

    let mut values = vec![0.0; shape.0 * shape.1];
    values.chunks_mut(shape.1).enumerate().for_each(|(row, to)| join_row(&delta, row, to, isa));
    Ok(Array2::from_shape_fn(shape, |(row, column)| values[row * shape.1 + column].into()))
}

/// A target of +0 marks a missing edge, as in the padding. A true zero is stored as -0.
const NO_EDGE: f32 = 0.0;

fn checkerboard_of<'a>(
    shape: (usize, usize),
    arena: &mut Arena<'a>,
    value: impl Fn((usize, usize)) -> f32 + Sync,
) -> Checkerboard<'a> {
    let mut planes = arena.checkerboard(shape);
    for (colour, plane) in planes.iter_mut().enumerate() {
        plane.update_rows(|row, values| {
            let columns = (first_column(row, colour)..shape.1).step_by(2);
            values.iter_mut().zip(columns).for_each(|(to, column)| *to = value((row, column)));
        });
    }
    planes
}

/// Ring buffers for the last few rows of a pass's intermediate results.
struct Window<'a> {
    squared_weights: Edges<'a>,
    red: Plane<'a>,
    b: Plane<'a>,
}

impl<'a> Window<'a> {
    const RINGS: usize = 6;

    fn new(columns: usize, arena: &mut Arena<'a>) -> Self {
        let mut ring = || arena.ring(columns);
        Self { squared_weights: [[ring(), ring()], [ring(), ring()]], red: ring(), b: ring() }
    }
}

struct Pass<'a> {
    /// rho / (1 + lambda), which is what (9) needs.
    targets: &'a Edges<'a>,
    delta: &'a Checkerboard<'a>,
    rows: usize,
    lambda: f32,
    one_over_mu: f32,
    isa: Isa,
}

impl Pass<'_> {
    fn run(&self, window: &mut Window, top: usize, [red, black]: [&mut [f32]; 2]) {
        let Window { squared_weights: w, red: new_red, b } = window;
        let (len, stride, isa) = (new_red.len, new_red.stride(), self.isa);
        let b = b.row_mut(0);
        let band = top..top + red.len() / stride;
        let place = |row: usize| (row - top) * stride..(row - top) * stride + len;

        self.update_weights(w, top.saturating_sub(1));
        for row in top.saturating_sub(1)..=band.end {
            if row < self.rows {
                self.update_weights(w, row + 1);
                let weights = edges_around(w, row, RED);
                right_hand_side(b, weights, edges_around(self.targets, row, RED), isa);
                relax(new_red.row_mut(row), b, weights, self.delta[BLACK].around(row, RED), isa);
            }
            if let Some(row) = row.checked_sub(1).filter(|row| band.contains(row)) {
                let weights = edges_around(w, row, BLACK);
                right_hand_side(b, weights, edges_around(self.targets, row, BLACK), isa);
                relax(&mut black[place(row)], b, weights, new_red.around(row, BLACK), isa);
                red[place(row)].copy_from_slice(new_red.row(row));
            }
        }
    }

    /// The squared weights (10) of the edges stored at `row`, which may be one past the last.
    fn update_weights(&self, w: &mut Edges, row: usize) {
        let Self { lambda, one_over_mu, .. } = *self;
        for colour in [RED, BLACK] {
            if row == self.rows {
                w[0][colour].row_mut(row).fill(0.0);
                continue;
            }
            let [above, _, left, _] = self.delta[1 - colour].around(row, colour);
            for (axis, neighbours) in [above, left].into_iter().enumerate() {
                each!(
                    self.isa,
                    w[axis][colour].row_mut(row),
                    [
                        target = self.targets[axis][colour].row(row),
                        r = self.delta[colour].row(row),
                        s = neighbours,
                    ],
                    {
                        let (step, rho) = (r - s, target * (1.0 + lambda));
                        let misfit = (rho - step) * (rho - step) + lambda * step * step;
                        let one_over_w = 1.0 + misfit * one_over_mu;
                        only_if(
                            target.to_bits() != NO_EDGE.to_bits(),
                            1.0 / (one_over_w * one_over_w),
                        )
                    }
                );
            }
        }
    }
}
