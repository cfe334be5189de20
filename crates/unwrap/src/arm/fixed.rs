//! One ARM level in fixed point.

use ndarray::Array2;
use pellicle_fixed::{Action, Gains, Pixel, Program, Step};
use pellicle_runtime::{Progress, message};

use super::ArmSettings;
use crate::sweep::fixed::Frame;
use crate::{Error, Fixed};

/// One level's delta, and how many of its pixels saturated. `residual` is W(g - f), whose wrapped
/// differences are rho, and NaN where it is masked.
pub fn correction(
    residual: &Array2<f64>,
    settings: &ArmSettings,
    fixed: Fixed,
    progress: Progress,
) -> Result<(Array2<f64>, u64), Error> {
    let program = program(settings)?;
    let (turn, weight) = (fixed.widths.turn(), fixed.widths.full_weight());
    let mut frame = Frame::new(residual.dim(), |r| Pixel {
        valid: !residual[r].is_nan(),
        source: ((residual[r] * turn).round_ties_even() as i32 as u16).into(),
        weights: [weight; 2],
        ..Pixel::default()
    });
    fixed.run(&mut frame, &program, progress)?;

    let delta = |r| f64::from(frame.get(r).estimate) / (turn * (1.0 + settings.lambda));
    Ok((Array2::from_shape_fn(residual.dim(), delta), frame.saturated()))
}

/// A level's sweeps.
pub fn program(settings: &ArmSettings) -> Result<Program, Error> {
    let ArmSettings { sweeps, lambda, mu, .. } = *settings;
    let gains = Gains::new(lambda, mu).ok_or_else(|| {
        Error::input(message!(
            [mu = mu],
            " is too small for fixed point: use ",
            Gains::MIN_MU.to_string(),
            " or more, or floating point"
        ))
    })?;
    let sweep = Step { action: Action::SweepPhase, ..Step::default() };
    Ok(Program { gains, runs: vec![(sweep, sweeps)] })
}
