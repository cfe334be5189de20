//! The steps of `reference.rs` on a GPU, by `lp.cu` in `kernels/` and cuFFT.
//!
//! The scalars of conjugate gradients stay on the device, so the host waits only between rounds.

use std::f64::consts::PI;

use pellicle_gpu::kernels::MAX_PARTS;
use pellicle_gpu::{Buffer, Gpu, Grid, RealFft, launch};
use pellicle_runtime::Progress;

use super::{Outcome, Solver, TOLERANCE, Weighting};
use crate::{Error, Scene};

const MIN_PART: usize = 1024;

pub struct Cuda<'g> {
    gpu: &'g Gpu,
    shape: (usize, usize),
    in_parts: Grid,
    fft: RealFft<'g>,
    memory: Memory<'g>,
    /// The iterations of this round so far.
    steps: usize,
    estimate: Vec<f32>,
}

/// The names are those of the kernels.
struct Memory<'g> {
    g: Buffer<'g>,
    coherence: Buffer<'g>,
    f: Buffer<'g>,
    earlier: Buffer<'g>,
    down: Buffer<'g>,
    across: Buffer<'g>,
    r: Buffer<'g>,
    p: Buffer<'g>,
    next_p: Buffer<'g>,
    q: Buffer<'g>,
    folded: Buffer<'g>,
    spectrum: Buffer<'g>,
    twiddles: Buffer<'g>,
    /// The partial sums of r . z.
    products: Buffer<'g>,
    /// The partial sums of p . q.
    curvatures: Buffer<'g>,
    history: Buffer<'g>,
    outcomes: Buffer<'g>,
}

/// r . z at the round's first step, at its last even and odd ones, and the steps that it took.
type History = [f64; 4];

impl<'g> Cuda<'g> {
    pub fn new(shape: (usize, usize), gpu: &'g Gpu) -> Result<Self, Error> {
        let (rows, columns) = shape;
        let parts = (rows * columns).div_ceil(MIN_PART).min(MAX_PARTS);
        pellicle_gpu::fft_version()?;
        let mut memory = gpu.allocate(|memory| {
            let [g, coherence, f, earlier, down, across, r, p, next_p, q, folded] =
                [(); 11].map(|()| memory.take::<f32>(rows * columns));
            Memory {
                g,
                coherence,
                f,
                earlier,
                down,
                across,
                r,
                p,
                next_p,
                q,
                folded,
                spectrum: memory.take::<[f32; 2]>(rows * (columns / 2 + 1)),
                twiddles: memory.take::<[f32; 2]>(rows + columns),
                products: memory.take::<f64>(parts),
                curvatures: memory.take::<f64>(parts),
                history: memory.take::<History>(1),
                outcomes: memory.take::<[f64; 4]>(parts),
            }
        })?;
        let angles = |length: usize| (0..length).map(move |k| PI * k as f64 / (2 * length) as f64);
        let twiddles =
            angles(rows).chain(angles(columns)).map(|x| [x.cos() as f32, x.sin() as f32]);
        memory.twiddles.write(&Vec::from_iter(twiddles))?;
        let fft = RealFft::new(gpu, shape)?;
        let in_parts = Grid::Blocks([parts, 1, 1]);
        Ok(Self {
            gpu,
            shape,
            in_parts,
            fft,
            memory,
            steps: 0,
            estimate: vec![0.0; rows * columns],
        })
    }
}

impl Solver for Cuda<'_> {
    fn load(&mut self, scene: &Scene) -> Result<(), Error> {
        self.memory.g.write(scene.phase)?;
        if let Some(coherence) = scene.coherence {
            self.memory.coherence.write(coherence)?;
        }
        Ok(self.memory.f.clear()?)
    }

    fn update_weights(&mut self, scene: &Scene, weighting: Weighting) -> Result<(), Error> {
        let m = &self.memory;
        self.steps = 0;
        Ok(launch!(self.gpu, "lp_weigh", Grid::pixels(self.shape);
            &m.g, scene.coherence.map(|_| &m.coherence), &m.f, &m.earlier, &m.down, &m.across, &m.r,
            &m.folded, self.shape, weighting.exponent as f32, weighting.epsilon as f32)?)
    }

    fn iterate(&mut self, count: usize, progress: Progress) -> Result<usize, Error> {
        let Self { gpu, shape, in_parts, ref fft, memory: ref mut m, .. } = *self;
        for step in self.steps..self.steps + count {
            fft.forward(&mut m.folded, &mut m.spectrum)?;
            launch!(gpu, "lp_divide", Grid::pixels((shape.0 / 2 + 1, shape.1 / 2 + 1));
                &m.spectrum, &m.twiddles, shape)?;
            fft.inverse(&mut m.spectrum, &mut m.folded)?;
            launch!(gpu, "lp_product", in_parts; &m.r, &m.folded, &m.products, shape)?;
            launch!(gpu, "lp_turn", in_parts; &m.folded, &m.p, &m.next_p, &m.down, &m.across, &m.q,
                &m.products, &m.history, &m.curvatures, shape, step)?;
            std::mem::swap(&mut m.p, &mut m.next_p);
            launch!(gpu, "lp_advance", in_parts; &m.f, &m.r, &m.folded, &m.p, &m.q, &m.products,
                &m.curvatures, &m.history, shape, step, TOLERANCE)?;
            progress.report(step + 1 - self.steps, count)?;
        }
        let taken = m.history.read::<History>()?[0][3] as usize - self.steps;
        self.steps += taken;
        Ok(taken)
    }

    fn outcome(&mut self, _: &Scene) -> Result<Outcome, Error> {
        let m = &self.memory;
        launch!(self.gpu, "lp_outcome", self.in_parts; &m.g, &m.f, &m.earlier, &m.outcomes, self.shape)?;
        let parts = m.outcomes.read::<[f64; 4]>()?;
        let [residues, moments @ ..] =
            [0, 1, 2, 3].map(|which| parts.iter().map(|part| part[which]).sum::<f64>());
        Ok(Outcome { residues: residues as usize, moments })
    }

    fn estimate(&mut self) -> Result<&[f32], Error> {
        self.memory.f.read_into(&mut self.estimate)?;
        Ok(&self.estimate)
    }
}
