//! Streams frames through Pellicle's cores: their Verilog under Verilator, or their kernels in
//! `rust_hdl`'s own simulator.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod dprt;
mod lite;
mod memory;
mod native;
mod pins;
mod relax;
mod stream;
mod unwrap;
mod verilator;
mod waveform;

pub use dprt::{CoreOptions, SimulatedDprt};
pub use memory::MemoryBehaviour;
use native::Native;
use pellicle_hdl::package::Design;
pub use pellicle_runtime::Error;
use pellicle_runtime::Progress;
pub use relax::{SimulatedRelax, Work};
use stream::Frames;
pub use stream::{Harness, Record, Traffic};
pub use unwrap::SimulatedUnwrap;
pub use verilator::{Model, Verilator};
pub use waveform::Waveform;

const TOP: &str = "core";

/// What runs a core.
#[derive(Clone, Debug)]
pub enum Simulator {
    /// The generated Verilog.
    Verilator(Verilator),
    /// The kernels themselves; needs no tool and no build.
    Native,
}

impl Simulator {
    /// A core fresh from one clock of reset. Under Verilator its state before that is random.
    pub fn start(
        &self,
        design: &dyn Design,
        seed: u64,
        progress: Progress,
    ) -> Result<Harness, Error> {
        self.run(design.build(), Frames::of(design), seed, None, progress)
    }

    /// The same for a relaxation core, which then waits to be [configured](Harness::configure).
    pub fn start_relax(
        &self,
        config: &pellicle_hdl::relax::Config,
        seed: u64,
        progress: Progress,
    ) -> Result<Harness, Error> {
        self.run(config.build(), Frames::of_relax(config, (1, 1)), seed, None, progress)
    }

    /// The same for an unwrapping core, with a memory if it needs one.
    pub fn start_unwrap(
        &self,
        config: &pellicle_hdl::unwrap::Config,
        seed: u64,
        progress: Progress,
    ) -> Result<Harness, Error> {
        self.run(config.build(), Frames::of_unwrap(config), seed, None, progress)
    }

    fn run(
        &self,
        core: impl native::Top + 'static,
        frames: Frames,
        seed: u64,
        waveform: Option<&Waveform>,
        progress: Progress,
    ) -> Result<Harness, Error> {
        let waveform = waveform.and_then(Waveform::claim);
        match self {
            Self::Verilator(verilator) => {
                let files = pellicle_hdl::verilog::write(&core, TOP)?;
                verilator.harness(frames, &files, seed, waveform, progress)
            }
            Self::Native => Ok(Harness::new(Box::new(Native::new(core, waveform)), frames, seed)),
        }
    }
}

/// The core violated the protocol of one of its ports, so many clock cycles after the start of the run.
fn protocol_error(clock: u64, fault: &str) -> Error {
    Error::backend(format!("the core misbehaved at clock {clock}: {fault}"))
}
