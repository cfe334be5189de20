//! Accumulation of residual maps, after Hernandez-Lopez, Rivera and others.
//!
//! With g the wrapped phase and f the estimate, one level finds a correction delta:
//!
//! ```text
//! rho_rs  = W(g_r - g_s - f_r + f_s)
//! delta_r = sum_s w_rs^2 (rho_rs + (1 + lambda) delta_s) / ((1 + lambda) sum_s w_rs^2)       (9)
//! w_rs    = mu / (mu + (rho_rs - delta_r + delta_s)^2 + lambda (delta_s - delta_r)^2)        (10)
//! ```
//!
//! The backend does those sweeps. The multigrid around them is here, for all backends.

mod cpu;
mod fixed;
mod reference;
mod resample;
mod steepness;

use ndarray::Array2;
use pellicle_runtime::Progress;
pub use steepness::levels_that_fit;

use crate::regions::centre;
use crate::residues::Residues;
use crate::sweep::reference::edges;
use crate::turns::SQUARE_RADIAN;
use crate::turns::exact::{angle, cos, sin, wrap};
use crate::{Backend, Error, Scene, Solution};

/// The paper's parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArmSettings {
    /// N: how often the image is halved, and how many solves are nested.
    pub levels: usize,
    /// T: sweeps on each level.
    pub sweeps: usize,
    /// How much a smooth correction is preferred.
    pub lambda: f64,
    /// The squared misfit, in radians, at which an edge has half its weight.
    pub mu: f64,
}

impl ArmSettings {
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
    let g = scene.widened(scene.phase);
    let mut f = Array2::zeros(scene.shape);
    let (rounds, mut saturated) = (settings.levels.max(1), 0);
    for round in 0..rounds {
        // From the original g: the paper's loop, as printed, takes it from the last residual.
        let residual = (&g - &f).mapv_into(wrap);
        f += &multigrid(
            &residual,
            settings.levels,
            settings,
            backend,
            &mut saturated,
            progress.part(round, rounds),
        )?;
    }

    let misfit = &g - f;
    let valid = || misfit.iter().filter(|misfit| !misfit.is_nan());
    let mean = angle(valid().map(|&e| cos(e)).sum(), valid().map(|&e| sin(e)).sum());
    let unsettled = valid().filter(|&misfit| wrap(misfit - mean).abs() > 0.25).count();
    let mut cycles = Vec::from_iter(misfit.iter().map(|e| (mean - e).round_ties_even() as i32));
    centre(&mut cycles, scene, backend.isa());
    let cycles = scene.image(cycles);

    // A cut is at most a side long for each residue. Any more is a slope that was taken for a cliff.
    let residues = Residues::of(scene, backend.isa()).count;
    let is_cut =
        |_, r, s| f64::from((g[r] - g[s] + f64::from(cycles[r] - cycles[s])).abs() > 0.501);
    let cuts: f64 = edges(scene.shape, is_cut).iter().flatten().sum();
    let is_torn = cuts > (residues * scene.shape.0.max(scene.shape.1)) as f64;
    Ok(Solution {
        cycles,
        residues,
        rounds,
        saturated,
        converged: 1000 * unsettled <= valid().count() && !is_torn,
    })
}

/// Solves `g` halved `halvings` times, and takes each result as the next level's estimate.
fn multigrid(
    g: &Array2<f64>,
    halvings: usize,
    settings: &ArmSettings,
    backend: Backend,
    saturated: &mut u64,
    progress: Progress,
) -> Result<Array2<f64>, Error> {
    let f = match halvings {
        0 => Array2::zeros(g.dim()),
        _ => {
            let half = resample::halve(g);
            let backend = match backend {
                Backend::Fixed(fixed) => Backend::Fixed(fixed.for_coarse(half.dim())),
                other => other,
            };
            let progress = progress.between(0.0, 0.25);
            let f = multigrid(&half, halvings - 1, settings, backend, saturated, progress)?;
            resample::enlarge(&f, &half, g.dim())
        }
    };
    // NaN on an edge to a masked pixel.
    let rho = || edges(g.dim(), |_, r, s| wrap(g[r] - g[s] - f[r] + f[s]));
    let progress = progress.between(0.25, 1.0);
    let delta = match backend {
        Backend::Reference(order) => reference::correction(rho(), settings, order, progress)?,
        Backend::Cpu(isa) => cpu::correction(&rho(), settings, isa, progress)?,
        Backend::Fixed(backend) => {
            let residual = (g - &f).mapv_into(wrap);
            let (delta, count) = fixed::correction(&residual, settings, backend, progress)?;
            *saturated += count;
            delta
        }
    };
    Ok(f + delta)
}
