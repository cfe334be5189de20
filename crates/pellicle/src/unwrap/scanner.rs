//! The units in which MRI scanners store phase, such as 0 to 4095, whatever a NIfTI header says of them.

use std::f64::consts::TAU;

use pellicle_raster::{Source, Window};

use super::period::{range, wrapping_range};
use crate::Error;

/// The planes that are searched for wraps.
const SEARCHED: usize = 12;
/// Values fill a cycle if they miss it by less than this share.
const SLACK: f64 = 0.01;
/// Counts come in at least so many levels.
const MIN_LEVELS: f64 = 256.0;

/// Whether turns of this range are plainly right. Programs that combine coils or echoes leave a little over one cycle.
pub fn are_radians(low: f32, high: f32) -> bool {
    high - low > 0.9 && low > -1.001 && high < 1.1
}

/// The scale and the offset that turn the stored values into radians, if they plainly span one cycle and the file's own
/// do not.
pub fn scaling(source: &Source) -> Result<Option<[f64; 2]>, Error> {
    let (stored, planes) = (source.view().unscaled(), source.planes());
    let read = |plane: usize| {
        stored
            .values::<f32>(&Window::whole(&[plane], source.size()))
            .map(|values| Vec::from_iter(values.iter().copied()))
    };
    let (mut low, mut high, mut are_whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
    for plane in 0..planes {
        let values = read(plane)?;
        let [least, most] = range(&values);
        (low, high) = (low.min(least.into()), high.max(most.into()));
        are_whole = are_whole && values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    }
    let (span, [slope, offset]) = (high - low, source.metadata().scaling(0).unwrap_or([1.0, 0.0]));
    let fills = |span: f64, cycle: f64| (1.0 - SLACK..=1.0 + 1e-5).contains(&(span / cycle));
    let [from, to] = [low, high].map(|stored| ((stored * slope + offset) / TAU) as f32);
    if !span.is_normal() || span < 0.0 || are_radians(from.min(to), from.max(to)) {
        return Ok(None);
    }
    if fills(span, TAU) {
        return Ok(Some([slope.signum(), 0.0]));
    }
    let counts = span.log2().ceil().exp2();
    let start = [0.0, -counts / 2.0]
        .into_iter()
        .find(|start| (0.0..SLACK * counts).contains(&(low - start)));
    let (cycle, middle) = match start {
        Some(start) if are_whole && counts >= MIN_LEVELS && fills(span, counts) => {
            (counts, start + counts / 2.0)
        }
        _ => {
            let mut wraps = false;
            for plane in (0..planes).step_by(planes.div_ceil(SEARCHED)) {
                let found =
                    wrapping_range(&read(plane)?, source.size().1, [low as f32, high as f32]);
                wraps |= found.is_some_and(|[from, to]| f64::from(to - from) > 0.9 * span);
            }
            // Radians that wrap have been dealt with, so phase that does not is taken as its header says.
            if !wraps {
                return Ok(None);
            }
            // A symmetric range, such as -3141 to 3141, holds both ends of the cycle.
            (span + f64::from(are_whole && low != -high), f64::midpoint(low, high))
        }
    };
    let scale = slope.signum() * TAU / cycle;
    Ok(Some([scale, -scale * middle]))
}
