//! Each job by its name, with its options. The command takes its flags from this list of [`JOBS`]. Python, C and
//! MATLAB also run their jobs through [`call`], with arrays by name and options as JSON.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod cores;
mod deconvolution;
mod interferometry;
mod jobs;
mod network;
mod request;
mod spectral;
pub mod spelling;
mod threads;
mod transform;

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

pub use cores::Core;
pub use jobs::{JOBS, Job};
use pellicle::{Error, ErrorKind, Execution, Raster, Spelling};
use pellicle_runtime::options::Options;
use pellicle_runtime::with;
use request::Request;

/// What a job gives.
pub struct Answer {
    /// The results by name, with the main one first.
    pub arrays: Vec<(&'static str, Raster<'static>)>,
    /// The job's report, with the keys that the command prints.
    pub report: serde_json::Value,
}

/// Why a job gave no answer.
#[derive(Debug)]
pub struct Failure {
    /// What a caller may want to tell apart.
    pub kind: ErrorKind,
    /// The cause and the remedy, in the caller's spelling.
    pub message: String,
}

impl Failure {
    /// The arrays or the options do not suit the job.
    pub fn input(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Input, message: message.into() }
    }
}

/// Runs a job. `options` is a JSON object, in which a null is an option that is not given. Messages name options
/// as `spelling` does. `should_stop` is asked often, on this thread.
///
/// # Errors
/// The job's own; or there is no such job, array or option.
pub fn call(
    job: &str,
    arrays: Vec<(String, Raster)>,
    options: &str,
    spelling: Spelling,
    should_stop: &mut dyn FnMut() -> bool,
) -> Result<Answer, Failure> {
    let job = Job::named(job).ok_or_else(|| Failure::input(format!("there is no job {job:?}")))?;
    let answer =
        Request::new(job, arrays, options, spelling).and_then(|request| run(request, should_stop));
    answer.map_err(|error| Failure { kind: error.kind(), message: error.message().spell(spelling) })
}

fn run(request: Request, should_stop: &mut dyn FnMut() -> bool) -> Result<Answer, Error> {
    let job = request.job;
    let trace = request.given.path("trace").map(std::path::Path::to_owned);
    let execution = if job.computes() {
        Execution::default().with(&request.given)?
    } else {
        Execution::default()
    };
    threads::run(execution.threads, should_stop, |is_stopped| {
        let progress = |_| {
            if is_stopped.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        (job.run)(request, &with!(execution, trace: trace.as_deref(), progress: Some(&progress)))
    })
}
