//! Random scenes for the tests that compare a GPU with the CPU.

use crate::Scene;

/// Thin shapes, and shapes just below and above each tile size and the multigrid's last launch.
pub const SHAPES: &[(usize, usize)] = &[
    (1, 2),
    (2, 2),
    (3, 5),
    (1, 1400),
    (1401, 1),
    (2, 3001),
    (32, 32),
    (33, 31),
    (35, 40),
    (40, 56),
    (41, 57),
    (39, 113),
    (81, 55),
    (64, 65),
    (150, 171),
    // The same sizes on the grid of the surface.
    (1, 2799),
    (2800, 1),
    (68, 79),
    (79, 111),
    (80, 112),
    (161, 109),
];

pub struct RandomScene {
    shape: (usize, usize),
    phase: Vec<f32>,
    coherence: Option<Vec<f32>>,
}

impl RandomScene {
    /// Hills whose noise grows to the right until nothing else is left. The first pixel is masked.
    pub fn new(shape: (usize, usize), seed: u64) -> Self {
        let (mut random, pixels) = (fastrand::Rng::with_seed(seed), shape.0 * shape.1);
        let masked = [0.0, 0.03, 0.4][seed as usize % 3];
        let phase = Vec::from_iter((0..pixels).map(|at| {
            let (y, x) = ((at / shape.1) as f32, (at % shape.1) as f32);
            let turns =
                3.0 * (x / 17.0).sin() * (y / 13.0).cos() + x / shape.1 as f32 * random.f32();
            if at == 0 || random.f32() < masked { f32::NAN } else { turns - turns.round() }
        }));
        let coherence = seed.is_multiple_of(2).then(|| (0..pixels).map(|_| random.f32()).collect());
        Self { shape, phase, coherence }
    }

    pub fn scene(&self) -> Scene<'_> {
        Scene {
            shape: self.shape,
            phase: &self.phase,
            coherence: self.coherence.as_deref(),
            looks: 3.0,
        }
    }
}
