//! From the estimated offsets of regions to whole cycles.
//!
//! The offsets are fixed from the most certain to the least, and each informs the rest. In satellite navigation this is
//! called integer bootstrapping.

use std::collections::BTreeMap;

/// The prior in favour of a cycle for which all pairs vote. It falls with the share of the votes.
const VOTE_LOG_ODDS: f64 = 3.0;
/// A cycle is certain if it is so much likelier than the next.
const CERTAIN_LOG_ODDS: f64 = 7.0;

/// Of each region from the first, in turns.
pub struct Offsets {
    pub turns: Vec<f64>,
    pub covariances: Vec<Vec<f64>>,
}

/// Whether an offset that was estimated with this variance is certain to be 0 cycles.
pub fn is_certain(turns: f64, variance: f64) -> bool {
    1.0 - 2.0 * turns.abs() > 2.0 * CERTAIN_LOG_ODDS * variance
}

impl Offsets {
    /// The cycles to add to each region. `votes` gives a region's share of the pairs' votes for each number of them.
    pub fn cycles(self, votes: impl Fn(usize) -> BTreeMap<i32, f64>) -> Vec<f32> {
        let fixed = self.fix(0, |region, turns, variance| {
            if turns.round() == 0.0 {
                return Some(0.0);
            }
            let votes = votes(region);
            let cost = |cycles: &f64| {
                let share = votes.get(&(-cycles as i32)).unwrap_or(&0.0);
                (turns - cycles).powi(2) - 2.0 * VOTE_LOG_ODDS * variance * share
            };
            let candidates = [0.0, turns.floor(), turns.ceil()];
            candidates.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))
        });
        fixed.into_iter().flatten().map(|cycles| -cycles as f32).collect()
    }

    /// For each region, whether it is certain to lie rightly against the region `seed`.
    pub fn certain(self, seed: usize) -> Vec<bool> {
        let fixed = self.fix(seed, |_, turns, variance| is_certain(turns, variance).then_some(0.0));
        fixed.iter().map(Option::is_some).collect()
    }

    /// `choose` gives the cycles of an offset from `seed` that has this estimate and variance, or leaves it open.
    fn fix(self, seed: usize, choose: impl Fn(usize, f64, f64) -> Option<f64>) -> Vec<Option<f64>> {
        let Self { mut turns, mut covariances } = self;
        let (level, of_seed) = (turns[seed], covariances[seed].clone());
        turns.iter_mut().for_each(|turns| *turns -= level);
        for (row, with_seed) in covariances.iter_mut().zip(&of_seed) {
            for (entry, other) in row.iter_mut().zip(&of_seed) {
                *entry += of_seed[seed] - with_seed - other;
            }
        }
        let mut fixed = vec![None; turns.len()];
        fixed[seed] = Some(0.0);
        let mut left: Vec<usize> = (0..turns.len()).filter(|&region| region != seed).collect();
        loop {
            left.sort_by(|&a, &b| covariances[b][b].total_cmp(&covariances[a][a]));
            let Some(surest) = left.pop() else { return fixed };
            let own = covariances[surest].clone();
            fixed[surest] = choose(surest, turns[surest], own[surest]);
            let Some(cycles) = fixed[surest].filter(|_| own[surest] > 0.0) else { continue };
            for &other in &left {
                let share = own[other] / own[surest];
                turns[other] -= share * (turns[surest] - cycles);
                for (entry, own) in covariances[other].iter_mut().zip(&own) {
                    *entry -= share * own;
                }
            }
        }
    }
}
