//! The whole cycles by which the regions of a rough surface lie against each other.
//!
//! The surface is taken for fractional Brownian motion with white noise, as the atmosphere's phase nearly is. Its values
//! at a few hundred nodes, most of them near the gaps, give each region's offset by generalised least squares. The
//! offsets are rounded from the most certain to the least, and each informs the rest.

use std::cmp::Reverse;

use super::dense::{Dense, dot};
use crate::Grid;

/// The mean square difference grows as this power of the distance. Turbulence gives 5/3 at short distances.
const EXPONENT: f64 = 5.0 / 3.0;
/// The noise's variance, where neighbouring nodes of the surface itself have a variogram of 1.
const NUGGET: f64 = 1.0;
const NODES: usize = 400;
/// Only the largest regions are placed, and each has at least so many of the nodes.
const MAX_REGIONS: usize = 40;
const MIN_NODES: usize = 4;
const PROBES: usize = 100;
/// A region stays where the pairs have put it, unless another cycle is 55 times as likely.
const MIN_LOG_ODDS: f64 = 4.0;
const NONE: u16 = u16::MAX;

/// The connected regions of a set of nodes that have values.
pub struct Regions {
    /// By node: the number of its region, the largest first, or [`NONE`].
    of_node: Vec<u16>,
    count: usize,
}

impl Regions {
    /// `None` unless there are several.
    pub fn of(grid: Grid, is_inside: &[bool], is_known: &[bool]) -> Option<Self> {
        let (mut is_left, mut found) = (is_inside.to_vec(), Vec::new());
        for first in 0..is_left.len() {
            let mut nodes = Vec::from_iter(std::mem::take(&mut is_left[first]).then_some(first));
            let mut next = 0;
            while let Some(&node) = nodes.get(next) {
                nodes.extend(
                    grid.neighbours(node).filter(|&other| std::mem::take(&mut is_left[other])),
                );
                next += 1;
            }
            let known = nodes.iter().filter(|&&node| is_known[node]).count();
            found.extend((known >= MIN_NODES).then_some((Reverse(known), nodes)));
        }
        found.sort_by_key(|region| region.0);
        found.truncate(MAX_REGIONS);
        let mut of_node = vec![NONE; is_inside.len()];
        for ((_, nodes), number) in found.iter().zip(0..) {
            nodes.iter().for_each(|&node| of_node[node] = number);
        }
        (found.len() > 1).then_some(Self { of_node, count: found.len() })
    }

    /// Adds each region's cycles to its nodes.
    pub fn add(&self, cycles: &[f32], turns: &mut [f32]) {
        for (turns, &region) in turns.iter_mut().zip(&self.of_node) {
            *turns += cycles.get(usize::from(region)).unwrap_or(&0.0);
        }
    }

    /// The known nodes, in an order that favours those beside a narrow gap between two regions.
    fn ranked(&self, grid: Grid, is_known: &[bool]) -> Vec<usize> {
        let is_used = |node: usize| is_known[node] && self.of_node[node] != NONE;
        let owners = grid.nearest((0..grid.nodes()).filter(|&node| is_used(node)));
        let owner = |node: usize| self.of_node[owners[node].0];
        let is_midway =
            |&node: &usize| grid.neighbours(node).any(|other| owner(other) != owner(node));
        let middles = grid.nearest((0..grid.nodes()).filter(is_midway));
        let mut nodes = Vec::from_iter((0..grid.nodes()).filter(|&node| is_used(node)));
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

/// The weights for one layout of regions.
pub struct Kriging {
    nodes: Vec<usize>,
    /// For each region but the first: the weights of its offset from the first, and its covariances.
    weights: Vec<Vec<f64>>,
    covariances: Vec<Vec<f64>>,
    /// The regions of the first of the nodes, and their covariance. They measure how rough a surface is.
    probes: (Vec<u16>, Dense),
}

impl Kriging {
    pub fn new(grid: Grid, regions: &Regions, is_known: &[bool]) -> Self {
        let mut counts = vec![0; regions.count];
        let mut nodes = regions.ranked(grid, is_known);
        let mut rank = 0;
        nodes.retain(|&node| {
            let count = &mut counts[usize::from(regions.of_node[node])];
            (*count, rank) = (*count + 1, rank + 1);
            rank <= NODES || *count <= MIN_NODES
        });
        let (rows, columns) = grid.shape;
        let power = |down: usize, across: usize| {
            ((down * down + across * across) as f64).powf(EXPONENT / 2.0)
        };
        let powers =
            Vec::from_iter((0..grid.nodes()).map(|node| power(node / columns, node % columns)));
        let places = Vec::from_iter(nodes.iter().map(|node| (node / columns, node % columns)));
        let variogram = |a: (usize, usize), b: (usize, usize)| {
            powers[a.0.abs_diff(b.0) * columns + a.1.abs_diff(b.1)]
        };
        // The covariance of Brownian motion that is 0 in the middle. The offsets absorb where that is.
        let from_middle =
            Vec::from_iter(places.iter().map(|&place| variogram(place, (rows / 2, columns / 2))));
        let covariance = Dense::new(nodes.len(), |a, b| {
            from_middle[a] + from_middle[b] - variogram(places[a], places[b])
                + if a == b { NUGGET } else { 0.0 }
        });
        let member = |region: usize| {
            nodes.iter().map(move |&node| {
                f64::from(region == 0 || usize::from(regions.of_node[node]) == region)
            })
        };
        let solved =
            Vec::from_iter((0..regions.count).map(|region| covariance.solve(member(region))));
        let normal = Dense::new(regions.count, |a, b| dot(&solved[a], &Vec::from_iter(member(b))));
        let (mut weights, mut covariances) = (Vec::new(), Vec::new());
        for region in 1..regions.count {
            let row = normal.solve((0..regions.count).map(|other| f64::from(other == region)));
            let of_node =
                |node: usize| row.iter().zip(&solved).map(|(share, all)| share * all[node]).sum();
            weights.push((0..nodes.len()).map(of_node).collect());
            covariances.push(row[1..].to_vec());
        }
        let probed = nodes.iter().take(PROBES).map(|&node| regions.of_node[node]);
        let probes = (probed.collect(), covariance.truncated(PROBES));
        Self { nodes, weights, covariances, probes }
    }

    /// Whether weights that were made for the regions `own` serve for `other` too, since the two hardly differ.
    pub fn suits(&self, own: &Regions, other: &Regions, is_known: &[bool]) -> bool {
        let differing = own.of_node.iter().zip(&other.of_node).filter(|(a, b)| a != b).count();
        own.count == other.count
            && differing <= own.of_node.len() / 200
            && self
                .nodes
                .iter()
                .all(|&node| is_known[node] && own.of_node[node] == other.of_node[node])
    }

    /// The factor of the covariances that suits these values best.
    fn roughness(&self, values: &[f64], offsets: &[f64]) -> f64 {
        let (regions, covariance) = &self.probes;
        let offset = |region: u16| region.checked_sub(1).map_or(0.0, |at| offsets[usize::from(at)]);
        let rest = values.iter().zip(regions).map(|(value, &region)| value - offset(region));
        let [rest, level] =
            [rest.collect(), vec![1.0; regions.len()]].map(|side| covariance.forwards(side));
        (dot(&rest, &rest) - dot(&rest, &level).powi(2) / dot(&level, &level))
            / (regions.len() - 1) as f64
    }

    /// The cycles to add to each region, if any are not 0. `value` gives the turns at a node.
    pub fn cycles(&self, value: impl Fn(usize) -> f64) -> Option<Vec<f32>> {
        let values = Vec::from_iter(self.nodes.iter().map(|&node| value(node)));
        let mut offsets = Vec::from_iter(self.weights.iter().map(|weights| dot(weights, &values)));
        let (mut covariances, mut left) =
            (self.covariances.clone(), Vec::from_iter(0..offsets.len()));
        let (mut cycles, roughness) =
            (vec![0.0; 1 + offsets.len()], self.roughness(&values, &offsets));
        while !left.is_empty() {
            left.sort_by(|&a, &b| covariances[b][b].total_cmp(&covariances[a][a]));
            let surest = left.pop().expect("it is not empty");
            let (own, offset) = (covariances[surest].clone(), offsets[surest]);
            let gain = offset.powi(2) - (offset - offset.round()).powi(2);
            let is_likelier = gain > 2.0 * MIN_LOG_ODDS * roughness * own[surest];
            let rounded = if is_likelier { offset.round() } else { 0.0 };
            for &other in &left {
                let share = own[other] / own[surest];
                offsets[other] -= share * (offsets[surest] - rounded);
                covariances[other]
                    .iter_mut()
                    .zip(&own)
                    .for_each(|(entry, own)| *entry -= share * own);
            }
            cycles[1 + surest] = -rounded as f32;
        }
        cycles.iter().any(|&cycles| cycles != 0.0).then_some(cycles)
    }
}
