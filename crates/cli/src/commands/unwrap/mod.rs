mod arguments;
mod batch;
mod echoes;
mod files;

pub use arguments::Arguments;
use pellicle::unwrap::{FileJob, Files, UnwrapOptions, Written, memory_limit};
use pellicle::{Execution, RawOptions, Staged};
use pellicle_job::Resources;
use pellicle_runtime::options::Given;

use crate::batch::Done;
use crate::console::{Console, Failure};
use crate::flags::spell;
use crate::job;
use crate::memory::keep_within;
use crate::report::{describe_unwrapping, describe_written};

/// What all inputs have in common.
#[derive(Clone, Copy)]
struct Settings<'a> {
    options: UnwrapOptions<'a>,
    raw: RawOptions,
    execution: Execution<'a>,
}

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let (execution, options): (Execution, UnwrapOptions) =
        (job::execution(given)?, job::options(given)?);
    let raw = job::options::<RawOptions>(given)?.among(&arguments.inputs);
    let mut settings = Settings { options, raw, execution };
    let plan = files::plan(arguments, given)?;
    let prepare = || files::prepare(arguments, given, &plan);
    // The report is of one shape, however many files a glob has found.
    if plan[0].output != arguments.job.output {
        return batch::run(arguments, &plan, &prepare, settings, console);
    }
    if arguments.mpi {
        let why =
            "--mpi shares the files of a batch among the ranks: give -o a folder or a pattern";
        return Err(Failure::Usage(why.into()));
    }
    prepare()?;
    execution.check_threads()?;
    keep_within(memory_limit(&options), execution.thread_count()?);
    let progress = console.progress();
    settings.execution.progress = Some(&progress);
    let done = finish(settings.open(&plan[0])?, &plan[0], console)?;
    console.remark(&done.notes, &done.warnings);
    console.report(&done.text, &done.to_json())
}

impl<'a> Settings<'a> {
    fn open(&self, files: &'a Files) -> Result<FileJob<'a>, Failure> {
        Ok(FileJob::new(files, &self.raw, &self.options, &self.execution)?)
    }
}

/// Does the work. The results replace the old ones together, or not at all.
fn finish(job: FileJob, files: &Files, console: &Console) -> Result<Done, Failure> {
    let Written { files: staged, shape, report, .. } = job.run()?;
    let (dtype, _writing) = (staged[0].dtype, console.hold_exit());
    console.check_interrupt()?;
    Staged::commit_all(staged)?;

    let (mut text, mut json) = describe_written(&files.output, &shape, dtype, false, &report);
    let residues = json["residues"].as_u64().unwrap_or_default() as usize;
    text += &match json.get("echoes") {
        Some(echoes) => format!("; as a volume, echoes: {echoes}, residues: {residues}"),
        None => describe_unwrapping(residues, json["converged"] == true),
    };
    for key in ["rounds", "iterations", "saturated", "components", "pieces"] {
        let count = report.details.get(key).filter(|&count| key != "pieces" || count != 1);
        text.extend(count.map(|count| format!(", {key}: {count}")));
    }
    json["input"] = files.input.to_string_lossy().into();
    let [notes, warnings] = report.remarks(spell);
    Ok(Done { text, json: json.to_string(), notes, warnings })
}
