//! The results of the radar chain, and their keys in the report.

use pellicle_job::Reporting;
use serde_json::json;

use super::{LengthUnit, Warp};
use crate::unwrap::{Method, add_unwrapping};
use crate::{Raster, Report};

/// The results of the chain, on the reference's grid after the looks. A step that is skipped gives `None`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Products {
    /// The flattened mean of reference x conj(secondary), as `complex64`. It is 0 where either image has no data.
    pub interferogram: Raster<'static>,
    /// The coherence before filtering, as `f32` from 0 to 1.
    pub coherence: Raster<'static>,
    /// The phase that flattening removed, as `f32` radians.
    pub removed: Option<Raster<'static>>,
    /// The interferogram after the Goldstein filter, as `complex64`.
    pub filtered: Option<Raster<'static>>,
    /// The unwrapped phase as `f32` radians, relative to the reference point if there is one. Masked pixels are NaN.
    pub unwrapped: Option<Raster<'static>>,
    /// The connected components; see [`Unwrapped::components`](crate::unwrap::Unwrapped::components).
    pub components: Option<Raster<'static>>,
    /// The motion along the line of sight from the reference's date to the secondary's, as `f32`, if a wavelength was
    /// given. It is -wavelength / (4 pi) times the phase, and so is positive towards the radar. It is NaN where the
    /// phase is masked or pure noise.
    pub displacement: Option<Raster<'static>>,
    /// The unit of the displacement, if it is known.
    pub displacement_unit: Option<LengthUnit>,
    /// The coregistration warp, as given or as estimated.
    pub warp: Option<Warp>,
    /// The phase ramp that was removed, as given or as estimated; see
    /// [`InsarOptions::ramp`](super::InsarOptions::ramp).
    pub ramp: Option<[f64; 2]>,
    /// See [`Unwrapped::residues`](crate::unwrap::Unwrapped::residues). It is 0 if unwrapping was skipped.
    pub residues: usize,
    /// See [`Unwrapped::converged`](crate::unwrap::Unwrapped::converged). It is true if unwrapping was skipped.
    pub converged: bool,
    /// See [`Unwrapped::doubtful`](crate::unwrap::Unwrapped::doubtful). The interferogram is plane 0.
    pub doubtful: Vec<usize>,
    /// The backend, the notes, the warnings and the time, which excludes reading files.
    pub report: Report,
}

impl Products {
    /// Copies its figures into the report.
    pub(super) fn with_details(mut self, method: Option<Method>) -> Self {
        let report = &mut self.report;
        if let Some(method) = method {
            add_unwrapping(report, method, self.residues, self.converged, &self.doubtful);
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
