//! W-cycles on a GPU, in floating or fixed point, with `kernels/multigrid.cu` and
//! `kernels/surface.cu`.

use std::mem::swap;

use pellicle_fixed::Widths;
use pellicle_gpu::kernels::{PATCH_TILE, PIXELS_A_SUM, TAIL_PIXELS, WARP};
use pellicle_gpu::{Allocator, Buffer, Gpu, Grid, launch};

use crate::Error;
use crate::relax::{fixed, level_shapes};

/// Each image has a word for each pixel.
struct Level<'g> {
    shape: (usize, usize),
    down: Buffer<'g>,
    across: Buffer<'g>,
    b: Buffer<'g>,
    d: Buffer<'g>,
    /// Blocks read each other's d, so a launch cannot write in place.
    next: Buffer<'g>,
}

pub struct Multigrid<'g> {
    /// The finest first, and down to the first that fits in one block.
    levels: Vec<Level<'g>>,
    cycles: Cycles<'g>,
    /// The finest level's d before the last round.
    earlier: Buffer<'g>,
    sums: Buffer<'g>,
}

struct Cycles<'g> {
    gpu: &'g Gpu,
    is_fixed: bool,
    saturated: Buffer<'g>,
}

type FloatSums = [f32; 2];
type FixedSums = [u64; 3];

impl<'g> Multigrid<'g> {
    pub fn new(
        finest: (usize, usize),
        gpu: &'g Gpu,
        is_fixed: bool,
        memory: &mut Allocator<'g>,
    ) -> Self {
        let large =
            level_shapes(finest).take_while(|shape| shape.0 * shape.1 > TAIL_PIXELS).count();
        let level = |shape: (usize, usize)| {
            let [down, across, b, d, next] =
                [(); 5].map(|()| memory.take::<u32>(shape.0 * shape.1));
            Level { shape, down, across, b, d, next }
        };
        let (pixels, sums) = (finest.0 * finest.1, (finest.0 * finest.1).div_ceil(PIXELS_A_SUM));
        Self {
            levels: level_shapes(finest).take(large + 1).map(level).collect(),
            cycles: Cycles { gpu, is_fixed, saturated: memory.take::<u64>(1) },
            earlier: memory.take::<u32>(pixels),
            sums: if is_fixed {
                memory.take::<FixedSums>(sums)
            } else {
                memory.take::<FloatSums>(sums)
            },
        }
    }

    /// The buffers for the weights along each axis and for b, as floats.
    pub fn equations(&self) -> [&Buffer<'g>; 3] {
        let Level { down, across, b, .. } = &self.levels[0];
        [down, across, b]
    }

    /// Builds the coarse levels. Call this after the equations have been written.
    pub fn start(&mut self) -> Result<(), Error> {
        let (gpu, shape) = (self.cycles.gpu, self.levels[0].shape);
        if self.cycles.is_fixed {
            let ([down, across, b], [weight_scale, b_scale]) =
                (self.equations(), fixed::scales(Widths::CORE));
            launch!(gpu, "surface_to_fixed", Grid::pixels(shape);
                down, across, b, shape, weight_scale, b_scale)?;
        }
        let coarsen = self.cycles.kernel("multigrid_coarsen_float", "multigrid_coarsen_fixed");
        for (fine, coarse) in self.levels.iter().zip(&self.levels[1..]) {
            launch!(gpu, coarsen, Grid::pixels(coarse.shape);
                &fine.down, &fine.across, &coarse.down, &coarse.across, fine.shape)?;
        }
        self.levels[0].d.clear()?;
        Ok(self.cycles.saturated.clear()?)
    }

    /// One cycle. Returns the weighted mean square of the change in the slopes.
    pub fn round(&mut self) -> Result<f64, Error> {
        self.earlier.copy_from(&self.levels[0].d)?;
        self.cycles.run(&mut self.levels, 1)?;

        let Level { shape, down, across, d, .. } = &self.levels[0];
        let kernel = self.cycles.kernel("surface_change_float", "surface_change_fixed");
        let grid = Grid::Threads((shape.0 * shape.1).div_ceil(PIXELS_A_SUM) * WARP, 1);
        launch!(self.cycles.gpu, kernel, grid; down, across, d, &self.earlier, &self.sums, *shape)?;
        Ok(if self.cycles.is_fixed {
            let sums = self.sums.read::<FixedSums>()?;
            let total = |part: usize| sums.iter().map(|sums| u128::from(sums[part])).sum::<u128>();
            fixed::mean_square(total(0) + (total(1) << 32), total(2), Widths::CORE)
        } else {
            let sums = self.sums.read::<FloatSums>()?;
            let total = |part: usize| sums.iter().map(|sums| f64::from(sums[part])).sum::<f64>();
            total(0) / total(1)
        })
    }

    /// Converts the result to floats after the last round. Returns how many pixels saturated.
    pub fn finish(&mut self) -> Result<u64, Error> {
        let (Cycles { gpu, is_fixed, saturated }, Level { shape, d, next, .. }) =
            (&self.cycles, &mut self.levels[0]);
        if !is_fixed {
            return Ok(0);
        }
        launch!(gpu, "surface_from_fixed", Grid::pixels(*shape); &*d, &*next, saturated, *shape)?;
        swap(d, next);
        Ok(saturated.read()?[0])
    }

    /// The heights, as floats.
    pub fn result(&self) -> &Buffer<'g> {
        &self.levels[0].d
    }
}

impl Cycles<'_> {
    fn kernel(&self, float: &'static str, fixed: &'static str) -> &'static str {
        if self.is_fixed { fixed } else { float }
    }

    /// Runs `count` W-cycles on the first of `levels`. All work between two visits to the next
    /// level is one launch.
    fn run(&self, levels: &mut [Level], count: usize) -> Result<(), Error> {
        let (level, coarser) = levels.split_first_mut().expect("there is a level");
        let Level { shape, ref down, ref across, ref b, .. } = *level;
        let (gpu, saturated) = (self.gpu, &self.saturated);
        if coarser.is_empty() {
            let tail = self.kernel("multigrid_tail_float", "multigrid_tail_fixed");
            return Ok(launch!(gpu, tail, Grid::Blocks([1; 3]);
                down, across, b, &level.d, saturated, shape, count)?);
        }
        let visit = self.kernel("multigrid_visit_float", "multigrid_visit_fixed");
        for done in 0..=count {
            let (ends_one, starts_one, coarse) = (done > 0, done < count, &mut coarser[0]);
            launch!(gpu, visit, Grid::tiles(shape, PATCH_TILE);
                down, across, b, &level.d, &level.next, ends_one.then_some(&coarse.d),
                starts_one.then_some(&coarse.next), starts_one.then_some(&coarse.b), saturated,
                shape, usize::from(ends_one) + usize::from(starts_one))?;
            swap(&mut level.d, &mut level.next);
            if starts_one {
                swap(&mut coarse.d, &mut coarse.next);
                self.run(coarser, 2)?;
            }
        }
        Ok(())
    }
}
