//! Judges the regions that are too small to be kriged, each by the nearest node that is certain, as stepping stones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::kriging::EXPONENT;
use super::layout::Layout;
use super::offsets::is_certain;
use crate::Grid;

/// The variogram is fitted to the differences between known nodes that are next in a row, and so many apart.
const FAR_LAG: usize = 5;
const MAX_DIFFERENCES: usize = 500;
/// The median of the square of a standard normal variable.
const MEDIAN_SQUARE: f64 = 0.455;

/// Gives the variance of the difference between two nodes from the square of their distance.
fn variogram(
    grid: Grid,
    nodes: &[usize],
    value: impl Fn(usize) -> f64,
) -> Option<impl Fn(usize) -> f64> {
    let power = |squared: usize| (squared as f64).powf(EXPONENT / 2.0);
    let at_lag = |lag: usize| {
        let ends = nodes.iter().zip(nodes.get(lag..)?).step_by(1 + nodes.len() / MAX_DIFFERENCES);
        let (powers, squares): (Vec<f64>, Vec<f64>) = ends
            .map(|(&a, &b)| (power(grid.squared_distance(a, b)), (value(a) - value(b)).powi(2)))
            .unzip();
        let median = |mut all: Vec<f64>| {
            all.sort_by(f64::total_cmp);
            all.get(all.len() / 2).copied()
        };
        median(powers).zip(median(squares).map(|square| square / MEDIAN_SQUARE))
    };
    let (near, far) = (at_lag(1)?, at_lag(FAR_LAG)?);
    // Half of the far variance is taken to grow in any case, since noise can hide that it does.
    let slope = ((far.1 - near.1) / (far.0 - near.0).max(1.0)).max(0.5 * far.1 / far.0);
    Some(move |squared| near.1 + slope * (power(squared) - near.0).max(0.0))
}

/// Decides every region of `verdicts` that is open and can be reached. Only `nodes` have a `value`.
pub fn judge(
    grid: Grid,
    layout: &Layout,
    (nodes, value): (&[usize], impl Fn(usize) -> f64),
    verdicts: &mut [Option<bool>],
) {
    let Some(variance) = variogram(grid, nodes, &value) else { return };
    let (mut members, mut region_of) = (vec![Vec::new(); layout.count], vec![None; grid.nodes()]);
    for &node in nodes {
        region_of[node] = layout.region(node);
        region_of[node].into_iter().for_each(|region| members[region].push(node));
    }
    let mut distances = vec![usize::MAX; grid.nodes()];
    let mut queue = BinaryHeap::new();
    let mut reached: Vec<usize> =
        (0..layout.count).filter(|&at| verdicts[at] == Some(true)).collect();
    loop {
        for region in reached.drain(..) {
            members[region].iter().for_each(|&node| distances[node] = 0);
            let is_edge = |&&node: &&usize| grid.neighbours(node).any(|next| distances[next] > 0);
            queue.extend(
                members[region].iter().filter(is_edge).map(|&node| Reverse((0, node, node))),
            );
        }
        let Some(Reverse((squared, node, source))) = queue.pop() else { return };
        let variance = variance(squared);
        if squared > distances[node] || !is_certain(0.0, variance) {
            continue;
        }
        if let Some(region) = region_of[node].filter(|&region| verdicts[region].is_none()) {
            verdicts[region] = Some(is_certain(value(node) - value(source), variance));
            reached.extend(verdicts[region].filter(|&is_certain| is_certain).map(|_| region));
        }
        for next in grid.neighbours(node) {
            let squared = grid.squared_distance(next, source);
            if squared < distances[next] {
                distances[next] = squared;
                queue.push(Reverse((squared, next, source)));
            }
        }
    }
}
