//! Which pieces of each pair have a cycle that follows from the reference point.
//!
//! The moves of [`gaps`](super::gaps) do not cover every set of dates, and the signals of two pairs may touch where
//! neither crosses. So a *piece*, which is the part of a pair's connected signal that has been moved as one, counts only
//! if it holds the reference point, if a move has placed it with certainty, or if it closes a loop with pieces that count.

use std::collections::BTreeMap;

use pellicle_runtime::turns::whole;

use super::Adjustment;
use super::layout::{Layout, MIN_NODES, Signal};
use crate::date_sets::DateSets;
use crate::{Grid, Network, Samples};

/// A certain region of a move, beyond a gap.
pub struct Bridge<'a> {
    pub pairs: &'a [usize],
    pub nodes: Vec<usize>,
}

/// Those of one pair.
pub struct Pieces {
    of_node: Vec<Option<u16>>,
    /// For each piece: whether it counts without a loop.
    is_given: Vec<bool>,
}

impl Pieces {
    pub fn new(grid: Grid, own: &Samples, pair: &Adjustment) -> Self {
        let layout = Layout::new(grid, &[own], Signal::of(grid, &[own]), vec![true; grid.nodes()]);
        let mut numbers = BTreeMap::new();
        let number = |node: usize| {
            let key = (layout.region(node)?, whole(pair.cycles_at(own.labels[node], node)));
            let next = numbers.len() as u16;
            Some(*numbers.entry(key).or_insert(next))
        };
        let of_node = (0..grid.nodes()).map(number).collect();
        Self { of_node, is_given: vec![false; numbers.len()] }
    }

    fn at(&self, node: usize) -> Option<usize> {
        self.of_node[node].map(usize::from)
    }

    /// How many of these nodes the commonest piece has, and its number.
    fn commonest(&self, nodes: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
        let mut counts = vec![0; self.is_given.len()];
        nodes.filter_map(|node| self.at(node)).for_each(|piece| counts[piece] += 1);
        counts.into_iter().zip(0..).max().filter(|&(count, _)| count > 0)
    }
}

/// Adds the nodes of the pieces that do not count to each pair's `doubts`.
pub fn doubt_loose_pieces(
    network: &Network,
    mut pieces: Vec<Pieces>,
    reference: usize,
    bridges: &[Bridge],
    doubts: &mut [Vec<bool>],
) {
    for own in &mut pieces {
        own.at(reference).into_iter().for_each(|piece| own.is_given[piece] = true);
    }
    for bridge in bridges {
        let commonest = |&pair: &usize| {
            let clear = bridge.nodes.iter().filter(|&&node| doubts[pair].get(node) != Some(&true));
            Some((pair, pieces[pair].commonest(clear.copied())?))
        };
        let found: Vec<_> = bridge.pairs.iter().filter_map(commonest).collect();
        let most = found.iter().map(|&(_, (count, _))| count).max().unwrap_or(0);
        // A small piece has had little say in where the region lies.
        for (pair, (_, piece)) in found.into_iter().filter(|&(_, (count, _))| 2 * count > most) {
            pieces[pair].is_given[piece] = true;
        }
    }

    let nodes = pieces[0].of_node.len();
    let mut loose = Vec::new();
    for (pair, own) in pieces.into_iter().enumerate() {
        let mut members = vec![Vec::new(); own.is_given.len()];
        for node in 0..nodes {
            own.at(node).into_iter().for_each(|piece| members[piece].push(node as u16));
        }
        loose.extend(members.into_iter().zip(own.is_given).map(|piece| (pair, piece)));
    }
    let mut sets = vec![DateSets::new(network.days.len()); nodes];
    loop {
        let before = loose.len();
        loose.retain(|(pair, (members, is_given))| {
            let [first, second] = network.pairs[*pair];
            let members = || members.iter().map(|&node| usize::from(node));
            let needed = MIN_NODES.min(members().len().div_ceil(2));
            let closed = members().filter(|&node| sets[node].between(first, second).is_some());
            let is_tied = *is_given || closed.take(needed).count() == needed;
            if is_tied {
                members().for_each(|node| _ = sets[node].join(first, second, 0.0));
            }
            !is_tied
        });
        if loose.len() == before {
            break;
        }
        // A chain of loops may run either way in time.
        loose.reverse();
    }
    for (pair, (members, _)) in loose {
        doubts[pair].resize(nodes, false);
        members.into_iter().for_each(|node| doubts[pair][usize::from(node)] = true);
    }
}
