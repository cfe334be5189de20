//! From a product and its bands to what is done to each pixel.

use ndarray::{Array3, Axis};
use pellicle_raster::Metadata;
use pellicle_runtime::{Error, Isa, Message, message};
use pellicle_spectral::{Area, Backend, Counts, Difference, Pass, Recipe, SignalKind};
use rayon::prelude::*;

use crate::geometry::{Need, angles};
use crate::image::Image;
use crate::metadata::{CALIBRATION, CORRECTED, Unit};
use crate::mosaic::step_for;
use crate::packed::PixelFormat;
use crate::{Product, Scene, SpectralOptions, colouring};

/// Percentiles are taken from at most this many pixels, evenly spaced.
pub const SAMPLED: usize = 1 << 17;

/// What is computed for each pixel of a product.
pub struct Plan {
    /// The bands that it reads, by their numbers in the scene.
    pub bands: Vec<usize>,
    /// Gives the values.
    pub values: Pass,
    /// Gives the colours, if a picture was asked for.
    pub picture: Option<Pass>,
    /// The names of the values.
    pub names: Vec<String>,
    ground: Metadata,
    /// `None` if the values are the samples as they were stored.
    pub calibration: Option<&'static str>,
    /// For the report.
    pub notes: Vec<Message>,
    /// For the report.
    pub warnings: Vec<Message>,
}

impl Plan {
    /// On the pixels of `grid`. `sample` reads the bands, if a picture needs their percentiles.
    pub fn new(
        scene: &Scene,
        bands: Vec<usize>,
        grid: &Image,
        options: &SpectralOptions,
        sample: impl FnOnce(Area) -> Result<Vec<Counts<'static>>, Error>,
    ) -> Result<Self, Error> {
        options.check()?;
        let channels = scene.channels(&bands, options)?;
        let need = match () {
            _ if channels.iter().any(|channel| channel.atmosphere.is_some()) => Need::All,
            _ if channels.iter().any(|channel| channel.signal_kind == SignalKind::Sunlit) => {
                Need::Sun
            }
            _ => Need::Nothing,
        };
        let mut warnings = scene.warnings.clone();
        let mut notes = scene.notes.clone();
        let is_index = options.product == Product::Index;
        let uncalibrated = bands
            .iter()
            .find_map(|&band| scene.bands[band].why_uncalibrated())
            .filter(|_| !is_index);
        notes
            .extend(uncalibrated.map(|why| message!("the numbers are stored counts, since ", why)));
        let is_known = bands.iter().all(|&band| scene.bands[band].unit() == Unit::Known)
            && uncalibrated.is_none();
        let calibration = if need == Need::All || is_known && scene.is_corrected {
            Some(CORRECTED)
        } else {
            is_known.then_some("calibrated")
        };
        let angles = angles(&scene.options, grid, need, &mut warnings)?;
        let difference = if !is_index {
            None
        } else if scene.are_signed(&bands)? {
            notes.push(
                "both bands are mostly below -1, so they are not reflectance, and keep their signs"
                    .into(),
            );
            Some(Difference::Signed)
        } else {
            Some(Difference::OfReflectance)
        };
        let recipe = Recipe { channels, angles, difference, colour_scale: None };
        let name = |index: usize| scene.bands[bands[index]].name();
        let names = match options.product {
            Product::Index if options.bands.is_empty() => {
                vec![options.index.to_string().to_uppercase()]
            }
            Product::Index => vec![format!("({0} - {1}) / ({0} + {1})", name(0), name(1))],
            _ => bands.iter().map(|&band| scene.bands[band].label()).collect(),
        };
        let values = Pass::new(recipe.clone());
        let mut picture = None;
        if options.is_picture() {
            let area = Area::over(grid.size, step_for(grid.size, SAMPLED));
            let colour_scale = colouring::choose(options, recipe.values(), || {
                Ok(compute_packed(&values, &sample(area)?, area))
            })?;
            picture = Some(Pass::new(Recipe { colour_scale: Some(colour_scale), ..recipe }));
        }
        Ok(Self {
            bands,
            values,
            picture,
            names,
            calibration,
            ground: grid.metadata.clone(),
            notes,
            warnings,
        })
    }

    /// The pass that gives the requested result.
    pub fn pass(&self) -> &Pass {
        self.picture.as_ref().unwrap_or(&self.values)
    }

    /// The format of the result's packed pixels.
    pub fn pixel_format(&self) -> PixelFormat {
        if self.picture.is_some() { PixelFormat::Colour } else { PixelFormat::Float }
    }

    /// The values that become the first shade and the last, if it is a picture.
    pub fn ranges(&self) -> &[[f64; 2]] {
        self.pass().recipe().colour_scale.as_ref().map_or(&[], |colour_scale| &colour_scale.ranges)
    }

    /// The metadata of the requested result.
    pub fn metadata(&self) -> Metadata {
        if self.picture.is_some() { self.ground.for_picture() } else { self.metadata_of_values() }
    }

    /// The metadata of the values, even if a picture was requested.
    pub fn metadata_of_values(&self) -> Metadata {
        let metadata = self.ground.for_bands(&self.names).with_nodata(f64::NAN);
        self.calibration
            .into_iter()
            .fold(metadata, |metadata, text| metadata.with_item(CALIBRATION, text))
    }
}

/// Computes the packed pixels of an area whose counts are in memory.
pub fn compute_packed(pass: &Pass, counts: &[Counts], area: Area) -> Array3<u32> {
    const ROWS: usize = 32;
    let (planes, isa) = (pass.recipe().planes(), Isa::best());
    let mut packed = Array3::zeros((planes, area.rows.len, area.columns.len));
    let strips = Vec::from_iter(packed.axis_chunks_iter_mut(Axis(1), ROWS));
    strips.into_par_iter().enumerate().for_each(|(index, packed)| {
        let rows = index * ROWS..area.rows.len.min((index + 1) * ROWS);
        let counts =
            Vec::from_iter(counts.iter().map(|one| one.part(rows.clone(), 0..area.columns.len)));
        let area = Area { rows: area.rows.part(rows), ..area };
        pass.run(&counts, area, packed, Backend::Cpu(isa)).expect("only a GPU can fail");
    });
    packed
}
