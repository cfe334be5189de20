//! The trial that a GPU must pass before `auto` gives it work.

use ndarray::{Array3, ArrayD};
use pellicle_deconv::tiles::Job;
use pellicle_runtime::with;

use super::DeconvolveOptions;
use crate::{Backend, Error, Execution, Raster};

/// The fraction of the peak by which a GPU's rounding may differ from the CPU's.
const TRIAL_TOLERANCE: f32 = 1e-3;

/// Deconvolves a small image of the job's dimension on the GPU and on the CPU, and compares them.
pub fn try_gpu(job: &Job, execution: &Execution) -> Result<(), Error> {
    let depth = if job.psfs.iter().any(|psf| psf.taps().dim().0 > 1) { 3 } else { 1 };
    let mut random = fastrand::Rng::with_seed(1);
    let image = Raster::new(Array3::from_shape_simple_fn((depth, 24, 28), || 1.0 + random.f32()));
    let psf = [Raster::new(Array3::from_shape_fn((depth, 3, 3), |(z, y, x)| {
        0.5_f32.powi((z.abs_diff(depth / 2) + y.abs_diff(1) + x.abs_diff(1)) as i32)
    }))];
    let options = DeconvolveOptions {
        iterations: 3,
        accelerate: job.iterations.accelerate,
        ..DeconvolveOptions::default()
    };
    let result_on = |backend| {
        let on = with!(*execution, backend, threads: Some(1), progress: None);
        let samples = super::deconvolve(&image, &psf, &options, &on)?.raster.samples;
        Ok::<_, Error>(ArrayD::<f32>::try_from(samples)?)
    };
    let (found, expected) = (result_on(Backend::Cuda)?, result_on(Backend::Cpu)?);
    let tolerance = TRIAL_TOLERANCE * expected.fold(0.0, |peak: f32, &value| peak.max(value));
    if !found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() <= tolerance) {
        let why =
            "its result for a small trial differs from the CPU's: run `pellicle verify deconvolve`";
        return Err(Error::backend(why));
    }
    Ok(())
}
