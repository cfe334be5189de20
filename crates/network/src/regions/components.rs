//! The cycles that are added to each component of a pair.

use std::collections::BTreeMap;

use pellicle_runtime::turns::whole;

use super::Adjustment;
use crate::{Grid, Samples};

/// A component moves if this share of its nodes agree. One that is aliased within has no such majority.
const MAJORITY: f32 = 0.6;

/// The cycles that a majority of these misfits round to.
pub fn majority(misfits: impl Iterator<Item = f32>) -> Option<f32> {
    let cycles = Vec::from_iter(misfits.map(whole));
    // Boyer and Moore's vote.
    let (leader, _) = cycles.iter().fold((0, 0), |(leader, lead), &one| match lead {
        0 => (one, 1),
        _ if one == leader => (leader, lead + 1),
        _ => (leader, lead - 1),
    });
    let count = cycles.iter().filter(|&&one| one == leader).count();
    (count as f32 >= MAJORITY * cycles.len() as f32).then_some(leader as f32)
}

/// The nodes of each label that the adjustment knows.
pub fn nodes_by_label(pair: &Adjustment, own: &Samples) -> BTreeMap<usize, Vec<u16>> {
    let mut nodes = vec![Vec::new(); pair.cycles.len()];
    for (node, &label) in own.labels.iter().enumerate() {
        nodes.get_mut(label as usize).into_iter().for_each(|nodes| nodes.push(node as u16));
    }
    nodes.into_iter().enumerate().skip(1).filter(|(_, nodes)| !nodes.is_empty()).collect()
}

/// Moves each component to where most of its nodes have their dates.
pub fn follow_dates(pair: &mut Adjustment, own: &Samples, [first, second]: [&[f32]; 2]) {
    for (label, nodes) in nodes_by_label(pair, own) {
        let nodes = nodes.iter().map(|&node| usize::from(node));
        let misfits =
            nodes.map(|node| second[node] - first[node] + pair.constant - own.turns[node]);
        pair.cycles[label] = majority(misfits).unwrap_or(pair.cycles[label]);
    }
}

/// Gives each node with no label the cycles of the nearest that has one.
pub fn spread(pair: &mut Adjustment, own: &Samples, grid: Grid) {
    if pair.cycles.iter().all(|&cycles| cycles == 0.0) {
        return pair.nearest_cycles.clear();
    }
    let is_known = |&node: &usize| (1..pair.cycles.len()).contains(&(own.labels[node] as usize));
    let nearest = grid.nearest((0..grid.nodes()).filter(is_known));
    pair.nearest_cycles =
        nearest.iter().map(|&(node, _)| pair.cycles[own.labels[node] as usize]).collect();
}

/// A component is in doubt if most of its nodes are. Other pixels are if a node beside them is, since its noise may reach
/// into their cell.
pub fn doubt(pair: &mut Adjustment, own: &Samples, grid: Grid, doubts: &[bool]) {
    if !doubts.is_empty() {
        pair.label_doubts = vec![None; pair.cycles.len()];
        for (label, nodes) in nodes_by_label(pair, own) {
            let count = nodes.iter().filter(|&&node| doubts[usize::from(node)]).count();
            pair.label_doubts[label] = Some(2 * count > nodes.len());
        }
    }
    let is_near = |node: usize| doubts[node] || grid.neighbours(node).any(|next| doubts[next]);
    pair.node_doubts = (0..doubts.len()).map(is_near).collect();
}
