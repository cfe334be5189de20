//! The exact transform of integers, and its inverse.

use ndarray::{Array2, ArrayView2, s};
use pellicle_runtime::{Isa, Progress};
use rayon::prelude::*;

use crate::{
    Backend, Error, Integer, MAX_N, cpu, cuda, inverse_float, next_prime, range_of, reference,
};

/// The prime N that an image of this shape is padded to.
pub fn side_of_image((rows, columns): (usize, usize)) -> Result<usize, Error> {
    if rows == 0 || columns == 0 {
        return Err(Error::input("the image has no pixels"));
    }
    if rows.max(columns) > MAX_N {
        return Err(Error::input(format!(
            "the image is {rows} x {columns}, and the DPRT takes at most {MAX_N} a side: crop it"
        )));
    }
    Ok(next_prime(rows.max(columns)))
}

/// The N of a transform of this shape.
pub fn side_of_transform((rows, n): (usize, usize)) -> Result<usize, Error> {
    if rows != n + 1 || n > MAX_N || next_prime(n) != n {
        return Err(Error::input(format!(
            "{rows} x {n} is not the shape of a transform, which has N + 1 rows and N columns \
             for a prime N up to {MAX_N}: give the result of a forward DPRT"
        )));
    }
    Ok(n)
}

/// `image` in the top left corner of N x N zeros.
pub(crate) fn padded<P: Copy, T: Clone + Default>(
    image: ArrayView2<P>,
    n: usize,
    convert: impl Fn(P) -> T,
) -> Array2<T> {
    let mut square = Array2::default((n, n));
    let mut corner = square.slice_mut(s![..image.nrows(), ..image.ncols()]);
    corner.zip_mut_with(&image, |to, &from| *to = convert(from));
    square
}

/// The transform of `image`, padded with zeros to [`side_of_image`].
pub fn forward<P: Integer>(
    image: ArrayView2<P>,
    backend: Backend,
    progress: Progress,
) -> Result<Array2<P::Sum>, Error> {
    let n = side_of_image(image.dim())?;
    let (min, max) = range_of(image).into_inner();
    let maximum = if min < 0 { i32::MAX.into() } else { u32::MAX.into() };
    if min < i32::MIN.into() || max > maximum {
        return Err(Error::input(format!(
            "pixels from {min} to {max} need more than 32 bits: save the image as float64"
        )));
    }
    let pixels = min as i64..=max as i64;
    let sums = match backend {
        Backend::Cpu(isa) => return Ok(cpu::forward(image, n, pixels, isa, progress)?),
        Backend::Cuda(gpu) => return cuda::forward(image, n, pixels, gpu, progress),
        Backend::Reference => reference::forward(padded(image, n, P::wide).view(), progress)?,
        Backend::Rtl(core) => core.forward(padded(image, n, P::wide).view(), pixels, progress)?,
    };
    Ok(sums.mapv(P::Sum::wrapped))
}

/// The result of [`inverse`].
#[derive(Clone, Debug, PartialEq)]
pub enum Inverse {
    /// The exact image, found by the fast method for unsigned bytes.
    Bytes(Array2<u8>),
    /// The exact image, found by the fast method for signed bytes.
    SignedBytes(Array2<i8>),
    /// The image whose exact transform the input is.
    Integers(Array2<i64>),
    /// The input is not the transform of any integer image; this is the formula's value.
    Inexact(Array2<f64>),
}

impl Inverse {
    /// The image, if it is exact.
    pub fn exact(self) -> Option<Array2<i64>> {
        match self {
            Self::Bytes(image) => Some(image.mapv(i64::from)),
            Self::SignedBytes(image) => Some(image.mapv(i64::from)),
            Self::Integers(image) => Some(image),
            Self::Inexact(_) => None,
        }
    }
}

/// The N x N image of `transform`.
///
/// A hardware core cannot detect an inexact transform. So for [`Backend::Rtl`], the CPU first
/// checks exactness and finds the image's range. If the input is inexact, the CPU's result is
/// returned.
pub fn inverse<S: Integer>(
    transform: ArrayView2<S>,
    backend: Backend,
    progress: Progress,
) -> Result<Inverse, Error> {
    let n = side_of_transform(transform.dim())?;
    if let Backend::Rtl(core) = backend {
        let found = inverse(transform, Backend::Cpu(Isa::best()), Progress::none())?;
        let Some(image) = found.clone().exact() else {
            return Ok(found);
        };
        let (min, max) = range_of(image.view()).into_inner();
        let sums = transform.mapv(S::wide);
        return Ok(Inverse::Integers(core.inverse(
            sums.view(),
            min as i64..=max as i64,
            progress,
        )?));
    }
    let bytes = match (backend, minimum_of_bytes(transform)) {
        (Backend::Cpu(isa), Some(minimum)) => {
            cpu::inverse_of_bytes(transform, minimum, isa, progress)?
        }
        (Backend::Cuda(gpu), Some(minimum)) => {
            cuda::inverse_of_bytes(transform, minimum, gpu, progress)?
        }
        _ => None,
    };
    if let Some(bytes) = bytes {
        return Ok(bytes);
    }

    // No image of 32-bit pixels has sums anywhere near large enough to fail this.
    let (min, max) = range_of(transform).into_inner();
    if max.max(-min) * (2 * n as i128 + 1) > i64::MAX.into() {
        let floats = transform.mapv(|sum| sum.into() as f64);
        return Ok(Inverse::Inexact(inverse_float(floats.view(), backend, progress)?.0));
    }
    let consistent = totals_agree(transform);
    Ok(match backend {
        Backend::Cpu(isa) if n > 2 => {
            cpu::inverse(transform, min as i64..=max as i64, consistent, isa, progress)?
        }
        Backend::Cuda(gpu) if n > 2 => {
            cuda::inverse(transform, min as i64..=max as i64, consistent, gpu, progress)?
        }
        _ => divide(
            reference::n_times_inverse(transform.mapv(S::wide).view(), progress)?,
            consistent,
        ),
    })
}

/// 0 or -128, if N is odd and the sums of the rows are those of unsigned or of signed bytes.
fn minimum_of_bytes<S: Integer>(transform: ArrayView2<S>) -> Option<i64> {
    let n = transform.ncols();
    [0, -128].into_iter().find(|&minimum: &i64| {
        let possible = i128::from(minimum) * n as i128..=i128::from(minimum + 255) * n as i128;
        n > 2 && transform.row(n).iter().all(|&sum| possible.contains(&sum.into()))
    })
}

/// Every direction of a transform adds up to the sum of the image.
fn totals_agree<S: Integer>(transform: ArrayView2<S>) -> bool {
    let total = |m: usize| transform.row(m).fold(0, |total, &sum| total + sum.wide());
    let first = total(0);
    (1..transform.nrows()).into_par_iter().all(|m| total(m) == first)
}

/// If the totals agree, the input is the transform of `numerators / N`; it is exact if those are
/// integers. Neither test is enough alone.
fn divide(numerators: Array2<i64>, totals_agree: bool) -> Inverse {
    let n = numerators.nrows() as i64;
    match totals_agree && numerators.iter().all(|numerator| numerator % n == 0) {
        true => Inverse::Integers(numerators / n),
        false => Inverse::Inexact(numerators.mapv(|numerator| numerator as f64 / n as f64)),
    }
}
