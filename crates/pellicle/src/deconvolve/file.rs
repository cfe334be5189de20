//! A job from file to file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use pellicle_deconv::cluster::Master;
use pellicle_deconv::richardson_lucy::Footprint;
use pellicle_deconv::tiles::{Census, checksum};
use pellicle_raster::{Header, Sink};
use pellicle_runtime::Progress;

use super::cluster::{Briefing, Marks};
use super::crew::Crew;
use super::journal::{Folder, Journal};
use super::plan::Plan;
use super::storage::{Files, Input};
use super::{Cluster, DeconvolveOptions, Estimate, Summary};
use crate::{Dtype, Error, Execution, Raster, RawOptions};

/// A deconvolution that reads and writes tile by tile, so that the image may be larger than memory.
///
/// Finished tiles lie in a folder `OUT.resume` until all are there. If the job ends sooner, the folder
/// stays, and [`Self::resume`] does only the rest.
pub struct FileJob<'a> {
    input: PathBuf,
    output: PathBuf,
    files: Files,
    plan: Plan,
    crew: Crew,
    cluster: Option<&'a Cluster>,
    progress: Progress<'a>,
    planning: Duration,
}

pub(super) fn open_files(
    input: &Path,
    output: &Path,
    raw: &RawOptions,
    is_shared: bool,
) -> Result<Files, Error> {
    let input = Input::open(input, raw)?;
    let metadata = input.metadata().for_new_values();
    let header =
        Header { shape: input.shape(), dtype: Dtype::F32, metadata: &metadata, tiled: false };
    let sink = Sink::in_draft(output, &Folder::of(output).draft(), header, raw)?;
    Ok(Files { input, sink, is_shared })
}

impl<'a> FileJob<'a> {
    /// Plans the job, and writes nothing. `output` is `.tif`, `.npy` or `.f32`; `raw` is for raw files.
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
        let files = open_files(&input, &output, raw, cluster.is_some())?;
        let started = Instant::now();
        let mut plan = Plan::new(&files.input, psfs, options, execution)?;
        let crew = match cluster {
            None => Crew::alone(&plan.job, plan.room, execution)?,
            Some(cluster) if !cluster.is_master() => {
                return Err(Error::input("only the master runs the job: the other ranks serve it"));
            }
            Some(Cluster(ranks)) => {
                let (tiles, count) = (plan.job.tiles(), ranks.count());
                let idle = format!(
                    "{count} ranks have {tiles} tile(s) between them: a smaller --tile gives each some work"
                );
                plan.warnings.extend((tiles < count).then_some(idle));
                Crew::of_rank(&plan.job, plan.room, execution, ranks)?
            }
        };
        let (progress, planning) = (execution.reporter(), started.elapsed());
        Ok(Self { input, output, files, plan, crew, cluster, progress, planning })
    }

    /// Of the image, and of the result.
    pub fn shape(&self) -> &[usize] {
        self.files.input.shape()
    }

    /// What it will take.
    pub fn estimate(&self) -> Estimate {
        self.plan.estimate(self.crew.bytes)
    }

    /// What has been done to the PSFs. The report has these too.
    pub fn notes(&self) -> &[String] {
        &self.plan.notes
    }

    /// Why the job may be slow. The report has these too.
    pub fn warnings(&self) -> &[String] {
        &self.plan.warnings
    }

    /// Does every tile.
    ///
    /// # Errors
    /// A file cannot be read or written, a worker fails, or the job is cancelled. An existing output is
    /// then as it was.
    pub fn run(self) -> Result<Summary, Error> {
        self.finish(false)
    }

    /// Does the tiles that no earlier run has finished.
    ///
    /// # Errors
    /// Those of [`Self::run`], or the earlier run had other settings.
    pub fn resume(self) -> Result<Summary, Error> {
        self.finish(true)
    }

    fn finish(self, resumes: bool) -> Result<Summary, Error> {
        let (job, room) = (&self.plan.job, self.plan.room);
        let (mut journal, dropped) = Journal::open(&self.output, job, self.shape(), resumes)?;
        self.files.sink.prepare()?;
        let (tiles, mut census) = self.unfinished(&journal)?;
        let resumed = job.tiles() - tiles.len();

        let started = Instant::now();
        if let Some(Cluster(ranks)) = self.cluster {
            let failed = Error::writing(&self.output);
            fs::write(journal.folder.token(), fastrand::u128(..).to_string()).map_err(&failed)?;
            let marks = Marks::read(&self.input, &self.output).map_err(failed)?;
            ranks.brief(&Briefing { job, room, marks })?;
        }
        let master = Master {
            job,
            storage: &self.files,
            workers: self.crew.workers(Some(&self.files)),
            ranks: self.cluster.map(|cluster| &cluster.0),
            has_room_to_relay: room.holds(job, 2, Footprint::Threads(1)),
            record: &mut |receipt| {
                census = census.and(receipt.census);
                journal.record(receipt).map_err(|why| pellicle_deconv::Error::File(why.to_string()))
            },
        };
        let shares =
            master.run(tiles, self.progress.between(resumed as f64 / job.tiles() as f64, 1.0))?;
        let busy = shares.iter().filter(|share| share.tiles > 0).count().max(1);
        let in_files = shares.iter().map(|share| share.file_seconds).sum::<f64>() / busy as f64;
        let seconds = (self.planning + started.elapsed()).as_secs_f64() - in_files;
        let mut summary = Summary::of(&self.plan, &self.crew, shares, census)?;
        self.files.sink.stage()?.commit()?;
        journal.remove();

        (summary.resumed, summary.report.compute_seconds) = (resumed, seconds);
        let restart = format!(
            "{dropped} tile(s) of an earlier run were done again; --resume would have kept them"
        );
        summary.report.notes.extend((dropped > 0).then_some(restart));
        Ok(summary)
    }

    /// The tiles that are left to do, and the census of the others.
    fn unfinished(&self, journal: &Journal) -> Result<(Vec<usize>, Census), Error> {
        let job = &self.plan.job;
        let (mut left, mut census) = (Vec::new(), Census::default());
        for tile in 0..job.tiles() {
            if let Some(&recorded) = journal.earlier.get(&tile) {
                self.progress.report(tile - left.len(), job.tiles())?;
                let mut pixels = job.read(tile, &self.files)?;
                if checksum(checksum(0, &pixels), &self.files.written(&job.core(tile))?) == recorded
                {
                    census = census.and(job.clean(tile, &mut pixels));
                    continue;
                }
            }
            left.push(tile);
        }
        Ok((left, census))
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
