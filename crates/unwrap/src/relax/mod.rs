//! The default method: relax a smooth surface, then find the whole cycles of what is left.
//!
//! 1. **Surface.** Local slopes are integrated by weighted least squares, in multigrid cycles of
//!    red-black sweeps. That coarsens the equations and not the phase, so nothing aliases.
//! 2. **Residual map.** The phase less the surface has no fringes, so it can be averaged. That is
//!    done only where residues are as dense as noise makes them; a cliff's lie along a line.
//! 3. **Cuts.** A cut across an edge is cheap where the residual map is rough, and dear where it is
//!    smooth. The cheapest cuts that cancel all residues are found exactly, so there is no local
//!    minimum to fall into.
//! 4. **Cycles.** Near residues, a pixel that stands out takes the cycle nearest to the mean of its
//!    neighbours, unless they scatter too much to say.
//!
//! An image with no residues needs none of this, and is summed directly. In fixed point it goes
//! through the steps all the same, since whoever asks for that wants to see the sweeps at work.

mod bridges;
mod cpu;
mod cuda;
mod fixed;
mod reference;
mod steps;

use std::iter::successors;

use steps::Steps;

use pellicle_runtime::turns::{SQUARE_RADIAN, whole};
use pellicle_runtime::{Cancelled, Progress, require_memory};

use crate::flow::Flow;
use crate::regions::{centre, integrate};
use crate::residues::Residues;
use crate::scene::COHERENCE;
use crate::{Backend, Error, Scene, Solution};

/// The memory that the four steps take at their peak.
const BYTES_A_PIXEL: usize = 44;

const SLOPE_WINDOW: usize = 9;
/// Added to each unit phasor of a slope, so that pure noise gives a level surface.
const LEVELLING: f64 = 0.05;
/// The weight of an edge that says nothing, which still joins the surface across a mask.
const MIN_WEIGHT: f64 = 1e-3;
/// A coarse edge is this share of the two that it stands for. A half is right for smooth errors,
/// but diverges across a tear.
const COARSE_SHARE: f64 = 9.0 / 16.0;
/// The surface has settled when a round changes its slopes by less, in the weighted mean square.
const SETTLED: f64 = 0.06 * 0.06 * SQUARE_RADIAN;
const MAX_ROUNDS: usize = 30;

const FILTER_WINDOW: usize = 5;
/// The densities of residues at which filtering starts and is full. Pure noise has a third.
const FILTERED_DENSITY: [f64; 2] = [0.11, 0.18];

const ROUGHNESS_WINDOW: usize = 3;
/// The variance below which an edge is as smooth as any.
const MIN_VARIANCE: f64 = 0.15 * SQUARE_RADIAN;
/// Of a phase that could be anything.
const UNIFORM_VARIANCE: f64 = 1.0 / 12.0;
const MAX_COST: f64 = u16::MAX as f64;

const MEAN_WINDOW: usize = 5;
/// The variance about their mean beyond which unfiltered neighbours are a cliff, and not noise.
const MAX_SCATTER: f64 = 2.5 * SQUARE_RADIAN;

const PEAK_WINDOW: usize = 3;
/// In turns. An unfiltered pixel nearer than this to the mean of those it touches is no stray.
const MIN_PEAK: f64 = 0.3;

/// What step 1 gives.
struct Surface {
    heights: Vec<f32>,
    /// How well the slopes around each pixel agree, as a coherence; empty if the scene has its own.
    agreement: Vec<f32>,
    rounds: usize,
    converged: bool,
    saturated: u64,
}

/// What steps 2 to 4 work from.
struct Problem<'a> {
    scene: &'a Scene<'a>,
    residues: &'a Residues,
    surface: &'a [f32],
    coherence: &'a [f32],
}

/// Unwraps `scene`.
pub fn relax(scene: &Scene, backend: Backend, progress: Progress) -> Result<Solution, Error> {
    let (g, isa) = (scene.phase, backend.isa());
    let residues = Residues::of(scene, isa);
    let solution = |mut cycles: Vec<i32>, rounds, converged, saturated| {
        centre(&mut cycles, scene, isa);
        let (cycles, residues) = (scene.image(cycles), residues.count);
        Ok(Solution { cycles, residues, rounds, iterations: 0, converged, saturated })
    };
    let nearest_step =
        |axis: usize, pixel: usize| -whole(g[pixel] - g[pixel - [scene.shape.1, 1][axis]]);
    let summed = (residues.count == 0).then(|| integrate(scene, nearest_step, |pixel| g[pixel]));
    let is_clean = match (summed.flatten(), backend) {
        (None, _) => false,
        (Some(_), Backend::Fixed(_)) => true,
        (Some(cycles), _) => return solution(cycles, 0, true, 0),
    };

    require_memory(BYTES_A_PIXEL * g.len())?;
    let mut steps = Steps::new(scene, &residues, backend)?;
    let Surface { heights, agreement, rounds, converged, saturated } =
        steps.surface(scene, progress.between(0.0, 0.4))?;
    let coherence = scene.coherence.unwrap_or(&agreement);
    let bridged = if is_clean { None } else { bridges::bridge(scene, coherence, &heights) };
    let (phase, coherence) =
        bridged.as_ref().map_or((g, coherence), |with| (&with.phase, &with.coherence));
    let scene = &Scene { phase, coherence: Some(coherence), ..*scene };
    let recounted = bridged.is_some().then(|| Residues::of(scene, isa));
    let residues = recounted.as_ref().unwrap_or(&residues);
    let problem = Problem { scene, residues, surface: &heights, coherence };
    if bridged.is_some() {
        steps.update(&problem)?;
    }

    let (map, arcs) = steps.residual_map(&problem, progress.between(0.4, 0.55))?;
    let flow = Flow::solve(scene, &arcs, isa, progress.between(0.55, 0.9))?;
    let map_cycles =
        integrate(scene, |axis, pixel| flow.step(axis, pixel), |pixel| heights[pixel] + map[pixel])
            .expect("the flow leaves no charge in any hole");
    drop(flow);
    drop(arcs);

    let cycles = steps.cycles(&problem, &map, &map_cycles, progress.between(0.9, 1.0))?;
    solution(cycles, rounds, converged, saturated)
}

/// The levels of the multigrid, the finest first.
fn level_shapes(finest: (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    successors(Some(finest), |&(rows, columns)| {
        (rows.max(columns) > 2).then(|| (rows.div_ceil(2), columns.div_ceil(2)))
    })
}

/// The pixel of a coarse level at which its correction is taken to be 0. Nothing else fixes the
/// surface's offset, and rounding makes that drift: on a long image, until the slopes are lost.
fn anchor((rows, columns): (usize, usize)) -> (usize, usize) {
    (rows / 2, columns / 2)
}

/// Runs `round`, which gives the mean square change of the slopes, until that has settled.
fn settle<E: From<Cancelled>>(
    progress: Progress,
    mut round: impl FnMut(Progress) -> Result<f64, E>,
) -> Result<(usize, bool), E> {
    for rounds in 1..=MAX_ROUNDS {
        // How many rounds there will be is not known.
        let share = |done: usize| done as f64 / (done + 2) as f64;
        let progress = progress.between(share(rounds - 1), share(rounds));
        let change = round(progress)?;
        progress.report(1, 1)?;
        if change < SETTLED {
            return Ok((rounds, true));
        }
    }
    Ok((MAX_ROUNDS, false))
}
