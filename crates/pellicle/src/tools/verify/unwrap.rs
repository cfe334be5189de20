//! Both methods of unwrapping.

use std::f64::consts::TAU;

use ndarray::{ArrayD, ArrayViewD, Dimension};

use super::{Check, Verification, as_floats, on_the_processor};
use crate::unwrap::{ArmOptions, Method, UnwrapOptions, Unwrapped};
use crate::{Error, Execution, Raster};

/// The share of pixels that `f32` may put on another cycle than `f64` does.
const ROUNDING: f64 = 1e-3;
/// The share that noise may put on another cycle than the truth.
const NOISE: f64 = 5e-3;
/// Enough to go through every step of `arm`, and quick on the reference.
const SHORT_ARM: (usize, usize) = (1, 20);

/// Holds the tuned path to the reference where that is to be trusted, each set of instructions to
/// the first, and `relax` to the `truth` if that is known.
pub fn unwrap(
    wrapped: &Raster,
    truth: Option<ArrayViewD<f64>>,
    execution: &Execution,
) -> Result<Verification, Error> {
    let backends = on_the_processor(execution);
    let arm = ArmOptions { levels: SHORT_ARM.0, sweeps: SHORT_ARM.1, ..ArmOptions::default() };
    let mut verification = Verification::default();
    for (method, job) in [(Method::Relax, "relax"), (Method::Arm, "arm")] {
        let options = UnwrapOptions { method, arm, components: true, ..UnwrapOptions::default() };
        let mut earlier: Vec<(ArrayD<f64>, ArrayD<f64>)> = Vec::new();
        for on in &backends {
            let callback =
                execution.reporter().part(verification.checks.len(), 2 * backends.len()).callback();
            let on = Execution { progress: Some(&callback), ..*on };
            let Unwrapped { raster, components, report, .. } =
                crate::unwrap::unwrap(wrapped, &options, &on)?;
            let phase = as_floats(&raster.samples)?;
            let labels = as_floats(&components.expect("they were asked for").samples)?;

            let held_to = match (&earlier[..], &truth) {
                ([], Some(truth)) if method == Method::Relax => {
                    Some(("matches the truth", truth.view(), None, NOISE))
                }
                ([], _) => None,
                ([(reference, labels)], _) => {
                    Some(("matches the reference", reference.view(), Some(labels), ROUNDING))
                }
                ([_, (first, _), ..], _) => Some(("equals the first cpu", first.view(), None, 0.0)),
            };
            let (verdict, difference) =
                held_to.map_or((None, None), |(verdict, expected, labels, tolerance)| {
                    (Some(verdict), difference(&phase, expected, labels, tolerance))
                });
            verification.checks.push(Check { job, verdict, report, difference });
            earlier.push((phase, labels));
        }
    }
    Ok(verification)
}

/// Compares whole cycles, less the commonest offset, at the pixels that have a label.
fn difference(
    found: &ArrayD<f64>,
    expected: ArrayViewD<f64>,
    labels: Option<&ArrayD<f64>>,
    tolerance: f64,
) -> Option<String> {
    let pairs = found.indexed_iter().zip(&expected);
    let compared = pairs
        .filter(|((at, found), _)| !found.is_nan() && labels.is_none_or(|labels| labels[at] > 0.0));
    let slips =
        compared.map(|((at, found), expected)| (at, ((found - expected) / TAU).round() as i64));
    let mut sorted = Vec::from_iter(slips.clone().map(|(_, slip)| slip));
    sorted.sort_unstable();
    let offset = *sorted.get(sorted.len() / 2)?;

    let mut wrong = slips.filter(|&(_, slip)| slip != offset);
    let (first, _) = wrong.next()?;
    let count = 1 + wrong.count();
    (count as f64 > tolerance * sorted.len() as f64).then(|| {
        format!("{count} pixels are on another cycle; the first is at {:?}", first.slice())
    })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_slip_is_counted_and_placed_and_an_offset_is_not() {
        let good = array![[0.0, 1.0], [2.0, 3.0]].into_dyn();
        let mut found = &good + TAU;
        assert_eq!(difference(&found, good.view(), None, 0.0), None);
        found[[1, 0]] += TAU;
        assert_eq!(
            difference(&found, good.view(), None, 0.2).unwrap(),
            "1 pixels are on another cycle; the first is at [1, 0]"
        );
    }
}
