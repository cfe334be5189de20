//! Makes a product, in memory or in a file.

use std::path::Path;

use ndarray::Array3;
use pellicle_job::Resources;
use pellicle_job::planes::Stack;
use pellicle_raster::{Header, Sink};

use super::pipeline::Job;
use super::{Scene, SpectralOptions, Summary, report};
use crate::{Error, Execution, Outcome, Staged};

/// Computes a product in memory. Values are `float32`, with NaN for no data. A picture is red, green, blue and alpha
/// bytes.
///
/// # Errors
/// The scene lacks what the product needs, a band cannot be read, or the result is over 4 GiB.
pub fn compute(
    scene: &Scene,
    options: &SpectralOptions,
    execution: &Execution,
) -> Result<Outcome, Error> {
    execution.install(|| {
        let job = Job::new(&scene.0, options, execution)?;
        let [planes, rows, columns] = job.packed_shape();
        Stack::of(&[planes, rows, columns])?.resized((rows, columns), size_of::<u32>())?;
        let zeros = pellicle_runtime::zeroed(planes * rows * columns);
        let mut packed =
            Array3::from_shape_vec(job.packed_shape(), zeros).expect("as many as that");
        let report = job.fill(packed.view_mut())?;
        let raster = job.plan.pixel_format().raster(packed);
        Ok(Outcome::new(raster.with_metadata(job.plan.metadata()), report))
    })
}

/// Computes a product into a file, one window at a time, so the scene may be of any size. A TIFF is tiled. Only a
/// picture in another format is held wholly in memory.
///
/// # Errors
/// Those of [`compute`], except for the size limit; or the file cannot be written. An existing file is then unchanged.
pub fn write(
    scene: &Scene,
    options: &SpectralOptions,
    path: impl AsRef<Path>,
    execution: &Execution,
) -> Result<Summary, Error> {
    let (staged, summary) = stage(scene, options, path, execution)?;
    staged.commit()?;
    Ok(summary)
}

/// Like [`write()`], but leaves the file uncommitted, so that several outputs can be replaced together.
///
/// # Errors
/// Those of [`write()`].
pub fn stage(
    scene: &Scene,
    options: &SpectralOptions,
    path: impl AsRef<Path>,
    execution: &Execution,
) -> Result<(Staged, Summary), Error> {
    let path = path.as_ref();
    // This is checked before the scene is sampled.
    pellicle_raster::check_output(path)?;
    execution.install(|| {
        let job = Job::new(&scene.0, options, execution)?;
        let (pixel_format, metadata) = (job.plan.pixel_format(), job.plan.metadata());
        let (shape, dtype) = pixel_format.image(job.packed_shape());
        let header = Header { shape: &shape, dtype, metadata: &metadata, tiled: true };
        let sink = Sink::create(path, header, &scene.0.options.raw)?;
        let report = job.write(&sink)?;
        let staged = sink.stage()?;
        execution.reporter().report(1, 1)?;
        let bands = report::bands(&scene.0, &job.plan);
        Ok((staged, Summary { shape, dtype, bands, ranges: job.plan.ranges().into(), report }))
    })
}
