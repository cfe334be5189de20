//! The coherence: from its file, or from the interferogram and the brightness of its two images.

use pellicle::Error;
use pellicle::ndarray::{Array2, Axis};
use pellicle_runtime::require_memory;

use crate::Terminal;
use crate::files::{Frame, Input};
use crate::phase::Phase;
use crate::request::Coherence;

/// Rounding leaves values this far outside 0 to 1.
const TOLERANCE: f32 = 1e-3;

impl Coherence<'_> {
    /// From 0 to 1.
    pub fn read(
        &self,
        frame: &Frame,
        phase: &Phase,
        terminal: &dyn Terminal,
    ) -> Result<Vec<f32>, Error> {
        let mut values = match *self {
            Self::File(input) => {
                let values = input.band(frame, 1)?;
                let is_outside = |value: &&f32| (**value - 0.5).abs() > 0.5 + TOLERANCE;
                let outside = values.iter().filter(is_outside).count();
                // Such a file is of something else, or in the other byte order.
                if 4 * outside > values.len() {
                    return Err(
                        input.unreadable(&format!("{outside} of its values are not from 0 to 1"))
                    );
                }
                if outside > 0 {
                    terminal
                        .complain(&format!("WARNING: {outside} coherences were clipped to 0 or 1"));
                }
                values
            }
            Self::Brightness { bands, is_power, window } => {
                let power = |(input, band): (Input, usize)| {
                    let values = input.band(frame, band)?;
                    if values.iter().any(|&value| value < 0.0) {
                        return Err(
                            input.fault("it is negative in places, and so is no brightness")
                        );
                    }
                    let power = |&value: &f32| f64::from(value).powi(if is_power { 1 } else { 2 });
                    Ok(values.iter().map(power).collect())
                };
                require_memory(56 * phase.mask.len())?;
                estimate(phase, [power(bands[0])?, power(bands[1])?], window)
            }
        };
        // This also turns NaN into 0.
        values
            .iter_mut()
            .for_each(|value| *value = if *value > 0.0 { value.min(1.0) } else { 0.0 });
        Ok(values)
    }
}

/// The magnitude of the interferogram's sum over a window, divided by the root of the product of the powers' sums.
fn estimate(phase: &Phase, powers: [Vec<f64>; 2], window: [usize; 2]) -> Vec<f32> {
    let magnitude = phase.magnitude();
    let sums = |term: &dyn Fn(usize) -> f64| {
        let is_used = |pixel: usize| {
            phase.mask[pixel] != 0 && (powers[0][pixel] * powers[1][pixel]).is_finite()
        };
        let terms: Vec<f64> = (0..magnitude.len())
            .map(|pixel| if is_used(pixel) { term(pixel) } else { 0.0 })
            .collect();
        window_sums(phase.image(&terms).to_owned(), window)
    };
    let part =
        |of: fn(f64) -> f64| sums(&|pixel| f64::from(magnitude[pixel]) * of(phase.radians(pixel)));
    let signal = part(f64::cos).pow2() + part(f64::sin).pow2();
    let power = sums(&|pixel| powers[0][pixel]) * sums(&|pixel| powers[1][pixel]);
    signal.iter().zip(&power).map(|(signal, power)| (signal / power).sqrt() as f32).collect()
}

/// The window is centred, and ends at the image's border.
fn window_sums(mut image: Array2<f64>, window: [usize; 2]) -> Array2<f64> {
    for (axis, side) in window.into_iter().enumerate() {
        image.accumulate_axis_inplace(Axis(axis), |&before, sum| *sum += before);
        for mut line in image.lanes_mut(Axis(axis)) {
            let sums = line.to_vec();
            for (at, value) in line.iter_mut().enumerate() {
                let before = at.checked_sub(side / 2 + 1).map_or(0.0, |first| sums[first]);
                *value = sums[(at + side / 2).min(sums.len() - 1)] - before;
            }
        }
    }
    image
}
