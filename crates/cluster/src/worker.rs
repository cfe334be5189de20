//! A thread that computes the tiles that it is given.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use pellicle_deconv::richardson_lucy::{Backend, Footprint};
use pellicle_deconv::tiles::{Job, Storage, TaskInput, checksum};
use pellicle_runtime::{
    Error, ErrorKind, Isa, Progress, catch_out_of_memory, message, require_memory, threads,
};
use rayon::ThreadPool;

use crate::messages::{Command, Message, Profile, TileRecord};

/// One tile at a time, on a GPU or on some threads.
#[derive(Clone, Copy)]
pub struct Worker<'a> {
    /// What computes.
    pub backend: Backend<'a>,
    /// The number of CPU threads, which is at least one.
    pub threads: usize,
    /// `None` if it cannot reach the master's files.
    pub storage: Option<&'a dyn Storage>,
    /// What takes over if its GPU fails. With `None`, that ends the job.
    pub fallback: Option<Fallback>,
    /// Why a GPU that was meant for this work is not used.
    pub gpu_failure: Option<&'a pellicle_runtime::Message>,
}

/// The CPU, in place of a GPU.
#[derive(Clone, Copy)]
pub struct Fallback {
    /// Its vector instructions.
    pub isa: Isa,
    /// The number of threads, which is at least one.
    pub threads: usize,
}

impl Worker<'_> {
    pub(crate) fn profile(&self) -> Profile {
        let gpu = match self.backend {
            Backend::Cuda(gpu) => Some(gpu.description()),
            _ => None,
        };
        Profile {
            gpu: gpu.map(|gpu| gpu.name.clone()),
            is_emulated: gpu.is_some_and(|gpu| gpu.is_emulated),
            threads: self.threads,
            has_storage: self.storage.is_some(),
            gpu_failure: self.gpu_failure.cloned(),
        }
    }

    /// Works until it is stopped or fails. `advance` receives the fraction of the tile that is done.
    pub(crate) fn serve(
        self,
        job: &Job,
        commands: Receiver<Command>,
        tell: &(dyn Fn(Message) + Sync),
        advance: &(dyn Fn(f64) + Sync),
    ) {
        let serve = || {
            let pool = threads::pool(Some(self.threads))?;
            tell(Message::Hello(self.profile()));
            WorkerLoop { worker: self, job, commands: Mutex::new(commands), tell, advance }
                .run(&pool)
        };
        // The others would wait for ever for a worker that left in silence.
        let outcome = catch_unwind(AssertUnwindSafe(serve))
            .unwrap_or_else(|_| Err(Error::backend("a worker panicked: please report this")));
        tell(Message::Left(outcome.err()));
    }
}

/// Refuses a job unless these workers of one process have the memory for a tile each.
pub(crate) fn require_memory_for(workers: &[Worker], job: &Job) -> Result<(), Error> {
    let footprint = |worker: &Worker| match worker.backend {
        Backend::Reference => Footprint::Reference,
        _ => Footprint::Threads(worker.threads),
    };
    let bytes: f64 = workers.iter().map(|worker| job.tile_bytes(footprint(worker))).sum();
    require_memory(bytes as usize).map_err(|why| {
        Error::memory(message!(why, "; a smaller ", [memory], " gives smaller tiles"))
    })
}

/// The tile on which a GPU failed, for the CPU to take over.
struct Handover {
    why: Error,
    command: Command,
    fallback: Fallback,
}

/// A worker at work.
struct WorkerLoop<'a> {
    worker: Worker<'a>,
    job: &'a Job,
    commands: Mutex<Receiver<Command>>,
    tell: &'a (dyn Fn(Message) + Sync),
    advance: &'a (dyn Fn(f64) + Sync),
}

impl WorkerLoop<'_> {
    fn wait(&self) -> Command {
        self.commands.lock().unwrap_or_else(PoisonError::into_inner).recv().unwrap_or(Command::Stop)
    }

    fn waiting(&self) -> Option<Command> {
        match self.commands.lock().unwrap_or_else(PoisonError::into_inner).try_recv() {
            Ok(command) => Some(command),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Command::Stop),
        }
    }

    /// All tiles run in one call on the pool, and so on one of its threads. The allocator keeps freed
    /// memory for each thread, so tiles that went round them would take several times their budget.
    fn run(mut self, pool: &ThreadPool) -> Result<(), Error> {
        let Some(Handover { why, command, fallback }) = pool.install(|| self.tiles(self.wait()))?
        else {
            return Ok(());
        };
        let Fallback { isa, threads } = fallback;
        self.worker = Worker { backend: Backend::Cpu(isa), threads, fallback: None, ..self.worker };
        let gpu_failure = Some(why.into());
        (self.tell)(Message::Hello(Profile { gpu_failure, ..self.worker.profile() }));
        threads::pool(Some(threads))?.install(|| self.tiles(command)).map(drop)
    }

    /// Computes tiles from this command on, until it is stopped or its GPU fails.
    fn tiles(&self, mut command: Command) -> Result<Option<Handover>, Error> {
        while let Command::Compute { tile, input } = command {
            let spare = self.worker.fallback.and_then(|_| input.clone());
            match (catch_out_of_memory(|| self.tile(tile, input)), self.worker.fallback) {
                (Ok(Some(message)), _) => (self.tell)(message),
                (Ok(None), _) => break,
                // A file would fail the CPU too. Any other error may be the GPU's, such as a tile too large.
                (Err(why), Some(fallback))
                    if !matches!(why.kind(), ErrorKind::File | ErrorKind::Cancelled) =>
                {
                    let command = Command::Compute { tile, input: spare };
                    return Ok(Some(Handover { why, command, fallback }));
                }
                (Err(why), _) => return Err(why),
            }
            command = self.wait();
        }
        Ok(None)
    }

    /// Computes a tile and returns its last message about it, or `None` if it was stopped.
    fn tile(&self, tile: usize, sent: Option<TaskInput>) -> Result<Option<Message>, Error> {
        let (job, Worker { backend, storage, .. }) = (self.job, self.worker);
        let started = Instant::now();
        let mut input = match sent {
            Some(input) => input,
            None => job.read(tile, storage.expect("one that has none is sent its pixels"))?,
        };
        let (of_pixels, reading) = (checksum(0, &input.pixels), started.elapsed());
        let sample_counts = job.clean(tile, &mut input.pixels);

        let interruption = OnceLock::new();
        let callback = |share| {
            (self.advance)(share);
            let Some(command) = self.waiting() else { return ControlFlow::Continue(()) };
            let _ = interruption.set(command);
            ControlFlow::Break(())
        };
        let result = job.deconvolve(tile, input, backend, Progress::new(&callback));
        let verdict = match interruption.into_inner() {
            Some(command) => command,
            None if result.is_err() => return result.map(|_| None),
            None => {
                (self.tell)(Message::Computed);
                self.wait()
            }
        };
        match verdict {
            Command::Keep => {
                let (result, started) = (result?, Instant::now());
                let tile_record =
                    TileRecord { tile, checksum: checksum(of_pixels, &result), sample_counts };
                let result = match storage {
                    Some(storage) => job.write(tile, result, storage).map(|()| None)?,
                    None => Some(result),
                };
                let file_seconds = (reading + started.elapsed()).as_secs_f64();
                Ok(Some(Message::Written { tile_record, result, file_seconds }))
            }
            Command::Discard => Ok(Some(Message::Dropped)),
            _ => Ok(None),
        }
    }
}
