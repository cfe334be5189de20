//! Divides an image into pieces that fit the memory, with the least overlap.

use super::Area;
use crate::MAX_PIXELS;

/// A piece reaches beyond its core by a sixteenth of its side, within these limits. Cuts that the border of a
/// piece attracts end within its margin.
const MARGINS: [usize; 2] = [64, 256];
/// Margins and blocks are multiples of this.
const MIN_BLOCK: usize = 32;
/// What the graph takes for a block of that size in a noisy image. The patches grow with a block's perimeter.
const BYTES_PER_MIN_BLOCK: usize = 640;
/// The graph may take this fraction of the memory, and its nodes must have numbers of 32 bits.
const GRAPH_SHARE: usize = 8;
const MAX_BLOCKS: usize = 1 << 22;

/// A grid of pieces, numbered row by row.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Of the image.
    pub(super) shape: [usize; 2],
    /// The size of a core; the last in each row and column may be smaller.
    core: [usize; 2],
    pub(super) margin: usize,
    /// The side of a block.
    pub(super) block: usize,
}

/// A part of the image that is unwrapped by itself.
#[derive(Clone, Debug)]
pub struct Piece {
    /// What is unwrapped.
    pub area: Area,
    /// What is kept. The cores tile the image.
    pub core: Area,
}

impl Piece {
    /// The rows and columns of its area.
    pub fn shape(&self) -> (usize, usize) {
        (self.area[0].len(), self.area[1].len())
    }

    /// The core, counted from the corner of the area.
    pub fn inner(&self) -> Area {
        [0, 1].map(|axis| {
            let (core, start) = (&self.core[axis], self.area[axis].start);
            core.start - start..core.end - start
        })
    }
}

impl Layout {
    /// The pieces that take at most `bytes`, where each pixel of one takes `pixel_bytes`; `None` if there are none.
    pub fn within(
        (rows, columns): (usize, usize),
        bytes: usize,
        pixel_bytes: usize,
    ) -> Option<Self> {
        let shape = [rows, columns];
        let blocks = |block: usize| rows.div_ceil(block) * columns.div_ceil(block);
        let graph_bytes = |block: usize| blocks(block) * (BYTES_PER_MIN_BLOCK * block / MIN_BLOCK);
        let block = (0..8).map(|doublings| MIN_BLOCK << doublings).find(|&block| {
            blocks(block) <= MAX_BLOCKS && graph_bytes(block) <= bytes / GRAPH_SHARE
        })?;
        let pixels = MAX_PIXELS.min((bytes - graph_bytes(block)) / pixel_bytes);
        let margin =
            (pixels.isqrt() / 16).clamp(MARGINS[0], MARGINS[1]).next_multiple_of(MIN_BLOCK);

        // A smaller core would be mostly margin.
        let min_core = (2 * margin).next_multiple_of(block);
        let with_columns = |across: usize| {
            let width = columns.div_ceil(across).next_multiple_of(block).max(min_core);
            let wide = Self { shape, core: [rows, width], margin, block };
            let tallest = pixels / wide.largest().1;
            let height = if tallest >= rows {
                rows.next_multiple_of(block)
            } else {
                let height = Some(tallest.checked_sub(2 * margin)? / block * block);
                let down = rows.div_ceil(height.filter(|&height| height >= min_core)?);
                rows.div_ceil(down).next_multiple_of(block).max(min_core)
            };
            Some(Self { core: [height, width], ..wide })
        };
        (1..=columns.div_ceil(min_core)).filter_map(with_columns).min_by_key(|layout| {
            let with_margins = |axis: usize| shape[axis] + 2 * margin * (layout.grid()[axis] - 1);
            with_margins(0) * with_margins(1)
        })
    }

    /// The pieces down and across.
    pub fn grid(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.shape[axis].div_ceil(self.core[axis]))
    }

    /// The number of pieces.
    pub fn count(&self) -> usize {
        self.grid().iter().product()
    }

    /// No piece has more rows, or more columns.
    pub fn largest(&self) -> (usize, usize) {
        [0, 1].map(|axis| self.shape[axis].min(self.core[axis] + 2 * self.margin)).into()
    }

    /// The piece of this number.
    pub fn piece(&self, number: usize) -> Piece {
        let place = [number / self.grid()[1], number % self.grid()[1]];
        let span = |axis: usize, margin: usize| {
            let start = place[axis] * self.core[axis];
            start.saturating_sub(margin)..self.shape[axis].min(start + self.core[axis] + margin)
        };
        Piece {
            area: [0, 1].map(|axis| span(axis, self.margin)),
            core: [0, 1].map(|axis| span(axis, 0)),
        }
    }

    /// The number of blocks.
    pub(super) fn blocks(&self) -> usize {
        self.shape.iter().map(|side| side.div_ceil(self.block)).product()
    }

    /// The number of the block that has this pixel.
    pub(super) fn block_at(&self, [row, column]: [usize; 2]) -> u32 {
        (row / self.block * self.shape[1].div_ceil(self.block) + column / self.block) as u32
    }
}
