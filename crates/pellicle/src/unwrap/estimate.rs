//! Flattening by a coarse estimate of the unwrapped phase.

use std::f64::consts::TAU;

use pellicle_runtime::{require_memory, zeroed};
use pellicle_unwrap::pieces::Area;
use rayon::prelude::*;

use super::Layer;
use super::phase::CHUNK;
use crate::Error;

/// Far more than any scene has, and few enough that sums of cycles fit `i32`.
const MAX_TURNS: f64 = 1e8;

/// One plane of it, in turns.
pub struct Estimate(Vec<f64>);

impl Estimate {
    /// Reads the plane that goes with plane `index` of the image, and masks `turns` where it is missing.
    pub fn read(layer: &Layer, index: usize, turns: &mut [f32]) -> Result<Self, Error> {
        if layer.source().dtype().is_complex() {
            return Err(Error::input(
                "the estimate is complex, and so wrapped: give unwrapped radians",
            ));
        }
        // With the flattened phase.
        require_memory(12 * turns.len())?;
        let mut values: Vec<f64> = zeroed(turns.len());
        layer.by_rows(&mut values, |rows, values| {
            let radians = layer.values::<f64>(index, rows)?;
            values.iter_mut().zip(&radians).for_each(|(value, radians)| *value = radians / TAU);
            Ok(())
        })?;
        for (turns, estimate) in turns.iter_mut().zip(&mut values) {
            if turns.is_nan() || !estimate.is_finite() {
                (*turns, *estimate) = (f32::NAN, 0.0);
            } else if estimate.abs() > MAX_TURNS {
                return Err(Error::input(format!(
                    "the estimate holds {:e}, which is no phase: give radians, and NaN where there are none",
                    *estimate * TAU
                )));
            }
        }
        Ok(Self(values))
    }

    /// The phase less the estimate, wrapped.
    pub fn flatten(&self, phase: &[f32]) -> Vec<f32> {
        let flatten = |(&phase, estimate): (&f32, &f64)| {
            let difference = f64::from(phase) - estimate;
            (difference - difference.round()) as f32
        };
        phase.par_iter().zip(&self.0).with_min_len(CHUNK).map(flatten).collect()
    }

    /// The sum over the valid pixels of an area of the cycles that it adds to them. `phase` has rows of `width`.
    pub fn cycles_in(&self, phase: &[f32], width: usize, [rows, columns]: &Area) -> i64 {
        let of_row = |row: usize| {
            let pixels = columns.clone().map(|column| row * width + column);
            let cycles = pixels.map(|at| (self.0[at] - f64::from(phase[at])).round());
            cycles.filter(|cycles| !cycles.is_nan()).sum::<f64>() as i64
        };
        rows.clone().into_par_iter().map(of_row).sum()
    }

    /// With a `sign` of 1, it turns the cycles of the flattened phase into those of `phase`. With -1, it does the reverse.
    pub fn convert(&self, cycles: &mut [i32], phase: &[f32], sign: i32) {
        let pixels = cycles.par_iter_mut().zip(phase).zip(&self.0).with_min_len(CHUNK);
        pixels.for_each(|((cycles, &phase), estimate)| {
            *cycles -= sign * (f64::from(phase) - estimate).round() as i32;
        });
    }
}
