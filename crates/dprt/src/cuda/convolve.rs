//! Convolution by the direct sum.

use ndarray::{Array2, Zip, s};
use pellicle_gpu::kernels::ROWS_A_THREAD;
use pellicle_gpu::{Gpu, Grid, launch};
use pellicle_runtime::Progress;

use super::additions_per_launch;
use crate::cpu::table;
use crate::{Convolution, Error, Integer};

/// `S` has 32 or 64 bits.
pub fn convolve<S: Integer>(
    job: &Convolution,
    gpu: &Gpu,
    progress: Progress,
) -> Result<Array2<S>, Error> {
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

    let mut pixels = Array2::from_elem(around, S::default());
    Zip::indexed(&mut pixels).par_for_each(|(y, x), pixel| {
        let back = |at: usize, side: usize| at as isize + 1 - side as isize;
        *pixel = S::wrapped(job.pixel(back(y, kernel.0), back(x, kernel.1)));
    });
    window.write(pixels.as_slice().expect("standard layout"))?;
    drop(pixels);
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
