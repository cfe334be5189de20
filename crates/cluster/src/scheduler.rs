//! Which worker gets which tile. It has no clock and sends nothing, so a simulation can drive it.
//!
//! Tiles go first come, first served, the largest first. Two rules keep a slow worker from holding up
//! the end. It gets no tile if faster ones would finish all that are left before it finished that one:
//! the paper's rule, with speeds measured as the job runs. And once none are left, an idle worker
//! also takes a tile that it would finish before its holder; the first to finish writes it.

use std::collections::VecDeque;

/// The weight of a worker's last tile in its estimated speed.
const RECENT: f64 = 0.5;

/// See the module.
pub struct Scheduler {
    /// The tiles that have not started, each with its cost.
    pending: VecDeque<(usize, f64)>,
    unfinished: usize,
    workers: Vec<Worker>,
}

struct Worker {
    /// Those of one team share their cores, so that none gains by doing another's tile.
    team: usize,
    /// Seconds for each unit of cost.
    pace: Option<f64>,
    work: Option<Work>,
}

#[derive(Clone, Copy)]
struct Work {
    tile: usize,
    cost: f64,
    since: f64,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Computing,
    Writing,
    Overtaken,
}

impl Worker {
    /// When it should be idle. One that is late is expected to be as late again.
    fn free_at(&self, now: f64) -> f64 {
        match (self.work, self.pace) {
            (None, _) => now,
            (Some(work), Some(pace)) => now + (work.since + work.cost * pace - now).abs(),
            (Some(_), None) => f64::INFINITY,
        }
    }

    fn computing(&self) -> Option<Work> {
        self.work.filter(|work| work.stage == Stage::Computing)
    }
}

impl Scheduler {
    /// For tiles with their costs, and the team of each worker. Put the workers that are likely to
    /// be fastest first, since they get the first tiles.
    pub fn new(mut tiles: Vec<(usize, f64)>, teams: impl IntoIterator<Item = usize>) -> Self {
        tiles.sort_by(|a, b| b.1.total_cmp(&a.1));
        let workers =
            teams.into_iter().map(|team| Worker { team, pace: None, work: None }).collect();
        Self { unfinished: tiles.len(), pending: tiles.into(), workers }
    }

    /// Whether every tile has been written.
    pub(crate) fn is_done(&self) -> bool {
        self.unfinished == 0
    }

    /// Pairs of a worker and the tile that it is to start. Call it after each event, and now and then.
    pub fn assign(&mut self, now: f64) -> Vec<(usize, usize)> {
        let pace = |worker: &Worker| worker.pace.unwrap_or(f64::INFINITY);
        let mut idle =
            Vec::from_iter((0..self.workers.len()).filter(|&at| self.workers[at].work.is_none()));
        idle.sort_by(|&a, &b| pace(&self.workers[a]).total_cmp(&pace(&self.workers[b])));
        let mut started = Vec::new();
        for worker in idle {
            let next = match self.pending.front() {
                Some(&(_, cost)) if self.would_be_last(worker, cost, now) => None,
                Some(_) => self.pending.pop_front(),
                None => self.straggler_tile(worker, now),
            };
            // What is no use for this one to start is none for a slower one.
            let Some((tile, cost)) = next else { break };
            self.workers[worker].work =
                Some(Work { tile, cost, since: now, stage: Stage::Computing });
            started.push((worker, tile));
        }
        started
    }

    fn would_be_last(&self, worker: usize, cost: f64, now: f64) -> bool {
        let Some(own) = self.workers[worker].pace else { return false };
        let finished_by_then = |other: &Worker| match other.pace {
            Some(pace) if pace < own => {
                ((now + cost * own - other.free_at(now)) / (cost * pace)) as usize
            }
            _ => 0,
        };
        self.workers.iter().map(finished_by_then).fold(0, usize::saturating_add)
            >= self.pending.len()
    }

    /// Of the tiles that `worker` would finish before all who hold them, the one that is due last.
    fn straggler_tile(&self, worker: usize, now: f64) -> Option<(usize, f64)> {
        let (team, pace) = (self.workers[worker].team, self.workers[worker].pace?);
        let holding = |other: &Worker| {
            Some((other.computing()?, if other.team == team { now } else { other.free_at(now) }))
        };
        let mut held = Vec::from_iter(self.workers.iter().filter_map(holding));
        held.sort_by(|a, b| a.0.tile.cmp(&b.0.tile).then(a.1.total_cmp(&b.1)));
        held.dedup_by_key(|(work, _)| work.tile);
        let late = held.into_iter().filter(|(work, due)| *due > now + work.cost * pace);
        late.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(work, _)| (work.tile, work.cost))
    }

    /// A worker has a result. If it is the first, it is to write it, and this gives the workers that
    /// are to drop theirs.
    pub fn computed(&mut self, worker: usize) -> Option<Vec<usize>> {
        let tile = self.workers[worker].computing()?.tile;
        let mut overtaken = Vec::new();
        for (other, Worker { work, .. }) in self.workers.iter_mut().enumerate() {
            if let Some(work) = work.as_mut().filter(|work| work.tile == tile) {
                work.stage = if other == worker { Stage::Writing } else { Stage::Overtaken };
                overtaken.extend((other != worker).then_some(other));
            }
        }
        Some(overtaken)
    }

    /// A worker has written its tile, or dropped it.
    pub fn release(&mut self, worker: usize, now: f64) {
        let Worker { pace, work, .. } = &mut self.workers[worker];
        if let Some(work) = work.take().filter(|work| work.stage == Stage::Writing) {
            let last = (now - work.since) / work.cost;
            *pace = Some(pace.map_or(last, |pace| pace + RECENT * (last - pace)));
            self.unfinished -= 1;
        }
    }
}
