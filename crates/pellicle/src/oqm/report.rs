//! The results of quadrature microscopy, and their keys in the report.

use pellicle_job::Reporting;
use serde_json::{Value, json};

use super::Alignment;
use crate::unwrap::{Method, add_unwrapping};
use crate::{Raster, Report};

/// What the microscope saw. Each raster is `f32` in the shape of the mixed images, with NaN where
/// some camera has no reference light or does not see.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Microscopy {
    /// Unwrapped radians, less the background's. Most of the first frame is within pi of 0, and most
    /// of each later one within pi of the frame before.
    pub phase: Raster<'static>,
    /// The same from -pi to pi.
    pub wrapped: Option<Raster<'static>>,
    /// |E|: the square root of the signal's intensity, at the cameras' mean gain.
    pub amplitude: Option<Raster<'static>>,
    /// The phase times the wavelength over 2 pi.
    pub path_difference: Option<Raster<'static>>,
    /// Each camera's, as given or as estimated.
    pub alignments: [Alignment; 4],
    /// For each frame, from its images in memory to its outputs.
    pub frame_seconds: Vec<f64>,
    /// Loops of four valid pixels whose wrapped differences do not add up to zero, in all frames.
    pub residues: usize,
    /// Whether unwrapping converged in every frame.
    pub converged: bool,
    /// The backend, the time, notes and warnings.
    pub report: Report,
}

impl Microscopy {
    /// Copies its figures into the report.
    pub(super) fn with_details(mut self, method: Method) -> Self {
        let mut seconds = self.frame_seconds.clone();
        seconds.sort_by(f64::total_cmp);
        let frames = seconds.len();
        let camera = |Alignment { matrix, offset }| json!({ "matrix": matrix, "offset": offset });

        let report = &mut self.report;
        add_unwrapping(report, method, self.residues, self.converged);
        report.detail("frames", frames);
        report.detail(
            "median_frame_seconds",
            (seconds[(frames - 1) / 2] + seconds[frames / 2]) / 2.0,
        );
        report.detail("worst_frame_seconds", seconds[frames - 1]);
        report.detail("cameras", Value::from_iter(self.alignments.map(camera)));
        self
    }
}
