//! The transform on a GPU. As on the CPU, the forward and inverse transforms both reduce to ray
//! sums, which `kernels/dprt.cu` computes in N^3 additions.

mod convolve;
mod ntt;
mod rays;

use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2};
use pellicle_gpu::{Gpu, Grid, launch};
use pellicle_runtime::Progress;

pub use convolve::convolve;
use rays::{Direction, Image, Lanes, Rays};

use crate::cpu::{divide_ray_sums, float_total, table, total};
use crate::{Error, Integer, Inverse, modular_inverse};

/// A long job is split into launches of about this many additions, so that it can be cancelled.
fn additions_per_launch(gpu: &Gpu) -> usize {
    // Small under the emulator, so that the tests are split too.
    if gpu.description().is_emulated { 1 << 27 } else { 1 << 36 }
}

pub fn forward<P: Integer>(
    image: ArrayView2<P>,
    n: usize,
    pixels: RangeInclusive<i64>,
    gpu: &Gpu,
    progress: Progress,
) -> Result<Array2<P::Sum>, Error> {
    let (mut on_device, mut rays) = gpu.allocate(|memory| {
        let lanes = Lanes::holding(&pixels);
        (Image::of::<P>(image.dim(), memory), Rays::<P::Sum>::new(gpu, n, lanes, memory))
    })?;
    on_device.write(image)?;
    rays.transform(&on_device, *pixels.start(), progress)?;
    Ok(table(rays.sums.read()?, n))
}

/// N is odd. See [`crate::cpu::inverse`].
pub fn inverse<S: Integer>(
    transform: ArrayView2<S>,
    sums: RangeInclusive<i64>,
    totals_agree: bool,
    gpu: &Gpu,
    progress: Progress,
) -> Result<Inverse, Error> {
    let n = transform.ncols();
    let (mut on_device, mut rays) = gpu.allocate(|memory| {
        let lanes = Lanes::holding(&sums);
        (Image::of::<S>(transform.dim(), memory), Rays::<i64>::new(gpu, n, lanes, memory))
    })?;
    on_device.write(transform)?;
    rays.sum(&on_device, *sums.start(), Direction::Inverse, progress)?;
    Ok(divide_ray_sums(rays.square()?, transform, totals_agree))
}

/// As `cpu/bytes.rs`, for pixels from `minimum` up.
pub fn inverse_of_bytes<S: Integer>(
    transform: ArrayView2<S>,
    minimum: i64,
    gpu: &Gpu,
    progress: Progress,
) -> Result<Option<Inverse>, Error> {
    let n = transform.ncols();
    let (mut given, image, mut rays, mut biases, mut differences) = gpu.allocate(|memory| {
        (
            Image::of::<S>(transform.dim(), memory),
            if minimum < 0 {
                Image::of::<i8>((n, n), memory)
            } else {
                Image::of::<u8>((n, n), memory)
            },
            Rays::<i32>::new(gpu, n, Lanes::Integers { bytes: 1 }, memory),
            memory.take::<u8>(n),
            memory.take::<u32>(1),
        )
    })?;
    let s: i64 = total(transform.row(0));
    let bias = |sum: &S| sum.wide().wrapping_sub(s) as u8;
    biases.write(&Vec::from_iter(transform.row(n).iter().map(bias)))?;
    given.write(transform)?;
    differences.clear()?;

    rays.sum(&given, 0, Direction::Inverse, progress.part(0, 2))?;
    let (grid, one_over_n) = (Grid::pixels(image.shape), usize::from(modular_inverse(n) as u8));
    launch!(gpu, "dprt_divide_bytes", grid;
        &rays.sums, &biases, &image.samples, image.shape, one_over_n)?;
    rays.transform(&image, minimum, progress.part(1, 2))?;
    let Image { samples, shape, format } = &given;
    launch!(gpu, "dprt_compare", Grid::pixels(*shape);
        samples, &rays.sums, &differences, *shape, *format)?;

    Ok(match (differences.read::<u32>()?[0], minimum) {
        (0, 0) => Some(Inverse::Bytes(table(image.samples.read()?, n))),
        (0, _) => Some(Inverse::SignedBytes(table(image.samples.read()?, n))),
        _ => None,
    })
}

pub fn forward_float<F: Copy + Into<f64>>(
    image: ArrayView2<F>,
    n: usize,
    gpu: &Gpu,
    progress: Progress,
) -> Result<Array2<f64>, Error> {
    let mut sums = table(float_rays(image, n, Direction::Forward, gpu, progress)?.sums.read()?, n);
    for (sum, row) in sums.row_mut(n).into_iter().zip(image.rows()) {
        *sum = float_total(row);
    }
    Ok(sums)
}

pub fn n_times_inverse_float<F: Copy + Into<f64>>(
    transform: ArrayView2<F>,
    gpu: &Gpu,
    progress: Progress,
) -> Result<Array2<f64>, Error> {
    let (n, s) = (transform.ncols(), float_total(transform.row(0)));
    let mut sums = table(float_rays(transform, n, Direction::Inverse, gpu, progress)?.square()?, n);
    for (mut row, &sum) in sums.rows_mut().into_iter().zip(transform.row(n)) {
        row += sum.into() - s;
    }
    Ok(sums)
}

fn float_rays<'g, F: Copy + Into<f64>>(
    x: ArrayView2<F>,
    n: usize,
    direction: Direction,
    gpu: &'g Gpu,
    progress: Progress,
) -> Result<Rays<'g, f64>, Error> {
    let (mut on_device, mut rays) = gpu.allocate(|memory| {
        (Image::of::<u64>(x.dim(), memory), Rays::new(gpu, n, Lanes::Floats, memory))
    })?;
    on_device.write(x.mapv(F::into).view())?;
    rays.sum(&on_device, 0, direction, progress)?;
    Ok(rays)
}
