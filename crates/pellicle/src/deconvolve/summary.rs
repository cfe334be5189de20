//! What a job reports.

use pellicle_deconv::cluster::Share;
use pellicle_deconv::tiles::Census;

use super::crew::Crew;
use super::plan::Plan;
use crate::{Error, Report};

/// How the result of a [`FileJob`](super::FileJob) came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Its backend is that of this process's first worker.
    pub report: Report,
    /// The tiles that an earlier run had finished.
    pub resumed: usize,
    /// By rank.
    pub workers: Vec<WorkerReport>,
}

/// One worker's part in a job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorkerReport {
    /// Its process in the cluster, or 0.
    pub rank: usize,
    /// The name of its GPU, if it had one.
    pub gpu: Option<String>,
    /// Whether that was the emulator of the tests.
    pub emulated: bool,
    /// On the processor.
    pub threads: usize,
    /// Whether it read and wrote the files itself, and not through the master.
    pub shared_storage: bool,
    /// Those that it wrote.
    pub tiles: usize,
}

impl Summary {
    pub(super) fn of(
        plan: &Plan,
        crew: &Crew,
        shares: Vec<Share>,
        census: Census,
    ) -> Result<Self, Error> {
        let mut report = crew.report(&shares)?;
        report.notes.splice(..0, plan.notes.clone());
        report.warnings = plan.warnings.clone();
        let Census { missing, negative, positive, hot, .. } = census;
        let level = if plan.job.offset == 0.0 { "0" } else { "the offset" };
        let flaws = [
            (
                hot > 0,
                format!(
                    "{hot} sample(s) are far brighter and sharper than light through the PSF can be, and were left as they are"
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
        report
            .warnings
            .extend(flaws.into_iter().filter_map(|(is_so, warning)| is_so.then_some(warning)));

        let worker = |Share { rank, profile, tiles, .. }| WorkerReport {
            rank,
            gpu: profile.gpu,
            emulated: profile.is_emulated,
            threads: profile.threads,
            shared_storage: profile.has_storage,
            tiles,
        };
        Ok(Self { report, resumed: 0, workers: shares.into_iter().map(worker).collect() })
    }
}
