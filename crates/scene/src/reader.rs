//! Reads some bands on one grid of pixels, whatever files and resolutions they have.

use std::ops::Range;

use ndarray::Array2;
use pellicle_raster::Sink;
use pellicle_runtime::Error;
use pellicle_spectral::{Area, Counts};

use crate::geometry::places_by_ground;
use crate::image::Image;
use crate::mask::Flags;
use crate::metadata::Scene;

/// What a worker holds of a window, at 12 bytes a count, if the files leave it the choice.
const WINDOW_COUNTS: usize = 4 << 20;
/// Narrower, a window spends its time on calls to the system.
const WIDTH: usize = 4 * Sink::TILE;

/// Reads the bands of one product.
pub struct Reader<'s> {
    /// The rows and columns of the grid.
    pub size: (usize, usize),
    /// The number of bands.
    pub channels: usize,
    files: Vec<File<'s>>,
    masks: Vec<(File<'s>, Flags)>,
}

struct File<'s> {
    source: &'s Image<'s>,
    planes: Vec<usize>,
    /// For each of those.
    channels: Vec<usize>,
    /// If it has another grid: where our first pixel's centre lies on that, and the step, by axis.
    places: Option<[[f64; 2]; 2]>,
}

impl<'s> Reader<'s> {
    /// Refuses a band that does not cover the `grid`.
    pub fn new(scene: &'s Scene<'s>, bands: &[usize], grid: &Image) -> Result<Self, Error> {
        let mut files = Vec::<File>::new();
        for (channel, &band) in bands.iter().enumerate() {
            let (source, band) = (scene.source_of(band)?, &scene.bands[band]);
            if !files.iter().any(|file| std::ptr::eq(file.source, source)) {
                files.push(File::new(source, grid, &format!("band {}", band.name()))?);
            }
            let file = files
                .iter_mut()
                .find(|file| std::ptr::eq(file.source, source))
                .expect("it is listed");
            file.planes.push(band.plane);
            file.channels.push(channel);
        }
        let mut masks = Vec::new();
        for &mask in &scene.masks {
            let file = File::new(scene.source_of_mask(mask)?, grid, "the mask")?;
            masks.push((File { planes: vec![mask.plane], ..file }, mask.flags));
        }
        Ok(Self { size: grid.size, channels: bands.len(), files, masks })
    }

    /// Whether any band is on another grid.
    pub fn resamples(&self) -> bool {
        self.files.iter().any(|file| file.places.is_some())
    }

    /// Rows and columns that are read well together: whole blocks of the files, and of our output.
    pub fn window(&self) -> (usize, usize) {
        let unit = |axis: usize| {
            self.files
                .iter()
                .chain(self.masks.iter().map(|(file, _)| file))
                .map(|file| file.source.unit()[axis])
                .max()
                .unwrap_or(1)
        };
        let [rows, columns] = [1, 2].map(|axis| unit(axis).next_multiple_of(Sink::TILE));
        // Where a file is read a row at a time, each row of a window is a call.
        let width = if unit(2) == 1 { 4 * WIDTH } else { WIDTH };
        let wanted = width.min(WINDOW_COUNTS / (rows * self.channels.max(unit(0))));
        (rows, columns * (wanted / columns).max(1))
    }

    /// How many windows to work on at once: a thread's worth each, within half a gigabyte.
    pub fn workers(&self) -> usize {
        let (rows, columns) = self.window();
        let of_pixel =
            |file: &File| file.planes.len() * file.source.dtype.bits().min(32) as usize / 8;
        let bytes = 2 * rows * columns * self.files.iter().map(of_pixel).sum::<usize>();
        ((512 << 20) / bytes).clamp(1, rayon::current_num_threads())
    }

    /// The counts of each band in a window.
    pub fn read(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<Vec<Counts<'s>>, Error> {
        let mut all = Vec::new();
        for file in &self.files {
            all.extend(file.channels.iter().zip(file.read(rows.clone(), columns.clone())?));
        }
        all.sort_by_key(|&(channel, _)| channel);
        let all = all.into_iter().map(|(_, counts)| counts);
        if self.masks.is_empty() {
            return Ok(all.collect());
        }
        let area = Area::over((rows.len(), columns.len()), 1);
        let floats = |counts: &Counts| {
            let mut floats = Array2::zeros(area.size());
            counts.copy(area, floats.view_mut());
            floats
        };
        let mut all = Vec::from_iter(all.map(|counts| floats(&counts)));
        for (file, flags) in &self.masks {
            let fill = file.source.fill(file.planes[0]).map_or(f32::NAN, |fill| fill as f32);
            let hidden = floats(&file.read(rows.clone(), columns.clone())?[0])
                .mapv(|own| own == fill || flags.hides(own));
            for counts in &mut all {
                counts.zip_mut_with(&hidden, |count, &hides| {
                    *count = if hides { f32::NAN } else { *count }
                });
            }
        }
        Ok(all.into_iter().map(|counts| Counts::F32(counts.into())).collect())
    }
}

impl<'s> File<'s> {
    fn new(source: &'s Image<'s>, grid: &Image, name: &str) -> Result<Self, Error> {
        if grid.metadata.is_in_another_system(&source.metadata) {
            return Err(Error::input(format!(
                "{name} is in another coordinate system than the scene: reproject it with gdalwarp"
            )));
        }
        let places = places(grid, source).ok_or_else(|| {
            let ((a, b), (c, d)) = (source.size, grid.size);
            Error::input(format!(
                "{name} of {a} x {b} pixels does not cover the ground of the band of {c} x {d}: \
                 cut all bands to one extent"
            ))
        })?;
        let is_same = source.size == grid.size
            && places
                .iter()
                .all(|[first, step]| (first - 0.5).abs() < 0.25 && (step - 1.0).abs() < 1e-8);
        Ok(Self {
            source,
            planes: Vec::new(),
            channels: Vec::new(),
            places: (!is_same).then_some(places),
        })
    }

    /// Each pixel takes the count of the one that its centre lies in.
    fn read(&self, rows: Range<usize>, columns: Range<usize>) -> Result<Vec<Counts<'s>>, Error> {
        let Some([down, across]) = self.places else {
            return self.source.read(&self.planes, rows, columns);
        };
        let nearest = |range: Range<usize>, [first, step]: [f64; 2], length: usize| {
            // A centre on the line between two pixels takes the later one, whatever the rounding.
            Vec::from_iter(
                range.map(|index| ((first + step * index as f64 + 1e-6) as usize).min(length - 1)),
            )
        };
        let (rows, columns) =
            (nearest(rows, down, self.source.size.0), nearest(columns, across, self.source.size.1));
        let span = |taken: &[usize]| taken[0]..taken[taken.len() - 1] + 1;
        let resampled = |counts: Counts| {
            let count =
                |(i, j): (usize, usize)| counts.get(rows[i] - rows[0], columns[j] - columns[0]);
            Counts::F32(Array2::from_shape_fn((rows.len(), columns.len()), count).into())
        };
        Ok(self
            .source
            .read(&self.planes, span(&rows), span(&columns))?
            .into_iter()
            .map(resampled)
            .collect())
    }
}

/// `None` if `band` does not cover `grid`, to within a pixel of the coarser.
fn places(grid: &Image, band: &Image) -> Option<[[f64; 2]; 2]> {
    let lengths =
        [(grid.size.0, band.size.0), (grid.size.1, band.size.1)].map(|(a, b)| (a as f64, b as f64));
    let places = places_by_ground(&grid.metadata, &band.metadata).unwrap_or_else(|| {
        let ratio = lengths[1].1 / lengths[1].0;
        let step = if ratio >= 1.0 { ratio.round() } else { ratio.recip().round().recip() };
        [[step / 2.0, step]; 2]
    });
    let is_placed = grid.metadata.transform().is_some() && band.metadata.transform().is_some();
    let covers = |(&[first, step], (ours, theirs)): (&[f64; 2], (f64, f64))| {
        let slack = step.max(1.0);
        let has_same_extent =
            (step * ours - theirs).abs() < if step == 1.0 { 0.5 } else { slack + 0.5 };
        step > 0.0
            && first >= -slack
            && first + step * (ours - 1.0) <= theirs + slack
            && (is_placed || has_same_extent)
    };
    places.iter().zip(lengths).all(covers).then_some(places)
}
