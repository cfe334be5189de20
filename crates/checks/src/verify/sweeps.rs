//! The fixed-point steps themselves. Whole cycles would hide a wrong low bit, and these do not.

use std::f64::consts::TAU;
use std::time::Instant;

use ndarray::{Array2, ArrayD, ArrayView2};
use pellicle::unwrap::ArmOptions;
use pellicle::{Error, Execution, Report};
use pellicle_fixed::{Action, Gains, Pixel, Program, Step, Widths};
use pellicle_job::planes::{Stack, plane};
use pellicle_job::{Engine, Resources, UnwrapBackend};
use pellicle_unwrap::{Frame, Order};

/// Of the tiles of at most `side` a side, the one with the most valid pixels.
pub fn crop(phase: &ArrayD<f64>, side: usize) -> Result<Array2<f64>, Error> {
    let stack = Stack::of(phase.shape())?;
    let tile = (stack.size.0.min(side), stack.size.1.min(side));
    let planes = Vec::from_iter((0..stack.planes()).map(|index| plane(phase.view(), index)));
    let tiles = planes.iter().flat_map(|plane| plane.exact_chunks(tile));
    let fullest = tiles.max_by_key(|tile| tile.iter().filter(|phase| !phase.is_nan()).count());
    Ok(fullest.expect("an image has a pixel").to_owned())
}

/// Every kind of step, on `radians`.
pub fn run(radians: ArrayView2<f64>, on: &Execution) -> Result<(Array2<Pixel>, Report), Error> {
    let step = |action, reversed, frozen| Step { action, reversed, frozen };
    let ArmOptions { lambda, mu, .. } = ArmOptions::default();
    let program = Program {
        gains: Gains::new(lambda, mu).expect("the published settings fit"),
        runs: vec![
            (step(Action::SweepPhase, false, false), 3),
            (step(Action::SweepPhase, true, true), 1),
            (step(Action::SweepLinear, false, true), 1),
            (step(Action::SweepLinear, true, false), 1),
            (step(Action::Residual, false, false), 1),
        ],
    };
    let plan = UnwrapBackend::new(on, true, Order::RedBlack, radians.dim())?;
    let (started, mut report) = (Instant::now(), plan.report());
    let (pixels, building) = on.install(|| {
        let mut frame = Frame::new(radians.dim(), |r| Pixel {
            valid: !radians[r].is_nan(),
            source: (radians[r] / TAU * Widths::CORE.turn()) as i32,
            weights: [Widths::CORE.full_weight(); 2],
            ..Pixel::default()
        });
        plan.run(&mut report, None, on.reporter(), |engine, _| {
            let Engine::Sweeps(pellicle_unwrap::Backend::Fixed(fixed)) = engine else {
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
