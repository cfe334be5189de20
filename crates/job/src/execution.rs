//! Where and how a job runs: the options that every job takes.

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;

use pellicle_runtime::options::{Kind, Spec, option};
use pellicle_runtime::{Isa, choice, options};

choice! {
    /// The implementation that runs a job. If you name one that is unavailable, the job fails and does not fall back to
    /// another.
    #[derive(Default)]
    Backend {
        /// [`Self::Cuda`] if there is a GPU and the job is long enough, and otherwise [`Self::Cpu`]. The GPU must first
        /// pass a small self-test. If it fails then or later, the CPU takes over.
        #[default]
        Auto = "auto",
        /// The plain reference implementation, on one thread.
        Reference = "reference",
        /// The optimised implementation, on all CPU cores and with vector instructions.
        Cpu = "cpu",
        /// An NVIDIA GPU.
        Cuda = "cuda",
        /// A generated hardware core, in a simulator.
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
        /// Only the instructions that every CPU of this architecture has.
        Portable = "portable",
    }
}

choice! {
    /// The simulator that runs a core.
    #[derive(Default)]
    Simulator {
        /// Verilator, on the generated Verilog.
        #[default]
        Verilator = "verilator",
        /// `rust_hdl`'s own simulator, on the kernels that the Verilog is written from.
        Native = "native",
    }
}

options! {
    /// The core that [`Backend::Rtl`] generates and simulates.
    #[derive(Clone, Copy, Debug)]
    pub struct RtlOptions: Default {
        /// What runs the core: Verilator, on its Verilog, or the simulator of rust_hdl.
        pub simulator: Simulator = Simulator::Verilator => option(),
        /// The strip height, which is the number of rows that are summed at once. By default it is 16, or N if
        /// that is less.
        pub rows: Option<usize> = None => option().shown_as("H"),
        /// The samples in each beat of the streams. By default it is a whole row for the DPRT, and 1 for
        /// unwrapping.
        pub lanes: Option<usize> = None => option().shown_as("L"),
        /// The width of a pixel. By default it is the whole bytes that the image needs.
        pub bits: Option<usize> = None => option().shown_as("B"),
        /// The side of the core's tiles, which is a prime. By default it is 31, or less if the job fits.
        pub n: Option<usize> = None => option(),
        /// The directions that are convolved at once. By default it is 1.
        pub convolvers: Option<usize> = None => option().shown_as("J"),
        /// The sweeps in one pass through the core. By default it is 4.
        pub stages: Option<usize> = None => option().shown_as("K"),
        /// The widest frame that the core takes. By default it is 1024, or the next power of two that holds
        /// the image.
        pub max_width: Option<usize> = None => option().shown_as("W"),
    }
}

options! {
    /// Where and how a job runs. Start from the default and set what you need.
    #[derive(Clone, Copy)]
    pub struct Execution<'a>: Default {
        /// What does the work.
        pub backend: Backend = Backend::Auto => option(),
        /// The number of threads. By default all cores are used.
        pub threads: Option<usize> = None => option(),
        /// The vector instructions of the CPU backend. By default they are the widest that the CPU has.
        pub instructions: Option<Instructions> = None
            => option().shown_as("SET").only_if("backend", &["cpu", "auto"]),
        /// The number of the GPU, as the doctor command lists them.
        pub device: usize = 0 => option().only_if("backend", &["cuda", "auto"]),
        /// A VCD file for the waveform of every signal of the core. It ends at 1 GiB.
        pub trace: Option<&'a Path> = None
            => option().kind(Kind::OutputPath).shown_as("F.vcd").only_if("backend", &["rtl"]),
        /// The core, if the backend is [`Backend::Rtl`].
        pub rtl: RtlOptions = RtlOptions::default() => { group for_rtl },
        /// Is called often, on any thread, with the fraction that is done. It cancels the job by returning
        /// [`ControlFlow::Break`].
        pub progress: Option<&'a (dyn Fn(f64) -> ControlFlow<()> + Sync)> = None => { skip },
    }
}

fn for_rtl(spec: Spec) -> Spec {
    spec.under("Options of the rtl backend").only_if("backend", &["rtl"])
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

impl From<Isa> for Instructions {
    fn from(isa: Isa) -> Self {
        isa.name().parse().expect("every `Isa` has its variant")
    }
}
