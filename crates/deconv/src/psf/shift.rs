//! Shifts a PSF by a fraction of a sample, conserving its total and keeping it non-negative.
//!
//! Part of each sample's intensity moves to the next sample. The amount comes from polynomial
//! interpolation of the cumulative sum, which preserves the width of a smooth PSF; linear
//! interpolation would add up to 0.25 square samples to its variance. The amount is clamped to the
//! sample's value, so nothing rings, and the centroid moves by exactly the fraction.

use ndarray::{Array3, Axis, Zip};

/// The neighbours on each side that the polynomial passes through.
const RADIUS: usize = 4;
const STENCIL: usize = 2 * RADIUS + 1;

/// Shifts towards higher indices by `fraction`, between 0 and 1. The result is one sample longer.
pub fn along(taps: &Array3<f64>, axis: usize, fraction: f64) -> Array3<f64> {
    let weights = weights(fraction);
    let mut shape = taps.raw_dim();
    let length = shape[axis];
    shape[axis] += 1;
    let mut shifted = Array3::zeros(shape);
    let mut padded = vec![0.0; length + 2 * RADIUS];
    let mut transferred = vec![0.0; length];
    Zip::from(shifted.lanes_mut(Axis(axis))).and(taps.lanes(Axis(axis))).for_each(
        |mut to, from| {
            padded[RADIUS..].iter_mut().zip(from).for_each(|(to, &tap)| *to = tap);
            for (transferred, near) in transferred.iter_mut().zip(padded.windows(STENCIL)) {
                let light: f64 = near.iter().zip(weights).map(|(tap, weight)| tap * weight).sum();
                *transferred = light.clamp(0.0, near[RADIUS]);
            }
            // Spread the clamping error over all samples in proportion.
            let (all, moved) = (from.sum(), transferred.iter().sum::<f64>());
            let wanted = fraction * all;
            for (at, (&tap, &light)) in from.iter().zip(&transferred).enumerate() {
                let light = if moved > wanted {
                    light * (wanted / moved)
                } else if moved < wanted {
                    tap - (tap - light) * ((all - wanted) / (all - moved))
                } else {
                    light
                };
                to[at] += (tap - light).max(0.0);
                to[at + 1] += light.max(0.0);
            }
        },
    );
    shifted
}

/// The weights of a sample and its neighbours that give the light in the last `fraction` of it.
fn weights(fraction: f64) -> [f64; STENCIL] {
    // The running sum is known at the samples' edges, and the sample's far edge is number REACH + 1.
    let position = (RADIUS + 1) as f64 - fraction;
    let lagrange = |edge: usize| -> f64 {
        let others = (0..=STENCIL).filter(|&other| other != edge);
        others.map(|other| (position - other as f64) / (edge as f64 - other as f64)).product()
    };
    std::array::from_fn(|tap| {
        f64::from(u8::from(tap <= RADIUS)) - (tap + 1..=STENCIL).map(lagrange).sum::<f64>()
    })
}
