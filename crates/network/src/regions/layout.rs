//! The regions into which the signal of some pairs divides the nodes.

use std::cmp::Reverse;

use crate::date_sets::DateSets;
use crate::{Grid, Samples};

/// Only the largest regions are kriged, and each has at least so many known nodes.
const MAX_LARGE: usize = 40;
pub const MIN_NODES: usize = 4;
const NOISE: u16 = u16::MAX;
const MASKED: u16 = u16::MAX - 1;

/// By node, what some pairs have together.
pub struct Signal {
    has_signal: Vec<bool>,
    is_labelled: Vec<bool>,
    is_masked: Vec<bool>,
}

impl Signal {
    pub fn of(grid: Grid, pairs: &[&Samples]) -> Self {
        let [mut has_signal, mut is_labelled, mut is_masked] =
            [false, false, true].map(|start| vec![start; grid.nodes()]);
        for own in pairs {
            has_signal.iter_mut().zip(&own.has_signal).for_each(|(any, one)| *any |= one);
            is_labelled.iter_mut().zip(&own.labels).for_each(|(any, &label)| *any |= label > 0);
            is_masked.iter_mut().zip(&own.turns).for_each(|(all, turns)| *all &= turns.is_nan());
        }
        // A window that only touches a signal shows it too.
        has_signal = grid.eroded(&has_signal, &is_masked);
        has_signal.iter_mut().zip(&is_labelled).for_each(|(any, one)| *any |= one);
        Self { has_signal, is_labelled, is_masked }
    }

    /// Whether it has neither noise nor a gap.
    pub fn is_whole(&self, grid: Grid) -> bool {
        self.has_signal.iter().zip(&self.is_masked).all(|(one, other)| one | other)
            && grid.patches(&self.has_signal).1 <= 1
    }
}

pub struct Layout {
    /// By node: the number of its region, the largest first, or [`NOISE`] or [`MASKED`].
    of_node: Vec<u16>,
    /// By node: whether the dates have values, and whether it also has a label, so that those can be relied on.
    pub has_value: Vec<bool>,
    pub is_known: Vec<bool>,
    pub count: usize,
    /// The number of regions that are kriged.
    pub large: usize,
}

impl Layout {
    /// Nodes are in one region if they are neighbours with a `signal`, or share a label in any of its `pairs`.
    pub fn new(grid: Grid, pairs: &[&Samples], signal: Signal, has_value: Vec<bool>) -> Self {
        let (nodes, Signal { has_signal, is_labelled, is_masked }) = (grid.nodes(), signal);
        let is_known: Vec<bool> = is_labelled.iter().zip(&has_value).map(|(a, b)| a & b).collect();
        let (patches, count) = grid.patches(&has_signal);
        let mut sets = DateSets::new(count);
        for own in pairs.iter().filter(|_| count > 1) {
            let mut patch_of_label = vec![None; nodes];
            for (&label, &patch) in own.labels.iter().zip(&patches).filter(|at| *at.0 > 0) {
                if let Some((seen, patch)) = patch_of_label.get_mut(label as usize).zip(patch)
                    && let Some(other) = seen.replace(patch).filter(|&other| other != patch)
                {
                    sets.join(patch.into(), other.into(), 0.0);
                }
            }
        }
        let roots: Vec<usize> = (0..count).map(|patch| sets.find(patch).0).collect();
        let root = |node: usize| patches[node].map(|patch| roots[usize::from(patch)]);
        let mut sizes = vec![0; count];
        (0..nodes).filter(|&node| is_known[node]).flat_map(root).for_each(|at| sizes[at] += 1);
        let mut order: Vec<usize> = (0..count).filter(|&patch| roots[patch] == patch).collect();
        order.sort_by_key(|&root| Reverse(sizes[root]));
        let mut numbers = vec![0; count];
        order.iter().zip(0..).for_each(|(&root, number)| numbers[root] = number);
        let number = |node: usize| match root(node) {
            Some(root) => numbers[root],
            None if is_masked[node] => MASKED,
            None => NOISE,
        };
        Self {
            of_node: (0..nodes).map(number).collect(),
            has_value,
            is_known,
            count: order.len(),
            large: order.iter().take(MAX_LARGE).filter(|&&root| sizes[root] >= MIN_NODES).count(),
        }
    }

    pub fn region(&self, node: usize) -> Option<usize> {
        Some(usize::from(self.of_node[node])).filter(|&region| region < self.count)
    }

    pub fn large_region(&self, node: usize) -> Option<usize> {
        self.region(node).filter(|&region| region < self.large)
    }

    pub fn is_masked(&self, node: usize) -> bool {
        self.of_node[node] == MASKED
    }

    /// Adds each region's cycles to its nodes.
    pub fn add(&self, cycles: &[f32], turns: &mut [f32]) {
        for (turns, &region) in turns.iter_mut().zip(&self.of_node) {
            *turns += cycles.get(usize::from(region)).unwrap_or(&0.0);
        }
    }

    /// The known nodes of the large regions, in an order that favours those beside a narrow gap between two.
    pub fn ranked(&self, grid: Grid) -> Vec<usize> {
        let is_used = |&node: &usize| self.is_known[node] && self.large_region(node).is_some();
        let mut nodes: Vec<usize> = (0..grid.nodes()).filter(is_used).collect();
        let owners = grid.nearest(nodes.iter().copied());
        let owner = |node: usize| self.of_node[owners[node].0];
        let is_midway =
            |&node: &usize| grid.neighbours(node).any(|other| owner(other) != owner(node));
        let middles = grid.nearest((0..grid.nodes()).filter(is_midway));
        nodes.sort_by_cached_key(|&node| {
            let (middle, distance) = middles[node];
            let half_gap = owners[middle].1;
            let depth = 1.0 + distance.saturating_sub(half_gap) as f64;
            // The plastic number's sequence spreads the choice evenly.
            let (row, column) = ((node / grid.shape.1) as f64, (node % grid.shape.1) as f64);
            let chance = (0.5 + 0.754_877_666 * row + 0.569_840_291 * column).fract();
            (chance * depth.powf(1.5) * (1.0 + half_gap as f64)).to_bits()
        });
        nodes
    }
}
