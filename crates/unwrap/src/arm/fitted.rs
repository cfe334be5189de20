//! The settings that fit a scene, for a caller who gives no levels.

use pellicle_runtime::Progress;

use super::verdict::cuts;
use super::{ArmSettings, arm, levels_that_fit};
use crate::{Backend, Error, Scene, Solution};

/// Noise needs one or two cuts for each residue. Many more are a tear.
pub const MAX_CUTS_A_RESIDUE: usize = 4;

/// As [`arm()`], with the levels that fit `scene` if those are fewer than `settings` has.
///
/// The published weights take a slope for a cliff long before it aliases. So if `may_reweight`,
/// nearly uniform ones are tried too: first on a steep scene, and otherwise if the result is torn.
pub fn fitted_arm(
    scene: &Scene,
    settings: &ArmSettings,
    may_reweight: bool,
    backend: Backend,
    progress: Progress,
) -> Result<Solution, Error> {
    let given = ArmSettings { levels: levels_that_fit(scene).min(settings.levels), ..*settings };
    if !may_reweight {
        return arm(scene, &given, backend, progress);
    }
    let uniform = ArmSettings { lambda: 0.0, mu: 100.0, ..given };
    let order = if given.levels < settings.levels { [uniform, given] } else { [given, uniform] };
    let cuts_of =
        |solution: &Solution| cuts(scene, solution.cycles.as_slice().expect("standard layout"));

    let first = arm(scene, &order[0], backend, progress.between(0.0, 0.5))?;
    let first_cuts = cuts_of(&first);
    if first_cuts <= MAX_CUTS_A_RESIDUE * first.residues {
        progress.report(1, 1)?;
        return Ok(first);
    }
    let second = arm(scene, &order[1], backend, progress.between(0.5, 1.0))?;
    Ok(if cuts_of(&second) < first_cuts { second } else { first })
}
