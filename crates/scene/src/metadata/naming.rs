//! Which of a sensor's bands each plane of an image is.

use pellicle_runtime::{Error, message};

use super::items::Items;
use crate::SceneOptions;
use crate::image::Image;
use crate::sensor::{Role, Sensor, SensorBand, band_key};

/// The data planes of an image, as bands.
pub(super) struct Naming {
    /// Each plane's band, and whether that is the sensor's.
    pub bands: Vec<(SensorBand, bool)>,
    /// The sensor's bands that the image has, but in planes that depend on how it was stacked.
    pub unplaced: Vec<SensorBand>,
}

impl Naming {
    /// With no sensor: by these names, or else by number and by GDAL's colour interpretation.
    pub fn plain(named: Option<Vec<SensorBand>>, items: &Items, planes: usize) -> Self {
        let numbered = |(plane, colour): (usize, Option<&str>)| SensorBand {
            name: (plane + 1).to_string(),
            role: colour.and_then(Role::named),
            ..SensorBand::default()
        };
        let named = named.unwrap_or_else(|| {
            items.of_bands("COLORINTERP", planes).into_iter().enumerate().map(numbered).collect()
        });
        Self { bands: named.into_iter().map(|band| (band, true)).collect(), unplaced: Vec::new() }
    }

    /// By name or role; or else by place, as far as the sensor's usual orders agree.
    pub fn of_sensor(
        sensor: &Sensor,
        named: Option<&[SensorBand]>,
        planes: usize,
        were_given: bool,
    ) -> Result<Self, Error> {
        let find = |ours: &SensorBand| {
            let by_key = |key: String| sensor.bands.iter().find(|band| band_key(&band.name) == key);
            let by_role = |role| sensor.bands.iter().find(|band| band.role == Some(role));
            by_key(band_key(&ours.name))
                .or_else(|| by_role(Role::named(&ours.name)?))
                .or_else(|| by_key(key_in_file_name(&ours.name)?))
        };
        let names: Vec<_> = sensor.bands.iter().map(|band| band.name.as_str()).collect();
        // Some programs count a stack's bands as b1 to b12, and a real one has B8A among those.
        let only_counts = |named: &[SensorBand]| {
            sensor.is_sentinel_2
                && !were_given
                && planes >= 12
                && named.iter().zip(1..).all(|(band, n)| band_key(&band.name) == n.to_string())
        };
        if let Some(named) = named
            && !only_counts(named)
            && named.iter().any(|band| find(band).is_some())
        {
            let matched = |ours: &SensorBand| match find(ours) {
                Some(band) => (band.clone(), true),
                None => (ours.clone(), false),
            };
            return Ok(Self { bands: named.iter().map(matched).collect(), unplaced: Vec::new() });
        }
        if were_given {
            return Err(Error::input(message!(
                "none of ",
                [band_names],
                " is a band of ",
                sensor.name.to_string(),
                ": use ",
                names.join(", ")
            )));
        }

        // Level 2A lacks the cirrus band.
        let is_there = |band: &&SensorBand| {
            !(sensor.is_sentinel_2 && planes == 12 && band.role == Some(Role::Cirrus))
        };
        let there: Vec<_> = sensor.bands.iter().filter(is_there).cloned().collect();
        if there.len() != planes {
            return Err(Error::input(message!(
                "the image has {planes} bands, and ",
                sensor.name.to_string(),
                " has ",
                there.len().to_string(),
                ": say which they are with ",
                [band_names],
                ", from ",
                names.join(", ")
            )));
        }
        let placed = sensor.bands_in_place.map_or(planes, |count| count.min(planes));
        let mut bands = there;
        let unplaced = bands.split_off(placed);
        bands.extend((placed..planes).map(unnamed));
        Ok(Self { bands: bands.into_iter().map(|band| (band, true)).collect(), unplaced })
    }
}

/// Not a bare number, which would be taken for one of a sensor's bands.
fn unnamed(plane: usize) -> SensorBand {
    SensorBand { name: format!("plane {}", plane + 1), ..SensorBand::default() }
}

/// Of the first `planes`: from the options, or from the file unless that only counts its bands.
pub(super) fn names(
    source: &Image,
    planes: usize,
    items: &Items,
    options: &SceneOptions,
) -> Result<Option<Vec<SensorBand>>, Error> {
    let given = &options.band_names;
    if !given.is_empty() {
        if !(planes..=source.planes()).contains(&given.len()) {
            return Err(Error::input(message!(
                [band_names],
                " has ",
                given.len().to_string(),
                " names, but the image has {planes} bands: name each"
            )));
        }
        return Ok(Some(given[..planes].iter().map(|name| described(name)).collect()));
    }
    if source.planes() != source.shape.iter().rev().nth(2).copied().unwrap_or(1)
        || source.shape.len() > 2 && source.metadata.axes(3) != ['S']
    {
        return Ok(None);
    }
    let names = items.of_bands("DESCRIPTION", planes);
    let is_count = |(plane, name): (usize, &Option<&str>)| {
        name.is_none_or(|name| {
            name.to_lowercase().starts_with("band") && band_key(name) == (plane + 1).to_string()
        })
    };
    if names.iter().enumerate().all(is_count) {
        return Ok(None);
    }
    let band = |(plane, name): (usize, Option<&str>)| name.map_or(unnamed(plane), described);
    Ok(Some(names.into_iter().enumerate().map(band).collect()))
}

/// `B4 red` has a name and a role; GDAL's `B4, central wavelength 665 nm` has just a name.
fn described(text: &str) -> SensorBand {
    let text = text.trim().replace(char::is_control, " ");
    let (first, rest) = text.split_once([' ', ',']).unwrap_or((&text, ""));
    let role = Role::named(rest.trim_matches([' ', '(', ')', '-']));
    if role.is_some() || band_key(first).starts_with(|letter: char| letter.is_ascii_digit()) {
        let role = role.or(has_prefixed_number(first, "ST_B").then_some(Role::Thermal));
        SensorBand { name: first.into(), role, ..SensorBand::default() }
    } else {
        SensorBand { role: Role::named(&text), name: text, ..SensorBand::default() }
    }
}

/// Whether it is named as in a Level 2 product of Landsat's Collection 2.
pub(super) fn is_landsat_level_2(band: &SensorBand) -> bool {
    ["SR_B", "ST_B"].iter().any(|prefix| has_prefixed_number(&band.name, prefix))
}

/// Whether it is named as Sentinel-2's files are, with a leading zero: `B04`, or `T33UUP_20230101T101411_B04_10m`.
pub(super) fn is_like_sentinel(band: &SensorBand) -> bool {
    let mut words = band.name.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.any(|word| matches!(word.as_bytes(), [b'B', b'0', b'1'..=b'9']))
}

fn has_prefixed_number(name: &str, prefix: &str) -> bool {
    let name = name.to_uppercase();
    name.split(prefix).skip(1).any(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
}

/// Stacking tools name a band after its file, such as `T33UUP_20230101T101411_B8A_20m`.
fn key_in_file_name(name: &str) -> Option<String> {
    let name = name.to_uppercase().replace("B6_VCID_2", "B62");
    let mut keys = name
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| word.starts_with('B'))
        .map(band_key)
        .filter(|key| key.starts_with(|letter: char| letter.is_ascii_digit()));
    keys.next().filter(|_| keys.next().is_none())
}
