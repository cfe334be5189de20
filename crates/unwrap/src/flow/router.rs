//! Runs the searches that cancel the charges of some rows.

use super::node::SINK;
use super::search::{Network, Scratch, Search};

pub struct Router<'a> {
    pub network: Network<'a>,
    scratch: Scratch,
}

impl<'a> Router<'a> {
    pub fn new(network: Network<'a>) -> Self {
        Self { network, scratch: Scratch::new() }
    }

    /// Cancels the charge of a node, as far as each search stays within these rows and `budget` nodes. Returns
    /// the number of nodes that were settled.
    pub fn route(&mut self, node: usize, budget: usize) -> usize {
        let (source, mut work) = (node - self.network.start, 0);
        loop {
            let charge = self.network.nodes[source].charge();
            let (sent, size) = match charge {
                0 => break,
                1.. => self.search::<1>(source, charge.unsigned_abs(), budget),
                _ => self.search::<-1>(source, charge.unsigned_abs(), budget),
            };
            work += size;
            if sent == 0 {
                break;
            }
            self.network.nodes[source].set_charge(charge.wrapping_sub(sent));
        }
        work
    }

    /// Sends up to `units` charges along one tree of shortest paths. Returns their sum, and the tree's size.
    fn search<const SIGN: i32>(&mut self, source: usize, units: u8, budget: usize) -> (i8, usize) {
        let mut search = Search::<SIGN>::new(&mut self.network, &mut self.scratch, source);
        let mut sent = 0;
        while let Some(target) = search.next_target(budget) {
            while sent < units && search.node(target).absorbs(SIGN) {
                if sent > 0 && !search.is_open(target) {
                    break;
                }
                search.augment(target);
                sent += 1;
            }
            // The sinks are all one node, whose potential no search may change.
            let end = search.node(target);
            if sent == units || end.charge() == SINK || end.absorbs(SIGN) {
                break;
            }
        }
        ((SIGN * i32::from(sent)) as i8, search.size())
    }
}
