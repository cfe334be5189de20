use ndarray::{Array2, ArrayD, ArrayViewD, s};
use num_traits::AsPrimitive;
use pellicle_dprt::{Backend, Integer, Inverse, range_of};
use pellicle_job::planes::{Stack, plane};
use pellicle_job::{Reporting, Resources};
use pellicle_runtime::{Progress, message, require_memory};

use super::input::Input;
use super::{FOURIER_SIDE, InverseOptions, by_kind, execute};
use crate::{Dtype, Error, Execution, Outcome, Raster, Samples};

/// Computes the inverse DPRT, which recovers the image from its transform.
///
/// An exact transform of integers gives integers in the narrowest type that holds them, signed if the transform's type
/// is signed. Floats give `f64`. If the input is not the exact transform of any image, the result is the value of the
/// inverse formula as `f64`, with a [warning](crate::Report::warnings).
///
/// # Errors
/// The shape is not N + 1 by a prime N, a float is not finite, the options do not fit the result,
/// or the backend is missing.
pub fn inverse(
    transform: &Raster,
    options: &InverseOptions,
    execution: &Execution,
) -> Result<Outcome, Error> {
    let stack = Stack::of(transform.samples.shape())?;
    let n = pellicle_dprt::side_of_transform(stack.size)?;
    let (rows, columns) = options.size.unwrap_or((n, n));
    if rows.min(columns) == 0 || rows.max(columns) > n {
        return Err(Error::input(message!(
            [size = [rows, columns]],
            " does not fit this transform: each side must be 1 to {n}"
        )));
    }
    // Planes are held as 64-bit values until the type of the whole is known. Counting half of that
    // bounds them, and admits all that `forward` can give.
    stack.resized((n, n), size_of::<u32>())?;
    let result = stack.resized((rows, columns), 1)?;
    let input = Input::of(transform)?;
    if input.missing > 0 {
        return Err(Error::input(format!(
            "{} sums are nodata or masked, and the inverse needs them all: check the file's nodata value",
            input.missing
        )));
    }
    let (signed, progress) = (input.samples.dtype().is_signed(), execution.reporter());

    execute(execution, |backend, report| {
        let (image, exact) = by_kind!(
            &*input.samples,
            sums => of_integers(sums.view(), &result, signed, backend, progress),
            sums => of_floats(sums.view(), &result, backend, progress),
        )?;
        if !exact {
            report.warn(warning(options.dtype, backend));
        }
        let image = match options.dtype.filter(|&dtype| dtype != image.dtype()) {
            Some(dtype) => image.convert(dtype)?,
            None => image,
        };
        Ok(Raster::new(image).with_metadata(transform.metadata.for_new_values()))
    })
}

fn warning(dtype: Option<Dtype>, backend: Backend) -> String {
    let form = match dtype {
        Some(dtype) if !dtype.is_float() && !dtype.is_complex() => format!("rounded to {dtype}"),
        _ => "in floats".into(),
    };
    let place = match backend {
        Backend::Rtl(_) => "; the CPU computed it, as the core inverts only exact transforms",
        _ => "",
    };
    format!(
        "the input is not an exact transform, so the result is the inverse formula's value \
         {form}{place}"
    )
}

/// Checks that there is memory for the measured peak of inverting one plane of this shape.
fn require_memory_to_invert(shape: &[usize]) -> Result<(), pellicle_dprt::Error> {
    let n = shape[shape.len() - 1];
    require_memory(n * n * if n < FOURIER_SIDE { 16 } else { 24 })
}

fn of_floats<F: Copy + Default + Into<f64> + Sync>(
    sums: ArrayViewD<F>,
    result: &Stack,
    backend: Backend,
    progress: Progress,
) -> Result<(Samples<'static>, bool), Error> {
    let mut exact = true;
    let image =
        result.resized(result.size, size_of::<f64>())?.fill(progress, |index, progress| {
            require_memory_to_invert(sums.shape())?;
            let (image, is_transform) =
                pellicle_dprt::inverse_float(plane(sums.view(), index), backend, progress)?;
            exact &= is_transform;
            Ok(cropped(image, result.size))
        })?;
    Ok((image.into(), exact))
}

fn of_integers<S: Integer>(
    sums: ArrayViewD<S>,
    result: &Stack,
    signed: bool,
    backend: Backend,
    progress: Progress,
) -> Result<(Samples<'static>, bool), Error> {
    let invert = |index| {
        let progress = progress.part(index, result.planes());
        require_memory_to_invert(sums.shape())?;
        pellicle_dprt::inverse(plane(sums.view(), index), backend, progress)
    };
    let planes: Vec<Inverse> = (0..result.planes()).map(invert).collect::<Result<_, _>>()?;

    let (mut min, mut max) = (0, 0);
    for image in &planes {
        let range = match image {
            Inverse::Bytes(image) => range_of(image.view()),
            Inverse::SignedBytes(image) => range_of(image.view()),
            Inverse::Integers(image) => range_of(image.view()),
            Inverse::Inexact(_) => return Ok((gather::<f64>(&planes, result)?.into(), false)),
        };
        (min, max) = (min.min(*range.start()), max.max(*range.end()));
    }
    let format = pellicle_hdl::kernel::Format::holding(if signed { min.min(-1) } else { min }, max);
    let image = match (format.signed, format.bits) {
        (false, ..=8) => gather::<u8>(&planes, result)?.into(),
        (false, ..=16) => gather::<u16>(&planes, result)?.into(),
        (false, ..=32) => gather::<u32>(&planes, result)?.into(),
        (false, _) => gather::<u64>(&planes, result)?.into(),
        (true, ..=8) => gather::<i8>(&planes, result)?.into(),
        (true, ..=16) => gather::<i16>(&planes, result)?.into(),
        (true, ..=32) => gather::<i32>(&planes, result)?.into(),
        (true, _) => gather::<i64>(&planes, result)?.into(),
    };
    Ok((image, true))
}

/// The planes, cropped, in a type that holds them.
fn gather<T: Copy + 'static>(planes: &[Inverse], result: &Stack) -> Result<ArrayD<T>, Error>
where
    u8: AsPrimitive<T>,
    i8: AsPrimitive<T>,
    i64: AsPrimitive<T>,
    f64: AsPrimitive<T>,
{
    let corner = s![..result.size.0, ..result.size.1];
    result.resized(result.size, size_of::<T>())?.fill(Progress::none(), |index, _| {
        require_memory(result.size.0 * result.size.1 * size_of::<T>())?;
        Ok(match &planes[index] {
            Inverse::Bytes(image) => image.slice(corner).mapv(AsPrimitive::as_),
            Inverse::SignedBytes(image) => image.slice(corner).mapv(AsPrimitive::as_),
            Inverse::Integers(image) => image.slice(corner).mapv(AsPrimitive::as_),
            Inverse::Inexact(image) => image.slice(corner).mapv(AsPrimitive::as_),
        })
    })
}

fn cropped(image: Array2<f64>, (rows, columns): (usize, usize)) -> Array2<f64> {
    if image.dim() == (rows, columns) {
        image
    } else {
        image.slice(s![..rows, ..columns]).to_owned()
    }
}
