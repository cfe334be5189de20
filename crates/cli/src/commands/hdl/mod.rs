mod explore;
mod generate;
mod plot;
mod synth;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use pellicle_runtime::options::Given;
use pellicle_synth::{PARTS, Part};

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

#[derive(Args)]
struct Target {
    /// The FPGA
    #[arg(long, value_parser = part_parser())]
    part: Part,
    /// The clock frequency, in MHz
    #[arg(long, value_name = "F", default_value_t = 100.0)]
    mhz: f64,
}

fn part_parser() -> impl TypedValueParser<Value = Part> {
    PossibleValuesParser::new(PARTS.map(|part| part.name)).map(|name| {
        let named = PARTS.into_iter().find(|part| part.name.eq_ignore_ascii_case(&name));
        named.expect("clap has checked the name")
    })
}

pub fn run(command: Command, given: &Given, console: &Console) -> Result<(), Failure> {
    match command {
        Command::Explore(core) => explore::run(&core, given, console),
        Command::Generate(core) => generate::run(&core, given, console),
        Command::Synth(arguments) => synth::run(&arguments, console),
    }
}
