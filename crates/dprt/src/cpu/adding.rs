//! Ray sums of bytes by direct addition: N^3 additions, with one unaligned load per vector of them.
//!
//! A tile of four vectors of sums stays in registers while a group of rows is added. From one
//! direction to the next, the window into each row moves by less than one byte per row of the
//! group. So each direction starts with the tile that reads the same part of the group's first row,
//! and a block of directions then reads from the L1 cache.

use pellicle_runtime::{Isa, VectorKernel, zeroed_for_writing};
use rayon::prelude::*;

use super::rays::Rows;
use crate::Integer;

/// The number of directions in one block, which is also one thread's task.
pub const DIRECTIONS: usize = 64;
const GROUP_ROWS: usize = 32;
const TILE_VECTORS: usize = 4;
const CACHE_LINE: usize = 64;

/// Rows of bytes, each extended periodically so that no window has to wrap.
pub struct BytePlane {
    bytes: Vec<u8>,
    stride: usize,
    n: usize,
    isa: Isa,
}

impl BytePlane {
    pub fn new<T: Integer>(x: &Rows<T>, isa: Isa, byte: impl Fn(T) -> u8 + Sync) -> Self {
        let n = x.n;
        // An odd number of cache lines per row spreads a group over the cache's sets.
        let stride = (n + TILE_VECTORS * isa.bytes()).next_multiple_of(CACHE_LINE) | CACHE_LINE;
        let mut bytes = zeroed_for_writing(stride * x.rows.len());
        bytes.par_chunks_mut(stride).zip(&x.rows).with_min_len(GROUP_ROWS).for_each(|(to, row)| {
            to.iter_mut().zip(*row).for_each(|(to, &value)| *to = byte(value));
            to[row.len()..n].fill(byte(T::default()));
            for start in (n..stride).step_by(n) {
                to.copy_within(..n.min(stride - start), start);
            }
        });
        Self { bytes, stride, n, isa }
    }

    /// Adds the ray sums, shifted left, to the rows of `sums`: directions from `first` on.
    pub fn add_sums<S: Integer>(&self, first: usize, sums: &mut [S], shift: u32) {
        self.isa.run(ExactSums { plane: self, first, sums, shift });
    }

    /// Adds the ray sums modulo 256, which takes a third of the arithmetic.
    pub fn add_low_bytes(&self, first: usize, sums: &mut [u8]) {
        self.isa.run(LowBytes { plane: self, first, sums });
    }

    /// Adds the rows from `top` on, at most `rows`, to the `tiles` of directions from `first` on.
    #[inline(always)]
    fn sweep<T: Tile>(&self, top: usize, rows: usize, first: usize, tiles: &mut [T]) {
        let (n, stride) = (self.n, self.stride);
        let across = n.div_ceil(T::COLUMNS);
        let reduce = |column: usize| column.min(column.wrapping_sub(n));
        let groups = self.bytes[top * stride..].chunks(GROUP_ROWS * stride);
        for (i, group) in (top..top.saturating_add(rows)).step_by(GROUP_ROWS).zip(groups) {
            // For each direction: the rotation of row i, and the next tile.
            let mut places = [(0, 0); DIRECTIONS];
            let mut turn = first * i % n;
            for place in &mut places {
                let tile = (n - turn).div_ceil(T::COLUMNS);
                *place = (turn, if tile < across { tile } else { 0 });
                turn = reduce(turn + i);
            }
            for _ in 0..across {
                let directions = (first..).zip(tiles.chunks_exact_mut(across)).zip(&mut places);
                for ((m, tiles), (turn, tile)) in directions {
                    let mut column = reduce(*turn + *tile * T::COLUMNS);
                    let mut sums = tiles[*tile];
                    for row in group.chunks_exact(stride) {
                        sums.add(&row[column..][..T::COLUMNS]);
                        column = reduce(column + m);
                    }
                    tiles[*tile] = sums;
                    *tile = if *tile + 1 < across { *tile + 1 } else { 0 };
                }
            }
        }
    }
}

/// Running sums of neighbouring rays, few enough for registers.
trait Tile: Copy {
    const COLUMNS: usize;
    const ZERO: Self;
    fn add(&mut self, window: &[u8]);
}

/// Sums pairs of bytes as 16-bit words, and the high bytes separately. The sums of the low bytes
/// follow by subtraction, so no shuffle is needed.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct WordTile<const BYTES: usize> {
    words: [[u16; BYTES]; TILE_VECTORS / 2],
    high: [[u16; BYTES]; TILE_VECTORS / 2],
}

/// The most bytes whose sum fits a word, in whole groups.
const ROWS_PER_WORD: usize = 256;

impl<const BYTES: usize> Tile for WordTile<BYTES> {
    const COLUMNS: usize = TILE_VECTORS * BYTES;
    const ZERO: Self = Self { words: [[0; BYTES]; _], high: [[0; BYTES]; _] };

    #[inline(always)]
    fn add(&mut self, window: &[u8]) {
        let pairs = window.as_chunks::<2>().0;
        for half in 0..TILE_VECTORS / 2 {
            for k in 0..BYTES {
                let word = u16::from_le_bytes(pairs[half * BYTES + k]);
                self.words[half][k] = self.words[half][k].wrapping_add(word);
                self.high[half][k] = self.high[half][k].wrapping_add(word >> 8);
            }
        }
    }
}

impl<const BYTES: usize> WordTile<BYTES> {
    /// The sums, in the order of the columns.
    #[inline(always)]
    fn columns(&self) -> [[[u16; 2]; BYTES]; TILE_VECTORS / 2] {
        let mut columns = [[[0; 2]; BYTES]; _];
        let sums = self.words.as_flattened().iter().zip(self.high.as_flattened());
        for (pair, (&words, &high)) in columns.as_flattened_mut().iter_mut().zip(sums) {
            *pair = [words.wrapping_sub(high << 8), high];
        }
        columns
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct ByteTile<const BYTES: usize>([[u8; BYTES]; TILE_VECTORS]);

impl<const BYTES: usize> Tile for ByteTile<BYTES> {
    const COLUMNS: usize = TILE_VECTORS * BYTES;
    const ZERO: Self = Self([[0; BYTES]; _]);

    #[inline(always)]
    fn add(&mut self, window: &[u8]) {
        for vector in 0..TILE_VECTORS {
            for k in 0..BYTES {
                self.0[vector][k] = self.0[vector][k].wrapping_add(window[vector * BYTES + k]);
            }
        }
    }
}

struct ExactSums<'a, S> {
    plane: &'a BytePlane,
    first: usize,
    sums: &'a mut [S],
    shift: u32,
}

impl<S: Integer> VectorKernel for ExactSums<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run<const BYTES: usize>(self) {
        let Self { plane, first, sums, shift } = self;
        let (n, columns) = (plane.n, WordTile::<BYTES>::COLUMNS);
        let mut tiles = vec![WordTile::<BYTES>::ZERO; sums.len() / n * n.div_ceil(columns)];
        let weight = S::wrapped(1 << shift);
        for top in (0..plane.bytes.len() / plane.stride).step_by(ROWS_PER_WORD) {
            plane.sweep(top, ROWS_PER_WORD, first, &mut tiles);
            for (sums, tiles) in sums.chunks_mut(n).zip(tiles.chunks_mut(n.div_ceil(columns))) {
                for (sums, tile) in sums.chunks_mut(columns).zip(tiles) {
                    let words = tile.columns();
                    for (sum, &word) in sums.iter_mut().zip(words.as_flattened().as_flattened()) {
                        *sum = sum.plus(S::wrapped(word.into()).times(weight));
                    }
                    *tile = Tile::ZERO;
                }
            }
        }
    }
}

struct LowBytes<'a> {
    plane: &'a BytePlane,
    first: usize,
    sums: &'a mut [u8],
}

impl VectorKernel for LowBytes<'_> {
    type Output = ();

    #[inline(always)]
    fn run<const BYTES: usize>(self) {
        let Self { plane, first, sums } = self;
        let (n, columns) = (plane.n, ByteTile::<BYTES>::COLUMNS);
        let mut tiles = vec![ByteTile::<BYTES>::ZERO; sums.len() / n * n.div_ceil(columns)];
        plane.sweep(0, n, first, &mut tiles);
        for (sums, tiles) in sums.chunks_mut(n).zip(tiles.chunks(n.div_ceil(columns))) {
            for (sums, tile) in sums.chunks_mut(columns).zip(tiles) {
                for (sum, &byte) in sums.iter_mut().zip(tile.0.as_flattened()) {
                    *sum = sum.wrapping_add(byte);
                }
            }
        }
    }
}
