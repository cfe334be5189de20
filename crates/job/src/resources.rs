//! Turns what an [`Execution`] asks for into threads, vector instructions, a GPU or a simulator.

use pellicle_gpu::Gpu;
use pellicle_runtime::{Error, Isa, Progress, catch_out_of_memory, message, threads, within};
use pellicle_sim::Verilator;

use crate::{Backend, Execution, Instructions, Simulator};

const MAX_THREADS: usize = 1024;

/// What jobs need of an [`Execution`]. It is a trait so that it stays out of the public library.
pub trait Resources<'a> {
    /// Passes progress on to the caller's callback.
    fn reporter(&self) -> Progress<'a>;

    /// The vector instructions to use.
    fn isa(&self) -> Result<Isa, Error>;

    /// Refuses the backends that `job` does not have.
    fn refuse(&self, job: &str, lacking: &[Backend]) -> Result<(), Error>;

    /// Opens the GPU.
    fn gpu(&self) -> Result<Gpu, Error>;

    /// Whether that GPU is there, and is not the emulator.
    fn has_real_gpu(&self) -> bool;

    /// Finds the simulator.
    fn simulator(&self) -> Result<pellicle_sim::Simulator, Error>;

    /// Runs `job` on the threads that were asked for.
    fn install<T: Send>(&self, job: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error>;

    /// The threads that were asked for, or else those of the current pool, which this starts if need be.
    fn thread_count(&self) -> Result<usize, Error>;

    /// Refuses a number of threads that is out of range.
    fn check_threads(&self) -> Result<(), Error>;
}

impl<'a> Resources<'a> for Execution<'a> {
    fn reporter(&self) -> Progress<'a> {
        self.progress.map_or(Progress::none(), Progress::new)
    }

    fn isa(&self) -> Result<Isa, Error> {
        let Some(wanted) = self.instructions else { return Ok(Isa::best()) };
        let found = Isa::available().into_iter().find(|&isa| Instructions::from(isa) == wanted);
        found.ok_or_else(|| {
            Error::backend(message!("this CPU has no {wanted}: leave out ", [instructions]))
        })
    }

    fn refuse(&self, job: &str, lacking: &[Backend]) -> Result<(), Error> {
        let backend = self.backend;
        if lacking.contains(&backend) {
            let why = message!("{job} has no {backend} backend: use ", [backend = "cpu"]);
            return Err(Error::backend(why));
        }
        Ok(())
    }

    fn gpu(&self) -> Result<Gpu, Error> {
        Ok(Gpu::open(self.device)?)
    }

    fn has_real_gpu(&self) -> bool {
        pellicle_gpu::devices()
            .is_ok_and(|all| all.get(self.device).is_some_and(|gpu| !gpu.is_emulated))
    }

    fn simulator(&self) -> Result<pellicle_sim::Simulator, Error> {
        Ok(match self.rtl.simulator {
            Simulator::Native => pellicle_sim::Simulator::Native,
            Simulator::Verilator => pellicle_sim::Simulator::Verilator(Verilator::find()?),
        })
    }

    fn install<T: Send>(&self, job: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        let current = rayon::current_thread_index().map(|_| rayon::current_num_threads());
        catch_out_of_memory(|| match self.threads {
            Some(threads) if Some(threads) != current => thread_pool(threads)?.install(job),
            _ => self.thread_count().and_then(|_| job()),
        })
    }

    fn thread_count(&self) -> Result<usize, Error> {
        self.threads.map_or_else(threads::current_count, Ok)
    }

    fn check_threads(&self) -> Result<(), Error> {
        within("threads", self.threads.unwrap_or(1), 1..=MAX_THREADS)
    }
}

/// Starts a pool of so many threads.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Error> {
    within("threads", threads, 1..=MAX_THREADS)?;
    threads::pool(Some(threads))
}
