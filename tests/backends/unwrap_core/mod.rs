//! The core that unwraps whole frames, against its model and against known truths.

mod framing;
mod memory;
mod scenario;
mod timing;
mod truths;

use pellicle_hdl::unwrap::{Config, FrameStore, Input, Parameters};
use pellicle_hdl::verilog::{self, File};
use pellicle_runtime::Progress;
use pellicle_sim::Harness;

use crate::support::verilator;

// Each core is built once, so the tests share a few. Between them they have every remainder of a
// side by a block, and every kind of input and of store.

const PLAIN: Parameters = Parameters::new(44, 22);
const CAMERA: Parameters = Parameters {
    quality: true,
    frame_store: FrameStore::Axi { axi_bits: Some(16), axi_base: 0x4000_0f00 },
    video: true,
    ..Parameters::new(61, 45)
};
const IQ: Parameters =
    Parameters { bits: 16, input: Input::Iq, video: true, ..Parameters::new(7, 300) };
const FOUR_STEP: Parameters = Parameters {
    bits: 10,
    quality: true,
    input: Input::FourStep,
    frame_store: FrameStore::AXI,
    ..Parameters::new(34, 7)
};

fn config(core: Parameters) -> Config {
    Config::new(core).unwrap()
}

fn verilog_of(core: Parameters) -> Vec<File> {
    verilog::write(&config(core).build(), "core").unwrap()
}

fn start(core: Parameters, seed: u64) -> Harness {
    verilator().start_unwrap(&config(core), &verilog_of(core), seed, Progress::none()).unwrap()
}
