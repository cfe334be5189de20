//! Finds connected regions of exactly one value, by scanline flood fill.

use std::ops::Range;

use rayon::prelude::*;

use crate::regions::first_from;

/// A run of this many equal pixels along the border seeds a region, however thin it is.
pub const MIN_BORDER_RUN: usize = 32;
const MIN_PIXELS: usize = 16;

pub struct Constant {
    pub value: f32,
    pub pixels: usize,
    /// Its pixels' indices, each span within a row.
    pub spans: Vec<Range<usize>>,
}

impl Constant {
    /// Finds the regions that contain a 3 x 3 square centred on an odd row, or a long run on the
    /// border. `phase` is used as scratch, and restored.
    pub fn find_all(phase: &mut [f32], shape: (usize, usize)) -> Vec<Self> {
        let mut regions = Vec::new();
        for seed in border_runs(phase, shape).into_iter().chain(squares(phase, shape)) {
            if !phase[seed].is_nan() {
                regions.push(Self::flood(phase, shape.1, seed));
            }
        }
        regions.iter().for_each(|region| region.paint(phase, region.value));
        regions.retain(|region| region.pixels >= MIN_PIXELS);
        regions
    }

    /// Flood-fills the region around `seed` with NaN, and returns it.
    fn flood(phase: &mut [f32], columns: usize, seed: usize) -> Self {
        let value = phase[seed];
        let take = |phase: &mut [f32], pixel: usize| {
            let left = pixel - pixel % columns;
            let before = phase[left..pixel].iter().rev().take_while(|&&other| other == value);
            let start = pixel - before.count();
            let span = start..first_from(&phase[..left + columns], pixel, |other| other != value);
            phase[span.clone()].fill(f32::NAN);
            span
        };
        let mut spans = vec![take(phase, seed)];
        let mut next = 0;
        while let Some(span) = spans.get(next).cloned() {
            next += 1;
            for (Range { mut start, end }, _) in rows_beside(&span, columns, phase.len()) {
                loop {
                    start = first_from(&phase[..end], start, |other| other == value);
                    if start == end {
                        break;
                    }
                    spans.push(take(phase, start));
                }
            }
        }
        Self { value, pixels: spans.iter().map(Range::len).sum(), spans }
    }

    pub fn paint<T: Copy>(&self, image: &mut [T], value: T) {
        self.spans.iter().for_each(|span| image[span.clone()].fill(value));
    }

    /// How many of its pixels lie on the image's border.
    pub fn on_border(&self, (rows, columns): (usize, usize)) -> usize {
        let of_span = |span: &Range<usize>| {
            if span.start < columns || span.start >= (rows - 1) * columns {
                span.len()
            } else {
                usize::from(span.start.is_multiple_of(columns))
                    + usize::from(span.end.is_multiple_of(columns))
            }
        };
        self.spans.iter().map(of_span).sum()
    }

    /// Calls `visit` with each valid pixel that touches the region, and the outward direction
    /// there.
    pub fn for_each_neighbour(
        &self,
        phase: &[f32],
        columns: usize,
        mut visit: impl FnMut(usize, (isize, isize)),
    ) {
        let is_other = |other: f32| (other != self.value) & !other.is_nan();
        for span in &self.spans {
            if !span.start.is_multiple_of(columns) && is_other(phase[span.start - 1]) {
                visit(span.start - 1, (0, -1));
            }
            if !span.end.is_multiple_of(columns) && is_other(phase[span.end]) {
                visit(span.end, (0, 1));
            }
            for (Range { start, end }, down) in rows_beside(span, columns, phase.len()) {
                let mut pixel = first_from(&phase[..end], start, is_other);
                while pixel < end {
                    visit(pixel, (down, 0));
                    pixel = first_from(&phase[..end], pixel + 1, is_other);
                }
            }
        }
    }
}

/// The same columns in the row above, with -1, and in the row below, with 1.
fn rows_beside(
    span: &Range<usize>,
    columns: usize,
    pixels: usize,
) -> impl Iterator<Item = (Range<usize>, isize)> + use<> {
    let above = (span.start >= columns).then(|| (span.start - columns..span.end - columns, -1));
    let below =
        (span.end + columns <= pixels).then(|| (span.start + columns..span.end + columns, 1));
    above.into_iter().chain(below)
}

/// One pixel of each long constant run on the border.
fn border_runs(phase: &[f32], (rows, columns): (usize, usize)) -> Vec<usize> {
    let last_row = (rows - 1) * columns;
    let sides =
        [(0, 1, columns), (last_row, 1, columns), (0, columns, rows), (columns - 1, columns, rows)];
    let mut seeds = Vec::new();
    for (first, stride, length) in sides {
        let side: Vec<usize> = (first..).step_by(stride).take(length).collect();
        let border_runs = side.chunk_by(|&a, &b| phase[a] == phase[b]);
        seeds.extend(border_runs.filter(|all| all.len() >= MIN_BORDER_RUN).map(|all| all[0]));
    }
    seeds
}

/// One pixel of each run of constant 3 x 3 squares centred on an odd row.
fn squares(phase: &[f32], (rows, columns): (usize, usize)) -> Vec<usize> {
    let of_row = |row: usize| {
        let lines = [row - 1, row, row + 1].map(|row| &phase[row * columns..][..columns]);
        let [_, here, below] = lines;
        // Nearly every row fails this test, which has no branch.
        let pairs = here.iter().zip(&here[1..]).zip(below);
        let may_have = pairs.fold(false, |any, ((a, b), c)| any | ((a == b) & (a == c)));
        let mut seeds = Vec::new();
        let mut column = 0;
        while may_have && column + 3 <= columns {
            let value = here[column];
            if here[column + 2] == value
                && lines.iter().all(|line| line[column..][..3] == [value; 3])
            {
                seeds.push(row * columns + column);
                column = first_from(here, column, |other| other != value);
            } else {
                column += 1;
            }
        }
        seeds
    };
    (1..rows.max(2) - 1).into_par_iter().step_by(2).flat_map_iter(of_row).collect()
}
