mod arguments;

use std::path::{Path, PathBuf};

pub use arguments::Arguments;
use pellicle::deconvolve::{Cluster, Estimate, FileJob, Summary, WorkerReport};
use pellicle::tools::preview::{Palette, picture};
use pellicle::tools::{projection, stage};
use pellicle::{Error, ErrorKind, RawOptions, read_with};
use serde_json::{Value, json};

use crate::console::{Console, Failure, duration};
use crate::job::NoCore;
use crate::outputs::{check_names, check_overlap, has_extension};
use crate::report::{describe_backend, describe_cost, describe_shape, report_json};

pub fn run(arguments: &Arguments, console: &Console) -> Result<(), Failure> {
    let Arguments { input, psf, job, .. } = arguments;
    let progress = console.progress();
    let raw = arguments.raw.options().among(psf.iter().chain([input]));
    let mut execution = job.execution(&NoCore)?;
    execution.progress = Some(&progress);
    let cluster = arguments.mpi.then(Cluster::join).transpose()?;
    if let Some(cluster) = cluster.as_ref().filter(|cluster| !cluster.is_master()) {
        return Ok(cluster.serve(input, &job.output, &raw, &execution)?);
    }

    check_names(job.outputs())?;
    if !has_extension(&job.output, &["tif", "tiff", "npy", "f32"]) {
        let why = "cannot hold the result: use .tif, .npy or .f32, and --preview for a picture";
        return Err(Failure::Job(format!("{:?} {why}", job.output)));
    }
    check_overlap(
        psf.iter().chain([input]).map(PathBuf::as_path),
        job.outputs(),
        "give it another name",
    )?;
    let psfs = psf.iter().map(|path| read_with(path, &raw)).collect::<Result<Vec<_>, _>>()?;
    let planned = FileJob::new(
        input,
        &job.output,
        &raw,
        &psfs,
        &arguments.options(),
        &execution,
        cluster.as_ref(),
    )?;
    drop(psfs);

    let (shape, told) =
        (planned.shape().to_vec(), [planned.notes().len(), planned.warnings().len()]);
    let (text, mut json) = describe_estimate(&planned.estimate());
    console.remark(planned.notes(), planned.warnings());
    if arguments.dry_run {
        return console.report(&text, &json);
    }
    console.tell("plan", [text]);
    // When a rank is lost, mpirun leaves the master no time to say so.
    let advice = "if this job is cut short, running it again goes on from its finished tiles";
    console.remark(arguments.mpi.then(|| advice.into()).as_slice(), &[]);
    let summary = finish(planned, job.preview.as_deref(), &raw, console)
        .inspect_err(|why| tell_of_finished_tiles(&job.output, why, console))?;

    console.remark(&summary.report.notes[told[0]..], &summary.report.warnings[told[1]..]);
    let text = format!(
        "wrote {}: {} float32, on {}",
        job.output.display(),
        describe_shape(&shape),
        describe_work(&summary)
    );
    let mut report = report_json(&summary.report);
    let rest = json!({
        "output": job.output.to_string_lossy(),
        "shape": shape,
        "dtype": "float32",
        "resumed_tiles": summary.resumed,
        "workers": Value::from_iter(summary.workers.iter().map(worker_json)),
    });
    for part in [json.take(), rest] {
        part.as_object().into_iter().flatten().for_each(|(key, value)| report[key] = value.clone());
    }
    console.report(&text, &report)
}

/// Does the work. The result and its preview replace the old ones together, or not at all.
fn finish(
    planned: FileJob,
    preview: Option<&Path>,
    raw: &RawOptions,
    console: &Console,
) -> Result<Summary, Error> {
    let draft = planned.draft()?;
    let shown = preview.map(|_| picture(&projection(&draft)?, Palette::Photograph)).transpose()?;
    let _writing = console.hold_exit();
    let staged = preview.zip(shown).map(|(path, shown)| stage(path, &shown, raw)).transpose()?;
    draft.commit(staged.into_iter().collect())
}

fn describe_estimate(&Estimate { tiles, tile, guard, bytes, .. }: &Estimate) -> (String, Value) {
    let text = format!(
        "{tiles} tile(s) of {} x {} with a guard band of {guard}, in at most {} MiB of memory",
        tile.0,
        tile.1,
        bytes.div_ceil(1 << 20)
    );
    (
        text,
        json!({ "tiles": tiles, "tile": [tile.0, tile.1], "guard": guard, "memory_bytes": bytes }),
    )
}

fn tell_of_finished_tiles(output: &Path, why: &Error, console: &Console) {
    let folder = pellicle::tools::real_path(output).with_added_extension("resume");
    let advice =
        format!("finished tiles are kept in {folder:?}; running the job again goes on from them");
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

fn worker_json(worker: &WorkerReport) -> Value {
    json!({
        "rank": worker.rank,
        "device": worker.gpu,
        "emulated": worker.emulated,
        "threads": worker.threads,
        "shared_storage": worker.shared_storage,
        "tiles": worker.tiles,
    })
}
