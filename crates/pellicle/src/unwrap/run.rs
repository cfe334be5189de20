//! Runs the job: checks the inputs, chooses the backend, and unwraps each plane.

use std::time::Instant;

use ndarray::ArrayD;
use pellicle_job::{Reporting, Resources, Trace};
use pellicle_raster::num_complex::{Complex32, Complex64};
use pellicle_runtime::options::Options;
use pellicle_runtime::{Progress, message, with};
use pellicle_unwrap::{MAX_PIXELS, MAX_SIDE};

use super::phase::PhaseScale;
use super::plane::{Job, Totals};
use super::sample::Sample;
use super::{
    Arithmetic, Layer, UnwrapOptions, Unwrapped, Unwrapper, backend, choose_backend, layers,
};
use crate::{Backend, Dtype, Error, ErrorKind, Execution, Raster, Samples};

/// Unwraps wrapped phase or a complex interferogram. A stack is unwrapped plane by plane.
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
    let mut failure = None;
    if backend::suits_a_gpu(options, execution, wrapped.samples.shape().iter().product()) {
        let on_gpu = with!(*execution, backend: Backend::Cuda);
        let tried = backend::try_gpu(options, execution);
        match tried.and_then(|()| on_backend(wrapped, options, &on_gpu, started)) {
            Err(error) if error.kind() != ErrorKind::Cancelled => failure = Some(error),
            result => return result,
        }
    }
    let mut result = on_backend(wrapped, options, execution, started)?;
    if let Some(error) = failure {
        result.report.note(message!("the CPU took over from a GPU (", error, ")"));
    }
    Ok(result)
}

/// The shape and the type of the radians that [`unwrap`] would give.
///
/// # Errors
/// The raster is not an image.
pub fn result_of(wrapped: &Raster) -> Result<(Vec<usize>, Dtype), Error> {
    let image = Layer::of(wrapped)?;
    let is_double = matches!(image.source().dtype(), Dtype::F64 | Dtype::Complex128);
    let shape = if layers::has_band_last(wrapped) {
        wrapped.samples.shape().into()
    } else {
        image.stack.shape()
    };
    Ok((shape, if is_double { Dtype::F64 } else { Dtype::F32 }))
}

fn on_backend(
    wrapped: &Raster,
    options: &UnwrapOptions,
    execution: &Execution,
    started: Instant,
) -> Result<Unwrapped, Error> {
    let image = Layer::of(wrapped)?.with_nodata(options.nodata);
    check_size(image.stack.size)?;
    let beside = |layer: Option<_>, what| layer.map(|layer| image.beside(layer, what)).transpose();
    let phase_scale = PhaseScale::of(&image, options)?;
    let (mask, coherence) =
        (beside(options.mask, "mask")?, beside(options.coherence, "coherence")?);
    let estimate = beside(options.estimate, "estimate")?;
    let plan = choose_backend(options, execution, image.stack.size)?;

    let shape = layers::has_band_last(wrapped).then(|| wrapped.samples.shape());
    let metadata = image.result_metadata();
    let trace = Trace::begin(execution)?;
    let waveform = trace.as_ref().map(|trace| &trace.waveform);

    let mut report = plan.report();
    let threads = plan.threads(execution);
    let mut totals = Totals::default();
    let ((radians, labels), building) = with!(*execution, threads).install(|| {
        plan.run(&mut report, waveform, execution.reporter(), |engine, report| {
            let unwrapper = Unwrapper::new(options, engine);
            let mut job = Job {
                image,
                mask,
                coherence,
                estimate,
                phase_scale,
                options,
                unwrapper,
                isa: plan.isa,
            };
            let planes = match job.image.source().dtype() {
                Dtype::F64 => each_plane::<f64>(&mut job, shape, execution, &mut totals),
                Dtype::Complex64 => {
                    each_plane::<Complex32>(&mut job, shape, execution, &mut totals)
                }
                Dtype::Complex128 => {
                    each_plane::<Complex64>(&mut job, shape, execution, &mut totals)
                }
                _ => each_plane::<f32>(&mut job, shape, execution, &mut totals),
            }?;
            totals.conclude(&job, report)?;
            Ok(planes)
        })
    })?;

    report.compute_seconds = (started.elapsed() - building).as_secs_f64();
    trace.map_or(Ok(()), |trace| trace.finish(&mut report))?;
    Ok(Unwrapped {
        components: labels.map(|labels| Raster::new(labels).with_metadata(metadata.clone())),
        component_count: options.components.then_some(totals.components),
        raster: Raster::new(radians).with_metadata(metadata.with_nodata(f64::NAN).in_radians()),
        residues: totals.residues,
        rounds: totals.rounds,
        iterations: totals.iterations,
        converged: totals.unconverged == 0,
        arithmetic: if plan.is_fixed { Arithmetic::Fixed } else { Arithmetic::Float },
        saturated: totals.saturated,
        doubtful: totals.doubtful,
        report,
    }
    .with_details(options.method))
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

/// The results have the stack's shape, unless `shape` gives another.
fn each_plane<T: Sample>(
    job: &mut Job,
    shape: Option<&[usize]>,
    execution: &Execution,
    totals: &mut Totals,
) -> Result<(Samples<'static>, Option<ArrayD<u32>>), Error>
where
    Samples<'static>: From<ArrayD<T::Radians>>,
{
    let stack = job.image.stack.resized(job.image.stack.size, size_of::<T::Radians>())?;
    pellicle_runtime::keep_freed_memory();
    let mut labels = Vec::new();
    let radians = stack.fill(execution.reporter(), |index, progress| {
        // The plane's turns, cycles, coherence and result. The solver asks for its own.
        let bytes = 8 + size_of::<T::Radians>() + 4 * usize::from(job.coherence.is_some());
        pellicle_runtime::require_memory(stack.size.0 * stack.size.1 * bytes)?;
        let (radians, labelled) = job.run::<T>(index, totals, progress)?;
        labels.push(labelled);
        Ok(radians)
    })?;
    let take =
        |index: usize, _: Progress| Ok(labels[index].take().expect("each plane is labelled"));
    let labels = job.options.components.then(|| stack.fill(Progress::none(), take));
    Ok((reshaped(radians, shape).into(), labels.transpose()?.map(|labels| reshaped(labels, shape))))
}

fn reshaped<T>(array: ArrayD<T>, shape: Option<&[usize]>) -> ArrayD<T> {
    let shape = shape.unwrap_or(array.shape()).to_vec();
    array.into_shape_with_order(shape).expect("it has as many samples")
}
