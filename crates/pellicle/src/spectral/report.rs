//! What a product reports.

use pellicle_job::Reporting;
use pellicle_scene::Scene;
use pellicle_scene::plan::Plan;
use serde_json::json;

use crate::{Dtype, Report};

/// A summary of the file that [`write`](super::write()) wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The shape of the result, which is the same as from [`compute`](super::compute).
    pub shape: Vec<usize>,
    /// The sample type: `float32`, or `uint8` for a picture.
    pub dtype: Dtype,
    /// The names of the bands that were used, in order.
    pub bands: Vec<String>,
    /// For each channel of a picture, the values that map to the first and the last colour.
    pub ranges: Vec<[f64; 2]>,
    /// The backend, the time, notes and warnings.
    pub report: Report,
}

/// The names of the bands that a plan uses.
pub fn bands(scene: &Scene, plan: &Plan) -> Vec<String> {
    plan.bands.iter().map(|&band| scene.bands[band].name().into()).collect()
}

/// The part of the report that is known before the work.
pub fn planned(scene: &Scene, plan: &Plan) -> Report {
    let mut report = Report::default();
    plan.notes.iter().for_each(|note| report.note(note));
    plan.warnings.iter().for_each(|warning| report.warn(warning));
    report.detail("bands", bands(scene, plan));
    report.detail("sensor", scene.sensor());
    report.detail("ranges", json!(plan.ranges()));
    report
}
