//! The slopes and the noise around each block.

use pellicle_fixed::realtime::{BLOCK, Statistic, polar, threshold};
use pellicle_runtime::{Cancelled, Progress, each, update};
use rayon::prelude::*;

use super::Frame;
use super::plane::{BORDER, Plane};

/// A value of each kind for each block.
pub struct Blocks {
    /// Down and across.
    pub slopes: [Plane; 2],
    pub thresholds: Plane,
    pub total_quality: Plane,
}

impl Blocks {
    pub fn of(frame: &Frame, progress: Progress) -> Result<Self, Cancelled> {
        let counter = progress.counter(7);
        // A macro, so that each loop is compiled for its own statistic.
        macro_rules! sum {
            ($statistic:expr) => {{
                counter.add(1)?;
                let sums = block_sums(
                    frame,
                    #[inline(always)]
                    |phase, quality| $statistic.term(phase, quality),
                    #[inline(always)]
                    |sum| $statistic.scaled(sum),
                );
                window_sums(frame, &sums, $statistic.window())
            }};
        }
        let slope = |re, im| {
            combined(
                frame,
                re,
                &im,
                #[inline(always)]
                |re, im| polar(re, im).0,
            )
        };
        let down = slope(sum!(Statistic::SlopeRe(0)), sum!(Statistic::SlopeIm(0)));
        let across = slope(sum!(Statistic::SlopeRe(1)), sum!(Statistic::SlopeIm(1)));
        let (smoothness, residues) = (sum!(Statistic::Smoothness), sum!(Statistic::Residues));
        Ok(Self {
            slopes: [down, across],
            thresholds: combined(frame, smoothness, &residues, threshold),
            total_quality: sum!(Statistic::Quality),
        })
    }
}

fn block_sums(
    frame: &Frame,
    term: impl Fn([i16; 4], [i16; 4]) -> i16 + Copy + Sync,
    scaled: impl Fn(i16) -> i16 + Copy + Sync,
) -> Plane {
    let Frame { phase, quality, isa, .. } = frame;
    let mut sums = Plane::zeros(frame.blocks().0, frame.blocks().1);
    let new_columns = || vec![0i16; frame.width()];
    sums.par_rows_mut().enumerate().for_each_init(new_columns, |columns, (block_row, sums)| {
        columns.fill(0);
        for row in BLOCK * block_row..BLOCK * (block_row + 1) {
            let corner = [(0, 0), (0, -1), (-1, 0), (-1, -1)];
            let [a, b, c, d] = corner.map(|(down, across)| phase.beside(row, down, across));
            let [p, q, r, s] = corner.map(|(down, across)| quality.beside(row, down, across));
            update!(
                isa,
                sum = &mut columns[..],
                [a = a, b = b, c = c, d = d, p = p, q = q, r = r, s = s],
                sum.wrapping_add(term([a, b, c, d], [p, q, r, s]))
            );
        }
        each!(isa, sums, [block = columns.as_chunks::<BLOCK>().0], {
            scaled(block.into_iter().fold(0, i16::wrapping_add))
        });
    });
    sums
}

fn window_sums(frame: &Frame, values: &Plane, side: usize) -> Plane {
    let (isa, reach, width) = (frame.isa, side / 2, values.width());
    let mut sums = Plane::zeros(frame.blocks().0, width);
    let new_columns = || vec![0i16; width + 2 * BORDER];
    sums.par_rows_mut().enumerate().for_each_init(new_columns, |columns, (row, sums)| {
        columns.fill(0);
        for down in -reach.cast_signed()..=reach.cast_signed() {
            let inside = &mut columns[BORDER..][..width];
            update!(
                isa,
                sum = inside,
                [value = values.beside(row, down, 0)],
                sum.wrapping_add(value)
            );
        }
        for first in BORDER - reach..=BORDER + reach {
            update!(isa, sum = &mut *sums, [value = columns[first..]], sum.wrapping_add(value));
        }
    });
    sums
}

fn combined(
    frame: &Frame,
    mut first: Plane,
    second: &Plane,
    combine: impl Fn(i16, i16) -> i16 + Copy + Sync,
) -> Plane {
    first.par_rows_mut().enumerate().for_each(|(row, first)| {
        update!(frame.isa, first = first, [second = second.row(row)], combine(first, second));
    });
    first
}
