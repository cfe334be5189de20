//! Scales and offsets as the agencies publish them: count x scale + offset. Our offsets are in counts.

use pellicle_runtime::{Message, message};

/// A scale, and the offset that is added after it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Published {
    scale: f64,
    offset: f64,
}

pub(super) const LANDSAT_LEVEL_1: Published = Published { scale: 2e-5, offset: -0.1 };
const SURFACE_REFLECTANCE: Published = Published { scale: 2.75e-5, offset: -0.2 };
pub(super) const SURFACE_TEMPERATURE: Published = Published { scale: 0.003_418_02, offset: 149.0 };
const SENTINEL_2: Published = Published { scale: 1e-4, offset: -0.1 };

/// Under a finer scale than this, nobody means to move the values by a fraction of a count.
const FINE_SCALE: f64 = 0.01;

impl Published {
    /// The one that has this scale, to three digits.
    pub fn with_scale(scale: f64) -> Option<Self> {
        let all = [LANDSAT_LEVEL_1, SURFACE_REFLECTANCE, SURFACE_TEMPERATURE, SENTINEL_2];
        all.into_iter().find(|one| (scale / one.scale - 1.0).abs() < 1e-3)
    }

    /// Whether this is the scale of a Level 2 product of Landsat's Collection 2.
    pub fn is_level_2(self) -> bool {
        self == SURFACE_REFLECTANCE || self == SURFACE_TEMPERATURE
    }

    pub fn offset_in_counts(self) -> f64 {
        self.offset / self.scale
    }
}

/// An `offset` that a user gave as `name`. A published pair has one meaning, and is converted.
/// Any other offset that looks as if it is to be added after the scale is refused.
pub(super) fn in_counts(offset: f64, scale: f64, name: Message) -> Result<f64, Message> {
    let published = Published::with_scale(scale);
    if published.is_some_and(|pair| (offset / pair.offset - 1.0).abs() < 1e-6) {
        return Ok(offset / scale);
    }
    // Half a count is the middle of a quantisation step.
    let is_fraction = offset.abs() < 1.0 && offset.abs() != 0.5 && scale <= FINE_SCALE;
    let is_degrees = published == Some(SURFACE_TEMPERATURE) && offset.abs() < 1000.0;
    if offset != 0.0 && (is_fraction || is_degrees) {
        return Err(message!(
            name,
            " is in counts, and {offset} looks like a value: for count x {scale} + {offset}, make \
             it ",
            rounded(offset / scale).to_string()
        ));
    }
    Ok(offset)
}

/// Rounds a number of counts for a message.
pub(super) fn rounded(counts: f64) -> f64 {
    (counts * 1e3).round() / 1e3
}
