//! Accumulation of residual maps (ARM), after Hernandez-Lopez, Rivera and others.
//!
//! ARM repeatedly unwraps the residual between the wrapped phase g and the estimate f, and adds the
//! result to f. With W for wrapping, one multigrid level finds a correction delta by sweeps of the
//! paper's equations:
//!
//! ```text
//! rho_rs  = W(g_r - g_s - f_r + f_s)
//! delta_r = sum_s w_rs^2 (rho_rs + (1 + lambda) delta_s) / ((1 + lambda) sum_s w_rs^2)       (9)
//! w_rs    = mu / (mu + (rho_rs - delta_r + delta_s)^2 + lambda (delta_s - delta_r)^2)        (10)
//! ```
//!
//! The cost is O(pixels x sweeps x levels). The backend does the sweeps. The multigrid around them
//! is here, and for a GPU in `cuda.rs`.

mod cpu;
mod cross_check;
mod cuda;
mod fitted;
mod fixed;
mod reference;
mod resample;
mod rounding;
mod steepness;

pub use cross_check::checked_arm;
pub use fitted::fitted_arm;
use ndarray::Array2;
use pellicle_runtime::turns::SQUARE_RADIAN;
use pellicle_runtime::turns::exact::wrap;
use pellicle_runtime::{Isa, Progress, require_memory};
pub use steepness::levels_that_fit;

use crate::sweep::reference::edges;
use crate::{Backend, Error, Fixed, Order, Scene, Solution, Sweeper};

/// The fraction of a level's multigrid that the coarser levels take.
const COARSER_WORK: f64 = 0.25;

/// The paper's parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArmSettings {
    /// N: the number of times that the image is halved, which is also the number of nested solves.
    pub levels: usize,
    /// T: sweeps on each level.
    pub sweeps: usize,
    /// The regularisation weight, which favours a smooth correction.
    pub lambda: f64,
    /// The squared misfit, in radians, at which an edge has half its weight.
    pub mu: f64,
}

impl ArmSettings {
    fn rounds(&self) -> usize {
        self.levels.max(1)
    }

    fn mu_in_turns(&self) -> f64 {
        self.mu * SQUARE_RADIAN
    }
}

/// Unwraps `scene`, whose coherence is not used.
pub fn arm(
    scene: &Scene,
    settings: &ArmSettings,
    backend: Backend,
    progress: Progress,
) -> Result<Solution, Error> {
    let bytes_per_pixel = match backend {
        Backend::Reference(_) => 93,
        Backend::Cuda(_) | Backend::Fixed(Fixed { sweeper: Sweeper::Cuda(_), .. }) => 24,
        Backend::Cpu(_) | Backend::Fixed(_) => 78,
    };
    require_memory(bytes_per_pixel * scene.phase.len())?;
    let on_host = |sweeps| solve(scene, settings, sweeps, progress);
    let on_device = |gpu, is_fixed| cuda::solve(scene, settings, gpu, is_fixed, progress);
    let (f, saturated) = match backend {
        Backend::Reference(order) => on_host(Sweeps::Reference(order)),
        Backend::Cpu(isa) => on_host(Sweeps::Cpu(isa)),
        Backend::Cuda(gpu) => on_device(gpu, false),
        Backend::Fixed(Fixed { sweeper: Sweeper::Cuda(gpu), .. }) => on_device(gpu, true),
        Backend::Fixed(fixed) => on_host(Sweeps::Fixed(fixed)),
    }?;
    let f = f.as_slice().expect("standard layout");
    Ok(rounding::solution(scene, f, settings.rounds(), saturated, backend.isa()))
}

/// The backends whose multigrid runs on the host.
#[derive(Clone, Copy)]
enum Sweeps<'a> {
    Reference(Order),
    Cpu(Isa),
    Fixed(Fixed<'a>),
}

/// f, and how many pixels saturated.
fn solve(
    scene: &Scene,
    settings: &ArmSettings,
    sweeps: Sweeps,
    progress: Progress,
) -> Result<(Array2<f64>, u64), Error> {
    let g = scene.widened(scene.phase);
    let (mut f, mut saturated) = (Array2::zeros(scene.shape), 0);
    for round in 0..settings.rounds() {
        // Use the original g. The paper's loop, as printed, uses the previous residual instead.
        let residual = (&g - &f).mapv_into(wrap);
        let progress = progress.part(round, settings.rounds());
        f += &multigrid(&residual, settings.levels, settings, sweeps, &mut saturated, progress)?;
    }
    Ok((f, saturated))
}

/// Solves `g` halved `halvings` times, and takes each result as the next level's estimate.
fn multigrid(
    g: &Array2<f64>,
    halvings: usize,
    settings: &ArmSettings,
    sweeps: Sweeps,
    saturated: &mut u64,
    progress: Progress,
) -> Result<Array2<f64>, Error> {
    let f = match halvings {
        0 => Array2::zeros(g.dim()),
        _ => {
            let half = resample::halve(g);
            let sweeps = match sweeps {
                Sweeps::Fixed(fixed) => Sweeps::Fixed(fixed.for_coarse(half.dim())),
                other => other,
            };
            let progress = progress.between(0.0, COARSER_WORK);
            let f = multigrid(&half, halvings - 1, settings, sweeps, saturated, progress)?;
            resample::enlarge(&f, &half, g.dim())
        }
    };
    // NaN on an edge to a masked pixel.
    let rho = || edges(g.dim(), |_, r, s| wrap(g[r] - g[s] - f[r] + f[s]));
    let progress = progress.between(COARSER_WORK, 1.0);
    let delta = match sweeps {
        Sweeps::Reference(order) => reference::correction(rho(), settings, order, progress)?,
        Sweeps::Cpu(isa) => cpu::correction(&rho(), settings, isa, progress)?,
        Sweeps::Fixed(fixed) => {
            let residual = (g - &f).mapv_into(wrap);
            let (delta, count) = fixed::correction(&residual, settings, fixed, progress)?;
            *saturated += count;
            delta
        }
    };
    Ok(f + delta)
}
