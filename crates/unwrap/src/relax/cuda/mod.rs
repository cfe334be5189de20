//! The surface, the residual map and the choice of cycles on a GPU, with `kernels/slopes.cu` and
//! `kernels/residual.cu`.
//!
//! The host needs the surface, its agreement and the residual map only to extrapolate across a
//! mask. If nothing is masked, they stay on the device and the host's copies are empty.

mod multigrid;
#[cfg(test)]
mod tests;

use multigrid::Multigrid;
use pellicle_gpu::kernels::SHEET_TILE;
use pellicle_gpu::{Buffer, Gpu, Grid, launch};
use pellicle_runtime::Progress;
use rayon::prelude::*;

use super::{Problem, Surface, converge, node_shape};
use crate::flow::Arcs;
use crate::residues::Residues;
use crate::{Error, Scene};

/// All that one image needs on the device.
pub struct Device<'g> {
    gpu: &'g Gpu,
    shape: (usize, usize),
    is_masked: bool,
    phase: Buffer<'g>,
    /// The scene's coherence, or the slope agreement if it has none.
    coherence: Buffer<'g>,
    densities: Buffer<'g>,
    steps: [Buffer<'g>; 2],
    /// Those of each axis; and later the cycles of the residual map, and of the phase.
    costs: [Buffer<'g>; 2],
    map: Buffer<'g>,
    /// At the nodes of the surface.
    agreement: Buffer<'g>,
    multigrid: Multigrid<'g>,
}

impl<'g> Device<'g> {
    pub fn new(
        scene: &Scene,
        residues: &Residues,
        gpu: &'g Gpu,
        is_fixed: bool,
    ) -> Result<Self, Error> {
        let (shape, pixels) = (scene.shape, scene.phase.len());
        let nodes = node_shape(shape);
        let is_masked = scene.phase.par_iter().any(|phase| phase.is_nan());
        let mut device = gpu.allocate(|memory| Self {
            gpu,
            shape,
            is_masked,
            phase: memory.take::<f32>(pixels),
            coherence: memory.take::<f32>(pixels),
            densities: memory.take::<f32>(residues.of_blocks().len()),
            steps: [memory.take::<i8>(pixels), memory.take::<i8>(pixels)],
            costs: [memory.take::<u32>(pixels), memory.take::<u32>(pixels)],
            map: memory.take::<i16>(pixels),
            agreement: memory.take::<f32>(nodes.0 * nodes.1),
            multigrid: Multigrid::new(nodes, gpu, is_fixed, memory),
        })?;
        device.load(scene, residues)?;
        Ok(device)
    }

    pub fn load(&mut self, scene: &Scene, residues: &Residues) -> Result<(), Error> {
        self.phase.write(scene.phase)?;
        if let Some(coherence) = scene.coherence {
            self.coherence.write(coherence)?;
        }
        Ok(self.densities.write(residues.of_blocks())?)
    }

    pub fn surface(&mut self, scene: &Scene, progress: Progress) -> Result<Surface, Error> {
        let Self { gpu, shape, is_masked, ref phase, ref coherence, ref agreement, .. } = *self;
        let (given, agreement) = match scene.coherence {
            Some(_) => (Some(coherence), None),
            None => (None, Some(agreement)),
        };
        let [down, across, b] = self.multigrid.equations();
        launch!(gpu, "relax_slopes", Grid::tiles(node_shape(shape), SHEET_TILE);
            phase, given, down, across, b, agreement, shape)?;
        if let Some(agreement) = agreement {
            launch!(gpu, "relax_enlarge", Grid::pixels(shape); agreement, coherence, shape)?;
        }
        self.multigrid.start()?;
        let (rounds, converged) = converge(progress, |_| self.multigrid.round())?;
        let saturated = self.multigrid.finish()?;
        let heights = download_if_masked(Some(self.multigrid.result()), is_masked)?;
        Ok(Surface {
            heights,
            agreement: download_if_masked(agreement, is_masked)?,
            rounds,
            converged,
            saturated,
        })
    }

    pub fn residual_map(&mut self, problem: &Problem) -> Result<(Vec<i16>, [Arcs; 2]), Error> {
        let Self {
            gpu, shape, is_masked, ref phase, ref coherence, ref densities, ref steps, ..
        } = *self;
        let (heights, map, [down_costs, across_costs]) =
            (self.multigrid.result(), &self.map, &self.costs);
        launch!(gpu, "relax_residual_map", Grid::tiles(shape, SHEET_TILE);
            phase, coherence, heights, densities, map, &steps[0], &steps[1], down_costs,
            across_costs, shape, problem.scene.looks)?;
        let down = Arcs { steps: steps[0].read()?, costs: down_costs.read()? };
        let across = Arcs { steps: steps[1].read()?, costs: across_costs.read()? };
        Ok((download_if_masked(Some(map), is_masked)?, [down, across]))
    }

    pub fn cycles(&mut self, of_the_map: &[i32]) -> Result<Vec<i32>, Error> {
        let Self { gpu, shape, ref phase, ref coherence, ref densities, .. } = *self;
        let (heights, [map_cycles, cycles]) = (self.multigrid.result(), &mut self.costs);
        map_cycles.write(of_the_map)?;
        launch!(gpu, "relax_cycles", Grid::tiles(shape, SHEET_TILE);
            phase, coherence, heights, densities, &self.map, &*map_cycles, &*cycles, shape)?;
        Ok(cycles.read()?)
    }
}

fn download_if_masked<T: bytemuck::Pod>(
    image: Option<&Buffer>,
    is_masked: bool,
) -> Result<Vec<T>, Error> {
    Ok(image.filter(|_| is_masked).map(Buffer::read).transpose()?.unwrap_or_default())
}
