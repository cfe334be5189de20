//! Rounds the estimate f to whole cycles, and checks convergence.

use pellicle_runtime::Isa;
use pellicle_runtime::turns::exact::{angle, cos, sin, wrap};
use rayon::prelude::*;

use crate::regions::centre;
use crate::residues::Residues;
use crate::{Scene, Solution};

pub fn solution(scene: &Scene, f: &[f64], rounds: usize, saturated: u64, isa: Isa) -> Solution {
    let ((rows, columns), g) = (scene.shape, scene.phase);
    let misfit = |r: usize| f64::from(g[r]) - f[r];
    let is_valid = |misfit: &f64| !misfit.is_nan();
    let valid = || (0..g.len()).into_par_iter().map(misfit).filter(is_valid);

    // Add the rows in order, so that the result does not depend on the threads.
    let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
    let of_row = |row: usize| {
        let misfits = (row * columns..(row + 1) * columns).map(misfit).filter(is_valid);
        misfits.map(|e| [cos(e), sin(e)]).fold([0.0; 2], add)
    };
    let sums: Vec<[f64; 2]> = (0..rows).into_par_iter().map(of_row).collect();
    let [re, im] = sums.into_iter().fold([0.0; 2], add);
    let mean = angle(re, im);
    let unconverged = valid().filter(|misfit| wrap(misfit - mean).abs() > 0.25).count();
    let nearest = |r| (mean - misfit(r)).round_ties_even() as i32;
    let mut cycles: Vec<i32> = (0..g.len()).into_par_iter().map(nearest).collect();
    centre(&mut cycles, scene, isa);

    // Each residue needs a cut of at most one image side. More means a slope was mistaken for a
    // discontinuity.
    let residues = Residues::of(scene, isa).count;
    let has_excess_cuts = cuts(scene, &cycles) > residues * rows.max(columns);
    let converged = 1000 * unconverged <= valid().count() && !has_excess_cuts;
    Solution {
        cycles: scene.image(cycles),
        residues,
        rounds,
        iterations: 0,
        converged,
        saturated,
        is_doubtful: false,
    }
}

/// The edges across which the result steps by over half a cycle.
pub fn cuts(scene: &Scene, cycles: &[i32]) -> usize {
    let (columns, g) = (scene.shape.1, scene.phase);
    let is_cut = |r: usize, s: usize| {
        (f64::from(g[r]) - f64::from(g[s]) + f64::from(cycles[r] - cycles[s])).abs() > 0.501
    };
    let of_pixel = |r: usize| {
        usize::from(r >= columns && is_cut(r, r - columns))
            + usize::from(!r.is_multiple_of(columns) && is_cut(r, r - 1))
    };
    (0..g.len()).into_par_iter().map(of_pixel).sum()
}
