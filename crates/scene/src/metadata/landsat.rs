//! A scene from its MTL file, with a file a band beside that.

use std::path::{Path, PathBuf};

use pellicle_raster::text::fault;
use pellicle_runtime::{Error, Message, message};
use pellicle_spectral::SignalKind;

use super::mtl::Mtl;
use super::{Absent, Band, Calibration, Scene, radiance};
use crate::image::Image;
use crate::sensor::{Sensor, SensorBand, band_key};
use crate::{Angle, SceneOptions};

pub(super) fn scene(path: &Path, options: &SceneOptions) -> Result<Scene<'static>, Error> {
    if options.scale.is_some() || options.offset.is_some() || !options.band_names.is_empty() {
        return Err(Error::input(message!(
            "an MTL file names and calibrates its bands: leave out ",
            [scale],
            ", ",
            [offset],
            " and ",
            [band_names]
        )));
    }
    let (mtl, mut options) = (Mtl::read(path)?, options.clone());
    let blame = |why: Message| fault(path, why);
    let instrument =
        ["SPACECRAFT_ID", "SENSOR_ID"].map(|key| mtl.text(key).unwrap_or_default()).join(" ");
    let sensor = match &options.sensor {
        Some(name) => Sensor::open(name)?,
        None => Sensor::of_mtl(&instrument).ok_or_else(|| {
            blame(message!(
                "{instrument:?} is not a sensor of Landsat 4 to 9: describe it with ",
                [sensor]
            ))
        })?,
    };
    if options.sun_zenith.is_none() {
        let elevation = mtl.number("SUN_ELEVATION").map_err(|why| fault(path, why))?;
        if let Some(degrees) = elevation.filter(|degrees| degrees.abs() > 90.0) {
            return Err(blame(message!(
                "SUN_ELEVATION = {degrees} is out of range: correct it, or give ",
                [sun_zenith]
            )));
        }
        options.sun_zenith = elevation.map(|degrees| Angle::Constant(90.0 - degrees));
    }
    if options.sun_azimuth.is_none() {
        options.sun_azimuth =
            mtl.number("SUN_AZIMUTH").map_err(|why| fault(path, why))?.map(Angle::Constant);
    }

    let (mut bands, mut files) = (Vec::new(), Vec::new());
    for about in sensor.bands {
        let Some(name) = mtl.text(&format!("FILE_NAME_BAND_{}", band_key(&about.name))) else {
            continue;
        };
        let path = beside(path, name);
        files.push(Image::open(&path, &options).map_err(|why| Absent { path, why: why.into() }));
        let calibration = calibration(&mtl, &about, sensor.fill, options.date.as_deref());
        bands.push(Band::new(about, (files.len() - 1, 0), calibration));
    }
    if bands.is_empty() {
        return Err(blame(message!(
            "it names no file of a band of ",
            sensor.name.to_string(),
            ": check it, and any ",
            [sensor]
        )));
    }
    let (notes, warnings) = (Vec::new(), Vec::new());
    let is_corrected = mtl.is_level_2;
    Ok(Scene {
        bands,
        unplaced: Vec::new(),
        files,
        mtl: Some(path.into()),
        sensor: Some(sensor.name),
        is_corrected,
        seems_corrected: false,
        options,
        notes,
        warnings,
    })
}

/// Never in another folder. Copying between systems can change the case of a name.
fn beside(mtl: &Path, name: &str) -> PathBuf {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let named = mtl.with_file_name(name);
    let in_another_case = || {
        let mut entries = mtl.with_file_name(".").read_dir().ok()?.flatten();
        entries
            .find(|entry| entry.file_name().eq_ignore_ascii_case(name))
            .map(|entry| mtl.with_file_name(entry.file_name()))
    };
    if named.exists() { named } else { in_another_case().unwrap_or(named) }
}

fn calibration(
    mtl: &Mtl,
    about: &SensorBand,
    fill: Option<f64>,
    date: Option<&str>,
) -> Result<Calibration, Message> {
    let key = |stem: &str| format!("{stem}_BAND_{}", band_key(&about.name));
    let line = |stem: &str| {
        let (mult, add) = (key(&format!("{stem}_MULT")), key(&format!("{stem}_ADD")));
        match mtl.needed(&mult)? {
            gain if gain > 0.0 => Ok([gain, mtl.needed(&add)?]),
            gain => Err(format!(
                "the MTL has {mult} = {gain}, so this band holds no measurement: use another"
            )),
        }
    };
    let direct = match (mtl.is_level_2, about.is_thermal()) {
        (true, true) => Some(("TEMPERATURE", SignalKind::Linear)),
        (true, false) => Some(("REFLECTANCE", SignalKind::Linear)),
        (false, false) if about.e0.is_none() || mtl.text(&key("REFLECTANCE_MULT")).is_some() => {
            Some(("REFLECTANCE", SignalKind::Sunlit))
        }
        (false, _) => None,
    };
    if let Some((stem, signal_kind)) = direct {
        let [gain, bias] = line(stem)?;
        return Ok(Calibration::new(gain, bias, signal_kind, fill));
    }

    // Old files round the gain to three decimals, which is 0.4 K in a thermal band.
    let is_rounded =
        mtl.text(&key("RADIANCE_MULT")).is_none_or(|gain| significant_digits(gain) < 5);
    let radiance = if is_rounded && mtl.text(&key("RADIANCE_MAXIMUM")).is_some() {
        let [low, high] =
            ["RADIANCE_MINIMUM", "RADIANCE_MAXIMUM"].map(|stem| mtl.needed(&key(stem)));
        let [min_count, max_count] =
            ["QUANTIZE_CAL_MIN", "QUANTIZE_CAL_MAX"].map(|stem| mtl.needed(&key(stem)));
        let (low, high, min_count, max_count) = (low?, high?, min_count?, max_count?);
        if low >= high || min_count >= max_count {
            return Err(
                "its limits in the MTL leave no range, so it holds no measurement: use another"
                    .into(),
            );
        }
        let gain = (high - low) / (max_count - min_count);
        [gain, low - gain * min_count]
    } else {
        line("RADIANCE")?
    };
    let [k1, k2] = ["K1_CONSTANT", "K2_CONSTANT"]
        .map(|stem| mtl.number(&key(stem)).map(|k| k.filter(|&k| k > 0.0)));
    let about = SensorBand { k1: k1?.or(about.k1), k2: k2?.or(about.k2), ..about.clone() };
    let distance = || match (date, mtl.number("EARTH_SUN_DISTANCE")?) {
        (None, Some(distance @ 0.9..1.1)) => Ok(distance),
        _ => Ok(radiance::distance_on(
            date.or(mtl.text("DATE_ACQUIRED"))
                .ok_or(message!("the MTL lacks DATE_ACQUIRED: give ", [date]))?,
        )?),
    };
    radiance::calibration(radiance, &about, distance, fill)
}

fn significant_digits(number: &str) -> usize {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.trim_start_matches(['+', '0', '.']).chars().filter(char::is_ascii_digit).count()
}
