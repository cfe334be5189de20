//! The offsets c that minimise the sum over links of weight x |c(to) - c(from) - rise|.
//!
//! This is the dual of a minimum-cost circulation, in which each link carries at most its weight and the offsets
//! are the potentials. A link that is broken at first carries all it can, and successive shortest paths then
//! cancel the excess that this leaves at its ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pellicle_runtime::{Cancelled, Progress};

/// A search from the small side of a cut is short, and one from the other would cover the image. So every node
/// first tries with each of these budgets.
const BUDGETS: [usize; 6] = [1 << 4, 1 << 7, 1 << 10, 1 << 13, 1 << 16, usize::MAX];
const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: u32,
    pub to: u32,
    pub rise: i32,
    pub weight: i32,
}

impl Link {
    /// How far these offsets are from its rise.
    pub fn misfit(&self, offsets: &[i32]) -> i32 {
        offsets[self.to as usize] - offsets[self.from as usize] - self.rise
    }
}

pub fn solve(nodes: usize, links: &[Link], progress: Progress) -> Result<Vec<i32>, Cancelled> {
    let mut solver = Solver::new(nodes, links);
    for (pass, budget) in BUDGETS.into_iter().enumerate() {
        for node in 0..nodes {
            while solver.excess[node] != 0 && solver.augment(node, budget) {
                progress.report(pass, BUDGETS.len())?;
            }
        }
    }
    Ok(solver.offsets)
}

struct Solver<'a> {
    links: &'a [Link],
    /// The links at each node, as a range of `at_nodes`.
    starts: Vec<u32>,
    at_nodes: Vec<u32>,
    flows: Vec<i32>,
    excess: Vec<i32>,
    offsets: Vec<i32>,
    /// The link by which the search has settled each node.
    reached_by: Vec<u32>,
}

impl<'a> Solver<'a> {
    fn new(nodes: usize, links: &'a [Link]) -> Self {
        let (mut starts, mut excess) = (vec![0; nodes + 1], vec![0; nodes]);
        let flows = Vec::from_iter(links.iter().map(|link| -link.rise.signum() * link.weight));
        for (link, flow) in links.iter().zip(&flows) {
            for (node, sign) in [(link.from, -1), (link.to, 1)] {
                starts[node as usize] += 1;
                excess[node as usize] += sign * flow;
            }
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
        }
        let mut at_nodes = vec![0; 2 * links.len()];
        for (number, link) in (0..).zip(links) {
            for node in [link.from, link.to] {
                starts[node as usize] -= 1;
                at_nodes[starts[node as usize] as usize] = number;
            }
        }
        let (offsets, reached_by) = (vec![0; nodes], vec![UNREACHED; nodes]);
        Self { links, starts, at_nodes, flows, excess, offsets, reached_by }
    }

    /// The other end of a link from `node`, and 1 if that is its direction or else -1.
    fn follow(&self, link: u32, node: usize) -> (usize, i32) {
        let Link { from, to, .. } = self.links[link as usize];
        if from as usize == node { (to as usize, 1) } else { (from as usize, -1) }
    }

    /// What a link can still carry in a direction.
    fn room(&self, link: u32, direction: i32) -> i32 {
        self.links[link as usize].weight - direction * self.flows[link as usize]
    }

    /// Moves excess from `source` to the nearest node of the other sign, unless that takes over `budget` nodes.
    fn augment(&mut self, source: usize, budget: usize) -> bool {
        let sign = self.excess[source].signum();
        // Of nodes at one distance, the first that was found comes first, which keeps the search compact.
        let mut queue = BinaryHeap::from([Reverse((0, 0_usize, source, 0))]);
        let (mut settled, mut found, mut target) = (Vec::new(), 0, None);
        while let Some(Reverse((distance, _, node, by))) = queue.pop() {
            if self.reached_by[node] != UNREACHED {
                continue;
            }
            self.reached_by[node] = by;
            settled.push((node, distance));
            target = (self.excess[node] * sign < 0).then_some(node);
            if target.is_some() || settled.len() > budget {
                break;
            }
            for &link in &self.at_nodes[self.starts[node] as usize..self.starts[node + 1] as usize]
            {
                let (other, way) = self.follow(link, node);
                if self.reached_by[other] == UNREACHED && self.room(link, sign * way) > 0 {
                    let length = -sign * way * self.links[link as usize].misfit(&self.offsets);
                    found += 1;
                    queue.push(Reverse((distance + length, found, other, link)));
                }
            }
        }
        if let Some(target) = target {
            let radius = settled[settled.len() - 1].1;
            settled.iter().for_each(|&(node, at)| self.offsets[node] += sign * (at - radius));
            self.send(source, target, sign);
        }
        settled.iter().for_each(|&(node, _)| self.reached_by[node] = UNREACHED);
        target.is_some()
    }

    fn send(&mut self, source: usize, target: usize, sign: i32) {
        let (mut path, mut node) = (Vec::new(), target);
        while node != source {
            let (earlier, way) = self.follow(self.reached_by[node], node);
            path.push((self.reached_by[node], -sign * way));
            node = earlier;
        }
        let wanted = self.excess[source].abs().min(self.excess[target].abs());
        let amount = path.iter().map(|&(link, way)| self.room(link, way)).fold(wanted, i32::min);
        path.iter().for_each(|&(link, way)| self.flows[link as usize] += way * amount);
        self.excess[source] -= sign * amount;
        self.excess[target] += sign * amount;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_set_of_nodes_gains_by_moving() {
        // The cost is L-convex, so offsets that no such move improves are the best of all.
        const NODES: u32 = 9;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let links = Vec::from_iter((0..random.usize(..30)).map(|_| {
                let from = random.u32(..NODES);
                let to = (from + random.u32(1..NODES)) % NODES;
                Link { from, to, rise: random.i32(-3..=3), weight: random.i32(1..50) }
            }));
            let cost = |offsets: &[i32]| -> i32 {
                links.iter().map(|link| link.weight * link.misfit(offsets).abs()).sum()
            };
            let best = solve(NODES as usize, &links, Progress::none()).unwrap();
            for set in 0..1 << NODES {
                let moved =
                    Vec::from_iter((0..).zip(&best).map(|(node, at)| at + (set >> node & 1)));
                assert!(cost(&moved) >= cost(&best), "{links:?}");
            }
        }
    }
}
