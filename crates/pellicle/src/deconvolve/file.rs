//! A job from file to file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use pellicle_deconv::cluster::Master;
use pellicle_deconv::richardson_lucy::Footprint;
use pellicle_deconv::tiles::{Census, checksum};
use pellicle_raster::{Header, Sink, Staged};
use pellicle_runtime::Progress;
use serde_json::Value;

use super::axes::metadata_of_result;
use super::cluster::{Briefing, Marks};
use super::crew::Crew;
use super::journal::{FORMAT, Folder, Journal, settings};
use super::plan::Plan;
use super::psfs::Reading;
use super::storage::{Files, Input};
use super::{Cluster, DeconvolveOptions, Estimate, Summary};
use crate::{Dtype, Error, Execution, Raster, RawOptions};

/// A deconvolution that reads and writes tile by tile, so that the image may be larger than memory.
///
/// Finished tiles lie in a folder `OUT.resume` until all are there. If the job ends sooner, the folder
/// stays, and the same job then does only the rest.
pub struct FileJob<'a> {
    input: PathBuf,
    output: PathBuf,
    files: Files,
    plan: Plan,
    crew: Crew,
    cluster: Option<&'a Cluster>,
    progress: Progress<'a>,
    planning: Duration,
    restart: bool,
    /// The journal's first line.
    settings: Value,
}

/// A result that is whole, and has not yet replaced the output. Dropping it keeps its tiles.
pub struct Draft {
    pub(crate) files: Files,
    journal: Journal,
    summary: Summary,
}

impl Draft {
    /// Puts it in its place, together with `others`.
    ///
    /// # Errors
    /// The file system refuses. The old outputs and the finished tiles then stay.
    pub fn commit(self, mut others: Vec<Staged>) -> Result<Summary, Error> {
        others.push(self.files.sink.stage()?);
        Staged::commit_all(others)?;
        self.journal.remove();
        Ok(self.summary)
    }
}

/// For a rank, which writes samples and no metadata.
pub(super) fn open_files(
    input: &Path,
    output: &Path,
    raw: &RawOptions,
    is_shared: bool,
) -> Result<Files, Error> {
    open_with(input, output, raw, &DeconvolveOptions::default(), is_shared)
}

fn open_with(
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
    Ok(Files { input, sink, metadata, is_shared }.with_nodata(options.nodata))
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
        let files = open_with(&input, &output, raw, options, cluster.is_some())?;
        let started = Instant::now();
        let plan_with = |reading| Plan::new(&files.input, psfs, options, reading, execution);
        let earlier = if options.restart { None } else { Folder::of(&output).of_format_1() };
        let (format, mut plan) = match earlier {
            None => (FORMAT, plan_with(Reading::CURRENT)?),
            Some(recorded) => {
                let mut plans = Reading::OF_FORMAT_1.into_iter().flat_map(plan_with);
                let same = plans.find(|plan| {
                    settings(1, &plan.job, &files.input, raw)["psf"] == recorded["psf"]
                });
                // With none, the plan or the journal says what is wrong.
                (1, same.map_or_else(|| plan_with(Reading::OF_FORMAT_1[0]), Ok)?)
            }
        };
        if format == 1 && !options.psf_as_is {
            plan.notes.push(
                "an earlier version began this job, so the PSF is centred as it was then, to the \
                 nearest sample; --restart would centre it exactly"
                    .into(),
            );
        }
        let settings = settings(format, &plan.job, &files.input, raw);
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
        Ok(Self {
            input,
            output,
            files,
            plan,
            crew,
            cluster,
            progress,
            planning,
            restart: options.restart,
            settings,
        })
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

    /// Does the tiles that no earlier run has finished, or all with [`DeconvolveOptions::restart`].
    ///
    /// # Errors
    /// An earlier run had other settings, a file cannot be read or written, a worker fails, or the job
    /// is cancelled. An existing output and the finished tiles then stay.
    pub fn run(self) -> Result<Summary, Error> {
        self.draft()?.commit(Vec::new())
    }

    /// [`Self::run`], which never discards a tile.
    ///
    /// # Errors
    /// Those of [`Self::run`].
    pub fn resume(self) -> Result<Summary, Error> {
        Self { restart: false, ..self }.run()
    }

    /// All of [`Self::run`] but the last step, so that several outputs can fail as one.
    #[doc(hidden)]
    pub fn draft(self) -> Result<Draft, Error> {
        let (job, room) = (&self.plan.job, self.plan.room);
        let mut journal = Journal::open(&self.output, &self.settings, self.restart)?;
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
        summary.resumed = resumed;
        summary.report.compute_seconds = seconds;
        let repeated = journal.earlier.len() - resumed;
        summary.report.notes.extend((repeated > 0).then(|| {
            format!("{repeated} tile(s) of an earlier run no longer fitted the files, and were done again")
        }));
        Ok(Draft { files: self.files, journal, summary })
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
                    let own = job.clean(tile, &mut pixels);
                    // Format 1's iteration erased the background round very bright samples.
                    if own.wide_tiles == 0 || self.settings["format"] != 1 {
                        census = census.and(own);
                        continue;
                    }
                } else if let Some(name) = &journal.other_input {
                    let made = format!("from another input, {name:?}");
                    return Err(journal.folder.refusal(&made, "give that one"));
                }
            }
            left.push(tile);
        }
        Ok((left, census))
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
