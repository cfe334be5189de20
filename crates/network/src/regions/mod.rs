//! Decides the cycles of whole components, on the samples of all pairs.
//!
//! Closure at a pixel cannot see an error that all pairs of a date share, such as a wrong offset across a band of snow.
//! So after the dates have been fitted at each node, [`gaps`] moves the regions that no signal connects, and each
//! component of each pair then takes the offset that most of its nodes ask for. Where even the likeliest cycle is in
//! doubt, the pairs keep it, since their labels show the gap, but the time series does without them.

mod components;
mod constants;
mod contrast;
mod dense;
mod gaps;
mod kriging;
mod layout;
mod offsets;
mod reconcile;
mod stepping;
mod ties;
mod votes;
mod window;

use std::ops::Range;

use pellicle_runtime::{Cancelled, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::gaps::Gaps;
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
    /// Whether the cycle is in doubt, relative to the reference point. Both are empty if it is nowhere.
    label_doubts: Vec<Option<bool>>,
    node_doubts: Vec<bool>,
}

impl Adjustment {
    /// The coherence around a node, which is estimated from the phase if the pair has none.
    pub fn coherence(&self, node: usize) -> f32 {
        self.coherence[node]
    }

    /// The turns by which the corrected pair differs from its dates everywhere.
    pub fn remaining_constant(&self) -> f32 {
        self.constant + self.level
    }

    /// Whether [`withhold`](Self::withhold) has anything to do.
    pub fn has_doubts(&self) -> bool {
        !self.node_doubts.is_empty()
    }

    /// Whether its cycle is in doubt everywhere, as it is if the reference point is noise on one of its dates.
    pub fn is_lost(&self) -> bool {
        self.has_doubts() && !self.node_doubts.contains(&false)
    }

    /// Makes the `coherence` of these `rows` NaN wherever the cycle is in doubt, which keeps them out of the
    /// [`Inversion`](crate::Inversion). The `labels` are those of the pair alone.
    pub fn withhold(&self, grid: Grid, rows: Range<usize>, labels: &[u32], coherence: &mut [f32]) {
        let width = grid.size.1;
        for (row, (labels, coherence)) in
            rows.zip(labels.chunks(width).zip(coherence.chunks_mut(width)))
        {
            let cells = labels.chunks(grid.step).zip(coherence.chunks_mut(grid.step));
            for ((labels, coherence), &of_node) in cells.zip(&self.node_doubts[grid.node(row, 0)..])
            {
                for (&label, coherence) in labels.iter().zip(coherence) {
                    if self.label_doubts.get(label as usize).copied().flatten().unwrap_or(of_node) {
                        *coherence = f32::NAN;
                    }
                }
            }
        }
    }

    /// A label that no node has counts as none.
    #[inline(always)]
    fn known(&self, label: u32) -> usize {
        if (label as usize) < self.cycles.len() { label as usize } else { 0 }
    }

    /// The cycles that are added to a pixel with this label, in the cell of this node.
    #[inline(always)]
    fn cycles_at(&self, label: u32, node: usize) -> f32 {
        match (self.known(label), self.nearest_cycles.get(node)) {
            (0, Some(&cycles)) => cycles,
            (label, _) => self.cycles[label],
        }
    }

    #[inline(always)]
    pub(crate) fn observe(
        &self,
        turns: f32,
        label: u32,
        node: usize,
        precision: f32,
    ) -> Observation {
        let (cycles, label) = (self.cycles_at(label, node), self.known(label));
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
    /// The pixel that was given, or else the best: in the largest components, and then the most coherent.
    pub reference: [usize; 2],
}

/// A reference point that the user has chosen.
pub struct Reference {
    /// Its row and column.
    pub pixel: [usize; 2],
    /// Its label in each pair alone.
    pub labels: Vec<u32>,
}

impl Reference {
    /// Of the nodes around it, the one that shares the most labels with it.
    fn node(&self, grid: Grid, samples: &[Samples]) -> usize {
        let own = grid.node(self.pixel[0], self.pixel[1]);
        let around = (0..grid.nodes()).filter(|&node| grid.squared_distance(node, own) <= 2);
        let shared = |node: usize| {
            let pairs = samples.iter().zip(&self.labels);
            pairs.filter(|&(pair, &label)| label > 0 && pair.labels[node] == label).count()
        };
        around.max_by_key(|&node| (shared(node), node == own)).unwrap_or(own)
    }
}

/// Each node's dates, in turns; and for each, the earliest date that sound pairs connect it with there.
struct NodeDates {
    turns: Vec<Vec<f32>>,
    sets: Vec<Vec<u16>>,
}

/// Decides the constants and the components' cycles. If `may_level`, each pair also moves as a whole, by the cycles that
/// bring its constant nearest to 0. The `reference` only decides what is in doubt.
pub fn adjust(
    network: &Network,
    grid: Grid,
    samples: &[Samples],
    may_level: bool,
    reference: Option<&Reference>,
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
    reconcile::reconcile(network, samples, &mut pairs);
    spread(&mut pairs);
    let mut dates = fit_nodes(network, samples, &pairs);
    let gaps = Gaps::new(network, grid, samples, &dates, progress.between(0.5, 1.0))?;
    gaps.bridge(&pairs, &mut dates, progress)?;
    follow(&mut pairs, &dates);
    spread(&mut pairs);
    let (node, reference) = match reference {
        Some(given) => (given.node(grid, samples), given.pixel),
        None => (anchor, grid.pixel(anchor)),
    };
    let doubts = gaps.doubts(&pairs, &dates, node, progress)?;
    for ((pair, own), doubts) in pairs.iter_mut().zip(samples).zip(doubts) {
        components::doubt(pair, own, grid, &doubts);
        // It has been placed, so noise elsewhere in a short pair must not let an aliased long one outweigh it.
        pair.label_trust.get_mut(1).into_iter().for_each(|largest| *largest = 1.0);
    }
    Ok(Adjusted { pairs, reference })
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
        // A pair is sound where it has a label. Where none has, a weak signal must do.
        let has_label = samples.iter().any(|own| own.labels[node] > 0);
        fit.sets.clear();
        for (own, &[first, second]) in samples.iter().zip(&network.pairs) {
            let is_sound = if has_label { own.labels[node] > 0 } else { own.has_signal[node] };
            if is_sound {
                fit.sets.join(first, second, 0.0);
            }
        }
        for date in 0..dates {
            found.turns[date][node] = fit.turns[date];
            found.sets[date][node] = fit.sets.find(date).0 as u16;
        }
    }
    found
}
