//! A scene from one image: which of a sensor's bands each plane is.

use std::path::Path;

use super::scaling::Scaling;
use super::{Band, CALIBRATION, CORRECTED, Scene};
use crate::Error;
use crate::spectral::SceneOptions;
use crate::spectral::image::Image;
use crate::spectral::sensor::{Role, SENTINEL_2, Sensor, SensorBand, band_key};

/// GDAL's items: a name, the band if it is about one, and the text.
pub(super) struct Items(Vec<(String, Option<usize>, String)>);

impl Items {
    /// Of a band, or else of the file.
    pub fn get(&self, name: &str, band: Option<usize>) -> Option<&str> {
        let of =
            |band| self.0.iter().find(|item| item.1 == band && item.0.eq_ignore_ascii_case(name));
        of(band).or_else(|| of(None)).map(|item| item.2.as_str())
    }

    fn says(&self, name: &str, word: &str) -> bool {
        self.get(name, None).is_some_and(|text| text.to_uppercase().contains(word))
    }
}

pub(super) fn scene<'a>(source: Image<'a>, options: &SceneOptions) -> Result<Scene<'a>, Error> {
    let items = Items(source.metadata.items());
    let named = names(&source, &items, options)?;
    let is_sentinel = named.iter().flatten().any(|band| band_key(&band.name) == "8A")
        || items.says("SPACECRAFT_NAME", "SENTINEL-2")
        || ["BOA_ADD_OFFSET", "RADIO_ADD_OFFSET", "PROCESSING_BASELINE"]
            .iter()
            .any(|name| items.get(name, Some(0)).is_some());
    let sensor = match &options.sensor {
        Some(name) => Some(Sensor::open(name)?),
        None => Sensor::built_in(SENTINEL_2).filter(|_| is_sentinel),
    };
    let numbered =
        |plane: usize| SensorBand { name: (plane + 1).to_string(), ..SensorBand::default() };
    let matched =
        |sensor| of_sensor(sensor, named.clone(), source.planes(), !options.band_names.is_empty());
    let described: Vec<(SensorBand, bool)> = match sensor.as_ref().map(matched) {
        Some(Ok(described)) => described,
        Some(Err(why)) if options.sensor.is_some() => return Err(why),
        // Sentinel-2's counts mean the same in every band, so they need not be known.
        _ => {
            let named = named.unwrap_or_else(|| (0..source.planes()).map(numbered).collect());
            named.into_iter().map(|band| (band, true)).collect()
        }
    };

    let own = Vec::from_iter((0..described.len()).filter(|&plane| described[plane].1));
    let mut scaling = Scaling::new(&source, &own, &items, sensor.as_ref(), options)?;
    let band = |(plane, (about, is_own)): (usize, (SensorBand, bool))| {
        let calibration = scaling.calibration(plane, &about, is_own);
        let is_alpha = source.metadata.has_alpha() && plane + 1 == source.planes();
        Band { is_extra: !is_own || is_alpha, ..Band::new(about, (0, plane), calibration) }
    };
    let bands = described.into_iter().enumerate().map(band).collect();
    let (notes, mut warnings) = scaling.remarks();
    warnings.extend(source.path.as_deref().and_then(unread_sidecar));
    let seems_corrected =
        sensor.as_ref().is_some_and(|sensor| sensor.is_sentinel_2) && own.len() == 12;
    let is_corrected = items.says("PROCESSING_LEVEL", "2A")
        || items.says("PRODUCT_TYPE", "2A")
        || items.get("BOA_ADD_OFFSET", Some(0)).is_some()
        || items.get(CALIBRATION, None) == Some(CORRECTED);
    let (sensor, options) = (sensor.map(|sensor| sensor.name), options.clone());
    Ok(Scene {
        bands,
        files: vec![Ok(source)],
        mtl: None,
        sensor,
        is_corrected,
        seems_corrected,
        options,
        notes,
        warnings,
    })
}

/// GDAL keeps there what it could not write into the image. Most have only statistics.
fn unread_sidecar(image: &Path) -> Option<String> {
    let sidecar = image.with_added_extension("aux.xml");
    let text = crate::text::read(&sidecar, 1 << 24, "").ok()?;
    ["<Scale>", "<Offset>", "<NoDataValue", "<Description>"].iter().any(|tag| text.contains(tag)).then(|| {
        format!("the names, scale, offset or nodata in {sidecar:?} were not used: gdal_translate puts them into a copy of the image")
    })
}

/// From the options, or from the file unless that only counts its bands.
fn names(
    source: &Image,
    items: &Items,
    options: &SceneOptions,
) -> Result<Option<Vec<SensorBand>>, Error> {
    let (given, planes) = (&options.band_names, source.planes());
    if !given.is_empty() && given.len() != planes {
        return Err(Error::input(format!(
            "--band-names has {} names, but the image has {planes} bands: name each",
            given.len()
        )));
    }
    if !given.is_empty() {
        return Ok(Some(given.iter().map(|name| described(name)).collect()));
    }
    let own = |plane| {
        items
            .get("DESCRIPTION", Some(plane))
            .filter(|_| source.shape.len() == 2 || source.metadata.axes(3) == ['S'])
    };
    let is_count = |plane: usize, name: &str| {
        name.to_lowercase().starts_with("band") && band_key(name) == (plane + 1).to_string()
    };
    let Some(names) = (0..planes).map(own).collect::<Option<Vec<_>>>() else { return Ok(None) };
    let only_counts = names.iter().enumerate().all(|(plane, name)| is_count(plane, name));
    Ok((!only_counts).then(|| names.into_iter().map(described).collect()))
}

/// `B4 red` has a name and a role; GDAL's `B4, central wavelength 665 nm` has just a name.
fn described(text: &str) -> SensorBand {
    let text = text.trim().replace(char::is_control, " ");
    let (first, rest) = text.split_once([' ', ',']).unwrap_or((&text, ""));
    let role = Role::named(rest.trim_matches([' ', '(', ')', '-']));
    match role.is_some() || band_key(first).starts_with(|letter: char| letter.is_ascii_digit()) {
        true => SensorBand { name: first.into(), role, ..SensorBand::default() },
        false => SensorBand { role: Role::named(&text), name: text, ..SensorBand::default() },
    }
}

/// Each plane's band, and whether that is the sensor's.
fn of_sensor(
    sensor: &Sensor,
    named: Option<Vec<SensorBand>>,
    planes: usize,
    were_given: bool,
) -> Result<Vec<(SensorBand, bool)>, Error> {
    let find = |ours: &SensorBand| {
        let by_name = sensor.bands.iter().find(|band| band_key(&band.name) == band_key(&ours.name));
        by_name.or_else(|| {
            sensor
                .bands
                .iter()
                .find(|band| band.role.is_some() && band.role == Role::named(&ours.name))
        })
    };
    let all = || Vec::from_iter(sensor.bands.iter().map(|band| band.name.as_str())).join(", ");
    if let Some(named) = named.filter(|named| named.iter().any(|band| find(band).is_some())) {
        return Ok(named
            .into_iter()
            .map(|ours| find(&ours).map_or((ours, false), |band| (band.clone(), true)))
            .collect());
    }
    if were_given {
        return Err(Error::input(format!(
            "none of --band-names is a band of {}: use {}",
            sensor.name,
            all()
        )));
    }
    // Level 2A lacks the cirrus band.
    let is_there = |band: &&SensorBand| {
        !(sensor.is_sentinel_2 && planes == 12 && band.role == Some(Role::Cirrus))
    };
    let bands =
        Vec::from_iter(sensor.bands.iter().filter(is_there).map(|band| (band.clone(), true)));
    if bands.len() != planes {
        return Err(Error::input(format!(
            "the image has {planes} bands, and {} has {}: say which they are with --band-names, from {}",
            sensor.name,
            bands.len(),
            all()
        )));
    }
    Ok(bands)
}
