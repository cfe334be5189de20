//! Several inputs: side by side within the memory, on the ranks of MPI, and each only once.

use std::collections::BTreeMap;
use std::path::Path;

use pellicle::unwrap::{FileJob, Files, Method, memory_limit};
use pellicle::{Backend, Error};
use pellicle_cluster::{Batch, Ranks};
use pellicle_job::stamp::{self, Stamp};
use pellicle_job::{Resources, thread_pool};
use pellicle_raster::split_band;
use pellicle_runtime::{PROCESS_BYTES, Progress, catch_out_of_memory, with};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Arguments, Settings, Unwrapped, files, finish};
use crate::batch::{SharedMemory, ledger};
use crate::console::{Console, Failure};
use crate::memory::keep_within;

/// The stacks of a slot and of a thread of the pool, and the tiles that the second keeps.
const THREAD_BYTES: usize = 2 << 20;

#[derive(Deserialize, Serialize)]
enum Outcome {
    /// With the stamps of its causes and of its results.
    Written(Unwrapped, [Stamp; 2]),
    Skipped(Unwrapped),
    Failed(String),
    Interrupted,
}

pub fn run(
    arguments: &Arguments,
    plan: &[Files],
    prepare: &dyn Fn() -> Result<(), Failure>,
    mut settings: Settings,
    console: &Console,
) -> Result<(), Failure> {
    let ranks = arguments.mpi.then(Ranks::join).transpose()?;
    if let Some(ranks) = &ranks {
        settings.execution.threads.get_or_insert(ranks.share_of_cores());
        let share = memory_limit(&settings.options) / ranks.on_this_host();
        settings.options.memory.get_or_insert(share as u64);
    }
    let threads = settings.execution.thread_count()?;
    // A GPU or a simulated core has no memory to share.
    let is_on_cpu = match settings.execution.backend {
        Backend::Auto => settings.options.method != Method::Arm,
        backend => backend == Backend::Cpu,
    };
    let slots = if is_on_cpu { threads.min(plan.len()) } else { 1 };
    let pool = thread_pool(threads)?;
    let limit = memory_limit(&settings.options);
    keep_within(limit, threads);
    let memory = SharedMemory::new(limit.saturating_sub(PROCESS_BYTES + threads * THREAD_BYTES));
    let work = |index: usize| {
        let (files, progress) = (&plan[index], console.progress_among(plan.len()));
        let execution =
            with!(settings.execution, threads: Some(threads), progress: Some(&progress));
        let attempt = || {
            let job = pool.install(|| Settings { execution, ..settings }.open(files))?;
            let (causes, _share) = (causes(&job, files, settings), memory.take(job.bytes(threads)));
            let done = pool.install(|| finish(job, files, console))?;
            Ok(Outcome::Written(done, [causes, results(files)]))
        };
        match catch_out_of_memory(attempt) {
            Ok(outcome) => outcome,
            Err(Failure::Job(why) | Failure::Usage(why)) => Outcome::Failed(why),
            Err(Failure::Interrupted) => Outcome::Interrupted,
        }
    };
    let fingerprint = stamp::hash(format!("{plan:?}"));
    let (batch, watcher) = (Batch { slots, work: &work, fingerprint }, console.progress_among(1));
    let watcher = Progress::new(&watcher);
    if let Some(ranks) = ranks.as_ref().filter(|ranks| ranks.own() > 0) {
        return Ok(batch.serve(ranks, watcher)?);
    }

    prepare()?;
    let mut tally = Tally::new(plan, console);
    let mut jobs = Vec::new();
    for (index, files) in plan.iter().enumerate() {
        console.check_interrupt()?;
        let causes = || Some(causes(&settings.open(files).ok()?, files, settings));
        let earlier =
            (!arguments.restart).then(|| ledger::finished(&files.output, causes, results(files)));
        match earlier.flatten() {
            Some(done) => tally.add(index, Outcome::Skipped(done)),
            None => jobs.push((index, if ranks.is_some() { cost(files) } else { 1.0 })),
        }
    }
    let folder =
        plan.iter().filter_map(|files| files.output.parent()).find(|folder| folder.is_dir());
    let shared = ranks.as_ref().map(|ranks| (ranks, folder.unwrap_or(Path::new("."))));
    let led: Result<(), Error> =
        batch.lead(jobs, shared, &mut |index, outcome| tally.add(index, outcome), watcher);
    tally.conclude(led, settings.execution.backend)
}

/// The time is about linear in the size of the file.
fn cost(files: &Files) -> f64 {
    split_band(&files.input).0.metadata().map_or(0, |about| about.len()).max(1) as f64
}

/// The program, the options that affect the result, the inputs, and what their sidecars say of them.
fn causes(job: &FileJob, files: &Files, Settings { options, raw, execution }: Settings) -> Stamp {
    let (options, execution) = (with!(options, memory: None), with!(execution, threads: None));
    stamp::hash((
        stamp::of_program(),
        format!("{job:?}{options:?}{raw:?}{execution:?}"),
        stamp::of_files(files::inputs(files)),
    ))
}

fn results(files: &Files) -> Stamp {
    stamp::of_files(files::outputs(files).map(|(_, path)| path))
}

/// Remembers each outcome as it arrives, and tells them in the order of the inputs.
struct Tally<'a> {
    plan: &'a [Files],
    console: &'a Console,
    waiting: BTreeMap<usize, Outcome>,
    next: usize,
    results: Vec<Value>,
    failures: Vec<Value>,
    skipped: usize,
    is_interrupted: bool,
    has_forgotten: bool,
}

impl<'a> Tally<'a> {
    fn new(plan: &'a [Files], console: &'a Console) -> Self {
        let (waiting, results, failures) = Default::default();
        Self {
            plan,
            console,
            waiting,
            next: 0,
            results,
            failures,
            skipped: 0,
            is_interrupted: false,
            has_forgotten: false,
        }
    }

    fn add(&mut self, index: usize, outcome: Outcome) {
        if let Outcome::Written(done, [causes, results]) = &outcome
            && let Err(fault) = ledger::record(&self.plan[index].output, *causes, *results, done)
            && !std::mem::replace(&mut self.has_forgotten, true)
        {
            let why = format!(
                "the cache folder cannot be written ({fault}), so running this batch again will repeat it: set PELLICLE_CACHE"
            );
            self.console.tell("note", [why]);
        }
        self.waiting.insert(index, outcome);
        self.console.count_finished(self.next + self.waiting.len(), self.plan.len());
        while let Some(outcome) = self.waiting.remove(&self.next) {
            self.tell(self.next, outcome);
            self.next += 1;
        }
    }

    fn tell(&mut self, index: usize, outcome: Outcome) {
        let Files { input, output, .. } = &self.plan[index];
        let about = |lines: &[String]| {
            Vec::from_iter(lines.iter().map(|line| format!("{input:?}: {line}")))
        };
        let (mut done, is_skipped) = match outcome {
            Outcome::Written(done, _) => (done, false),
            Outcome::Skipped(done) => (done, true),
            Outcome::Failed(why) => {
                self.console.tell("error", about(std::slice::from_ref(&why)));
                return self
                    .failures
                    .push(json!({ "input": input.to_string_lossy(), "error": why }));
            }
            Outcome::Interrupted => return self.is_interrupted = true,
        };
        let mut json = done.to_json();
        json["skipped"] = is_skipped.into();
        if is_skipped {
            (done.text, json["compute_seconds"]) =
                (format!("kept {}: it was finished before", output.display()), 0.0.into());
            self.skipped += 1;
        }
        self.console.remark(&about(&done.notes), &about(&done.warnings));
        self.console.line(&done.text);
        self.results.push(json);
    }

    /// One bad file does not stop a batch, but it fails it.
    fn conclude(mut self, led: Result<(), Error>, backend: Backend) -> Result<(), Failure> {
        for (index, outcome) in std::mem::take(&mut self.waiting) {
            self.tell(index, outcome);
        }
        led?;
        let Self { plan, console, results, failures, skipped, is_interrupted, .. } = self;
        if is_interrupted {
            return Err(Failure::Interrupted);
        }
        let mut json = json!({
            "backend": results.first().map_or(json!(backend.to_string()), |first| first["backend"].clone()),
            "compute_seconds": results.iter().filter_map(|one| one["compute_seconds"].as_f64()).fold(0.0, |sum, one| sum + one),
            "results": results,
            "failures": failures,
            "skipped": skipped,
        });
        for key in ["cycles", "pixel_updates", "saturated"] {
            if let Some(total) =
                results.iter().filter_map(|one| one[key].as_u64()).reduce(|a, b| a + b)
            {
                json[key] = total.into();
            }
        }
        if results.iter().any(|one| one["emulated"] == true) {
            json["emulated"] = true.into();
        }
        let earlier = if skipped > 0 {
            format!(", {skipped} of them in an earlier run")
        } else {
            String::new()
        };
        console
            .report(&format!("unwrapped {} of {}{earlier}", results.len(), plan.len()), &json)?;
        match failures.len() {
            0 => Ok(()),
            failed => Err(Failure::Job(format!("{failed} of {} inputs failed", plan.len()))),
        }
    }
}
