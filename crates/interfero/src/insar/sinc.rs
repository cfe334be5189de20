//! The kernel that resamples the secondary.

use std::f64::consts::PI;

pub const TAPS: usize = 16;
/// The first tap lies this far before the pixel at or below the place.
pub const BEFORE: usize = TAPS / 2 - 1;

/// For a place `fraction` past a pixel. The window is light, since radar fills most of its band.
pub fn weights(fraction: f64) -> [f64; TAPS] {
    let weights: [f64; TAPS] = std::array::from_fn(|tap| {
        let distance = PI * (fraction + BEFORE as f64 - tap as f64);
        let sinc = if distance == 0.0 { 1.0 } else { distance.sin() / distance };
        sinc * (distance / (TAPS + 1) as f64).cos()
    });
    let sum: f64 = weights.iter().sum();
    weights.map(|weight| weight / sum)
}
