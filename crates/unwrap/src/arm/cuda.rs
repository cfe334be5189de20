//! The whole ARM solver on a GPU, with `kernels/arm.cu`. Only the phase and the estimate f are
//! transferred.

use ndarray::Array2;
use pellicle_gpu::kernels::{PATCH_TILE, SWEEPS_PER_PASS};
use pellicle_gpu::{Allocator, Buffer, Gpu, Grid, launch};
use pellicle_runtime::Progress;

use super::{ArmSettings, COARSER_WORK, fixed};
use crate::sweep::fixed::DeviceFrame;
use crate::{Error, Scene};

struct Level<'g> {
    shape: (usize, usize),
    g: Buffer<'g>,
    f: Buffer<'g>,
    sweeps: Sweeps<'g>,
}

/// What a level's sweeps work on.
enum Sweeps<'g> {
    Float { targets: [Buffer<'g>; 2], delta: Buffer<'g>, next: Buffer<'g> },
    Fixed(DeviceFrame<'g>),
}

struct Job<'a> {
    gpu: &'a Gpu,
    settings: &'a ArmSettings,
    saturated: &'a Buffer<'a>,
}

/// f, and how many pixels saturated.
pub fn solve(
    scene: &Scene,
    settings: &ArmSettings,
    gpu: &Gpu,
    is_fixed: bool,
    progress: Progress,
) -> Result<(Array2<f64>, u64), Error> {
    let (shape, pixels) = (scene.shape, scene.phase.len());
    let (mut g, mut f, mut saturated, mut levels) = gpu.allocate(|memory| {
        let halved = |times: usize| (((shape.0 - 1) >> times) + 1, ((shape.1 - 1) >> times) + 1);
        let levels = (0..=settings.levels).map(|times| Level::new(halved(times), is_fixed, memory));
        let levels = Vec::from_iter(levels);
        (memory.take::<f32>(pixels), memory.take::<f64>(pixels), memory.take::<u64>(1), levels)
    })?;
    g.write(scene.phase)?;
    f.clear()?;
    saturated.clear()?;

    let job = Job { gpu, settings, saturated: &saturated };
    for round in 0..settings.rounds() {
        launch!(gpu, "arm_residual", Grid::pixels(shape); &g, &f, &levels[0].g, shape)?;
        job.multigrid(&mut levels, progress.part(round, settings.rounds()))?;
        launch!(gpu, "arm_accumulate", Grid::pixels(shape); &levels[0].f, &f, shape)?;
    }
    Ok((scene.image(f.read()?), saturated.read()?[0]))
}

impl<'g> Level<'g> {
    fn new(shape: (usize, usize), is_fixed: bool, memory: &mut Allocator<'g>) -> Self {
        let pixels = shape.0 * shape.1;
        let sweeps = if is_fixed {
            Sweeps::Fixed(DeviceFrame::new(shape, memory))
        } else {
            let mut image = || memory.take::<f32>(pixels);
            Sweeps::Float { targets: [image(), image()], delta: image(), next: image() }
        };
        Self { shape, g: memory.take::<f64>(pixels), f: memory.take::<f64>(pixels), sweeps }
    }
}

impl Job<'_> {
    /// Finds f on the first of `levels` from its g.
    fn multigrid(&self, levels: &mut [Level], progress: Progress) -> Result<(), Error> {
        let (level, coarser) = levels.split_first_mut().expect("there is a level");
        let (gpu, shape) = (self.gpu, level.shape);
        if let Some(half) = coarser.first() {
            launch!(gpu, "arm_halve", Grid::pixels(half.shape); &level.g, &half.g, shape)?;
            self.multigrid(coarser, progress.between(0.0, COARSER_WORK))?;
            let half = &coarser[0];
            launch!(gpu, "arm_enlarge", Grid::pixels(shape); &half.f, &half.g, &level.f, shape)?;
        } else {
            level.f.clear()?;
        }
        self.add_correction(level, progress.between(COARSER_WORK, 1.0))
    }

    fn add_correction(&self, level: &mut Level, progress: Progress) -> Result<(), Error> {
        let Level { shape, ref g, ref f, .. } = *level;
        let Self { gpu, settings, saturated } = *self;
        let (pixels, ArmSettings { sweeps, lambda, .. }) = (Grid::pixels(shape), *settings);
        match &mut level.sweeps {
            Sweeps::Float { targets: [down, across], delta, next } => {
                launch!(gpu, "arm_start_float", pixels;
                    g, f, &*down, &*across, &*delta, shape, lambda)?;
                let one_over_mu = settings.mu_in_turns().recip() as f32;
                for done in (0..sweeps).step_by(SWEEPS_PER_PASS) {
                    progress.report(done, sweeps)?;
                    launch!(gpu, "arm_sweeps", Grid::tiles(shape, PATCH_TILE);
                        &*down, &*across, &*delta, &*next, shape, lambda as f32, one_over_mu,
                        done == 0, SWEEPS_PER_PASS.min(sweeps - done))?;
                    std::mem::swap(delta, next);
                }
                launch!(gpu, "arm_finish_float", pixels; &*delta, f, shape)?;
            }
            Sweeps::Fixed(frame) => {
                let [states, sources, weights] = &frame.words;
                launch!(gpu, "arm_start_fixed", pixels; g, f, states, sources, weights, shape)?;
                frame.run(&fixed::program(settings)?, gpu, progress)?;
                launch!(gpu, "arm_finish_fixed", pixels;
                    &frame.words[0], f, saturated, shape, lambda)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use pellicle_fixed::Widths;
    use pellicle_runtime::Isa;

    use super::*;
    use crate::testing::{RandomScene, SHAPES};
    use crate::{Fixed, Sweeper, arm};

    /// Compares the estimates bit for bit, since rounding to cycles would hide a wrong low bit.
    #[test]
    fn the_estimate_matches_the_cpu() {
        let model = Fixed { sweeper: Sweeper::Reference, widths: Widths::CORE, isa: Isa::best() };
        for (seed, &shape) in SHAPES.iter().enumerate() {
            let (random_scene, progress) = (RandomScene::new(shape, seed as u64), Progress::none());
            let (lambda, mu) = [(0.1, 0.314), (0.0, 100.0), (2.0, 0.05)][seed / 2 % 3];
            let settings = ArmSettings { levels: seed % 4, sweeps: 1 + seed % 5, lambda, mu };
            for (is_fixed, sweeps) in
                [(false, arm::Sweeps::Cpu(Isa::best())), (true, arm::Sweeps::Fixed(model))]
            {
                let expected =
                    arm::solve(&random_scene.scene(), &settings, sweeps, progress).unwrap();
                for device in pellicle_cuda_emulator::devices() {
                    let gpu = Gpu::open(device).unwrap();
                    let found =
                        solve(&random_scene.scene(), &settings, &gpu, is_fixed, progress).unwrap();
                    assert!(
                        found == expected,
                        "{shape:?}, {settings:?}, fixed: {is_fixed}, GPU {device}"
                    );
                }
            }
        }
    }
}
