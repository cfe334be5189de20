//! Richardson-Lucy on a GPU, with `kernels/deconvolve.cu` and cuFFT. The image is uploaded once,
//! and only the result is downloaded.

use ndarray::Array3;
use pellicle_gpu::{Buffer, Gpu, Grid, RealFft, launch};
use pellicle_runtime::{Progress, message, zeroed};

use super::axis::Axis;
use super::weights::Weights;
use super::{MIN_KEPT, MIN_WEIGHT, NEGLIGIBLE, Problem, Side, product};
use crate::Error;

/// The kernels count in `int`, and round up to whole blocks.
const MAX_VOXELS: f64 = 2e9;

struct Memory<'g> {
    axes: Buffer<'g>,
    /// On the object's grid, as are the next three.
    image: Buffer<'g>,
    weights: Buffer<'g>,
    estimate: Buffer<'g>,
    previous: Option<Buffer<'g>>,
    grid: Buffer<'g>,
    spectrum: Buffer<'g>,
    psf_spectrum: Buffer<'g>,
}

pub fn solve(problem: &Problem, gpu: &Gpu, progress: Progress) -> Result<Array3<f32>, Error> {
    let Problem { axes, iterations, .. } = problem;
    // cuFFT halves the last axis, which a column of one would leave with nothing to transform.
    let shape = [axes[0].grid, axes[1].grid, axes[2].grid.max(2)];
    if product(shape) > MAX_VOXELS {
        let why =
            message!("a GPU takes tiles of up to 2,000 million voxels: give a smaller ", [tile]);
        return Err(Error::input(why));
    }
    let object = axes.each_ref().map(|axis| axis.object.len());
    let [voxels, positions] = [object, shape].map(|shape| shape.iter().product::<usize>());
    let lines = shape[0] * shape[1] * (shape[2] / 2 + 1);
    let fft = RealFft::of_volume(gpu, shape).map_err(with_remedy)?;
    let memory = gpu.allocate(|memory| Memory {
        axes: memory.take::<[i32; 7]>(3),
        image: memory.take::<f32>(voxels),
        weights: memory.take::<f32>(voxels),
        estimate: memory.take::<f32>(voxels),
        previous: iterations.accelerate.then(|| memory.take::<f32>(voxels)),
        grid: memory.take::<f32>(positions),
        spectrum: memory.take::<[f32; 2]>(lines),
        psf_spectrum: memory.take::<[f32; 2]>(lines),
    });
    let mut memory = memory.map_err(with_remedy)?;
    upload(problem, shape, &mut memory)?;
    let Memory { axes, image, weights, estimate, previous, grid, spectrum, psf_spectrum } =
        &mut memory;
    fft.forward(grid, psf_spectrum)?;

    let mut convolve = |grid: &mut Buffer, transposed: bool| {
        fft.forward(grid, spectrum)?;
        launch!(gpu, "rl_multiply", Grid::Threads(lines, 1);
            &*spectrum, &*psf_spectrum, transposed, lines)?;
        fft.inverse(spectrum, grid)
    };
    let (axes, estimate, floor) = (&*axes, &*estimate, problem.floor);
    for (done, index) in problem.round.indices.clone().enumerate() {
        // Without a wait, all launches would be queued before the first could be cancelled.
        if done % 8 == 0 {
            gpu.wait()?;
        }
        progress.report(done, problem.round.indices.len())?;
        launch!(gpu, "rl_spread", Grid::Threads(positions, 1); estimate, &*grid, axes)?;
        convolve(grid, false)?;
        launch!(gpu, "rl_ratio", Grid::Threads(positions, 1); &*image, &*grid, axes, floor)?;
        convolve(grid, true)?;
        launch!(gpu, "rl_update", Grid::Threads(voxels, 1);
            &*grid, &*weights, estimate, previous.as_ref(), axes,
            iterations.momentum(index), MIN_WEIGHT, MIN_KEPT, NEGLIGIBLE)?;
    }
    let previous = previous.as_ref().filter(|_| problem.round.goes_on).map(Buffer::read::<f32>);
    Ok(problem.result_of([&estimate.read::<f32>()?, &previous.transpose()?.unwrap_or_default()]))
}

/// Adds the remedy to an out-of-memory error.
fn with_remedy(error: pellicle_gpu::Error) -> Error {
    match error {
        pellicle_gpu::Error::Memory { .. } => Error::backend(message!(
            Error::from(error),
            "; a smaller ",
            [memory],
            " gives smaller tiles"
        )),
        _ => error.into(),
    }
}

/// Uploads the image, the first estimate and the weights, and leaves the PSF in the grid.
fn upload(problem: &Problem, shape: [usize; 3], memory: &mut Memory) -> Result<(), Error> {
    let axes @ [depth, rows, columns] = &problem.axes;
    memory.axes.write(&[0, 1, 2].map(|along| {
        let Axis { image, object, extended, sides, .. } = &axes[along];
        let is_wrapped = (sides[0] == Side::Wrapped).into();
        [image.start, image.end, object.start, object.end, extended.end, shape[along], is_wrapped]
            .map(|field| field as i32)
    }))?;

    let (height, width) = (rows.object.len(), columns.object.len());
    let mut values: Vec<f32> = zeroed(depth.object.len() * height * width);
    let mut send = |buffer: &mut Buffer, fill: &mut dyn FnMut(usize, usize, &mut [f32])| {
        for (at, line) in values.chunks_mut(width).enumerate() {
            fill(depth.object.start + at / height, rows.object.start + at % height, line);
        }
        buffer.write(&values)
    };
    send(&mut memory.image, &mut |plane, row, line| problem.image_row(plane, row, line))?;
    send(&mut memory.estimate, &mut |plane, row, line| problem.start_row(0, plane, row, line))?;
    if let Some(previous) = &mut memory.previous {
        send(previous, &mut |plane, row, line| problem.start_row(1, plane, row, line))?;
    }
    let mut weights = None;
    send(&mut memory.weights, &mut |plane, row, line| {
        weights.take_if(|_| row == rows.object.start);
        let weights = weights.get_or_insert_with(|| Weights::of_plane(axes, problem.psf, plane));
        for (weight, column) in line.iter_mut().zip(columns.object.clone()) {
            *weight = weights.at(row, column) as f32;
        }
    })?;
    drop(values);

    let mut grid = Array3::<f32>::zeros(shape);
    for (tap, value) in problem.psf.taps().indexed_iter() {
        let position = |along: usize, tap| axes[along].tap_position(tap, shape[along]).0;
        grid[(position(0, tap.0), position(1, tap.1), position(2, tap.2))] +=
            (value / product(shape)) as f32;
    }
    Ok(memory.grid.write(grid.as_slice().expect("it is in standard layout"))?)
}
