//! What the page offers for a file: its sliders, its bands, and ways to show them.

use std::f32::consts::{PI, TAU};

use pellicle_raster::Dtype;
use pellicle_runtime::{Error, with};
use pellicle_scene::colouring::usual_map;
use pellicle_scene::metadata::Band;
use pellicle_scene::mosaic::step_for;
use pellicle_scene::plan::Plan;
use pellicle_scene::selection::{for_colours, role_of, usual};
use pellicle_scene::sensor::Role;
use pellicle_scene::{ColourMap, Index, Product, SpectralOptions, selection};
use pellicle_spectral::Area;
use serde::Serialize;

use super::Layer;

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
    /// The first is shown first.
    presets: Vec<Preset>,
    maps: &'static [&'static str],
    can_correct: bool,
}

impl Description {
    pub(super) fn first_bands(&self) -> &[usize] {
        &self.presets[0].bands
    }
}

#[derive(Default, Serialize)]
struct Preset {
    name: String,
    bands: Vec<usize>,
    index: Option<String>,
    map: Option<String>,
    range: Option<[f64; 2]>,
}

impl Preset {
    fn new(name: &str, bands: &[usize], map: Option<ColourMap>) -> Self {
        Self {
            name: name.into(),
            bands: bands.into(),
            map: map.map(|map| map.to_string()),
            ..Self::default()
        }
    }
}

pub(super) fn of(layer: &Layer, map: Option<ColourMap>) -> Result<Description, Error> {
    let (scene, grid) = (&layer.scene, layer.grid());
    let letters = grid.metadata.axes(grid.shape.len());
    let mut axes = Vec::from_iter(letters.into_iter().zip(grid.shape.iter().copied()));
    let last = axes.last().map(|&(letter, _)| letter);
    let is_stack = scene.sensor.is_none()
        && scene.options.band_names.is_empty()
        && !grid.metadata.has_amplitude_band();
    let bands = if grid.dtype.is_complex() {
        vec!["phase".into(), "amplitude".into()]
    } else if !layer.dates.is_empty() {
        axes = vec![('D', layer.dates.len())];
        vec!["Value".into()]
    } else if grid.metadata.has_amplitude_band() {
        axes.clear();
        vec!["amplitude".into(), "values".into()]
    } else {
        let count = match last {
            _ if !is_stack => scene.bands.len(),
            Some('S' | 'C') => axes[axes.len() - 1].1,
            _ => 1,
        };
        axes.truncate(if is_stack {
            axes.len() - usize::from(matches!(last, Some('S' | 'C')))
        } else {
            0
        });
        let label = |(place, band): (usize, &Band)| match band.label() {
            label if band.why_uncalibrated().is_some() => label + " (counts)",
            label if band.about.is_thermal() => label + " (K)",
            label if label != (place + 1).to_string() => label,
            _ if count == 1 => "Value".into(),
            _ if grid.metadata.is_colour() && place < 4 => {
                ["red", "green", "blue", "alpha"][place].into()
            }
            label => format!("{} {label}", if last == Some('C') { "Channel" } else { "Band" }),
        };
        scene.bands[..count].iter().enumerate().map(label).collect()
    };

    let mut presets = match grid.dtype.is_complex() || grid.metadata.has_amplitude_band() {
        true => Vec::new(),
        false => products(layer, bands.len()),
    };
    let single = single(layer, map)?;
    let starts_single = map.is_some() || last == Some('C') || bands.len() < 3;
    presets.splice(if starts_single { 0..0 } else { presets.len()..presets.len() }, single);
    // A night scene has only its temperature.
    let can_show = |preset: &Preset| {
        let values = SpectralOptions::new(Product::Reflectance);
        Plan::new(scene, preset.bands.clone(), grid, &values, |_| {
            unreachable!("values need no sample")
        })
        .is_ok()
    };
    let first = presets.iter().position(can_show).unwrap_or(0);
    presets[..=first].rotate_right(1);
    let slider = |(letter, length)| match letter {
        'T' => ("Time", length),
        'D' => ("Date", length),
        'Z' => ("Depth", length),
        'C' | 'S' => ("Channel", length),
        _ => ("Plane", length),
    };
    let has_air = |band: &Band| band.about.wavelength.or(band.about.tau_r).is_some();
    Ok(Description {
        name: layer.name.clone(),
        kind: scene.sensor.clone().unwrap_or(grid.dtype.to_string()),
        rows: grid.size.0,
        columns: grid.size.1,
        sliders: axes.into_iter().map(slider).collect(),
        dates: layer.dates.clone(),
        unit: grid.metadata.item("UNITTYPE", Some(0)).unwrap_or_default().into(),
        bands,
        presets,
        maps: ColourMap::NAMES,
        can_correct: !scene.is_corrected && scene.bands.iter().any(has_air),
    })
}

fn products(layer: &Layer, count: usize) -> Vec<Preset> {
    let (scene, grid, mut presets) = (&layer.scene, layer.grid(), Vec::new());
    let among =
        Vec::from_iter(usual(scene).unwrap_or_default().into_iter().filter(|&band| band < count));
    if among.len() >= 3 {
        let range = (grid.metadata.is_colour() && grid.dtype == Dtype::U8).then_some([0.0, 255.0]);
        presets
            .push(Preset { range, ..Preset::new("Composite", &for_colours(scene, &among), None) });
    }
    for index in [Index::Ndvi, Index::Ndwi, Index::Nbr] {
        let options = with!(SpectralOptions::new(Product::Index), index);
        if let Ok(bands) = selection::bands(scene, &options, &mut Vec::new())
            && bands.iter().all(|band| among.contains(band))
        {
            let name = index.to_string();
            presets.push(Preset {
                index: Some(name.clone()),
                ..Preset::new(&name.to_uppercase(), &bands, Some(usual_map(&options)))
            });
        }
    }
    if let [first, second, ..] = among[..] {
        presets.push(Preset::new(
            "Normalised difference",
            &[second, first],
            Some(ColourMap::Viridis),
        ));
    }
    if let Some(thermal) =
        role_of(scene, Role::Thermal).filter(|&band| band < count && !scene.is_missing(band))
    {
        presets.push(Preset::new("Temperature", &[thermal], Some(ColourMap::Hue)));
    }
    presets
}

/// One band as it is; and as phase, unless it is a sensor's.
fn single(layer: &Layer, map: Option<ColourMap>) -> Result<Vec<Preset>, Error> {
    let (scene, grid) = (&layer.scene, layer.grid());
    let band = layer.grid + usize::from(grid.metadata.has_amplitude_band());
    let usual = match () {
        _ if scene.bands[band].about.is_thermal() => ColourMap::Hue,
        _ if grid.dtype.is_float() && scene.sensor.is_none() => ColourMap::Viridis,
        _ => ColourMap::Grey,
    };
    let name = if grid.dtype.is_complex() { "Amplitude" } else { "Values" };
    let values = Preset::new(name, &[band + grid.parts() - 1], Some(map.unwrap_or(usual)));
    if scene.sensor.is_some() {
        return Ok(vec![values]);
    }
    let range = grid.metadata.period().map(|period| [-period / 2.0, period / 2.0]);
    let phase = Preset { range, ..Preset::new("Phase", &[band], Some(ColourMap::Cyclic)) };
    let is_phase = match map {
        Some(map) => map == ColourMap::Cyclic,
        None => grid.dtype.is_complex() || range.is_some() || is_radians(layer, band)?,
    };
    Ok(if is_phase { vec![phase, values] } else { vec![values, phase] })
}

/// Whether the file says that it holds phase, or its floats span one cycle.
fn is_radians(layer: &Layer, band: usize) -> Result<bool, Error> {
    let grid = layer.grid();
    let says_so = |(name, _, text): &(String, _, String)| {
        name == "UNITTYPE" && text.to_lowercase().starts_with("rad") && !text.contains('/')
    };
    if grid.metadata.items().iter().any(says_so)
        || layer.name.to_lowercase().split('.').skip(1).any(|part| part == "unw")
    {
        return Ok(true);
    }
    if !grid.dtype.is_float() {
        return Ok(false);
    }
    let area = Area::over(grid.size, step_for(grid.size, 1 << 16));
    let counts = layer.counts(&[band], area)?.remove(0);
    let values =
        ndarray::indices(area.size()).into_iter().map(|(row, column)| counts.get(row, column));
    let (min, max) =
        values.fold((f32::MAX, f32::MIN), |(min, max), value| (min.min(value), max.max(value)));
    let fills = |start: f32| {
        (start - 1e-3..start + 0.2).contains(&min)
            && (start + TAU - 0.2..start + TAU + 1e-3).contains(&max)
    };
    Ok(fills(-PI) || fills(0.0))
}
