//! Dijkstra's search for the shortest paths from a node to the nearest opposite charges.
//!
//! Undoing a cut has a negative cost, so the search uses reduced costs, which node potentials keep
//! non-negative. A node's potential gains its distance when it is settled, and loses the search's last
//! radius at the end. Flow may then be sent along any arcs of zero reduced cost, and stays the cheapest
//! for the charges that it has moved.

use super::Arcs;
use super::node::{Node, SINK};
use super::queue::Queue;

/// From a node to its neighbour, across an edge between two pixels.
#[derive(Clone, Copy)]
pub struct Move {
    pub to: isize,
    pub axis: usize,
    /// The offset of the node at which the edge is stored.
    pub edge: isize,
    /// What a positive charge does to the edge's step.
    pub change: i16,
}

#[inline(always)]
pub fn moves(columns: usize) -> [Move; 4] {
    let row = columns.cast_signed();
    [
        Move { to: 1, axis: 0, edge: 0, change: -1 },
        Move { to: -1, axis: 0, edge: -1, change: 1 },
        Move { to: row, axis: 1, edge: 0, change: 1 },
        Move { to: -row, axis: 1, edge: -row, change: -1 },
    ]
}

/// Some whole rows of the network.
pub struct Network<'a> {
    pub arcs: &'a [Arcs; 2],
    pub columns: usize,
    pub nodes: &'a mut [Node],
    /// The index of the first node in the image.
    pub start: usize,
}

impl Network<'_> {
    /// The cost of moving one charge of `sign` from `at`; `None` if the edge can take no more.
    #[inline(always)]
    fn cost(&self, at: usize, Move { axis, edge, change, .. }: Move, sign: i32) -> Option<i32> {
        let edge = at.wrapping_add_signed(edge);
        let (change, costs) = (sign * i32::from(change), self.arcs[axis].costs[self.start + edge]);
        let (with, against) = (costs[usize::from(change < 0)], costs[usize::from(change > 0)]);
        let added = i32::from(self.nodes[edge].added[axis]) * change;
        let cost = if added < 0 { -i32::from(against) } else { i32::from(with) };
        (added < i16::MAX.into()).then_some(cost)
    }
}

/// What searches reuse.
pub struct Scratch {
    queue: Queue,
    /// In the order of their distances. Those that wait to be expanded are all at the radius.
    settled: Vec<u32>,
}

impl Scratch {
    pub fn new() -> Self {
        Self { queue: Queue::new(), settled: Vec::new() }
    }
}

/// A growing tree of shortest paths, for charges of one sign. Dropping it updates the potentials.
pub struct Search<'s, 'a, const SIGN: i32> {
    network: &'s mut Network<'a>,
    scratch: &'s mut Scratch,
    source: usize,
    /// How many of the settled nodes have been offered as targets, and how many have been expanded.
    offered: usize,
    expanded: usize,
}

impl<'s, 'a, const SIGN: i32> Search<'s, 'a, SIGN> {
    pub fn new(network: &'s mut Network<'a>, scratch: &'s mut Scratch, source: usize) -> Self {
        scratch.queue.clear();
        let mut search = Self { network, scratch, source, offered: 1, expanded: 0 };
        search.settle(source, 0);
        search
    }

    /// The number of nodes that it has settled.
    pub fn size(&self) -> usize {
        self.scratch.settled.len()
    }

    /// The next node that absorbs the charge. There is none once the search has over `budget` nodes, or
    /// would leave its rows.
    pub fn next_target(&mut self, budget: usize) -> Option<usize> {
        let Network { columns, ref nodes, .. } = *self.network;
        let inner = columns..nodes.len().saturating_sub(columns);
        loop {
            while let Some(&node) = self.scratch.settled.get(self.offered) {
                self.offered += 1;
                if self.network.nodes[node as usize].absorbs(SIGN) {
                    return Some(node as usize);
                }
            }
            if self.expanded == self.size() {
                let nodes = &*self.network.nodes;
                let (node, by) = self.scratch.queue.pop(|node| !nodes[node].is_settled())?;
                self.settle(node, by);
                continue;
            }
            let at = self.scratch.settled[self.expanded] as usize;
            if !inner.contains(&at) || self.size() > budget {
                return None;
            }
            self.expanded += 1;
            self.expand(at);
        }
    }

    #[inline(always)]
    fn radius(&self) -> i32 {
        self.scratch.queue.radius() as i32
    }

    #[inline(always)]
    fn settle(&mut self, at: usize, by: u8) {
        let gain = self.radius().wrapping_mul(SIGN);
        let node = &mut self.network.nodes[at];
        node.settle(by);
        node.raise(gain);
        self.scratch.settled.push(at as u32);
    }

    #[inline(always)]
    fn expand(&mut self, at: usize) {
        let mut node = self.network.nodes[at];
        node.raise(self.radius().wrapping_mul(-SIGN));
        for (by, step) in (0..).zip(moves(self.network.columns)) {
            let to = at.wrapping_add_signed(step.to);
            let other = self.network.nodes[to];
            if !other.is_settled()
                && let Some(cost) = self.network.cost(at, step, SIGN)
            {
                match cost + SIGN * node.drop_to(other) {
                    ..=0 => self.settle(to, by),
                    reduced => self.scratch.queue.push(reduced as u32, to, by),
                }
            }
        }
    }

    /// The node before this one on its path, and the move between them.
    fn step_back(&self, node: usize) -> Option<(usize, Move)> {
        let step = moves(self.network.columns)[self.network.nodes[node].settled_by()];
        (node != self.source).then(|| (node.wrapping_add_signed(-step.to), step))
    }

    /// Whether the path to `target` is still a shortest one. It is not once it has undone a whole cut.
    pub fn is_open(&self, target: usize) -> bool {
        let (network, mut node) = (&*self.network, target);
        while let Some((from, step)) = self.step_back(node) {
            let drop = network.nodes[from].drop_to(network.nodes[node]);
            if network.cost(from, step, SIGN) != Some(-SIGN * drop) {
                return false;
            }
            node = from;
        }
        true
    }

    /// Sends one charge to `target`. The source's own charge is left to the caller.
    pub fn augment(&mut self, target: usize) {
        let mut node = target;
        while let Some((from, Move { axis, edge, change, .. })) = self.step_back(node) {
            self.network.nodes[from.wrapping_add_signed(edge)].added[axis] += SIGN as i16 * change;
            node = from;
        }
        let end = &mut self.network.nodes[target];
        if end.charge() != SINK {
            end.set_charge(end.charge() + SIGN as i8);
        }
    }

    pub fn node(&self, at: usize) -> Node {
        self.network.nodes[at]
    }
}

impl<const SIGN: i32> Drop for Search<'_, '_, SIGN> {
    fn drop(&mut self) {
        let loss = self.radius().wrapping_mul(-SIGN);
        for node in self.scratch.settled.drain(..) {
            let node = &mut self.network.nodes[node as usize];
            node.unsettle();
            node.raise(loss);
        }
    }
}
