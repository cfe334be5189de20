//! Two-dimensional phase unwrapping.
//!
//! ```
//! use pellicle::ndarray::{Array2, ArrayD};
//! use pellicle::unwrap::unwrap;
//! use pellicle::{Execution, Raster};
//!
//! let ramp = Array2::from_shape_fn((20, 30), |(_, column)| 0.9 * column as f64);
//! let wrapped = Raster::new(ramp.mapv(|phase| phase.sin().atan2(phase.cos())));
//! let result = unwrap(&wrapped, &Default::default(), &Execution::default())?;
//!
//! let phase = ArrayD::<f64>::try_from(result.raster.samples)?;
//! assert!((phase[[0, 29]] - phase[[0, 0]] - 0.9 * 29.0).abs() < 1e-9);
//! # Ok::<(), pellicle::Error>(())
//! ```

mod backend;
mod layers;
mod method;
mod options;
mod period;
mod phase;
mod plane;
mod sample;

use std::time::Instant;

use ndarray::ArrayD;
pub use options::{Arithmetic, ArmOptions, Method, Order, UnwrapOptions};
use pellicle_raster::num_complex::{Complex32, Complex64};
use pellicle_runtime::Progress;
use pellicle_unwrap::{MAX_PIXELS, MAX_SIDE};

use crate::trace::Trace;
use crate::{Backend, Dtype, Error, ErrorKind, Execution, Raster, Report, Samples};
pub(crate) use backend::Plan;
pub(crate) use layers::Layer;
pub(crate) use method::{Unwrapper, too_steep};
pub(crate) use options::published_gains;
use phase::Reading;
use plane::{Job, Tally};
use sample::Sample;

/// An unwrapped image or stack, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unwrapped {
    /// Radians, which differ from the input by whole cycles; NaN where it is masked. They are `f64`
    /// if the input is `f64` or its complex type, and otherwise `f32`.
    pub raster: Raster<'static>,
    /// If [asked for](UnwrapOptions::components): `u32` labels of the regions that are each
    /// consistent in themselves, from 1 for a plane's largest; 0 where it is not to be trusted.
    pub components: Option<Raster<'static>>,
    /// If they were asked for, how many regions there are in all planes.
    pub component_count: Option<usize>,
    /// Loops of four valid pixels whose wrapped differences do not add up to zero, in all planes.
    pub residues: usize,
    /// The most of any plane: multigrid cycles for `relax`, nested solves for `arm`, and weighted
    /// solves for `lp` and `ls`.
    pub rounds: usize,
    /// For `lp` and `ls`: the steps of conjugate gradients, in all planes.
    pub iterations: usize,
    /// Whether another round would have changed next to nothing, in every plane.
    pub converged: bool,
    /// What the sweeps computed in.
    pub arithmetic: Arithmetic,
    /// In fixed point: the pixels in which a value was held to its width, added up over the planes,
    /// the levels and their visits. Any at all also give a warning.
    pub saturated: u64,
    /// The backend, the time, notes and warnings.
    pub report: Report,
}

/// Unwraps wrapped phase or a complex interferogram. A stack goes plane by plane.
///
/// NaN, infinity, nodata, complex zeros and what the file's mask or alpha hides are masked. Of two radar
/// bands, amplitude and phase, the second is unwrapped, and masked where the first is zero. Bands that are
/// named as I and Q are one complex image. A mask or a coherence on another grid is aligned if that is exact.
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
    options.check()?;
    let mut failure = None;
    if backend::suits_a_gpu(options, execution, wrapped.samples.shape().iter().product()) {
        let on_gpu = Execution { backend: Backend::Cuda, ..*execution };
        let tried = backend::try_gpu(options, execution);
        match tried.and_then(|()| on_backend(wrapped, options, &on_gpu, started)) {
            Err(error) if error.kind() != ErrorKind::Cancelled => failure = Some(error),
            result => return result,
        }
    }
    let mut result = on_backend(wrapped, options, execution, started)?;
    let note = |error| format!("the CPU took over from a GPU ({error})");
    result.report.notes.extend(failure.map(note));
    Ok(result)
}

/// The shape and the type of the radians that [`unwrap`] would give.
#[doc(hidden)]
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
    let reading = Reading::of(&image, options)?;
    let (mask, coherence) =
        (beside(options.mask, "mask")?, beside(options.coherence, "coherence")?);
    let plan = Plan::of(options, execution, image.stack.size)?;

    let shape = layers::has_band_last(wrapped).then(|| wrapped.samples.shape());
    let metadata = image.result_metadata();
    let trace = Trace::begin(execution)?;
    let waveform = trace.as_ref().map(|trace| &trace.waveform);

    let mut report = plan.report();
    let threads = plan.threads(execution);
    let mut tally = Tally::default();
    let ((radians, labels), building) = Execution { threads, ..*execution }.install(|| {
        plan.run(&mut report, waveform, execution.reporter(), |backend, report| {
            let unwrapper = Unwrapper::new(options, backend);
            let mut job =
                Job { image, mask, coherence, reading, options, unwrapper, isa: plan.isa };
            let planes = match job.image.source().dtype() {
                Dtype::F64 => each_plane::<f64>(&mut job, shape, execution, &mut tally),
                Dtype::Complex64 => each_plane::<Complex32>(&mut job, shape, execution, &mut tally),
                Dtype::Complex128 => {
                    each_plane::<Complex64>(&mut job, shape, execution, &mut tally)
                }
                _ => each_plane::<f32>(&mut job, shape, execution, &mut tally),
            }?;
            tally.conclude(&job, report)?;
            Ok(planes)
        })
    })?;

    report.compute_seconds = (started.elapsed() - building).as_secs_f64();
    trace.map_or(Ok(()), |trace| trace.finish(&mut report))?;
    Ok(Unwrapped {
        components: labels.map(|labels| Raster::new(labels).with_metadata(metadata.clone())),
        component_count: options.components.then_some(tally.components),
        raster: Raster::new(radians).with_metadata(metadata.with_nodata(f64::NAN).in_radians()),
        residues: tally.residues,
        rounds: tally.rounds,
        iterations: tally.iterations,
        converged: tally.unconverged == 0,
        arithmetic: plan.arithmetic,
        saturated: tally.saturated,
        report,
    })
}

pub(crate) fn check_size((rows, columns): (usize, usize)) -> Result<(), Error> {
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
    tally: &mut Tally,
) -> Result<(Samples<'static>, Option<ArrayD<u32>>), Error>
where
    Samples<'static>: From<ArrayD<T::Radians>>,
{
    let stack = job.image.stack.resized(job.image.stack.size, size_of::<T::Radians>())?;
    let mut labels = Vec::new();
    let radians = stack.fill(execution.reporter(), |index, progress| {
        // The plane's turns, cycles, coherence and result. The solver asks for its own.
        let bytes = 8 + size_of::<T::Radians>() + 4 * usize::from(job.coherence.is_some());
        pellicle_runtime::require_memory(stack.size.0 * stack.size.1 * bytes)?;
        let (radians, labelled) = job.run::<T>(index, tally, progress)?;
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
