//! A job from file to file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use pellicle_cluster::journal::{FORMAT, Folder, Journal, settings};
use pellicle_cluster::{FileRun, Files, Finished, Input, WorkerPool};
use pellicle_job::{Reporting, Resources};
use pellicle_raster::{Header, Sink};
use pellicle_runtime::{Progress, message};
use serde_json::Value;

use super::axes::metadata_of_result;
use super::plan::{Plan, Setting};
use super::psfs::PsfConvention;
use super::trial::try_gpu;
use super::{Cluster, DeconvolveOptions, Estimate, Summary};
use crate::{Dtype, Error, Execution, Raster, RawOptions, Report, Staged};

/// A deconvolution that reads and writes tile by tile, so that the image may be larger than memory.
///
/// Finished tiles are kept in the folder `OUT.resume` until the job is complete. If the job is interrupted, the folder
/// stays, and running the same job again computes only the remaining tiles.
pub struct FileJob<'a> {
    input: PathBuf,
    output: PathBuf,
    files: Files,
    plan: Plan,
    pool: WorkerPool,
    cluster: Option<&'a Cluster>,
    progress: Progress<'a>,
    planning: Duration,
    restart: bool,
    /// The journal's first line.
    settings: Value,
}

/// A complete result that has not yet replaced the output file. If it is dropped, its tiles are kept for a later run.
pub struct Draft {
    pub(super) files: Files,
    journal: Journal,
    summary: Summary,
}

impl Draft {
    /// Moves the result to the output path, and commits the `others` in the same step.
    ///
    /// # Errors
    /// A file cannot be replaced. The old outputs and the finished tiles are then kept.
    pub fn commit(self, mut others: Vec<Staged>) -> Result<Summary, Error> {
        others.push(self.files.sink.stage()?);
        Staged::commit_all(others)?;
        self.journal.remove();
        Ok(self.summary)
    }
}

pub(super) fn open_files(
    input: &Path,
    output: &Path,
    raw: &RawOptions,
    options: &DeconvolveOptions,
    is_shared: bool,
) -> Result<Files, Error> {
    let input = Input::open(input, raw)?;
    let is_ome =
        output.with_extension("").extension().is_some_and(|end| end.eq_ignore_ascii_case("ome"));
    let metadata = metadata_of_result(input.shape(), input.metadata(), options, is_ome)?;
    let header =
        Header { shape: input.shape(), dtype: Dtype::F32, metadata: &metadata, tiled: false };
    let sink = Sink::in_draft(output, &Folder::of(output).draft(), header, raw)?;
    Ok(Files { input, sink, metadata, is_shared, estimate: None }.with_nodata(options.nodata))
}

impl<'a> FileJob<'a> {
    /// Plans the job, and writes nothing. `output` must end in `.tif`, `.npy` or `.f32`. `raw` applies to raw files.
    ///
    /// # Errors
    /// Those of [`deconvolve`](super::deconvolve), or a file cannot be opened.
    pub fn new(
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        raw: &RawOptions,
        psfs: &[Raster],
        options: &DeconvolveOptions,
        execution: &Execution<'a>,
        cluster: Option<&'a Cluster>,
    ) -> Result<Self, Error> {
        let (input, output) = (input.as_ref().to_owned(), output.as_ref().to_owned());
        let files = open_files(&input, &output, raw, options, cluster.is_some())?;
        let started = Instant::now();
        let earlier = if options.restart { None } else { Folder::of(&output).recorded() };
        let processes = cluster.map_or(1, |Cluster(ranks)| ranks.on_this_host());
        let plan_with = |convention| {
            let setting =
                Setting { convention, recorded: earlier.as_ref(), processes, is_in_memory: false };
            Plan::new(&files.input, psfs, options, setting, execution)
        };
        let (format, mut plan) = match earlier.as_ref().filter(|recorded| recorded["format"] == 1) {
            None => (FORMAT, plan_with(PsfConvention::CURRENT)?),
            Some(recorded) => {
                let mut plans = PsfConvention::OF_FORMAT_1.into_iter().flat_map(plan_with);
                let same = plans.find(|plan| {
                    settings(1, &plan.job, &files.input, raw)["psf"] == recorded["psf"]
                });
                // With none, the plan or the journal says what is wrong.
                (1, same.map_or_else(|| plan_with(PsfConvention::OF_FORMAT_1[0]), Ok)?)
            }
        };
        if format == 1 && !options.psf_as_is {
            plan.report.note(message!(
                "an earlier version began this job, so the PSF is centred as it was then, to the \
                 nearest sample; ",
                [restart],
                " would centre it exactly"
            ));
        }
        let settings = settings(format, &plan.job, &files.input, raw);
        let pool = match cluster {
            None => WorkerPool::alone(&plan.job, plan.budget, execution, try_gpu)?,
            Some(cluster) if !cluster.is_master() => {
                return Err(Error::input("only the master runs the job: the other ranks serve it"));
            }
            Some(Cluster(ranks)) => {
                let (tiles, count) = (plan.job.tiles(), ranks.count());
                let idle = message!(
                    "{count} ranks have {tiles} tile(s) between them: a smaller ",
                    [tile],
                    " gives each some work"
                );
                if tiles < count {
                    plan.report.warn(idle);
                }
                WorkerPool::of_rank(&plan.job, plan.budget, execution, ranks, try_gpu)?
            }
        };
        plan.estimate(pool.bytes).add_to(&mut plan.report);
        let (progress, planning) = (execution.reporter(), started.elapsed());
        Ok(Self {
            input,
            files: files.for_job(&plan.job, &output)?,
            output,
            plan,
            pool,
            cluster,
            progress,
            planning,
            restart: options.restart,
            settings,
        })
    }

    /// The shape of the image, which is also the shape of the result.
    pub fn shape(&self) -> &[usize] {
        self.files.input.shape()
    }

    /// The tiles and the memory that the job will use.
    pub fn estimate(&self) -> Estimate {
        self.plan.estimate(self.pool.bytes)
    }

    /// The part of the report that is known before the work: the estimate, the notes and the warnings.
    pub fn planned(&self) -> &Report {
        &self.plan.report
    }

    /// Notes on how the PSFs were prepared. The report includes them too.
    pub fn notes(&self) -> &[String] {
        &self.plan.report.notes
    }

    /// Warnings that the job may be slow. The report includes them too.
    pub fn warnings(&self) -> &[String] {
        &self.plan.report.warnings
    }

    /// Computes the tiles that no earlier run has finished, or every tile if [`DeconvolveOptions::restart`] is set.
    ///
    /// # Errors
    /// An earlier run had other settings, a file cannot be read or written, a worker fails, or the job
    /// is cancelled. An existing output and the finished tiles then stay.
    pub fn run(self) -> Result<Summary, Error> {
        self.draft()?.commit(Vec::new())
    }

    /// Like [`Self::run`], but never discards the tiles of an earlier run.
    ///
    /// # Errors
    /// Those of [`Self::run`].
    pub fn resume(self) -> Result<Summary, Error> {
        Self { restart: false, ..self }.run()
    }

    /// Like [`Self::run`], but leaves the result uncommitted, so that several outputs can be replaced together.
    ///
    /// # Errors
    /// Those of [`Self::run`].
    pub fn draft(self) -> Result<Draft, Error> {
        let run = FileRun {
            job: &self.plan.job,
            budget: self.plan.budget,
            pool: &self.pool,
            files: &self.files,
            paths: (&self.input, &self.output),
            ranks: self.cluster.map(|cluster| &cluster.0),
            settings: &self.settings,
        };
        let Finished { journal, worker_stats, sample_counts, resumed, repeated, seconds } =
            run.run(self.restart, self.progress)?;
        let mut summary =
            Summary::of(&self.plan, &self.pool, worker_stats, sample_counts, resumed)?;
        summary.report.compute_seconds = self.planning.as_secs_f64() + seconds;
        if repeated > 0 {
            summary.report.note(format!(
                "{repeated} tile(s) of an earlier run no longer matched the files, and were \
                 recomputed"
            ));
        }
        Ok(Draft { files: self.files, journal, summary })
    }
}

impl std::fmt::Debug for Draft {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Draft").field("summary", &self.summary).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for FileJob<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("FileJob")
            .field("input", &self.input)
            .field("output", &self.output)
            .finish_non_exhaustive()
    }
}
