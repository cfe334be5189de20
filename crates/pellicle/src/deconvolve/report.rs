//! What a job reports.

use pellicle_cluster::{WorkerPool, WorkerStats};
use pellicle_deconv::tiles::SampleCounts;
use pellicle_job::Reporting;
use serde_json::{Value, json};

use super::Estimate;
use super::plan::Plan;
use crate::{Error, Report};

/// The report of a [`FileJob`](super::FileJob).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The report that every job returns. Its backend is that of this process's first worker.
    pub report: Report,
    /// The number of tiles that an earlier run had finished.
    pub resumed: usize,
    /// The workers, in order of rank.
    pub workers: Vec<WorkerReport>,
}

/// One worker's part in a job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorkerReport {
    /// The MPI rank of its process, or 0 without a cluster.
    pub rank: usize,
    /// The name of its GPU, if it had one.
    pub gpu: Option<String>,
    /// Whether that GPU was the emulator that the tests use.
    pub emulated: bool,
    /// The number of its CPU threads.
    pub threads: usize,
    /// Whether it read and wrote the files itself, rather than through the master.
    pub shared_storage: bool,
    /// The number of tiles that it wrote.
    pub tiles: usize,
}

impl Summary {
    pub(super) fn of(
        plan: &Plan,
        pool: &WorkerPool,
        worker_stats: Vec<WorkerStats>,
        sample_counts: SampleCounts,
        resumed: usize,
    ) -> Result<Self, Error> {
        let mut report = plan.report.clone();
        pool.report(&worker_stats, &mut report)?;
        let SampleCounts { missing, negative, positive, hot, .. } = sample_counts;
        let level = if plan.job.offset == 0.0 { "0" } else { "the offset" };
        let flaws = [
            (
                hot > 0,
                format!(
                    "{hot} sample(s) are too bright and sharp for this PSF (hot pixels), and were \
                     left as they are"
                ),
            ),
            (
                missing > 0,
                format!(
                    "{missing} sample(s) are NaN, infinite or nodata, and were estimated from their neighbours"
                ),
            ),
            (
                negative > 0,
                format!("{negative} sample(s) are below {level}, and were taken as no light"),
            ),
            (
                positive == 0,
                format!("no sample is above {level}, so the result is all 0: check the image"),
            ),
        ];
        for (_, warning) in flaws.into_iter().filter(|(is_so, _)| *is_so) {
            report.warn(warning);
        }

        let worker = |WorkerStats { rank, profile, tiles, .. }| WorkerReport {
            rank,
            gpu: profile.gpu,
            emulated: profile.is_emulated,
            threads: profile.threads,
            shared_storage: profile.has_storage,
            tiles,
        };
        let workers: Vec<WorkerReport> = worker_stats.into_iter().map(worker).collect();
        report.detail("resumed_tiles", resumed);
        report.detail("workers", workers.iter().map(WorkerReport::to_json).collect::<Value>());
        Ok(Self { report, resumed, workers })
    }
}

impl WorkerReport {
    fn to_json(&self) -> Value {
        json!({
            "rank": self.rank,
            "device": self.gpu,
            "emulated": self.emulated,
            "threads": self.threads,
            "shared_storage": self.shared_storage,
            "tiles": self.tiles,
        })
    }
}

impl Estimate {
    pub(super) fn add_to(&self, report: &mut Report) {
        report.detail("tiles", self.tiles);
        report.detail("tile", vec![self.tile.0, self.tile.1]);
        report.detail("guard", self.guard);
        report.detail("tile_planes", self.planes);
        report.detail("depth_guard", self.depth_guard);
        report.detail("exchange", self.exchange);
        report.detail("work", self.work);
        report.detail("memory_bytes", self.bytes);
    }
}
