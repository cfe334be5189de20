//! Estimates the memory of a tile.

use super::Job;
use super::cut::{AxisTiling, Span};
use crate::richardson_lucy::{Footprint, axes, bytes, product};

/// glibc maps larger blocks, and may keep smaller ones once they are freed.
const MAX_UNMAPPED_BYTES: f64 = (32 << 20) as f64;
/// A tile of bytes is a quarter of its floats.
const MAX_RETAINED_BYTES: f64 = 4.0 * MAX_UNMAPPED_BYTES;

impl AxisTiling {
    /// The longest span for each kind of its two ends, among the tiles or among their parts.
    fn distinct_spans(&self, of_parts: bool) -> Vec<Span> {
        let (mut spans, ends) = (Vec::new(), |span: Span| (span.sides, self.depth_margins(span)));
        for core in (0..self.tiles).map(|tile| self.core(tile)) {
            let parts = if of_parts { self.parts(&core) } else { vec![(0, core)] };
            for span in parts.iter().map(|(_, part)| self.span(part)) {
                match spans.iter_mut().find(|known: &&mut Span| ends(**known) == ends(span)) {
                    Some(known) if known.length < span.length => *known = span,
                    Some(_) => {}
                    None => spans.push(span),
                }
            }
        }
        spans
    }
}

impl Job {
    /// The peak memory of one tile, from reading to writing.
    pub fn tile_bytes(&self, footprint: Footprint) -> f64 {
        let bands = self.stacks[0].psfs.len();
        let longest =
            |cut: &AxisTiling| cut.distinct_spans(false).iter().map(|span| span.length).max();
        let read = 4.0 * product(self.cuts.iter().flat_map(longest).chain([bands]));
        let core = 4.0
            * product(self.cuts.iter().map(|cut| cut.length.div_ceil(cut.tiles)).chain([bands]));
        let kinds = self.cuts.map(|cut| cut.distinct_spans(true));
        let exchanged =
            if self.exchange > 0 { 4.0 * self.iterations.volumes() as f64 } else { 0.0 };
        let mut most: f64 = 0.0;
        for (i, j, k) in ndarray::indices(kinds.each_ref().map(Vec::len)) {
            let spans = [kinds[0][i], kinds[1][j], kinds[2][k]];
            let (shape, boundary) = (spans.map(|span| span.length), self.boundary(spans));
            for psf in &self.psfs {
                let object = product(axes(shape, psf, boundary).map(|axis| axis.object.len()));
                let own = bytes(shape, psf, boundary, self.iterations, footprint);
                // Only the first round fills the gaps of a copy of the image, and it does not iterate.
                let unfilled = if self.exchange > 0 { 4.0 * product(shape) } else { 0.0 };
                let retained = (exchanged * object).min(MAX_UNMAPPED_BYTES);
                most = most.max(own + exchanged * object + retained - unfilled);
            }
        }
        // A part that wraps around the image is copied, and several parts are accumulated.
        let has_parts = bands > 1 || self.nodes() > 1;
        // The allocator may retain a second buffer of the tile's size, from type conversion or the
        // result. One that is large goes back to the system.
        read + read.min(MAX_RETAINED_BYTES) + most + if has_parts { read + core } else { 0.0 }
    }
}
