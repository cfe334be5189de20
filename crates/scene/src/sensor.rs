//! What is known of an instrument's bands. Ours and a user's are the same kind of TOML file.

use std::ops::RangeInclusive;
use std::path::Path;

use pellicle_raster::text;
use pellicle_raster::text::fault;
use pellicle_runtime::{Error, message};
use serde::{Deserialize, Deserializer};

const MAX_BYTES: u64 = 1 << 20;
pub(crate) const SENTINEL_2: &str = "sentinel2";
const BUILT_IN: [(&str, &str); 10] = [
    ("landsat1", include_str!("sensors/landsat1.toml")),
    ("landsat2", include_str!("sensors/landsat1.toml")),
    ("landsat3", include_str!("sensors/landsat1.toml")),
    ("landsat4", include_str!("sensors/landsat4.toml")),
    ("landsat5", include_str!("sensors/landsat5.toml")),
    ("landsat7", include_str!("sensors/landsat7.toml")),
    ("landsat8", include_str!("sensors/landsat8.toml")),
    ("landsat9", include_str!("sensors/landsat8.toml")),
    ("mss", include_str!("sensors/mss.toml")),
    (SENTINEL_2, include_str!("sensors/sentinel2.toml")),
];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sensor {
    #[serde(default)]
    pub name: String,
    /// Each `SPACECRAFT_ID` and `SENSOR_ID` that means it.
    #[serde(default)]
    mtl: Vec<String>,
    /// How many bands, from the first, have the same place in every usual stack; by default all.
    pub bands_in_place: Option<usize>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub fill: Option<f64>,
    #[serde(default, rename = "band")]
    pub bands: Vec<SensorBand>,
    #[serde(skip)]
    pub is_sentinel_2: bool,
}

/// What is known of one band. The fields are the keys of a `[[band]]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SensorBand {
    /// Such as `4` or `B8A`.
    #[serde(deserialize_with = "text_or_number")]
    pub name: String,
    /// What it sees.
    pub role: Option<Role>,
    /// In micrometres.
    pub wavelength: Option<f64>,
    /// The sun's irradiance above the atmosphere.
    #[serde(alias = "E0")]
    pub e0: Option<f64>,
    /// Radiance is gain x count + bias.
    pub gain: Option<f64>,
    /// See `gain`.
    pub bias: Option<f64>,
    /// The optical depth of Rayleigh scattering.
    pub tau_r: Option<f64>,
    /// The optical depth of ozone.
    pub tau_g: Option<f64>,
    /// The first constant of Planck's law, for a thermal band.
    #[serde(alias = "K1")]
    pub k1: Option<f64>,
    /// The second.
    #[serde(alias = "K2")]
    pub k2: Option<f64>,
}

/// The part of the spectrum that a band sees.
#[expect(missing_docs, reason = "these are the usual names of the bands")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Role {
    Coastal,
    Blue,
    Green,
    Red,
    Nir,
    Swir1,
    Swir2,
    Pan,
    Cirrus,
    Thermal,
}

impl Role {
    pub(crate) fn named(name: &str) -> Option<Self> {
        use Role::*;
        let all = [Coastal, Blue, Green, Red, Nir, Swir1, Swir2, Pan, Cirrus, Thermal];
        all.into_iter().find(|role| role.name().eq_ignore_ascii_case(name.trim()))
    }

    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl TryFrom<String> for Role {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::named(&name).ok_or(
            "a role is coastal, blue, green, red, nir, swir1, swir2, pan, cirrus or thermal, or is left out",
        )
    }
}

fn text_or_number<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    match toml::Value::deserialize(from)? {
        toml::Value::String(text) => Ok(text.trim().into()),
        toml::Value::Integer(number) => Ok(number.to_string()),
        _ => Err(serde::de::Error::custom("a band's name is text or a whole number")),
    }
}

/// One spelling for `4`, `B04`, `SR_B4` and `Band 4`.
pub fn band_key(name: &str) -> String {
    let name = name.trim().to_uppercase();
    let numbered = |prefix| {
        let rest = name.strip_prefix(prefix)?.trim_start_matches([' ', '_']);
        let rest =
            Some(rest).filter(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))?;
        Some(rest.strip_prefix('0').filter(|rest| !rest.is_empty()).unwrap_or(rest).to_owned())
    };
    ["", "B", "BAND", "SR_B", "ST_B"].into_iter().find_map(numbered).unwrap_or(name)
}

/// Letters and digits alone, in one case.
fn plain(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

impl Sensor {
    /// Loads a built-in sensor by its name, or else reads a sensor file.
    pub fn open(name: &Path) -> Result<Self, Error> {
        let is_word = name.extension().is_none() && name.components().count() == 1;
        if let Some(sensor) = Self::built_in(&plain(&name.to_string_lossy())).filter(|_| is_word) {
            return Ok(sensor);
        }
        if !name.exists() {
            let ours = BUILT_IN.map(|(name, _)| name).join(", ");
            return Err(Error::input(message!(
                [sensor = name],
                " is neither a file nor one of {ours}"
            )));
        }
        let text =
            text::read(name, MAX_BYTES, "it is not a sensor file: give a TOML file of bands")?;
        let mut sensor = Self::parse(&text).map_err(|why| fault(name, why))?;
        if sensor.name.is_empty() {
            sensor.name = name.file_stem().unwrap_or_default().to_string_lossy().into();
        }
        Ok(sensor)
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let (_, text) = BUILT_IN.iter().find(|(ours, _)| *ours == name)?;
        Some(Self {
            is_sentinel_2: name == SENTINEL_2,
            ..Self::parse(text).expect("ours are valid")
        })
    }

    pub fn of_mtl(spacecraft_and_sensor: &str) -> Option<Self> {
        let wanted = plain(spacecraft_and_sensor);
        let mut all = BUILT_IN.iter().filter_map(|(name, _)| Self::built_in(name));
        all.find(|sensor| sensor.mtl.iter().any(|one| plain(one) == wanted))
    }

    pub fn is_landsat(&self) -> bool {
        !self.mtl.is_empty()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let remedy = |line: &str, why: &str| match line.split('=').next().unwrap_or_default().trim()
        {
            "scale" | "offset" | "fill" | "bands_in_place" if why.starts_with("unknown field") => {
                "put it above the first [[band]]"
            }
            _ if line.starts_with("[band") && !why.starts_with("missing") => {
                "start each band with [[band]]"
            }
            _ if line.contains(',') && !line.contains(['{', '"']) => "write decimals with a point",
            _ => "see `pellicle spectral --help` for an example",
        };
        let mut sensor: Self = text::toml(text, remedy)?;
        if sensor.bands.is_empty() {
            return Err("it has no bands: start each with [[band]]".into());
        }
        check("scale", sensor.scale, 1e-12..=1e12, "")?;
        check("offset", sensor.offset, -1e12..=1e12, " counts")?;
        let mut keys = std::collections::HashSet::new();
        for band in &mut sensor.bands {
            band.check().map_err(|why| format!("band {:?}: {why}", band.name))?;
            band.role = band.role.or(band.k1.map(|_| Role::Thermal)).or(Role::named(&band.name));
            if !keys.insert(band_key(&band.name)) {
                return Err(format!("two bands are named {:?}: give each its own name", band.name));
            }
        }
        Ok(sensor)
    }
}

fn check(
    key: &str,
    value: Option<f64>,
    range: RangeInclusive<f64>,
    unit: &str,
) -> Result<(), String> {
    match value.filter(|value| !range.contains(value)) {
        Some(value) => Err(format!(
            "{key} = {value} is out of range: use {:?} to {:?}{unit}",
            range.start(),
            range.end()
        )),
        None => Ok(()),
    }
}

impl SensorBand {
    fn check(&self) -> Result<(), String> {
        check("wavelength", self.wavelength, 0.3..=20.0, " micrometres")?;
        check("e0", self.e0, 1e-6..=1e6, "")?;
        check("gain", self.gain, 1e-12..=1e12, "")?;
        check("bias", self.bias, -1e12..=1e12, "")?;
        check("tau_r", self.tau_r, 0.0..=1.5, "")?;
        check("tau_g", self.tau_g, 0.0..=1.5, "")?;
        check("k1", self.k1, 1e-6..=1e9, "")?;
        check("k2", self.k2, 1e-6..=1e9, "")?;
        match self {
            _ if self.k1.is_some() != self.k2.is_some() => Err("give both k1 and k2".into()),
            Self { bias: Some(_), gain: None, .. } => {
                Err("it has a bias: give its gain too".into())
            }
            _ => Ok(()),
        }
    }

    /// Whether it measures emitted heat.
    pub fn is_thermal(&self) -> bool {
        self.role == Some(Role::Thermal)
    }
}
