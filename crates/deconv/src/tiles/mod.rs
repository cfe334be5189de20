//! Splits an image into tiles, each of which is deconvolved independently with a guard band.
//!
//! With a grid of PSFs, a pixel's result is the bilinear blend of its results under the four
//! nearest PSFs. The blend does not depend on the tiling, and has no seams.

mod cut;
mod hot;
mod memory;
mod spikes;

use std::ops::Range;

pub use cut::AxisTiling;
use cut::Span;
pub use memory::MIN_TILE;
use ndarray::{Array3, ArrayView3, ArrayViewMut3, CowArray, Ix3, s};
use pellicle_runtime::Progress;
use pellicle_runtime::turns::max;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::Error;
use crate::psf::Psf;
use crate::richardson_lucy::{Backend, Iterations, Sides, product, richardson_lucy};

/// The width of guard band that hides the seams. Edge effects spread like diffusion, with the
/// square root of the iterations. The factor keeps the seams of bright beads, blurred by a disc or
/// a line, within 1% of the mean.
pub fn guard_for(psfs: &[Psf], iterations: Iterations) -> usize {
    let radius = psfs.iter().map(Psf::radius).fold(0.0, f64::max);
    (radius * (1.0 + 0.75 * iterations.unaccelerated_count().sqrt())).ceil() as usize
}

/// The planes that are read and written together: a volume, or one for each band of a colour image.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Stack {
    /// The image's plane numbers, ordered by depth and then by band.
    pub planes: Vec<usize>,
    /// For each band, the index of its PSF, or of the first PSF of its grid.
    pub psfs: Vec<usize>,
}

/// Everything that a worker needs to deconvolve any tile.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Job {
    /// At least one stack. All have the same numbers of planes and bands.
    pub stacks: Vec<Stack>,
    /// The tilings of the rows and of the columns.
    pub cuts: [AxisTiling; 2],
    /// All PSFs. A grid of them is stored in row-major order.
    pub psfs: Vec<Psf>,
    /// What is done to each tile.
    pub iterations: Iterations,
    /// What the camera adds to every sample.
    pub offset: f32,
    /// A stored value that means missing data, in addition to the file's own nodata value.
    pub nodata: Option<f64>,
}

/// Some rows and columns of some planes.
#[derive(Clone, Debug)]
pub struct Window<'a> {
    /// The plane numbers, in the order of the array.
    pub planes: &'a [usize],
    /// In the image.
    pub rows: Range<usize>,
    /// In the image.
    pub columns: Range<usize>,
}

/// Reads the image and writes the result, by windows. Arrays are in standard layout.
pub trait Storage: Sync {
    /// Reads a window of the image, with NaN for missing samples.
    fn read(&self, window: &Window) -> Result<Array3<f32>, Error>;
    /// Writes a window of the result.
    fn write(&self, window: &Window, values: Array3<f32>) -> Result<(), Error>;
}

/// Counts of the kinds of sample in an image.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct SampleCounts {
    /// NaN, infinite or nodata.
    pub missing: u64,
    /// Below the offset.
    pub negative: u64,
    /// Above the offset.
    pub positive: u64,
    /// Too bright and too sharp to be real light.
    pub hot: u64,
    /// Tiles that have hot samples, guard bands included, or a range too wide for `f32`.
    pub wide_tiles: u64,
}

impl SampleCounts {
    /// The sum of two sets of counts.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            missing: self.missing + other.missing,
            negative: self.negative + other.negative,
            positive: self.positive + other.positive,
            hot: self.hot + other.hot,
            wide_tiles: self.wide_tiles + other.wide_tiles,
        }
    }
}

fn count(values: &[f32], is_one: impl Fn(f32) -> bool) -> u64 {
    values.iter().map(|&value| u64::from(is_one(value))).sum()
}

/// The checksum of an array in standard layout. Journals store these, so it must not change.
pub fn checksum(seed: u64, values: &Array3<f32>) -> u64 {
    let values = values.as_slice().expect("it is in standard layout");
    XxHash3_64::oneshot_with_seed(seed, bytemuck::cast_slice(values))
}

impl Job {
    /// The number of tiles in all stacks.
    pub fn tiles(&self) -> usize {
        self.stacks.len() * self.cuts[0].tiles * self.cuts[1].tiles
    }

    fn stack(&self, tile: usize) -> &Stack {
        &self.stacks[tile / (self.cuts[0].tiles * self.cuts[1].tiles)]
    }

    /// The part of the result that a tile gives.
    pub fn core(&self, tile: usize) -> Window<'_> {
        let [down, across] = &self.cuts;
        let (rows, columns) =
            (down.core(tile / across.tiles % down.tiles), across.core(tile % across.tiles));
        Window { planes: &self.stack(tile).planes, rows, columns }
    }

    fn spans(&self, core: &Window) -> [Span; 2] {
        [self.cuts[0].span(&core.rows), self.cuts[1].span(&core.columns)]
    }

    fn sides(&self, spans: [Span; 2]) -> Sides {
        [[self.cuts[0].edge; 2], spans[0].sides, spans[1].sides]
    }

    /// The parts of a core that are each deconvolved with one PSF of the grid.
    fn parts<'a>(&self, core: &Window<'a>) -> Vec<([usize; 2], Window<'a>)> {
        let across = self.cuts[1].parts(&core.columns);
        let of_row = |(i, rows): (usize, Range<usize>)| {
            let part =
                move |(j, columns)| ([i, j], Window { rows: rows.clone(), columns, ..*core });
            across.clone().into_iter().map(part)
        };
        self.cuts[0].parts(&core.rows).into_iter().flat_map(of_row).collect()
    }

    /// The voxels that are iterated on for a tile.
    pub fn cost(&self, tile: usize) -> f64 {
        let voxels = |(_, part): &(_, Window)| {
            let [down, across] = self.spans(part);
            product([part.planes.len(), down.length, across.length])
        };
        self.parts(&self.core(tile)).iter().map(voxels).sum()
    }

    /// Reads a tile with its guard bands.
    pub fn read(&self, tile: usize, storage: &dyn Storage) -> Result<Array3<f32>, Error> {
        let core = self.core(tile);
        let read =
            |rows, columns| storage.read(&Window { rows, columns, ..core }).map(CowArray::from);
        Ok(self.join(self.spans(&core), core.planes.len(), read)?.into_owned())
    }

    fn join<'a>(
        &self,
        [down, across]: [Span; 2],
        planes: usize,
        read: impl Fn(Range<usize>, Range<usize>) -> Result<CowArray<'a, f32, Ix3>, Error>,
    ) -> Result<CowArray<'a, f32, Ix3>, Error> {
        let mut joined = None;
        for (top, rows) in self.cuts[0].pieces(down) {
            for (left, columns) in self.cuts[1].pieces(across) {
                let (shape, piece) =
                    ((planes, down.length, across.length), read(rows.clone(), columns)?);
                if piece.dim() == shape {
                    return Ok(piece);
                }
                let whole = joined.get_or_insert_with(|| Array3::zeros(shape));
                whole
                    .slice_mut(s![.., top..top + rows.len(), left..left + piece.dim().2])
                    .assign(&piece);
            }
        }
        Ok(joined.expect("a span is not empty").into())
    }

    /// Subtracts the offset from a tile that has been [read](Self::read). Afterwards each sample is
    /// non-negative, NaN if missing, or negated if hot. Returns the counts for the tile's core.
    pub fn clean(&self, tile: usize, pixels: &mut Array3<f32>) -> SampleCounts {
        let (core, offset) = (self.core(tile), self.offset);
        let [down, across] = self.spans(&core);
        let rows = self.cuts[0].within(down, &core.rows);
        let columns = self.cuts[1].within(across, &core.columns);
        let clean_line = |(index, line): (usize, &mut [f32])| {
            for value in line.iter_mut() {
                *value = if (*value - offset).is_finite() { *value - offset } else { f32::NAN };
            }
            let own =
                if rows.contains(&(index % down.length)) { &line[columns.clone()] } else { &[] };
            let census = SampleCounts {
                missing: count(own, f32::is_nan),
                negative: count(own, |value| value < 0.0),
                positive: count(own, |value| value > 0.0),
                ..SampleCounts::default()
            };
            line.iter_mut().for_each(|value| *value = max(0.0, *value));
            census
        };
        let lines =
            pixels.as_slice_mut().expect("it is in standard layout").par_chunks_mut(across.length);
        let mut census =
            lines.enumerate().map(clean_line).reduce(SampleCounts::default, SampleCounts::and);

        // The flat start exists to match scikit-image, which does not detect hot samples.
        let psfs = if self.iterations.flat_start { &[][..] } else { &self.stack(tile).psfs };
        let nodes = self.cuts[0].nodes * self.cuts[1].nodes;
        for (band, &first) in psfs.iter().enumerate() {
            let mut volume = pixels.slice_mut(s![band..;psfs.len(), .., ..]);
            if hot::mark(volume.view_mut(), &self.psfs[first..first + nodes]) {
                let own = volume.slice(s![.., rows.clone(), columns.clone()]);
                census.hot += own.iter().filter(|&&value| value < 0.0).count() as u64;
                census.wide_tiles = 1;
            }
        }
        census
    }

    /// Deconvolves a tile that has been [cleaned](Self::clean), and returns its core.
    pub fn deconvolve(
        &self,
        tile: usize,
        mut pixels: Array3<f32>,
        backend: Backend,
        progress: Progress,
    ) -> Result<Array3<f32>, Error> {
        let hot = hot::take(pixels.view_mut());
        let mut sharp = self.deconvolve_parts(tile, pixels, backend, progress)?;
        let core = self.core(tile);
        let [down, across] = self.spans(&core);
        let top = self.cuts[0].within(down, &core.rows).start;
        let left = self.cuts[1].within(across, &core.columns).start;
        for (at, value) in hot {
            let (line, column) = (at / across.length, at % across.length);
            let (plane, row) = (line / down.length, line % down.length);
            if let Some(own) =
                sharp.get_mut((plane, row.wrapping_sub(top), column.wrapping_sub(left)))
            {
                *own = value;
            }
        }
        Ok(sharp)
    }

    fn deconvolve_parts(
        &self,
        tile: usize,
        pixels: Array3<f32>,
        backend: Backend,
        progress: Progress,
    ) -> Result<Array3<f32>, Error> {
        let (core, psfs, [down, across]) = (self.core(tile), &self.stack(tile).psfs, &self.cuts);
        let (parts, bands, read) = (self.parts(&core), psfs.len(), self.spans(&core));
        let shape = (core.planes.len(), core.rows.len(), core.columns.len());
        let mut result = None;
        for (index, (node, part)) in parts.iter().enumerate() {
            for (band, first) in psfs.iter().enumerate() {
                let spans = self.spans(part);
                let volume = self.join(spans, shape.0 / bands, |rows, columns| {
                    let (rows, columns) =
                        (down.within(read[0], &rows), across.within(read[1], &columns));
                    Ok(pixels.slice(s![band..;bands, rows, columns]).into())
                })?;
                let psf = &self.psfs[first + node[0] * across.nodes + node[1]];
                let progress = progress.part(index * bands + band, parts.len() * bands);
                let sharp = richardson_lucy(
                    volume.view(),
                    psf,
                    self.sides(spans),
                    self.iterations,
                    backend,
                    progress,
                )?;
                if parts.len() == 1 && sharp.dim() == shape {
                    return Ok(sharp);
                }
                let kept = s![
                    ..,
                    down.within(spans[0], &part.rows),
                    across.within(spans[1], &part.columns)
                ];
                let result = result.get_or_insert_with(|| Array3::zeros(shape));
                let (top, left) =
                    (part.rows.start - core.rows.start, part.columns.start - core.columns.start);
                let own = s![band..;bands, top.., left..];
                self.blend(result.slice_mut(own), sharp.slice(kept), *node, part);
            }
        }
        Ok(result.expect("a core has a part"))
    }

    fn blend(
        &self,
        mut sums: ArrayViewMut3<f32>,
        sharp: ArrayView3<f32>,
        node: [usize; 2],
        part: &Window,
    ) {
        let weights =
            Vec::from_iter(part.columns.clone().map(|at| self.cuts[1].weight(node[1], at)));
        for (mut sums, sharp) in sums.outer_iter_mut().zip(sharp.outer_iter()) {
            for ((mut sums, sharp), row) in
                sums.outer_iter_mut().zip(sharp.outer_iter()).zip(part.rows.clone())
            {
                let of_row = self.cuts[0].weight(node[0], row);
                for ((sum, value), weight) in sums.iter_mut().zip(sharp).zip(&weights) {
                    *sum += of_row * weight * value;
                }
            }
        }
    }
}
