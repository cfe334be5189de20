//! Stencil operations as whole-array arithmetic on tiles that stay in the cache.
//!
//! A [`Sheet`] stores one quantity over a tile and its halo as a flat row-major array, so a
//! neighbour is a shifted slice. Each shift by one pixel invalidates one more ring of the halo. A
//! result is valid on the tile as long as its shifts add up to at most [`HALO`]. A step
//! [narrows](Tile::reach) the halo as it goes, so that no row is computed in vain.

use std::cell::{Cell, RefCell};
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
    let new_tile = || Tile {
        isa,
        shape,
        rows: 0..0,
        columns: 0..0,
        stride,
        reach: HALO.into(),
        spare: RefCell::default(),
    };
    bands.enumerate().try_for_each_init(new_tile, |tile, (index, mut band)| {
        tile.rows = index * BAND..shape.0.min((index + 1) * BAND);
        for left in (0..shape.1).step_by(width) {
            tile.columns = left..shape.1.min(left + width);
            tile.reach(HALO);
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
    reach: Cell<usize>,
    /// A pool of freed buffers. The latest is reused first, since it is still in the cache.
    spare: RefCell<Vec<Vec<f32>>>,
}

impl Tile {
    /// From now on, sheets are computed only for this many rows above and below the tile.
    pub fn reach(&self, rows: usize) {
        self.reach.set(rows);
    }

    /// A sheet with arbitrary contents.
    pub fn blank(&self) -> Sheet<'_> {
        let room = (BAND + 4 * HALO) * self.stride + 3 * LINE;
        let storage = self.spare.borrow_mut().pop().unwrap_or_else(|| vec![0.0; room]);
        let start =
            2 * HALO * self.stride + LINE + storage.as_ptr().align_offset(LINE * size_of::<f32>());
        Sheet { tile: self, storage, start }
    }

    /// `fill(row, columns, values)` gives the pixels within the image; the rest are `outside`.
    pub fn load_with(
        &self,
        outside: f32,
        fill: impl Fn(usize, Range<usize>, &mut [f32]),
    ) -> Sheet<'_> {
        let (columns, within) = self.columns_with_halo();
        let mut sheet = self.blank();
        for (offset, values) in sheet.values_mut().chunks_mut(self.stride).enumerate() {
            match self.row_at(offset) {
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

    /// Several sheets at once, which are 0 outside the image.
    pub fn load_many<const N: usize>(
        &self,
        mut fill: impl FnMut(usize, Range<usize>, [&mut [f32]; N]),
    ) -> [Sheet<'_>; N] {
        let (columns, within) = self.columns_with_halo();
        let mut sheets = [(); N].map(|()| self.blank());
        for offset in 0..self.rows.len() + 2 * self.reach.get() {
            let values = sheets
                .each_mut()
                .map(|sheet| &mut sheet.values_mut()[offset * self.stride..][..self.stride]);
            match self.row_at(offset) {
                Some(row) => fill(
                    row,
                    columns.clone(),
                    values.map(|values| {
                        values[..within.start].fill(0.0);
                        values[within.end..].fill(0.0);
                        &mut values[within.clone()]
                    }),
                ),
                None => values.into_iter().for_each(|values| values.fill(0.0)),
            }
        }
        sheets
    }

    /// The image's row that is this far down a sheet.
    fn row_at(&self, offset: usize) -> Option<usize> {
        (self.rows.start + offset).checked_sub(self.reach.get()).filter(|&row| row < self.shape.0)
    }

    /// The image's columns that a sheet holds, and their places in its rows.
    fn columns_with_halo(&self) -> (Range<usize>, Range<usize>) {
        let left = self.columns.start;
        let columns =
            left.saturating_sub(SIDE_HALO)..self.shape.1.min(left + self.stride - SIDE_HALO);
        (columns.clone(), columns.start + SIDE_HALO - left..columns.end + SIDE_HALO - left)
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
    /// Where the tile's first row is.
    start: usize,
}

impl<'t> Sheet<'t> {
    /// Where its rows within reach are, after a shift.
    fn span(&self, shift: isize) -> Range<usize> {
        let Tile { rows, stride, reach, .. } = self.tile;
        let start = self.start.wrapping_add_signed(shift);
        start - reach.get() * stride..start + (rows.len() + reach.get()) * stride
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        let span = self.span(0);
        &mut self.storage[span]
    }

    /// The values `by` pixels on along `axis`.
    fn shifted(&self, axis: usize, by: isize) -> &[f32] {
        self.offset([(by, 0), (0, by)][axis])
    }

    /// The values this many rows down and columns across.
    pub fn offset(&self, (down, across): (isize, isize)) -> &[f32] {
        let step = down * self.tile.stride.cast_signed() + across;
        &self.storage[self.span(step)]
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
        &self.storage[self.start + (row - rows.start) * stride + SIDE_HALO..][..columns.len()]
    }

    pub fn has_nan(&self) -> bool {
        let mut found = [false];
        self.tile.isa.fill(
            &mut found,
            #[inline(always)]
            |found| {
                found[0] = self.iter().fold(false, |any, value| any | value.is_nan());
            },
        );
        found[0]
    }

    pub fn store(&self, band: &mut [f32]) {
        self.tile.rows_of(band).for_each(|(row, place)| place.copy_from_slice(self.row(row)));
    }

    /// The sum over the square of 3, 5, 7 or 9 pixels a side around each.
    pub fn window_sum(&self, side: usize) -> Self {
        self.sum_along(0, side).sum_along(1, side)
    }

    fn sum_along(&self, axis: usize, side: usize) -> Self {
        match side {
            3 => self.sum_of_three(axis, 1),
            9 => {
                let reach = self.tile.reach.get();
                self.tile.reach(reach + [3, 0][axis]);
                let threes = self.sum_of_three(axis, 1);
                threes.tile.reach(reach);
                threes.sum_of_three(axis, 3)
            }
            5 => {
                let [a, b, c, d, e] = [-2, -1, 0, 1, 2].map(|by| self.shifted(axis, by));
                sheet!(self.tile, [a = a, b = b, c = c, d = d, e = e], a + b + c + d + e)
            }
            7 => {
                let [a, b, c, d, e, f, g] =
                    [-3, -2, -1, 0, 1, 2, 3].map(|by| self.shifted(axis, by));
                sheet!(self.tile, [a = a, b = b, c = c, d = d, e = e, f = f, g = g], {
                    a + b + c + d + e + f + g
                })
            }
            _ => unreachable!("no step has a window of {side}"),
        }
    }

    /// The sum over 5 x 5 pixels, with this weight for the first and the last along each axis.
    pub fn tapered_sum(self, taper: f32) -> Self {
        [0, 1].into_iter().fold(self, |sheet, axis| {
            let [a, b, c, d, e] = [-2, -1, 0, 1, 2].map(|by| sheet.shifted(axis, by));
            sheet!(sheet.tile, [a = a, b = b, c = c, d = d, e = e], taper * (a + e) + (b + c + d))
        })
    }

    fn sum_of_three(&self, axis: usize, apart: isize) -> Self {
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
