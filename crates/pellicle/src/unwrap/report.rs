//! The result of unwrapping, and its keys in the report.

use pellicle_job::Reporting;

use super::totals::Totals;
use super::{Arithmetic, Method, UnwrapOptions};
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
    /// The field map of a volume in hertz, if it was [requested](super::VolumeOptions::field_map).
    pub field_map: Option<Raster<'static>>,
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

/// Copies the figures into the report.
pub(super) fn add_details(
    report: &mut Report,
    totals: &Totals,
    options: &UnwrapOptions,
    is_fixed: bool,
) {
    add_unwrapping(
        report,
        options.method,
        totals.residues,
        totals.unconverged == 0,
        &totals.doubtful,
    );
    report.detail("rounds", totals.rounds);
    report.detail("arithmetic", arithmetic(is_fixed).to_string());
    if matches!(options.method, Method::Lp | Method::Ls) {
        report.detail("iterations", totals.iterations);
    }
    if is_fixed {
        report.detail("saturated", totals.saturated);
    }
    if options.components {
        report.detail("components", totals.components);
    }
}

pub(super) fn arithmetic(is_fixed: bool) -> Arithmetic {
    if is_fixed { Arithmetic::Fixed } else { Arithmetic::Float }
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
