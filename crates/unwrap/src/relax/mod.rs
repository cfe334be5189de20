//! The default method: fit a smooth surface, then unwrap the remainder by minimum-cost flow.
//!
//! 1. **Surface.** Local slopes are integrated by weighted least squares, with multigrid cycles of
//!    red-black sweeps, on a grid of every second row and column. The equations are coarsened rather than the phase, so nothing aliases.
//! 2. **Residual map.** The phase minus the surface has no fringes, so it can be filtered. That is
//!    done only where residues are as dense as in noise; those of a discontinuity lie along a line.
//! 3. **Cuts.** Cutting an edge is cheap where the residual map is rough, and expensive where it is
//!    smooth. The cheapest cuts that cancel all residues are a minimum-cost flow, with no local minima.
//! 4. **Cycles.** Near residues, an outlier takes the cycle nearest to the mean of its neighbours,
//!    unless their variance is too high.
//!
//! The time is about linear in the pixels, and grows with the density of the residues.
//!
//! An image with no residues is integrated directly, except in fixed point, whose purpose is to
//! exercise the sweeps.

mod bridges;
mod cpu;
mod cuda;
mod fixed;
mod grid;
mod noise;
mod reference;
mod steps;

use std::iter::successors;

use grid::Grid;
pub(crate) use grid::node_shape;
use steps::Steps;

use pellicle_runtime::turns::{SQUARE_RADIAN, whole};
use pellicle_runtime::{Cancelled, Progress, only_if, require_memory};

use crate::flow::Flow;
use crate::regions::{centre, integrate};
use crate::residues::Residues;
use crate::scene::COHERENCE;
use crate::{Backend, Error, Scene, Solution};

/// The memory that the four steps take at their peak.
const BYTES_PER_PIXEL: usize = 22;

/// A slope's window is 5 x 5 cells of the grid. This weight of its outer cells makes that 9 x 9 pixels.
const TAPER: f64 = 0.75;
/// From a window's sum of phasors, times the two paths between two nodes, to a weight of at most about 1.
const SLOPE_SHARE: f64 = 1.0 / (2.0 * 9.0 * 9.0);
/// Added to each unit phasor of a slope, so that pure noise gives a level surface.
const LEVELLING: f64 = 0.05;
/// The weight of an edge with no data, which keeps the surface connected across a mask.
const MIN_WEIGHT: f64 = 1e-3;
/// A coarse edge's weight is this fraction of the sum of its two fine edges. One half is right for
/// smooth errors, but diverges across a discontinuity.
const COARSE_SHARE: f64 = 9.0 / 16.0;
/// The surface has converged when the weighted mean square change of its slopes is below this.
const CONVERGED_BELOW: f64 = 0.06 * 0.06 * SQUARE_RADIAN;
const MAX_ROUNDS: usize = 30;

const FILTER_WINDOW: usize = 5;
/// The residue densities at which filtering starts and reaches full strength. Pure noise has 1/3.
const FILTERED_DENSITY: [f64; 2] = [0.11, 0.18];

const ROUGHNESS_WINDOW: usize = 3;
/// The variance below which an edge's cost hardly rises any further.
const MIN_VARIANCE: f64 = 0.15 * SQUARE_RADIAN;
/// The variance of a uniformly distributed phase, in square turns.
const UNIFORM_VARIANCE: f64 = 1.0 / 12.0;
const MAX_COST: f64 = u16::MAX as f64;

const MEAN_WINDOW: usize = 5;
/// Unfiltered neighbours with a greater variance than this are a discontinuity, not noise.
const MAX_SCATTER: f64 = 2.5 * SQUARE_RADIAN;

const PEAK_WINDOW: usize = 3;
/// An unfiltered pixel is an outlier only if it is this many turns from its 3 x 3 mean.
const MIN_PEAK: f64 = 0.3;

/// The nodes of the smooth surface, and how its solver ended.
struct Surface {
    heights: Vec<f32>,
    /// How well the slopes around each pixel agree, as a coherence; empty if the scene has its own.
    agreement: Vec<f32>,
    rounds: usize,
    converged: bool,
    saturated: u64,
}

/// The inputs of the steps that follow the surface.
struct Problem<'a> {
    scene: &'a Scene<'a>,
    residues: &'a Residues,
    surface: &'a Grid,
    coherence: &'a [f32],
}

/// Unwraps `scene`.
pub fn relax(scene: &Scene, backend: Backend, progress: Progress) -> Result<Solution, Error> {
    let (g, isa) = (scene.phase, backend.isa());
    let residues = Residues::of(scene, isa);
    let solution = |mut cycles: Vec<i32>, rounds, converged, saturated| {
        centre(&mut cycles, scene, isa);
        let (cycles, residues) = (scene.image(cycles), residues.count);
        Ok(Solution {
            cycles,
            residues,
            rounds,
            iterations: 0,
            converged,
            saturated,
            is_doubtful: false,
        })
    };
    let nearest_step =
        |axis: usize, pixel: usize| -whole(g[pixel] - g[pixel - [scene.shape.1, 1][axis]]);
    let summed = (residues.count == 0).then(|| integrate(scene, nearest_step, |pixel| g[pixel]));
    let is_clean = match (summed.flatten(), backend) {
        (None, _) => false,
        (Some(_), Backend::Fixed(_)) => true,
        (Some(cycles), _) => return solution(cycles, 0, true, 0),
    };

    require_memory(BYTES_PER_PIXEL * g.len())?;
    let mut steps = Steps::new(scene, &residues, backend)?;
    let Surface { heights, agreement, rounds, converged, saturated } =
        steps.surface(scene, progress.between(0.0, 0.4))?;
    let heights = Grid::of_heights(heights, scene.shape);
    let agreement = Grid::of_values(agreement, scene.shape).enlarged(isa);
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

    let (map, mut arcs) = steps.residual_map(&problem, progress.between(0.4, 0.55))?;
    noise::level(&mut arcs, residues, scene.shape.1);
    let flow = Flow::solve(scene, &arcs, isa, progress.between(0.55, 0.9))?;
    let uncut = arcs.map(|arcs| arcs.steps);
    let step = |axis: usize, pixel: usize| i32::from(uncut[axis][pixel]) + flow.added(axis, pixel);
    let map_cycles = integrate(scene, step, |pixel| heights.at(pixel) + unpack(map[pixel]))
        .expect("the flow leaves no charge in any hole");
    drop((flow, uncut));

    let cycles = steps.cycles(&problem, &map, &map_cycles, progress.between(0.9, 1.0))?;
    solution(cycles, rounds, converged, saturated)
}

/// The residual map is kept in 16 bits, of which this many are a turn.
const MAP_STEPS: f32 = 32768.0;

#[inline(always)]
fn pack(turns: f32) -> i16 {
    whole(only_if(!turns.is_nan(), turns * MAP_STEPS)) as i16
}

#[inline(always)]
fn unpack(steps: i16) -> f32 {
    f32::from(steps) * (1.0 / MAP_STEPS)
}

/// The levels of the multigrid, the finest first.
pub(crate) fn level_shapes(finest: (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    successors(Some(finest), |&(rows, columns)| {
        (rows.max(columns) > 2).then(|| (rows.div_ceil(2), columns.div_ceil(2)))
    })
}

/// The pixel of a coarse level at which the correction is pinned to 0. Nothing else fixes the
/// surface's offset, and on a long image rounding would make it drift until the slopes lose their
/// precision.
fn anchor((rows, columns): (usize, usize)) -> (usize, usize) {
    (rows / 2, columns / 2)
}

/// Repeats `round`, which returns the mean square change of the slopes, until it converges.
fn converge<E: From<Cancelled>>(
    progress: Progress,
    mut round: impl FnMut(Progress) -> Result<f64, E>,
) -> Result<(usize, bool), E> {
    for rounds in 1..=MAX_ROUNDS {
        // How many rounds there will be is not known.
        let share = |done: usize| done as f64 / (done + 2) as f64;
        let progress = progress.between(share(rounds - 1), share(rounds));
        let change = round(progress)?;
        progress.report(1, 1)?;
        if change < CONVERGED_BELOW {
            return Ok((rounds, true));
        }
    }
    Ok((MAX_ROUNDS, false))
}
