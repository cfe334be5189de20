//! The launches that add up ray sums.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use bytemuck::Pod;
use ndarray::ArrayView2;
use pellicle_gpu::kernels::{DIRECTIONS, SPAN, STRIP_ROWS, WARP};
use pellicle_gpu::{Allocator, Buffer, Gpu, Grid, launch};
use pellicle_runtime::Progress;

use super::additions_per_launch;
use crate::{Error, Integer};

/// An array on the device, in its original sample type.
pub struct Image<'g> {
    pub samples: Buffer<'g>,
    pub shape: (usize, usize),
    /// The bytes of a sample, and whether it is signed.
    pub format: (usize, usize),
}

impl<'g> Image<'g> {
    pub fn of<T: Integer>(shape: (usize, usize), memory: &mut Allocator<'g>) -> Self {
        let format = (size_of::<T>(), usize::from(T::wrapped(-1) < T::default()));
        Self { samples: memory.take::<T>(shape.0 * shape.1), shape, format }
    }

    pub fn write<T: Pod>(&mut self, samples: ArrayView2<T>) -> Result<(), Error> {
        Ok(self.samples.write(samples.as_standard_layout().as_slice().expect("standard layout"))?)
    }
}

/// The type of the lanes that are packed into each word.
#[derive(Clone, Copy)]
pub enum Lanes {
    Integers { bytes: usize },
    Floats,
}

impl Lanes {
    /// The narrowest lanes that fit `range` once its minimum is subtracted.
    pub fn holding(range: &RangeInclusive<i64>) -> Self {
        let bits = range.end().abs_diff(*range.start()).checked_ilog2().unwrap_or(0) + 1;
        Self::Integers { bytes: bits.div_ceil(8).next_power_of_two() as usize }
    }

    fn kernel_and_bytes(self) -> (&'static str, usize) {
        match self {
            Self::Integers { bytes: 1 } => ("dprt_rays_8", 1),
            Self::Integers { bytes: 2 } => ("dprt_rays_16", 2),
            Self::Integers { bytes: 4 } => ("dprt_rays_32", 4),
            Self::Integers { .. } => ("dprt_rays_64", 8),
            Self::Floats => ("dprt_rays_float", 8),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// `sum_i x(i, d + m i)`.
    Forward,
    /// `sum_i x(i, d - m i)`.
    Inverse,
}

/// Device buffers for the N + 1 rows of a transform in `S`, and for the packed input.
pub struct Rays<'g, S> {
    gpu: &'g Gpu,
    n: usize,
    lanes: Lanes,
    words: Buffer<'g>,
    pub sums: Buffer<'g>,
    sum: PhantomData<S>,
}

impl<'g, S: Pod> Rays<'g, S> {
    pub fn new(gpu: &'g Gpu, n: usize, lanes: Lanes, memory: &mut Allocator<'g>) -> Self {
        let words = memory.take::<u32>(n * (n + SPAN) * lanes.kernel_and_bytes().1.div_ceil(4));
        Self { gpu, n, lanes, words, sums: memory.take::<S>((n + 1) * n), sum: PhantomData }
    }

    /// All directions of an image of integers from `minimum` up.
    pub fn transform(&mut self, x: &Image, minimum: i64, progress: Progress) -> Result<(), Error> {
        self.sum(x, minimum, Direction::Forward, progress)?;
        let (Self { gpu, n, sums, .. }, grid) = (&*self, Grid::Threads(x.shape.0 * WARP, 1));
        Ok(launch!(gpu, "dprt_row_sums", grid;
            &x.samples, sums, x.shape, x.format, size_of::<S>(), *n)?)
    }

    /// The first N directions; the last is left 0.
    pub fn sum(
        &mut self,
        x: &Image,
        minimum: i64,
        direction: Direction,
        progress: Progress,
    ) -> Result<(), Error> {
        self.sums.clear()?;
        let Self { gpu, n, lanes, ref words, ref sums, .. } = *self;
        let ((kernel, bytes), is_inverse) =
            (lanes.kernel_and_bytes(), direction == Direction::Inverse);
        let grid = Grid::Threads(n + SPAN, n);
        launch!(gpu, "dprt_pack", grid;
            &x.samples, words, x.shape, x.format, n, bytes, minimum, is_inverse)?;

        let strips = n.div_ceil(STRIP_ROWS);
        let strip_rows = n.div_ceil(strips);
        let together = match lanes {
            Lanes::Integers { .. } => additions_per_launch(gpu).div_ceil(n * n * strip_rows),
            // So that they are always added in one order.
            Lanes::Floats => 1,
        };
        let spans = n.div_ceil(4_usize.div_ceil(bytes)).div_ceil(SPAN);
        for first in (0..strips).step_by(together) {
            let count = together.min(strips - first);
            let (grid, top) =
                (Grid::Blocks([spans, n.div_ceil(DIRECTIONS), count]), first * strip_rows);
            launch!(gpu, kernel, grid; words, sums, size_of::<S>(), n, minimum, top, strip_rows)?;
            gpu.wait()?;
            progress.report(first + count, strips)?;
        }
        Ok(())
    }

    /// Downloads the N x N result of [`Self::sum`].
    pub fn square(&self) -> Result<Vec<S>, Error> {
        let mut sums = self.sums.read()?;
        sums.truncate(self.n * self.n);
        Ok(sums)
    }
}
