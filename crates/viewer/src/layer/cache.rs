//! One cache of counts for all files: an overview of each band, and the windows that were viewed at high zoom.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use pellicle_runtime::{Error, Progress};
use pellicle_scene::image::Image;
use pellicle_scene::mosaic::{Mosaic, Window, step_for, windows};
use pellicle_scene::plan::SAMPLED;
use pellicle_scene::{Scene, in_parallel};
use pellicle_spectral::{Area, Counts, Line};
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use super::average::{Blend, reduce};
use super::budget::Budget;
use super::level::Level;

const CACHED_BYTES: u64 = 896 << 20;
/// The maximum pixels of one overview, and of the overviews of all bands that a file decodes together.
const OVERVIEW_PIXELS: [usize; 2] = [8 << 20, 48 << 20];
/// For the windows that are being read: those of the one overview that is being made, and those of tiles.
static FOR_OVERVIEW: Budget = Budget::new(192 << 20);
static FOR_WINDOWS: Budget = Budget::new(192 << 20);

static CACHE: LazyLock<Cache<Key, Planes, ByBytes>> = LazyLock::new(|| {
    // With more shards, each would be too small for an overview.
    let options = OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity(1024)
        .weight_capacity(CACHED_BYTES)
        .build();
    Cache::with_options(
        options.expect("they are all set"),
        ByBytes,
        DefaultHashBuilder::default(),
        DefaultLifecycle::default(),
    )
});

#[derive(Clone, Hash, PartialEq, Eq)]
struct Key {
    layer: usize,
    /// The first of the bands that are decoded together.
    band: usize,
    blend: Blend,
    /// The step and the corner of a window, or `None` for the overview.
    window: Option<[usize; 3]>,
}

/// A plane for each band. An overview's are followed by a sample of each.
type Planes = Arc<Vec<Counts<'static>>>;

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Planes> for ByBytes {
    fn weight(&self, _: &Key, planes: &Planes) -> u64 {
        planes.iter().map(|counts| counts.bytes() as u64).sum()
    }
}

/// A file's part of the cache.
pub(super) struct Store {
    layer: usize,
    /// An overview has one pixel in this many, each way.
    step: usize,
    /// The same for a sample, whose pixels are those that a command takes percentiles from.
    sample_step: usize,
}

/// The pixels of `area` among those that lie `step` apart, if it has no others.
fn thinned(area: Area, step: usize) -> Option<Area> {
    let thinned = |line: Line| {
        let is_there = line.first.is_multiple_of(step) && line.step.is_multiple_of(step);
        is_there.then(|| Line { first: line.first / step, step: line.step / step, ..line })
    };
    Some(Area { rows: thinned(area.rows)?, columns: thinned(area.columns)? })
}

/// Where a window of a level lies once it is reduced by `step`.
fn shrunk((rows, columns): &Window, step: usize) -> Window {
    let shrunk =
        |range: &Range<usize>| range.start / step..range.start / step + range.len().div_ceil(step);
    (shrunk(rows), shrunk(columns))
}

impl Store {
    pub fn new(grid: &Image) -> Self {
        static LAYERS: AtomicUsize = AtomicUsize::new(0);
        let [of_one, of_all] = OVERVIEW_PIXELS;
        let step = step_for(grid.size, of_one.min(of_all / grid.unit()[0]));
        Self {
            layer: LAYERS.fetch_add(1, Ordering::Relaxed),
            step,
            sample_step: step_for(grid.size, SAMPLED).max(step),
        }
    }

    pub fn corner_of_overview(&self) -> Area {
        Area::over((1, 1), self.step)
    }

    fn overview(
        &self,
        scene: &Scene,
        grid: &Image,
        group: &Range<usize>,
        blend: Blend,
    ) -> Result<Planes, Error> {
        // Where it has every pixel, nothing is blended.
        let blend = if self.step == 1 { Blend::First } else { blend };
        CACHE.get_or_insert_with(
            &Key { layer: self.layer, band: group.start, blend, window: None },
            || {
                let _alone = FOR_OVERVIEW.take(usize::MAX);
                let level = Level::new(scene, grid, group, self.step, blend)?;
                let of_step =
                    |step| {
                        Vec::from_iter(group.clone().map(|_| {
                            Mosaic::new(Area::over(Area::over(grid.size, step).size(), 1))
                        }))
                    };
                let (means, samples) = (of_step(self.step), of_step(self.sample_step));
                let workers = (FOR_OVERVIEW.bytes / level.window_bytes())
                    .clamp(1, rayon::current_num_threads());
                let (step, sample_step) =
                    (self.step / level.factor, self.sample_step / level.factor);
                let all = windows(Area::over(level.size, step), level.sides, level.size);
                in_parallel(all, workers, Progress::none(), |window, _| {
                    let size = (window.0.len(), window.1.len());
                    let sampled = [&window.0, &window.1].map(|own| {
                        Line::over(
                            own.start.next_multiple_of(sample_step) - own.start..own.len(),
                            sample_step,
                        )
                    });
                    for (plane, counts) in level.read(&window)?.iter().enumerate() {
                        let mean =
                            reduce(counts, size, Area::over(size, step), blend, level.fills[plane]);
                        means[plane].paste(&shrunk(&window, step), &Counts::F32(mean.into()));
                        if let [rows @ Line { len: 1.., .. }, columns @ Line { len: 1.., .. }] =
                            sampled
                        {
                            let sample = reduce(
                                counts,
                                size,
                                Area { rows, columns },
                                Blend::First,
                                level.fills[plane],
                            );
                            let place = |own: &Range<usize>| {
                                own.start.div_ceil(sample_step)..own.end.div_ceil(sample_step)
                            };
                            samples[plane].paste(
                                &(place(&window.0), place(&window.1)),
                                &Counts::F32(sample.into()),
                            );
                        }
                    }
                    Ok(())
                })?;
                Ok(Arc::new(means.into_iter().chain(samples).map(Mosaic::finish).collect()))
            },
        )
    }

    /// Single pixels, evenly spaced, since means would have a narrower range. `area` is that of a plan's percentiles.
    pub fn sample(
        &self,
        scene: &Scene,
        grid: &Image,
        band: usize,
        area: Area,
        blend: Blend,
    ) -> Result<Counts<'static>, Error> {
        let group = together(scene, band)?;
        let sample = &self.overview(scene, grid, &group, blend)?[group.len() + band - group.start];
        let at = |(row, column)| {
            sample.get(
                area.rows.at(row) / self.sample_step,
                area.columns.at(column) / self.sample_step,
            )
        };
        Ok(Counts::F32(ndarray::Array2::from_shape_fn(area.size(), at).into()))
    }

    pub fn counts(
        &self,
        scene: &Scene,
        grid: &Image,
        band: usize,
        area: Area,
        blend: Blend,
    ) -> Result<Counts<'static>, Error> {
        let group = together(scene, band)?;
        let plane = band - group.start;
        if let Some(area) = thinned(area, self.step) {
            let (overview, size) = (
                self.overview(scene, grid, &group, blend)?,
                Area::over(grid.size, self.step).size(),
            );
            return Ok(Counts::F32(
                reduce(&overview[plane], size, area, blend, scene.fills(band)?).into(),
            ));
        }
        // The page asks only for powers of two, from their multiples.
        let step = 1 << (area.rows.step | area.rows.first | area.columns.first).trailing_zeros();
        let blend = if step == 1 { Blend::First } else { blend };
        let level = Level::new(scene, grid, &group, step, blend)?;
        let (on_level, own) =
            (thinned(area, level.factor).expect("it divides the step"), step / level.factor);
        let mosaic = Mosaic::new(thinned(area, step).expect("it divides all"));
        for window in windows(on_level, level.sides, level.size) {
            let key = Key {
                layer: self.layer,
                band: group.start,
                blend,
                window: Some([step, window.0.start, window.1.start]),
            };
            let read = || {
                let _share = FOR_WINDOWS.take(level.window_bytes());
                let size = (window.0.len(), window.1.len());
                let planes =
                    level.read(&window)?.into_iter().zip(&level.fills).map(|(counts, &fills)| {
                        match own {
                            1 => counts.into_shared(),
                            _ => Counts::F32(
                                reduce(&counts, size, Area::over(size, own), blend, fills).into(),
                            ),
                        }
                    });
                Ok::<_, Error>(Arc::new(planes.collect()))
            };
            mosaic.paste(&shrunk(&window, own), &CACHE.get_or_insert_with(&key, read)?[plane]);
        }
        Ok(mosaic.finish())
    }
}

/// The bands that cost no more to read than this one alone.
fn together(scene: &Scene, band: usize) -> Result<Range<usize>, Error> {
    let [planes, ..] = scene.source_of(band)?.unit();
    let (first, file) =
        (band - (scene.bands[band].plane % planes).min(band), scene.bands[band].file);
    let count =
        scene.bands[first..].iter().take(planes).take_while(|other| other.file == file).count();
    Ok(first..first + count)
}
