//! Stencil operations as whole-array arithmetic on tiles that stay in the cache.
//!
//! A [`Sheet`] stores one quantity over a tile and its halo as a flat row-major array, so a
//! neighbour is a shifted slice. Each shift by one pixel invalidates one more ring of the halo. A
//! result is valid on the tile as long as its shifts add up to at most [`HALO`].

use std::cell::RefCell;
use std::ops::{Deref, Range};

use pellicle_runtime::{Cancelled, Isa, Progress, each};
use rayon::prelude::*;

/// The rows of a band of tiles, which is what a thread takes at a time.
pub const BAND: usize = 64;
const HALO: usize = 6;
const MAX_COLUMNS: usize = 192;
/// The floats of a cache line, and of the widest vector.
pub const LINE: usize = 16;
const SIDE_HALO: usize = LINE / 2;

/// `sheet!(tile, [a = sheet, b = sheet.before(axis)], value)` is a new sheet of those values.
macro_rules! sheet {
    ($tile:expr, $inputs:tt, $value:expr) => {{
        let mut sheet = $tile.blank();
        pellicle_runtime::each!($tile.isa, sheet.values_mut(), $inputs, $value);
        sheet
    }};
}
pub(crate) use sheet;

/// Runs `step` on every tile of an image, with the item of `bands` for the tile's band of rows.
pub fn for_each_tile<B: Send>(
    shape: (usize, usize),
    bands: impl IndexedParallelIterator<Item = B>,
    isa: Isa,
    progress: Progress,
    step: impl Fn(&Tile, &mut B) + Sync,
) -> Result<(), Cancelled> {
    let width = shape.1.div_ceil(shape.1.div_ceil(MAX_COLUMNS)).next_multiple_of(LINE);
    let counter = progress.counter(shape.0);
    let stride = width + 2 * SIDE_HALO;
    let new_tile =
        || Tile { isa, shape, rows: 0..0, columns: 0..0, stride, spare: RefCell::default() };
    bands.enumerate().try_for_each_init(new_tile, |tile, (index, mut band)| {
        tile.rows = index * BAND..shape.0.min((index + 1) * BAND);
        for left in (0..shape.1).step_by(width) {
            tile.columns = left..shape.1.min(left + width);
            step(tile, &mut band);
        }
        counter.add(tile.rows.len())
    })
}

pub struct Tile {
    pub isa: Isa,
    /// Of the whole image.
    pub shape: (usize, usize),
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    stride: usize,
    /// A pool of freed buffers. The latest is reused first, since it is still in the cache.
    spare: RefCell<Vec<Vec<f32>>>,
}

impl Tile {
    /// A sheet with arbitrary contents.
    pub fn blank(&self) -> Sheet<'_> {
        let room = (BAND + 4 * HALO) * self.stride + 3 * LINE;
        let storage = self.spare.borrow_mut().pop().unwrap_or_else(|| vec![0.0; room]);
        let start =
            HALO * self.stride + LINE + storage.as_ptr().align_offset(LINE * size_of::<f32>());
        Sheet { tile: self, storage, start }
    }

    /// `fill(row, columns, values)` gives the pixels within the image; the rest are `outside`.
    pub fn load_with(
        &self,
        outside: f32,
        fill: impl Fn(usize, Range<usize>, &mut [f32]),
    ) -> Sheet<'_> {
        let left = self.columns.start;
        let columns =
            left.saturating_sub(SIDE_HALO)..self.shape.1.min(left + self.stride - SIDE_HALO);
        let within = columns.start + SIDE_HALO - left..columns.end + SIDE_HALO - left;
        let mut sheet = self.blank();
        for (offset, values) in sheet.values_mut().chunks_mut(self.stride).enumerate() {
            match (self.rows.start + offset).checked_sub(HALO).filter(|&row| row < self.shape.0) {
                Some(row) => {
                    values[..within.start].fill(outside);
                    fill(row, columns.clone(), &mut values[within.clone()]);
                    values[within.end..].fill(outside);
                }
                None => values.fill(outside),
            }
        }
        sheet
    }

    pub fn load(&self, image: &[f32], outside: f32) -> Sheet<'_> {
        self.load_with(outside, |row, columns, values| {
            values.copy_from_slice(&image[row * self.shape.1..][columns]);
        })
    }

    pub fn load_integers(&self, image: &[i32]) -> Sheet<'_> {
        self.load_with(0.0, |row, columns, values| {
            each!(self.isa, values, [value = image[row * self.shape.1..][columns]], value as f32);
        })
    }

    /// Each of the tile's rows, with its position in `band`.
    pub fn rows_of<'b, T>(&self, band: &'b mut [T]) -> impl Iterator<Item = (usize, &'b mut [T])> {
        let places = band.chunks_mut(self.shape.1).map(|row| &mut row[self.columns.clone()]);
        self.rows.clone().zip(places)
    }
}

pub struct Sheet<'t> {
    tile: &'t Tile,
    storage: Vec<f32>,
    start: usize,
}

impl<'t> Sheet<'t> {
    fn len(&self) -> usize {
        (self.tile.rows.len() + 2 * HALO) * self.tile.stride
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        let len = self.len();
        &mut self.storage[self.start..][..len]
    }

    /// The values `by` pixels on along `axis`.
    fn shifted(&self, axis: usize, by: isize) -> &[f32] {
        self.offset([(by, 0), (0, by)][axis])
    }

    /// The values this many rows down and columns across.
    pub fn offset(&self, (down, across): (isize, isize)) -> &[f32] {
        let step = down * self.tile.stride.cast_signed() + across;
        &self.storage[self.start.wrapping_add_signed(step)..][..self.len()]
    }

    /// The value above, for axis 0, or to the left.
    pub fn before(&self, axis: usize) -> &[f32] {
        self.shifted(axis, -1)
    }

    /// The value below, for axis 0, or to the right.
    pub fn after(&self, axis: usize) -> &[f32] {
        self.shifted(axis, 1)
    }

    /// The tile's part of this row of the image.
    pub fn row(&self, row: usize) -> &[f32] {
        let Tile { rows, columns, stride, .. } = self.tile;
        &self[(row - rows.start + HALO) * stride + SIDE_HALO..][..columns.len()]
    }

    pub fn store(&self, band: &mut [f32]) {
        self.tile.rows_of(band).for_each(|(row, place)| place.copy_from_slice(self.row(row)));
    }

    /// The sum over the square of 3, 5, 7 or 9 pixels a side around each.
    pub fn window_sum(self, side: usize) -> Self {
        [0, 1].into_iter().fold(self, |sheet, axis| match side {
            3 => sheet.sum_of_three(axis, 1),
            9 => sheet.sum_of_three(axis, 1).sum_of_three(axis, 3),
            5 => {
                let [a, b, c, d, e] = [-2, -1, 0, 1, 2].map(|by| sheet.shifted(axis, by));
                sheet!(sheet.tile, [a = a, b = b, c = c, d = d, e = e], a + b + c + d + e)
            }
            7 => {
                let [a, b, c, d, e, f, g] =
                    [-3, -2, -1, 0, 1, 2, 3].map(|by| sheet.shifted(axis, by));
                sheet!(sheet.tile, [a = a, b = b, c = c, d = d, e = e, f = f, g = g], {
                    a + b + c + d + e + f + g
                })
            }
            _ => unreachable!("no step has a window of {side}"),
        })
    }

    fn sum_of_three(self, axis: usize, apart: isize) -> Self {
        let [a, b, c] = [-apart, 0, apart].map(|by| self.shifted(axis, by));
        sheet!(self.tile, [a = a, b = b, c = c], a + b + c)
    }
}

impl Deref for Sheet<'_> {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.shifted(0, 0)
    }
}

impl Drop for Sheet<'_> {
    fn drop(&mut self) {
        self.tile.spare.borrow_mut().push(std::mem::take(&mut self.storage));
    }
}
