//! Each job by its name, with arrays by name and options as JSON. Python, C and MATLAB all come through
//! here, and so have the same options.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod cores;
mod deconvolution;
mod interferometry;
mod request;
mod spectral;
mod threads;
mod transform;
mod wording;

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use pellicle::{ErrorKind, Execution, Raster, Report};
use request::Request;
use serde_json::{Value, json};
use wording::with_option_names;

/// What a job gives.
pub struct Answer {
    /// By name, the main one first.
    pub arrays: Vec<(&'static str, Raster<'static>)>,
    /// `backend`, `compute_seconds`, `notes`, `warnings`, and what the job adds.
    pub report: Value,
}

/// Why a job gave no answer.
#[derive(Debug)]
pub struct Failure {
    /// What a caller may want to tell apart.
    pub kind: ErrorKind,
    /// The cause and the way out.
    pub message: String,
}

impl Failure {
    /// The arrays or the options are not fit for the job.
    pub fn input(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Input, message: message.into() }
    }
}

impl From<pellicle::Error> for Failure {
    fn from(error: pellicle::Error) -> Self {
        Self { kind: error.kind(), message: with_option_names(&error.to_string()) }
    }
}

impl From<pellicle_runtime::Error> for Failure {
    fn from(error: pellicle_runtime::Error) -> Self {
        pellicle::Error::from(error).into()
    }
}

impl Answer {
    /// Of those arrays that there are.
    fn new(
        arrays: impl IntoIterator<Item = (&'static str, Option<Raster<'static>>)>,
        report: &Report,
    ) -> Self {
        let lines =
            |lines: &[String]| Vec::from_iter(lines.iter().map(|line| with_option_names(line)));
        Self {
            arrays: arrays.into_iter().filter_map(|(name, array)| Some((name, array?))).collect(),
            report: json!({
                "backend": report.backend.to_string(),
                "compute_seconds": report.compute_seconds,
                "notes": lines(&report.notes),
                "warnings": lines(&report.warnings),
            }),
        }
    }
}

impl From<pellicle::Outcome> for Answer {
    fn from(outcome: pellicle::Outcome) -> Self {
        Self::new([("result", Some(outcome.raster))], &outcome.report)
    }
}

/// `options` is a JSON object; a null is an option that is not given. `should_stop` is asked often, on this thread.
///
/// # Errors
/// The job's own; or there is no such job, array or option.
pub fn call(
    job: &str,
    arrays: Vec<(String, Raster)>,
    options: &str,
    should_stop: &mut dyn FnMut() -> bool,
) -> Result<Answer, Failure> {
    let job: fn(Request, &Execution) -> Result<Answer, Failure> = match job {
        "dprt" => transform::forward,
        "idprt" => transform::inverse,
        "convolve" => transform::convolve,
        "unwrap" => interferometry::unwrap,
        "oqm" => interferometry::oqm,
        "insar" => interferometry::insar,
        "deconvolve" => deconvolution::deconvolve,
        "psf" => deconvolution::psf,
        "spectral" => spectral::compute,
        "generate" => cores::generate,
        _ => return Err(Failure::input(format!("there is no job {job:?}"))),
    };
    let mut request = Request::new(arrays, options)?;
    let mut execution = Execution::default();
    request.choose("backend", &mut execution.backend)?;
    set!(request, execution, threads, device);
    let mut core = request.nested("core")?;
    core.choose("simulator", &mut execution.rtl.simulator)?;
    set!(core, execution.rtl, rows, lanes, bits, n, convolvers, stages, max_width);
    core.finish()?;
    threads::run(execution.threads, should_stop, |is_stopped| {
        let progress = |_| match is_stopped.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let mut execution = execution;
        execution.progress = Some(&progress);
        job(request, &execution)
    })
}

/// `set!(request, options, a, b)` gives each field the option of its name, if that is there.
macro_rules! set {
    ($request:ident, $target:expr, $($field:ident),+) => {
        $(if let Some(value) = $request.take(stringify!($field))? {
            $target.$field = value;
        })+
    };
}
use set;
