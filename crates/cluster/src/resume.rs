//! Finds which tasks of the journal still match the files.

use std::ops::Range;

use pellicle_deconv::tiles::{SampleCounts, checksum};
use pellicle_runtime::{Error, Progress};

use crate::FileRun;
use crate::journal::Journal;

#[derive(Default)]
pub struct Unfinished {
    pub tasks: Vec<usize>,
    /// Those of the tiles that are finished.
    pub sample_counts: SampleCounts,
    /// The tasks that were recorded, and no longer match.
    pub repeated: usize,
}

pub fn unfinished(
    run: &FileRun,
    journal: &mut Journal,
    progress: Progress,
) -> Result<Unfinished, Error> {
    let (job, mut found) = (run.job, Unfinished::default());
    // Tiles that exchange their overlaps depend on each other, so a round counts only as a whole.
    let together = if job.exchange > 0 { job.tiles_of_stack() } else { 1 };
    for first in (0..job.tasks()).step_by(together * job.rounds()) {
        let round = |round: usize| first + round * together..first + (round + 1) * together;
        let is_recorded = |tasks: &Range<usize>| {
            // Any earlier stack that is not finished will overwrite the estimate.
            (found.tasks.is_empty() || job.is_last(tasks.start))
                && tasks.clone().all(|task| journal.earlier.contains_key(&task))
        };
        let mut next = first;
        for tasks in Vec::from_iter((0..job.rounds()).rev().map(round).filter(is_recorded).take(2))
        {
            progress.report(first - found.tasks.len(), job.tasks())?;
            if let Some(counts) = verify(run, journal, tasks.clone())? {
                (found.sample_counts, next) = (found.sample_counts.and(counts), tasks.end);
                break;
            }
            found.repeated += together;
        }
        found.tasks.extend(next..first + together * job.rounds());
    }
    // Such a tile may match its own pixels, and yet hold the old light of its neighbours.
    if job.exchange > 0 {
        found.tasks.iter().try_for_each(|&task| journal.forget(task))?;
    }
    Ok(found)
}

/// The sample counts of these tasks, if all can be kept.
fn verify(
    FileRun { job, files, settings, .. }: &FileRun,
    journal: &Journal,
    tasks: Range<usize>,
) -> Result<Option<SampleCounts>, Error> {
    let mut counts = SampleCounts::default();
    for task in tasks {
        let mut pixels = job.read_pixels(task, *files)?;
        let written = match job.is_last(task) {
            true => files.written(&job.core(task))?,
            false => job.written_estimate(task, *files)?,
        };
        if checksum(checksum(0, &pixels), &written) != journal.earlier[&task] {
            let Some(name) = &journal.other_input else { return Ok(None) };
            let made = format!("from another input, {name:?}");
            return Err(journal.folder.refusal(made, "give that one"));
        }
        counts = counts.and(job.clean(task, &mut pixels));
    }
    // Format 1's iteration erased the background round very bright samples.
    Ok(Some(counts).filter(|counts| counts.wide_tiles == 0 || settings["format"] != 1))
}
