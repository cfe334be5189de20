//! What the page asks for.

use pellicle_runtime::Error;
use pellicle_scene::{Product, Scene, SpectralOptions};
use pellicle_spectral::{Area, Line};
use serde::Deserialize;

/// Several times what the largest screen shows.
const MAX_PIXELS: usize = 1 << 25;

/// How a layer is shown.
#[derive(Clone, Debug, Deserialize)]
pub struct Style {
    /// A composite of three, the index of two, or the values of one: their places, between commas.
    bands: String,
    /// The index's name, if it has one.
    index: Option<String>,
    map: Option<String>,
    #[serde(default)]
    rayleigh: bool,
    /// A plane of a stack is stretched by its own percentiles.
    #[serde(default)]
    pub(super) alone: bool,
    gain: Option<f64>,
    gamma: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
}

impl Style {
    /// The places of its bands.
    pub fn bands(&self) -> Result<Vec<usize>, Error> {
        let places = self.bands.split(',').map(str::parse).collect::<Result<_, _>>();
        places.map_err(|_| Error::input("bands are whole numbers, between commas"))
    }

    /// If it has just one end of its range: the style whose percentiles give the other.
    pub(super) fn with_no_ends(&self) -> Option<Self> {
        self.low.xor(self.high).map(|_| Self { low: None, high: None, gain: None, ..self.clone() })
    }

    pub(super) fn ends_or(&self, usual: &[[f64; 2]]) -> [f64; 2] {
        let widest = |end: usize, wider: fn(f64, f64) -> f64| {
            usual.iter().map(|range| range[end]).fold(f64::NAN, wider)
        };
        let (low, high) = (widest(0, f64::min), widest(1, f64::max));
        // An end that is half typed may lie beyond the other.
        match (self.low, self.high) {
            (Some(own), _) if own >= high => [own, own + (high - low).max(own.abs() * 1e-3)],
            (_, Some(own)) if own <= low => [own - (high - low).max(own.abs() * 1e-3), own],
            _ => [self.low.unwrap_or(low), self.high.unwrap_or(high)],
        }
    }

    pub(super) fn checked(&self, scene: &Scene) -> Result<(Vec<usize>, SpectralOptions), Error> {
        let bands = self.bands()?;
        let mut options = SpectralOptions::new(match bands[..] {
            _ if bands.iter().any(|&band| band >= scene.bands.len()) => {
                return Err(Error::input("there is no such band"));
            }
            [band] if scene.bands[band].about.is_thermal() => Product::Temperature,
            [_] => Product::Reflectance,
            [_, _] => Product::Index,
            [_, _, _] => Product::Composite,
            _ => return Err(Error::input("a view has one band, two or three")),
        });
        match &self.index {
            Some(name) => options.index = name.parse()?,
            None => {
                options.bands = bands.iter().map(|&band| scene.bands[band].name().into()).collect()
            }
        }
        (options.picture, options.rayleigh) = (true, self.rayleigh);
        options.range = self.low.zip(self.high).map(Into::into);
        options.colour_map = self.map.as_deref().map(str::parse).transpose()?;
        (options.gain, options.gamma) = ([self.gain.unwrap_or(1.0); 3], self.gamma.unwrap_or(1.0));
        Ok((bands, options))
    }
}

/// From a corner, so many rows and columns that lie `step` apart.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Region {
    top: usize,
    left: usize,
    rows: usize,
    columns: usize,
    pub(super) step: usize,
    /// An exported picture repeats each pixel so many times, each way.
    #[serde(default)]
    pub(super) zoom: usize,
}

impl Region {
    pub(super) fn checked(self, size: (usize, usize)) -> Result<Area, Error> {
        let Self { top, left, rows, columns, step, zoom } = self;
        let line = |first: usize, len: usize, length: usize| {
            let last = len.checked_sub(1)?.checked_mul(step)?.checked_add(first)?;
            (last < length && (1..=1 << 30).contains(&step)).then_some(Line { first, step, len })
        };
        match line(top, rows, size.0).zip(line(left, columns, size.1)) {
            Some((rows, columns))
                if rows.len * columns.len <= MAX_PIXELS / zoom.max(1) / zoom.max(1) =>
            {
                Ok(Area { rows, columns })
            }
            Some(_) => Err(Error::input(format!(
                "the view has over {MAX_PIXELS} pixels: make the window smaller"
            ))),
            None => Err(Error::input("the view does not lie on the image")),
        }
    }
}
