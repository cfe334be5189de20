//! Decides the cycles of whole components, on the samples of all pairs.
//!
//! Closure at a pixel cannot see an error that all pairs of a date share, such as a wrong offset across a band of snow.
//! So after the dates have been fitted at each node, [`gaps`] moves the regions that no signal connects, and each
//! component of each pair then takes the offset that most of its nodes ask for.

mod components;
mod constants;
mod contrast;
mod dense;
mod gaps;
mod kriging;

use pellicle_runtime::{Cancelled, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::closure::{DateFit, Observation};
use crate::{Grid, Network, Samples, weights};

/// What the network says of one pair as a whole.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Adjustment {
    /// The turns by which the pair differs from its dates everywhere.
    pub(crate) constant: f32,
    /// The cycles that are added to all of it in the result.
    pub(crate) level: f32,
    /// By label.
    cycles: Vec<f32>,
    label_trust: Vec<f32>,
    /// By node, for the pixels with no label. It is empty if all are 0.
    nearest_cycles: Vec<f32>,
    node_trust: Vec<f32>,
    pub(crate) coherence: Vec<f32>,
}

impl Adjustment {
    /// What it takes for each node.
    pub const BYTES_PER_NODE: usize = 12;

    /// The coherence around a node, which is estimated from the phase if the pair has none.
    pub fn coherence(&self, node: usize) -> f32 {
        self.coherence[node]
    }

    /// The turns by which the corrected pair differs from its dates everywhere.
    pub fn remaining_constant(&self) -> f32 {
        self.constant + self.level
    }

    #[inline(always)]
    pub(crate) fn observe(
        &self,
        turns: f32,
        label: u32,
        node: usize,
        precision: f32,
    ) -> Observation {
        let label = if (label as usize) < self.cycles.len() { label as usize } else { 0 };
        let cycles = match self.nearest_cycles.get(node) {
            Some(&cycles) if label == 0 => cycles,
            _ => self.cycles[label],
        };
        let precision = if turns.is_nan() { 0.0 } else { precision };
        let trust =
            self.label_trust[label] * self.node_trust[node] * (precision / (1.0 + precision));
        Observation { turns: turns + cycles - self.constant, trust, precision }
    }
}

/// The result of [`adjust`].
#[derive(Clone, Deserialize, Serialize)]
pub struct Adjusted {
    /// For each pair.
    pub pairs: Vec<Adjustment>,
    /// The pixel that is best suited as a reference: in the largest components, and then the most coherent.
    pub best_pixel: [usize; 2],
}

/// Each node's dates, in turns; and for each, the earliest date that pairs connect it with there.
struct NodeDates {
    turns: Vec<Vec<f32>>,
    sets: Vec<Vec<u16>>,
}

impl NodeDates {
    fn are_connected(&self, dates: &[usize], node: usize) -> bool {
        dates.iter().all(|&date| self.sets[date][node] == self.sets[dates[0]][node])
    }
}

/// Decides the constants and the components' cycles. If `may_level`, each pair also moves as a whole, by the cycles that
/// bring its constant nearest to 0.
pub fn adjust(
    network: &Network,
    grid: Grid,
    samples: &[Samples],
    may_level: bool,
    progress: Progress,
) -> Result<Adjusted, Cancelled> {
    let start = |(pair, own): (usize, &Samples)| {
        let label_trust = weights::of_labels(own);
        Adjustment {
            cycles: vec![0.0; label_trust.len()],
            label_trust,
            node_trust: weights::of_nodes(network, pair, own),
            coherence: own.coherence.clone(),
            ..Adjustment::default()
        }
    };
    let mut pairs: Vec<Adjustment> = samples.par_iter().enumerate().map(start).collect();
    let anchor = constants::anchor(samples, &pairs);
    let constants = constants::find(network, samples, &pairs, anchor);
    for (pair, constant) in pairs.iter_mut().zip(constants) {
        pair.constant = constant;
        pair.level = if may_level { -constant.round() } else { 0.0 };
    }
    progress.report(1, 4)?;
    let follow = |pairs: &mut [Adjustment], dates: &NodeDates| {
        pairs.par_iter_mut().zip(samples).zip(&network.pairs).for_each(|((pair, own), ends)| {
            components::follow_dates(pair, own, ends.map(|date| &dates.turns[date][..]));
        });
    };
    let spread = |pairs: &mut [Adjustment]| {
        pairs
            .par_iter_mut()
            .zip(samples)
            .for_each(|(pair, own)| components::spread(pair, own, grid));
    };
    let dates = fit_nodes(network, samples, &pairs);
    follow(&mut pairs, &dates);
    drop(dates);
    components::reconcile(network, samples, &mut pairs);
    spread(&mut pairs);
    let mut dates = fit_nodes(network, samples, &pairs);
    gaps::bridge(network, grid, samples, &mut dates, progress.between(0.5, 1.0))?;
    follow(&mut pairs, &dates);
    spread(&mut pairs);
    Ok(Adjusted { pairs, best_pixel: grid.pixel(anchor) })
}

fn fit_nodes(network: &Network, samples: &[Samples], pairs: &[Adjustment]) -> NodeDates {
    let (dates, nodes) = (network.days.len(), samples[0].turns.len());
    let mut found =
        NodeDates { turns: vec![vec![0.0; nodes]; dates], sets: vec![vec![0; nodes]; dates] };
    let (mut fit, mut observations) = (DateFit::new(network), Vec::new());
    for node in 0..nodes {
        observations.clear();
        observations.extend(pairs.iter().zip(samples).map(|(pair, own)| {
            let precision = weights::of_coherence(own.coherence[node]);
            pair.observe(own.turns[node], own.labels[node], node, precision)
        }));
        fit.fit(&observations);
        for date in 0..dates {
            found.turns[date][node] = fit.turns[date];
            found.sets[date][node] = fit.sets.find(date).0 as u16;
        }
    }
    found
}
