//! Rounds the estimate f to whole cycles. Islands get their offsets as in `relax`.

use pellicle_runtime::turns::{angle, cos, sin, whole};
use pellicle_runtime::{Isa, sum_of_pairs, zeroed};
use rayon::prelude::*;

use crate::Scene;
use crate::regions::{Connectivity, Runs, centre, integrate};

/// Integrates the wrapped differences of g - f, which has no residues, and adds f. Without f,
/// integrates those of g. Returns `None` if they do not sum to zero around some hole in the mask.
pub fn summed(scene: &Scene, f: Option<&[f32]>, isa: Isa) -> Option<Vec<i32>> {
    let residual = |pixel: usize| scene.phase[pixel] - f.map_or(0.0, |f| f[pixel]);
    joined(scene, isa, |r, s| -whole(residual(r) - residual(s)))
}

/// The cycles nearest to f, once the circular mean of g - f has been added to each island of it.
pub fn nearest(scene: &Scene, f: &[f32], isa: Isa) -> Vec<i32> {
    let (g, runs) = (scene.phase, Runs::valid(scene.phase, scene.shape.1));
    let (island, _) = runs.regions(Connectivity::Four);
    let phasor = |run: usize| {
        let pixels = runs.first_pixel(run)..runs.first_pixel(run) + runs.all[run].columns().len();
        let (g, f) = (&g[pixels.clone()], &f[pixels]);
        [sum_of_pairs(isa, g, f, |g, f| cos(g - f)), sum_of_pairs(isa, g, f, |g, f| sin(g - f))]
    };
    let phasors: Vec<_> = (0..island.len()).into_par_iter().map(phasor).collect();
    let mut sums = vec![[0.0; 2]; island.len()];
    for (&island, [re, im]) in island.iter().zip(phasors) {
        sums[island] = [sums[island][0] + re, sums[island][1] + im];
    }
    let mut cycles = zeroed(g.len());
    runs.paint(&mut cycles, |run, cycles| {
        let ([re, im], first) = (sums[island[run]], runs.first_pixel(run));
        let mean = angle(re as f32, im as f32);
        for ((cycles, g), f) in cycles.iter_mut().zip(&g[first..]).zip(&f[first..]) {
            *cycles = whole(f + mean - g);
        }
    });
    joined(scene, isa, |r, s| cycles[r] - cycles[s]).expect("differences add up around any hole")
}

fn joined(scene: &Scene, isa: Isa, step: impl Fn(usize, usize) -> i32 + Sync) -> Option<Vec<i32>> {
    let step = |axis: usize, pixel: usize| step(pixel, pixel - [scene.shape.1, 1][axis]);
    let mut cycles = integrate(scene, step, |pixel| scene.phase[pixel])?;
    centre(&mut cycles, scene, isa);
    Some(cycles)
}
