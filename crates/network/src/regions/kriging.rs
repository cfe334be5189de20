//! How the large regions of a rough surface lie against each other.
//!
//! The surface is taken for fractional Brownian motion with white noise, as the atmosphere's phase nearly is. Its values
//! at a few hundred nodes, most of them near the gaps, give each region's offset by generalised least squares.

use super::contrast::Contrast;
use super::dense::{Dense, dot};
use super::layout::{Layout, MIN_NODES};
use super::offsets::Offsets;
use crate::Grid;

/// The mean square difference grows as this power of the distance. Turbulence gives 5/3 at short distances.
pub const EXPONENT: f64 = 5.0 / 3.0;
/// The noise's variance, where neighbouring nodes of the surface itself have a variogram of 1.
const NUGGET: f64 = 1.0;
/// Stand-ins are smoother than the dates that they replace, and further from the truth. If they had all the weight of
/// the other dates, the variances would be about this many times too small.
const STAND_IN_VARIANCE: f64 = 10.0;
const NODES: usize = 400;
const PROBES: usize = 100;

/// The weights for one layout of regions.
pub struct Kriging {
    nodes: Vec<usize>,
    /// For each region: the weights of its offset from the first, and its covariances.
    weights: Vec<Vec<f64>>,
    covariances: Vec<Vec<f64>>,
    /// The regions of the first of the nodes, and their covariance. They measure how rough a surface is.
    probes: (Vec<usize>, Dense),
}

impl Kriging {
    /// The layout must have several large regions.
    pub fn new(grid: Grid, layout: &Layout) -> Self {
        let region_of = |node: usize| layout.region(node).expect("it is ranked");
        let mut counts = vec![0; layout.large];
        let mut nodes = layout.ranked(grid);
        let mut rank = 0;
        nodes.retain(|&node| {
            let count = &mut counts[region_of(node)];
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
            nodes.iter().map(move |&node| f64::from(region == 0 || region_of(node) == region))
        };
        let solved =
            Vec::from_iter((0..layout.large).map(|region| covariance.solve(member(region))));
        let normal = Dense::new(layout.large, |a, b| dot(&solved[a], &Vec::from_iter(member(b))));
        let mut weights = vec![vec![0.0; nodes.len()]];
        let mut covariances = vec![vec![0.0; layout.large]];
        for region in 1..layout.large {
            let mut row = normal.solve((0..layout.large).map(|other| f64::from(other == region)));
            let of_node =
                |node: usize| row.iter().zip(&solved).map(|(share, all)| share * all[node]).sum();
            weights.push((0..nodes.len()).map(of_node).collect());
            row[0] = 0.0;
            covariances.push(row);
        }
        let probed = nodes.iter().take(PROBES).map(|&node| region_of(node));
        let probes = (probed.collect(), covariance.truncated(PROBES));
        Self { nodes, weights, covariances, probes }
    }

    /// Whether weights that were made for the regions `own` serve for `other` too, since the two hardly differ.
    pub fn suits(&self, own: &Layout, other: &Layout) -> bool {
        let nodes = own.is_known.len();
        let is_same = |&node: &usize| own.large_region(node) == other.large_region(node);
        own.large == other.large
            && self.nodes.iter().all(|node| other.is_known[*node] && is_same(node))
            && nodes - (0..nodes).filter(is_same).count() <= nodes / 200
    }

    /// The factor of the covariances that suits these values best.
    fn roughness(&self, values: &[f64], offsets: &[f64]) -> f64 {
        let (regions, covariance) = &self.probes;
        let rest = values.iter().zip(regions).map(|(value, &region)| value - offsets[region]);
        let [rest, level] =
            [rest.collect(), vec![1.0; regions.len()]].map(|side| covariance.forwards(side));
        (dot(&rest, &rest) - dot(&rest, &level).powi(2) / dot(&level, &level))
            / (regions.len() - 1) as f64
    }

    pub fn offsets(&self, contrast: &Contrast) -> Offsets {
        let values = Vec::from_iter(self.nodes.iter().map(|&node| contrast.turns(node)));
        let turns = Vec::from_iter(self.weights.iter().map(|weights| dot(weights, &values)));
        let stand_ins: f64 = self.nodes.iter().map(|&node| contrast.stand_in_weight(node)).sum();
        let doubt = 1.0 + STAND_IN_VARIANCE * stand_ins / self.nodes.len() as f64;
        let roughness = doubt * self.roughness(&values, &turns);
        let scaled = |row: &Vec<f64>| row.iter().map(|entry| entry * roughness).collect();
        Offsets { turns, covariances: self.covariances.iter().map(scaled).collect() }
    }
}
