//! Dijkstra's search for the cheapest way to cancel one unit of charge.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use pellicle_runtime::Error;

use super::{ConvexCosts, Crossing, Network};

const UNREACHED: i64 = i64::MAX;
/// Sums of a few values below this cannot overflow.
const MAX_POTENTIAL: i64 = 1 << 60;

pub struct Search {
    /// They keep every reduced cost from being negative. The ground's is 0.
    potentials: Vec<i64>,
    distances: Vec<i64>,
    /// For each reached node: the node before it, and which of that node's crossings leads to it.
    parents: Vec<(u32, u8)>,
    reached: Vec<u32>,
    /// Earlier searches leave many arcs of zero reduced cost, whose nodes need no sorting.
    at_radius: VecDeque<u32>,
    farther: BinaryHeap<Reverse<(i64, u32)>>,
}

impl Search {
    pub fn new(nodes: usize) -> Self {
        Self {
            potentials: vec![0; nodes],
            distances: vec![UNREACHED; nodes],
            parents: vec![(0, 0); nodes],
            reached: Vec::new(),
            at_radius: VecDeque::new(),
            farther: BinaryHeap::new(),
        }
    }

    pub fn move_one_unit(
        &mut self,
        network: &mut Network,
        costs: &impl ConvexCosts,
        source: usize,
    ) -> Result<(), Error> {
        let sign = network.charges[source].signum();
        let sink = self.nearest_sink(network, costs, source, sign);
        let radius = self.distances[sink];
        for node in self.reached.drain(..) {
            let distance = std::mem::replace(&mut self.distances[node as usize], UNREACHED);
            let potential = &mut self.potentials[node as usize];
            *potential += i64::from(sign) * (distance - radius).min(0);
            if potential.abs().max(radius) > MAX_POTENTIAL {
                return Err(Error::input("the costs are too large to add up: scale them down"));
            }
        }

        network.charges[source] -= sign;
        if !network.is_ground[sink] {
            network.charges[sink] += sign;
        }
        let mut node = sink;
        while node != source {
            let (parent, way) = self.parents[node];
            node = parent as usize;
            let crossing = network.crossings(node)[usize::from(way)].expect("it has been crossed");
            *network.step_mut(crossing.edge) += sign * crossing.change;
        }
        Ok(())
    }

    /// The ground or the opposite charge that is nearest.
    fn nearest_sink(
        &mut self,
        network: &Network,
        costs: &impl ConvexCosts,
        source: usize,
        sign: i32,
    ) -> usize {
        self.farther.clear();
        self.at_radius.clear();
        self.at_radius.push_back(source as u32);
        self.reached.push(source as u32);
        self.distances[source] = 0;
        let mut radius = 0;
        loop {
            let node = self.at_radius.pop_front().unwrap_or_else(|| {
                let Reverse((distance, node)) = self.farther.pop().expect("the ground is in reach");
                radius = distance;
                node
            }) as usize;
            if self.distances[node] < radius {
                continue;
            }
            if network.is_ground[node] || network.charges[node] * sign < 0 {
                return node;
            }
            for (way, crossing) in network.crossings(node).into_iter().enumerate() {
                let Some(Crossing { to, edge, change }) = crossing else { continue };
                if self.distances[to] <= radius {
                    continue;
                }
                let step = network.step(edge);
                let price = if sign * change > 0 {
                    costs.slope(edge, step)
                } else {
                    -costs.slope(edge, step - 1)
                };
                let reduced =
                    price + i64::from(sign) * (self.potentials[node] - self.potentials[to]);
                debug_assert!(reduced >= 0, "the costs are convex");
                self.reach(to, radius.saturating_add(reduced), radius, (node as u32, way as u8));
            }
        }
    }

    fn reach(&mut self, node: usize, distance: i64, radius: i64, parent: (u32, u8)) {
        let known = self.distances[node];
        if distance >= known {
            return;
        }
        if known == UNREACHED {
            self.reached.push(node as u32);
        }
        self.distances[node] = distance;
        self.parents[node] = parent;
        if distance == radius {
            self.at_radius.push_back(node as u32);
        } else {
            self.farther.push(Reverse((distance, node as u32)));
        }
    }
}
