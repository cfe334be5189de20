//! Splits an image into tiles, each of which is deconvolved with a guard band.
//!
//! The tiles are independent, or they work in rounds and exchange their overlaps. A *task* is one round of one
//! tile. With a grid of PSFs, a pixel's result is the bilinear blend of its results under the four nearest PSFs. The
//! blend does not depend on the tiling, and has no seams.

mod clean;
mod cut;
mod hot;
mod layout;
mod memory;
mod rounds;
mod solve;
mod spikes;
mod stopping;

use std::ops::Range;

pub use clean::SampleCounts;
pub use cut::AxisTiling;
use cut::Span;
pub use layout::{MAX_TASKS, MIN_TILE, Wishes};
use ndarray::{Array3, CowArray, Ix3, s};
use serde::{Deserialize, Serialize};
pub use stopping::Stop;
use twox_hash::XxHash3_64;

use crate::Error;
use crate::psf::Psf;
use crate::richardson_lucy::{Boundary, Iterations, product};

/// Planes of one band, rows and columns.
type Region = [Range<usize>; 3];

/// The planes that are read and written together: a volume, or one for each band of a colour image.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Stack {
    /// The image's plane numbers, ordered by depth and then by band.
    pub planes: Vec<usize>,
    /// For each band, the index of its PSF, or of the first PSF of its grid.
    pub psfs: Vec<usize>,
    /// Its number of iterations.
    pub iterations: usize,
}

/// Everything that a worker needs to deconvolve any tile.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Job {
    /// At least one stack. All have the same numbers of planes and bands.
    pub stacks: Vec<Stack>,
    /// The tilings of the depth, of the rows and of the columns.
    pub cuts: [AxisTiling; 3],
    /// The most iterations between two exchanges of the overlaps, or 0 if there are none.
    pub exchange: usize,
    /// All PSFs. A grid of them is stored in row-major order.
    pub psfs: Vec<Psf>,
    /// What is done to each tile. Its count is the largest of any stack.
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
    /// Reads what the rounds exchange, which has [`Job::estimate_shape`].
    fn read_estimate(&self, window: &Window) -> Result<Array3<f32>, Error>;
    /// Writes that.
    fn write_estimate(&self, window: &Window, values: Array3<f32>) -> Result<(), Error>;
}

/// What a task reads.
#[derive(Clone, Deserialize, Serialize)]
pub struct TaskInput {
    /// The tile with its guard bands.
    pub pixels: Array3<f32>,
    /// What the round before has left.
    pub estimate: Option<Array3<f32>>,
}

/// The checksum of an array in standard layout. Journals store these, so it must not change.
pub fn checksum(seed: u64, values: &Array3<f32>) -> u64 {
    let values = values.as_slice().expect("it is in standard layout");
    XxHash3_64::oneshot_with_seed(seed, bytemuck::cast_slice(values))
}

impl Job {
    /// The number of tiles in all stacks.
    pub fn tiles(&self) -> usize {
        self.stacks.len().saturating_mul(self.tiles_of_stack())
    }

    /// The number of tiles in one stack.
    pub fn tiles_of_stack(&self) -> usize {
        self.cuts.iter().fold(1, |tiles, cut| cut.tiles.saturating_mul(tiles))
    }

    /// They are numbered by stack, then by round, and then by tile.
    pub fn tasks(&self) -> usize {
        self.tiles().saturating_mul(self.rounds())
    }

    fn stack(&self, task: usize) -> &Stack {
        &self.stacks[task / (self.tiles_of_stack() * self.rounds())]
    }

    fn core_region(&self, task: usize) -> Region {
        let [deep, down, across] = &self.cuts;
        let line = task / across.tiles;
        [
            deep.core(line / down.tiles % deep.tiles),
            down.core(line % down.tiles),
            across.core(task % across.tiles),
        ]
    }

    /// The part of the result that a task's tile gives.
    pub fn core(&self, task: usize) -> Window<'_> {
        self.stack(task).window(self.core_region(task))
    }

    fn spans(&self, core: &Region) -> [Span; 3] {
        [0, 1, 2].map(|along| self.cuts[along].span(&core[along]))
    }

    /// The position of a region in spans that contain it.
    fn within(&self, spans: [Span; 3], region: &Region) -> Region {
        [0, 1, 2].map(|along| self.cuts[along].within(spans[along], &region[along]))
    }

    fn boundary(&self, spans: [Span; 3]) -> Boundary {
        let depth_margins = self.cuts[0].depth_margins(spans[0]);
        Boundary { sides: spans.map(|span| span.sides), depth_margins }
    }

    /// The number of PSFs in a grid.
    fn nodes(&self) -> usize {
        self.cuts[1].nodes * self.cuts[2].nodes
    }

    /// The parts of a core that are each deconvolved with one PSF of the grid.
    fn parts(&self, [planes, rows, columns]: &Region) -> Vec<([usize; 2], Region)> {
        let across = self.cuts[2].parts(columns);
        let of_row = |(i, rows): (usize, Range<usize>)| {
            let part = move |(j, columns)| ([i, j], [planes.clone(), rows.clone(), columns]);
            across.clone().into_iter().map(part)
        };
        self.cuts[1].parts(rows).into_iter().flat_map(of_row).collect()
    }

    /// The voxels that are iterated on for a task's tile.
    pub fn cost(&self, task: usize) -> f64 {
        let voxels = |(_, part): &(_, Region)| product(self.spans(part).map(|span| span.length));
        let bands = self.stack(task).psfs.len() as f64;
        bands * self.parts(&self.core_region(task)).iter().map(voxels).sum::<f64>()
    }

    /// Reads a task's tile with its guard bands.
    pub fn read_pixels(&self, task: usize, storage: &dyn Storage) -> Result<Array3<f32>, Error> {
        let (stack, spans) = (self.stack(task), self.spans(&self.core_region(task)));
        let read = |region| storage.read(&stack.window(region)).map(CowArray::from);
        Ok(self.join(spans, stack.psfs.len(), read)?.into_owned())
    }

    /// Puts together the pieces of spans that wrap around the image.
    fn join<'a>(
        &self,
        spans @ [deep, down, across]: [Span; 3],
        bands: usize,
        read: impl Fn(Region) -> Result<CowArray<'a, f32, Ix3>, Error>,
    ) -> Result<CowArray<'a, f32, Ix3>, Error> {
        let (shape, mut joined) = ((bands * deep.length, down.length, across.length), None);
        let pieces = |along: usize| self.cuts[along].pieces(spans[along]);
        for (front, planes) in pieces(0) {
            for (top, rows) in pieces(1) {
                for (left, columns) in pieces(2) {
                    let piece = read([planes.clone(), rows.clone(), columns])?;
                    if piece.dim() == shape {
                        return Ok(piece);
                    }
                    let (front, (planes, rows, columns)) = (bands * front, piece.dim());
                    let place = s![front..front + planes, top..top + rows, left..left + columns];
                    joined
                        .get_or_insert_with(|| Array3::zeros(shape))
                        .slice_mut(place)
                        .assign(&piece);
                }
            }
        }
        Ok(joined.expect("a span is not empty").into())
    }
}

impl Stack {
    fn window(&self, [planes, rows, columns]: Region) -> Window<'_> {
        let bands = self.psfs.len();
        Window { planes: &self.planes[bands * planes.start..bands * planes.end], rows, columns }
    }
}
