//! The fixed-point steps themselves. Whole cycles would hide a wrong low bit, and these do not.

use std::f64::consts::{PI, TAU};
use std::time::Instant;

use ndarray::{Array2, ArrayD, ArrayView2, s};
use pellicle_fixed::{Action, Gains, Pixel, Program, Step, Widths};
use pellicle_unwrap::Frame;

use crate::unwrap::{Arithmetic, Plan, UnwrapOptions};
use crate::{Error, Execution, Report, planes};

/// The middle of the first plane, at most `side` a side.
pub fn crop(phase: &ArrayD<f64>, side: usize) -> ArrayView2<'_, f64> {
    let plane = planes::plane(phase.view(), 0);
    let middle = |length: usize| length.saturating_sub(side) / 2..length.min((length + side) / 2);
    plane.slice_move(s![middle(plane.nrows()), middle(plane.ncols())])
}

/// Every kind of step, on `radians`.
pub fn run(radians: ArrayView2<f64>, on: &Execution) -> Result<(Array2<Pixel>, Report), Error> {
    let step = |action, reversed, frozen| Step { action, reversed, frozen };
    let program = Program {
        gains: Gains::new(0.1, PI / 10.0).expect("the published settings fit"),
        runs: vec![
            (step(Action::SweepPhase, false, false), 3),
            (step(Action::SweepPhase, true, true), 1),
            (step(Action::SweepLinear, false, true), 1),
            (step(Action::SweepLinear, true, false), 1),
            (step(Action::Residual, false, false), 1),
        ],
    };
    let options = UnwrapOptions { arithmetic: Some(Arithmetic::Fixed), ..UnwrapOptions::default() };
    let plan = Plan::of(&options, on, radians.dim())?;
    let (started, mut report) = (Instant::now(), plan.report());
    let (pixels, building) = on.install(|| {
        let mut frame = Frame::new(radians.dim(), |r| Pixel {
            valid: !radians[r].is_nan(),
            source: (radians[r] / TAU * Widths::CORE.turn()) as i32,
            weights: [Widths::CORE.full_weight(); 2],
            ..Pixel::default()
        });
        plan.run(&mut report, on.reporter(), |backend, _| {
            let pellicle_unwrap::Backend::Fixed(fixed) = backend else {
                unreachable!("fixed point was asked for");
            };
            fixed.run(&mut frame, &program, on.reporter())?;
            Ok(frame.pixels())
        })
    })?;
    report.compute_seconds = (started.elapsed() - building).as_secs_f64();
    Ok((pixels, report))
}

pub fn difference(found: &Array2<Pixel>, expected: &Array2<Pixel>) -> Option<String> {
    let ((at, found), expected) = found.indexed_iter().zip(expected).find(|((_, a), b)| a != b)?;
    Some(format!("at {at:?} of the crop it has {found:?}, not {expected:?}"))
}
