//! The processes of a cluster, and what all but the master do.

use std::cell::Cell;
use std::sync::mpsc::channel;
use std::thread;
use std::time::{Duration, Instant};

use pellicle_deconv::tiles::Job;
use pellicle_runtime::{Error, Progress, threads};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Worker;
use crate::messages::{Command, Link, Message, decode, encode};
use crate::worker::require_memory_for;

/// MPI's own waits spin, and would take a core from the workers.
pub(crate) const POLL: Duration = Duration::from_millis(1);
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(2);
/// A rank that is silent for this long is lost.
pub(crate) const SILENCE: Duration = Duration::from_secs(60);

/// This process among the others. When the master's is dropped, all that still wait for a job leave.
pub struct Ranks {
    pub(crate) link: Box<dyn Link>,
    has_started: Cell<bool>,
}

impl Ranks {
    /// Joins those that `mpirun` started. A process can do so once.
    pub fn join() -> Result<Self, Error> {
        #[cfg(feature = "mpi")]
        return Ok(Self {
            link: Box::new(crate::mpi::World::join()?),
            has_started: Cell::new(false),
        });
        #[cfg(not(feature = "mpi"))]
        Err(Error::backend(
            "this pellicle was built without MPI: install openmpi-bin, libopenmpi-dev and \
             libclang-dev, and build it with `--features mpi`",
        ))
    }

    /// This process's rank; the master's is 0.
    pub fn own(&self) -> usize {
        self.link.rank()
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.link.size()
    }

    /// This process's part of the cores that it shares with other ranks, at least one.
    pub fn share_of_cores(&self) -> usize {
        self.link.share_of_cores()
    }

    /// How many ranks share this process's host, itself included.
    pub fn on_this_host(&self) -> usize {
        self.link.on_this_host()
    }

    pub(crate) fn command(&self, rank: usize, command: &Command) {
        let started = Instant::now();
        self.link.send(rank, &encode(command), &mut || started.elapsed() < SILENCE);
    }

    /// On the master: gives every rank the `spec`. A [`Master`](super::Master) must then run.
    pub fn announce(&self, spec: &impl Serialize) -> Result<(), Error> {
        if self.has_started.replace(true) {
            return Err(Error::input("a cluster runs one job: start another with mpirun"));
        }
        (1..self.count()).for_each(|rank| self.command(rank, &Command::Start));
        self.link.broadcast(&mut encode(spec));
        Ok(())
    }

    /// On the others: what the master gave [`Self::announce`], or `None` if it has no job. Either
    /// [`Self::serve`] or [`Self::decline`] must follow.
    pub fn await_job<T: DeserializeOwned>(&self, progress: Progress) -> Result<Option<T>, Error> {
        let wait = || loop {
            progress.report(0, 1)?;
            match self.link.receive().map(|(_, bytes)| decode(&bytes)).transpose()? {
                None => thread::sleep(POLL),
                Some(Command::Start) => {
                    let mut bytes = Vec::new();
                    self.link.broadcast(&mut bytes);
                    return decode(&bytes).map(Some);
                }
                Some(_) => return Ok(None),
            }
        };
        wait().inspect_err(|_| self.link.abandon())
    }

    /// Tells the master why this rank cannot work, which ends the job.
    pub fn decline(&self, why: Error) {
        self.link.send(0, &encode(&Message::Left(Some(why))), &mut || true);
    }

    /// Runs `worker` for the master, to whom its failures go. This fails only if it is cancelled or
    /// cut off.
    pub fn serve(&self, job: &Job, worker: Worker, progress: Progress) -> Result<(), Error> {
        let relayed = thread::scope(|scope| {
            let ((to_worker, commands), (tell, messages)) = (channel(), channel());
            let work =
                move || worker.serve(job, commands, &|message| drop(tell.send(message)), &|_| ());
            let started =
                require_memory_for(&[worker], job).and_then(|()| threads::spawn(scope, work));
            if let Err(why) = started {
                self.decline(why);
                return Ok(());
            }
            // Commands are received even during a send, since the master may be in one of its own.
            let forward_commands = || -> Result<(), Error> {
                progress.report(0, 1)?;
                while let Some((_, bytes)) = self.link.receive() {
                    drop(to_worker.send(decode(&bytes)?));
                }
                Ok(())
            };
            let mut last_word = Instant::now();
            loop {
                forward_commands()?;
                let heartbeat = (last_word.elapsed() > HEARTBEAT).then_some(Message::Alive);
                if let Some(message) = messages.recv_timeout(POLL).ok().or(heartbeat) {
                    self.link.send(0, &encode(&message), &mut || forward_commands().is_ok());
                    if matches!(message, Message::Left(_)) {
                        return Ok(());
                    }
                    last_word = Instant::now();
                }
            }
        });
        relayed.inspect_err(|_| self.link.abandon())
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        if thread::panicking() {
            self.link.abandon();
        } else if self.own() == 0 && !self.has_started.get() {
            (1..self.count()).for_each(|rank| self.command(rank, &Command::Stop));
        }
    }
}
