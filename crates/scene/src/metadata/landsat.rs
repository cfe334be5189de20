//! A scene from its MTL file, with a file a band beside that.

use pellicle_raster::text::fault;
use pellicle_runtime::{Error, Message, message, with};
use pellicle_spectral::SignalKind;

use super::mtl::Mtl;
use super::package::Package;
use super::{Band, Calibration, Scene, radiance};
use crate::mask::{Flags, Mask};
use crate::sensor::{Sensor, SensorBand, band_key};
use crate::{Angle, SceneOptions};

pub(super) fn scene(package: &Package, options: &SceneOptions) -> Result<Scene<'static>, Error> {
    let (mtl, path, mut options) =
        (Mtl::read(package)?, &package.path_of(&package.name()), options.clone());
    let blame = |why: Message| fault(path, why);
    let instrument =
        ["SPACECRAFT_ID", "SENSOR_ID"].map(|key| mtl.text(key).unwrap_or_default()).join(" ");
    let sensor = match &options.sensor {
        Some(name) => Sensor::open(name)?,
        None => Sensor::of_mtl(&instrument).ok_or_else(|| {
            blame(message!(
                "{instrument:?} is not a sensor of Landsat 1 to 9: describe it with ",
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
        files.push(package.file(beside(name), &options));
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
    // Before Collection 1, the bits of BQA meant other things.
    let is_first = mtl.number("COLLECTION_NUMBER") == Ok(Some(1.0));
    let quality = (mtl.text("FILE_NAME_QUALITY_L1_PIXEL").zip(Some(Flags::QaPixel)))
        .or(mtl.text("FILE_NAME_BAND_QUALITY").zip(is_first.then_some(Flags::Bqa)));
    let clouds = quality.map(|(name, flags)| {
        files.push(package.file(beside(name), &with!(options.clone(), nodata: None)));
        Mask { file: files.len() - 1, plane: 0, flags }
    });
    Ok(Scene {
        clouds,
        ..Scene::of_product(package, sensor.name, (bands, files), mtl.is_level_2, options)
    })
}

/// Never in another folder.
fn beside(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or_default()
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
