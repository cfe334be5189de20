use ndarray::{ArrayD, ArrayViewD};
use pellicle_dprt::{Backend, Convolution, Integer, Plane};
use pellicle_job::planes::{Stack, plane};
use pellicle_job::{Reporting, Resources};
use pellicle_runtime::{Progress, require_memory};

use super::input::Input;
use super::{ConvolveOptions, Mode, execute};
use crate::{Dtype, Error, Execution, Outcome, Raster, Samples};

/// Computes the exact convolution or correlation of integers.
///
/// The kernel has one plane, or as many as the image. The result has 32-bit samples if they cannot overflow, and
/// otherwise 64-bit ones. It is signed unless both inputs are unsigned.
///
/// ```
/// use pellicle::ndarray::array;
/// use pellicle::{Execution, Raster, dprt};
///
/// let (image, kernel) = (Raster::new(array![[1_u8, 2, 4]]), Raster::new(array![[1_i8, -1]]));
/// let slopes = dprt::convolve(&image, &kernel, &Default::default(), &Execution::default())?;
/// assert_eq!(slopes.raster, Raster::new(array![[1_i32, 1, 2, -4]]));
/// # Ok::<(), pellicle::Error>(())
/// ```
///
/// # Errors
/// A sample is not a whole number, the result could exceed 64 bits or 4 GiB, the shapes give no result, or the backend
/// is missing.
pub fn convolve(
    image: &Raster,
    kernel: &Raster,
    options: &ConvolveOptions,
    execution: &Execution,
) -> Result<Outcome, Error> {
    let (stack, kernels) = (Stack::of(image.samples.shape())?, Stack::of(kernel.samples.shape())?);
    if kernels.planes() != 1 && kernels.planes() != stack.planes() {
        return Err(Error::input(format!(
            "the kernel has {} planes and the image {}: give one kernel, or one for each plane",
            kernels.planes(),
            stack.planes()
        )));
    }
    // No result has narrower samples than this.
    stack.resized(stack.size, size_of::<u32>())?;
    let (input, taps) = (Input::of(image)?, Input::of(kernel)?);
    let signed = input.samples.dtype().is_signed() || taps.samples.dtype().is_signed();
    let progress = execution.reporter();
    let mode = match options.mode {
        Mode::Full => pellicle_dprt::Mode::Full,
        Mode::Same => pellicle_dprt::Mode::Same,
        Mode::Valid => pellicle_dprt::Mode::Valid,
        Mode::Circular => pellicle_dprt::Mode::Circular,
    };

    execute(execution, |backend, report| {
        let converted;
        let planes = match &*input.samples {
            Samples::U8(pixels) => planes_of(pixels.view(), &stack),
            Samples::I8(pixels) => planes_of(pixels.view(), &stack),
            Samples::U16(pixels) => planes_of(pixels.view(), &stack),
            Samples::I16(pixels) => planes_of(pixels.view(), &stack),
            Samples::U32(pixels) => planes_of(pixels.view(), &stack),
            Samples::I32(pixels) => planes_of(pixels.view(), &stack),
            Samples::I64(pixels) => planes_of(pixels.view(), &stack),
            others => {
                converted = whole_numbers(others, &stack, "image")?;
                planes_of(converted.view(), &stack)
            }
        };
        let weights = whole_numbers(&taps.samples, &kernels, "kernel")?;
        let (mut jobs, mut min, mut max) = (Vec::new(), 0, 0);
        for (index, image) in planes.iter().enumerate() {
            let job =
                Convolution::new(&**image, plane(weights.view(), index), mode, options.correlate)?;
            let range = job.range();
            (min, max) = (min.min(*range.start()), max.max(*range.end()));
            jobs.push(job);
        }
        let within = |lower: i128, upper: i128| lower <= min && max <= upper;
        let sums: Samples = match signed {
            false if within(0, u32::MAX.into()) => {
                run::<u32>(&jobs, &stack, backend, progress)?.into()
            }
            false if within(0, u64::MAX.into()) => {
                run::<u64>(&jobs, &stack, backend, progress)?.into()
            }
            true if within(i32::MIN.into(), i32::MAX.into()) => {
                run::<i32>(&jobs, &stack, backend, progress)?.into()
            }
            true if within(i64::MIN.into(), i64::MAX.into()) => {
                run::<i64>(&jobs, &stack, backend, progress)?.into()
            }
            _ => {
                return Err(Error::input(format!(
                    "the result could reach from {min} to {max}, more than 64 bits hold: \
                     scale the image or the kernel down"
                )));
            }
        };
        for note in [input.note("image"), taps.note("kernel")].into_iter().flatten() {
            report.note(note);
        }
        let (row, column) = jobs[0].origin();
        let metadata = image.metadata.for_new_values().with_origin_at(row, column);
        Ok(Raster::new(sums).with_metadata(metadata))
    })
}

fn planes_of<'a, T: Integer>(pixels: ArrayViewD<'a, T>, stack: &Stack) -> Vec<Box<dyn Plane + 'a>> {
    (0..stack.planes()).map(|index| Box::new(plane(pixels.clone(), index)) as _).collect()
}

fn run<S: Integer>(
    jobs: &[Convolution],
    stack: &Stack,
    backend: Backend,
    progress: Progress,
) -> Result<ArrayD<S>, Error> {
    let result = stack.resized(jobs[0].shape(), size_of::<S>())?;
    result.fill(progress, |index, progress| jobs[index].run(backend, progress))
}

/// Floats are welcome if they are whole, as `numpy.ones` makes them.
fn whole_numbers(samples: &Samples, stack: &Stack, what: &str) -> Result<ArrayD<i64>, Error> {
    // No result has narrower samples than this.
    stack.resized(stack.size, size_of::<u32>())?;
    let is_fraction = |value: &f64| value.fract() != 0.0;
    let fraction = match samples {
        Samples::F32(values) => values.iter().map(|&value| f64::from(value)).find(is_fraction),
        Samples::F64(values) => values.iter().copied().find(is_fraction),
        _ => None,
    };
    if let Some(value) = fraction {
        let remedy =
            if value.is_finite() { "scale it up and round it" } else { "replace such samples" };
        return Err(Error::input(format!(
            "the {what} holds {value}, and the convolution is exact only in integers: {remedy}"
        )));
    }
    require_memory(samples.shape().iter().product::<usize>() * size_of::<i64>())?;
    let integers = samples.convert(Dtype::I64).map_err(|_| {
        Error::input(format!("the {what} holds a value of 2^63 or more: scale it down"))
    })?;
    Ok(integers.try_into()?)
}
