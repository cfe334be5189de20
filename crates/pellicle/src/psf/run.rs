use std::time::Instant;

use ndarray::Axis;
use pellicle_deconv::psf::model::{diffraction, gaussian};
use pellicle_job::{Reporting, Resources};
use pellicle_runtime::with;

use super::{Model, PsfOptions};
use crate::{Backend, Error, Execution, Metadata, Outcome, Raster, Report};

/// Computes a `float32` PSF that sums to 1, with its voxel size in the metadata. The computation is in `f64`, on the
/// CPU.
///
/// # Errors
/// An option is out of range.
pub fn psf(options: &PsfOptions, execution: &Execution) -> Result<Outcome, Error> {
    let (started, optics, voxel) = (Instant::now(), options.optics()?, options.voxel);
    let shape = options.shape(optics)?;
    execution.refuse("psf", &[Backend::Cuda, Backend::Rtl])?;
    execution.isa()?;
    // The PSF is held first in `f64`, and then in `f32`.
    pellicle_runtime::require_memory(12 * shape.iter().product::<usize>())?;
    let taps = match options.model {
        Model::Gaussian => gaussian(optics, voxel, shape),
        _ => {
            let microscope = (optics, options.specimen(), options.pinhole());
            execution
                .install(|| Ok(diffraction(microscope, voxel, shape, execution.reporter())?))?
        }
    };
    let is_stack = shape[0] > 1;
    let raster = if is_stack { Raster::new(taps) } else { Raster::new(taps.remove_axis(Axis(0))) };
    let backend =
        if execution.backend == Backend::Reference { Backend::Reference } else { Backend::Cpu };
    let mut report =
        with!(Report::default(), backend, compute_seconds: started.elapsed().as_secs_f64());
    report.detail("model", options.effective_model().to_string());
    Ok(Outcome::new(raster.with_metadata(Metadata::of_volume(voxel, is_stack)), report))
}
