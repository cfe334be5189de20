//! The master's line to every worker, in this process or in another.

use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use pellicle_runtime::Error;

use crate::Ranks;
use crate::messages::{Command, Message, decode};
use crate::rank::{POLL, SILENCE};

/// With no ranks, every message wakes the master, and this only paces the progress.
const TICK: Duration = Duration::from_millis(20);

/// Workers are numbered: first those of this process, and then one for each other rank.
pub struct Transport<'a> {
    outboxes: Vec<Sender<Command>>,
    inbox: Receiver<(usize, Message)>,
    ranks: Option<&'a Ranks>,
    /// The time spent listening in vain. A clock would also count a job's suspension as silence.
    waited: Duration,
    /// What `waited` was at each worker's last message; `None` once it has left.
    last_heard: Vec<Option<Duration>>,
}

impl<'a> Transport<'a> {
    pub fn new(
        outboxes: Vec<Sender<Command>>,
        inbox: Receiver<(usize, Message)>,
        ranks: Option<&'a Ranks>,
    ) -> Self {
        let workers = outboxes.len() + ranks.map_or(0, |ranks| ranks.count() - 1);
        Self {
            outboxes,
            inbox,
            ranks,
            waited: Duration::ZERO,
            last_heard: vec![Some(Duration::ZERO); workers],
        }
    }

    /// The workers that have not left.
    pub fn present(&self) -> impl Iterator<Item = usize> {
        (0..self.last_heard.len()).filter(|&worker| self.last_heard[worker].is_some())
    }

    pub fn rank_of(&self, worker: usize) -> usize {
        (worker + 1).saturating_sub(self.outboxes.len())
    }

    pub fn send(&self, worker: usize, command: Command) {
        match self.outboxes.get(worker) {
            // One that has failed takes no more, and says why.
            Some(outbox) => drop(outbox.send(command)),
            None => self.ranks.expect("it is a rank's").command(self.rank_of(worker), &command),
        }
    }

    /// Waits briefly for a message, and gives it with its sender. Once a rank is lost, the others
    /// count as having left.
    pub fn receive(&mut self) -> Result<Option<(usize, Message)>, Error> {
        let received = match self.ranks {
            None => self.inbox.recv_timeout(TICK).ok(),
            Some(ranks) => self.poll(ranks).inspect_err(|_| {
                ranks.link.abandon();
                self.last_heard[self.outboxes.len()..].fill(None);
            })?,
        };
        if let Some((worker, message)) = &received {
            let last_heard = &mut self.last_heard[*worker];
            *last_heard =
                last_heard.and(Some(self.waited)).filter(|_| !matches!(message, Message::Left(_)));
        }
        Ok(received)
    }

    fn poll(&mut self, ranks: &Ranks) -> Result<Option<(usize, Message)>, Error> {
        if let Ok(local) = self.inbox.try_recv() {
            return Ok(Some(local));
        }
        let first_remote = self.outboxes.len();
        if self.present().any(|worker| worker >= first_remote)
            && let Some((rank, bytes)) = ranks.link.receive()
        {
            return Ok(Some((first_remote + rank - 1, decode(&bytes)?)));
        }
        let is_silent =
            |heard: &Option<Duration>| heard.is_some_and(|heard| self.waited > heard + SILENCE);
        if let Some(index) = self.last_heard[first_remote..].iter().position(is_silent) {
            let (rank, seconds) = (index + 1, SILENCE.as_secs());
            return Err(Error::backend(format!(
                "rank {rank} has not answered for {seconds} s: check its host"
            )));
        }
        Ok(self.inbox.recv_timeout(POLL).inspect_err(|_| self.waited += POLL).ok())
    }
}
