//! The kernel that resamples the secondary.

use std::f64::consts::PI;

/// Its taps along an axis whose spectrum has a gap around the edge of the band, and along one with none.
pub const SHORT: usize = 16;
pub const LONG: usize = 64;

/// The first tap lies this far before the pixel at or below the place.
pub fn before(taps: usize) -> isize {
    taps as isize / 2 - 1
}

/// For a place `fraction` past a pixel. The window is light, since radar fills most of its band.
pub fn weights(taps: usize, fraction: f64) -> Vec<f64> {
    let weights = (0..taps).map(|tap| {
        let distance = PI * (fraction + before(taps) as f64 - tap as f64);
        let sinc = if distance == 0.0 { 1.0 } else { distance.sin() / distance };
        sinc * (distance / (taps + 1) as f64).cos()
    });
    let sum: f64 = weights.clone().sum();
    weights.map(|weight| weight / sum).collect()
}
