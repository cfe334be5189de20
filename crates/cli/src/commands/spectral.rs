use std::path::PathBuf;

use clap::{Args, Subcommand};
use pellicle::spectral::{self, Product, Scene, SceneOptions, SpectralOptions, Summary};
use pellicle::{Staged, stage};
use pellicle_runtime::options::{Given, Options};

use crate::console::{Console, Failure};
use crate::job::{self, JobArguments};
use crate::outputs::{check_names, check_overlap, has_extension};
use crate::report::describe_written;

const SENSOR: &str = r#"A sensor is a TOML file, with a [[band]] for each band of the image:

  name = "My sensor"
  fill = 0            # the count that means no data

  [[band]]
  name = "3"
  role = "red"        # coastal, blue, green, red, nir, swir1, swir2, pan, cirrus, thermal
  wavelength = 0.66   # micrometres; or tau_r, the optical depth of the molecules
  gain = 1.044        # radiance = gain x count + bias
  bias = -2.2
  e0 = 1551           # the sun's irradiance; or k1 and k2 for a thermal band
  tau_g = 0.018       # the optical depth of ozone"#;

#[derive(Subcommand)]
#[command(after_long_help = SENSOR)]
pub enum Command {
    /// Reflectance at the top of the atmosphere, or with --rayleigh corrected for Rayleigh scattering
    Reflectance(Arguments),
    /// A picture with three bands as red, green and blue
    Composite(Arguments),
    /// NDVI, NDWI, NBR, or the normalised difference of any two bands
    Index(Arguments),
    /// Brightness temperature in kelvin, or the surface temperature of a Level 2 product
    Temperature(Arguments),
}

#[derive(Args)]
pub struct Arguments {
    /// A Landsat MTL file, folder or .tar; a Sentinel-2 .SAFE folder or .zip; a multiband image; or the file of each band
    #[arg(value_name = "SCENE", required = true)]
    input: Vec<PathBuf>,
    #[command(flatten)]
    job: JobArguments,
}

pub fn run(command: Command, given: &Given, console: &Console) -> Result<(), Failure> {
    let (product, Arguments { input, job }) = match command {
        Command::Reflectance(arguments) => (Product::Reflectance, arguments),
        Command::Composite(arguments) => (Product::Composite, arguments),
        Command::Index(arguments) => (Product::Index, arguments),
        Command::Temperature(arguments) => (Product::Temperature, arguments),
    };
    let mut options = SpectralOptions::new(product).with(given).map_err(job::usage)?;
    let mut execution = job::execution(given)?;
    check_names(job.outputs())?;
    options.picture |= has_extension(&job.output, &["png"]);
    options.check_picture(job.preview.is_some()).map_err(job::usage)?;
    let scene_options: SceneOptions = job::options(given)?;
    let scene = Scene::open_bands(&input, &scene_options)?;
    let named = SceneOptions::specs().into_iter().filter_map(|spec| given.path(spec.name));
    check_overlap(
        scene.files().chain(named).chain(input.iter().map(PathBuf::as_path)),
        job.outputs(),
        "give it another name",
    )?;

    let parts = job.outputs().count();
    let progress = [0, parts - 1].map(|index| console.progress_of_part(index, parts));
    let _writing = console.hold_exit();
    execution.progress = Some(&progress[0]);
    let (product, summary) = spectral::stage(&scene, &options, &job.output, &execution)?;
    let mut staged = vec![product];
    if let Some(path) = &job.preview {
        execution.progress = Some(&progress[1]);
        let preview = spectral::preview(&scene, &options, &execution)?;
        staged.push(stage(path, &preview, &scene_options.raw)?);
    }
    console.check_interrupt()?;
    Staged::commit_all(staged)?;

    let Summary { shape, dtype, bands, ranges, report, .. } = summary;
    console.remark_on(&report);
    let (mut text, json) =
        describe_written(&job.output, &shape, dtype, !ranges.is_empty(), &report);
    text += &format!("; {} of {}", options.product, bands.join(", "));
    text.extend(scene.sensor().map(|sensor| format!(" of {sensor}")));
    let ends = Vec::from_iter(ranges.iter().map(|[low, high]| format!("{low:.4} to {high:.4}")));
    text.extend((!ends.is_empty()).then(|| format!(", shown from {}", ends.join(", "))));
    console.report(&text, &json)
}
