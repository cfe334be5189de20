//! Some pixels of a scene, put together from the windows that they lie in.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array2, s};
use pellicle_runtime::Progress;
use pellicle_spectral::{Area, Counts, Line};

use super::pass::in_parallel;
use super::reader::Reader;
use crate::Error;

/// Rows and columns of a scene.
pub(crate) type Window = (Range<usize>, Range<usize>);

/// Those that hold a pixel of `area`, of a scene of `size` that is cut into windows of `sides`.
pub(crate) fn windows(area: Area, sides: (usize, usize), size: (usize, usize)) -> Vec<Window> {
    let along = |line: Line, side: usize, length: usize| {
        let starts = (line.first / side * side..line.span().end).step_by(side);
        let all = starts.map(|start| start..length.min(start + side));
        Vec::from_iter(all.filter(|range| !line.within(range.clone()).is_empty()))
    };
    let across = along(area.columns, sides.1, size.1);
    let row =
        |rows: Range<usize>| across.iter().map(move |columns| (rows.clone(), columns.clone()));
    along(area.rows, sides.0, size.0).into_iter().flat_map(row).collect()
}

/// The least power of two that leaves at most so many pixels.
pub(crate) fn step_for(size: (usize, usize), pixels: usize) -> usize {
    let mut steps = (0..usize::BITS).map(|power| 1 << power);
    steps
        .find(|&step| Area::over(size, step).pixels() <= pixels.max(1))
        .expect("the last leaves one")
}

pub(crate) struct Collage {
    area: Area,
    plane: Mutex<Array2<f32>>,
}

impl Collage {
    pub fn new(area: Area) -> Self {
        let plane = Array2::from_shape_vec(area.size(), pellicle_runtime::zeroed(area.pixels()));
        Self { area, plane: Mutex::new(plane.expect("as many as that")) }
    }

    /// `counts` are all of the `window`.
    pub fn paste(&self, (rows, columns): &Window, counts: &Counts) {
        let [(down, rows), (across, columns)] =
            [(self.area.rows, rows), (self.area.columns, columns)].map(|(line, range)| {
                let numbers = line.within(range.clone());
                (
                    numbers.clone(),
                    Line { first: line.at(numbers.start) - range.start, ..line.part(numbers) },
                )
            });
        let mut plane = self.plane.lock().unwrap_or_else(PoisonError::into_inner);
        counts.copy(Area { rows, columns }, plane.slice_mut(s![down, across]));
    }

    pub fn finish(self) -> Counts<'static> {
        Counts::F32(self.plane.into_inner().unwrap_or_else(PoisonError::into_inner).into())
    }
}

/// Each channel's counts in `area`, on all threads.
pub(crate) fn gather(
    reader: &Reader,
    area: Area,
    progress: Progress,
) -> Result<Vec<Counts<'static>>, Error> {
    pellicle_runtime::require_memory(
        size_of::<f32>() * area.pixels() * reader.channels + reader.working_bytes(reader.workers()),
    )?;
    let collages = Vec::from_iter((0..reader.channels).map(|_| Collage::new(area)));
    let windows = windows(area, reader.window(), reader.size);
    in_parallel(windows, reader.workers(), progress, |window, _| {
        for (collage, counts) in
            collages.iter().zip(reader.read(window.0.clone(), window.1.clone())?)
        {
            collage.paste(&window, &counts);
        }
        Ok(())
    })?;
    Ok(collages.into_iter().map(Collage::finish).collect())
}

impl Reader<'_> {
    /// What so many workers hold of their windows.
    pub(super) fn working_bytes(&self, workers: usize) -> usize {
        let (rows, columns) = self.window();
        workers * 12 * rows.min(self.size.0) * columns.min(self.size.1) * self.channels
    }
}
