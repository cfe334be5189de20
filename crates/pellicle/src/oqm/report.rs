//! The results of quadrature microscopy, and their keys in the report.

use pellicle_job::Reporting;
use serde_json::{Value, json};

use super::Alignment;
use crate::unwrap::{Method, add_unwrapping};
use crate::{Raster, Report};

/// The results of quadrature microscopy. Each raster is `f32` and has the shape of the mixed images. A pixel is NaN if
/// some camera has no reference light there, or does not cover it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Microscopy {
    /// The unwrapped phase in radians, minus the background's. Whole cycles are chosen so that most of the first frame
    /// is within pi of 0, and most of each later frame is within pi of the previous one.
    pub phase: Raster<'static>,
    /// The same phase, wrapped to the range from -pi to pi.
    pub wrapped: Option<Raster<'static>>,
    /// The amplitude |E|: the square root of the signal's intensity, at the cameras' mean gain.
    pub amplitude: Option<Raster<'static>>,
    /// The optical path difference: the phase times the wavelength, divided by 2 pi.
    pub path_difference: Option<Raster<'static>>,
    /// The alignment of each camera, as given or as estimated.
    pub alignments: [Alignment; 4],
    /// The latency of each frame, from its images in memory to its outputs.
    pub frame_seconds: Vec<f64>,
    /// The number of residues in all frames: loops of four valid pixels whose wrapped differences do not sum to zero.
    pub residues: usize,
    /// Whether unwrapping converged in every frame.
    pub converged: bool,
    /// For [`Method::Realtime`], the frames in which a whole region may be on a wrong cycle, counted from 0.
    pub doubtful: Vec<usize>,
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
        add_unwrapping(report, method, self.residues, self.converged, &self.doubtful);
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
