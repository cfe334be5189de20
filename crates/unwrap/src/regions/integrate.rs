//! Integrates the cycle differences between neighbours into the cycles of each pixel, in about
//! linear time.

use pellicle_runtime::{Isa, update, zeroed};
use rayon::prelude::*;

use super::{Connectivity, Runs, UnionFind, islands};
use crate::Scene;

/// Integrates `step(axis, pixel)`, a pixel's cycles minus those of the pixel before it, over the
/// valid pixels. Islands are then offset so that `phase(pixel)` plus the cycles is continuous
/// across the gaps.
///
/// The steps must sum to zero around every loop of four valid pixels. Returns `None` if they do not
/// sum to zero around some hole in the mask.
pub fn integrate(
    scene: &Scene,
    step: impl Fn(usize, usize) -> i32 + Sync,
    phase: impl Fn(usize) -> f32,
) -> Option<Vec<i32>> {
    let columns = scene.shape.1;
    let runs = Runs::valid(scene.phase, columns);
    let mut cycles: Vec<i32> = zeroed(scene.phase.len());
    runs.paint(&mut cycles, |run, cycles| {
        let mut sum = 0;
        for (pixel, cycles) in (runs.first_pixel(run)..).zip(cycles).skip(1) {
            sum += step(1, pixel);
            *cycles = sum;
        }
    });

    let (mut union_find, mut consistent) = (UnionFind::new(runs.all.len()), true);
    runs.for_each_contact(Connectivity::Four, |above, below, column| {
        let pixel = runs.all[below].row as usize * columns + column;
        let rise = cycles[pixel - columns] + step(0, pixel) - cycles[pixel];
        consistent &= union_find.join(above, below, rise);
    });
    if !consistent {
        return None;
    }

    let (island, heights): (Vec<_>, Vec<_>) =
        (0..runs.all.len()).map(|run| union_find.find(run)).unzip();
    let raise = |cycles: &mut [i32], height: &(dyn Fn(usize) -> i32 + Sync)| {
        runs.paint(cycles, |run, cycles| match height(run) {
            0 => {}
            height => cycles.iter_mut().for_each(|cycles| *cycles += height),
        });
    };
    raise(&mut cycles, &|run| heights[run]);
    if island.iter().any(|&island| island != 0) {
        let unwrapped = |pixel| f64::from(phase(pixel)) + f64::from(cycles[pixel]);
        let heights = islands::heights(scene, &runs, &island, unwrapped);
        raise(&mut cycles, &|run| heights[island[run]]);
    }
    Some(cycles)
}

/// Subtracts from `cycles` their rounded mean over the valid pixels.
pub fn centre(cycles: &mut [i32], scene: &Scene, isa: Isa) {
    const CHUNK: usize = 1 << 14;
    let totals =
        cycles.par_chunks(CHUNK).zip(scene.phase.par_chunks(CHUNK)).map(|(cycles, phase)| {
            let mut totals = [0i64; 2];
            isa.fill(
                &mut totals,
                #[inline(always)]
                |totals| {
                    let valid = cycles.iter().zip(phase).filter(|(_, phase)| !phase.is_nan());
                    (totals[0], totals[1]) =
                        valid.fold((0, 0), |(sum, count), (&k, _)| (sum + i64::from(k), count + 1));
                },
            );
            totals
        });
    let [sum, count] = totals.reduce(|| [0, 0], |a, b| [a[0] + b[0], a[1] + b[1]]);
    let mean = (sum as f64 / count as f64).round_ties_even() as i32;
    if mean != 0 {
        cycles.par_chunks_mut(CHUNK).zip(scene.phase.par_chunks(CHUNK)).for_each(
            |(cycles, phase)| {
                update!(
                    isa,
                    k = cycles,
                    [phase = phase],
                    if phase.is_nan() { 0 } else { k - mean }
                );
            },
        );
    }
}
