use std::path::{Path, PathBuf};

use clap::Args;
use pellicle::deconvolve::{Cluster, Estimate, FileJob, Summary};
use pellicle::{Error, ErrorKind, RawOptions, read_with, stage};
use pellicle_job::preview::{Palette, picture};
use pellicle_runtime::options::Given;

use crate::console::{Console, Failure, duration};
use crate::flags::spell;
use crate::job::{self, JobArguments};
use crate::outputs::{check_names, check_overlap, has_extension};
use crate::report::{describe_backend, describe_cost, describe_shape};

#[derive(Args)]
#[command(after_help = "On a cluster, with a build that has the feature mpi:

  mpirun -n 8 --bind-to none pellicle deconvolve IN --psf PSF -o OUT --tile 512 --mpi")]
pub struct Arguments {
    /// An image or a stack. Each channel and time point is deconvolved separately
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The point spread function. Repeat it for each channel, or for each cell in --psf-grid
    #[arg(long, required = true)]
    psf: Vec<PathBuf>,
    #[command(flatten)]
    job: JobArguments,
    /// Prints the tiles and the memory that the job would use, and stops
    #[arg(long, help_heading = "Large jobs")]
    dry_run: bool,
    /// Distributes the tiles among the MPI ranks that mpirun started
    #[arg(long, help_heading = "Large jobs")]
    mpi: bool,
    /// Computes only the tiles that an earlier run of this job did not finish. This is the default
    #[arg(long, conflicts_with = "restart", help_heading = "Large jobs")]
    resume: bool,
}

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let Arguments { input, psf, job, .. } = arguments;
    let progress = console.progress();
    let raw = job::options::<RawOptions>(given)?.among(psf.iter().chain([input]));
    let options = job::options(given)?;
    let mut execution = job::execution(given)?;
    execution.progress = Some(&progress);
    let cluster = arguments.mpi.then(Cluster::join).transpose()?;
    if let Some(cluster) = cluster.as_ref().filter(|cluster| !cluster.is_master()) {
        return Ok(cluster.serve(input, &job.output, &raw, &execution)?);
    }

    check_names(job.outputs())?;
    if !has_extension(
        &job.output,
        &["tif", "tiff", "npy", "f32", "h5", "hdf5", "he5", "nc", "nc4", "grd"],
    ) {
        let why =
            "cannot hold the result: use .tif, .npy, .h5, .nc or .f32, and --preview for a picture";
        return Err(Failure::Job(format!("{:?} {why}", job.output)));
    }
    check_overlap(
        psf.iter().chain([input]).map(PathBuf::as_path),
        job.outputs(),
        "give it another name",
    )?;
    let psfs = psf.iter().map(|path| read_with(path, &raw)).collect::<Result<Vec<_>, _>>()?;
    let planned =
        FileJob::new(input, &job.output, &raw, &psfs, &options, &execution, cluster.as_ref())?;
    drop(psfs);

    let shape = planned.shape().to_vec();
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
    let summary = finish(planned, job.preview.as_deref(), &raw, console)
        .inspect_err(|why| tell_of_finished_tiles(&job.output, why, console))?;

    let [notes, warnings] = summary.report.remarks(spell);
    console.remark(&notes[told[0]..], &warnings[told[1]..]);
    let text = format!(
        "wrote {}: {} float32, on {}",
        job.output.display(),
        describe_shape(&shape),
        describe_work(&summary)
    );
    let mut json = summary.report.to_json(spell);
    json["output"] = job.output.to_string_lossy().into();
    json["shape"] = shape.into();
    json["dtype"] = "float32".into();
    console.report(&text, &json)
}

/// Does the work. The result and its preview replace the old ones together, or not at all.
fn finish(
    planned: FileJob,
    preview: Option<&Path>,
    raw: &RawOptions,
    console: &Console,
) -> Result<Summary, Error> {
    let draft = planned.draft()?;
    let shown = preview.map(|_| picture(&draft.projection()?, Palette::Photograph)).transpose()?;
    let _writing = console.hold_exit();
    let staged = preview.zip(shown).map(|(path, shown)| stage(path, &shown, raw)).transpose()?;
    draft.commit(staged.into_iter().collect())
}

fn describe_estimate(
    &Estimate { tiles, tile: (rows, columns), guard, bytes, .. }: &Estimate,
) -> String {
    format!(
        "{tiles} {} of {rows} x {columns} with a guard band of {guard} pixels, in at most {} MiB of memory",
        if tiles == 1 { "tile" } else { "tiles" },
        bytes.div_ceil(1 << 20)
    )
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
