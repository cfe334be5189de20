//! The phase of each date at one pixel, from pairs of which some are on a wrong cycle.
//!
//! It minimises the sum of the pairs' misfits, each times its weight. The pairs of the heaviest spanning tree give a
//! start. Then one date, or all dates from some day on, move by a cycle for as long as that lowers the sum. Last,
//! Gauss-Seidel sweeps over the wrapped misfits average the noise of the pairs.

use std::ops::Range;

use pellicle_runtime::turns::{round, wrap};
use rayon::prelude::*;

use crate::date_sets::DateSets;
use crate::{Adjustment, Grid, Network, Rows, TURNS_PER_RADIAN, weights};

/// The pixels whose pairs are gathered together, so that each pair is read in whole cache lines.
const RUN: usize = 64;
const MAX_PASSES: usize = 16;
/// A move must gain this share of the weight that it affects, so that rounding cannot decide a tie.
const MIN_GAIN: f32 = 1e-3;

/// One pair at one pixel.
#[derive(Clone, Copy, Default)]
pub struct Observation {
    /// Less the pair's constant; NaN if it is missing.
    pub turns: f32,
    /// The trust in its cycle.
    pub trust: f32,
    /// The inverse of its variance.
    pub precision: f32,
}

/// The memory for the fit of one pixel after another.
pub struct DateFit<'a> {
    network: &'a Network,
    pub sets: DateSets,
    /// Relative to the earliest date of each set.
    pub turns: Vec<f32>,
    order: Vec<u64>,
    misfits: Vec<f32>,
    gains: Vec<[f64; 3]>,
}

impl<'a> DateFit<'a> {
    pub fn new(network: &'a Network) -> Self {
        let dates = network.days.len();
        Self {
            network,
            sets: DateSets::new(dates),
            turns: vec![0.0; dates],
            order: Vec::new(),
            misfits: vec![0.0; network.pairs.len()],
            gains: vec![[0.0; 3]; dates + 1],
        }
    }

    /// The weights of a missing pair must be 0.
    pub fn fit(&mut self, pairs: &[Observation]) {
        self.follow_tree(pairs);
        for _ in 0..MAX_PASSES {
            let is_closed =
                self.misfits.iter().fold(true, |all, misfit| all & (misfit.abs() < 0.5));
            if is_closed || !(self.move_dates(pairs) | self.move_later_dates(pairs)) {
                break;
            }
        }
        self.average_noise(pairs);
    }

    fn follow_tree(&mut self, pairs: &[Observation]) {
        let valid = pairs.iter().zip(0..).filter(|(pair, _)| !pair.turns.is_nan());
        self.order.clear();
        self.order
            .extend(valid.map(|(pair, index)| u64::from(!pair.trust.to_bits()) << 32 | index));
        self.order.sort_unstable();
        self.sets.clear();
        let mut wanted = self.turns.len() - 1;
        for pair in self.order.iter().map(|&key| key as u32 as usize) {
            let [first, second] = self.network.pairs[pair];
            wanted -= usize::from(self.sets.join(first, second, pairs[pair].turns));
            if wanted == 0 {
                break;
            }
        }
        for (date, turns) in self.turns.iter_mut().enumerate() {
            *turns = self.sets.find(date).1;
        }
        let ends = pairs.iter().zip(&self.network.pairs);
        for (misfit, (pair, &[first, second])) in self.misfits.iter_mut().zip(ends) {
            let predicted = self.turns[second] - self.turns[first];
            *misfit = if pair.turns.is_nan() { 0.0 } else { pair.turns - predicted };
        }
    }

    #[inline]
    fn shift(&mut self, date: usize, by: f32) {
        self.turns[date] += by;
        for &(pair, sign) in &self.network.incident[date] {
            self.misfits[pair] -= f32::from(sign) * by;
        }
    }

    fn move_dates(&mut self, pairs: &[Observation]) -> bool {
        let mut has_moved = false;
        for (date, incident) in self.network.incident.iter().enumerate() {
            let mut totals = [0.0; 3];
            for &(pair, sign) in incident {
                let own = gains(f32::from(sign) * self.misfits[pair], pairs[pair].trust);
                totals = std::array::from_fn(|index| totals[index] + own[index]);
            }
            if let Some((_, by)) = best_move(totals) {
                self.shift(date, by);
                has_moved = true;
            }
        }
        has_moved
    }

    fn move_later_dates(&mut self, pairs: &[Observation]) -> bool {
        // A pair spans the cuts from after its earlier date to its later one, so running sums give every cut's gains.
        self.gains.fill([0.0; 3]);
        for (pair, &[first, second]) in self.network.pairs.iter().enumerate() {
            let sign = if first < second { 1.0 } else { -1.0 };
            for (index, gain) in
                gains(sign * self.misfits[pair], pairs[pair].trust).into_iter().enumerate()
            {
                self.gains[first.min(second) + 1][index] += f64::from(gain);
                self.gains[first.max(second) + 1][index] -= f64::from(gain);
            }
        }
        let (mut totals, mut best) = ([0.0; 3], (0.0, 0, 0.0));
        for (cut, change) in self.gains[..self.turns.len()].iter().enumerate() {
            totals = std::array::from_fn(|index| totals[index] + change[index]);
            if let Some((gain, by)) = best_move(totals.map(|total| total as f32))
                && gain > best.0
            {
                best = (gain, cut, by);
            }
        }
        let (gain, cut, by) = best;
        if gain > 0.0 {
            (cut..self.turns.len()).for_each(|date| self.shift(date, by));
        }
        gain > 0.0
    }

    fn average_noise(&mut self, pairs: &[Observation]) {
        for (date, incident) in self.network.incident.iter().enumerate() {
            let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
            for &(pair, sign) in incident {
                sum += pairs[pair].precision * f32::from(sign) * wrap(self.misfits[pair]);
                total += pairs[pair].precision;
            }
            self.shift(date, sum / total);
        }
    }
}

/// What the sum loses if the prediction rises by a cycle, and if it falls by one; and the weight.
#[inline(always)]
fn gains(misfit: f32, trust: f32) -> [f32; 3] {
    let cycles = round(misfit);
    [if cycles >= 1.0 { trust } else { -trust }, if cycles <= -1.0 { trust } else { -trust }, trust]
}

fn best_move([up, down, weight]: [f32; 3]) -> Option<(f32, f32)> {
    Some(if up > down { (up, 1.0) } else { (down, -1.0) })
        .filter(|&(gain, _)| gain > MIN_GAIN * weight.abs() && gain > 0.0)
}

/// The turns of each date in these `rows`, date after date. Only the difference between two dates whose pair has a
/// value at a pixel means anything.
pub fn fit_dates(
    network: &Network,
    grid: Grid,
    adjustments: &[Adjustment],
    (rows, pairs): (Range<usize>, &[Rows]),
) -> Vec<f32> {
    let (width, dates) = (grid.size.1, network.days.len());
    let pixels = rows.len() * width;
    let mut turns = pellicle_runtime::zeroed(dates * pixels);
    let mut runs = Vec::from_iter((0..pixels.div_ceil(RUN)).map(|_| Vec::with_capacity(dates)));
    for date in turns.chunks_mut(pixels) {
        runs.iter_mut().zip(date.chunks_mut(RUN)).for_each(|(run, part)| run.push(part));
    }
    let start = || (DateFit::new(network), vec![Observation::default(); RUN * pairs.len()]);
    runs.into_par_iter().enumerate().for_each_init(start, |(fit, gathered), (run, mut dates)| {
        let span = run * RUN..pixels.min((run + 1) * RUN);
        let nodes: [usize; RUN] = std::array::from_fn(|index| {
            let pixel = (span.start + index).min(pixels - 1);
            grid.node(rows.start + pixel / width, pixel % width)
        });
        for (pair, (own, adjustment)) in pairs.iter().zip(adjustments).enumerate() {
            for (index, pixel) in span.clone().enumerate() {
                let (turns, node) = (own.radians[pixel] * TURNS_PER_RADIAN, nodes[index]);
                let coherence = own.coherence.map_or(adjustment.coherence[node], |all| all[pixel]);
                gathered[index * pairs.len() + pair] = adjustment.observe(
                    turns,
                    own.labels[pixel],
                    node,
                    weights::of_coherence(coherence),
                );
            }
        }
        for (index, pairs) in gathered.chunks(pairs.len()).take(span.len()).enumerate() {
            fit.fit(pairs);
            dates.iter_mut().zip(&fit.turns).for_each(|(date, &turns)| date[index] = turns);
        }
    });
    turns
}
