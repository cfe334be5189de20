//! Some pixels of a scene, put together from the windows that they lie in.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array2, s};
use pellicle_runtime::{Error, Progress};
use pellicle_spectral::{Area, Counts, Line};

use crate::in_parallel;
use crate::reader::Reader;

/// Rows and columns of a scene.
pub type Window = (Range<usize>, Range<usize>);

/// The windows that overlap `area`, in a scene of `size` that is cut into windows of `sides`.
pub fn windows(area: Area, sides: (usize, usize), size: (usize, usize)) -> Vec<Window> {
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

/// The smallest power-of-two step that leaves at most this many pixels.
pub fn step_for(size: (usize, usize), pixels: usize) -> usize {
    let mut steps = (0..usize::BITS).map(|power| 1 << power);
    steps
        .find(|&step| Area::over(size, step).pixels() <= pixels.max(1))
        .expect("the last leaves one")
}

/// The pixels of an area, as they are collected from windows.
pub struct Mosaic {
    area: Area,
    plane: Mutex<Array2<f32>>,
}

impl Mosaic {
    /// Creates an empty mosaic.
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

    /// The pixels that were pasted.
    pub fn finish(self) -> Counts<'static> {
        Counts::F32(self.plane.into_inner().unwrap_or_else(PoisonError::into_inner).into())
    }
}

/// Each channel's counts in `area`, on all threads.
pub fn gather(
    reader: &Reader,
    area: Area,
    progress: Progress,
) -> Result<Vec<Counts<'static>>, Error> {
    pellicle_runtime::require_memory(
        size_of::<f32>() * area.pixels() * reader.channels + reader.working_bytes(reader.workers()),
    )?;
    let mosaics = Vec::from_iter((0..reader.channels).map(|_| Mosaic::new(area)));
    let windows = windows(area, reader.window(), reader.size);
    in_parallel(windows, reader.workers(), progress, |window, _| {
        for (mosaic, counts) in mosaics.iter().zip(reader.read(window.0.clone(), window.1.clone())?)
        {
            mosaic.paste(&window, &counts);
        }
        Ok(())
    })?;
    Ok(mosaics.into_iter().map(Mosaic::finish).collect())
}

impl Reader<'_> {
    /// The memory that this many workers need for their windows.
    pub fn working_bytes(&self, workers: usize) -> usize {
        let (rows, columns) = self.window();
        workers * 12 * rows.min(self.size.0) * columns.min(self.size.1) * self.channels
    }
}
