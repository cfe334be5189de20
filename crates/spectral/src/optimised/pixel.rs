//! The steps of one pixel. `spectral.cu` has the same, operation for operation.

use pellicle_runtime::turns::{max, min, round, whole};

use super::elementary::{cosine, exp, ln};
use super::{Band, Grid, RAMP, Stretch};
use crate::MAX_ZENITH;
use crate::atmosphere::NODES;

/// Replaces every non-finite value by the same NaN.
#[inline(always)]
fn finite(value: f32) -> f32 {
    if value.abs() <= f32::MAX { value } else { f32::NAN }
}

#[inline(always)]
fn floor(value: f32) -> f32 {
    round(value) - if round(value) > value { 1.0 } else { 0.0 }
}

#[inline(always)]
pub fn between(a: f32, b: f32, share: f32) -> f32 {
    a + share * (b - a)
}

/// The node at or before a position, and the fraction of the way to the next. NaN is 0.
#[inline(always)]
pub fn tap(place: f32, last: f32) -> (u32, f32) {
    let inside = min(max(place, 0.0), last);
    (whole(floor(inside)).cast_unsigned(), inside - floor(inside))
}

impl Grid {
    #[inline(always)]
    pub fn tap(&self, axis: usize, pixel: usize) -> (u32, f32) {
        let [first, step] = self.places[axis];
        tap(first + step * pixel as f32, (self.size[axis] - 1) as f32)
    }
}

/// NaN below the horizon.
#[inline(always)]
pub fn mu(zenith: f32) -> f32 {
    if zenith < 90.0 { cosine(zenith) } else { f32::NAN }
}

/// The cosine of the angle between two directions, from their east and north components.
#[inline(always)]
pub fn cos_phi([a, b]: [f32; 2], [c, d]: [f32; 2]) -> f32 {
    let length = ((a * a + b * b) * (c * c + d * d)).sqrt();
    if length > 0.0 { (a * c + b * d) / length } else { 0.0 }
}

/// Where a pixel lies in every table.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    node: u32,
    down: f32,
    across: f32,
}

impl Cell {
    #[inline(always)]
    pub fn at(sun_zenith: f32, view_zenith: f32) -> Self {
        const LOWEST: f32 = MAX_ZENITH as f32;
        let ((row, down), (column, across)) = (tap(sun_zenith, LOWEST), tap(view_zenith, LOWEST));
        let down = if max(sun_zenith, view_zenith) > LOWEST { f32::NAN } else { down };
        Self { node: row * NODES as u32 + column, down, across }
    }

    /// The path reflectance times mu_s mu_v.
    #[inline(always)]
    pub fn look_up(self, table: &[[f32; 3]], cos_phi: f32) -> f32 {
        let nodes = &table[self.node as usize..][..NODES + 2];
        let [a, b, c] = [0, 1, 2].map(
            #[inline(always)]
            |term| {
                let upper = between(nodes[0][term], nodes[1][term], self.across);
                between(
                    upper,
                    between(nodes[NODES][term], nodes[NODES + 1][term], self.across),
                    self.down,
                )
            },
        );
        a + b * cos_phi + c * (2.0 * cos_phi * cos_phi - 1.0)
    }
}

impl Band {
    #[inline(always)]
    pub fn signal(&self, count: f32) -> f32 {
        // A word of all ones is a NaN, and setting it takes half the work of a select.
        let is_fill = (count == self.fills[0]) | (count == self.fills[1]);
        f32::from_bits(
            ((count - self.zero) * self.gain).to_bits() | 0_u32.wrapping_sub(is_fill.into()),
        )
    }

    #[inline(always)]
    pub fn kelvin(&self, radiance: f32) -> f32 {
        let [k1, k2] = self.planck;
        if radiance > 0.0 { finite(k2 / ln(k1 / radiance + 1.0)) } else { f32::NAN }
    }

    /// The surface reflectance, for constant angles.
    #[inline(always)]
    pub fn value(&self, signal: f32) -> f32 {
        self.ground(signal - self.path)
    }

    /// The same for a spherical albedo of 0, which needs no division.
    #[inline(always)]
    pub fn uncorrected(&self, signal: f32) -> f32 {
        finite(signal - self.path)
    }

    /// With no atmosphere, under a sun that varies.
    #[inline(always)]
    pub fn sunlit(signal: f32, mu_s: f32) -> f32 {
        finite(signal / mu_s)
    }

    /// `path` is from [`Cell::look_up`].
    #[inline(always)]
    pub fn corrected(&self, signal: f32, path: f32, mu_s: f32, mu_v: f32) -> f32 {
        let (down, up) = (1.0 / mu_s, 1.0 / mu_v);
        let rho = if self.is_sunlit != 0 { signal * down } else { signal };
        let transmittance = self.transmitted(mu_s, down) * self.transmitted(mu_v, up);
        self.ground((rho * exp(self.tau_gas * (down + up)) - path * (down * up)) / transmittance)
    }

    #[inline(always)]
    fn transmitted(&self, mu: f32, inverse: f32) -> f32 {
        ((2.0 / 3.0 + mu) + (2.0 / 3.0 - mu) * exp(-self.tau * inverse)) / (4.0 / 3.0 + self.tau)
    }

    #[inline(always)]
    fn ground(&self, y: f32) -> f32 {
        finite(y / (1.0 + self.albedo * y))
    }
}

#[inline(always)]
pub fn difference(a: f32, b: f32) -> f32 {
    finite((a - b) / (a + b))
}

/// The normalised difference with negative reflectances as 0. Unlike max(x, 0), x + |x| keeps
/// non-finite values non-finite; its factor of 2 cancels.
#[inline(always)]
pub fn index(a: f32, b: f32) -> f32 {
    difference(a + a.abs(), b + b.abs())
}

impl Stretch {
    /// The index in the colour table, or one past its end for NaN.
    #[inline(always)]
    pub fn shade(self, value: f32, is_cyclic: bool) -> u32 {
        let level = (value - self.low) * self.scale;
        let level = min(max(if is_cyclic { level - floor(level) } else { level }, 0.0), 1.0);
        let shade = whole(level.sqrt() * (RAMP - 1) as f32).cast_unsigned();
        if value.is_nan() { RAMP as u32 } else { shade }
    }
}

/// Each shade gives its own primary.
#[inline(always)]
pub fn colour(ramp: &[u32; RAMP], shades: [u32; 3]) -> u32 {
    const MASKS: [[u8; 4]; 3] = [[255, 0, 0, 255], [0, 255, 0, 0], [0, 0, 255, 0]];
    let mut word = 0;
    for primary in 0..3 {
        word |= ramp[shades[primary] as usize % RAMP] & u32::from_ne_bytes(MASKS[primary]);
    }
    if shades[0] | shades[1] | shades[2] < RAMP as u32 { word } else { 0 }
}
