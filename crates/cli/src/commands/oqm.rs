use std::path::{Path, PathBuf};

use clap::Args;
use pellicle::oqm::{Acquisition, Microscopy, oqm};
use pellicle_job::preview::{Palette, picture};
use pellicle_runtime::options::Given;

use crate::console::{Console, Failure, duration};
use crate::job::{self, JobArguments};
use crate::outputs::{self, check_holds_floats, check_names, check_overlap};
use crate::report::{describe_output, describe_unwrapping};

#[derive(Args)]
#[command(after_help = r#"The acquisition, with paths relative to itself:

  background = "blank.toml"    # optional: an empty field, whose phase is subtracted
  wavelength = 633             # optional: for --opd
  [[camera]]                   # four of these, numbered 0 to 3
  mixed = "m0.tif"             # a stack is a time series
  signal = "s0.tif"
  reference = "r0.tif"
  dark = "d0.tif"
  matrix = [[1, 0], [0, 1]]    # optional: common (x, y) = matrix x camera (x, y) + offset
  offset = [0, 0]              # x is the column
  target = "t0.tif"            # optional: an image of a target, to estimate those two from"#)]
pub struct Arguments {
    /// The file that lists the four cameras' images
    #[arg(value_name = "ACQUISITION.toml")]
    acquisition: PathBuf,
    #[command(flatten)]
    job: JobArguments,
}

/// Pairs of a flag and its path. The picture is last.
fn outputs<'a>(job: &'a JobArguments, given: &'a Given) -> Vec<(&'a str, &'a Path)> {
    let outputs = [
        ("-o", Some(job.output.as_path())),
        ("--wrapped", given.path("wrapped")),
        ("--amplitude", given.path("amplitude")),
        ("--opd", given.path("path_difference")),
        ("--preview", job.preview.as_deref()),
    ];
    outputs.into_iter().filter_map(|(flag, path)| Some((flag, path?))).collect()
}

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let progress = console.progress();
    let mut execution = job::execution(given)?;
    execution.progress = Some(&progress);
    let options = job::options(given)?;
    let raw = job::options(given)?;
    let named = outputs(&arguments.job, given);
    let results = || named.iter().filter(|(flag, _)| *flag != "--preview").map(|&(_, path)| path);
    check_names(named.clone())?;
    results().try_for_each(|path| check_holds_floats(path, "floats"))?;

    let acquisition = Acquisition::read(&arguments.acquisition, &raw)?;
    check_overlap(
        acquisition.files().into_iter().map(PathBuf::as_path),
        named.clone(),
        "give it another name",
    )?;
    let shape = acquisition.cameras[0].mixed.samples.shape();
    results()
        .try_for_each(|path| pellicle_raster::check_fits(path, shape, pellicle::Dtype::F32))?;
    let result = oqm(&acquisition, &options, &execution)?;
    drop(acquisition);

    let Microscopy {
        phase, wrapped, amplitude, path_difference, report, residues, converged, ..
    } = &result;
    let preview =
        arguments.job.preview.as_ref().map(|_| picture(phase, Palette::Cyclic)).transpose()?;
    let rasters = [phase]
        .into_iter()
        .chain([wrapped, amplitude, path_difference, &preview].into_iter().flatten());
    let files = Vec::from_iter(named.into_iter().map(|(_, path)| path).zip(rasters));
    let dtype = outputs::write(&files, &raw, console)?;

    console.remark_on(report);
    let (mut text, json) = describe_output(&arguments.job.output, phase, dtype, report);
    let latency = |key| duration(report.details[key].as_f64().unwrap_or_default());
    text += &describe_unwrapping(*residues, *converged);
    text += &format!(
        "; frames: {}, latency: median {}, worst {}",
        result.frame_seconds.len(),
        latency("median_frame_seconds"),
        latency("worst_frame_seconds")
    );
    console.report(&text, &json)
}
