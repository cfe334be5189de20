//! The field of a quadrature microscope.

use std::f64::consts::TAU;

use ndarray::{ArrayD, ArrayViewD, Dimension, Zip};
use pellicle::oqm::{Acquisition, OqmOptions};
use pellicle::{Error, Execution};
use pellicle_job::Resources;
use pellicle_job::planes::Stack;
use pellicle_runtime::with;

use super::comparison::Comparison;
use super::{Verification, as_floats, in_software};

/// The rounding error that `f32` may cause in a field, as a fraction of its largest amplitude.
const ROUNDING: f64 = 1e-3;
/// In radians, as a root mean square.
const NOISE: f64 = 0.05;

/// Compares the optimised path's field with the reference's, each instruction set and the GPU with the first, and the
/// reference's phase with the `truth` if that is known.
pub fn oqm(
    acquisition: &Acquisition,
    truth: Option<ArrayViewD<f64>>,
    execution: &Execution,
) -> Result<Verification, Error> {
    let (rows, columns) = Stack::of(acquisition.cameras[0].mixed.samples.shape())?.size;
    let (backends, no_gpu) = in_software(execution, rows * columns)?;
    let options = with!(OqmOptions::default(), amplitude: true);
    let comparison =
        Comparison { job: "oqm", rounding: ROUNDING, is_gpu_exact: true, difference: &difference };
    let (mut checks, [phase, _]) = comparison.run(&backends, execution.reporter(), |on| {
        let result = pellicle::oqm::oqm(acquisition, &options, on)?;
        let amplitude = result.amplitude.expect("it was asked for");
        Ok(([as_floats(&result.phase.samples)?, as_floats(&amplitude.samples)?], result.report))
    })?;
    if let Some(truth) = truth {
        (checks[0].verdict, checks[0].difference) =
            (Some("matches the truth"), rms_error(&phase, &truth));
    }
    Ok(Verification { checks, notes: Vec::from_iter(no_gpu) })
}

/// Less one whole number of cycles for all frames.
fn rms_error(phase: &ArrayD<f64>, truth: &ArrayViewD<f64>) -> Option<String> {
    let errors =
        ndarray::Array1::from_iter((phase - truth).into_iter().filter(|error| !error.is_nan()));
    let offset = TAU * (errors.mean()? / TAU).round();
    let error = (errors - offset).pow2().mean()?.sqrt();
    (error > NOISE).then(|| format!("the phase is {error:.3} radians from the truth"))
}

/// Each field is its phase and its amplitude. Rounding may decide whether a pixel is masked, so only
/// with no `tolerance` must that agree.
fn difference(
    found: &[ArrayD<f64>; 2],
    expected: &[ArrayD<f64>; 2],
    tolerance: f64,
) -> Option<String> {
    let limit = tolerance * expected[1].fold(0.0, |limit: f64, &amplitude| limit.max(amplitude));
    let pairs = Zip::from(&found[0]).and(&found[1]).and(&expected[0]).and(&expected[1]);
    let differs = pairs.map_collect(|p, a, q, b| match tolerance {
        0.0 => (p.to_bits(), a.to_bits()) != (q.to_bits(), b.to_bits()),
        _ => (a * p.cos() - b * q.cos()).hypot(a * p.sin() - b * q.sin()) > limit,
    });
    let (at, _) = differs.indexed_iter().find(|(_, differs)| **differs)?;
    Some(format!("the field differs, first at {:?}", at.slice()))
}
