//! Runs a job: starts this process's workers, and passes between all workers and the scheduler.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;
use std::thread;
use std::time::Instant;

use pellicle_deconv::tiles::{Job, Storage};
use pellicle_runtime::{Error, Progress, threads};

use crate::messages::{Message, Order, Profile, Receipt};
use crate::transport::Transport;
use crate::worker::require_memory_for;
use crate::{Ranks, Scheduler, Worker};

/// What one worker did.
#[derive(Clone, Debug)]
pub struct Share {
    /// Its process.
    pub rank: usize,
    /// What it is.
    pub profile: Profile,
    /// Those that it wrote.
    pub tiles: usize,
    /// In reading and writing them.
    pub file_seconds: f64,
}

/// A job that is ready to run.
pub struct Master<'a> {
    /// What the ranks have been briefed on.
    pub job: &'a Job,
    /// For the ranks that cannot reach it.
    pub storage: &'a dyn Storage,
    /// Those of this process.
    pub workers: Vec<Worker<'a>>,
    /// The other processes, which have a worker each.
    pub ranks: Option<&'a Ranks>,
    /// Whether this process has the memory to pass pixels to ranks while its own workers compute.
    pub has_room_to_relay: bool,
    /// Is told of each tile once it has been written.
    pub record: &'a mut dyn FnMut(Receipt) -> Result<(), Error>,
}

struct Run<'a, 'm> {
    master: Master<'m>,
    transport: Transport<'m>,
    /// Of each worker, once it has said hello.
    shares: Vec<Option<Share>>,
    /// The share that each local worker has done of its tile, as the bits of an `f64`.
    advances: &'a [AtomicU64],
    written: usize,
}

/// What the scheduler must hear of a worker.
enum Event {
    Computed,
    Idle,
}

impl Master<'_> {
    /// Computes and writes these tiles. All workers have left when it returns.
    pub fn run(self, tiles: Vec<usize>, progress: Progress) -> Result<Vec<Share>, Error> {
        let advances = Vec::from_iter(self.workers.iter().map(|_| AtomicU64::new(0)));
        thread::scope(|scope| {
            let ((to_master, inbox), mut outboxes) = (channel(), Vec::new());
            let mut started = Ok(());
            for (index, (&worker, done)) in self.workers.iter().zip(&advances).enumerate() {
                let ((outbox, orders), to_master, job) = (channel(), to_master.clone(), self.job);
                let tell = move |message| drop(to_master.send((index, message)));
                let advance = |share: f64| done.store(share.to_bits(), Ordering::Relaxed);
                started = threads::spawn(scope, move || worker.serve(job, orders, &tell, &advance));
                if started.is_err() {
                    break;
                }
                outboxes.push(outbox);
            }
            let transport = Transport::new(outboxes, inbox, self.ranks);
            let shares = transport.present().map(|_| None).collect();
            let mut run = Run { master: self, transport, shares, advances: &advances, written: 0 };
            let outcome = started.and_then(|()| run.work(tiles, progress));
            outcome.and(run.dismiss())?;
            Ok(run.shares.into_iter().flatten().collect())
        })
    }
}

impl Run<'_, '_> {
    fn work(&mut self, tiles: Vec<usize>, progress: Progress) -> Result<(), Error> {
        while self.shares.iter().any(Option::is_none) {
            progress.report(0, 1)?;
            self.listen()?;
        }
        // Only now, since the workers' threads have taken theirs.
        require_memory_for(&self.master.workers, self.master.job)?;
        let (job, total, roster) = (self.master.job, tiles.len(), self.roster());
        // A process's workers on the CPU share its cores; one on a GPU shares nothing.
        let team = |&worker: &usize| match self.profile(worker).gpu {
            Some(_) => self.shares.len() + 1 + worker,
            None => self.transport.rank_of(worker),
        };
        let costs = tiles.into_iter().map(|tile| (tile, job.cost(tile))).collect();
        let (mut scheduler, started) =
            (Scheduler::new(costs, roster.iter().map(team)), Instant::now());
        while !scheduler.is_done() {
            for (place, tile) in scheduler.assign(started.elapsed().as_secs_f64()) {
                let is_sent = !self.profile(roster[place]).has_storage;
                let pixels = is_sent.then(|| job.read(tile, self.master.storage)).transpose()?;
                self.transport.send(roster[place], Order::Compute { tile, pixels });
            }
            let begun =
                self.advances.iter().map(|done| f64::from_bits(done.load(Ordering::Relaxed)));
            let thousandths = (self.written as f64 + begun.sum::<f64>()) * 1e3;
            progress.report(thousandths as usize, total * 1000)?;

            let Some((worker, event)) = self.listen()? else { continue };
            let place = roster.iter().position(|&listed| listed == worker).expect("it had a tile");
            match event {
                Event::Idle => scheduler.release(place, started.elapsed().as_secs_f64()),
                Event::Computed => {
                    let Some(overtaken) = scheduler.computed(place) else { continue };
                    self.transport.send(worker, Order::Keep);
                    for place in overtaken {
                        self.transport.send(roster[place], Order::Discard);
                    }
                }
            }
        }
        Ok(())
    }

    fn profile(&self, worker: usize) -> &Profile {
        &self.shares[worker].as_ref().expect("it has said hello").profile
    }

    /// The workers that get tiles, those that are likely to be fastest first.
    fn roster(&self) -> Vec<usize> {
        let all = 0..self.shares.len();
        let relays = all.clone().any(|worker| !self.profile(worker).has_storage);
        let first = if relays && !self.master.has_room_to_relay { self.advances.len() } else { 0 };
        let mut roster = Vec::from_iter(first..all.end);
        let strength = |profile: &Profile| (profile.gpu.is_some(), profile.threads);
        roster.sort_by_key(|&worker| Reverse(strength(self.profile(worker))));
        roster
    }

    /// Waits briefly for a message, and deals with it.
    fn listen(&mut self) -> Result<Option<(usize, Event)>, Error> {
        let Some((worker, message)) = self.transport.receive()? else { return Ok(None) };
        let rank = self.transport.rank_of(worker);
        match message {
            Message::Alive | Message::Left(None) => return Ok(None),
            Message::Left(Some(why)) => return Err(on_rank(why, rank)),
            Message::Hello(profile) => {
                match &mut self.shares[worker] {
                    Some(share) => share.profile = profile,
                    new => *new = Some(Share { rank, profile, tiles: 0, file_seconds: 0.0 }),
                }
                return Ok(None);
            }
            Message::Computed => return Ok(Some((worker, Event::Computed))),
            Message::Dropped => {}
            Message::Written { receipt, result, file_seconds } => {
                let share = self.shares[worker].as_mut().expect("it has said hello");
                share.tiles += 1;
                share.file_seconds += file_seconds;
                if let Some(result) = result {
                    self.master.storage.write(&self.master.job.core(receipt.tile), result)?;
                }
                self.written += 1;
                (self.master.record)(receipt)?;
            }
        }
        self.advances.get(worker).inspect(|done| done.store(0, Ordering::Relaxed));
        Ok(Some((worker, Event::Idle)))
    }

    /// Stops all workers and waits for them. Tiles that they write meanwhile are still recorded.
    fn dismiss(&mut self) -> Result<(), Error> {
        self.transport.present().for_each(|worker| self.transport.send(worker, Order::Stop));
        let mut outcome = Ok(());
        while self.transport.present().next().is_some() {
            outcome = outcome.and(self.listen().map(drop));
        }
        outcome
    }
}

fn on_rank(error: Error, rank: usize) -> Error {
    if rank == 0 {
        error
    } else {
        Error::new(error.kind(), pellicle_runtime::message!("rank {rank}: ", error))
    }
}
