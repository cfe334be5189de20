//! Makes the components of all pairs agree with each other. Otherwise a near tie would fall either way from node to node.
//!
//! As in Kruskal's algorithm, they are placed from the most trusted to the least, and each follows the earlier ones if it
//! closes loops with them. Those that close loops go first, since two guesses could contradict each other.

use std::collections::BTreeSet;

use super::Adjustment;
use super::components::{majority, nodes_by_label};
use crate::date_sets::DateSets;
use crate::{Network, Samples};

/// A component goes first once it closes a loop at this many nodes.
const MIN_CLOSED: usize = 4;

struct Component {
    trust: f32,
    pair: usize,
    label: usize,
    /// It is empty once the component is placed.
    nodes: Vec<u16>,
    closed: usize,
}

/// The most trusted first.
fn components(samples: &[Samples], pairs: &[Adjustment]) -> Vec<Component> {
    let mut components = Vec::new();
    for (pair, (adjustment, own)) in pairs.iter().zip(samples).enumerate() {
        for (label, nodes) in nodes_by_label(adjustment, own) {
            let of_nodes: f32 =
                nodes.iter().map(|&node| adjustment.node_trust[usize::from(node)]).sum();
            let trust = of_nodes * adjustment.label_trust[label];
            components.push(Component { trust, pair, label, nodes, closed: 0 });
        }
    }
    components.sort_by(|one, other| other.trust.total_cmp(&one.trust));
    components
}

pub fn reconcile(network: &Network, samples: &[Samples], pairs: &mut [Adjustment]) {
    let mut components = components(samples, pairs);
    let mut by_label: Vec<_> = pairs.iter().map(|pair| vec![None; pair.cycles.len()]).collect();
    for (rank, own) in components.iter().enumerate() {
        by_label[own.pair][own.label] = Some(rank);
    }
    let mut of_date = vec![Vec::new(); network.days.len()];
    for (pair, dates) in network.pairs.iter().enumerate() {
        dates.iter().for_each(|&date| of_date[date].push(pair));
    }
    let mut sets = vec![DateSets::new(network.days.len()); samples[0].turns.len()];
    let (mut closing, mut others) = (BTreeSet::new(), 0..components.len());
    while let Some(rank) = closing.pop_first().or_else(|| others.next()) {
        let Component { pair, label, .. } = components[rank];
        let nodes = std::mem::take(&mut components[rank].nodes);
        if nodes.is_empty() {
            continue;
        }
        let nodes = || nodes.iter().map(|&node| usize::from(node));
        let ([first, second], Adjustment { cycles, constant, .. }) =
            (network.pairs[pair], &mut pairs[pair]);
        let turns = |node: usize| samples[pair].turns[node] - *constant;
        let misfit = |node: usize| Some(sets[node].between(first, second)? - turns(node));
        let misfits: Vec<f32> = nodes().filter_map(misfit).collect();
        if !misfits.is_empty() {
            let Some(asked) = majority(misfits.into_iter()) else { continue };
            cycles[label] = asked;
        }
        for node in nodes() {
            if !sets[node].join(first, second, turns(node) + cycles[label]) {
                continue;
            }
            for &other in of_date[first].iter().chain(&of_date[second]) {
                let ([a, b], label) = (network.pairs[other], samples[other].labels[node] as usize);
                if let Some(&Some(rank)) = by_label[other].get(label)
                    && components[rank].closed < MIN_CLOSED
                    && sets[node].between(a, b).is_some()
                {
                    components[rank].closed += 1;
                    closing.extend((components[rank].closed == MIN_CLOSED).then_some(rank));
                }
            }
        }
    }
}
