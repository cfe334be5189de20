//! Minimum Lp norm unwrapping (Ghiglia and Romero, 1996), by iteratively reweighted least squares.
//!
//! Let e = rho - (f_r - f_s) be the wrapped difference of g minus the difference of the estimate f.
//! Each round minimises the sum of w e^2 over the edges. The first round has w = q, the quality,
//! and later rounds have w = q eps / (|e|^(2 - p) + eps).
//!
//! A round runs conjugate gradients, preconditioned by the unweighted problem, which a DCT solves
//! exactly. So an iteration costs O(n log n) for n pixels.

mod cpu;
mod cuda;
mod reference;
mod rounding;

use std::f64::consts::TAU;

use pellicle_runtime::Progress;
use pellicle_runtime::turns::SQUARE_RADIAN;

use crate::residues::Residues;
use crate::scene::clamped;
use crate::{Backend, Error, Scene, Solution};

/// The eps of the weights, for e in radians.
const EPSILON: f64 = 0.01;
/// A solve has converged when r . z has fallen to this fraction of its first value.
const TOLERANCE: f64 = 1e-8;
/// The iterations per round. A round need not converge, since the weights will change. Least
/// squares has only one round, which continues for more batches.
const BATCH: usize = 20;
const MAX_BATCHES: usize = 100;
/// When the variance of a round's update is below this, no more cycles change. Waiting for the
/// residual to lose its last residues would take far longer in noise.
const CONVERGED_BELOW: f64 = 0.02 * 0.02 * SQUARE_RADIAN;

/// What is minimised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Norm {
    /// The first round alone, until it has converged.
    LeastSquares,
    /// This p, from 0 to 2.
    Power(f64),
}

/// w = q epsilon / (|e|^exponent + epsilon), with e in turns.
#[derive(Clone, Copy)]
struct Weighting {
    exponent: f64,
    epsilon: f64,
}

impl Weighting {
    /// Gives w = q / 2 for any e.
    const UNIFORM: Self = Self { exponent: 0.0, epsilon: 1.0 };

    fn of(p: f64) -> Self {
        Self { exponent: 2.0 - p, epsilon: EPSILON / TAU.powf(2.0 - p) }
    }
}

/// The operations of a backend, which owns the estimate f and its work buffers.
trait Solver: Send {
    /// Takes a new image, and sets f to 0.
    fn load(&mut self, scene: &Scene) -> Result<(), Error>;

    /// Starts a round, with the weights of the present f.
    fn update_weights(&mut self, scene: &Scene, weighting: Weighting) -> Result<(), Error>;

    /// Runs at most `count` iterations. Returns how many ran, which is fewer if it converged.
    fn iterate(&mut self, count: usize, progress: Progress) -> Result<usize, Error>;

    fn outcome(&mut self, scene: &Scene) -> Result<Outcome, Error>;

    fn estimate(&mut self) -> Result<&[f32], Error>;
}

/// The statistics of a round, over the valid pixels.
struct Outcome {
    /// The number of residues of g - f.
    residues: usize,
    /// The sums of 1, of the update to f, and of its square.
    moments: [f64; 3],
}

/// The method, with its plans and buffers, for any number of images of one shape.
pub struct Lp<'a> {
    norm: Norm,
    backend: Backend<'a>,
    /// Created for the first image that has a residue.
    solver: Option<Box<dyn Solver + 'a>>,
}

impl<'a> Lp<'a> {
    /// Creates the solver. Memory is allocated on first use.
    pub fn new(norm: Norm, backend: Backend<'a>) -> Self {
        Self { norm, backend, solver: None }
    }

    /// Unwraps `scene`.
    pub fn unwrap(&mut self, scene: &Scene, progress: Progress) -> Result<Solution, Error> {
        let (norm, isa) = (self.norm, self.backend.isa());
        let residues = Residues::of(scene, isa).count;
        let solution = |cycles, rounds, iterations, converged| {
            let cycles = scene.image(cycles);
            Ok(Solution {
                cycles,
                residues,
                rounds,
                iterations,
                converged,
                saturated: 0,
                is_doubtful: false,
            })
        };
        if let Some(cycles) = (residues == 0).then(|| rounding::summed(scene, None, isa)).flatten()
        {
            return solution(cycles, 0, 0, true);
        }

        let solver = self.solver(scene)?;
        solver.load(scene)?;
        // How many batches there will be is not known.
        let share = |done: usize| done as f64 / (done + 6) as f64;
        let (mut rounds, mut iterations, mut converged) = (0, 0, false);
        for batch in 0..MAX_BATCHES {
            let weighting = match norm {
                _ if batch == 0 => Some(Weighting::UNIFORM),
                Norm::Power(p) => Some(Weighting::of(p)),
                Norm::LeastSquares => None,
            };
            if let Some(weighting) = weighting {
                solver.update_weights(scene, weighting)?;
                rounds += 1;
            }
            let steps = solver.iterate(BATCH, progress.between(share(batch), share(batch + 1)))?;
            iterations += steps;
            converged = steps < BATCH;
            if norm != Norm::LeastSquares {
                let Outcome { residues, moments: [count, sum, squares] } = solver.outcome(scene)?;
                if residues == 0
                    && let Some(cycles) = rounding::summed(scene, Some(solver.estimate()?), isa)
                {
                    return solution(cycles, rounds, iterations, true);
                }
                converged = rounds > 1 && squares / count - (sum / count).powi(2) < CONVERGED_BELOW;
            }
            if converged {
                break;
            }
        }
        solution(rounding::nearest(scene, solver.estimate()?, isa), rounds, iterations, converged)
    }

    fn solver(&mut self, scene: &Scene) -> Result<&mut Box<dyn Solver + 'a>, Error> {
        const BYTES_PER_PIXEL: usize = 41;
        if self.solver.is_none() {
            pellicle_runtime::require_memory(BYTES_PER_PIXEL * scene.phase.len())?;
        }
        let solver: Box<dyn Solver> = match (self.solver.take(), self.backend) {
            (Some(solver), _) => solver,
            (_, Backend::Reference(_)) => Box::new(reference::Reference::new(scene.shape)),
            (_, Backend::Cpu(isa)) => Box::new(cpu::Cpu::new(scene.shape, isa)),
            (_, Backend::Cuda(gpu)) => Box::new(cuda::Cuda::new(scene.shape, gpu)?),
            (_, Backend::Fixed(_)) => return Err(Error::input("lp has no fixed point")),
        };
        Ok(self.solver.insert(solver))
    }
}

/// The quality q of a pixel. An edge uses the smaller of its two pixels' values.
#[inline(always)]
fn quality(coherence: f32) -> f32 {
    clamped(coherence) * clamped(coherence)
}
