//! What the counts of a multiband image mean: by the options, or else its metadata, or else its sensor.
//!
//! Nothing is guessed. If neither those nor the counts decide it, a band gets an [`Ambiguity`], and the products that
//! depend on the answer are refused.

use pellicle_runtime::{Error, Message, message};
use pellicle_spectral::SignalKind;

use super::items::Items;
use super::probe::Probe;
use super::published::{
    LANDSAT_LEVEL_1, Published, SURFACE_TEMPERATURE, rounded, {self},
};
use super::{Ambiguity, CALIBRATION, Calibration, Unit, radiance};
use crate::SceneOptions;
use crate::image::Image;
use crate::sensor::{Sensor, SensorBand};

pub(super) const SENTINEL_OFFSET_ITEMS: [&str; 2] = ["BOA_ADD_OFFSET", "RADIO_ADD_OFFSET"];
/// Sentinel-2's counts need this from processing baseline 04.00.
const SENTINEL_OFFSET: f64 = -1000.0;
/// Noise and the atmospheric correction take dark water a little below the count of no signal,
/// but not below this share of it,
const DARKEST: f64 = 0.8;
/// in more than this share of the samples.
const MAX_TOO_DARK: f64 = 0.05;
/// Floats that are mostly below these are values already.
const MAX_REFLECTANCE: f64 = 10.0;
const MAX_KELVIN: f64 = 1000.0;

/// Whose bands the names of an image's bands suggest.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Landsat,
    Sentinel,
    Unknown,
}

/// An offset, in counts.
struct Offset {
    counts: f64,
    origin: Message,
    /// The user gave it, so it stands whatever the counts say.
    is_given: bool,
}

impl Offset {
    fn stated(counts: f64, origin: impl Into<Message>) -> Self {
        Self { counts, origin: origin.into(), is_given: false }
    }
}

pub(super) struct Scaling<'s> {
    source: &'s Image<'s>,
    items: &'s Items,
    sensor: Option<&'s Sensor>,
    options: &'s SceneOptions,
    /// By the sensor, or by the names of the bands.
    is_landsat: bool,
    /// There is no sensor, but its counts and the names of its bands could be Sentinel-2's.
    may_be_sentinel: bool,
    /// Empty unless the image is a satellite's.
    probe: Probe,
    /// It is one of our products, or was made from one.
    is_ours: bool,
    /// The sensor's calibration was applied before the file was saved.
    is_scaled: bool,
    /// The file still states the scale that was applied then.
    has_stale_scale: bool,
    /// The share of the samples that Sentinel-2's offset would make clearly negative.
    too_dark: f64,
    distance: Option<f64>,
    /// The scale and the offset of the first band that has either.
    used: Option<(f64, Option<Offset>)>,
}

impl<'s> Scaling<'s> {
    /// The `planes` are the sensor's own.
    pub fn new(
        source: &'s Image<'s>,
        planes: &[usize],
        items: &'s Items,
        sensor: Option<&'s Sensor>,
        names: Family,
        options: &'s SceneOptions,
    ) -> Result<Self, Error> {
        let is_float = source.dtype.is_float();
        let is_ours = items.has(CALIBRATION);
        let is_landsat = sensor.map_or(names == Family::Landsat, Sensor::is_landsat);
        let has_scale = sensor.is_some_and(|sensor| sensor.scale.is_some());
        let stated = source.metadata.scaling(0).and_then(|[scale, _]| Published::with_scale(scale));
        let may_hold_values =
            is_float && (has_scale || is_landsat || stated.is_some_and(Published::is_level_2));
        let is_sentinel = sensor.is_some_and(|sensor| sensor.is_sentinel_2);
        let may_be_sentinel =
            sensor.is_none() && names == Family::Sentinel && !is_ours && source.dtype.bits() > 8;
        let probe = if !is_ours && (is_sentinel || may_be_sentinel || may_hold_values) {
            Probe::new(source, planes)?
        } else {
            Probe::default()
        };
        let is_kelvin = stated == Some(SURFACE_TEMPERATURE);
        let limit = if is_kelvin { MAX_KELVIN } else { MAX_REFLECTANCE };
        let holds_values =
            may_hold_values && probe.share_below(None, limit).is_none_or(|share| share > 0.5);
        let has_stale_scale = holds_values && !is_ours && stated.is_some();
        let is_scaled = is_float && is_ours || has_scale && holds_values || has_stale_scale;
        if is_scaled
            && options.scale.is_none()
            && options.offset.is_some_and(|offset| offset != 0.0)
        {
            return Err(Error::input(message!(
                "the image holds values, not counts, so ",
                [offset],
                " would be applied twice: leave it out, or give ",
                [scale],
                " too"
            )));
        }
        Ok(Self {
            source,
            items,
            sensor,
            options,
            is_landsat,
            may_be_sentinel,
            too_dark: probe.share_of_bands_below(-DARKEST * SENTINEL_OFFSET).unwrap_or(0.0),
            probe,
            is_ours,
            is_scaled,
            has_stale_scale,
            distance: options.date.as_deref().and_then(|date| radiance::distance_on(date).ok()),
            used: None,
        })
    }

    pub fn calibration(
        &mut self,
        plane: usize,
        band: &SensorBand,
        is_own: bool,
    ) -> Result<Calibration, Message> {
        let sensor = self.sensor.filter(|_| is_own && !self.is_scaled);
        let own = (self.source.metadata)
            .scaling(plane / self.source.parts() % self.bands_per_pixel())
            .filter(|_| !self.source.dtype.is_complex() && !self.has_stale_scale);
        let scale = (self.options.scale)
            .or(own.map(|[scale, _]| scale).filter(|&scale| scale != 1.0))
            .or(sensor.and_then(|sensor| sensor.scale));
        let published = scale.and_then(Published::with_scale);
        let fill = sensor.and_then(|sensor| sensor.fill);
        let fill = fill.or(published.is_some_and(Published::is_level_2).then_some(0.0));

        // Landsat's constants are for its MTL, without which an image of it must be scaled already.
        if sensor.is_some() && !self.is_landsat && band.gain.or(band.e0).or(band.k1).is_some() {
            return self.through_radiance(plane, band, own, fill);
        }
        let offset = self.offset(plane, scale.unwrap_or(1.0), own, sensor)?;
        let ambiguity = if !is_own || self.is_scaled {
            None
        } else if sensor.is_some_and(|sensor| sensor.is_sentinel_2) {
            self.sentinel_ambiguity(offset.as_ref())
        } else if self.may_be_sentinel
            && offset.is_none()
            && own.is_none()
            && self.too_dark <= MAX_TOO_DARK
        {
            self.sentinel_ambiguity(None)
        } else {
            self.landsat_ambiguity(plane, band, scale, offset.is_some())
        };
        let gain = scale.unwrap_or(1.0);
        let bias = gain * offset.as_ref().map_or(0.0, |offset| offset.counts);
        if is_own
            && ambiguity.is_none()
            && self.used.is_none()
            && (scale.is_some() || offset.is_some())
        {
            self.used = Some((gain, offset));
        }
        let unit = if scale.is_some() || self.is_scaled {
            Unit::Known
        } else if self.source.dtype.is_float() {
            Unit::Presumed
        } else {
            Unit::Counts
        };
        // Level 1's published scale gives reflectance times the cosine of the sun's zenith.
        let is_sunlit = self.is_landsat
            && published == Some(LANDSAT_LEVEL_1)
            && !band.is_thermal()
            && self.options.sun_zenith.is_some();
        let signal_kind = if is_sunlit { SignalKind::Sunlit } else { SignalKind::Linear };
        Ok(Calibration { unit, ambiguity, ..Calibration::new(gain, bias, signal_kind, fill) })
    }

    /// For a band whose sensor has its gain, its E0, or its K1 and K2.
    fn through_radiance(
        &self,
        plane: usize,
        band: &SensorBand,
        own: Option<[f64; 2]>,
        fill: Option<f64>,
    ) -> Result<Calibration, Message> {
        let gain = (self.options.scale.or(band.gain).or(own.map(|[scale, _]| scale))).ok_or(
            "the sensor has no gain for it: give one, which is 1 if the image holds radiance",
        )?;
        let mut bias = band.bias.unwrap_or(0.0);
        if band.gain.is_none() || self.options.offset.is_some() {
            let offset = self.offset(plane, gain, own, self.sensor)?;
            bias += offset.map_or(0.0, |offset| gain * offset.counts);
        }
        let distance = || Ok(self.distance.unwrap_or(1.0));
        let calibration = radiance::calibration([gain, bias], band, distance, fill)?;
        let ambiguity = (self.distance.is_none() && !band.is_thermal()).then(|| Ambiguity {
            why: message!(
                "reflectance depends on the distance of the sun, and there is no date: give ",
                [date]
            ),
            is_common_factor: true,
        });
        Ok(Calibration { ambiguity, ..calibration })
    }

    fn bands_per_pixel(&self) -> usize {
        self.source.shape.iter().rev().nth(2).copied().unwrap_or(1)
    }

    /// `own` are the band's scale and offset in GDAL's metadata.
    fn offset(
        &self,
        plane: usize,
        scale: f64,
        own: Option<[f64; 2]>,
        sensor: Option<&Sensor>,
    ) -> Result<Option<Offset>, Message> {
        let given = |offset, name, origin: Message| {
            let counts = published::in_counts(offset, scale, name)?;
            Ok(Some(Offset { counts, origin, is_given: true }))
        };
        if let Some(offset) = self.options.offset {
            let is_fraction = offset != 0.0 && offset.abs() < 1.0 && offset.abs() != 0.5;
            if is_fraction && scale == 1.0 && !self.source.dtype.is_float() {
                return Err(message!(
                    [offset],
                    " is in counts, and {offset} looks like a value: give the ",
                    [scale],
                    " that was published with it"
                ));
            }
            return given(offset, message!([offset]), message!([offset]));
        }
        let from_file = own
            .map(|[scale, offset]| Offset::stated(offset / scale, "the file's scale and offset"));
        if from_file.as_ref().is_some_and(|offset| offset.counts != 0.0) {
            return Ok(from_file);
        }
        if sensor.is_some_and(|sensor| sensor.is_sentinel_2) {
            return Ok(self.offset_of_sentinel(plane, from_file));
        }
        match sensor.and_then(|sensor| sensor.offset) {
            Some(offset) => given(offset, "the sensor's offset".into(), "the sensor's file".into()),
            None => Ok(None),
        }
    }

    /// `from_file` is GDAL's offset of 0, if the band has a scale there.
    fn offset_of_sentinel(&self, plane: usize, from_file: Option<Offset>) -> Option<Offset> {
        // Any items about an offset came from the scene that the product was made of.
        if self.is_ours {
            return Some(Offset::stated(0.0, format!("the file's {CALIBRATION}")));
        }
        let number = |name| {
            let number = self.items.nearest(name, plane)?.trim_start_matches('N').parse().ok();
            number.filter(|number: &f64| number.is_finite())
        };
        let stated = |name| Some(Offset::stated(number(name)?, format!("the file's {name}")));
        // It is written 04.00 or N0400, and 99.99 stands for none.
        let baseline = number("PROCESSING_BASELINE")
            .map(|baseline| if baseline >= 100.0 { baseline / 100.0 } else { baseline })
            .filter(|&baseline| baseline < 99.0);
        let implied = |baseline: f64| {
            let counts = if baseline >= 4.0 { SENTINEL_OFFSET } else { 0.0 };
            Offset::stated(counts, format!("the file's processing baseline, {baseline:05.2}"))
        };
        let ruled_out = || {
            let origin = "the counts, which are too dark to have one";
            (self.too_dark > MAX_TOO_DARK).then(|| Offset::stated(0.0, origin))
        };
        (SENTINEL_OFFSET_ITEMS.into_iter().find_map(stated))
            .or(baseline.map(implied))
            .or(from_file)
            .or_else(ruled_out)
    }

    /// What is wrong with an offset of Sentinel-2's, if the counts speak against it.
    fn contradiction(&self, offset: &Offset) -> Option<Message> {
        let share = if offset.counts >= 0.0 {
            0.0
        } else if rounded(offset.counts) == SENTINEL_OFFSET {
            self.too_dark
        } else {
            self.probe.share_of_bands_below(-DARKEST * offset.counts)?
        };
        (share > MAX_TOO_DARK).then(|| {
            let (counts, percent) = (rounded(offset.counts), 100.0 * share);
            message!(
                "the offset of {counts} from ",
                &offset.origin,
                " makes {percent:.0}% of the samples clearly negative"
            )
        })
    }

    fn sentinel_ambiguity(&self, offset: Option<&Offset>) -> Option<Ambiguity> {
        let why = match offset {
            None => message!(
                "the file does not say whether Sentinel-2's counts have an offset: give ",
                [offset = -1000],
                " from processing baseline 04.00, or ",
                [offset = 0],
                " for older or harmonised data"
            ),
            Some(offset) if offset.is_given => return None,
            Some(offset) => message!(
                self.contradiction(offset)?,
                ": give ",
                [offset = 0],
                " if it was removed before the file was saved, or else ",
                [offset = rounded(offset.counts)]
            ),
        };
        Some(Ambiguity { why, is_common_factor: false })
    }

    /// Also of any other image that is given one of Landsat's scales.
    fn landsat_ambiguity(
        &self,
        plane: usize,
        band: &SensorBand,
        scale: Option<f64>,
        has_offset: bool,
    ) -> Option<Ambiguity> {
        let Some(scale) = scale else {
            let limit = if band.is_thermal() { MAX_KELVIN } else { MAX_REFLECTANCE };
            let holds_counts = !self.source.dtype.is_float()
                || self.probe.share_below(Some(plane), limit).is_some_and(|share| share < 0.5);
            let level_2 = if band.is_thermal() {
                message!([scale = 0.00341802], " ", [offset = 149])
            } else {
                message!([scale = 2.75e-5], " ", [offset = -0.2])
            };
            return (self.is_landsat && holds_counts).then(|| Ambiguity {
                why: message!(
                    "only its MTL says what Landsat's counts mean: open that, or give ",
                    [scale],
                    " and ",
                    [offset],
                    " (Level 2 of Collection 2 has ",
                    level_2,
                    ")"
                ),
                // With no sensor it is Level 2 by its names, whose reflective bands share a scale.
                is_common_factor: has_offset && self.sensor.is_none(),
            });
        };
        let published = Published::with_scale(scale)
            .filter(|&pair| pair.is_level_2() || pair == LANDSAT_LEVEL_1 && self.is_landsat)?;
        let why = if band.is_thermal() && published != SURFACE_TEMPERATURE {
            message!(
                "it is thermal, and a scale of {scale} is for reflectance: open the MTL, or for \
                 Level 2 give ",
                [scale = 0.00341802],
                " ",
                [offset = 149]
            )
        } else if has_offset {
            return None;
        } else {
            message!(
                "a scale of {scale} is Landsat's, whose counts have an offset too: give ",
                [offset = rounded(published.offset_in_counts())],
                ", or ",
                [offset = 0],
                " if it was removed"
            )
        };
        Some(Ambiguity { why, is_common_factor: false })
    }

    /// Whether the counts are scaled as those of Landsat's Level 2.
    pub fn has_level_2_scale(&self) -> bool {
        let published = self.used.as_ref().and_then(|(scale, _)| Published::with_scale(*scale));
        published.is_some_and(Published::is_level_2)
    }

    /// Notes and warnings.
    pub fn remarks(&self) -> (Vec<Message>, Vec<Message>) {
        let (mut notes, mut warnings) = (Vec::new(), Vec::new());
        match &self.used {
            None if self.is_scaled && !self.is_ours => {
                notes.push("the image holds values already: no scale or offset was applied".into());
            }
            None => {}
            Some((scale, None)) => notes.push(message!("values are count x {scale}")),
            Some((scale, Some(offset))) => {
                notes.push(message!(
                    "values are (count + offset) x {scale}, with an offset of ",
                    rounded(offset.counts).to_string(),
                    " from ",
                    &offset.origin
                ));
                if self.sensor.is_some_and(|sensor| sensor.is_sentinel_2)
                    && let Some(why) = self.contradiction(offset)
                {
                    warnings.push(message!(
                        why,
                        ": if the offset was removed before the file was saved, give ",
                        [offset = 0]
                    ));
                }
            }
        }
        (notes, warnings)
    }
}
