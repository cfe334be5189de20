//! A file as the viewer shows it: any part of any product, on demand, by the commands' own code.

mod average;
mod budget;
mod cache;
mod description;
mod level;
mod presets;
mod request;

use std::f64::consts::TAU;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use average::Blend;
use budget::Budget;
use cache::Store;
pub use description::Description;
use pellicle_raster::Raster;
use pellicle_runtime::{Error, Spelling, with};
use pellicle_scene::image::Image;
use pellicle_scene::metadata::CALIBRATION;
use pellicle_scene::packed::PixelFormat;
use pellicle_scene::plan::{Plan, compute_packed};
use pellicle_scene::selection::usual;
use pellicle_scene::{ColourMap, Scene, SceneOptions};
use pellicle_spectral::{Area, Counts, Line, Pass};
pub use request::{Region, Style};
use serde::Serialize;

/// The styles that are kept ready.
const PLANS: usize = 64;
/// The colours of a legend.
const STOPS: usize = 33;
/// The range of a stack is taken from at most so many of its planes, and fewer if they have more pixels than this.
const POOLED: (usize, usize) = (32, 1 << 27);
/// For the counts and the colours of the answers that are being computed.
static FOR_ANSWERS: Budget = Budget::new(256 << 20);

/// Its methods wait for one another's reads, so they must not run on rayon's threads.
pub struct Layer {
    name: String,
    scene: Scene<'static>,
    /// The band whose pixels are the viewer's.
    grid: usize,
    /// Of its bands, if each is named by one and they rise.
    dates: Vec<String>,
    store: Store,
    plans: quick_cache::sync::Cache<String, Arc<Plan>>,
    /// Counts the calls of `warm`, each of which ends the one before.
    warmings: AtomicUsize,
}

/// What the colours of a style mean.
#[derive(Serialize)]
pub struct Legend {
    names: Vec<String>,
    ranges: Vec<[f64; 2]>,
    colours: Vec<[u8; 3]>,
    remarks: Vec<String>,
}

/// What lies at one pixel.
#[derive(Serialize)]
pub struct Probe {
    /// The product's values, with their names.
    values: Vec<(String, f32)>,
    /// The counts of the product's bands.
    counts: Vec<f32>,
    /// The map coordinates of the pixel's centre.
    place: Option<[f64; 2]>,
    /// Its value on each date of a time series.
    series: Vec<f32>,
}

impl Layer {
    /// A scene, or any image or stack.
    pub fn open(path: &Path, options: &SceneOptions) -> Result<Self, Error> {
        let mut scene = Scene::open_any(path, options)?;
        let first = (!scene.is_product).then(|| scene.source_of(0).ok()).flatten();
        if let (Some(period), None) =
            (first.and_then(|image| image.metadata.period()), options.scale)
        {
            scene = Scene::open_any(path, &with!(options.clone(), scale: Some(TAU / period)))?;
        }
        let mut candidates = usual(&scene).unwrap_or_default();
        candidates.retain(|&band| scene.source_of(band).is_ok());
        let finest = (!candidates.is_empty()).then(|| scene.finest(&candidates)).transpose()?;
        let is_finest = |image: &Image| finest.is_none_or(|finest| std::ptr::eq(image, finest));
        let mut candidates = candidates.iter().copied().chain(0..scene.bands.len());
        let grid = candidates.find(|&band| scene.source_of(band).is_ok_and(is_finest)).unwrap_or(0);
        let store = Store::new(scene.source_of(grid)?);
        let dates = dates_of(scene.source_of(grid)?);
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Ok(Self {
            name,
            scene,
            grid,
            dates,
            store,
            plans: quick_cache::sync::Cache::new(PLANS),
            warmings: 0.into(),
        })
    }

    /// Another file. What was said about this one holds for it only if it is of the same kind.
    pub fn open_beside(&self, path: &Path, options: &SceneOptions) -> Result<Self, Error> {
        let plain = Self::open(path, &with!(SceneOptions::default(), raw: options.raw))?;
        let kind = |layer: &Self| {
            let grid = layer.grid();
            let is_product = grid.metadata.items().iter().any(|(name, ..)| name == CALIBRATION);
            (layer.scene.is_product, is_product, grid.planes(), grid.dtype)
        };
        if kind(&plain) == kind(self) { Self::open(path, options) } else { Ok(plain) }
    }

    /// What the page offers for it. One value a pixel is first shown in `map`, if that is given.
    pub fn describe(&self, map: Option<ColourMap>) -> Result<Description, Error> {
        description::of(self, map)
    }

    fn grid(&self) -> &Image<'static> {
        self.scene.source_of(self.grid).expect("it was opened")
    }

    fn counts(
        &self,
        bands: &[usize],
        area: Area,
        blend: Blend,
    ) -> Result<Vec<Counts<'static>>, Error> {
        bands
            .iter()
            .map(|&band| self.store.counts(&self.scene, self.grid(), band, area, blend))
            .collect()
    }

    fn usual_blend(&self) -> Blend {
        if self.grid().metadata.has_palette() { Blend::First } else { Blend::Mean }
    }

    fn blend(&self, plan: &Plan) -> Blend {
        let recipe = plan.pass().recipe();
        match (&recipe.colour_scale, &recipe.channels[..]) {
            (Some(scale), [channel]) if scale.is_cyclic => {
                let [low, high] = scale.ranges[0];
                Blend::Phasor((((high - low) / channel.gain).abs() as f32).to_bits())
            }
            _ if self.grid().parts() == 2 && plan.bands[0].is_multiple_of(2) => {
                Blend::Phasor(std::f32::consts::TAU.to_bits())
            }
            _ => self.usual_blend(),
        }
    }

    fn sample(&self, band: usize, area: Area) -> Result<Counts<'static>, Error> {
        self.store.sample(&self.scene, self.grid(), band, area, self.usual_blend())
    }

    /// A sample whose pixels come in turn from planes that are spread over the stack, in the channel of `band`.
    fn pooled_sample(&self, band: usize, area: Area) -> Result<Counts<'static>, Error> {
        let (sliders, bands) = description::axes(self);
        let (mut planes, mut stride) = (vec![band % bands], bands);
        for &(letter, length) in sliders.iter().rev() {
            let own = band / stride % length;
            let places = if matches!(letter, 'C' | 'S') { own..own + 1 } else { 0..length };
            planes = places
                .flat_map(|place| planes.iter().map(move |plane| plane + place * stride))
                .collect();
            stride *= length;
        }
        let count = (POOLED.1 / Area::over(self.grid().size, 1).pixels())
            .clamp(3, POOLED.0)
            .min(planes.len());
        let spread = (0..count).map(|index| planes[(2 * index + 1) * planes.len() / (2 * count)]);
        let samples =
            spread.map(|plane| self.sample(plane, area)).collect::<Result<Vec<_>, _>>()?;
        let at =
            |(row, column): (usize, usize)| samples[(row * 7 + column) % count].get(row, column);
        Ok(Counts::F32(ndarray::Array2::from_shape_fn(area.size(), at).into()))
    }

    fn plan(&self, style: &Style) -> Result<Arc<Plan>, Error> {
        self.plans.get_or_insert_with(&format!("{style:?}"), || {
            let (bands, mut options) = style.checked(&self.scene)?;
            if let Some(open) = style.with_no_ends() {
                options.range = Some(style.ends_or(self.plan(&open)?.ranges()));
            }
            let of_band = if style.alone { Self::sample } else { Self::pooled_sample };
            let sample = |area| bands.iter().map(|&band| of_band(self, band, area)).collect();
            Ok(Plan::new(&self.scene, bands.clone(), self.grid(), &options, sample)?.into())
        })
    }

    fn run(&self, plan: &Plan, pass: &Pass, area: Area) -> Result<ndarray::Array3<u32>, Error> {
        let _share = FOR_ANSWERS.take(2 * size_of::<f32>() * plan.bands.len() * area.pixels());
        Ok(compute_packed(pass, &self.counts(&plan.bands, area, self.blend(plan))?, area))
    }

    /// Red, green, blue and alpha of one pixel after another.
    pub fn pixels(&self, style: &Style, region: Region) -> Result<impl AsRef<[u8]> + use<>, Error> {
        struct PackedPixels(Vec<u32>);
        impl AsRef<[u8]> for PackedPixels {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.0)
            }
        }
        let (area, plan) = (region.checked(self.grid().size)?, self.plan(style)?);
        Ok(PackedPixels(self.run(&plan, plan.pass(), area)?.into_raw_vec_and_offset().0))
    }

    /// Reads what its first picture needs, while the browser starts.
    pub fn prepare(&self, description: &Description) {
        // A fault is reported when the page asks.
        if let Some(bands) = description.first_means() {
            let _ = self.counts(bands, self.store.corner_of_overview(), self.usual_blend());
        }
    }

    /// The picture or the values, with their georeferencing.
    pub fn export(
        &self,
        style: &Style,
        region: Region,
        is_picture: bool,
    ) -> Result<Raster<'static>, Error> {
        let (area, plan) = (region.checked(self.grid().size)?, self.plan(style)?);
        let (pass, pixel, metadata) = match is_picture {
            true => (plan.pass(), PixelFormat::Colour, plan.metadata()),
            false => (&plan.values, PixelFormat::Float, plan.metadata_of_values()),
        };
        let moved = metadata
            .with_origin_at(area.rows.first.cast_signed(), area.columns.first.cast_signed());
        let (mut packed, mut metadata) =
            (self.run(&plan, pass, area)?, moved.with_pixels_of(region.step, region.step));
        if is_picture && region.zoom > 1 {
            let (zoom, (rows, columns)) = (region.zoom, area.size());
            packed = ndarray::Array3::from_shape_fn(
                (1, rows * zoom, columns * zoom),
                |(_, row, column)| packed[(0, row / zoom, column / zoom)],
            );
            metadata = pellicle_raster::Metadata::default().for_picture();
        }
        Ok(pixel.raster(packed).with_metadata(metadata))
    }

    /// The legend, with the notes and warnings that the command would give.
    pub fn legend(&self, style: &Style, spelling: Spelling) -> Result<Legend, Error> {
        let plan = self.plan(style)?;
        let colour_scale =
            plan.pass().recipe().colour_scale.as_ref().expect("a style is of a picture");
        Ok(Legend {
            names: plan.names.clone(),
            ranges: colour_scale.ranges.clone(),
            colours: (0..STOPS)
                .map(|stop| colour_scale.colour(stop as f64 / (STOPS - 1) as f64))
                .collect(),
            remarks: plan
                .warnings
                .iter()
                .chain(&plan.notes)
                .map(|remark| remark.spell(spelling))
                .collect(),
        })
    }

    /// Probes the first pixel of `region`.
    pub fn probe(&self, style: &Style, region: Region) -> Result<Probe, Error> {
        let (area, plan) = (region.checked(self.grid().size)?, self.plan(style)?);
        let [rows, columns] =
            [area.rows, area.columns].map(|line| Line { len: 1, step: 1, ..line });
        let (area, centre) =
            (Area { rows, columns }, [rows.first, columns.first].map(|index| index as f64 + 0.5));
        let counts = self.counts(&plan.bands, area, Blend::First)?;
        let values = compute_packed(&plan.values, &counts, area).into_iter().map(f32::from_bits);
        let place =
            |[start, a_column, a_row]: [f64; 3]| start + a_column * centre[1] + a_row * centre[0];
        Ok(Probe {
            values: plan.names.iter().cloned().zip(values).collect(),
            counts: counts.iter().map(|counts| counts.get(0, 0)).collect(),
            place: self.grid().metadata.transform().map(|axes| axes.map(place)),
            series: self.series(rows.first, columns.first)?,
        })
    }

    fn series(&self, row: usize, column: usize) -> Result<Vec<f32>, Error> {
        if self.dates.is_empty() {
            return Ok(Vec::new());
        }
        let (grid, planes) = (self.grid(), Vec::from_iter(0..self.dates.len()));
        let value = |(plane, counts): (usize, &Counts)| {
            let (count, [scale, offset]) =
                (f64::from(counts.get(0, 0)), grid.metadata.scaling(plane).unwrap_or([1.0, 0.0]));
            if grid.fill(plane) == Some(count) { f32::NAN } else { (count * scale + offset) as f32 }
        };
        Ok(grid
            .read(&planes, row..row + 1, column..column + 1)?
            .iter()
            .enumerate()
            .map(value)
            .collect())
    }

    /// Prefetches what a change to other `bands` would need, until it is called again.
    pub fn warm(&self, bands: &[usize], region: Region) -> Result<(), Error> {
        let (area, own) =
            (region.checked(self.grid().size)?, self.warmings.fetch_add(1, Ordering::Relaxed) + 1);
        let bands = bands.iter().filter(|&&band| band < self.scene.bands.len());
        for &band in bands.take_while(|_| self.warmings.load(Ordering::Relaxed) == own) {
            // A band that is missing or damaged is reported when it is shown.
            for area in [area, self.store.corner_of_overview()] {
                let _share = FOR_ANSWERS.take(size_of::<f32>() * area.pixels());
                let _ = self.counts(&[band], area, self.usual_blend());
            }
            let _ = self.scene.channel(band, true);
        }
        Ok(())
    }
}

fn dates_of(image: &Image) -> Vec<String> {
    let is_date = |name: &&str| {
        name.len() == 10
            && name
                .bytes()
                .zip("0000-00-00".bytes())
                .all(|(own, form)| own == form || form == b'0' && own.is_ascii_digit())
    };
    let names = (0..image.planes()).map(|band| {
        image.metadata.item("DESCRIPTION", Some(band)).filter(is_date).map(String::from)
    });
    names
        .collect::<Option<Vec<_>>>()
        .filter(|dates| dates.len() > 1 && dates.is_sorted_by(|a, b| a < b))
        .unwrap_or_default()
}
