//! What the page says of a file: its sliders, its bands, their units and its coordinates.

use pellicle_runtime::Error;
use pellicle_scene::ColourMap;
use pellicle_scene::metadata::{Band, CALIBRATION, Unit};
use serde::Serialize;

use super::Layer;
use super::presets::{self, Preset, can_show, is_radians};

/// With more bands than this, none is tried before it is picked.
const MAX_TRIED: usize = 32;

/// The planes of a file are numbered by its sliders, the first the slowest, and then by its bands.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    name: String,
    /// Its sensor, or its type.
    kind: String,
    rows: usize,
    columns: usize,
    /// The name and the length of each.
    sliders: Vec<(&'static str, usize)>,
    /// Of the planes, if it is a time series.
    dates: Vec<String>,
    unit: String,
    bands: Vec<String>,
    /// What each band's values are, with their unit.
    quantities: Vec<String>,
    /// The bands that cannot be shown, and those that have no Rayleigh correction.
    unusable: Vec<usize>,
    uncorrectable: Vec<usize>,
    /// The first is shown first.
    presets: Vec<Preset>,
    maps: &'static [&'static str],
    can_correct: bool,
    /// The coordinate system, and the names of its axes.
    system: Option<String>,
    axes: [String; 2],
}

impl Description {
    /// The bands of the first picture, if it is of means and is not one plane of many.
    pub(super) fn first_means(&self) -> Option<&[usize]> {
        let first = &self.presets[0];
        (first.map.as_deref() != Some("cyclic") && self.dates.is_empty()).then_some(&first.bands)
    }
}

fn last_letter(layer: &Layer) -> Option<char> {
    layer.grid().metadata.axes(layer.grid().shape.len()).last().copied()
}

/// The letter and the length of each axis that has a slider, and the number of bands.
pub(super) fn axes(layer: &Layer) -> (Vec<(char, usize)>, usize) {
    let (scene, grid) = (&layer.scene, layer.grid());
    let letters = grid.metadata.axes(grid.shape.len());
    let mut axes = Vec::from_iter(letters.into_iter().zip(grid.shape.iter().copied()));
    if grid.dtype.is_complex() {
        (axes, 2)
    } else if !layer.dates.is_empty() {
        (vec![('D', layer.dates.len())], 1)
    } else if scene.sensor.is_some()
        || !scene.options.band_names.is_empty()
        || grid.metadata.has_amplitude_band()
    {
        (Vec::new(), scene.bands.len())
    } else {
        let bands =
            axes.pop_if(|(letter, _)| matches!(letter, 'S' | 'C')).map_or(1, |(_, length)| length);
        (axes, bands)
    }
}

/// The name of one of `count` bands, and that of its quantity.
fn names(layer: &Layer, place: usize, count: usize, is_phase: bool) -> [String; 2] {
    let (band, grid): (&Band, _) = (&layer.scene.bands[place], layer.grid());
    let has_amplitude = grid.metadata.has_amplitude_band();
    let name = match band.label() {
        _ if grid.dtype.is_complex() => ["phase", "amplitude"][place].into(),
        _ if has_amplitude => {
            ["amplitude", if is_phase { "phase" } else { "values" }][place.min(1)].into()
        }
        _ if !layer.dates.is_empty() => "Value".into(),
        label if band.why_uncalibrated().is_some() => {
            return [label.clone() + " (counts)", label + " (counts)"];
        }
        label if band.about.is_thermal() => {
            return [format!("{label} (K)"), format!("{label} temperature (K)")];
        }
        label if label != (place + 1).to_string() => label,
        _ if count == 1 => if is_phase { "Phase" } else { "Value" }.into(),
        _ if grid.metadata.is_colour() && place < 4 => {
            ["red", "green", "blue", "alpha"][place].into()
        }
        label => {
            format!("{} {label}", if last_letter(layer) == Some('C') { "Channel" } else { "Band" })
        }
    };
    let is_light = layer.scene.sensor.is_some()
        || band.about.role.is_some() && grid.metadata.item(CALIBRATION, None).is_some();
    let quantity =
        match grid.metadata.item("UNITTYPE", Some(band.plane)).filter(|unit| !unit.is_empty()) {
            _ if is_phase && name != "amplitude" => format!("{name} (rad)"),
            Some(unit) if name != "amplitude" => format!("{name} ({unit})"),
            _ if is_light && band.unit() != Unit::Counts && !band.is_extra => {
                format!("{name} reflectance")
            }
            _ => name.clone(),
        };
    [name, quantity]
}

pub(super) fn of(layer: &Layer, map: Option<ColourMap>) -> Result<Description, Error> {
    let (scene, grid, (sliders, count)) = (&layer.scene, layer.grid(), axes(layer));
    let has_one = count == 1 || grid.dtype.is_complex() || grid.metadata.has_amplitude_band();
    let is_phase = has_one
        && scene.sensor.is_none()
        && is_radians(layer, usize::from(grid.metadata.has_amplitude_band()))?;
    let (bands, quantities) =
        (0..count).map(|place| names(layer, place, count, is_phase).into()).unzip();
    let slider = |(letter, length)| match letter {
        'T' => ("Time", length),
        'D' => ("Date", length),
        'Z' => ("Depth", length),
        'C' | 'S' => ("Channel", length),
        _ => ("Plane", length),
    };
    let tried = || 0..if count <= MAX_TRIED { count } else { 0 };
    let uncorrectable = Vec::from_iter((0..count).filter(|&band| {
        let about = &scene.bands[band].about;
        about.is_thermal() || about.wavelength.or(about.tau_r).is_none()
    }));
    let corrected =
        (0..count).find(|band| !uncorrectable.contains(band) && !scene.is_missing(*band));
    let system = grid.metadata.system_name();
    let axes = match &system {
        Some((_, is_geographic, unit)) => {
            let unit = match unit.as_deref() {
                Some("metre" | "Meter") => " (m)".into(),
                Some(other) => format!(" ({other})"),
                None => String::new(),
            };
            (if *is_geographic { ["Longitude", "Latitude"] } else { ["Easting", "Northing"] })
                .map(|name| format!("{name}{unit}"))
        }
        None => ["x", "y"].map(Into::into),
    };
    let unknown = || grid.metadata.transform().map(|_| "unknown coordinate system".into());
    Ok(Description {
        name: layer.name.clone(),
        kind: scene.sensor.clone().unwrap_or(grid.dtype.to_string()),
        rows: grid.size.0,
        columns: grid.size.1,
        sliders: sliders.into_iter().map(slider).collect(),
        dates: layer.dates.clone(),
        unit: grid.metadata.item("UNITTYPE", Some(0)).unwrap_or_default().into(),
        bands,
        quantities,
        unusable: tried().filter(|&band| !can_show(layer, &[band], false)).collect(),
        uncorrectable,
        presets: presets::of(layer, count, last_letter(layer) == Some('C'), map)?,
        maps: ColourMap::NAMES,
        can_correct: corrected.is_some_and(|band| can_show(layer, &[band], true)),
        system: system.map(|(name, ..)| name).or_else(unknown),
        axes,
    })
}
