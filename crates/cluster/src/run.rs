//! Runs a job from a file to a file, on the master and on the other ranks.

use std::fs;
use std::path::Path;
use std::time::Instant;

use pellicle_deconv::richardson_lucy::Footprint;
use pellicle_deconv::tiles::{Job, SampleCounts, Storage};
use pellicle_job::{Execution, Resources};
use pellicle_raster::Sink;
use pellicle_runtime::{Error, Progress};
use serde_json::Value;

use crate::journal::Journal;
use crate::resume::{self, Unfinished};
use crate::spec::{Fingerprint, JobSpec};
use crate::{Files, GpuTrial, Master, MemoryBudget, Ranks, WorkerPool, WorkerStats};

/// A planned job, as its master sees it.
pub struct FileRun<'a> {
    /// The tiles and what is done to them.
    pub job: &'a Job,
    /// The memory budget of each process.
    pub budget: MemoryBudget,
    /// The master's own workers.
    pub pool: &'a WorkerPool,
    /// The open input and output.
    pub files: &'a Files,
    /// Their paths.
    pub paths: (&'a Path, &'a Path),
    /// The other processes, under MPI.
    pub ranks: Option<&'a Ranks>,
    /// The journal's first line.
    pub settings: &'a Value,
}

/// A job whose every tile is in the draft.
pub struct Finished {
    /// It keeps the tiles until the draft has become the output.
    pub journal: Journal,
    /// What each worker did.
    pub worker_stats: Vec<WorkerStats>,
    /// The sample counts of the whole input.
    pub sample_counts: SampleCounts,
    /// The tiles that an earlier run had finished.
    pub resumed: usize,
    /// Those that it had recorded, and that no longer matched the files.
    pub repeated: usize,
    /// The time of the work, without reading and writing.
    pub seconds: f64,
}

impl FileRun<'_> {
    /// Does the tiles that no earlier run has finished, or all of them if it is to `restart`.
    pub fn run(&self, restart: bool, progress: Progress) -> Result<Finished, Error> {
        let Self { job, budget, files, paths: (input, output), .. } = *self;
        let mut journal = Journal::open(output, self.settings, restart)?;
        files.sink.prepare()?;
        files.estimate.iter().try_for_each(Sink::prepare)?;
        let Unfinished { tasks: tiles, mut sample_counts, repeated } =
            resume::unfinished(self, &mut journal, progress)?;
        let resumed = job.tasks() - tiles.len();

        let started = Instant::now();
        if let Some(ranks) = self.ranks {
            let failed = Error::writing(output);
            fs::write(journal.folder.token(), fastrand::u128(..).to_string()).map_err(&failed)?;
            let fingerprint = Fingerprint::read(input, output).map_err(failed)?;
            ranks.announce(&JobSpec { job, budget, fingerprint })?;
        }
        let master = Master {
            job,
            storage: files,
            workers: self.pool.workers(Some(files)),
            ranks: self.ranks,
            has_room_to_relay: budget.holds(job, 2, Footprint::Threads(1)),
            record: &mut |tile_record| {
                sample_counts = sample_counts.and(tile_record.sample_counts);
                journal.record(tile_record)
            },
        };
        let worker_stats =
            master.run(tiles, progress.between(resumed as f64 / job.tasks() as f64, 1.0))?;
        let busy = worker_stats.iter().filter(|share| share.tiles > 0).count().max(1);
        let in_files =
            worker_stats.iter().map(|share| share.file_seconds).sum::<f64>() / busy as f64;
        let seconds = started.elapsed().as_secs_f64() - in_files;
        Ok(Finished { journal, worker_stats, sample_counts, resumed, repeated, seconds })
    }
}

/// On a rank other than the master: computes tiles until the job ends. It calls `open` if the paths of the
/// input and the output lead to the master's own files.
pub fn serve(
    ranks: &Ranks,
    (input, output): (&Path, &Path),
    open: &dyn Fn() -> Result<Files, Error>,
    execution: &Execution,
    trial: GpuTrial,
) -> Result<(), Error> {
    let progress = execution.reporter();
    let Some(JobSpec::<Job> { job, budget, fingerprint }) = ranks.await_job(progress)? else {
        return Ok(());
    };
    let is_shared = Fingerprint::read(input, output).is_ok_and(|own| own == fingerprint);
    let files = is_shared.then(|| open().ok()?.for_job(&job, output).ok()).flatten();
    match WorkerPool::of_rank(&job, budget, execution, ranks, trial) {
        Ok(pool) => {
            let storage = files.as_ref().map(|files| files as &dyn Storage);
            ranks.serve(&job, pool.workers(storage)[0], progress)?;
        }
        Err(why) => ranks.decline(Error::backend(why)),
    }
    Ok(())
}
