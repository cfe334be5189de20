//! The field of `reference.rs` in `f32`: a pass for the terms, and one that gathers them.

use pellicle_runtime::turns::{angle, length, max, min, round, whole};
use pellicle_runtime::{Isa, each, only_if, zeroed};
use rayon::prelude::*;

use super::{Exposure, Field, Rig, SLACK};
use crate::Shape;

/// Pixels that are gathered together. As a rule their taps are neighbours too, and load as one.
const LANES: usize = 8;
/// The rows and columns that repeat the border: one before it, and two after.
const PADDING: usize = 3;

type Lanes = [f32; LANES];

pub struct Cpu {
    isa: Isa,
    /// Padded.
    terms: [Vec<f32>; 4],
}

impl Cpu {
    pub fn new((rows, columns): Shape, isa: Isa) -> Self {
        Self { isa, terms: [(); 4].map(|()| zeroed((rows + PADDING) * (columns + PADDING))) }
    }

    pub fn field(&mut self, rig: &Rig, exposures: &[Exposure; 4], field: &mut Field) {
        let (isa, (rows, columns)) = (self.isa, rig.shape);
        for ((terms, exposure), balance) in self.terms.iter_mut().zip(exposures).zip(&rig.balances)
        {
            terms.par_chunks_mut(columns + PADDING).enumerate().for_each(|(row, terms)| {
                let first = row.saturating_sub(1).min(rows - 1) * columns;
                let [m, s, r, d] = exposure.images.map(|image| &image[first..]);
                each!(
                    isa,
                    &mut terms[1..=columns],
                    [m = m, s = s, r = r, d = d, b = balance[first..]],
                    {
                        let term = b * ((m - s) - (r - d)) / (r - d).sqrt();
                        if term.is_finite() { term } else { f32::NAN }
                    }
                );
                (terms[0], terms[columns + 1], terms[columns + 2]) =
                    (terms[1], terms[columns], terms[columns]);
            });
        }

        let (terms, maps) = (&self.terms, rig.maps.map(|map| map.narrowed()));
        let lines =
            field.turns.par_chunks_mut(columns).zip(field.amplitude.par_chunks_mut(columns));
        lines.enumerate().for_each_init(
            || [(); 4].map(|()| vec![[0.0; LANES]; columns.div_ceil(LANES)]),
            |gathered, (row, (turns, amplitude))| {
                for ((gathered, terms), map) in gathered.iter_mut().zip(terms).zip(maps) {
                    isa.fill(
                        gathered,
                        #[inline(always)]
                        move |gathered| gather(terms, rig.shape, map, row, gathered),
                    );
                }
                let [a, b, c, d] = gathered.each_ref().map(|gathered| gathered.as_flattened());
                each!(
                    isa,
                    &mut *amplitude,
                    [a = a, b = b, c = c, d = d],
                    0.25 * length(a - c, b - d)
                );
                each!(isa, turns, [a = a, b = b, c = c, d = d, amplitude = amplitude], {
                    if amplitude > 0.0 { angle(a - c, b - d) } else { f32::NAN }
                });
            },
        );
    }
}

#[inline(always)]
fn gather(terms: &[f32], (rows, columns): Shape, map: [[f32; 3]; 2], row: usize, to: &mut [Lanes]) {
    let stride = columns + PADDING;
    for (block, to) in to.iter_mut().enumerate() {
        let (x, across) = taps(map[0], row, block * LANES, columns);
        let (y, down) = taps(map[1], row, block * LANES, rows);
        let mut are_neighbours = true;
        for lane in 0..LANES {
            are_neighbours &= (x[lane] == x[0] + lane as i32) & (y[lane] == y[0]);
        }
        *to = [0.0; LANES];
        for (i, down) in down.iter().enumerate() {
            let start = |lane: usize| (y[lane] as usize + i) * stride + x[lane] as usize;
            let mut sum = [0.0; LANES];
            if are_neighbours {
                let line = &terms[start(0)..][..LANES + PADDING];
                for (j, across) in across.iter().enumerate() {
                    add(&mut sum, across, line[j..].first_chunk().expect("it is padded"));
                }
            } else {
                let mut values = [[0.0; LANES]; 4];
                for lane in 0..LANES {
                    for (values, &term) in values.iter_mut().zip(&terms[start(lane)..][..4]) {
                        values[lane] = term;
                    }
                }
                across
                    .iter()
                    .zip(&values)
                    .for_each(|(across, values)| add(&mut sum, across, values));
            }
            add(to, down, &sum);
        }
    }
}

/// A masked value of no weight does no harm.
#[inline(always)]
fn add(sums: &mut Lanes, weights: &Lanes, values: &Lanes) {
    for lane in 0..LANES {
        sums[lane] += only_if(weights[lane] != 0.0, weights[lane] * values[lane]);
    }
}

/// Along one axis: the first of four padded pixels, and their weights, which are NaN outside.
#[inline(always)]
fn taps(map: [f32; 3], row: usize, column: usize, length: usize) -> ([i32; LANES], [Lanes; 4]) {
    let (mut firsts, mut weights) = ([0; LANES], [[0.0; LANES]; 4]);
    let start = map[1] * row as f32 + map[2];
    for lane in 0..LANES {
        let place = map[0] * (column as f32 + lane as f32) + start;
        let inside = min(max(place, 0.0), (length - 1) as f32);
        let floor = round(inside) - only_if(round(inside) > inside, 1.0);
        let t = if (place - inside).abs() <= SLACK as f32 { inside - floor } else { f32::NAN };
        firsts[lane] = whole(floor);
        weights[0][lane] = ((1.0 - 0.5 * t) * t - 0.5) * t;
        weights[1][lane] = (1.5 * t - 2.5) * t * t + 1.0;
        weights[2][lane] = ((2.0 - 1.5 * t) * t + 0.5) * t;
        weights[3][lane] = (0.5 * t - 0.5) * t * t;
    }
    (firsts, weights)
}
