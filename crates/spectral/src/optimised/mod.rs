//! The optimised backends, and the `f32` constants that they share, laid out as `spectral.cu` reads
//! them.

pub mod cpu;
pub mod cuda;
mod elementary;
mod pixel;

use bytemuck::{Pod, Zeroable};

use crate::angles::{east, north};
use crate::{Angles, Channel, ColourScale, Difference, Field, Recipe, SignalKind, View};

/// The size of the colour table. It is indexed by sqrt(level), so that gamma loses no shades near
/// black.
const RAMP: usize = 4096;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Band {
    zero: f32,
    gain: f32,
    fills: [f32; 2],
    /// K1 and K2 of a thermal band; otherwise 0.
    planck: [f32; 2],
    /// With constant angles, they are folded into the gain, and `y = signal - path`.
    path: f32,
    albedo: f32,
    tau: f32,
    tau_gas: f32,
    /// With varying angles: whether the signal is divided by mu_s.
    is_sunlit: u32,
    /// With varying angles: whether the band has a path reflectance table, and its offset.
    has_table: u32,
    table: u32,
}

/// The grid of one zenith angle, or of one component of an azimuth.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Grid {
    /// Its first node.
    start: u32,
    size: [u32; 2],
    places: [[f32; 2]; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stretch {
    low: f32,
    scale: f32,
}

#[derive(Default)]
pub struct Constants {
    bands: Vec<Band>,
    tables: Vec<[f32; 3]>,
    /// Empty if the angles are constant. Otherwise the solar zenith, followed, if there are tables,
    /// by the view zenith and the east and north components of the solar and view azimuths.
    grids: Vec<Grid>,
    nodes: Vec<f32>,
    difference: Option<Difference>,
    /// Empty unless the output is a picture.
    stretches: Vec<Stretch>,
    is_cyclic: bool,
    ramp: Vec<u32>,
}

impl Constants {
    pub fn of(recipe: &Recipe) -> Self {
        let mut terms = Self { difference: recipe.difference, ..Self::default() };
        let constant = recipe.angles.are_constant().then(|| recipe.angles.at([0, 0]));
        for channel in &recipe.channels {
            terms.add_band(channel, constant);
        }
        if terms.bands.iter().any(|band| band.is_sunlit + band.has_table > 0) {
            terms.add_angles(&recipe.angles);
        }
        if let Some(colour_scale) = &recipe.colour_scale {
            terms.add_colour_scale(colour_scale);
        }
        terms
    }

    fn add_band(&mut self, channel: &Channel, constant: Option<View>) {
        let &Channel { gain, zero, fills, signal_kind, ref atmosphere } = channel;
        let mut band = Band { zero: zero as f32, fills, ..Band::default() };
        let (mut gain, mut path) = (gain, 0.0);
        match (signal_kind, constant) {
            (SignalKind::Linear, _) => {}
            (SignalKind::Sunlit, Some(view)) => gain /= view.mu_s(),
            (SignalKind::Sunlit, None) => band.is_sunlit = 1,
            (SignalKind::Planck(constants), _) => band.planck = constants.map(|k| k as f32),
        }
        if let Some(air) = atmosphere {
            (band.albedo, band.tau, band.tau_gas) =
                (air.albedo as f32, air.tau as f32, air.tau_gas as f32);
            if let Some(view) = constant {
                gain /= air.gas_transmittance(view) * air.transmittance(view);
                path = air.path_reflectance(view) / air.transmittance(view);
            } else {
                (band.has_table, band.table) = (1, self.tables.len() as u32);
                self.tables.extend(air.table.iter().map(|node| node.map(|term| term as f32)));
            }
        }
        self.bands.push(Band { gain: gain as f32, path: path as f32, ..band });
    }

    fn add_angles(&mut self, angles: &Angles) {
        self.add_grid(&angles.sun_zenith, |degrees| degrees);
        if !self.tables.is_empty() {
            self.add_grid(&angles.view_zenith, |degrees| degrees);
            for azimuth in [&angles.sun_azimuth, &angles.view_azimuth] {
                self.add_grid(azimuth, east);
                self.add_grid(azimuth, north);
            }
        }
    }

    fn add_grid(&mut self, field: &Field, term: fn(f64) -> f64) {
        self.grids.push(Grid {
            start: self.nodes.len() as u32,
            size: <[usize; 2]>::from(field.nodes.dim()).map(|length| length as u32),
            places: field.places.map(|axis| axis.map(|number| number as f32)),
        });
        self.nodes.extend(field.nodes.iter().map(|&degrees| term(degrees) as f32));
    }

    fn add_colour_scale(&mut self, colour_scale: &ColourScale) {
        let stretch = |&[low, high]: &[f64; 2]| Stretch {
            low: low as f32,
            scale: (high - low).recip() as f32,
        };
        let word = |index: usize| {
            let [red, green, blue] =
                colour_scale.colour((index as f64 / (RAMP - 1) as f64).powi(2));
            u32::from_ne_bytes([red, green, blue, u8::MAX])
        };
        self.stretches = colour_scale.ranges.iter().map(stretch).collect();
        (self.is_cyclic, self.ramp) = (colour_scale.is_cyclic, (0..RAMP).map(word).collect());
    }
}
