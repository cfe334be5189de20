//! Checks a doubtful result against that of `relax`.
//!
//! A steep scene bears few levels, and without them the sweeps may end far from the solution.

use std::collections::HashMap;

use pellicle_runtime::Progress;

use super::fitted::MAX_CUTS_A_RESIDUE;
use super::verdict::cuts;
use crate::{Backend, Error, Scene, Solution, relax};

/// The share of the pixels in which two sound results of a noisy scene may differ.
const MAX_DISAGREEMENT: f64 = 0.25;

/// `solution`, unless it is shown to be wrong. A scene with no residues then has one right answer,
/// which is given, and any other gives `None`.
pub fn checked_arm(
    scene: &Scene,
    solution: Solution,
    backend: Backend,
    progress: Progress,
) -> Result<Option<Solution>, Error> {
    let cuts_of =
        |solution: &Solution| cuts(scene, solution.cycles.as_slice().expect("standard layout"));
    let own_cuts = cuts_of(&solution);
    if solution.converged && own_cuts <= MAX_CUTS_A_RESIDUE * solution.residues {
        return Ok(Some(solution));
    }
    let other = relax(&Scene { coherence: None, ..*scene }, Backend::Cpu(backend.isa()), progress)?;
    let other_cuts = cuts_of(&other);
    if other_cuts == 0 {
        return Ok(Some(other));
    }
    // A few residues cannot explain a tear, however few pixels lie beyond it.
    let is_torn = own_cuts > MAX_CUTS_A_RESIDUE * other_cuts.max(solution.residues);
    let is_wrong = is_torn
        || (own_cuts > other_cuts && disagreement(scene, &solution, &other) > MAX_DISAGREEMENT);
    Ok((!is_wrong).then_some(solution))
}

/// The share of the valid pixels that are not the commonest number of cycles apart.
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
