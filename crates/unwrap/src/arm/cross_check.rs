//! Cross-checks a doubtful ARM result against the result of `relax`.
//!
//! A steep scene allows few multigrid levels, and without them the sweeps may stop far from the
//! solution.

use std::collections::HashMap;

use pellicle_runtime::Progress;

use super::fitted::MAX_CUTS_PER_RESIDUE;
use super::rounding::cuts;
use crate::{Backend, Error, Scene, Solution, relax};

/// The fraction of pixels in which two valid results for a noisy scene may differ.
const MAX_DISAGREEMENT: f64 = 0.25;

/// Returns `solution` unless the cross-check shows it to be wrong. In that case, returns the exact
/// answer if the scene needs no cuts, and otherwise `None`.
pub fn checked_arm(
    scene: &Scene,
    solution: Solution,
    backend: Backend,
    progress: Progress,
) -> Result<Option<Solution>, Error> {
    let cuts_of =
        |solution: &Solution| cuts(scene, solution.cycles.as_slice().expect("standard layout"));
    let own_cuts = cuts_of(&solution);
    if solution.converged && own_cuts <= MAX_CUTS_PER_RESIDUE * solution.residues {
        return Ok(Some(solution));
    }
    let other = relax(&Scene { coherence: None, ..*scene }, Backend::Cpu(backend.isa()), progress)?;
    let other_cuts = cuts_of(&other);
    if other_cuts == 0 {
        return Ok(Some(other));
    }
    // A few residues cannot explain a long cut, however few pixels lie beyond it.
    let has_excess_cuts = own_cuts > MAX_CUTS_PER_RESIDUE * other_cuts.max(solution.residues);
    let is_wrong = has_excess_cuts
        || (own_cuts > other_cuts && disagreement(scene, &solution, &other) > MAX_DISAGREEMENT);
    Ok((!is_wrong).then_some(solution))
}

/// The fraction of valid pixels where the results differ by other than their most common offset.
fn disagreement(scene: &Scene, a: &Solution, b: &Solution) -> f64 {
    let mut counts = HashMap::<i32, usize>::new();
    for ((a, b), phase) in a.cycles.iter().zip(&b.cycles).zip(scene.phase) {
        if !phase.is_nan() {
            *counts.entry(a - b).or_default() += 1;
        }
    }
    let agreeing = counts.values().copied().max().unwrap_or_default();
    1.0 - agreeing as f64 / counts.values().sum::<usize>() as f64
}
