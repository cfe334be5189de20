//! What a file says about its samples.

pub(crate) mod crs;
mod georeferencing;
mod grid;
mod items;
mod microscope;
mod origin;
mod spacing;
mod stack;

use std::collections::BTreeMap;

pub(crate) use georeferencing::Georeferencing;
pub(crate) use grid::{Datum, Grid, System};
pub(crate) use items::{COLOUR, DESCRIPTION, Item, Items, UNIT, is_xml, xml_text};
pub(crate) use microscope::{Microscope, Optics};
pub(crate) use origin::{Keys, Origin, Sidecar};
pub(crate) use spacing::{Spacing, Step};
pub(crate) use stack::Stack;

/// The metadata of an image: colour, axes, position on the ground, pixel size, nodata.
///
/// Take it from an input and pass it to the output. Anything that no longer matches the shape or type of the samples is
/// omitted when they are written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub(crate) bands: Option<Bands>,
    pub(crate) stack: Stack,
    pub(crate) spacing: Spacing,
    pub(crate) georeferencing: Georeferencing,
    pub(crate) items: Items,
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
    /// The nodata value of each band that has a different one from [`nodata`](Self::nodata).
    pub band_nodata: BTreeMap<usize, String>,
    /// All the reds, then the greens, then the blues.
    pub palette: Option<Vec<u16>>,
    pub white_is_zero: bool,
    /// The scale and the offset of each band that has either.
    pub scalings: BTreeMap<usize, [f64; 2]>,
    /// The counts in a cycle, if the format is one of phase.
    pub period: Option<f64>,
}

impl Values {
    pub fn nodata_of(&self, band: usize) -> Option<&str> {
        self.band_nodata.get(&band).or(self.nodata.as_ref()).map(String::as_str)
    }

    /// Makes it the file's if all of this many bands have the same.
    pub fn share_nodata(&mut self, bands: usize) {
        let first = self.nodata_of(0);
        if !self.band_nodata.is_empty() && (1..bands).all(|band| self.nodata_of(band) == first) {
            self.nodata = first.map(str::to_owned);
            self.band_nodata.clear();
        }
    }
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

    /// Whether the image has bands that are stored one after another, none of which is alpha.
    #[doc(hidden)]
    pub fn has_separate_bands(&self) -> bool {
        self.bands.is_some_and(|bands| !bands.interleaved && bands.alpha.is_none())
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
    pub fn nodata_of(&self, band: usize) -> Option<f64> {
        self.values.nodata_of(band)?.parse().ok()
    }

    /// Metadata for one band alone, with its stored values.
    pub(crate) fn of_band(&self, band: usize) -> Self {
        let mut own = Self {
            bands: None,
            items: self.items.of_band(self.bands.map_or(0, |_| band)),
            amplitude_band: false,
            stack: Stack::default(),
            ..self.clone()
        };
        own.origin.forget_bands();
        own.values.nodata = self.values.nodata_of(band).map(str::to_owned);
        own.values.band_nodata.clear();
        own.values.scalings = self.scaling(band).map(|scaling| (0, scaling)).into_iter().collect();
        own
    }

    /// The scale and the offset of a band: value = sample x scale + offset.
    #[doc(hidden)]
    pub fn scaling(&self, band: usize) -> Option<[f64; 2]> {
        let scaling = self.values.scalings.get(&self.bands.map_or(0, |_| band));
        scaling.copied().filter(|&scaling| scaling != [1.0, 0.0])
    }

    /// Says what a band's samples are to be multiplied by, and what is then to be added.
    pub(crate) fn set_scaling(&mut self, band: usize, scaling: [f64; 2]) {
        if scaling == [1.0, 0.0] {
            self.values.scalings.remove(&band);
        } else {
            self.values.scalings.insert(band, scaling);
        }
    }

    /// Whether its samples are indices into a table of colours.
    #[doc(hidden)]
    pub fn has_palette(&self) -> bool {
        self.values.palette.is_some()
    }

    /// The number of counts per cycle, if the file's format says that it holds phase.
    #[doc(hidden)]
    pub fn period(&self) -> Option<f64> {
        self.values.period
    }

    /// Metadata for a result computed from this image, of any size and type.
    ///
    /// It keeps colour, axes, band names, georeferencing, pixel size and items such as dates, and
    /// drops what described the old values: nodata, scale, offset, unit, palette and statistics.
    #[doc(hidden)]
    #[must_use]
    pub fn for_new_values(&self) -> Self {
        let mut fresh = Self { values: Values::default(), ..self.clone() };
        fresh.items.forget_values();
        fresh
    }

    /// Like [`for_new_values`](Self::for_new_values), for a result of one band. It also drops colour, alpha, band names
    /// and the amplitude band.
    #[doc(hidden)]
    #[must_use]
    pub fn for_one_band(&self) -> Self {
        let mut one = Self { bands: None, amplitude_band: false, ..self.for_new_values() };
        one.origin.forget_bands();
        one.items.forget_bands(self.bands.is_some());
        one
    }

    /// With the [transform](Self::transform) of a north-up grid, in the coordinate system of this EPSG code.
    #[doc(hidden)]
    #[must_use]
    pub fn on_grid(mut self, [left, top]: [f64; 2], [across, down]: [f64; 2], epsg: u16) -> Self {
        let grid = Grid { x: [left, across, 0.0], y: [top, 0.0, down] };
        self.georeferencing = Georeferencing::on_grid(grid, None).with_epsg(epsg);
        self
    }

    /// The coordinate system's name and EPSG code, whether it is longitude and latitude, and its unit.
    #[doc(hidden)]
    pub fn system_name(&self) -> Option<(String, bool, Option<String>)> {
        let (place, wkt) = (&self.georeferencing, self.georeferencing.wkt().unwrap_or_default());
        let quoted = |text: &str| text.split('"').nth(1).map(str::to_owned);
        let name = match (quoted(&wkt), place.epsg()) {
            (Some(name), Some(code)) => format!("{name}, EPSG:{code}"),
            (name, code) => name.or(code.map(|code| format!("EPSG:{code}")))?,
        };
        let horizontal = wkt.split("VERT_CS").next().unwrap_or_default();
        Some((
            name,
            place.is_geographic(),
            horizontal.rsplit_once("UNIT[").and_then(|(_, rest)| quoted(rest)),
        ))
    }

    /// Only the georeferencing, for a result that is made from many images.
    #[doc(hidden)]
    #[must_use]
    pub fn for_place(&self) -> Self {
        Self { georeferencing: self.georeferencing.clone(), ..Self::default() }
    }

    /// Sets the value that marks a missing sample. It may be NaN.
    #[must_use]
    pub fn with_nodata(mut self, value: f64) -> Self {
        // GDAL spells NaN in lower case.
        self.values.nodata = Some(value.to_string().to_ascii_lowercase());
        self.values.band_nodata.clear();
        self
    }

    /// Metadata for an output whose pixel (0, 0) lies on this image's pixel (`row`, `column`).
    #[doc(hidden)]
    #[must_use]
    pub fn with_origin_at(&self, row: isize, column: isize) -> Self {
        let mut moved = self.clone();
        moved.georeferencing.move_origin(row as f64, column as f64);
        moved.origin.move_origin(row as f64, column as f64);
        if (row, column) != (0, 0) {
            moved.items.forget_pixels();
        }
        moved
    }

    /// Metadata for an output in which each pixel covers `rows` x `columns` pixels of this image.
    #[doc(hidden)]
    #[must_use]
    pub fn with_pixels_of(&self, rows: usize, columns: usize) -> Self {
        let (mut coarse, rows, columns) = (self.clone(), rows as f64, columns as f64);
        coarse.georeferencing.coarsen(rows, columns);
        coarse.spacing.y.iter_mut().for_each(|step| step.size *= rows);
        coarse.spacing.x.iter_mut().for_each(|step| step.size *= columns);
        coarse.origin.coarsen(rows, columns);
        if rows * columns != 1.0 {
            coarse.items.forget_pixels();
        }
        coarse
    }

    /// The affine geotransform. For x and then y, it gives the map coordinate of the top left corner, the step per
    /// column and the step per row.
    #[doc(hidden)]
    pub fn transform(&self) -> Option<[[f64; 3]; 2]> {
        self.georeferencing.grid().map(|Grid { x, y }| [x, y])
    }

    /// Whether both have a coordinate system, and they differ in more than how they are written.
    #[doc(hidden)]
    pub fn is_in_another_system(&self, other: &Self) -> bool {
        self.georeferencing.is_in_another_system(&other.georeferencing)
    }

    /// Metadata for a red, green, blue and alpha picture with the same georeferencing.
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
