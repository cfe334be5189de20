//! Wide areas of pure noise, where the flow would take most of its time and could find nothing.
//!
//! Their steps are set to zero, so they have no charges, and their pixels follow the smooth surface.

use rayon::prelude::*;

use crate::flow::Arcs;
use crate::residues::{BLOCK, Residues};

/// Pure noise has a residue in a third of its loops. This many in the window is within chance of that.
const MIN_DENSITY: f32 = 0.32;
/// The window is this many blocks to each side.
const RADIUS: usize = 5;
/// A block with fewer around it may hold a small island.
const MIN_LOCAL_DENSITY: f32 = 0.28;

pub fn level(arcs: &mut [Arcs; 2], residues: &Residues, columns: usize) {
    let [down, across] = arcs.each_mut().map(|arcs| arcs.steps.par_chunks_mut(BLOCK * columns));
    down.zip(across).enumerate().for_each(|(band, (down, across))| {
        let is_local =
            |block: usize| residues.density((band * BLOCK, block * BLOCK)) >= MIN_LOCAL_DENSITY;
        if !(0..columns.div_ceil(BLOCK)).any(is_local) {
            return;
        }
        let wide = residues.wide_densities(band, RADIUS);
        for row in down.chunks_mut(columns).chain(across.chunks_mut(columns)) {
            for (block, (steps, &density)) in row.chunks_mut(BLOCK).zip(&wide).enumerate() {
                if density >= MIN_DENSITY && is_local(block) {
                    steps.fill(0);
                }
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use pellicle_runtime::Isa;

    use super::*;
    use crate::Scene;

    #[test]
    fn the_open_sea_is_levelled_but_neither_land_nor_shore_nor_an_island() {
        const SIDE: usize = 400;
        let mut random = fastrand::Rng::with_seed(1);
        let place = |pixel: usize| (pixel / SIDE, pixel % SIDE);
        let is_island =
            |(row, column): (usize, usize)| row.abs_diff(200).max(column.abs_diff(300)) < 8;
        let phase =
            Vec::from_iter((0..SIDE * SIDE).map(place).map(|at| {
                (random.f32() - 0.5) * if at.1 < 100 || is_island(at) { 0.4 } else { 1.0 }
            }));
        let scene = Scene { shape: (SIDE, SIDE), phase: &phase, coherence: None, looks: 1.0 };
        let mut arcs = [(); 2].map(|()| Arcs { steps: vec![1; phase.len()], costs: Vec::new() });
        level(&mut arcs, &Residues::of(&scene, Isa::best()), SIDE);
        let levelled =
            Vec::from_iter((0..phase.len()).filter(|&at| arcs[0].steps[at] == 0).map(place));
        assert!(levelled.len() > SIDE * SIDE / 2, "{}", levelled.len());
        assert!(levelled.iter().all(|&at| at.1 >= 120 && !is_island(at)));
    }
}
