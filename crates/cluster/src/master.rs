//! Runs a job: starts this process's workers, and passes between all workers and the scheduler.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;
use std::thread;
use std::time::Instant;

use pellicle_deconv::tiles::{Job, Storage};
use pellicle_runtime::{Error, Progress, threads};

use crate::messages::{Command, Message, Profile, TileRecord};
use crate::transport::Transport;
use crate::worker::require_memory_for;
use crate::{Ranks, Scheduler, Worker};

/// What one worker did.
#[derive(Clone, Debug)]
pub struct WorkerStats {
    /// The rank of its process.
    pub rank: usize,
    /// Its device and its capabilities.
    pub profile: Profile,
    /// The number of tiles that it wrote.
    pub tiles: usize,
    /// The time that it spent reading and writing them.
    pub file_seconds: f64,
}

/// A job that is ready to run.
pub struct Master<'a> {
    /// The job that the ranks have been sent.
    pub job: &'a Job,
    /// The storage, for the ranks that cannot reach it themselves.
    pub storage: &'a dyn Storage,
    /// The workers of this process.
    pub workers: Vec<Worker<'a>>,
    /// The other processes, which have a worker each.
    pub ranks: Option<&'a Ranks>,
    /// Whether this process has the memory to pass pixels to ranks while its own workers compute.
    pub has_room_to_relay: bool,
    /// Is told of each tile once it has been written.
    pub record: &'a mut dyn FnMut(TileRecord) -> Result<(), Error>,
}

struct Run<'a, 'm> {
    master: Master<'m>,
    transport: Transport<'m>,
    /// The statistics of each worker, once it has sent `Hello`.
    worker_stats: Vec<Option<WorkerStats>>,
    /// The fraction that each local worker has done of its tile, as the bits of an `f64`.
    advances: &'a [AtomicU64],
    written: usize,
}

/// What the scheduler must hear of a worker.
enum Event {
    Computed,
    Idle,
}

impl Master<'_> {
    /// Computes and writes these tasks, whose numbers rise. All workers have left when it returns.
    pub fn run(self, tiles: Vec<usize>, progress: Progress) -> Result<Vec<WorkerStats>, Error> {
        let advances = Vec::from_iter(self.workers.iter().map(|_| AtomicU64::new(0)));
        thread::scope(|scope| {
            let ((to_master, inbox), mut outboxes) = (channel(), Vec::new());
            let mut started = Ok(());
            for (index, (&worker, done)) in self.workers.iter().zip(&advances).enumerate() {
                let ((outbox, commands), to_master, job) = (channel(), to_master.clone(), self.job);
                let tell = move |message| drop(to_master.send((index, message)));
                let advance = |share: f64| done.store(share.to_bits(), Ordering::Relaxed);
                started =
                    threads::spawn(scope, move || worker.serve(job, commands, &tell, &advance));
                if started.is_err() {
                    break;
                }
                outboxes.push(outbox);
            }
            let transport = Transport::new(outboxes, inbox, self.ranks);
            let worker_stats = transport.present().map(|_| None).collect();
            let mut run =
                Run { master: self, transport, worker_stats, advances: &advances, written: 0 };
            let outcome = started.and_then(|()| run.work(tiles, progress));
            outcome.and(run.stop_workers())?;
            Ok(run.worker_stats.into_iter().flatten().collect())
        })
    }
}

impl Run<'_, '_> {
    fn work(&mut self, tiles: Vec<usize>, progress: Progress) -> Result<(), Error> {
        while self.worker_stats.iter().any(Option::is_none) {
            progress.report(0, 1)?;
            self.listen()?;
        }
        // Only now, since the workers' threads have taken theirs.
        require_memory_for(&self.master.workers, self.master.job)?;
        let job = self.master.job;
        for stage in tiles.chunk_by(|&first, &second| !job.waits(first, second)) {
            self.work_on(stage, tiles.len(), progress)?;
        }
        Ok(())
    }

    /// Does tiles that do not depend on each other, out of `total`.
    fn work_on(&mut self, tiles: &[usize], total: usize, progress: Progress) -> Result<(), Error> {
        let (job, workers_by_speed) = (self.master.job, self.workers_by_speed());
        // A process's workers on the CPU share its cores; one on a GPU shares nothing.
        let team = |&worker: &usize| match self.profile(worker).gpu {
            Some(_) => self.worker_stats.len() + 1 + worker,
            None => self.transport.rank_of(worker),
        };
        let costs = tiles.iter().map(|&tile| (tile, job.cost(tile))).collect();
        let (mut scheduler, started) =
            (Scheduler::new(costs, workers_by_speed.iter().map(team)), Instant::now());
        // A worker that has been overtaken must be idle before the next stage.
        let mut busy = 0;
        while !scheduler.is_done() || busy > 0 && self.written < total {
            for (place, tile) in scheduler.assign(started.elapsed().as_secs_f64()) {
                let is_sent = !self.profile(workers_by_speed[place]).has_storage;
                let input = is_sent.then(|| job.read(tile, self.master.storage)).transpose()?;
                self.transport.send(workers_by_speed[place], Command::Compute { tile, input });
                busy += 1;
            }
            let begun =
                self.advances.iter().map(|done| f64::from_bits(done.load(Ordering::Relaxed)));
            let thousandths = (self.written as f64 + begun.sum::<f64>()) * 1e3;
            progress.report(thousandths as usize, total * 1000)?;

            let Some((worker, event)) = self.listen()? else { continue };
            let place = workers_by_speed
                .iter()
                .position(|&listed| listed == worker)
                .expect("it had a tile");
            match event {
                Event::Idle => {
                    scheduler.release(place, started.elapsed().as_secs_f64());
                    busy -= 1;
                }
                Event::Computed => {
                    let Some(overtaken) = scheduler.computed(place) else { continue };
                    self.transport.send(worker, Command::Keep);
                    for place in overtaken {
                        self.transport.send(workers_by_speed[place], Command::Discard);
                    }
                }
            }
        }
        Ok(())
    }

    fn profile(&self, worker: usize) -> &Profile {
        &self.worker_stats[worker].as_ref().expect("it has said hello").profile
    }

    /// The workers that get tiles, those that are likely to be fastest first.
    fn workers_by_speed(&self) -> Vec<usize> {
        let all = 0..self.worker_stats.len();
        let relays = all.clone().any(|worker| !self.profile(worker).has_storage);
        let first = if relays && !self.master.has_room_to_relay { self.advances.len() } else { 0 };
        let mut workers_by_speed = Vec::from_iter(first..all.end);
        let strength = |profile: &Profile| (profile.gpu.is_some(), profile.threads);
        workers_by_speed.sort_by_key(|&worker| Reverse(strength(self.profile(worker))));
        workers_by_speed
    }

    /// Waits briefly for a message, and deals with it.
    fn listen(&mut self) -> Result<Option<(usize, Event)>, Error> {
        let Some((worker, message)) = self.transport.receive()? else { return Ok(None) };
        let rank = self.transport.rank_of(worker);
        match message {
            Message::Alive | Message::Left(None) => return Ok(None),
            Message::Left(Some(why)) => return Err(on_rank(why, rank)),
            Message::Hello(profile) => {
                match &mut self.worker_stats[worker] {
                    Some(share) => share.profile = profile,
                    new => *new = Some(WorkerStats { rank, profile, tiles: 0, file_seconds: 0.0 }),
                }
                return Ok(None);
            }
            Message::Computed => return Ok(Some((worker, Event::Computed))),
            Message::Dropped => {}
            Message::Written { tile_record, result, file_seconds } => {
                let share = self.worker_stats[worker].as_mut().expect("it has said hello");
                share.tiles += 1;
                share.file_seconds += file_seconds;
                if let Some(result) = result {
                    self.master.job.write(tile_record.tile, result, self.master.storage)?;
                }
                self.written += 1;
                (self.master.record)(tile_record)?;
            }
        }
        self.advances.get(worker).inspect(|done| done.store(0, Ordering::Relaxed));
        Ok(Some((worker, Event::Idle)))
    }

    /// Stops all workers and joins them. Tiles that they write meanwhile are still recorded.
    fn stop_workers(&mut self) -> Result<(), Error> {
        self.transport.present().for_each(|worker| self.transport.send(worker, Command::Stop));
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
