//! Unwrapping from arrays to arrays.

use std::time::Instant;

use pellicle_job::Resources;
use pellicle_raster::{Scratch, Source};
use pellicle_runtime::options::Options;
use pellicle_unwrap::{MAX_PIXELS, MAX_SIDE};

use super::budget::Budget;
use super::plane::Job;
use super::report::arithmetic;
use super::results::{Output, Results};
use super::stack::{Finished, Stack};
use super::volume::{self, VolumeJob};
use super::{Layer, UnwrapOptions, Unwrapped, layers};
use crate::{Dtype, Error, Execution, Raster};

/// Unwraps wrapped phase or a complex interferogram. A stack is unwrapped plane by plane, unless it is a
/// [volume](super::VolumeOptions).
///
/// A pixel is masked if it is NaN, infinite, nodata or a complex zero, or if the file's mask or alpha hides it. If the
/// image has two radar bands, amplitude and phase, the phase is unwrapped, and is masked where the amplitude is zero.
/// Bands named I and Q form one complex image. A mask, a coherence or an estimate on another grid is aligned with the image if that
/// needs no resampling.
///
/// # Errors
/// Everything is masked, the values are not radians and no period is given, the mask or the
/// coherence does not fit, a plane is over 2^20 a side or 2^30 pixels, or the backend is missing
/// or cannot do what the options ask.
pub fn unwrap(
    wrapped: &Raster,
    options: &UnwrapOptions,
    execution: &Execution,
) -> Result<Unwrapped, Error> {
    let started = Instant::now();
    options.validate()?;
    let source = Source::lent(wrapped)?;
    if volume::is_wanted(&source, &options.volume, options.volume.magnitude.is_some()) {
        let [magnitude, mask] = [options.volume.magnitude, options.mask]
            .map(|layer| layer.map(Source::lent).transpose());
        let (layers, others) = (
            (Vec::from_iter(magnitude?), mask?),
            [options.coherence.is_some(), options.estimate.is_some()],
        );
        let mut done = VolumeJob::new(vec![source], layers, others, (options, None), execution)?
            .run(execution)?;
        done.report.compute_seconds = started.elapsed().as_secs_f64();
        return Ok(done);
    }
    let image = Layer::of(wrapped)?;
    let (size, (shape, dtype)) = (image.size(), result_of(wrapped)?);
    check_size(size)?;
    let layers = [options.mask, options.coherence, options.estimate];
    let job = &Job::new(image, layers, Layer::beside, options, execution.isa()?)?;
    job.image.stack.resized(size, dtype.bits() as usize / 8)?;
    let budget = Budget::of(job, execution, 0)?;
    let bytes = budget.scratch_bytes(size);
    let scratch =
        budget.layout.map(|_| Scratch::new(&std::env::temp_dir(), bytes, bytes)).transpose()?;
    let (radians, labels) =
        (Output::in_memory(&shape), options.components.then(|| Output::in_memory(&shape)));
    let results = Results { radians, labels, has_amplitude: false, thumbnail: None };
    let Finished { totals, mut report, is_fixed, building } =
        Stack { job, budget, scratch: scratch.as_ref(), results: &results }.run(execution)?;

    report.compute_seconds = (started.elapsed() - building).as_secs_f64();
    let metadata = job.image.result_metadata();
    Ok(Unwrapped {
        components: results
            .labels
            .map(|labels| Raster::new(labels.into_samples()).with_metadata(metadata.clone())),
        component_count: options.components.then_some(totals.components),
        raster: Raster::new(results.radians.into_samples())
            .with_metadata(metadata.with_nodata(f64::NAN).in_radians()),
        field_map: None,
        residues: totals.residues,
        rounds: totals.rounds,
        iterations: totals.iterations,
        converged: totals.unconverged == 0,
        arithmetic: arithmetic(is_fixed),
        saturated: totals.saturated,
        doubtful: totals.doubtful,
        report,
    })
}

/// The shape and the type of the radians that [`unwrap`] would give.
///
/// # Errors
/// The raster is not an image.
pub fn result_of(wrapped: &Raster) -> Result<(Vec<usize>, Dtype), Error> {
    let image = Layer::of(wrapped)?;
    let shape = if layers::has_band_last(wrapped) {
        wrapped.samples.shape().into()
    } else {
        image.stack.shape()
    };
    Ok((shape, image.result_dtype()))
}

pub fn check_size((rows, columns): (usize, usize)) -> Result<(), Error> {
    if rows.max(columns) > MAX_SIDE || rows * columns > MAX_PIXELS {
        return Err(Error::input(format!(
            "the image is {rows} x {columns}, and unwrapping takes at most {MAX_SIDE} a side and \
             {MAX_PIXELS} pixels: crop it"
        )));
    }
    Ok(())
}
