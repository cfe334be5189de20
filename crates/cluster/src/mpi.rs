//! The link over MPI. Only the thread that joined calls it.

use std::cell::Cell;

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::point_to_point::MatchedReceiveVec;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};
use pellicle_runtime::{Error, cores};

use crate::messages::Link;

/// MPI counts in `int`, so more goes in pieces. A tag says whether another follows.
const PIECE: usize = 1 << 30;
const LAST: i32 = 0;
const MORE: i32 = 1;

pub struct World {
    world: SimpleCommunicator,
    share_of_cores: usize,
    on_this_host: usize,
    /// Dropping it waits for all ranks.
    universe: Cell<Option<Universe>>,
}

impl World {
    pub fn join() -> Result<Self, Error> {
        let (universe, _) =
            mpi::initialize_with_threading(Threading::Funneled).ok_or_else(|| {
                Error::backend("MPI has been started before: a process can join one cluster")
            })?;
        let world = universe.world();
        let host = world.split_shared(0);
        let (share_of_cores, on_this_host) = (share_of_cores(&host), host.size() as usize);
        drop(host);
        Ok(Self { world, share_of_cores, on_this_host, universe: Cell::new(Some(universe)) })
    }
}

/// A launcher may bind a rank to a core, to a socket, or not at all, so each core is shared out alone.
fn share_of_cores(host: &SimpleCommunicator) -> usize {
    let (own, mut highest) = (cores(), 0);
    host.all_reduce_into(own.last().unwrap_or(&0), &mut highest, SystemOperation::max());
    let is_own = Vec::from_iter((0..=highest).map(|core| u32::from(own.contains(&core))));
    let mut users = is_own.clone();
    host.all_reduce_into(&is_own[..], &mut users[..], SystemOperation::sum());
    let share: f64 = own.iter().map(|&core| f64::from(users[core]).recip()).sum();
    // A container's quota may be less than its cores.
    let quota =
        std::thread::available_parallelism().map_or(1, usize::from) as f64 / own.len() as f64;
    ((share * quota.min(1.0) + 1e-6) as usize).max(1)
}

impl Link for World {
    fn rank(&self) -> usize {
        self.world.rank() as usize
    }

    fn size(&self) -> usize {
        self.world.size() as usize
    }

    fn share_of_cores(&self) -> usize {
        self.share_of_cores
    }

    fn on_this_host(&self) -> usize {
        self.on_this_host
    }

    fn send(&self, rank: usize, bytes: &[u8], meanwhile: &mut dyn FnMut() -> bool) {
        let (to, pieces) = (self.world.process_at_rank(rank as i32), bytes.len().div_ceil(PIECE));
        for (index, piece) in bytes.chunks(PIECE).enumerate() {
            mpi::request::scope(|scope| {
                let tag = if index + 1 == pieces { LAST } else { MORE };
                let mut request = to.immediate_send_with_tag(scope, piece, tag);
                while let Err(unfinished) = request.test() {
                    request = unfinished;
                    if !meanwhile() {
                        self.world.abort(1);
                    }
                    std::thread::yield_now();
                }
            });
        }
    }

    fn receive(&self) -> Option<(usize, Vec<u8>)> {
        let (mut bytes, mut status) = self
            .world
            .any_process()
            .immediate_matched_probe()
            .map(MatchedReceiveVec::matched_receive_vec)?;
        let sender = status.source_rank();
        while status.tag() == MORE {
            let piece: Vec<u8>;
            (piece, status) = self.world.process_at_rank(sender).receive_vec();
            bytes.extend(piece);
        }
        Some((sender as usize, bytes))
    }

    fn broadcast(&self, bytes: &mut Vec<u8>) {
        let (master, mut length) = (self.world.process_at_rank(0), bytes.len());
        master.broadcast_into(&mut length);
        bytes.resize(length, 0);
        bytes.chunks_mut(PIECE).for_each(|piece| master.broadcast_into(piece));
    }

    fn abandon(&self) {
        std::mem::forget(self.universe.take());
    }
}
