//! The result of unwrapping, and its keys in the report.

use pellicle_job::Reporting;

use super::{Arithmetic, Method};
use crate::{Raster, Report};

/// An unwrapped image or stack, with its report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unwrapped {
    /// The phase in radians, which differs from the input by whole cycles. Masked pixels are NaN. The type is `f64` if
    /// the input is `f64` or `complex128`, and otherwise `f32`.
    pub raster: Raster<'static>,
    /// The connected components as `u32` labels, if [requested](super::UnwrapOptions::components). The phase is consistent
    /// within each component. Labels start at 1 for the largest in a plane, and 0 marks unreliable pixels.
    pub components: Option<Raster<'static>>,
    /// The number of components in all planes, if they were requested.
    pub component_count: Option<usize>,
    /// The number of residues in all planes: loops of four valid pixels whose wrapped differences do not sum to zero.
    pub residues: usize,
    /// The largest number of rounds that any plane took. A round is a multigrid cycle for `relax`, a nested solve for
    /// `arm`, and a weighted solve for `lp` and `ls`.
    pub rounds: usize,
    /// For `lp` and `ls`, the total number of conjugate-gradient iterations in all planes.
    pub iterations: usize,
    /// Whether every plane converged, so that another round would have changed almost nothing.
    pub converged: bool,
    /// The number format that the sweeps used.
    pub arithmetic: Arithmetic,
    /// In fixed point, the number of pixels in which a value saturated, summed over the planes and over every visit to
    /// each level. Any saturation also gives a warning.
    pub saturated: u64,
    /// For [`Method::Realtime`], the planes in which a whole region may be on a wrong cycle, counted from 0.
    pub doubtful: Vec<usize>,
    /// The backend, the time, notes and warnings.
    pub report: Report,
}

impl Unwrapped {
    /// Copies its figures into the report.
    pub(super) fn with_details(mut self, method: Method) -> Self {
        let report = &mut self.report;
        add_unwrapping(report, method, self.residues, self.converged, &self.doubtful);
        report.detail("rounds", self.rounds);
        report.detail("arithmetic", self.arithmetic.to_string());
        if matches!(method, Method::Lp | Method::Ls) {
            report.detail("iterations", self.iterations);
        }
        if self.arithmetic == Arithmetic::Fixed {
            report.detail("saturated", self.saturated);
        }
        if let Some(count) = self.component_count {
            report.detail("components", count);
        }
        self
    }
}

/// The keys of every job that unwraps.
pub fn add_unwrapping(
    report: &mut Report,
    method: Method,
    residues: usize,
    converged: bool,
    doubtful: &[usize],
) {
    report.detail("method", method.to_string());
    report.detail("residues", residues);
    report.detail("converged", converged);
    if method == Method::Realtime {
        report.detail("doubtful", doubtful);
    }
}
