//! The residual map, the costs of cutting its edges, and the final choice of cycles, on the CPU.

use pellicle_runtime::turns::{SQUARE_RADIAN, angle, cos, max, min, round, sin, whole, wrap};
use pellicle_runtime::{Cancelled, Isa, Progress, each, only_if, zeroed};
use rayon::prelude::*;

use super::clamped;
use crate::flow::Arcs;
use crate::relax::{
    FILTER_WINDOW, FILTERED_DENSITY, MAX_COST, MAX_SCATTER, MEAN_WINDOW, MIN_PEAK, MIN_VARIANCE,
    PEAK_WINDOW, Problem, ROUGHNESS_WINDOW, UNIFORM_VARIANCE, pack, unpack,
};
use crate::tiles::{BAND, Sheet, Tile, for_each_tile, sheet};

/// The rows around a tile whose residual map its costs depend on.
const MAP_REACH: usize = ROUGHNESS_WINDOW / 2 + 2;

pub fn residual_map(
    problem: &Problem,
    isa: Isa,
    progress: Progress,
) -> Result<(Vec<i16>, [Arcs; 2]), Cancelled> {
    let (scene, pixels) = (problem.scene, problem.scene.phase.len());
    let (mut map, mut arcs) = (zeroed(pixels), [Arcs::new(pixels), Arcs::new(pixels)]);
    let band = BAND * scene.shape.1;
    let [down, across] = arcs
        .each_mut()
        .map(|arcs| arcs.steps.par_chunks_mut(band).zip(arcs.costs.par_chunks_mut(band)));
    let bands = map.par_chunks_mut(band).zip(down).zip(across);

    for_each_tile(scene.shape, bands, isa, progress, |tile, ((map_band, down), across)| {
        tile.reach(FILTER_WINDOW / 2 + MAP_REACH);
        let (f, density) = (heights(tile, problem), densities(tile, problem));
        let raw = {
            let g = tile.load(scene.phase, f32::NAN);
            sheet!(tile, [g = g, f = f], wrap(g - f))
        };
        let q = {
            let coherence = tile.load(problem.coherence, 0.0);
            sheet!(tile, [coherence = coherence], clamped(coherence) * clamped(coherence))
        };
        let filtered = filter(tile, &raw, &q, &density);
        let map = filtered.as_ref().unwrap_or(&raw);
        for (row, packed) in tile.rows_of(map_band) {
            each!(isa, packed, [map = map.row(row)], pack(map));
        }
        let variance = variance(tile, map, &raw, &q, scene.looks);
        tile.reach(0);

        for (axis, (steps, costs)) in [down, across].into_iter().enumerate() {
            let step = sheet!(
                tile,
                [r = map, s = map.before(axis), f_r = f, f_s = f.before(axis), density = density,],
                -round(r - s + only_if(density == 0.0, f_r - f_s))
            );
            let misfit = sheet!(tile, [r = map, s = map.before(axis), step = step], r - s + step);
            let weight = sheet!(tile, [r = variance, s = variance.before(axis)], {
                (MIN_VARIANCE as f32 / (MIN_VARIANCE as f32 + 0.5 * (r + s))).powi(2)
            });
            for (row, steps) in tile.rows_of(steps) {
                each!(
                    isa,
                    steps,
                    [step = step.row(row)],
                    whole(only_if(!step.is_nan(), step)) as i8
                );
            }
            for (row, costs) in tile.rows_of(costs) {
                each!(isa, costs, [weight = weight.row(row), misfit = misfit.row(row)], {
                    [cost(weight, misfit), cost(weight, -misfit)]
                });
            }
        }
    })?;
    Ok((map, arcs))
}

#[inline(always)]
fn cost(weight: f32, misfit: f32) -> u16 {
    let cost = min(max(MAX_COST as f32 * weight * (0.5 + misfit), 1.0), MAX_COST as f32);
    whole(only_if(!misfit.is_nan(), cost)) as u16
}

/// `None` if nothing in the tile is filtered.
fn filter<'t>(tile: &'t Tile, raw: &Sheet, q: &Sheet, density: &Sheet) -> Option<Sheet<'t>> {
    let is_filtered = |any, &density: &f32| any | (density > FILTERED_DENSITY[0] as f32);
    if !density.iter().fold(false, is_filtered) {
        return None;
    }
    let blend = |own: Sheet<'t>| {
        let sum = own.window_sum(FILTER_WINDOW);
        sheet!(tile, [own = own, sum = sum, density = density], {
            own + filtering(density) * (sum * (1.0 / FILTER_WINDOW.pow(2) as f32) - own)
        })
    };
    let re = blend(sheet!(tile, [q = q, raw = raw], only_if(!raw.is_nan(), q * cos(raw))));
    let im = blend(sheet!(tile, [q = q, raw = raw], only_if(!raw.is_nan(), q * sin(raw))));
    Some(sheet!(tile, [re = re, im = im, raw = raw, density = density], {
        let filtered = angle(re, im);
        if (filtering(density) > 0.0) & !raw.is_nan() { filtered } else { raw }
    }))
}

/// The local variance of the residual map, plus the phase variance expected from the coherence.
fn variance<'t>(tile: &'t Tile, map: &Sheet, raw: &Sheet, q: &Sheet, looks: f32) -> Sheet<'t> {
    let around = |edges: &dyn Fn(usize) -> Sheet<'t>| {
        tile.reach(ROUGHNESS_WINDOW / 2 + 1);
        let [down, across] = [0, 1].map(edges);
        let sums = sheet!(
            tile,
            [a = down, b = down.after(0), c = across, d = across.after(1)],
            a + b + c + d
        );
        tile.reach(1);
        sums.window_sum(ROUGHNESS_WINDOW)
    };
    let has_gaps = raw.has_nan();
    let squares = around(&|axis| {
        if std::ptr::eq(map, raw) {
            return sheet!(tile, [r = raw, s = raw.before(axis)], {
                only_if(!(r - s).is_nan(), wrap(r - s).powi(2))
            });
        }
        sheet!(tile, [r = map, s = map.before(axis), raw_r = raw, raw_s = raw.before(axis)], {
            let square = 0.5 * (wrap(r - s).powi(2) + wrap(raw_r - raw_s).powi(2));
            only_if(!square.is_nan(), square)
        })
    });
    let count = if has_gaps {
        around(&|axis| {
            sheet!(tile, [r = raw, s = raw.before(axis)], only_if(!(r - s).is_nan(), 1.0))
        })
    } else {
        sheet!(tile, [_any = squares], (4 * ROUGHNESS_WINDOW.pow(2)) as f32)
    };
    let scale = SQUARE_RADIAN as f32 / (2.0 * looks);
    sheet!(tile, [squares = squares, count = count, q = q], {
        squares / count + min(scale * (1.0 - q) / q, UNIFORM_VARIANCE as f32)
    })
}

pub fn cycles(
    problem: &Problem,
    map: &[i16],
    map_cycles: &[i32],
    isa: Isa,
    progress: Progress,
) -> Result<Vec<i32>, Cancelled> {
    let scene = problem.scene;
    let mut cycles = zeroed(scene.phase.len());
    let bands = cycles.par_chunks_mut(BAND * scene.shape.1);
    for_each_tile(scene.shape, bands, isa, progress, |tile, band| {
        let width = scene.shape.1;
        tile.reach(2 * (MEAN_WINDOW / 2));
        let unwrapped = tile.load_with(0.0, |row, columns, values| {
            let first = row * width + columns.start;
            each!(
                isa,
                values,
                [map = map[first..], k = map_cycles[first..]],
                unpack(map) + k as f32
            );
        });
        let weights = tile.load_with(0.0, |row, columns, values| {
            let first = row * width + columns.start;
            each!(
                isa,
                values,
                [g = scene.phase[first..], coherence = problem.coherence[first..]],
                only_if(!g.is_nan(), clamped(coherence))
            );
        });
        let weighted = sheet!(tile, [w = weights, value = unwrapped], only_if(w > 0.0, w * value));
        tile.reach(MEAN_WINDOW / 2);
        let (sum, total) = (weighted.window_sum(MEAN_WINDOW), weights.window_sum(MEAN_WINDOW));
        let mean = sheet!(tile, [sum = sum, total = total], sum / total);
        drop(sum);
        let squares = sheet!(tile, [w = weights, value = unwrapped, mean = mean], {
            only_if(w > 0.0, w * (value - mean).powi(2))
        });
        tile.reach(0);
        let squares = squares.window_sum(MEAN_WINDOW);
        let close = {
            let (sum, total) = (weighted.window_sum(PEAK_WINDOW), weights.window_sum(PEAK_WINDOW));
            sheet!(tile, [sum = sum, total = total], sum / total)
        };

        let density = densities(tile, problem);
        let best = sheet!(
            tile,
            [
                value = unwrapped,
                mean = mean,
                close = close,
                squares = squares,
                total = total,
                density = density
            ],
            {
                let filtering = filtering(density);
                let is_outlier = ((value - close).abs() > MIN_PEAK as f32) | (filtering > 0.0);
                let is_smooth = squares < MAX_SCATTER as f32 * total;
                let is_noise = (is_outlier & is_smooth) | (filtering > 0.5);
                if (density > 0.0) & is_noise { mean } else { value }
            }
        );
        let mut f = vec![0.0; tile.columns.len()];
        for (row, cycles) in tile.rows_of(band) {
            let first = row * width + tile.columns.start;
            problem.surface.row(row, tile.columns.clone(), &mut f, isa);
            each!(
                isa,
                cycles,
                [f = f, best = best.row(row), g = scene.phase[first..]],
                whole(only_if(!g.is_nan(), f + best - g))
            );
        }
    })?;
    Ok(cycles)
}

fn heights<'t>(tile: &'t Tile, problem: &Problem) -> Sheet<'t> {
    tile.load_with(0.0, |row, columns, values| problem.surface.row(row, columns, values, tile.isa))
}

fn densities<'t>(tile: &'t Tile, problem: &Problem) -> Sheet<'t> {
    tile.load_with(0.0, |row, columns, values| {
        problem.residues.densities(row, columns.start, values)
    })
}

#[inline(always)]
fn filtering(density: f32) -> f32 {
    let (start, full) = (FILTERED_DENSITY[0] as f32, FILTERED_DENSITY[1] as f32);
    min(max((density - start) * (1.0 / (full - start)), 0.0), 1.0)
}
