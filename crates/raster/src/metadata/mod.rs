//! What a file says about its samples.

mod georeferencing;
mod grid;
mod items;
mod origin;
mod spacing;
mod stack;

use std::collections::BTreeMap;

pub(crate) use georeferencing::Georeferencing;
pub(crate) use grid::{Datum, Grid, System};
pub(crate) use items::xml_text;
pub(crate) use origin::Origin;
pub(crate) use spacing::{Spacing, Step};
pub(crate) use stack::Stack;

/// What a file says about its samples: colour, axes, position on the ground, pixel size, nodata.
///
/// Take it from an input and pass it to the output. Whatever no longer suits the shape or type
/// of the samples is left out when they are written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub(crate) bands: Option<Bands>,
    pub(crate) stack: Stack,
    pub(crate) spacing: Spacing,
    pub(crate) georeferencing: Georeferencing,
    /// `<Item>` elements of GDAL's metadata that say which band is which.
    pub(crate) band_labels: Vec<String>,
    /// There are two bands, and the first is the amplitude of a radar image.
    pub(crate) amplitude_band: bool,
    pub(crate) origin: Origin,
    pub(crate) values: Values,
}

/// Present when the axis before the rows holds the samples of one pixel, not separate images.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bands {
    /// The first three bands are red, green and blue.
    pub colour: bool,
    /// The last band is opacity.
    pub alpha: Option<Alpha>,
    /// The file held them pixel by pixel, not band by band.
    pub interleaved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Alpha {
    Straight,
    Premultiplied,
    /// Only the shape of an array suggests it, so it masks nothing.
    Presumed,
}

/// What holds only for the very values that were read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Values {
    /// As text, which keeps every 64-bit integer exact and makes NaN equal to itself.
    pub nodata: Option<String>,
    /// All the reds, then the greens, then the blues.
    pub palette: Option<Vec<u16>>,
    pub white_is_zero: bool,
    /// The other `<Item>` elements of GDAL's metadata: scale, offset, units, statistics.
    pub gdal_items: Vec<String>,
    /// The scale and the offset of each band that has either.
    pub scalings: BTreeMap<usize, [f64; 2]>,
    /// The counts in a cycle, if the format is one of phase.
    pub period: Option<f64>,
}

/// A file's nodata in the form that [`Values`] keeps, if it is a number.
pub(crate) fn nodata_text(text: &str) -> Option<String> {
    let text = text.trim();
    let value: f64 = text.parse().ok()?;
    // Some writers put "-9999.0" for integer samples; Rust prints that as an integer.
    let is_integer = text.parse::<i128>().is_ok();
    Some(if !is_integer && value.fract() == 0.0 && value.abs() < 1e15 {
        value.to_string()
    } else {
        text.to_owned()
    })
}

impl Metadata {
    /// Whether the axis before the rows holds red, green and blue, perhaps with alpha after them.
    pub fn is_colour(&self) -> bool {
        self.bands.is_some_and(|bands| bands.colour)
    }

    /// Whether the last band is opacity.
    pub fn has_alpha(&self) -> bool {
        self.bands.is_some_and(|bands| bands.alpha.is_some())
    }

    /// Whether there are two bands, radar amplitude and then the values, as SNAPHU has them.
    pub fn has_amplitude_band(&self) -> bool {
        self.amplitude_band
    }

    /// The value that marks a missing sample. It may be NaN.
    pub fn nodata(&self) -> Option<f64> {
        self.values.nodata.as_ref()?.parse().ok()
    }

    /// The value that marks a missing sample of one band.
    #[doc(hidden)]
    pub fn nodata_of(&self, _band: usize) -> Option<f64> {
        self.nodata()
    }

    /// Metadata for one band alone, with its stored values.
    pub(crate) fn of_band(&self, band: usize) -> Self {
        let mut own = Self {
            bands: None,
            band_labels: Vec::new(),
            amplitude_band: false,
            stack: Stack::default(),
            ..self.clone()
        };
        own.values.scalings = self.scaling(band).map(|scaling| (0, scaling)).into_iter().collect();
        own
    }

    /// What a band's samples are to be multiplied by, and what is then to be added.
    #[doc(hidden)]
    pub fn scaling(&self, band: usize) -> Option<[f64; 2]> {
        let scaling = self.values.scalings.get(&self.bands.map_or(0, |_| band));
        scaling.copied().filter(|&scaling| scaling != [1.0, 0.0])
    }

    /// The counts in a cycle, if the file's format says that it holds phase.
    #[doc(hidden)]
    pub fn period(&self) -> Option<f64> {
        self.values.period
    }

    /// Metadata for a result computed from this image, of any size and type.
    ///
    /// It keeps colour, axes, band names, georeferencing and pixel size, and drops what described
    /// the old values: nodata, scale, offset, palette and statistics.
    #[doc(hidden)]
    #[must_use]
    pub fn for_new_values(&self) -> Self {
        Self { values: Values::default(), ..self.clone() }
    }

    /// [`for_new_values`](Self::for_new_values) for a result of one band, which also drops colour,
    /// alpha, band names and the amplitude band.
    #[doc(hidden)]
    #[must_use]
    pub fn for_one_band(&self) -> Self {
        Self {
            bands: None,
            band_labels: Vec::new(),
            amplitude_band: false,
            ..self.for_new_values()
        }
    }

    /// Says that `value`, which may be NaN, marks a missing sample.
    #[must_use]
    pub fn with_nodata(mut self, value: f64) -> Self {
        // GDAL spells NaN in lower case.
        self.values.nodata = Some(value.to_string().to_ascii_lowercase());
        self
    }

    /// Metadata for an output whose pixel (0, 0) lies on this image's pixel (`row`, `column`).
    #[doc(hidden)]
    #[must_use]
    pub fn with_origin_at(&self, row: isize, column: isize) -> Self {
        let mut moved = self.clone();
        moved.georeferencing.move_origin(row as f64, column as f64);
        moved
    }

    /// Metadata for an output whose pixels are each this many `rows` and `columns` of this image's.
    #[doc(hidden)]
    #[must_use]
    pub fn with_pixels_of(&self, rows: usize, columns: usize) -> Self {
        let (mut coarse, rows, columns) = (self.clone(), rows as f64, columns as f64);
        coarse.georeferencing.coarsen(rows, columns);
        coarse.spacing.y.iter_mut().for_each(|step| step.size *= rows);
        coarse.spacing.x.iter_mut().for_each(|step| step.size *= columns);
        coarse
    }

    /// Each map coordinate at the top left corner, then its step a column and a row: x, then y.
    #[doc(hidden)]
    pub fn transform(&self) -> Option<[[f64; 3]; 2]> {
        self.georeferencing.grid().map(|Grid { x, y }| [x, y])
    }

    /// Whether both name their coordinate systems, and the names differ.
    #[doc(hidden)]
    pub fn is_in_another_system(&self, other: &Self) -> bool {
        let systems = self.georeferencing.system().zip(other.georeferencing.system());
        systems.is_some_and(|(one, other)| one != other)
    }

    /// Metadata for red, green, blue and alpha on the same ground.
    #[doc(hidden)]
    #[must_use]
    pub fn for_picture(&self) -> Self {
        Self { bands: Self::of_picture(4).bands, stack: Stack::default(), ..self.for_one_band() }
    }

    /// For grey, grey with alpha, RGB or RGBA, by the number of channels.
    pub(crate) fn of_picture(channels: usize) -> Self {
        let bands = (channels > 1).then_some(Bands {
            colour: channels >= 3,
            alpha: matches!(channels, 2 | 4).then_some(Alpha::Straight),
            interleaved: true,
        });
        Self { bands, ..Self::default() }
    }
}
