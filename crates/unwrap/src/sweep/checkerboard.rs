//! Stores an image as separate red and black planes, so that a half-sweep fills every SIMD lane.

use pellicle_runtime::{Isa, each, zeroed};
use rayon::prelude::*;

use crate::tiles::LINE;

/// The rows above, below, left and right of the pixels of one colour in one row.
pub type Around<'a> = [&'a [f32]; 4];

/// Where in its row the first pixel of `colour` lies.
pub fn first_column(row: usize, colour: usize) -> usize {
    (row + colour) % 2
}

/// One allocation for many planes, so that the small ones are on huge pages too.
pub struct Arena<'a>(&'a mut [f32]);

impl<'a> Arena<'a> {
    /// Enough for one plane of each of `shapes`.
    pub fn memory(shapes: impl Iterator<Item = (usize, usize)>) -> Vec<f32> {
        zeroed(LINE + shapes.map(room).sum::<usize>())
    }

    pub fn new(memory: &'a mut [f32]) -> Self {
        let start = memory.as_ptr().align_offset(LINE * size_of::<f32>());
        Self(&mut memory[start..])
    }

    pub fn plane(&mut self, shape: (usize, usize)) -> Plane<'a> {
        let storage = self.0.split_off_mut(..room(shape)).expect("memory for this plane");
        Plane { storage, rows: shape.0, len: row_len(shape.1), row_mask: usize::MAX }
    }

    /// A plane that holds only the last [`RING_ROWS`] rows that were written.
    pub fn ring(&mut self, columns: usize) -> Plane<'a> {
        Plane { row_mask: RING_ROWS - 1, ..self.plane((RING_ROWS, columns)) }
    }

    pub fn checkerboard(&mut self, shape: (usize, usize)) -> Checkerboard<'a> {
        [self.plane(shape), self.plane(shape)]
    }
}

pub const RING_ROWS: usize = 4;

/// The number of values of one colour in a row, rounded up to whole vectors.
pub fn row_len(columns: usize) -> usize {
    columns.div_ceil(2).next_multiple_of(LINE)
}

fn room((rows, columns): (usize, usize)) -> usize {
    LINE + (rows + 2) * (row_len(columns) + LINE)
}

/// The pixels of one colour, with zeros all around, so that no loop needs a border case.
pub struct Plane<'a> {
    storage: &'a mut [f32],
    rows: usize,
    pub len: usize,
    /// All ones, except in a ring.
    row_mask: usize,
}

impl Plane<'_> {
    pub fn stride(&self) -> usize {
        self.len + LINE
    }

    /// Row -1 is `usize::MAX`.
    fn offset(&self, row: usize) -> usize {
        LINE + (row.wrapping_add(1) & self.row_mask) * self.stride()
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.storage[self.offset(row)..][..self.len]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let offset = self.offset(row);
        &mut self.storage[offset..][..self.len]
    }

    /// All rows, each [`Self::stride`] long.
    pub fn rows_mut(&mut self) -> &mut [f32] {
        let (offset, stride) = (self.offset(0), self.stride());
        &mut self.storage[offset..][..self.rows * stride]
    }

    /// Runs `update` on every row, on several threads if there is enough to share.
    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [f32]) + Sync) {
        let (len, stride) = (self.len, self.stride());
        let rows_per_task = rows_per_task(self.rows, len);
        let task = |(index, rows): (usize, &mut [f32])| {
            for (offset, row) in rows.chunks_mut(stride).enumerate() {
                update(index * rows_per_task + offset, &mut row[..len]);
            }
        };
        match rows_per_task >= self.rows {
            true => task((0, self.rows_mut())),
            false => {
                self.rows_mut().par_chunks_mut(rows_per_task * stride).enumerate().for_each(task)
            }
        }
    }

    /// The neighbours, in this plane, of the other colour's pixels in `row`.
    pub fn around(&self, row: usize, their_colour: usize) -> Around<'_> {
        let right = self.offset(row) + first_column(row, their_colour);
        let from = |offset: usize| &self.storage[offset..][..self.len];
        [self.row(row.wrapping_sub(1)), self.row(row + 1), from(right - 1), from(right)]
    }
}

/// An equal number of rows for each thread, unless that is too little work to be worth a task.
pub fn rows_per_task(rows: usize, len: usize) -> usize {
    const MIN_VALUES: usize = 8192;
    match rows * len < 2 * MIN_VALUES {
        true => rows,
        false => rows.div_ceil(rayon::current_num_threads()).max(MIN_VALUES.div_ceil(len)),
    }
}

/// A value for each pixel: the red plane and the black.
pub type Checkerboard<'a> = [Plane<'a>; 2];
/// A value for each edge, by axis.
pub type Edges<'a> = [Checkerboard<'a>; 2];

/// The edges of the pixels of `colour` in `row`.
pub fn edges_around<'a>([down, across]: &'a Edges, row: usize, colour: usize) -> Around<'a> {
    let [.., right] = across[1 - colour].around(row, colour);
    [down[colour].row(row), down[1 - colour].row(row + 1), across[colour].row(row), right]
}

/// The values in the even and in the odd columns of `row`.
pub fn columns_of<'a>(planes: &'a Checkerboard, row: usize) -> [&'a [f32]; 2] {
    [0, 1].map(|parity| planes[(row + parity) % 2].row(row))
}

/// Takes every other value, from `first`.
pub fn take_alternate(values: &[f32], first: usize, half: &mut [f32], isa: Isa) {
    let (pairs, last) = values[first.min(values.len())..].as_chunks::<2>();
    each!(isa, &mut half[..pairs.len()], [pair = pairs], pair[0]);
    half[pairs.len()..][..last.len()].copy_from_slice(last);
}

/// Interleaves the red and black values of `row` back into image order.
pub fn join_row(planes: &Checkerboard, row: usize, values: &mut [f32], isa: Isa) {
    let [even, odd] = columns_of(planes, row);
    let (pairs, last) = values.as_chunks_mut::<2>();
    last.copy_from_slice(&even[pairs.len()..][..last.len()]);
    each!(isa, pairs, [even = even, odd = odd], [even, odd]);
}
