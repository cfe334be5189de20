//! What the counts of a multiband image mean: by the options, or else its metadata, or else its sensor.

use pellicle_spectral::Law;

use super::multiband::Items;
use super::{CALIBRATION, Calibration, Unit, radiance};
use crate::Error;
use crate::spectral::SceneOptions;
use crate::spectral::image::Image;
use crate::spectral::sensor::{Sensor, SensorBand};

/// Sentinel-2 adds this to its counts from processing baseline 04.00.
const SENTINEL_OFFSET: f64 = -1000.0;
/// Of the part that is looked at.
const PROBED_SIDE: usize = 256;
const PROBED_BANDS: usize = 13;
/// Floats that are all below this are reflectance already.
const BRIGHTEST: f32 = 10.0;

pub(super) struct Scaling<'s> {
    source: &'s Image<'s>,
    items: &'s Items,
    sensor: Option<&'s Sensor>,
    options: &'s SceneOptions,
    /// Some valid counts, if the sensor has a scale.
    probed: Vec<f32>,
    /// The sensor's calibration was applied before the file was saved.
    is_scaled: bool,
    distance: Option<f64>,
    /// For the first band that has a scale: that, its offset, and where the offset is from.
    used: Option<(f64, f64, Option<String>)>,
    lacks_date: bool,
}

impl<'s> Scaling<'s> {
    /// The `planes` are the sensor's own.
    pub fn new(
        source: &'s Image<'s>,
        planes: &[usize],
        items: &'s Items,
        sensor: Option<&'s Sensor>,
        options: &'s SceneOptions,
    ) -> Result<Self, Error> {
        let has_scale = sensor.is_some_and(|sensor| sensor.scale.is_some());
        let probed = if has_scale {
            probe(source, &planes[..planes.len().min(PROBED_BANDS)])?
        } else {
            Vec::new()
        };
        let is_scaled = source.dtype.is_float()
            && (items.get(CALIBRATION, None).is_some()
                || has_scale && probed.iter().all(|value| value.abs() < BRIGHTEST));
        if is_scaled
            && options.scale.is_none()
            && options.offset.is_some_and(|offset| offset != 0.0)
        {
            return Err(Error::input(
                "the image holds values, not counts, so --offset would be applied twice: leave it out, or give --scale too",
            ));
        }
        let distance = options.date.as_deref().and_then(|date| radiance::distance_on(date).ok());
        Ok(Self {
            source,
            items,
            sensor,
            options,
            probed,
            is_scaled,
            distance,
            used: None,
            lacks_date: false,
        })
    }

    pub fn calibration(
        &mut self,
        plane: usize,
        band: &SensorBand,
        is_own: bool,
    ) -> Result<Calibration, String> {
        let sensor = self.sensor.filter(|_| is_own && !self.is_scaled);
        let (fill, is_float) =
            (sensor.and_then(|sensor| sensor.fill), self.source.dtype.is_float());
        let own = self
            .source
            .metadata
            .scaling(plane / self.source.parts() % self.bands_a_pixel())
            .filter(|_| !self.source.dtype.is_complex());
        let scale = (self.options.scale)
            .or(own.map(|[scale, _]| scale).filter(|&scale| scale != 1.0))
            .or(sensor.and_then(|sensor| sensor.scale));
        // Landsat's constants are for its MTL, without which an image of it must be scaled already.
        let is_landsat = sensor.is_some_and(Sensor::is_landsat);
        if is_landsat && scale.is_none() && !is_float {
            return Err("only its MTL says what Landsat's counts mean: open that, or give --scale and --offset".into());
        }
        let from_file = own
            .filter(|[_, offset]| *offset != 0.0)
            .map(|[scale, offset]| (offset / scale, "the file's scale and offset".into()));
        let offset = (self.options.offset.map(|offset| (offset, "--offset".into())))
            .or(from_file)
            .or_else(|| {
                self.of_sentinel(plane)
                    .filter(|_| sensor.is_some_and(|sensor| sensor.is_sentinel_2))
            })
            .or_else(|| Some((sensor?.offset?, "the sensor's file".into())));
        let (offset, origin) =
            offset.map_or((0.0, None), |(offset, origin)| (offset, Some(origin)));
        if sensor.is_some() && !is_landsat && (band.gain.or(band.e0).or(band.k1)).is_some() {
            let gain = (self.options.scale.or(band.gain).or(own.map(|[scale, _]| scale))).ok_or(
                "the sensor has no gain for it: give one, which is 1 if the image holds radiance",
            )?;
            let is_offset = band.gain.is_none() || self.options.offset.is_some();
            let bias = band.bias.unwrap_or(0.0) + if is_offset { gain * offset } else { 0.0 };
            self.lacks_date |= self.distance.is_none() && !band.is_thermal();
            return radiance::calibration(
                [gain, bias],
                band,
                || Ok(self.distance.unwrap_or(1.0)),
                fill,
            );
        }
        if is_own && self.used.is_none() && (scale.is_some() || origin.is_some()) {
            self.used = Some((scale.unwrap_or(1.0), offset, origin));
        }
        let gain = scale.unwrap_or(1.0);
        let unit = match () {
            _ if scale.is_some() || self.is_scaled => Unit::Known,
            _ if is_float => Unit::Presumed,
            _ => Unit::Counts,
        };
        Ok(Calibration { unit, ..Calibration::new(gain, gain * offset, Law::Linear, fill) })
    }

    fn bands_a_pixel(&self) -> usize {
        self.source.shape.iter().rev().nth(2).copied().unwrap_or(1)
    }

    fn of_sentinel(&self, plane: usize) -> Option<(f64, String)> {
        let number =
            |name| self.items.get(name, Some(plane))?.trim_start_matches('N').parse::<f64>().ok();
        let stated = |name| {
            Some((number(name).filter(|offset| offset.is_finite())?, format!("the file's {name}")))
        };
        // It is written 04.00, or N0400.
        let baseline = number("PROCESSING_BASELINE")
            .map(|baseline| if baseline >= 100.0 { baseline / 100.0 } else { baseline });
        let implied = |baseline: f64| {
            (
                if baseline >= 4.0 { SENTINEL_OFFSET } else { 0.0 },
                format!("the file's processing baseline, {baseline:05.2}"),
            )
        };
        stated("BOA_ADD_OFFSET").or_else(|| stated("RADIO_ADD_OFFSET")).or(baseline.map(implied))
    }

    /// Notes and warnings.
    pub fn remarks(self) -> (Vec<String>, Vec<String>) {
        let (mut notes, mut warnings) = (Vec::new(), Vec::new());
        if self.lacks_date {
            warnings.push("with no --date the sun is at its mean distance, which is up to 3.4% wrong in reflectance".into());
        }
        let is_sentinel = self.sensor.is_some_and(|sensor| sensor.is_sentinel_2);
        // Noise takes dark water a little below the offset.
        let share_below = |count: f64| {
            self.probed.iter().filter(|&&one| f64::from(one) < 0.9 * count).count() as f64
                / self.probed.len() as f64
        };
        match self.used {
            None if self.is_scaled && self.items.get(CALIBRATION, None).is_none() => notes
                .push("the image holds reflectance already: no scale or offset was applied".into()),
            None => {}
            Some((scale, _, None)) if is_sentinel => {
                let looks = if share_below(-SENTINEL_OFFSET) < 1e-3 {
                    ", and its darkest pixels look as if it has one"
                } else {
                    ""
                };
                warnings.push(format!(
                    "values are count x {scale}, with an offset of 0: the file does not state one{looks}. From processing \
                     baseline 04.00, give --offset -1000; else --offset 0"
                ));
            }
            Some((scale, _, None)) => notes.push(format!("values are count x {scale}")),
            Some((scale, offset, Some(origin))) => {
                let offset = (offset * 1e6).round() / 1e6;
                notes.push(format!("values are (count + offset) x {scale}, with an offset of {offset} from {origin}"));
                if is_sentinel && share_below(-offset) > 0.05 {
                    warnings.push(format!(
                        "{:.0}% of the counts looked at come out as negative reflectance: if the offset was removed \
                         before the file was saved, give --offset 0",
                        100.0 * share_below(-offset)
                    ));
                }
            }
        }
        (notes, warnings)
    }
}

/// From a square in the middle; or if that is empty, from the first rows of one band that are not.
fn probe(source: &Image, planes: &[usize]) -> Result<Vec<f32>, Error> {
    let middle = |length: usize| {
        let start = length.saturating_sub(PROBED_SIDE) / 2;
        start..length.min(start + PROBED_SIDE)
    };
    let ((height, width), nodata) = (source.size, source.fill(planes[0]));
    let slab = |top| (&planes[..1], top..height.min(top + PROBED_SIDE), 0..width);
    let slabs = (0..height).step_by(PROBED_SIDE).map(slab);
    for (planes, rows, columns) in
        [(planes, middle(height), middle(width))].into_iter().chain(slabs)
    {
        let bands = source.read(planes, rows.clone(), columns.clone())?;
        let places = ndarray::indices((bands.len(), rows.len(), columns.len())).into_iter();
        let counts = places.map(|(band, row, column)| bands[band].get(row, column));
        let is_valid = |&count: &f32| {
            count.is_finite() && count != 0.0 && nodata.is_none_or(|nodata| nodata as f32 != count)
        };
        let valid = Vec::from_iter(counts.filter(is_valid));
        if !valid.is_empty() {
            return Ok(valid);
        }
    }
    Ok(Vec::new())
}
