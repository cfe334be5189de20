//! The transform of floats, and its inverse, in `f64`.

use ndarray::{Array2, ArrayView2};
use pellicle_runtime::{Progress, message};

use crate::transform::padded;
use crate::{Backend, Error, cpu, cuda, reference, side_of_image, side_of_transform};

/// The transform of `image`, padded with zeros to [`side_of_image`].
pub fn forward_float<F: Copy + Default + Into<f64> + Sync>(
    image: ArrayView2<F>,
    backend: Backend,
    progress: Progress,
) -> Result<Array2<f64>, Error> {
    let n = side_of_image(image.dim())?;
    check_values(image)?;
    Ok(match backend {
        Backend::Reference => reference::forward(padded(image, n, F::into).view(), progress)?,
        Backend::Cpu(_) => cpu::forward_float(image, n, progress)?,
        Backend::Cuda(gpu) => cuda::forward_float(image, n, gpu, progress)?,
        Backend::Rtl(_) => return Err(no_float_core()),
    })
}

/// The N x N image of `transform`, and whether that is a transform at all: whether its directions
/// add up to one total, to within the precision of `F`.
pub fn inverse_float<F: Copy + Default + Into<f64> + Sync>(
    transform: ArrayView2<F>,
    backend: Backend,
    progress: Progress,
) -> Result<(Array2<f64>, bool), Error> {
    let n = side_of_transform(transform.dim())?;
    check_values(transform)?;
    let numerators = match backend {
        Backend::Reference => reference::n_times_inverse(transform.mapv(F::into).view(), progress)?,
        Backend::Cpu(_) => cpu::n_times_inverse_float(transform, progress)?,
        Backend::Cuda(gpu) => cuda::n_times_inverse_float(transform, gpu, progress)?,
        Backend::Rtl(_) => return Err(no_float_core()),
    };
    Ok((numerators / n as f64, totals_agree(transform)))
}

fn totals_agree<F: Copy + Into<f64>>(transform: ArrayView2<F>) -> bool {
    let (mut minimum, mut maximum, mut scale) = (f64::INFINITY, f64::NEG_INFINITY, 0f64);
    for direction in transform.rows() {
        let total = direction.fold(0.0, |total, &sum| total + sum.into());
        (minimum, maximum) = (minimum.min(total), maximum.max(total));
        scale = scale.max(direction.fold(0.0, |size, &sum| size + sum.into().abs()));
    }
    let tolerance = if size_of::<F>() == size_of::<f32>() { 1e-6 } else { 1e-11 };
    maximum - minimum <= tolerance * scale
}

/// The forward and inverse transforms each scale a value by at most N^3, so this cannot overflow.
const LARGEST: f64 = 1e290;

fn check_values<F: Copy + Into<f64>>(values: ArrayView2<F>) -> Result<(), Error> {
    let unfit = |value: f64| value.is_nan() || value.abs() > LARGEST;
    match values.indexed_iter().find(|&(_, &value)| unfit(value.into())) {
        None => Ok(()),
        Some(((row, column), &value)) => Err(Error::input(format!(
            "row {row}, column {column} is {:e}, which would spoil every direction: \
             replace it with a finite number below {LARGEST:e}",
            value.into()
        ))),
    }
}

fn no_float_core() -> Error {
    Error::backend(message!(
        "the cores take integers, and these are floats: use ",
        [backend = "cpu"]
    ))
}
