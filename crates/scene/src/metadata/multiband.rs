//! A scene from one image whose planes are bands.

use pellicle_runtime::Error;

use super::file::File;
use super::items::Items;
use super::naming::{self, Naming};
use super::scaling::{Family, SENTINEL_OFFSET_ITEMS, Scaling};
use super::{Band, CALIBRATION, CORRECTED, Scene};
use crate::SceneOptions;
use crate::image::Image;
use crate::mask::{Flags, Mask};
use crate::sensor::{Role, SENTINEL_2, Sensor, SensorBand, band_key};

const ALPHA: &str = "alpha";

pub(super) fn scene<'a>(source: Image<'a>, options: &SceneOptions) -> Result<Scene<'a>, Error> {
    let items = Items::of(&source.metadata);
    let given = options.sensor.as_deref().map(Sensor::open).transpose()?;
    let has_alpha = ends_in_alpha(&source, &items, given.as_ref(), options);
    let planes = source.planes() - usize::from(has_alpha);
    let named = naming::names(&source, planes, &items, options)?;
    let has_band = |key| named.iter().flatten().any(|band| band_key(&band.name) == key);
    // A picture of such a scene can keep its items, but bytes are never its counts.
    let is_sentinel = has_band("8A")
        || source.dtype.bits() > 8
            && (items.says("SPACECRAFT_NAME", "Sentinel-2")
                || items.has("PROCESSING_BASELINE")
                || SENTINEL_OFFSET_ITEMS.iter().any(|name| items.has(name)));
    let is_landsat_level_2 = named.iter().flatten().any(naming::is_landsat_level_2);
    let family = if is_landsat_level_2 {
        Family::Landsat
    } else if planes <= 16 && named.iter().flatten().any(naming::is_like_sentinel) {
        Family::Sentinel
    } else {
        Family::Unknown
    };
    let is_level_2 = is_landsat_level_2
        || ["PROCESSING_LEVEL", "PRODUCT_TYPE"].iter().any(|name| items.says(name, "2A"))
        || items.has("BOA_ADD_OFFSET")
        || has_band("SCL");
    let sensor = given.or_else(|| is_sentinel.then(|| Sensor::built_in(SENTINEL_2))?);
    let were_given = !options.band_names.is_empty();
    let matched = |sensor| Naming::of_sensor(sensor, named.as_deref(), planes, were_given);
    let Naming { bands: described, unplaced } = match sensor.as_ref().map(matched) {
        Some(Ok(naming)) => naming,
        Some(Err(why)) if options.sensor.is_some() => return Err(why),
        // Sentinel-2's counts mean the same in every band, so they need not be known.
        _ => Naming::plain(named, &items, planes),
    };

    let own: Vec<_> = (0..planes).filter(|&plane| described[plane].1).collect();
    let mut scaling = Scaling::new(&source, &own, &items, sensor.as_ref(), family, options)?;
    let mut bands = Vec::new();
    for (plane, (about, is_own)) in described.into_iter().enumerate() {
        let calibration = scaling.calibration(plane, &about, is_own);
        bands.push(Band { is_extra: !is_own, ..Band::new(about, (0, plane), calibration) });
    }
    if has_alpha {
        let is_numbered = bands[0].name() == "1" && !were_given && sensor.is_none();
        let name = if is_numbered { (planes + 1).to_string() } else { ALPHA.into() };
        let alpha = SensorBand { name, ..SensorBand::default() };
        let calibration = scaling.calibration(planes, &alpha, false);
        bands.push(Band { is_extra: true, ..Band::new(alpha, (0, planes), calibration) });
    }

    let is_level_1 = ["PROCESSING_LEVEL", "PRODUCT_TYPE"].iter().any(|name| items.says(name, "1C"))
        || items.has("RADIO_ADD_OFFSET")
        || bands.iter().any(|band| band.about.role == Some(Role::Cirrus));
    let seems_corrected = sensor.as_ref().is_some_and(|sensor| sensor.is_sentinel_2)
        && own.len() == 12
        && !is_level_1;
    let is_corrected =
        is_level_2 || scaling.has_level_2_scale() || items.says(CALIBRATION, CORRECTED);
    let (notes, warnings) = scaling.remarks();
    let quality = |(plane, band): (usize, &Band)| {
        Some(Mask { file: 0, plane, flags: Flags::named(band.name())? })
    };
    Ok(Scene {
        unplaced,
        clouds: bands.iter().enumerate().find_map(quality),
        sensor: sensor.map(|sensor| sensor.name),
        is_corrected,
        seems_corrected,
        notes,
        warnings,
        ..Scene::of(bands, vec![File::Open(source.into())], options.clone())
    })
}

/// GDAL and tifffile mark the last of four planes so by
/// default, so it is a band like the others if it has another name, or if the sensor has four.
fn ends_in_alpha(
    source: &Image,
    items: &Items,
    sensor: Option<&Sensor>,
    options: &SceneOptions,
) -> bool {
    let planes = source.planes();
    if !source.metadata.has_alpha() || source.shape.len() != 3 || source.parts() != 1 {
        return false;
    }
    let name = if options.band_names.is_empty() {
        items.of_bands("DESCRIPTION", planes)[planes - 1]
    } else {
        Some(options.band_names.get(planes - 1).map_or(ALPHA, String::as_str))
    };
    match name {
        Some(name) => name.eq_ignore_ascii_case(ALPHA),
        None => planes != 4 || sensor.is_none_or(|sensor| sensor.bands.len() != 4),
    }
}
