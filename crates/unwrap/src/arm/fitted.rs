//! Chooses ARM's settings from the scene, when the caller gives no number of levels.

use pellicle_runtime::Progress;

use super::rounding::cuts;
use super::{ArmSettings, arm, levels_that_fit};
use crate::{Backend, Error, Scene, Solution};

/// Noise needs one or two cut edges per residue. Many more indicate a false discontinuity.
pub const MAX_CUTS_PER_RESIDUE: usize = 4;

/// Like [`arm()`], but reduces the number of levels if `scene` is too steep for them.
///
/// The published weights mistake a slope for a discontinuity long before it aliases. So if
/// `may_reweight` is set, nearly uniform weights are tried too: first on a steep scene, and
/// otherwise only if the first result has too many cuts.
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
    if first_cuts <= MAX_CUTS_PER_RESIDUE * first.residues {
        progress.report(1, 1)?;
        return Ok(first);
    }
    let second = arm(scene, &order[1], backend, progress.between(0.5, 1.0))?;
    Ok(if cuts_of(&second) < first_cuts { second } else { first })
}
