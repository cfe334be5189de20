//! Convolution by the number-theoretic transform modulo the prime 2^64 - 2^32 + 1, which has no rounding.
//!
//! With the rows of both operands equally far apart, the convolution of the images is that of two lines.

use ndarray::Array2;
use pellicle_gpu::{Buffer, Gpu, Grid, launch};
use pellicle_runtime::{Progress, require_memory, zeroed};

use crate::{Convolution, Error, Integer};

const PRIME: u64 = 0xffff_ffff_0000_0001;
/// It generates all residues but 0.
const GENERATOR: u64 = 7;
const MAX_LENGTH: usize = 1 << 28;
/// The terms of the direct sum that take as long as one value in one stage of the three transforms. Each reads and
/// writes 8 bytes, and a GPU does about five multiply-adds for each byte that it moves.
const TERMS_PER_STAGE: f64 = 3.0 * 16.0 * 5.0;

fn times(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

fn power(base: u64, exponent: u64) -> u64 {
    let step = |value: u64, bit: u32| {
        times(times(value, value), if exponent >> bit & 1 == 1 { base } else { 1 })
    };
    (0..u64::BITS).rev().fold(1, step)
}

fn residue(value: i64) -> u64 {
    if value < 0 { PRIME.wrapping_add_signed(value) } else { value as u64 }
}

/// The distance of the rows, and the length of the transform.
fn layout(job: &Convolution) -> (usize, usize) {
    let ((rows, columns), (high, wide)) = (job.shape(), job.kernel().dim());
    let stride = columns + wide - 1;
    (stride, (stride * (rows + high - 1)).next_power_of_two().max(2))
}

/// In terms of the direct sum; `None` if it is too long, or if two sums could have one residue.
pub fn cost(job: &Convolution) -> Option<f64> {
    let (length, range) = (layout(job).1, job.range());
    let fits = length <= MAX_LENGTH && range.end().abs_diff(*range.start()) < PRIME.into();
    fits.then(|| TERMS_PER_STAGE * length as f64 * f64::from(length.ilog2()))
}

pub fn convolve<S: Integer>(
    job: &Convolution,
    gpu: &Gpu,
    progress: Progress,
) -> Result<Array2<S>, Error> {
    let ((stride, length), (high, wide)) = (layout(job), job.kernel().dim());
    require_memory(length * size_of::<u64>() + job.shape().0 * job.shape().1 * size_of::<S>())?;
    let half = length / 2;
    let [mut image, mut kernel, roots] =
        gpu.allocate(|memory| [length, length, half].map(|count| memory.take::<u64>(count)))?;
    image.write(&job.window(length, residue))?;
    let (mut weights, inverse_length) = (zeroed::<u64>(length), power(length as u64, PRIME - 2));
    for ((u, v), &weight) in job.kernel().indexed_iter() {
        weights[u * stride + v] = times(residue(weight), inverse_length);
    }
    kernel.write(&weights)?;
    drop(weights);

    let (pairs, root) = (|| Grid::Threads(half, 1), power(GENERATOR, (PRIME - 1) / length as u64));
    let set_roots = |root: u64| launch!(gpu, "ntt_roots", pairs(); &roots, root as i64, half);
    let spans = (0..length.ilog2()).map(|stage| 1_usize << stage);
    let forward = |values: &Buffer| {
        let mut spans = spans.clone().rev();
        spans.try_for_each(
            |span| launch!(gpu, "ntt_forward", pairs(); values, &roots, span, half),
        )?;
        gpu.wait()
    };
    set_roots(root)?;
    for (done, values) in [&image, &kernel].into_iter().enumerate() {
        forward(values)?;
        progress.report(done + 1, 3)?;
    }
    launch!(gpu, "ntt_multiply", Grid::Threads(length, 1); &image, &kernel, length)?;
    set_roots(power(root, PRIME - 2))?;
    for span in spans.clone() {
        launch!(gpu, "ntt_inverse", pairs(); &image, &roots, span, half)?;
    }
    let (residues, greatest) = (image.read::<u64>()?, *job.range().end() as u64);
    Ok(Array2::from_shape_fn(job.shape(), |(y, x)| {
        let residue = residues[(y + high - 1) * stride + x + wide - 1];
        S::wrapped(if residue > greatest { residue.wrapping_sub(PRIME) } else { residue } as i64)
    }))
}
