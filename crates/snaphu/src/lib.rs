//! A stand-in for the program SNAPHU: its command line, its configuration files and its raw files, around Pellicle's
//! own unwrapping. The grammar and the defaults are those of SNAPHU 2.0.7, by Chen and Zebker.
//!
//! Flags and lines of configuration all become [`Settings`], which `request` checks and `job` carries out.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod coherence;
mod costs;
mod files;
mod job;
mod labels;
mod outputs;
mod phase;
mod request;
mod settings;

use std::ffi::OsString;
use std::ops::ControlFlow;

use pellicle::{Error, ErrorKind};
use request::Request;
pub use settings::Settings;

const HELP: &str = include_str!("help.txt");
/// snaphu-py reads the version from the first line.
const GREETING: &str = concat!(
    "snaphu v2.0.7\nThis is Pellicle ",
    env!("CARGO_PKG_VERSION"),
    ", standing in for that version of SNAPHU."
);

/// Where the stand-in's lines go.
pub trait Terminal: Sync {
    /// For stdout.
    fn say(&self, line: &str);
    /// For stderr.
    fn complain(&self, line: &str);
    /// It is told the share that is done, and can stop the job.
    fn progress(&self, share: f64) -> ControlFlow<()>;
}

/// Why a run failed.
enum Failure {
    Job(Error),
    /// SNAPHU's own words, which clients match.
    Verbatim(&'static str),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Job(error)
    }
}

/// Runs SNAPHU's arguments, and gives its exit status: 0, or 1 for any failure and for help.
pub fn run(arguments: &[OsString], terminal: &dyn Terminal) -> u8 {
    terminal.say(GREETING);
    let settings = Settings::of_arguments(arguments);
    if arguments.is_empty() || settings.wants_help {
        terminal.say(HELP);
        return 1;
    }
    // Some clients ignore the exit status, so no old result may outlast a run that fails or is killed.
    let removed = outputs::remove_old(&settings);
    let outcome = Request::new(&settings).and_then(|request| {
        removed?;
        job::run(&request, terminal)
    });
    match outcome {
        Ok(()) => return 0,
        Err(Failure::Verbatim(words)) => terminal.complain(words),
        Err(Failure::Job(error)) if error.kind() == ErrorKind::Cancelled => {
            terminal.complain("ERROR: interrupted");
        }
        // MiaplPy knows a failure only by this word.
        Err(Failure::Job(error)) => terminal.complain(&format!("ERROR: {error}")),
    }
    1
}
