//! The `pellicle` command: arguments in, one library call, report out. It is a library so that the
//! Python package can carry it.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod batch;
mod commands;
mod console;
pub mod flags;
mod job;
mod memory;
mod outputs;
mod report;
mod signals;

use std::ffi::OsString;

use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};
use console::{Console, Failure};
pub use memory::Allocator;

/// Imaging algorithms from the formula to the chip.
#[derive(Parser)]
#[command(name = "pellicle", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the report as one JSON object
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// The discrete periodic Radon transform, and exact convolution
    #[command(subcommand)]
    Dprt(commands::dprt::Command),
    /// Unwrap phase: radar interferograms, holograms, fringes
    Unwrap(commands::unwrap::Arguments),
    /// Unwrap a network of radar pairs jointly, and find the displacement and the velocity
    Network(commands::network::Arguments),
    /// Stand in for SNAPHU, with its command line, configuration and files
    Snaphu(commands::snaphu::Arguments),
    /// Quadrature microscopy: from four cameras to unwrapped phase
    Oqm(commands::oqm::Arguments),
    /// Radar: from two complex images to an interferogram, unwrapped phase and displacement
    Insar(commands::insar::Arguments),
    /// Richardson-Lucy deconvolution of images and stacks
    Deconvolve(commands::deconvolve::Arguments),
    /// Compute a microscope's point spread function
    Psf(commands::psf::Arguments),
    /// Multispectral scenes: reflectance, composites, indices and temperature
    #[command(subcommand)]
    Spectral(commands::spectral::Command),
    /// Look at scenes, images and stacks in a browser
    View(commands::view::Arguments),
    /// Generate, size and synthesise cores for FPGAs
    #[command(subcommand)]
    Hdl(commands::hdl::Command),
    /// Write example inputs to try a job on
    Example(commands::example::Arguments),
    /// Run every backend on this machine, and compare the results
    #[command(subcommand)]
    Verify(commands::verify::Command),
    /// Measure the speed of each backend
    Bench(commands::bench::Arguments),
    /// Say what is installed, what is missing, and how to get it
    Doctor,
    /// Print a shell completion script
    Completions(commands::manuals::Completions),
    /// Print the man page, or write one for each command
    Man(commands::manuals::Man),
}

/// In every command, a choice may be in any case, and a negative number is a value and not a flag.
fn lenient(command: clap::Command) -> clap::Command {
    let of_values = |arg: Arg| match arg.get_action().takes_values() {
        true => arg.ignore_case(true).allow_negative_numbers(true),
        false => arg,
    };
    command.mut_args(of_values).mut_subcommands(lenient)
}

/// The description of every command and flag.
pub fn command() -> clap::Command {
    lenient(flags::add(Arguments::command(), &[], &|_| true))
}

/// Runs a command line, whose first word is the program, and gives its exit status. It takes over Ctrl-C,
/// and on bad usage or a failed allocation it ends the process.
///
/// `launcher` is the words that start the command, if this process's executable alone does not.
pub fn run(line: impl IntoIterator<Item = OsString>, launcher: &[OsString]) -> u8 {
    signals::fill_closed_streams();
    memory::arm();
    let line: Vec<OsString> = line.into_iter().collect();
    if let Some(words) = commands::snaphu::words_of(&line) {
        return commands::snaphu::run(words, launcher);
    }
    // Making the flags of every command would add a millisecond to each run.
    let is_named = |name: &str| line.iter().any(|word| word == name);
    let matches = lenient(flags::add(Arguments::command(), &[], &is_named)).get_matches_from(&line);
    let given = &flags::given(&matches);
    let Arguments { command, json } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|why| why.exit());
    let console = Console::new(json);
    // Libraries that use rayon's global pool would panic if they could not start it.
    if let Err(why) = pellicle_runtime::threads::current_count() {
        return console.finish(Err(why.into()));
    }
    if let Err(failure) = outputs::check_compression(&matches, given) {
        return console.finish(Err(failure));
    }
    let outcome: Result<(), Failure> = match command {
        Command::Dprt(command) => commands::dprt::run(command, given, &console),
        Command::Unwrap(arguments) => commands::unwrap::run(&arguments, given, &console),
        Command::Network(arguments) => commands::network::run(&arguments, given, &console),
        Command::Snaphu(_) => Err(Failure::Usage("snaphu prints no JSON: leave out --json".into())),
        Command::Oqm(arguments) => commands::oqm::run(&arguments, given, &console),
        Command::Insar(arguments) => commands::insar::run(&arguments, given, &console),
        Command::Deconvolve(arguments) => commands::deconvolve::run(&arguments, given, &console),
        Command::Psf(arguments) => commands::psf::run(&arguments, given, &console),
        Command::Spectral(command) => commands::spectral::run(command, given, &console),
        Command::View(arguments) => commands::view::run(&arguments, given, &console),
        Command::Hdl(command) => commands::hdl::run(command, given, &console),
        Command::Example(arguments) => commands::example::run(&arguments, &console),
        Command::Verify(command) => commands::verify::run(command, given, &console),
        Command::Bench(arguments) => commands::bench::run(arguments, &console),
        Command::Doctor => commands::doctor::run(&console),
        Command::Completions(arguments) => arguments.run(self::command(), &console),
        Command::Man(arguments) => arguments.run(self::command(), &console),
    };
    console.finish(outcome)
}
