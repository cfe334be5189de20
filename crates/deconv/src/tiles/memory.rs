//! Estimates the memory of a tile, and finds the largest tile that fits a budget.

use super::Job;
use super::cut::{AxisTiling, Span};
use crate::richardson_lucy::{Footprint, bytes, product};

/// Smaller tiles would be nearly all guard band.
pub const MIN_TILE: usize = 8;

impl AxisTiling {
    /// The longest span for each pair of boundary conditions, among the tiles or among their parts.
    fn distinct_spans(&self, of_parts: bool) -> Vec<Span> {
        let mut spans = Vec::new();
        for core in (0..self.tiles).map(|tile| self.core(tile)) {
            let parts = if of_parts { self.parts(&core) } else { vec![(0, core)] };
            for span in parts.iter().map(|(_, part)| Span { start: 0, ..self.span(part) }) {
                match spans.iter_mut().find(|known: &&mut Span| known.sides == span.sides) {
                    Some(known) => known.length = known.length.max(span.length),
                    None => spans.push(span),
                }
            }
        }
        spans
    }
}

impl Job {
    /// Splits the image into the fewest tiles whose sides are at most `side`.
    pub fn cut_into(&mut self, side: usize) {
        self.cuts.iter_mut().for_each(|cut| cut.tiles = cut.length.div_ceil(side));
    }

    /// The peak memory of one tile, from reading to writing.
    pub fn tile_bytes(&self, footprint: Footprint) -> f64 {
        let (planes, bands) = (self.stacks[0].planes.len(), self.stacks[0].psfs.len());
        let longest =
            |cut: &AxisTiling| cut.distinct_spans(false).iter().map(|span| span.length).max();
        let read = 4.0 * product(self.cuts.iter().flat_map(longest).chain([planes]));
        let core = 4.0
            * product(self.cuts.iter().map(|cut| cut.length.div_ceil(cut.tiles)).chain([planes]));
        let [downs, acrosses] = self.cuts.map(|cut| cut.distinct_spans(true));
        let mut most: f64 = 0.0;
        for spans in
            downs.iter().flat_map(|&down| acrosses.iter().map(move |&across| [down, across]))
        {
            let shape = [planes / bands, spans[0].length, spans[1].length];
            for psf in &self.psfs {
                most = most.max(bytes(shape, psf, self.sides(spans), self.iterations, footprint));
            }
        }
        // A part that wraps around the image is copied, and several parts are accumulated.
        let has_parts = bands > 1 || self.cuts.iter().any(|cut| cut.nodes > 1);
        // The allocator may retain a second buffer of the tile's size, from type conversion or the
        // result.
        2.0 * read + most + if has_parts { read + core } else { 0.0 }
    }

    /// Splits the image into the largest tiles that fit, or else into the smallest useful ones.
    pub fn cut_to_fit(&mut self, does_fit: impl Fn(&Self) -> bool) {
        let mut fits = MIN_TILE.max(self.cuts[0].guard / 2);
        let mut too_large = self.cuts[0].length.max(self.cuts[1].length) + 1;
        while too_large > fits + 1 {
            let side = fits.midpoint(too_large);
            self.cut_into(side);
            *if does_fit(self) { &mut fits } else { &mut too_large } = side;
        }
        self.cut_into(fits);
    }
}
