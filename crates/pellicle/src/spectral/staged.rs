//! A product in a file that is not yet in place, so that it can be committed with others.

use std::path::Path;

use pellicle_raster::{Header, Sink, Staged};

use super::pass::Job;
use super::{Scene, SpectralOptions, Summary};
use crate::{Error, Execution};

/// All of [`write`](super::write()) but the last step.
pub fn stage(
    scene: &Scene,
    options: &SpectralOptions,
    path: &Path,
    execution: &Execution,
) -> Result<(Staged, Summary), Error> {
    // Before the scene is sampled.
    pellicle_raster::check_output(path)?;
    execution.install(|| {
        let job = Job::new(scene, options, execution)?;
        let (pixel, metadata) = (job.plan.pixel(), job.plan.metadata());
        let (shape, dtype) = pixel.image(job.words());
        let header = Header { shape: &shape, dtype, metadata: &metadata, tiled: true };
        let sink = Sink::create(path, header, &scene.options.raw)?;
        let report = job.write(&sink)?;
        let staged = sink.stage()?;
        execution.reporter().report(1, 1)?;
        let bands = job.plan.bands.iter().map(|&band| scene.bands[band].name().into()).collect();
        Ok((staged, Summary { shape, dtype, bands, ranges: job.plan.ranges().into(), report }))
    })
}
