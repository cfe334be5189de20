//! Numbered jobs, such as the files of a batch, on the threads of this process and on the ranks of MPI.
//!
//! Every process knows the same jobs, so only their numbers and their reports are sent. A *slot* is a thread that
//! runs one job at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use pellicle_raster::Replacement;
use pellicle_runtime::{Error, Progress, message, threads};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::messages::{decode, encode};
use crate::rank::{HEARTBEAT, POLL, SILENCE};
use crate::{Ranks, Scheduler};

/// With no ranks, every report wakes the master, and this only paces the progress.
const TICK: Duration = Duration::from_millis(20);

/// What one process can do.
pub struct Batch<'a, R> {
    /// How many jobs it runs at once.
    pub slots: usize,
    /// Runs the job of this number.
    pub work: &'a (dyn Fn(usize) -> R + Sync),
    /// What must be the same on every rank, for a number to mean the same job.
    pub fingerprint: u64,
}

/// The number and the cost of each.
type Jobs = Vec<(usize, f64)>;

/// From the master to a rank: a slot and its next job, or `None` once there are no more.
type Order = Option<(usize, usize)>;

/// To each slot of this process, and from all of them.
type Channels<R> = (Vec<Sender<usize>>, Receiver<News<R>>);

#[derive(Deserialize, Serialize)]
enum News<R> {
    Slots(usize),
    Done(usize, R),
    Alive,
    Left(Option<Error>),
}

impl<R: Serialize + DeserializeOwned + Send> Batch<'_, R> {
    /// Runs `jobs`, and passes each one's number and report to `done`. The ranks must see the
    /// master's own `folder`.
    pub fn lead(
        &self,
        jobs: Jobs,
        ranks: Option<(&Ranks, &Path)>,
        done: &mut dyn FnMut(usize, R),
        progress: Progress,
    ) -> Result<(), Error> {
        let mut jobs = Some(jobs);
        self.lead_in_stages(&mut || Ok(jobs.take()), ranks, done, progress)
    }

    /// The same for jobs that need the results of others. `next` gives the jobs of each stage, once those of the last
    /// are done.
    pub fn lead_in_stages(
        &self,
        next: &mut dyn FnMut() -> Result<Option<Jobs>, Error>,
        ranks: Option<(&Ranks, &Path)>,
        done: &mut dyn FnMut(usize, R),
        progress: Progress,
    ) -> Result<(), Error> {
        let announce = |(ranks, folder): (&Ranks, &Path)| {
            let token = Replacement::scratch_folder_in(folder).map_err(Error::writing(folder))?;
            // A relative path must lead to the same folder on every rank.
            let path = folder.join(token.path().file_name().unwrap_or_default());
            ranks.announce(&(path, self.fingerprint)).map(|()| token)
        };
        let _token = ranks.map(announce).transpose()?;
        thread::scope(|scope| {
            let ranks = ranks.map(|(ranks, _)| ranks);
            let heard = vec![Some(Duration::ZERO); ranks.map_or(0, |ranks| ranks.count() - 1)];
            let (outboxes, inbox) =
                self.start(scope).inspect_err(|_| ranks.iter().for_each(|it| it.link.abandon()))?;
            let mut master =
                Master { ranks, outboxes, inbox, heard, waited: Duration::ZERO, slots: Vec::new() };
            let outcome = master.work(next, done, progress);
            outcome.and(master.stop(done))
        })
    }

    /// On a rank other than the master: runs jobs until there are no more. Its own failures go to the master.
    pub fn serve(&self, ranks: &Ranks, progress: Progress) -> Result<(), Error> {
        let Some((token, fingerprint)) = ranks.await_job::<(PathBuf, u64)>(progress)? else {
            return Ok(());
        };
        let tell = |news: News<R>| {
            ranks.link.send(0, &encode(&news), &mut || progress.report(0, 1).is_ok())
        };
        let refusal = match () {
            () if fingerprint != self.fingerprint => {
                Some("its files differ from the master's: give every rank one command line")
            }
            () if !token.exists() => {
                Some("it does not see the master's folders: use a file system that all hosts share")
            }
            () => None,
        };
        let relayed = thread::scope(|scope| {
            refusal.map_or(Ok(()), |why| Err(Error::input(why)))?;
            let (mut outboxes, inbox) = self.start(scope)?;
            tell(News::Slots(self.slots));
            let mut last_word = Instant::now();
            loop {
                if let Some((_, bytes)) = ranks.link.receive() {
                    match decode::<Order>(&bytes)? {
                        Some((slot, job)) => drop(outboxes[slot].send(job)),
                        None => outboxes.clear(),
                    }
                }
                let news = match inbox.recv_timeout(POLL) {
                    Ok(News::Left(Some(why))) => return Err(why),
                    Ok(news) => news,
                    Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
                    Err(_) if last_word.elapsed() > HEARTBEAT => News::Alive,
                    Err(_) => continue,
                };
                tell(news);
                last_word = Instant::now();
            }
        });
        tell(News::Left(relayed.err()));
        Ok(())
    }

    /// Starts the slots. Each ends when its sender is dropped.
    fn start<'s>(&'s self, scope: &'s Scope<'s, '_>) -> Result<Channels<R>, Error> {
        let (tell, inbox) = channel();
        let start = |slot: usize| {
            let ((outbox, jobs), tell) = (channel(), tell.clone());
            threads::spawn(scope, move || {
                for job in jobs {
                    // The master would wait for ever for a slot that left in silence.
                    let report = catch_unwind(AssertUnwindSafe(|| (self.work)(job)));
                    let panicked = |_| {
                        News::Left(Some(Error::backend("a worker panicked: please report this")))
                    };
                    let _ =
                        tell.send(report.map_or_else(panicked, |report| News::Done(slot, report)));
                }
            })?;
            Ok(outbox)
        };
        Ok(((0..self.slots).map(start).collect::<Result<_, Error>>()?, inbox))
    }
}

struct Slot {
    rank: usize,
    number: usize,
    job: usize,
}

struct Master<'a, R> {
    ranks: Option<&'a Ranks>,
    outboxes: Vec<Sender<usize>>,
    inbox: Receiver<News<R>>,
    /// What `waited` was at the last message of each other rank; `None` once it has left.
    heard: Vec<Option<Duration>>,
    /// The time spent listening in vain. A clock would also count a job's suspension as silence.
    waited: Duration,
    slots: Vec<Slot>,
}

impl<R: DeserializeOwned> Master<'_, R> {
    fn work(
        &mut self,
        next: &mut dyn FnMut() -> Result<Option<Jobs>, Error>,
        done: &mut dyn FnMut(usize, R),
        progress: Progress,
    ) -> Result<(), Error> {
        self.add_slots(0, self.outboxes.len());
        while self.slots.iter().filter(|slot| slot.number == 0).count() <= self.heard.len() {
            progress.report(0, 1)?;
            self.listen(done)?;
        }
        // Every rank gets a job before any gets two. As one team, no two slots take the same job.
        self.slots.sort_by_key(|slot| (slot.number, slot.rank));
        while let Some(jobs) = next()? {
            self.stage(jobs, done, progress)?;
        }
        Ok(())
    }

    fn stage(
        &mut self,
        jobs: Jobs,
        done: &mut dyn FnMut(usize, R),
        progress: Progress,
    ) -> Result<(), Error> {
        let (mut scheduler, started) =
            (Scheduler::new(jobs, vec![0; self.slots.len()]), Instant::now());
        while !scheduler.is_done() {
            progress.report(0, 1)?;
            for (place, job) in scheduler.assign(started.elapsed().as_secs_f64()) {
                self.slots[place].job = job;
                match self.slots[place] {
                    Slot { rank: 0, number, .. } => drop(self.outboxes[number].send(job)),
                    Slot { rank, number, .. } => self.order(rank, Some((number, job))),
                }
            }
            if let Some(place) = self.listen(done)? {
                scheduler.computed(place);
                scheduler.release(place, started.elapsed().as_secs_f64());
            }
        }
        Ok(())
    }

    fn add_slots(&mut self, rank: usize, count: usize) {
        self.slots.extend((0..count).map(|number| Slot { rank, number, job: 0 }));
    }

    fn order(&self, rank: usize, order: Order) {
        let (link, started) = (&self.ranks.expect("it is a rank's").link, Instant::now());
        link.send(rank, &encode(&order), &mut || started.elapsed() < SILENCE);
    }

    /// Waits briefly for news, and deals with it. Returns the slot that has finished a job, if one has.
    fn listen(&mut self, done: &mut dyn FnMut(usize, R)) -> Result<Option<usize>, Error> {
        let Some((rank, news)) = self.receive()? else { return Ok(None) };
        if rank > 0 {
            self.heard[rank - 1] = (!matches!(news, News::Left(_))).then_some(self.waited);
        }
        match news {
            News::Slots(count) => self.add_slots(rank, count),
            News::Done(number, report) => {
                let place =
                    self.slots.iter().position(|slot| (slot.rank, slot.number) == (rank, number));
                done(self.slots[place.expect("it had a job")].job, report);
                return Ok(place);
            }
            News::Left(Some(why)) if rank > 0 => {
                return Err(Error::new(why.kind(), message!("rank {rank}: ", why)));
            }
            News::Left(Some(why)) => return Err(why),
            News::Alive | News::Left(None) => {}
        }
        Ok(None)
    }

    fn receive(&mut self) -> Result<Option<(usize, News<R>)>, Error> {
        let Some(ranks) = self.ranks else {
            return Ok(self.inbox.recv_timeout(TICK).ok().map(|news| (0, news)));
        };
        if let Ok(news) = self.inbox.try_recv() {
            return Ok(Some((0, news)));
        }
        let is_silent =
            |heard: &Option<Duration>| heard.is_some_and(|heard| self.waited > heard + SILENCE);
        let received = match (ranks.link.receive(), self.heard.iter().position(is_silent)) {
            (Some((rank, bytes)), _) => decode(&bytes).map(|news| Some((rank, news))),
            (None, Some(index)) => {
                let (rank, seconds) = (index + 1, SILENCE.as_secs());
                Err(Error::backend(format!(
                    "rank {rank} has not answered for {seconds} s: check its host"
                )))
            }
            (None, None) => {
                thread::sleep(POLL);
                self.waited += POLL;
                Ok(None)
            }
        };
        received.inspect_err(|_| {
            ranks.link.abandon();
            self.heard.fill(None);
        })
    }

    /// Waits for the jobs that have started, whose reports still count.
    fn stop(&mut self, done: &mut dyn FnMut(usize, R)) -> Result<(), Error> {
        self.outboxes.clear();
        let present = |heard: &[Option<Duration>]| {
            Vec::from_iter((1..=heard.len()).filter(|rank| heard[rank - 1].is_some()))
        };
        present(&self.heard).into_iter().for_each(|rank| self.order(rank, None));
        let mut outcome = Ok(());
        while !present(&self.heard).is_empty() {
            outcome = outcome.and(self.listen(done).map(drop));
        }
        for news in &self.inbox {
            if let News::Done(number, report) = news {
                let slot = self.slots.iter().find(|slot| (slot.rank, slot.number) == (0, number));
                done(slot.expect("it had a job").job, report);
            }
        }
        outcome
    }
}
