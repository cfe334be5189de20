mod explore;
mod front;
mod generate;
mod plot;
mod synth;

use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pellicle_runtime::options::Given;
use pellicle_synth::{Candidate, Method, PARTS, Part, Workload};

use crate::console::{Console, Failure};

#[derive(Subcommand)]
pub enum Command {
    /// Choose a core's size for an FPGA, from a modelled Pareto front of area against frame rate
    #[command(subcommand)]
    Explore(explore::Core),
    /// Write a core as Verilog, with testbenches, constraints and a FuseSoC core
    #[command(subcommand)]
    Generate(generate::Core),
    /// Synthesise a generated core with Yosys, and for an ECP5 also place and route it with nextpnr
    Synth(synth::Arguments),
}

fn part_parser() -> impl TypedValueParser<Value = Part> {
    PossibleValuesParser::new(PARTS.map(|part| part.name))
        .map(|name| Part::named(&name).expect("clap has checked the name"))
}

/// For the relaxation core, the frames are square and get one plain sweep.
fn candidate(core: &pellicle_calls::Core) -> Candidate {
    match core {
        pellicle_calls::Core::Transform(core) => Candidate::Transform(core.into(), core.into()),
        pellicle_calls::Core::Conv(core) => Candidate::Conv(core.into(), core.into()),
        pellicle_calls::Core::Relax(core) => {
            let workload = Workload { height: core.max_width, method: Method::Plain, sweeps: 1 };
            Candidate::Relax(core.into(), workload)
        }
        pellicle_calls::Core::Unwrap(core) => Candidate::Unwrap(core.into()),
    }
}

pub fn run(command: Command, given: &Given, console: &Console) -> Result<(), Failure> {
    match command {
        Command::Explore(core) => explore::run(&core, given, console),
        Command::Generate(core) => generate::run(&core, given, console),
        Command::Synth(arguments) => synth::run(&arguments, console),
    }
}
