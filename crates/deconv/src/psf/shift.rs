//! A PSF moved by a fraction of a sample.
//!
//! Each sample hands some of its light to the next. How much comes from a polynomial through the
//! running sum of the taps, which keeps a smooth PSF's width; linear interpolation would add up to a
//! quarter of a sample squared to its variance. No sample gives more than it has, so nothing rings or
//! turns negative, and the centroid moves by exactly the fraction.

use ndarray::{Array3, Axis, Zip};

/// The neighbours on each side that the polynomial passes through.
const REACH: usize = 4;
const STENCIL: usize = 2 * REACH + 1;

/// Moved towards higher indices by `fraction`, between 0 and 1, and so one sample longer.
pub fn along(taps: &Array3<f64>, axis: usize, fraction: f64) -> Array3<f64> {
    let weights = weights(fraction);
    let mut shape = taps.raw_dim();
    let length = shape[axis];
    shape[axis] += 1;
    let mut shifted = Array3::zeros(shape);
    let mut padded = vec![0.0; length + 2 * REACH];
    let mut handed = vec![0.0; length];
    Zip::from(shifted.lanes_mut(Axis(axis))).and(taps.lanes(Axis(axis))).for_each(
        |mut to, from| {
            padded[REACH..].iter_mut().zip(from).for_each(|(to, &tap)| *to = tap);
            for (handed, near) in handed.iter_mut().zip(padded.windows(STENCIL)) {
                let light: f64 = near.iter().zip(weights).map(|(tap, weight)| tap * weight).sum();
                *handed = light.clamp(0.0, near[REACH]);
            }
            // What the clamping changed is made up by all samples in proportion.
            let (all, moved) = (from.sum(), handed.iter().sum::<f64>());
            let wanted = fraction * all;
            for (at, (&tap, &light)) in from.iter().zip(&handed).enumerate() {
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

/// Of a sample and its neighbours, for the light in the last `fraction` of that sample.
fn weights(fraction: f64) -> [f64; STENCIL] {
    // The running sum is known at the samples' edges, and the sample's far edge is number REACH + 1.
    let place = (REACH + 1) as f64 - fraction;
    let lagrange = |edge: usize| -> f64 {
        let others = (0..=STENCIL).filter(|&other| other != edge);
        others.map(|other| (place - other as f64) / (edge as f64 - other as f64)).product()
    };
    std::array::from_fn(|tap| {
        f64::from(u8::from(tap <= REACH)) - (tap + 1..=STENCIL).map(lagrange).sum::<f64>()
    })
}
