//! The description of the operations applied to each pixel.

use std::sync::Arc;

use crate::{Angles, Atmosphere};

/// The per-pixel operations that turn counts into a product.
#[derive(Clone)]
pub struct Recipe {
    /// One for each band that is read.
    pub channels: Vec<Channel>,
    /// The angles of the sun and the sensor.
    pub angles: Angles,
    /// If set, the output is the normalised difference (a - b) / (a + b) of the two channels.
    pub difference: Option<Difference>,
    /// If set, the one or three values of a pixel are mapped to a colour.
    pub colour_scale: Option<ColourScale>,
}

impl Recipe {
    /// The number of values per pixel, before colour mapping.
    pub fn values(&self) -> usize {
        if self.difference.is_some() { 1 } else { self.channels.len() }
    }

    /// The number of output planes.
    pub fn planes(&self) -> usize {
        if self.colour_scale.is_some() { 1 } else { self.values() }
    }
}

/// The kind of input of a normalised difference. The result is NaN where a + b is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Difference {
    /// Reflectances. A negative one is noise or overcorrection and counts as 0, so the result is in
    /// -1..1.
    OfReflectance,
    /// Signed values, used unchanged.
    Signed,
}

/// The calibration of one band, from counts to a physical quantity.
#[derive(Clone)]
pub struct Channel {
    /// The signal is `gain (count - zero)`. Unlike a gain and a bias, this loses no digits near 0.
    pub gain: f64,
    /// The count of no signal.
    pub zero: f64,
    /// Counts that mean no data; NaN for none.
    pub fills: [f32; 2],
    /// The quantity that the signal represents.
    pub signal_kind: SignalKind,
    /// The atmosphere to correct for, if any.
    pub atmosphere: Option<Arc<Atmosphere>>,
}

/// The quantity that a calibrated signal represents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SignalKind {
    /// The value itself.
    Linear,
    /// Reflectance times the cosine of the sun's zenith.
    Sunlit,
    /// The radiance of a thermal band with these K1 and K2.
    Planck([f64; 2]),
}

/// The mapping from values to colours. A pixel with a missing value is transparent.
#[derive(Clone)]
pub struct ColourScale {
    /// For each value, the inputs that map to the first and the last colour.
    pub ranges: Vec<[f64; 2]>,
    /// A level from 0 to 1 is raised to the power 1 / gamma.
    pub gamma: f64,
    /// Whether values outside the range wrap around.
    pub is_cyclic: bool,
    /// The colour table. With three values, each selects its own primary.
    pub shades: Box<[[u8; 3]; 256]>,
}

impl ColourScale {
    /// The colour of a `level` from 0 to 1.
    pub fn colour(&self, level: f64) -> [u8; 3] {
        self.shades[(255.0 * level.powf(self.gamma.recip())).round() as usize]
    }
}
