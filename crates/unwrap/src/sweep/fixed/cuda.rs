//! Runs a fixed-point program on a GPU, with `kernels/steps.cu`.

use ndarray::Array2;
use pellicle_fixed::{Gains, Pixel, Program};
use pellicle_gpu::kernels::{PATCH_TILE, SWEEPS_PER_PASS};
use pellicle_gpu::{Allocator, Buffer, Gpu, Grid, launch};
use pellicle_runtime::Progress;

use crate::Error;

/// A frame on the device.
pub struct DeviceFrame<'g> {
    shape: (usize, usize),
    /// An image for each of [`Pixel::words`].
    pub words: [Buffer<'g>; Pixel::WORDS],
    /// Blocks read each other's pixels, so a launch cannot write in place.
    next: [Buffer<'g>; Pixel::WORDS],
}

impl<'g> DeviceFrame<'g> {
    pub fn new(shape: (usize, usize), memory: &mut Allocator<'g>) -> Self {
        let mut images = || std::array::from_fn(|_| memory.take::<i32>(shape.0 * shape.1));
        Self { shape, words: images(), next: images() }
    }

    pub fn run(&mut self, program: &Program, gpu: &Gpu, progress: Progress) -> Result<(), Error> {
        let (Gains { misfit, target }, counter) =
            (program.gains, progress.counter(program.step_count()));
        let (grid, gains) = (Grid::tiles(self.shape, PATCH_TILE), (misfit.into(), target.into()));
        for &(step, repeats) in &program.runs {
            for done in (0..repeats).step_by(SWEEPS_PER_PASS) {
                let count = SWEEPS_PER_PASS.min(repeats - done);
                let ([states, sources, weights], [new_states, new_sources, new_weights]) =
                    (&self.words, &self.next);
                launch!(gpu, "fixed_steps", grid;
                    states, sources, weights, new_states, new_sources, new_weights, self.shape,
                    step.action as usize, step.reversed, step.reweighs(), gains, count)?;
                std::mem::swap(&mut self.words, &mut self.next);
                counter.add(count)?;
            }
        }
        Ok(())
    }
}

/// Uploads a frame, runs the program, and downloads the result.
pub fn run(
    pixels: &mut Array2<Pixel>,
    program: &Program,
    gpu: &Gpu,
    progress: Progress,
) -> Result<(), Error> {
    let mut frame = gpu.allocate(|memory| DeviceFrame::new(pixels.dim(), memory))?;
    for (word, image) in frame.words.iter_mut().enumerate() {
        image.write(&Vec::from_iter(pixels.iter().map(|pixel| pixel.words()[word])))?;
    }
    frame.run(program, gpu, progress)?;
    let images: Vec<Vec<i32>> = frame.words.iter().map(Buffer::read).collect::<Result<_, _>>()?;
    for (at, pixel) in pixels.iter_mut().enumerate() {
        *pixel = Pixel::from_words(std::array::from_fn(|word| images[word][at]));
    }
    Ok(())
}
