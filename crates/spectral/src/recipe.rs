//! What is done to each pixel.

use std::sync::Arc;

use crate::{Angles, Atmosphere};

/// From counts to a product.
#[derive(Clone)]
pub struct Recipe {
    /// One for each band that is read.
    pub channels: Vec<Channel>,
    /// Of the sun and the sensor.
    pub angles: Angles,
    /// The one value of a pixel is (a - b) / (a + b) of its two channels.
    pub difference: Option<Difference>,
    /// Its values, one or three, become a colour.
    pub paint: Option<Paint>,
}

impl Recipe {
    /// Of a pixel, before it is painted.
    pub fn values(&self) -> usize {
        if self.difference.is_some() { 1 } else { self.channels.len() }
    }

    /// Of the result.
    pub fn planes(&self) -> usize {
        if self.paint.is_some() { 1 } else { self.values() }
    }
}

/// What the two values of a normalised difference are. It is NaN where their sum is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Difference {
    /// A negative one is noise or too much correction, and counts as 0. The result lies from -1 to 1.
    OfReflectance,
    /// Any numbers, as they are.
    Signed,
}

/// From a band's counts to what it measures.
#[derive(Clone)]
pub struct Channel {
    /// The signal is `gain (count - zero)`. Unlike a gain and a bias, this loses no digits near 0.
    pub gain: f64,
    /// The count of no signal.
    pub zero: f64,
    /// Counts that mean no data; NaN for none.
    pub fills: [f32; 2],
    /// What the signal is.
    pub law: Law,
    /// To be corrected for.
    pub atmosphere: Option<Arc<Atmosphere>>,
}

/// What a signal is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    /// The value itself.
    Linear,
    /// Reflectance times the cosine of the sun's zenith.
    Sunlit,
    /// The radiance of a thermal band with these K1 and K2.
    Planck([f64; 2]),
}

/// From values to a colour. A pixel that lacks one is clear.
#[derive(Clone)]
pub struct Paint {
    /// For each value, what becomes the first shade and the last.
    pub ranges: Vec<[f64; 2]>,
    /// A level from 0 to 1 is raised to its inverse.
    pub gamma: f64,
    /// Past its range, a value starts again from the other end.
    pub is_cyclic: bool,
    /// Of three values, each takes its own primary.
    pub shades: Box<[[u8; 3]; 256]>,
}

impl Paint {
    /// The colour of a `level` from 0 to 1.
    pub fn colour(&self, level: f64) -> [u8; 3] {
        self.shades[(255.0 * level.powf(self.gamma.recip())).round() as usize]
    }
}
