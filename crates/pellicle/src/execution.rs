//! Where and how a job runs: the options that every job takes.

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;

use pellicle_gpu::Gpu;
use pellicle_runtime::{Isa, Progress, catch_out_of_memory, threads};
use pellicle_sim::Verilator;

use crate::choice::choice;
use crate::error::within;
use crate::{Error, ErrorKind};

const MAX_THREADS: usize = 1024;

choice! {
    /// What does the work. One that is named and missing is an error, never a fallback.
    #[derive(Default)]
    Backend {
        /// [`Self::Cuda`] where there is a GPU and the job is long enough, else [`Self::Cpu`].
        /// The GPU must first pass a small trial, and if it fails, then or later, the CPU takes over.
        #[default]
        Auto = "auto",
        /// The formula, plainly, on one thread.
        Reference = "reference",
        /// All cores, with vector instructions.
        Cpu = "cpu",
        /// An NVIDIA GPU.
        Cuda = "cuda",
        /// A generated core, simulated.
        Rtl = "rtl",
    }
}

choice! {
    /// Vector instructions for [`Backend::Cpu`].
    Instructions {
        /// AVX-512.
        Avx512 = "avx512",
        /// AVX2.
        Avx2 = "avx2",
        /// What every processor of this architecture has.
        Portable = "portable",
    }
}

choice! {
    /// What runs a core.
    #[derive(Default)]
    Simulator {
        /// Verilator, on the generated Verilog.
        #[default]
        Verilator = "verilator",
        /// `rust_hdl`'s own simulator, on the kernels that the Verilog is written from.
        Native = "native",
    }
}

/// The core for [`Backend::Rtl`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RtlOptions {
    /// What runs it.
    pub simulator: Simulator,
    /// The DPRT's strip height; by default 16, or N if that is less.
    pub rows: Option<usize>,
    /// Samples a beat; by default a whole row for the DPRT, and 1 for unwrapping.
    pub lanes: Option<usize>,
    /// The width of the DPRT's pixel; by default the whole bytes that the image needs.
    pub bits: Option<usize>,
    /// The side of the core for a convolution, a prime; by default 31, or less if the job fits.
    pub n: Option<usize>,
    /// The directions that it convolves at once; 1 by default.
    pub convolvers: Option<usize>,
    /// Unwrapping's sweeps in one trip through the core; 4 by default.
    pub stages: Option<usize>,
    /// Unwrapping's widest frame; by default 1024, or the next power of two that holds the image.
    pub max_width: Option<usize>,
}

/// Where and how a job runs. Start from the default and set what you need.
///
/// ```
/// let mut execution = pellicle::Execution::default();
/// execution.backend = pellicle::Backend::Cpu;
/// execution.threads = Some(1);
/// ```
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Execution<'a> {
    /// What does the work.
    pub backend: Backend,
    /// By default rayon's current pool.
    pub threads: Option<usize>,
    /// By default the widest that the processor has.
    pub instructions: Option<Instructions>,
    /// The number of the GPU, if one is used; 0 by default.
    pub device: usize,
    /// The core, if the backend is one.
    pub rtl: RtlOptions,
    /// A file for the waveform of every signal of the core, as VCD. It ends at 1 GiB.
    pub trace: Option<&'a Path>,
    /// Gets the share done, from 0 to 1, often and on any thread; it breaks to cancel the job.
    pub progress: Option<&'a (dyn Fn(f64) -> ControlFlow<()> + Sync)>,
}

impl fmt::Debug for Execution<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Execution")
            .field("backend", &self.backend)
            .field("threads", &self.threads)
            .field("instructions", &self.instructions)
            .field("device", &self.device)
            .field("rtl", &self.rtl)
            .field("trace", &self.trace)
            .finish_non_exhaustive()
    }
}

impl Instructions {
    pub(crate) fn of(isa: Isa) -> Self {
        isa.name().parse().expect("every `Isa` has its variant")
    }
}

impl<'a> Execution<'a> {
    pub(crate) fn reporter(&self) -> Progress<'a> {
        self.progress.map_or(Progress::none(), Progress::new)
    }

    pub(crate) fn isa(&self) -> Result<Isa, Error> {
        let Some(wanted) = self.instructions else { return Ok(Isa::best()) };
        let found = Isa::available().into_iter().find(|&isa| Instructions::of(isa) == wanted);
        found.ok_or_else(|| {
            let why = format!("this processor has no {wanted}: leave out --instructions");
            Error::new(ErrorKind::Backend, why)
        })
    }

    /// Refuses the backends that `job` does not have.
    pub(crate) fn refuse(&self, job: &str, lacking: &[Backend]) -> Result<(), Error> {
        if !lacking.contains(&self.backend) {
            return Ok(());
        }
        let why = format!("{job} has no {} backend: use --backend cpu", self.backend);
        Err(Error::new(ErrorKind::Backend, why))
    }

    pub(crate) fn gpu(&self) -> Result<Gpu, Error> {
        Ok(Gpu::open(self.device)?)
    }

    /// Whether that GPU is there, and is not the emulator.
    pub(crate) fn has_real_gpu(&self) -> bool {
        pellicle_gpu::devices()
            .is_ok_and(|all| all.get(self.device).is_some_and(|gpu| !gpu.is_emulated))
    }

    pub(crate) fn simulator(&self) -> Result<pellicle_sim::Simulator, Error> {
        Ok(match self.rtl.simulator {
            Simulator::Native => pellicle_sim::Simulator::Native,
            Simulator::Verilator => pellicle_sim::Simulator::Verilator(
                Verilator::find().map_err(|why| Error::new(ErrorKind::Backend, why))?,
            ),
        })
    }

    /// Runs `job` on the threads asked for.
    pub(crate) fn install<T: Send>(
        &self,
        job: impl FnOnce() -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let current = rayon::current_thread_index().map(|_| rayon::current_num_threads());
        catch_out_of_memory(|| match self.threads {
            Some(threads) if Some(threads) != current => Self::pool(threads)?.install(job),
            _ => self.thread_count().and_then(|_| job()),
        })
    }

    /// Those asked for, or else those of the current pool, which this starts if need be.
    pub(crate) fn thread_count(&self) -> Result<usize, Error> {
        Ok(self.threads.map_or_else(threads::current_count, Ok)?)
    }

    pub(crate) fn check_threads(&self) -> Result<(), Error> {
        within("threads", self.threads.unwrap_or(1), 1..=MAX_THREADS)
    }

    pub(crate) fn pool(threads: usize) -> Result<rayon::ThreadPool, Error> {
        within("threads", threads, 1..=MAX_THREADS)?;
        Ok(threads::pool(Some(threads))?)
    }
}
