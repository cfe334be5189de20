//! A few counts of an image, for what its metadata leaves open.

use pellicle_runtime::Error;
use pellicle_spectral::Counts;

use crate::image::Image;
use crate::mosaic::Window;

/// The side of each square that is read.
const SIDE: usize = 128;
/// Where the squares lie, in quarters of the way down and across.
const PLACES: [[usize; 2]; 5] = [[1, 1], [1, 3], [2, 2], [3, 1], [3, 3]];
const MAX_PLANES: usize = 13;

/// For each plane that was read, its counts that are finite and neither 0 nor nodata.
#[derive(Default)]
pub(super) struct Probe(Vec<(usize, Vec<f32>)>);

impl Probe {
    /// Samples five squares or, if those are empty, the first rows that are not.
    pub fn new(source: &Image, planes: &[usize]) -> Result<Self, Error> {
        let planes = &planes[..planes.len().min(MAX_PLANES)];
        let (height, width) = source.size;
        // On multiples of the side, a square lies within one tile of most files.
        let span = |length: usize, quarters: usize| {
            let start = length * quarters / 4 / SIDE * SIDE;
            start..length.min(start + SIDE)
        };
        let mut squares: Vec<_> = PLACES
            .iter()
            .map(|&[down, across]| (span(height, down), span(width, across)))
            .collect();
        squares.sort_by_key(|(rows, columns)| (rows.start, columns.start));
        squares.dedup();

        let valid = |planes: &[usize], (rows, columns): Window| {
            let size = (rows.len(), columns.len());
            let of_plane = |(&plane, counts): (&usize, Counts)| -> Vec<f32> {
                let nodata = source.fill(plane).map(|count| count as f32);
                let all = ndarray::indices(size).into_iter().map(|(i, j)| counts.get(i, j));
                all.filter(|&one| one.is_finite() && one != 0.0 && Some(one) != nodata).collect()
            };
            let read = source.read(planes, rows, columns)?;
            Ok::<Vec<_>, Error>(planes.iter().zip(read).map(of_plane).collect())
        };
        let mut probe = Self(planes.iter().map(|&plane| (plane, Vec::new())).collect());
        for square in squares {
            probe.extend(valid(planes, square)?);
        }
        let mut tops = (0..height).step_by(2 * SIDE);
        while probe.counts(None).next().is_none()
            && let Some(top) = tops.next()
        {
            let rows = top..height.min(top + 2 * SIDE);
            // One plane is enough to search.
            for left in (0..width).step_by(64 * SIDE) {
                let window = (rows.clone(), left..width.min(left + 64 * SIDE));
                if !valid(&planes[..1], window.clone())?[0].is_empty() {
                    probe.extend(valid(planes, window)?);
                    break;
                }
            }
        }
        Ok(probe)
    }

    fn extend(&mut self, planes: Vec<Vec<f32>>) {
        for ((_, counts), more) in self.0.iter_mut().zip(planes) {
            counts.extend(more);
        }
    }

    /// The counts of one plane, or of all planes.
    pub fn counts(&self, plane: Option<usize>) -> impl Iterator<Item = f64> {
        let planes = self.0.iter().filter(move |(own, _)| plane.is_none_or(|plane| plane == *own));
        planes.flat_map(|(_, counts)| counts).map(|&count| count.into())
    }

    /// [`share_below`](Self::share_below) in the planes that could be a band of 16 bits. Classes and
    /// probabilities are often stacked with those, and are all under 256.
    pub fn share_of_bands_below(&self, limit: f64) -> Option<f64> {
        let bands = self.0.iter().filter(|(_, counts)| counts.iter().any(|&count| count > 255.0));
        let counts = bands.flat_map(|(_, counts)| counts).map(|&count| f64::from(count));
        share(counts.filter(|&count| count > 0.0), |count| count < limit)
            .or_else(|| self.share_below(None, limit))
    }

    /// Among the positive counts, since a fill that no tag declares is often -9999.
    pub fn share_below(&self, plane: Option<usize>, limit: f64) -> Option<f64> {
        share(self.counts(plane).filter(|&count| count > 0.0), |count| count < limit)
    }
}

/// `None` if there are no `values`.
pub(super) fn share(values: impl Iterator<Item = f64>, test: impl Fn(f64) -> bool) -> Option<f64> {
    let (passed, all) = values.fold((0_usize, 0_usize), |(passed, all), value| {
        (passed + usize::from(test(value)), all + 1)
    });
    (all > 0).then(|| passed as f64 / all as f64)
}
