//! The priority queue of Dijkstra's search.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

#[derive(Default)]
pub struct Queue {
    /// The distance of the last node popped.
    radius: u32,
    /// A FIFO of the nodes at exactly that distance. Earlier searches leave many arcs of zero
    /// reduced cost, so most nodes go here and need no sorting.
    at_radius: VecDeque<u32>,
    /// Distances in the high half, and nodes in the low.
    farther: BinaryHeap<Reverse<u64>>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.radius = 0;
        self.at_radius.clear();
        self.farther.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, distance: u32, node: usize) {
        match distance == self.radius {
            true => self.at_radius.push_back(node as u32),
            false => self.farther.push(Reverse(u64::from(distance) << 32 | node as u64)),
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u32, usize)> {
        let node = self.at_radius.pop_front().or_else(|| {
            let Reverse(entry) = self.farther.pop()?;
            self.radius = (entry >> 32) as u32;
            Some(entry as u32)
        })?;
        Some((self.radius, node as usize))
    }
}
