//! The ways of showing a file that the page offers.

use std::f32::consts::{PI, TAU};

use pellicle_raster::Dtype;
use pellicle_runtime::{Error, with};
use pellicle_scene::colouring::usual_map;
use pellicle_scene::mosaic::step_for;
use pellicle_scene::plan::{Plan, SAMPLED};
use pellicle_scene::selection::{for_colours, role_of, usual};
use pellicle_scene::sensor::Role;
use pellicle_scene::{ColourMap, Index, Product, SpectralOptions, selection};
use pellicle_spectral::Area;
use serde::Serialize;

use super::Layer;

#[derive(Default, Serialize)]
pub(super) struct Preset {
    pub name: String,
    pub bands: Vec<usize>,
    index: Option<String>,
    pub map: Option<String>,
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

/// Whether the values of these bands, or the index of two, can be computed.
pub(super) fn can_show(layer: &Layer, bands: &[usize], rayleigh: bool) -> bool {
    let product = if bands.len() == 2 { Product::Index } else { Product::Reflectance };
    let values = with!(SpectralOptions::new(product), rayleigh);
    Plan::new(&layer.scene, bands.into(), layer.grid(), &values, |_| {
        unreachable!("values need no sample")
    })
    .is_ok()
}

/// Those that work, among the first `count` bands. The first is shown first.
pub(super) fn of(
    layer: &Layer,
    count: usize,
    are_channels: bool,
    map: Option<ColourMap>,
) -> Result<Vec<Preset>, Error> {
    let grid = layer.grid();
    let mut presets = match grid.dtype.is_complex() || grid.metadata.has_amplitude_band() {
        true => Vec::new(),
        false => products(layer, count),
    };
    let single = single(layer, map)?;
    let starts_single = map.is_some() || are_channels || count < 3;
    presets.splice(if starts_single { 0..0 } else { presets.len()..presets.len() }, single);
    // A night scene has only its temperature. If nothing works, the page shows why.
    if presets.iter().any(|preset| can_show(layer, &preset.bands, false)) {
        presets.retain(|preset| can_show(layer, &preset.bands, false));
    }
    Ok(presets)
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
    let phase = Preset::new("Phase", &[band], Some(ColourMap::Cyclic));
    let is_phase = match map {
        Some(map) => map == ColourMap::Cyclic,
        None => is_radians(layer, band)?,
    };
    Ok(if is_phase { vec![phase, values] } else { vec![values, phase] })
}

/// Whether the file says that it holds phase, or its floats span one cycle.
pub(super) fn is_radians(layer: &Layer, band: usize) -> Result<bool, Error> {
    let grid = layer.grid();
    let says_so = |(name, _, text): &(String, _, String)| {
        name == "UNITTYPE" && text.to_lowercase().starts_with("rad") && !text.contains('/')
    };
    if grid.dtype.is_complex()
        || grid.metadata.period().is_some()
        || grid.metadata.items().iter().any(says_so)
        || layer.name.to_lowercase().split('.').skip(1).any(|part| part == "unw")
    {
        return Ok(true);
    }
    if !grid.dtype.is_float() {
        return Ok(false);
    }
    let area = Area::over(grid.size, step_for(grid.size, SAMPLED));
    let counts = layer.sample(band, area)?;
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
