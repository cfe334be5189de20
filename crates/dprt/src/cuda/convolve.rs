//! Convolution by the direct sum, or by the [number-theoretic transform](super::ntt) if that is cheaper.

use ndarray::{Array2, s};
use pellicle_gpu::kernels::ROWS_A_THREAD;
use pellicle_gpu::{Gpu, Grid, launch};
use pellicle_runtime::Progress;

use super::{additions_per_launch, ntt};
use crate::cpu::table;
use crate::{Convolution, Error, Integer};

/// `S` has 32 or 64 bits.
pub fn convolve<S: Integer>(
    job: &Convolution,
    gpu: &Gpu,
    progress: Progress,
) -> Result<Array2<S>, Error> {
    let terms = job.shape().0 as f64 * job.shape().1 as f64 * job.kernel().len() as f64;
    if ntt::cost(job).is_some_and(|cost| cost < terms * if S::BITS > 32 { 4.0 } else { 1.0 }) {
        return ntt::convolve(job, gpu, progress);
    }
    let name = match S::BITS {
        32 => "correlate_32",
        64 => "correlate_64",
        bits => unreachable!("no result has {bits} bits"),
    };
    let (shape, kernel) = (job.shape(), job.kernel().dim());
    let around = (shape.0 + kernel.0 - 1, shape.1 + kernel.1 - 1);
    let [mut window, mut weights, mut sums] = gpu.allocate(|memory| {
        [around, kernel, shape].map(|(rows, columns)| memory.take::<S>(rows * columns))
    })?;

    window.write(&job.window(around.0 * around.1, S::wrapped))?;
    let flipped = job.kernel().slice_move(s![..;-1, ..;-1]);
    weights.write(&Vec::from_iter(flipped.iter().map(|&weight| S::wrapped(weight))))?;

    sums.clear()?;

    let grid = Grid::pixels((shape.0.div_ceil(ROWS_A_THREAD), shape.1));
    let together = additions_per_launch(gpu).div_ceil(shape.0 * shape.1 * kernel.0);
    for first in (0..kernel.1).step_by(together) {
        let end = kernel.1.min(first + together);
        launch!(gpu, name, grid; &window, &weights, &sums, shape, kernel, first, end)?;
        gpu.wait()?;
        progress.report(end, kernel.1)?;
    }
    Ok(table(sums.read()?, shape.1))
}
