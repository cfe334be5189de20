use clap::Args;
use pellicle::psf::psf;
use pellicle::{Raster, RawOptions};
use pellicle_job::preview::{Palette, picture};
use pellicle_runtime::options::Given;

use crate::console::{Console, Failure};
use crate::job::{self, JobArguments};
use crate::outputs::{self, check_holds_floats, check_names, check_overlap};
use crate::report::describe_output;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    job: JobArguments,
}

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let job = &arguments.job;
    let progress = console.progress();
    let mut execution = job::execution(given)?;
    execution.progress = Some(&progress);
    check_names(job.outputs())?;
    check_holds_floats(&job.output, "floats")?;
    check_overlap([], job.outputs(), "give it another name")?;
    let made = psf(&job::options(given)?, &execution)?;

    let preview = job.preview.as_ref().map(|_| section(&made.raster)).transpose()?;
    let files = Vec::from_iter(
        job.outputs().map(|(_, path)| path).zip([&made.raster].into_iter().chain(&preview)),
    );
    let dtype = outputs::write(&files, &job::options::<RawOptions>(given)?, console)?;
    let (text, json) = describe_output(&job.output, &made.raster, dtype, &made.report);
    console.report(&text, &json)
}

/// A section through the axis of a 3-D PSF, with a gamma that shows its rings.
fn section(psf: &Raster) -> Result<Raster<'static>, Failure> {
    let mut taps = pellicle::ndarray::ArrayD::<f32>::try_from(psf.samples.clone())?;
    if let [_, rows, _] = *taps.shape() {
        taps.index_axis_inplace(pellicle::ndarray::Axis(1), rows / 2);
    }
    Ok(picture(&Raster::new(taps.mapv(f32::cbrt)), Palette::Viridis)?)
}
