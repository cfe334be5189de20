//! The result of unwrapping, and its keys in the report.

use pellicle_job::Reporting;

use super::{Arithmetic, Method};
use crate::{Raster, Report};

/// An unwrapped image or stack, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unwrapped {
    /// Radians, which differ from the input by whole cycles; NaN where it is masked. They are `f64`
    /// if the input is `f64` or its complex type, and otherwise `f32`.
    pub raster: Raster<'static>,
    /// If [asked for](UnwrapOptions::components): `u32` labels of the regions that are each
    /// consistent in themselves, from 1 for a plane's largest; 0 where it is not to be trusted.
    pub components: Option<Raster<'static>>,
    /// If they were asked for, how many regions there are in all planes.
    pub component_count: Option<usize>,
    /// Loops of four valid pixels whose wrapped differences do not add up to zero, in all planes.
    pub residues: usize,
    /// The most of any plane: multigrid cycles for `relax`, nested solves for `arm`, and weighted
    /// solves for `lp` and `ls`.
    pub rounds: usize,
    /// For `lp` and `ls`: the steps of conjugate gradients, in all planes.
    pub iterations: usize,
    /// Whether another round would have changed next to nothing, in every plane.
    pub converged: bool,
    /// What the sweeps computed in.
    pub arithmetic: Arithmetic,
    /// In fixed point: the pixels in which a value was held to its width, added up over the planes,
    /// the levels and their visits. Any at all also give a warning.
    pub saturated: u64,
    /// The backend, the time, notes and warnings.
    pub report: Report,
}

impl Unwrapped {
    /// Copies its figures into the report.
    pub(super) fn with_details(mut self, method: Method) -> Self {
        let report = &mut self.report;
        add_unwrapping(report, method, self.residues, self.converged);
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
pub fn add_unwrapping(report: &mut Report, method: Method, residues: usize, converged: bool) {
    report.detail("method", method.to_string());
    report.detail("residues", residues);
    report.detail("converged", converged);
}
