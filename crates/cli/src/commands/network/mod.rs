mod picture;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use pellicle::deconvolve::Cluster;
use pellicle::network::{FileJob, Files, Input, NetworkOptions};
use pellicle::{Error, Execution, RawOptions};
use pellicle_job::Resources;
use pellicle_raster::{Replacement, split_band};
use pellicle_runtime::options::Given;
use pellicle_runtime::with;

use crate::batch::expand;
use crate::console::{Console, Failure};
use crate::flags::spell;
use crate::job;
use crate::memory::keep_within;
use crate::outputs::check_overlap;
use crate::report::{describe_backend, describe_cost};

const PICTURE: &str = "network.svg";

#[derive(Args)]
#[command(after_help = "\
--coherence and --mask each name one file or a pattern. In a pattern, {pair} is the two dates as the input's path \
spells them, {dir} its folder, and {name} its name less its extension: --coherence '{dir}/{pair}.cor.tif'. As in the \
shell, {name%END} and {name#START} leave a part out, and {name/OLD/NEW} replaces one. Any input may name one band, as \
in FILE:2")]
pub struct Arguments {
    /// The pairs, wrapped or unwrapped, or one phase-linked image for each date. The dates come from their names, their
    /// folders or their metadata
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    /// The folder for the results
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Distributes the work among the MPI ranks that mpirun started
    #[arg(long, help_heading = "Large jobs")]
    mpi: bool,
    /// Discards the work of an interrupted run
    #[arg(long, help_heading = "Large jobs")]
    restart: bool,
}

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let (mut execution, options): (Execution, NetworkOptions) =
        (job::execution(given)?, job::options(given)?);
    let raw = job::options::<RawOptions>(given)?.among(&arguments.inputs);
    let input = |phase: &PathBuf| {
        let layer = |option| {
            given.path(option).map(|pattern| expand(pattern, split_band(phase).0)).transpose()
        };
        Ok(
            with!(Input::default(), phase: phase.clone(), coherence: layer("coherence")?, mask: layer("mask")?),
        )
    };
    let inputs = arguments.inputs.iter().map(input).collect::<Result<_, Failure>>()?;
    let files = with!(Files::default(), inputs: inputs, output: arguments.output.clone(), restart: arguments.restart);
    if files.output.is_file() {
        return Err(Failure::Usage(format!("-o {:?} is a file: give a folder", files.output)));
    }

    let cluster = arguments.mpi.then(Cluster::join).transpose()?;
    let progress = console.progress();
    execution.progress = Some(&progress);
    let job = FileJob::new(&files, &raw, &options, &execution, cluster.as_ref())?;
    let (picture, outputs) = (files.output.join(PICTURE), job.outputs());
    check_overlap(
        files.paths(),
        outputs.iter().chain([&picture]).map(|path| ("the result", &**path)),
        "give -o another folder",
    )?;
    keep_within(job.memory_limit(), execution.thread_count()?);
    let Some(written) = job.run()? else { return Ok(()) };

    let _writing = console.hold_exit();
    console.check_interrupt()?;
    let mut json = written.report.to_json(spell);
    let drawn = stage_text(&picture, &picture::svg(&json)).map_err(Error::writing(&picture))?;
    let report = written.commit()?;
    drawn.commit().map_err(Error::writing(&picture))?;

    console.remark_on(&report);
    let count = |key: &str| json[key].as_array().map_or(0, Vec::len);
    let text = format!(
        "wrote {}: {} pairs of {} dates, on {} in {}; corrected pixels: {}, pixels with an open triangle: {} of {}",
        files.output.display(),
        count("pairs"),
        count("dates"),
        describe_backend(&report),
        describe_cost(&report),
        json["corrected_pixels"],
        json["open_pixels"],
        json["valid_pixels"]
    );
    json["output"] = files.output.to_string_lossy().into();
    console.report(&text, &json)
}

fn stage_text(path: &Path, text: &str) -> std::io::Result<Replacement> {
    let (replacement, mut file) = Replacement::create(path)?;
    file.write_all(text.as_bytes()).map(|()| replacement)
}
