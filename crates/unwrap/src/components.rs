//! The regions of a result that are each consistent in themselves.
//!
//! They are judged from the result alone, so the rule is the same for every method and backend.

use std::cmp::Reverse;

use ndarray::Array2;
use pellicle_runtime::turns::{angle, cos, length, sin};
use pellicle_runtime::{Cancelled, Isa, Progress, each, only_if, update, zeroed};
use rayon::prelude::*;

use crate::regions::{Runs, Touch};
use crate::tiles::{BAND, Tile, for_each_tile, sheet};
use crate::{Scene, Solution};

const WINDOW: usize = 9;
/// How well the differences in a window must agree. Those of pure noise give about 0.1.
const LEAST_AGREEMENT: f32 = 0.45;
/// The most, in turns, by which a difference may stray from its window's slope.
const MOST_MISFIT: f32 = 0.4;
/// Of the squared coherence times the looks, which is about the ratio of signal to noise.
const LEAST_SIGNAL: f32 = 0.1;
/// However many looks are claimed, estimates in filtered noise reach this.
const LEAST_COHERENCE: f32 = 0.2;
/// A smaller region is labelled only if it is most of its island.
const LEAST_PIXELS: usize = 100;

/// Labelled regions.
#[derive(Clone, Debug, PartialEq)]
pub struct Components {
    /// From 1 for the largest; 0 where the result is masked or not to be trusted.
    pub labels: Array2<u32>,
    /// The highest label.
    pub count: usize,
}

/// Labels the connected regions of the pixels that can be trusted.
pub fn components(
    scene: &Scene,
    solution: &Solution,
    isa: Isa,
    progress: Progress,
) -> Result<Components, Cancelled> {
    let columns = scene.shape.1;
    let cycles = solution.cycles.as_slice().expect("standard layout");
    let mut trusted = zeroed(cycles.len());
    let bands = trusted.par_chunks_mut(BAND * columns);
    for_each_tile(scene.shape, bands, isa, progress, |tile, band| {
        judge(tile, scene, cycles, band)
    })?;

    let valid = Runs::valid(scene.phase, columns);
    let trusted = Runs::of(&trusted, columns, |trusted| trusted);
    let ((island, island_sizes), (region, sizes)) =
        rayon::join(|| valid.regions(Touch::Sides), || trusted.regions(Touch::Sides));
    let mut kept = Vec::from_iter((0..sizes.len()).filter(|&first| region[first] == first));
    kept.retain(|&first| {
        let run = trusted.all[first];
        let island = island[valid.at(run.row as usize, run.columns().start)];
        sizes[first] >= LEAST_PIXELS || 2 * sizes[first] > island_sizes[island]
    });
    kept.sort_by_key(|&first| Reverse(sizes[first]));

    let mut label_of = vec![0; sizes.len()];
    kept.iter().zip(1..).for_each(|(&first, label)| label_of[first] = label);
    let mut labels = zeroed(cycles.len());
    trusted.paint(&mut labels, |run, pixels| pixels.fill(label_of[region[run]]));
    Ok(Components { labels: scene.image(labels), count: kept.len() })
}

/// Both pixels of an edge that strays are in doubt, so no cut runs through a region.
fn judge(tile: &Tile, scene: &Scene, cycles: &[i32], trusted: &mut [bool]) {
    let (g, k) = (tile.load(scene.phase, f32::NAN), tile.load_integers(cycles));
    let [(down, down_margin), (across, across_margin)] = [0, 1].map(|axis| {
        let step = sheet!(tile, [r = g, s = g.before(axis), k_r = k, k_s = k.before(axis)], {
            (r - s) + (k_r - k_s)
        });
        let re = sheet!(tile, [step = step], only_if(!step.is_nan(), cos(step))).window_sum(WINDOW);
        let im = sheet!(tile, [step = step], only_if(!step.is_nan(), sin(step))).window_sum(WINDOW);
        let count = sheet!(tile, [step = step], only_if(!step.is_nan(), 1.0)).window_sum(WINDOW);
        let strays = sheet!(tile, [step = step, re = re, im = im], {
            only_if((step - angle(re, im)).abs() > MOST_MISFIT, 1.0)
        });
        let margin = sheet!(
            tile,
            [re = re, im = im, count = count],
            length(re, im) - LEAST_AGREEMENT * count
        );
        (strays, margin)
    });
    let strays =
        sheet!(tile, [a = down, b = down.after(0), c = across, d = across.after(1)], a + b + c + d);
    for (row, trusted) in tile.rows_of(trusted) {
        each!(
            tile.isa,
            &mut *trusted,
            [
                g = g.row(row),
                strays = strays.row(row),
                down = down_margin.row(row),
                across = across_margin.row(row),
            ],
            !g.is_nan() & (strays == 0.0) & (down + across >= 0.0)
        );
        if let Some(coherence) = scene.coherence {
            let first = row * scene.shape.1 + tile.columns.start;
            let least = (LEAST_SIGNAL / scene.looks).max(LEAST_COHERENCE.powi(2));
            update!(
                tile.isa,
                old = trusted,
                [value = coherence[first..]],
                old & (value * value >= least)
            );
        }
    }
}
