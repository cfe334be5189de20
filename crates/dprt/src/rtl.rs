//! A convolution of any size from a hardware core's N x N circular convolutions (overlap-save).
//!
//! The kernel is split into blocks and the result into tiles. Each pair is one frame, of which the
//! part that did not wrap around is kept.

use ndarray::{Array2, Zip, s};
use pellicle_runtime::Progress;

use crate::{Convolution, Datapath, Error, range_of};

pub fn convolve(
    job: &Convolution,
    core: &dyn Datapath,
    progress: Progress,
) -> Result<Array2<i64>, Error> {
    let (kernel, size) = (job.kernel(), <[usize; 2]>::from(job.shape()));
    let reach = [0, 1].map(|axis| size[axis] + kernel.shape()[axis] - 1);
    let n = core.convolution_side(reach[0].max(reach[1]))?;
    let block = [0, 1].map(|axis| best_block(n, size[axis], kernel.shape()[axis]));
    let tile = block.map(|block| n + 1 - block);
    let [pixels, weights] =
        [job.pixels(), range_of(kernel)].map(|range| *range.start() as i64..=*range.end() as i64);

    let (blocks, tiles) = (corners(kernel.dim().into(), block), corners(size, tile));
    let mut result = Array2::<i64>::zeros(size);
    for (done, &[top, left]) in blocks.iter().enumerate() {
        let square = Array2::from_shape_fn((n, n), |(u, v)| {
            let inside = u < block[0] && v < block[1];
            kernel.get((top + u, left + v)).filter(|_| inside).map_or(0, |&weight| weight)
        });
        for (index, &[y, x]) in tiles.iter().enumerate() {
            let window = Array2::from_shape_fn((n, n), |(i, j)| {
                let back = |axis: usize, corner: usize| (corner + block[axis] - 1) as isize;
                job.pixel((y + i) as isize - back(0, top), (x + j) as isize - back(1, left))
            });
            let progress = progress.part(done, blocks.len()).part(index, tiles.len());
            let circular = core.convolve(
                (window.view(), pixels.clone()),
                (square.view(), weights.clone()),
                progress,
            )?;

            let (rows, columns) = (tile[0].min(size[0] - y), tile[1].min(size[1] - x));
            let kept = circular.slice(s![block[0] - 1.., block[1] - 1..]);
            Zip::from(result.slice_mut(s![y..y + rows, x..x + columns]))
                .and(kept.slice(s![..rows, ..columns]))
                .for_each(|sum, &part| *sum = sum.wrapping_add(part));
        }
    }
    Ok(result)
}

/// The top left of each `piece` of `whole`.
fn corners(whole: [usize; 2], piece: [usize; 2]) -> Vec<[usize; 2]> {
    let across = |top| (0..whole[1]).step_by(piece[1]).map(move |left| [top, left]);
    (0..whole[0]).step_by(piece[0]).flat_map(across).collect()
}

/// The width of a block of the kernel that needs the fewest pairs of block and tile on one axis.
fn best_block(n: usize, result: usize, kernel: usize) -> usize {
    let pairs = |&block: &usize| kernel.div_ceil(block) * result.div_ceil(n - block + 1);
    (1..=kernel.min(n)).min_by_key(pairs).expect("a kernel has a sample")
}
