use clap::Args;
use pellicle::psf::{Model, PsfOptions, psf};
use pellicle::tools::preview::{Palette, picture};
use pellicle::{Backend, Raster, RawOptions};

use crate::console::{Console, Failure};
use crate::job::{JobArguments, NoCore, lacking, one_of};
use crate::outputs::{self, check_holds_floats, check_names, check_overlap};
use crate::report::describe_output;
use crate::values::{size, voxel};

#[derive(Args)]
#[command(mut_args(lacking(&[Backend::Cuda, Backend::Rtl])))]
pub struct Arguments {
    /// Diffraction by a round pupil, or the Gaussian that is like it at the focus
    #[arg(long, default_value_t, value_parser = one_of::<Model>(Model::NAMES))]
    model: Model,
    /// The objective's numerical aperture
    #[arg(long)]
    na: f64,
    /// Of the emitted light, in nanometres
    #[arg(long, value_name = "NM")]
    wavelength: f64,
    /// The refractive index of the immersion medium: 1 for air, 1.33 for water, 1.515 for oil
    #[arg(long, value_name = "N")]
    index: f64,
    /// In nanometres, such as 300x130x130; without Z, the PSF is 2-D
    #[arg(long, value_name = "[Zx]YxX", value_parser = voxel)]
    voxel: [f64; 3],
    /// Planes, rows and columns [default: enough for the model]
    #[arg(long, value_name = "[Zx]YxX", value_parser = size)]
    size: Option<[usize; 3]>,
    #[command(flatten)]
    job: JobArguments,
}

pub fn run(arguments: &Arguments, console: &Console) -> Result<(), Failure> {
    let &Arguments { model, na, wavelength, index, voxel, size, ref job } = arguments;
    let progress = console.progress();
    let mut execution = job.execution(&NoCore)?;
    execution.progress = Some(&progress);
    check_names(job.outputs())?;
    check_holds_floats(&job.output, "floats")?;
    check_overlap([], job.outputs(), "give it another name")?;
    let mut options = PsfOptions::new(na, wavelength, index, voxel);
    (options.model, options.size) = (model, size);
    let made = psf(&options, &execution)?;

    let preview = job.preview.as_ref().map(|_| section(&made.raster)).transpose()?;
    let files = Vec::from_iter(
        job.outputs().map(|(_, path)| path).zip([&made.raster].into_iter().chain(&preview)),
    );
    let dtype = outputs::write(&files, &RawOptions::default(), console)?;
    let (text, mut json) = describe_output(&job.output, &made.raster, dtype, &made.report);
    json["model"] = model.to_string().into();
    console.report(&text, &json)
}

/// Through the axis of a 3-D one, and with a gamma that shows its rings.
fn section(psf: &Raster) -> Result<Raster<'static>, Failure> {
    let mut taps = pellicle::ndarray::ArrayD::<f32>::try_from(psf.samples.clone())?;
    if let [_, rows, _] = *taps.shape() {
        taps.index_axis_inplace(pellicle::ndarray::Axis(1), rows / 2);
    }
    Ok(picture(&Raster::new(taps.mapv(f32::cbrt)), Palette::Viridis)?)
}
