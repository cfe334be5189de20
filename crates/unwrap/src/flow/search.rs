//! Dijkstra's search for the shortest path from a charge to the nearest opposite charge.
//!
//! Undoing a cut has a negative cost, so the search uses reduced costs, which node potentials keep
//! non-negative.

use bytemuck::Zeroable;
use pellicle_runtime::{Cancelled, Progress, ProgressCounter};

use super::Arcs;
use super::queue::Queue;

/// Marks a node that absorbs any amount of charge of either sign.
pub const SINK: i8 = i8::MAX;

#[derive(Clone, Copy, Zeroable)]
pub struct Node {
    /// Bounded by the cost of a straight cut to the border, whose potential stays 0.
    potential: i32,
    /// The distance from the search's source plus 1, or 0 if not reached.
    reached_at: u32,
    /// The cycles added to the steps into this node's pixel.
    pub added: [i16; 2],
    pub charge: i8,
    reached_by: u8,
}

/// From a node to its neighbour, across an edge between two pixels.
#[derive(Clone, Copy)]
struct Move {
    to: isize,
    axis: usize,
    /// The offset of the node at which the edge is stored.
    edge: isize,
    /// What a positive charge does to the edge's step.
    change: i16,
}

pub struct Search<'a> {
    arcs: &'a [Arcs; 2],
    columns: usize,
    /// Whole rows, of which the first is at index `start` of the image.
    nodes: &'a mut [Node],
    start: usize,
    queue: Queue,
    reached: Vec<u32>,
}

impl<'a> Search<'a> {
    pub fn new(arcs: &'a [Arcs; 2], columns: usize, nodes: &'a mut [Node], start: usize) -> Self {
        Self { arcs, columns, nodes, start, queue: Queue::default(), reached: Vec::new() }
    }

    /// Cancels the charges of `residues`, except where the search would leave these rows.
    pub fn route(
        &mut self,
        residues: &[usize],
        counter: &ProgressCounter,
    ) -> Result<(), Cancelled> {
        // Pair close residues first, so that the long searches have little left to do.
        for budget in [64, 2048, usize::MAX] {
            for residue in residues {
                let source = residue - self.start;
                while let sign @ (-1 | 1) = self.nodes[source].charge.signum() {
                    if !self.augment(source, sign.into(), budget) {
                        break;
                    }
                    self.nodes[source].charge -= sign;
                }
                if budget == usize::MAX {
                    counter.add(1)?;
                }
            }
        }
        Ok(())
    }

    /// Turns a hole's sinks into ordinary nodes, and routes their net charge out of the hole.
    pub fn route_hole(
        &mut self,
        nodes: impl Iterator<Item = usize>,
        progress: Progress,
    ) -> Result<(), Cancelled> {
        let (mut charge, mut source) = (0i64, 0);
        for node in nodes {
            if std::mem::take(&mut self.nodes[node].charge) == SINK {
                source = node;
                for Move { axis, edge, change, .. } in self.moves() {
                    let edge = node.wrapping_add_signed(edge);
                    let added = self.nodes[edge].added[axis];
                    let step = i64::from(self.arcs[axis].steps[edge]) + i64::from(added);
                    charge -= i64::from(change) * step;
                }
            }
        }
        for _ in 0..charge.abs() {
            self.augment(source, charge.signum() as i16, usize::MAX);
            progress.report(1, 1)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn moves(&self) -> [Move; 4] {
        let row = self.columns.cast_signed();
        [
            Move { to: 1, axis: 0, edge: 0, change: -1 },
            Move { to: -1, axis: 0, edge: -1, change: 1 },
            Move { to: row, axis: 1, edge: 0, change: 1 },
            Move { to: -row, axis: 1, edge: -row, change: -1 },
        ]
    }

    /// Augments the flow by one charge of `sign`, from `source` to the nearest node that absorbs
    /// it. Returns false, with nothing changed, if the search leaves these rows or exceeds `budget`
    /// nodes.
    fn augment(&mut self, source: usize, sign: i16, budget: usize) -> bool {
        let end = self.search(source, sign, budget);
        let radius = end.map_or(0, |end| self.nodes[end].reached_at);
        for node in self.reached.drain(..) {
            let node = &mut self.nodes[node as usize];
            let nearer = radius.saturating_sub(std::mem::take(&mut node.reached_at));
            node.potential -= i32::from(sign) * nearer.cast_signed();
        }
        let Some(mut node) = end else { return false };
        if self.nodes[node].charge != SINK {
            self.nodes[node].charge += sign as i8;
        }
        while node != source {
            let Move { to, axis, edge, change } =
                self.moves()[usize::from(self.nodes[node].reached_by)];
            node = node.wrapping_add_signed(-to);
            self.nodes[node.wrapping_add_signed(edge)].added[axis] += sign * change;
        }
        true
    }

    fn search(&mut self, source: usize, sign: i16, budget: usize) -> Option<usize> {
        let inner = self.columns..self.nodes.len().saturating_sub(self.columns);
        self.queue.clear();
        self.reach(source, 1, 0);
        while let Some((distance, at)) = self.queue.pop() {
            let node = self.nodes[at];
            if distance > node.reached_at {
                continue;
            }
            if node.charge == SINK || i16::from(node.charge) * sign < 0 {
                return Some(at);
            }
            if !inner.contains(&at) || self.reached.len() > budget {
                return None;
            }
            for (number, Move { to, axis, edge, change }) in self.moves().into_iter().enumerate() {
                let (to, edge) = (at.wrapping_add_signed(to), at.wrapping_add_signed(edge));
                let (change, added) = (sign * change, self.nodes[edge].added[axis]);
                let costs = self.arcs[axis].costs[self.start + edge];
                let cost = match added * change {
                    ..0 => -i64::from(costs[usize::from(change > 0)]),
                    i16::MAX => continue,
                    _ => i64::from(costs[usize::from(change < 0)]),
                };
                let drop = i64::from(node.potential) - i64::from(self.nodes[to].potential);
                let distance = (i64::from(distance) + cost + i64::from(sign) * drop) as u32;
                // An unreached node has 0, which wraps to the largest distance.
                if distance <= self.nodes[to].reached_at.wrapping_sub(1) {
                    self.reach(to, distance, number as u8);
                }
            }
        }
        None
    }

    #[inline(always)]
    fn reach(&mut self, at: usize, distance: u32, by: u8) {
        let node = &mut self.nodes[at];
        if node.reached_at == 0 {
            self.reached.push(at as u32);
        }
        (node.reached_at, node.reached_by) = (distance, by);
        self.queue.push(distance, at);
    }
}
