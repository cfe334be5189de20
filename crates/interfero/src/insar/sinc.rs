//! The windowed sinc kernel that resamples the secondary.

use std::f64::consts::PI;

/// The number of taps for an axis whose spectrum has a gap at the band edge, and for one with no
/// gap.
pub const SHORT: usize = 16;
pub const LONG: usize = 64;

/// The first tap lies this far before the pixel at or below the position.
pub fn before(taps: usize) -> isize {
    taps as isize / 2 - 1
}

/// The weights for a position `fraction` past a pixel. The taper is mild, since radar data fills
/// most of its band.
pub fn weights(taps: usize, fraction: f64) -> Vec<f64> {
    let weights = (0..taps).map(|tap| {
        let distance = PI * (fraction + before(taps) as f64 - tap as f64);
        let sinc = if distance == 0.0 { 1.0 } else { distance.sin() / distance };
        sinc * (distance / (taps + 1) as f64).cos()
    });
    let sum: f64 = weights.clone().sum();
    weights.map(|weight| weight / sum).collect()
}
