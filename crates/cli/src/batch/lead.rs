//! Runs the inputs of a batch that are not finished, here or on the ranks of MPI.

use std::path::Path;

use pellicle::Backend;
use pellicle_cluster::{Batch, Ranks};
use pellicle_job::stamp::Stamp;
use pellicle_raster::split_band;
use pellicle_runtime::Progress;

use super::{Done, Names, Outcome, Tally};
use crate::console::{Console, Failure};

/// The functions take the index of an input.
pub struct Run<'a> {
    pub plan: &'a [Names<'a>],
    /// The inputs that a process works on at once.
    pub slots: usize,
    /// Checks the outputs and makes their folders. Only the master calls it.
    pub prepare: &'a dyn Fn() -> Result<(), Failure>,
    /// The report of an earlier run that still holds.
    pub finished: &'a dyn Fn(usize) -> Option<Done>,
    pub work: &'a (dyn Fn(usize) -> Outcome + Sync),
    /// What the ranks must agree on.
    pub fingerprint: Stamp,
    /// What was done to the inputs, such as "unwrapped".
    pub verb: &'a str,
    pub backend: Backend,
}

impl Run<'_> {
    pub fn run(self, ranks: Option<&Ranks>, console: &Console) -> Result<(), Failure> {
        let Self { plan, slots, work, fingerprint, .. } = self;
        let (batch, watcher) = (Batch { slots, work, fingerprint }, console.progress_among(1));
        let watcher = Progress::new(&watcher);
        if let Some(ranks) = ranks.filter(|ranks| ranks.own() > 0) {
            return Ok(batch.serve(ranks, watcher)?);
        }

        (self.prepare)()?;
        let (mut tally, mut jobs) = (Tally::new(plan, console), Vec::new());
        for (index, names) in plan.iter().enumerate() {
            console.check_interrupt()?;
            match (self.finished)(index) {
                Some(done) => tally.add(index, Outcome::Skipped(done)),
                None => jobs.push((index, if ranks.is_some() { cost(names.input) } else { 1.0 })),
            }
        }
        let folder =
            plan.iter().filter_map(|names| names.output.parent()).find(|folder| folder.is_dir());
        let shared = ranks.map(|ranks| (ranks, folder.unwrap_or(Path::new("."))));
        let led =
            batch.lead(jobs, shared, &mut |index, outcome| tally.add(index, outcome), watcher);
        tally.conclude(led, self.verb, self.backend)
    }
}

/// The time is about linear in the size of the file.
fn cost(input: &Path) -> f64 {
    split_band(input).0.metadata().map_or(0, |about| about.len()).max(1) as f64
}
