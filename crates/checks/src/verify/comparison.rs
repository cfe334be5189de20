//! One job in floating point, on one backend after another.

use ndarray::{ArrayD, Dimension};
use pellicle::{Backend, Error, Execution, Report};
use pellicle_runtime::{Progress, with};

use super::Check;

/// The first cpu is compared with the reference within `rounding`, and so is a GPU that rounds in another way.
/// The rest must equal that cpu.
pub struct Comparison<'a, T> {
    pub job: &'static str,
    pub rounding: f64,
    pub is_gpu_exact: bool,
    /// Of a result from what it is compared with, within a tolerance.
    pub difference: &'a dyn Fn(&T, &T, f64) -> Option<String>,
}

impl<T> Comparison<'_, T> {
    /// `backends` start with the reference and a cpu. Gives the checks, and the reference's result.
    pub fn run(
        &self,
        backends: &[Execution],
        progress: Progress,
        compute: impl Fn(&Execution) -> Result<(T, Report), Error>,
    ) -> Result<(Vec<Check>, T), Error> {
        let (mut checks, mut earlier) = (Vec::new(), Vec::new());
        for on in backends {
            let callback = progress.part(checks.len(), backends.len()).callback();
            let (found, report) = compute(&with!(*on, progress: Some(&callback)))?;
            let (verdict, difference) = match &earlier[..] {
                [] => (None, None),
                [_, first] if self.is_gpu_exact || on.backend == Backend::Cpu => {
                    (Some("equals the first cpu"), (self.difference)(&found, first, 0.0))
                }
                [reference, ..] => (
                    Some("matches the reference"),
                    (self.difference)(&found, reference, self.rounding),
                ),
            };
            checks.push(Check { job: self.job, verdict, report, difference });
            earlier.push(found);
            earlier.truncate(2);
        }
        Ok((checks, earlier.swap_remove(0)))
    }
}

/// Names the first sample of `found` that does not `agree` with the one `expected`.
pub fn first_difference(
    found: &ArrayD<f64>,
    expected: &ArrayD<f64>,
    agree: impl Fn(f64, f64) -> bool,
) -> Option<String> {
    let mut pairs = found.indexed_iter().zip(expected);
    let ((at, found), expected) =
        pairs.find(|&((_, &found), &expected)| !agree(found, expected))?;
    Some(format!("{found} for {expected} at {:?}", at.slice()))
}
