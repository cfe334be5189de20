//! Deconvolution.

use ndarray::{Array3, ArrayD};
use pellicle::deconvolve::DeconvolveOptions;
use pellicle::{Backend, Error, Execution, Raster};
use pellicle_job::Resources;
use pellicle_runtime::{message, with};

use super::comparison::{Comparison, first_difference};
use super::{Verification, as_floats, in_software};

/// The rounding error that `f32` may cause, as a fraction of the peak.
const ROUNDING: f64 = 1e-4;

/// A noisy stack, and a PSF that is not symmetric.
pub fn test_stack() -> (Raster<'static>, Raster<'static>) {
    let mut random = fastrand::Rng::with_seed(1);
    let image = Array3::from_shape_simple_fn((6, 45, 52), || (1e3 * random.f32().powi(8)) as u16);
    let psf = Array3::from_shape_fn((5, 7, 9), |(z, y, x)| {
        let (z, y, x) = (z as f32 - 2.0, y as f32 - 3.0, x as f32 - 4.0);
        (-(z * z + y * y + x * x + y * x.abs()) / 4.0).exp()
    });
    (Raster::new(image), Raster::new(psf))
}

/// Compares the optimised path and the GPU with the reference, and each instruction set with the first.
pub fn deconvolve(
    image: &Raster,
    psf: &Raster,
    execution: &Execution,
) -> Result<Verification, Error> {
    let (mut backends, no_gpu) = in_software(execution, image.samples.shape().iter().product())?;
    // One tile, since the reference would cut the image elsewhere to fit the memory.
    let options = with!(DeconvolveOptions::default(), tile: Some(u32::MAX as usize));
    let mut notes = Vec::from_iter(no_gpu);
    if let Err(why) = pellicle_gpu::fft_version()
        && execution.backend != Backend::Cuda
        && backends.pop_if(|on| on.backend == Backend::Cuda).is_some()
    {
        notes.push(message!("cuda was left out: ", why.cause()));
    }
    let comparison = Comparison {
        job: "deconvolve",
        rounding: ROUNDING,
        is_gpu_exact: false,
        difference: &difference,
    };
    let (checks, _) = comparison.run(&backends, execution.reporter(), |on| {
        let outcome =
            pellicle::deconvolve::deconvolve(image, std::slice::from_ref(psf), &options, on)?;
        Ok((as_floats(&outcome.raster.samples)?, outcome.report))
    })?;
    Ok(Verification { checks, notes })
}

fn difference(found: &ArrayD<f64>, expected: &ArrayD<f64>, tolerance: f64) -> Option<String> {
    let limit = tolerance * expected.fold(0.0, |peak: f64, &value| peak.max(value));
    first_difference(found, expected, |a, b| (a - b).abs() <= limit)
}
