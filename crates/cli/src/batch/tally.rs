//! The outcome of each input of a batch, and their sum.

use std::collections::BTreeMap;
use std::path::Path;

use pellicle::{Backend, Error};
use pellicle_job::stamp::Stamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ledger;
use crate::console::{Console, Failure};

#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub input: &'a Path,
    pub output: &'a Path,
}

/// The report of one input, as it is sent between processes and remembered.
#[derive(Deserialize, Serialize)]
pub struct Done {
    pub text: String,
    pub json: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Done {
    pub fn to_json(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

#[derive(Deserialize, Serialize)]
pub enum Outcome {
    /// With the stamps of its causes and of its results.
    Written(Done, [Stamp; 2]),
    Skipped(Done),
    /// By a dry run.
    Planned(Done),
    Failed(String),
    Interrupted,
}

impl Outcome {
    pub fn of(attempt: impl FnOnce() -> Result<Self, Failure>) -> Self {
        match pellicle_runtime::catch_out_of_memory(attempt) {
            Ok(outcome) => outcome,
            Err(Failure::Job(why) | Failure::Usage(why)) => Self::Failed(why),
            Err(Failure::Interrupted) => Self::Interrupted,
        }
    }
}

/// Remembers each outcome as it arrives, and tells them in the order of the inputs.
pub struct Tally<'a> {
    plan: &'a [Names<'a>],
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
    pub fn new(plan: &'a [Names<'a>], console: &'a Console) -> Self {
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

    pub fn add(&mut self, index: usize, outcome: Outcome) {
        if let Outcome::Written(done, [causes, results]) = &outcome
            && let Err(fault) = ledger::record(self.plan[index].output, *causes, *results, done)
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
        let Names { input, output } = self.plan[index];
        let about = |lines: &[String]| {
            Vec::from_iter(lines.iter().map(|line| format!("{input:?}: {line}")))
        };
        let (mut done, is_skipped) = match outcome {
            Outcome::Written(done, _) | Outcome::Planned(done) => (done, false),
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
    pub fn conclude(
        mut self,
        led: Result<(), Error>,
        verb: &str,
        backend: Backend,
    ) -> Result<(), Failure> {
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
        console.report(&format!("{verb} {} of {}{earlier}", results.len(), plan.len()), &json)?;
        match failures.len() {
            0 => Ok(()),
            failed => Err(Failure::Job(format!("{failed} of {} inputs failed", plan.len()))),
        }
    }
}
