//! A cache of counts: a subsampled overview of each band, and the windows that were viewed at high zoom.

use std::ops::Range;
use std::sync::Arc;

use pellicle_runtime::{Error, Progress};
use pellicle_scene::Scene;
use pellicle_scene::image::Image;
use pellicle_scene::mosaic::{Mosaic, gather, step_for, windows};
use pellicle_scene::reader::Reader;
use pellicle_spectral::{Area, Counts, Line};
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

/// The size of the cache of overviews, and also of the cache of windows.
const CACHED_BYTES: u64 = 1 << 30;
/// The maximum pixels of one overview, and of the overviews of all bands that a file decodes together.
const OVERVIEW_PIXELS: [usize; 2] = [8 << 20, 64 << 20];

/// The first of the bands that are decoded together, and the corner of a window.
type Key = (usize, usize, usize);
type Planes = Arc<Vec<Counts<'static>>>;

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Planes> for ByBytes {
    fn weight(&self, _: &Key, planes: &Planes) -> u64 {
        planes.iter().map(|counts| counts.bytes() as u64).sum()
    }
}

pub(super) struct Store {
    /// An overview has one pixel in this many, each way.
    step: usize,
    overviews: Cache<Key, Planes, ByBytes>,
    windows: Cache<Key, Planes, ByBytes>,
}

impl Store {
    pub fn new(grid: &Image) -> Self {
        let cache = || {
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
        };
        let [of_one, of_all] = OVERVIEW_PIXELS;
        Self {
            step: step_for(grid.size, of_one.min(of_all / grid.unit()[0])),
            overviews: cache(),
            windows: cache(),
        }
    }

    pub fn corner_of_overview(&self) -> Area {
        Area::over((1, 1), self.step)
    }

    pub fn counts(
        &self,
        scene: &Scene,
        grid: &Image,
        band: usize,
        area: Area,
    ) -> Result<Counts<'static>, Error> {
        let group = together(scene, band)?;
        let reader = Reader::new(scene, &Vec::from_iter(group.clone()), grid)?;
        let plane = band - group.start;
        let thinned = |line: Line| {
            let is_there =
                line.first.is_multiple_of(self.step) && line.step.is_multiple_of(self.step);
            is_there.then(|| Line {
                first: line.first / self.step,
                step: line.step / self.step,
                ..line
            })
        };
        if let Some((rows, columns)) = thinned(area.rows).zip(thinned(area.columns)) {
            let read = || {
                gather(&reader, Area::over(grid.size, self.step), Progress::none()).map(Arc::new)
            };
            let overview = self.overviews.get_or_insert_with(&(group.start, 0, 0), read)?;
            let mosaic = Mosaic::new(Area { rows, columns });
            mosaic.paste(&(0..grid.size.0, 0..grid.size.1), &overview[plane]);
            return Ok(mosaic.finish());
        }
        let mosaic = Mosaic::new(area);
        for window in windows(area, reader.window(), grid.size) {
            let (rows, columns) = window.clone();
            let key = (group.start, rows.start, columns.start);
            let read = || {
                let planes = reader.read(rows, columns)?.into_iter().map(Counts::into_shared);
                Ok::<_, Error>(Arc::new(planes.collect()))
            };
            mosaic.paste(&window, &self.windows.get_or_insert_with(&key, read)?[plane]);
        }
        Ok(mosaic.finish())
    }
}

/// The bands that cost no more to read than this one alone.
fn together(scene: &Scene, band: usize) -> Result<Range<usize>, Error> {
    let [planes, ..] = scene.source_of(band)?.unit();
    let (first, file) = (band - scene.bands[band].plane % planes, scene.bands[band].file);
    let count =
        scene.bands[first..].iter().take(planes).take_while(|other| other.file == file).count();
    Ok(first..first + count)
}
