mod batch;
mod files;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;
use files::Files;
use pellicle::deconvolve::{Cluster, DeconvolveOptions, Estimate, FileJob, Summary};
use pellicle::{Error, ErrorKind, Execution, RawOptions, read_with, stage};
use pellicle_job::preview::{Palette, picture};
use pellicle_runtime::options::Given;
use pellicle_runtime::with;

use crate::batch::Done;
use crate::console::{Console, Failure, duration};
use crate::flags::spell;
use crate::job::{self, JobArguments};
use crate::report::{describe_backend, describe_cost, describe_shape};

#[derive(Args)]
#[command(after_help = "On a cluster, with a build that has the feature mpi:

  mpirun -n 8 --bind-to none pellicle deconvolve IN --psf PSF -o OUT --tile 512 --mpi")]
pub struct Arguments {
    /// Images or stacks. Each channel and time point is deconvolved separately. For several, give -o a folder or a pattern
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    /// The point spread function. Repeat it for each channel, or for each cell in --psf-grid. By default it is computed from the image's metadata
    #[arg(long)]
    psf: Vec<PathBuf>,
    #[command(flatten)]
    job: JobArguments,
    /// Prints the tiles and the memory that the job would use, and stops
    #[arg(long, help_heading = "Large jobs")]
    dry_run: bool,
    /// Distributes the tiles, or the images of a batch, among the MPI ranks that mpirun started
    #[arg(long, help_heading = "Large jobs")]
    mpi: bool,
    /// Computes only the tiles that an earlier run of this job did not finish. This is the default
    #[arg(long, conflicts_with = "restart", help_heading = "Large jobs")]
    resume: bool,
}

/// What all images have in common.
struct Settings<'a> {
    options: DeconvolveOptions,
    raw: RawOptions,
    execution: Execution<'a>,
}

impl<'a> Settings<'a> {
    fn open(
        &self,
        files: &Files,
        progress: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync),
        cluster: Option<&'a Cluster>,
    ) -> Result<FileJob<'a>, Error> {
        let psfs = files.psfs.iter().map(|path| read_with(path, &self.raw));
        let psfs = psfs.collect::<Result<Vec<_>, _>>()?;
        let execution = with!(self.execution, progress: Some(progress));
        FileJob::new(
            &files.input,
            &files.output,
            &self.raw,
            &psfs,
            &self.options,
            &execution,
            cluster,
        )
    }
}

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let progress = console.progress();
    let raw =
        job::options::<RawOptions>(given)?.among(arguments.psf.iter().chain(&arguments.inputs));
    let settings =
        Settings { options: job::options(given)?, raw, execution: job::execution(given)? };
    let plan = files::plan(arguments, settings.options.axes.is_some())?;
    // The report is of one shape, however many files a glob has found.
    let files = &plan[0];
    if files.output != arguments.job.output {
        return batch::run(arguments, &plan, settings, console);
    }
    let cluster = arguments.mpi.then(Cluster::join).transpose()?;
    if let Some(cluster) = cluster.as_ref().filter(|cluster| !cluster.is_master()) {
        let execution = with!(settings.execution, progress: Some(&progress));
        return Ok(cluster.serve(&files.input, &files.output, &raw, &execution)?);
    }

    files::prepare(arguments, &plan)?;
    let planned = settings.open(files, &progress, cluster.as_ref())?;
    let text = describe_estimate(&planned.estimate());
    let told = [planned.notes().len(), planned.warnings().len()];
    console.remark_on(planned.planned());
    if arguments.dry_run {
        return console.report(&text, &planned.planned().details.clone().into());
    }
    console.tell("plan", [text]);
    // When a rank is lost, mpirun leaves the master no time to say so.
    let advice = "if this job is interrupted, running it again resumes from its finished tiles";
    console.remark(arguments.mpi.then(|| advice.into()).as_slice(), &[]);
    let done = finish(planned, files, &raw, console)
        .inspect_err(|why| tell_of_finished_tiles(&files.output, why, console))?;
    console.remark(&done.notes[told[0]..], &done.warnings[told[1]..]);
    console.report(&done.text, &done.to_json())
}

/// Does the work. The result and its preview replace the old ones together, or not at all.
fn finish(
    planned: FileJob,
    files: &Files,
    raw: &RawOptions,
    console: &Console,
) -> Result<Done, Error> {
    let (shape, preview) = (planned.shape().to_vec(), files.preview.as_deref());
    let draft = planned.draft()?;
    let shown = preview.map(|_| picture(&draft.projection()?, Palette::Photograph)).transpose()?;
    let _writing = console.hold_exit();
    let staged = preview.zip(shown).map(|(path, shown)| stage(path, &shown, raw)).transpose()?;
    let summary = draft.commit(staged.into_iter().collect())?;

    let [notes, warnings] = summary.report.remarks(spell);
    let text = format!(
        "wrote {}: {} float32, on {}",
        files.output.display(),
        describe_shape(&shape),
        describe_work(&summary)
    );
    let mut json = summary.report.to_json(spell);
    json["output"] = files.output.to_string_lossy().into();
    json["shape"] = shape.into();
    json["dtype"] = "float32".into();
    json["input"] = files.input.to_string_lossy().into();
    Ok(Done { text, json: json.to_string(), notes, warnings })
}

fn describe_estimate(estimate: &Estimate) -> String {
    let Estimate {
        tiles, tile: (rows, columns), guard, planes, depth_guard, exchange, work, ..
    } = *estimate;
    let mut text = format!("{tiles} {} of ", if tiles == 1 { "tile" } else { "tiles" });
    text += &match depth_guard {
        0 if work == 1.0 => format!("{rows} x {columns}"),
        0 => format!("{rows} x {columns} with a guard band of {guard} pixels"),
        _ => format!(
            "{planes} x {rows} x {columns} with a guard band of {guard} pixels and {depth_guard} planes"
        ),
    };
    if exchange > 0 {
        text += &format!(", exchanged every {exchange} iteration(s)");
    }
    if work > 1.05 {
        text += &format!(", at {work:.1} times the work of one piece");
    }
    text + &format!(", in at most {} MiB of memory", estimate.bytes.div_ceil(1 << 20))
}

fn tell_of_finished_tiles(output: &Path, why: &Error, console: &Console) {
    let folder = pellicle_raster::real_path(output).with_added_extension("resume");
    let advice =
        format!("finished tiles are kept in {folder:?}; running the job again resumes from them");
    console.tell("note", (folder.exists() && why.kind() != ErrorKind::Input).then_some(advice));
}

fn describe_work(Summary { report, resumed, workers, .. }: &Summary) -> String {
    let gpus = workers.iter().filter(|worker| worker.gpu.is_some()).count();
    let ranks = workers.last().map_or(0, |worker| worker.rank) + 1;
    let mut text = if ranks > 1 || (1..workers.len()).contains(&gpus) {
        let emulated =
            if workers.iter().any(|worker| worker.emulated) { " (emulated)" } else { "" };
        let threads: usize =
            workers.iter().filter(|worker| worker.gpu.is_none()).map(|worker| worker.threads).sum();
        format!(
            "{gpus} GPU(s){emulated} and {threads} thread(s) of {ranks} rank(s) in {}",
            duration(report.compute_seconds)
        )
    } else {
        format!("{} in {}", describe_backend(report), describe_cost(report))
    };
    if *resumed > 0 {
        text += &format!("; {resumed} tile(s) were finished before");
    }
    text
}
