//! Finds the reliable pixels: those whose unwrapped differences agree with the local slope.

use pellicle_runtime::turns::{angle, cos, length, sin};
use pellicle_runtime::{Cancelled, Isa, Progress, each, only_if, update, zeroed};
use rayon::prelude::*;

use crate::Scene;
use crate::tiles::{BAND, Tile, for_each_tile, sheet};

const WINDOW: usize = 9;
/// The minimum mean resultant length of the differences in a window. Pure noise gives about 0.1.
const MIN_AGREEMENT: f32 = 0.45;
/// The most, in turns, by which a difference may stray from its window's slope.
const MAX_MISFIT: f32 = 0.4;
/// The minimum of squared coherence times looks, which approximates the signal-to-noise ratio.
const MIN_SIGNAL: f32 = 0.1;
/// Coherence estimates in filtered noise reach this, whatever the nominal number of looks.
const MIN_COHERENCE: f32 = 0.2;

pub fn reliable(
    scene: &Scene,
    cycles: &[i32],
    isa: Isa,
    progress: Progress,
) -> Result<Vec<bool>, Cancelled> {
    let mut reliable = zeroed(cycles.len());
    let bands = reliable.par_chunks_mut(BAND * scene.shape.1);
    for_each_tile(scene.shape, bands, isa, progress, |tile, band| {
        mark_reliable(tile, scene, cycles, band)
    })?;
    Ok(reliable)
}

/// Rejects both pixels of an edge that deviates, so that no cut runs through a region.
fn mark_reliable(tile: &Tile, scene: &Scene, cycles: &[i32], reliable: &mut [bool]) {
    tile.reach(WINDOW / 2 + 1);
    let (g, k) = (tile.load(scene.phase, f32::NAN), tile.load_integers(cycles));
    let has_gaps = g.has_nan();
    let [(down, down_margin), (across, across_margin)] = [0, 1].map(|axis| {
        tile.reach(WINDOW / 2 + 1);
        let step = sheet!(tile, [r = g, s = g.before(axis), k_r = k, k_s = k.before(axis)], {
            (r - s) + (k_r - k_s)
        });
        let re = sheet!(tile, [step = step], only_if(!step.is_nan(), cos(step)));
        let im = sheet!(tile, [step = step], only_if(!step.is_nan(), sin(step)));
        let valid = has_gaps.then(|| sheet!(tile, [step = step], only_if(!step.is_nan(), 1.0)));
        tile.reach(1);
        let (re, im) = (re.window_sum(WINDOW), im.window_sum(WINDOW));
        let outliers = sheet!(tile, [step = step, re = re, im = im], {
            only_if((step - angle(re, im)).abs() > MAX_MISFIT, 1.0)
        });
        let margin = if let Some(valid) = valid {
            let count = valid.window_sum(WINDOW);
            sheet!(tile, [re = re, im = im, count = count], length(re, im) - MIN_AGREEMENT * count)
        } else {
            sheet!(tile, [re = re, im = im], length(re, im) - MIN_AGREEMENT * WINDOW.pow(2) as f32)
        };
        (outliers, margin)
    });
    tile.reach(0);
    let outliers =
        sheet!(tile, [a = down, b = down.after(0), c = across, d = across.after(1)], a + b + c + d);
    for (row, reliable) in tile.rows_of(reliable) {
        each!(
            tile.isa,
            &mut *reliable,
            [
                g = g.row(row),
                outliers = outliers.row(row),
                down = down_margin.row(row),
                across = across_margin.row(row),
            ],
            !g.is_nan() & (outliers == 0.0) & (down + across >= 0.0)
        );
        if let Some(coherence) = scene.coherence {
            let first = row * scene.shape.1 + tile.columns.start;
            let least = (MIN_SIGNAL / scene.looks).max(MIN_COHERENCE.powi(2));
            update!(
                tile.isa,
                old = reliable,
                [value = coherence[first..]],
                old & (value * value >= least)
            );
        }
    }
}
