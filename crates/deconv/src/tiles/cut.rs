//! The tiling of one image axis: tile positions, guard bands, and the region of each PSF.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::richardson_lucy::{Side, depth_margin};

/// The tiling of one axis of an image.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct AxisTiling {
    /// The length of the axis, in pixels.
    pub length: usize,
    /// The number of tiles. Their sizes differ by at most one pixel.
    pub tiles: usize,
    /// The pixels on each side of a tile that are deconvolved with it and then discarded.
    pub guard: usize,
    /// The boundary condition of the image.
    pub edge: Side,
    /// The number of PSFs along this axis. Each was measured at the centre of an equal segment.
    pub nodes: usize,
    /// If tiles exchange their overlaps, how far the PSFs reach; otherwise 0.
    pub reach: usize,
}

/// A range of pixels with its guard bands. In a periodic image, it may wrap around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: usize,
    pub length: usize,
    pub sides: [Side; 2],
}

impl AxisTiling {
    /// The pixels of a tile without its guard bands.
    pub fn core(&self, tile: usize) -> Range<usize> {
        let start = |tile| (tile as u128 * self.length as u128 / self.tiles as u128) as usize;
        start(tile)..start(tile + 1)
    }

    pub(super) fn span(&self, core: &Range<usize>) -> Span {
        let Self { length, guard, edge, .. } = *self;
        let guarded = core.len() + 2 * guard;
        if edge != Side::Wrapped {
            let (start, end) = (core.start.saturating_sub(guard), length.min(core.end + guard));
            // An estimate that is exchanged must not reach past the image from within it.
            let start = if start < self.reach { 0 } else { start };
            let end = if length - end < self.reach { length } else { end };
            let sides =
                [start == 0, end == length].map(|is_edge| if is_edge { edge } else { Side::Open });
            Span { start, length: end - start, sides }
        } else if guarded < length {
            Span {
                start: (core.start + length - guard) % length,
                length: guarded,
                sides: [Side::Open; 2],
            }
        } else {
            Span { start: 0, length, sides: [edge; 2] }
        }
    }

    /// The most planes that are estimated beyond each end of a span in depth.
    pub(super) fn depth_margins(&self, span: Span) -> [usize; 2] {
        let is_cut = self.edge == Side::Wrapped;
        [span.start > 0, span.start + span.length < self.length].map(|is_within| {
            if is_within || is_cut { usize::MAX } else { depth_margin(self.length) }
        })
    }

    /// The one or two ranges of the image that make up a span, each with its offset in the span.
    pub(super) fn pieces(&self, span: Span) -> impl Iterator<Item = (usize, Range<usize>)> {
        let first = span.start..self.length.min(span.start + span.length);
        let pieces = [(0, first.clone()), (first.len(), 0..span.length - first.len())];
        pieces.into_iter().filter(|(_, piece)| !piece.is_empty())
    }

    /// The position of an image range within a span that contains it.
    pub(super) fn within(&self, span: Span, stretch: &Range<usize>) -> Range<usize> {
        let start = (stretch.start + self.length - span.start) % self.length;
        start..start + stretch.len()
    }

    /// The blending weight of a PSF at a pixel. It falls linearly to 0 at the neighbouring PSFs.
    pub(super) fn weight(&self, node: usize, pixel: usize) -> f32 {
        let position = (pixel as f64 + 0.5) / self.length as f64 * self.nodes as f64 - 0.5;
        (1.0 - (position.clamp(0.0, (self.nodes - 1) as f64) - node as f64).abs()).max(0.0) as f32
    }

    /// Each PSF that contributes to `core`, with the range in which it does.
    pub(super) fn parts(&self, core: &Range<usize>) -> Vec<(usize, Range<usize>)> {
        let middle = |node: usize| (2 * node + 1) * self.length / (2 * self.nodes);
        let part = |node: usize| {
            let start = node.checked_sub(1).map_or(0, middle);
            let end = if node + 1 < self.nodes { middle(node + 1) + 1 } else { self.length };
            (node, start.max(core.start)..end.min(core.end))
        };
        (0..self.nodes).map(part).filter(|(_, part)| !part.is_empty()).collect()
    }
}
