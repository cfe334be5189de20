use std::path::{Path, PathBuf};

use clap::Args;
use pellicle::Backend;
use pellicle::oqm::{Acquisition, Alignment, Microscopy, OqmOptions, oqm};
use pellicle::tools::preview::{Palette, picture};
use serde_json::json;

use crate::console::{Console, Failure, duration};
use crate::job::{JobArguments, NoCore, RawArguments, lacking};
use crate::method::MethodArguments;
use crate::outputs::{self, check_holds_floats, check_names, check_overlap};
use crate::report::{describe_output, describe_unwrapping};

#[derive(Args)]
#[command(mut_args(lacking(&[Backend::Rtl])))]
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
    /// Also write the wrapped phase
    #[arg(long, value_name = "F")]
    wrapped: Option<PathBuf>,
    /// Also write the amplitude of the field
    #[arg(long, value_name = "F")]
    amplitude: Option<PathBuf>,
    /// Also write the optical path difference, in the unit of the wavelength
    #[arg(long, value_name = "F")]
    opd: Option<PathBuf>,
    /// The light's wavelength, for --opd [default: the acquisition's]
    #[arg(long, value_name = "L", requires = "opd")]
    wavelength: Option<f64>,
    #[command(flatten)]
    raw: RawArguments,
    #[command(flatten)]
    method: MethodArguments,
}

impl Arguments {
    /// Pairs of an option and its path; the picture is last.
    fn outputs(&self) -> impl Iterator<Item = (&str, &Path)> {
        let outputs = [
            ("-o", Some(&self.job.output)),
            ("--wrapped", self.wrapped.as_ref()),
            ("--amplitude", self.amplitude.as_ref()),
            ("--opd", self.opd.as_ref()),
            ("--preview", self.job.preview.as_ref()),
        ];
        outputs.into_iter().filter_map(|(option, path)| Some((option, path?.as_path())))
    }
}

pub fn run(arguments: &Arguments, console: &Console) -> Result<(), Failure> {
    let (progress, raw) = (console.progress(), arguments.raw.options());
    let mut execution = arguments.job.execution(&NoCore)?;
    execution.progress = Some(&progress);
    let mut options = OqmOptions::default();
    (options.method, options.p, options.arm) = arguments.method.options()?;
    (options.wrapped, options.amplitude) =
        (arguments.wrapped.is_some(), arguments.amplitude.is_some());
    options.path_difference = arguments.opd.is_some();
    check_names(arguments.outputs())?;
    for (_, path) in arguments.outputs().filter(|&(option, _)| option != "--preview") {
        check_holds_floats(path, "floats")?;
    }

    let mut acquisition = Acquisition::read(&arguments.acquisition, &raw)?;
    acquisition.wavelength = arguments.wavelength.or(acquisition.wavelength);
    check_overlap(
        acquisition.files().into_iter().map(PathBuf::as_path),
        arguments.outputs(),
        "give it another name",
    )?;
    for (_, path) in arguments.outputs().filter(|&(option, _)| option != "--preview") {
        pellicle::tools::check_fits(
            path,
            acquisition.cameras[0].mixed.samples.shape(),
            pellicle::Dtype::F32,
        )?;
    }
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
    let files = Vec::from_iter(arguments.outputs().map(|(_, path)| path).zip(rasters));
    let dtype = outputs::write(&files, &raw, console)?;

    console.remark(&report.notes, &report.warnings);
    let (mut text, mut json) = describe_output(&arguments.job.output, phase, dtype, report);
    describe_unwrapping((&mut text, &mut json), options.method, *residues, *converged);
    let mut seconds = result.frame_seconds.clone();
    seconds.sort_by(f64::total_cmp);
    let frames = seconds.len();
    let (median, worst) =
        ((seconds[(frames - 1) / 2] + seconds[frames / 2]) / 2.0, seconds[frames - 1]);
    text += &format!(
        "; frames: {frames}, latency: median {}, worst {}",
        duration(median),
        duration(worst)
    );
    json["frames"] = frames.into();
    json["median_frame_seconds"] = median.into();
    json["worst_frame_seconds"] = worst.into();
    json["cameras"] = json!(
        result
            .alignments
            .map(|Alignment { matrix, offset }| json!({ "matrix": matrix, "offset": offset }))
    );
    console.report(&text, &json)
}
