//! A network from files to a folder, of any size and on any number of ranks.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use pellicle_job::stamp;
use pellicle_raster::Source;
use pellicle_runtime::with;

use super::budget::Budget;
use super::inputs::{Inputs, Opened};
use super::lead::Run;
use super::run::{check, plan};
use super::tasks::Tasks;
use super::work_folder::WorkFolder;
use super::workspace::{Folders, Workspace, output_names};
use super::{NetworkOptions, dates};
use crate::deconvolve::Cluster;
use crate::unwrap::layers::without_last_band;
use crate::unwrap::memory_limit;
use crate::{Error, ErrorKind, Execution, RawOptions, Report, Staged};

/// The files of one pair, or of one date. Each may name a band, as in `FILE:2`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Input {
    /// Its dates come from its name, from its folder's, or from its metadata.
    pub phase: PathBuf,
    /// See [`NetworkOptions::coherence`].
    pub coherence: Option<PathBuf>,
    /// See [`NetworkOptions::mask`].
    pub mask: Option<PathBuf>,
}

/// The files of a network.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Files {
    /// In any order.
    pub inputs: Vec<Input>,
    /// The folder of the results.
    pub output: PathBuf,
    /// Whether to discard the work of an interrupted run.
    pub restart: bool,
}

/// A network whose inputs have been opened and checked.
pub struct FileJob<'a> {
    files: &'a Files,
    raw: RawOptions,
    inputs: Inputs<'a>,
    execution: Execution<'a>,
    cluster: Option<&'a Cluster>,
    budget: Budget,
}

/// The results of a [`FileJob`], which have not yet replaced any file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Written {
    /// The backend, the time with the files, the reference point, notes and warnings.
    pub report: Report,
    files: Vec<Staged>,
    folder: WorkFolder,
}

impl Written {
    /// Moves all results into place, and removes the work in progress.
    ///
    /// # Errors
    /// A file cannot be replaced. Every old file is then unchanged.
    pub fn commit(self) -> Result<Report, Error> {
        Staged::commit_all(self.files)?;
        self.folder.remove();
        Ok(self.report)
    }
}

impl<'a> FileJob<'a> {
    /// Opens the inputs, and plans the job. `files` takes the place of the rasters in `options`. With a `cluster`, every
    /// rank makes and runs the same job.
    ///
    /// # Errors
    /// A file cannot be opened or has no dates, a pair is there twice, the grids differ, or the memory is too little.
    pub fn new(
        files: &'a Files,
        raw: &RawOptions,
        options: &NetworkOptions<'a>,
        execution: &Execution<'a>,
        cluster: Option<&'a Cluster>,
    ) -> Result<Self, Error> {
        let (mut options, mut execution, raw) = (*options, *execution, *raw);
        if let Some(Cluster(ranks)) = cluster {
            execution.threads.get_or_insert(ranks.share_of_cores());
            let share = memory_limit(&options.for_input()) / ranks.on_this_host();
            options.memory.get_or_insert(share as u64);
        }
        let open = move |input: usize| {
            let Input { phase, coherence, mask } = &files.inputs[input];
            let phase = without_last_band(Source::open(phase, &raw)?.join_quadrature())?;
            let open = |path: &PathBuf| {
                without_last_band(Source::open(path, &raw.for_layer(phase.size()))?)
            };
            let [coherence, mask] =
                [coherence, mask].map(|path| path.as_ref().map(open).transpose());
            Ok(Opened { coherence: coherence?, mask: mask?, phase })
        };
        let names = files.inputs.iter().map(|input| format!("{:?}", input.phase)).collect();
        let dates_of =
            |input: usize, metadata: &_| dates::of_file(&files.inputs[input].phase, metadata);
        let inputs =
            Inputs::new(names, Box::new(open), dates_of, &options, check(&options, &execution)?)?;
        check_for_other_pairs(files, &inputs)?;
        Ok(Self { budget: plan(&inputs, &execution)?, files, raw, inputs, execution, cluster })
    }

    /// The files that it will write.
    pub fn outputs(&self) -> Vec<PathBuf> {
        output_names(&self.inputs).into_iter().map(|name| self.files.output.join(name)).collect()
    }

    /// The memory that it may use, in bytes.
    pub fn memory_limit(&self) -> usize {
        memory_limit(&self.inputs.options.for_input())
    }

    /// Takes the room on the disk, and then does the work that no interrupted run has done. It gives `None` on a rank
    /// other than the master.
    ///
    /// # Errors
    /// Those of [`network`](super::network()), a file is damaged, or the disk has too little room.
    pub fn run(self) -> Result<Option<Written>, Error> {
        let (Self { files, inputs, budget, execution, .. }, started) = (&self, Instant::now());
        let ranks = self.cluster.map(|Cluster(ranks)| ranks);
        let is_master = self.cluster.is_none_or(Cluster::is_master);
        let options = with!(inputs.options, memory: None);
        let layout = budget.plane.layout.map(|layout| (layout.count(), layout.largest()));
        let settings =
            (&files.inputs, options, self.raw, with!(*execution, threads: None, progress: None));
        let fingerprint = stamp::hash((format!("{settings:?}"), budget.band(0), layout));
        let folder = if is_master {
            let causes = (stamp::of_program(), stamp::of_files(files.paths()), fingerprint);
            WorkFolder::claim(&files.output, stamp::hash(causes), !files.restart)?
        } else {
            WorkFolder::within(&files.output)?
        };
        let prepared = Workspace::new(
            inputs,
            Some(Folders { raw: self.raw, output: &files.output, work: &folder.path }),
        )
        .and_then(|workspace| {
            if is_master { workspace.prepare(inputs).map(|()| workspace) } else { Ok(workspace) }
        });
        let workspace = match prepared {
            Err(error) if is_master => {
                folder.remove();
                return Err(error);
            }
            prepared => prepared?,
        };
        let tasks = Tasks { inputs, workspace: &workspace, budget: *budget, scratch: &folder.path };
        let totals = match (Run { tasks, folder: Some(&folder), fingerprint }).run(ranks, execution)
        {
            // The remedy changes an input or an option, so nothing could be resumed.
            Err(error) if is_master && error.kind() == ErrorKind::Input => {
                folder.remove();
                return Err(error);
            }
            outcome => outcome?,
        };
        let Some(totals) = totals else { return Ok(None) };
        let report = totals.report(inputs, execution, started.elapsed().as_secs_f64())?;
        Ok(Some(Written { files: workspace.stage(inputs)?, report, folder }))
    }
}

/// A pair that an earlier run has left would pass for a result of this one. It may be another tool's, so it is not removed.
fn check_for_other_pairs(files: &Files, inputs: &Inputs) -> Result<(), Error> {
    let own = HashSet::<String>::from_iter(output_names(inputs));
    let names = std::fs::read_dir(&files.output).into_iter().flatten().flatten();
    let names = names.filter_map(|entry| entry.file_name().into_string().ok());
    let is_pair = |name: &String| {
        name.strip_suffix(".conncomp.tif").is_some_and(|pair| {
            pair.len() == "YYYYMMDD_YYYYMMDD".len() && dates::of_text(pair).len() == 2
        })
    };
    let others = Vec::from_iter(names.filter(|name| is_pair(name) && !own.contains(name)));
    let Some(first) = others.iter().min() else { return Ok(()) };
    Err(Error::input(format!(
        "{:?} holds the results of pairs that are not in this network, {} in all, such as {first}: remove their \
         .unw.tif and .conncomp.tif files, or name another folder",
        files.output,
        others.len()
    )))
}

impl Files {
    /// Every file that is read.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let all = self
            .inputs
            .iter()
            .flat_map(|input| [Some(&input.phase), input.coherence.as_ref(), input.mask.as_ref()]);
        all.flatten().map(PathBuf::as_path)
    }
}

impl fmt::Debug for FileJob<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("FileJob").field("files", self.files).finish_non_exhaustive()
    }
}
