//! Fills the narrow gaps of a speckled mask, such as a coherence threshold produces.
//!
//! The gaps split the image into thin paths without loops, where one noisy step would offset
//! everything beyond it. So they are filled with the mean phase of their neighbours, at zero
//! coherence.

use pellicle_runtime::turns::{angle, cos, sin, wrap};
use rayon::prelude::*;

use super::Grid;
use crate::Scene;
use crate::regions::{Run, Runs};

/// The radius of the window that is averaged. A gap is at most twice this wide along a row.
const RADIUS: usize = 2;
/// A mask with fewer gaps per pixel than this is not speckled.
const MIN_GAPS: f64 = 0.002;

pub struct Bridged {
    pub phase: Vec<f32>,
    pub coherence: Vec<f32>,
}

/// `None` unless the mask is speckled.
pub fn bridge(scene: &Scene, coherence: &[f32], surface: &Grid) -> Option<Bridged> {
    let ((rows, columns), g) = (scene.shape, scene.phase);
    let masked = Runs::of(g, columns, f32::is_nan);
    let is_gap = |run: &Run| {
        let span = run.columns();
        span.len() <= 2 * RADIUS && span.start > 0 && span.end < columns
    };
    if masked.all.iter().filter(|run| is_gap(run)).count() as f64 <= MIN_GAPS * g.len() as f64 {
        return None;
    }

    let phasor = |(pixel, g): (usize, &f32)| {
        let residual = g - surface.at(pixel);
        if g.is_nan() { [0.0; 2] } else { [cos(residual), sin(residual)] }
    };
    let residual: Vec<[f32; 2]> = g.par_iter().enumerate().map(phasor).collect();
    let span = |at: usize, end: usize| at.saturating_sub(RADIUS)..end.min(at + RADIUS + 1);
    let mean_phase = |row: usize, column: usize| {
        let window =
            span(row, rows).flat_map(|row| &residual[row * columns..][span(column, columns)]);
        let [re, im] = window.fold([0.0; 2], |sum, term| [sum[0] + term[0], sum[1] + term[1]]);
        wrap(surface.at(row * columns + column) + angle(re, im))
    };
    let mut bridged = Bridged { phase: g.to_vec(), coherence: coherence.to_vec() };
    masked.paint(&mut bridged.coherence, |_, values| values.fill(0.0));
    masked.paint(&mut bridged.phase, |run, values| {
        let run = masked.all[run];
        if is_gap(&run) {
            for (value, column) in values.iter_mut().zip(run.columns()) {
                *value = mean_phase(run.row as usize, column);
            }
        }
    });
    Some(bridged)
}
