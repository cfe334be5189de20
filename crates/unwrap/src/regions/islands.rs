//! Estimates the cycle offsets between islands, which the wrapped phase does not determine.
//!
//! Wherever a row or column crosses a gap between two islands, the slope on both sides is
//! extrapolated across the gap to estimate the offset. Each estimate is weighted by about the
//! length over which its slope was measured, divided by the squared width of the gap. The pair with
//! the most weight is joined first, and its estimates are then pooled, so that a tiny island cannot
//! decide the offset between two large ones.

use std::collections::{BTreeMap, BinaryHeap};

use super::{Runs, UnionFind};
use crate::Scene;

/// The slope on each side of a gap is measured over this many pixels.
const SLOPE_BASELINE: usize = 8;
/// A slope is extrapolated over at most this many pixels of a gap.
const MAX_EXTRAPOLATION: usize = 128;

/// The cycles to add to each island, indexed by its number. `island` gives each run's island.
pub fn heights(
    scene: &Scene,
    runs: &Runs,
    island: &[usize],
    unwrapped: impl Fn(usize) -> f64,
) -> Vec<i32> {
    let mut votes = Votes::default();
    for_each_gap(scene, runs, island, |(from, to), gap| {
        let interior = |end: usize, step: isize, room: usize| {
            let pixels = (1..=room.min(SLOPE_BASELINE))
                .map(|by| end.wrapping_add_signed(by as isize * step));
            let last = pixels.take_while(|&pixel| !scene.phase[pixel].is_nan()).last();
            last.unwrap_or(end)
        };
        let Gap { near, far, stride, room } = gap;
        let (behind, ahead) =
            (interior(near, -(stride as isize), room.0), interior(far, stride as isize, room.1));
        let rise = unwrapped(near) - unwrapped(behind) + unwrapped(ahead) - unwrapped(far);
        let baseline = ((near - behind + ahead - far) / stride) as f64;
        let slope = rise / baseline.max(1.0);
        let width = (far - near) / stride;
        let offset = unwrapped(near) + slope * width.min(MAX_EXTRAPOLATION) as f64 - unwrapped(far);

        let weight = (width as f64).powi(-2) * (baseline + 1.0);
        votes.add(from, to, (weight * offset, weight));
    });
    let mut union_find = votes.merge(island.len());
    (0..island.len()).map(|island| union_find.find(island).1).collect()
}

/// For each pair of neighbouring islands: the weighted sum of the offset estimates, and the total
/// weight.
#[derive(Default)]
struct Votes(BTreeMap<usize, BTreeMap<usize, (f64, f64)>>);

impl Votes {
    /// Adds an estimate. Returns the pair's total weight, as bits that sort in order.
    fn add(&mut self, from: usize, to: usize, (offset, weight): (f64, f64)) -> u64 {
        let (sum, total) = self.0.entry(from).or_default().entry(to).or_default();
        (*sum, *total) = (*sum + offset, *total + weight);
        let (sum, total) = (*sum, *total);
        self.0.entry(to).or_default().insert(from, (-sum, total));
        total.to_bits()
    }

    fn merge(mut self, islands: usize) -> UnionFind {
        let mut pairs = BinaryHeap::from_iter(self.0.iter().flat_map(|(&from, votes)| {
            votes.range(from..).map(move |(&to, (_, total))| (total.to_bits(), from, to))
        }));
        let mut union_find = UnionFind::new(islands);
        while let Some((_, a, b)) = pairs.pop() {
            let (Some(of_a), Some(of_b)) = (self.0.get(&a), self.0.get(&b)) else { continue };
            let (kept, joined) = if of_a.len() < of_b.len() { (b, a) } else { (a, b) };
            let (sum, total) = self.0[&kept][&joined];
            let rise = (sum / total).round_ties_even();
            union_find.join(kept, joined, rise as i32);
            for (other, (sum, total)) in self.0.remove(&joined).unwrap_or_default() {
                self.0.entry(other).or_default().remove(&joined);
                if other != kept {
                    pairs.push((self.add(kept, other, (sum + rise * total, total)), kept, other));
                }
            }
        }
        union_find
    }
}

/// Masked pixels along a row or a column.
struct Gap {
    /// The valid pixels at its ends.
    near: usize,
    far: usize,
    /// From one of its pixels to the next.
    stride: usize,
    /// The pixels that the image has before `near` and after `far`.
    room: (usize, usize),
}

fn for_each_gap(
    scene: &Scene,
    runs: &Runs,
    island: &[usize],
    mut visit: impl FnMut((usize, usize), Gap),
) {
    let (rows, columns) = scene.shape;
    // The island and the row of the last valid pixel in each column.
    let mut last: Vec<Option<(u32, u32)>> = vec![None; columns];
    for (number, run) in runs.all.iter().enumerate() {
        let (row, here) = (run.row as usize, island[number]);
        if runs.in_row(row).start < number && island[number - 1] != here {
            let (near, far) = (runs.all[number - 1].columns().end - 1, run.columns().start);
            let room = (near, columns - 1 - far);
            let gap = Gap { near: row * columns + near, far: row * columns + far, stride: 1, room };
            visit((island[number - 1], here), gap);
        }
        for (column, last) in run.columns().zip(&mut last[run.columns()]) {
            if let Some((there, above)) = last.replace((here as u32, run.row))
                && there as usize != here
            {
                let (near, far) = (above as usize * columns + column, row * columns + column);
                let room = (above as usize, rows - 1 - row);
                visit((there as usize, here), Gap { near, far, stride: columns, room });
            }
        }
    }
}
