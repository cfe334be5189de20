//! The charges that no short search has cancelled, and those that the holes of the mask have collected.

use pellicle_runtime::{Cancelled, Progress};

use super::corridor;
use super::node::{MAX_CHARGE, SINK};
use super::router::Router;
use super::search::{Move, Network, moves};

/// A search of up to this many nodes is short.
pub const SHORT: usize = 1 << 14;
/// Long searches may settle this many nodes in all, or this share of the network if that is more.
const MIN_ALLOWANCE: usize = 1 << 19;
const NODES_PER_ALLOWANCE: usize = 8;

/// Routes over the whole network while its allowance lasts, and then within corridors.
pub struct Far<'a> {
    router: Router<'a>,
    allowance: usize,
    /// The nodes whose searches were too long.
    postponed: Vec<usize>,
}

impl<'a> Far<'a> {
    pub fn new(network: Network<'a>) -> Self {
        let allowance = MIN_ALLOWANCE.max(network.nodes.len() / NODES_PER_ALLOWANCE);
        Self { router: Router::new(network), allowance, postponed: Vec::new() }
    }

    pub fn route(&mut self, node: usize) {
        let work = self.router.route(node, SHORT + self.allowance);
        self.allowance = self.allowance.saturating_sub(work.saturating_sub(SHORT));
        if self.router.network.nodes[node].charge() != 0 {
            self.postponed.push(node);
        }
    }

    /// Turns a hole's sinks into ordinary nodes, and routes their net charge out of the hole.
    pub fn route_hole(&mut self, corners: impl Iterator<Item = usize> + Clone) {
        let Network { arcs, columns, ref mut nodes, .. } = self.router.network;
        let mut charge = 0;
        for node in corners.clone() {
            if nodes[node].charge() == SINK {
                nodes[node].set_charge(0);
                for Move { axis, edge, change, .. } in moves(columns) {
                    let edge = node.wrapping_add_signed(edge);
                    let step =
                        i64::from(arcs[axis].steps[edge]) + i64::from(nodes[edge].added[axis]);
                    charge -= i64::from(change) * step;
                }
            }
        }
        // Moving within the hole is free, so any of its nodes may hold the charge.
        for node in corners.cycle() {
            if charge == 0 {
                break;
            }
            let held = &mut self.router.network.nodes[node];
            let total = charge + i64::from(held.charge());
            held.set_charge(total.clamp(-MAX_CHARGE, MAX_CHARGE) as i8);
            charge = total - i64::from(held.charge());
            self.route(node);
        }
    }

    /// Cancels the charges that were postponed.
    pub fn finish(mut self, progress: Progress) -> Result<(), Cancelled> {
        let network = &mut self.router.network;
        self.postponed.sort_unstable();
        self.postponed.dedup();
        self.postponed.retain(|&node| network.nodes[node].charge() != 0);
        if !self.postponed.is_empty() {
            corridor::enclose(network, &self.postponed, progress)?;
        }
        for node in self.postponed {
            self.router.route(node, usize::MAX);
            progress.report(1, 1)?;
        }
        Ok(())
    }
}
