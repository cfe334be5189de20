//! The results of the radar chain, and their keys in the report.

use pellicle_job::Reporting;
use serde_json::json;

use super::{LengthUnit, Warp};
use crate::unwrap::{Method, add_unwrapping};
use crate::{Raster, Report};

/// What the chain gives, on the reference's grid after the looks. A step that is skipped gives `None`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Products {
    /// `complex64`: the mean of reference x conj(secondary), flattened; 0 where either is missing.
    pub interferogram: Raster<'static>,
    /// `f32`, from 0 to 1, before the filter.
    pub coherence: Raster<'static>,
    /// `f32` radians: what flattening took out.
    pub removed: Option<Raster<'static>>,
    /// `complex64`: the interferogram after Goldstein's filter.
    pub filtered: Option<Raster<'static>>,
    /// `f32` radians, less those at the reference point if there is one; NaN where it is masked.
    pub unwrapped: Option<Raster<'static>>,
    /// As [`Unwrapped::components`](crate::unwrap::Unwrapped::components).
    pub components: Option<Raster<'static>>,
    /// `f32`, with a wavelength: the motion along the line of sight from the reference's date to the
    /// secondary's, positive towards the radar. It is -wavelength / 4 pi times the phase, and NaN
    /// where that is masked or pure noise.
    pub displacement: Option<Raster<'static>>,
    /// The unit of the displacement, if it is known.
    pub displacement_unit: Option<LengthUnit>,
    /// As given or as estimated.
    pub warp: Option<Warp>,
    /// Likewise; see [`InsarOptions::ramp`](super::InsarOptions::ramp).
    pub ramp: Option<[f64; 2]>,
    /// As [`Unwrapped::residues`](crate::unwrap::Unwrapped::residues); 0 if it was not unwrapped.
    pub residues: usize,
    /// As [`Unwrapped::converged`](crate::unwrap::Unwrapped::converged); true if it was not unwrapped.
    pub converged: bool,
    /// The backend, the time less that of reading files, notes and warnings.
    pub report: Report,
}

impl Products {
    /// Copies its figures into the report.
    pub(super) fn with_details(mut self, method: Option<Method>) -> Self {
        let report = &mut self.report;
        if let Some(method) = method {
            add_unwrapping(report, method, self.residues, self.converged);
        }
        if let Some(Warp { rows, columns }) = self.warp {
            report.detail("warp", json!({ "rows": rows, "columns": columns }));
        }
        if let Some(ramp) = self.ramp {
            report.detail("ramp", ramp.to_vec());
        }
        if let Some(unit) = self.displacement_unit {
            report.detail("displacement_unit", unit.to_string());
        }
        self
    }
}
