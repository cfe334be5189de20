//! Estimates the affine map between two cameras from their images of one calibration target.
//!
//! An exhaustive search over shifts and mirrorings gives a few initial maps. Gauss-Newton refines
//! each, from coarse to fine or outwards from the centre, and the best correlation wins.

mod level;
mod search;

use level::{Level, pyramid};
use ndarray::ArrayView2;
use pellicle_runtime::{Cancelled, Progress};
use rayon::prelude::*;

use super::Affine;
use crate::least_squares::Fit;

const MAX_POINTS: usize = 40_000;
const MAX_STEPS: usize = 30;
/// The convergence tolerance, in pixels of the pyramid level.
const TOLERANCE: f64 = 2e-3;
const MIN_CORRELATION: f64 = 0.5;
/// Matches whose correlations are this close are as good as each other.
const MARGIN: f64 = 0.02;
/// Maps that differ by more than this many pixels are distinct.
const SAME_WITHIN: f64 = 2.0;
/// The minimum fraction of the gradient energy that must constrain each of the map's six
/// parameters. Uniform texture gives a sixth. Stripes, a cross or a disc leave some parameter
/// unconstrained.
const MIN_CONSTRAINT: f64 = 2e-3;

/// The alignment of two images of a target.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    /// From the second's pixels to the first's.
    pub map: Affine,
    /// The correlation of the band-pass filtered images after alignment.
    pub correlation: f64,
    /// Whether a map with a larger displacement fits equally well, as on a periodic grid.
    pub is_ambiguous: bool,
}

/// Aligns two images of one shape. Returns `None` if they have too little in common to determine
/// the map.
pub fn match_target(
    first: ArrayView2<f32>,
    second: ArrayView2<f32>,
    progress: Progress,
) -> Result<Option<Match>, Cancelled> {
    let (first, second) = rayon::join(|| pyramid(first), || pyramid(second));
    progress.report(0, 1)?;
    let found = best_match(&first, &second, progress);
    progress.report(1, 1).map(|()| found)
}

/// The best match between two pyramids. After cancellation, every start fails.
fn best_match(first: &[Level], second: &[Level], progress: Progress) -> Option<Match> {
    let (top, size) = (first.len() - 1, first[0].size());
    let on = |level: usize, radius: f64, map: Affine| {
        progress.report(0, 1).ok()?;
        refine(&first[level], &second[level], radius, map)
    };
    let from_start = |signs: Option<[f64; 2]>| {
        progress.report(0, 1).ok()?;
        let map = match signs {
            None => {
                let reaches =
                    std::iter::successors(Some(search::MIDDLE), |radius| Some(2.0 * radius));
                let reaches = reaches.take_while(|&radius| 2.0 * radius < size[0].max(size[1]));
                reaches.fold(search::nearest(&first[0], &second[0]), |map, radius| {
                    on(0, radius, map).map_or(map, |fit| fit.0)
                })
            }
            Some(signs) => {
                let start = search::best(&first[top], &second[top], signs);
                (1..=top)
                    .rev()
                    .try_fold(start, |map, level| Some(on(level, f64::INFINITY, map)?.0))?
            }
        };
        on(0, f64::INFINITY, map)
    };
    let starts = [None, Some([1.0, 1.0]), Some([-1.0, 1.0]), Some([1.0, -1.0]), Some([-1.0, -1.0])];
    let mut fits: Vec<_> = starts.into_par_iter().filter_map(from_start).collect();
    let best = fits.iter().fold(MIN_CORRELATION + MARGIN, |best: f64, fit| best.max(fit.1));
    fits.retain(|&(_, correlation)| correlation >= best - MARGIN);

    let distance = |a: &Affine, b: &Affine| {
        let corners = [[0.0; 2], [size[0], 0.0], [0.0, size[1]], size]
            .map(|corner| (a.apply(corner), b.apply(corner)));
        corners.iter().fold(0.0, |most: f64, (a, b)| most.max((a[0] - b[0]).hypot(a[1] - b[1])))
    };
    let moved = |fit: &(Affine, f64)| distance(&fit.0, &Affine::IDENTITY);
    let &(map, correlation) = fits.iter().min_by(|a, b| moved(a).total_cmp(&moved(b)))?;
    let is_ambiguous = fits.iter().any(|(other, _)| distance(other, &map) > SAME_WITHIN);
    is_constrained(&first[0], &second[0], &map).then_some(Match {
        map: map.inverse()?,
        correlation,
        is_ambiguous,
    })
}

/// The derivative of the image at `point` by each map parameter, in coordinates scaled to -1..1.
fn jacobian([across, down]: [f64; 2], point: [f64; 2], size: [f64; 2]) -> [f64; 6] {
    let [u, v] = [0, 1].map(|axis| 2.0 * point[axis] / size[axis] - 1.0);
    [across, down, across * u, across * v, down * u, down * v]
}

/// Refines `map`, from `first` to `second`, by Gauss-Newton within `radius` of the centre. The
/// unknowns are the update to the map and a gain. Returns the map and its correlation.
fn refine(first: &Level, second: &Level, radius: f64, mut map: Affine) -> Option<(Affine, f64)> {
    let (samples, size) = (first.samples(MAX_POINTS, radius), first.size());
    for _ in 0..MAX_STEPS {
        let mut fit = Fit::new();
        for &(point, wanted) in &samples {
            let there = map.apply(point);
            let (found, gradient) = (second.at(there), second.gradient(there, &Affine::IDENTITY));
            if (gradient[0] + gradient[1] + found).is_finite() {
                let [a, b, c, d, e, f] = jacobian(gradient, point, size);
                fit.add([a, b, c, d, e, f, -wanted], -found, 1.0);
            }
        }
        let [x, y, xu, xv, yu, yv, _] = fit.solve(1e-6);
        let changes = [[xu?, xv?, x?], [yu?, yv?, y?]];
        for (axis, [per_u, per_v, shift]) in changes.into_iter().enumerate() {
            map.matrix[axis][0] += 2.0 * per_u / size[0];
            map.matrix[axis][1] += 2.0 * per_v / size[1];
            map.offset[axis] += shift - per_u - per_v;
        }
        if changes.as_flattened().iter().all(|change| change.abs() < TOLERANCE * first.scale) {
            break;
        }
    }
    let (correlation, count) = second.correlation(&samples, &map);
    (4.0 * count >= samples.len() as f64 && correlation.is_finite()).then_some((map, correlation))
}

/// Whether the detail common to both images constrains all six parameters of `map`.
fn is_constrained(first: &Level, second: &Level, map: &Affine) -> bool {
    let mut fit = Fit::new();
    for (point, _) in first.samples(MAX_POINTS, f64::INFINITY) {
        let (a, b) = (first.gradient(point, &Affine::IDENTITY), second.gradient(point, map));
        // (a + b)^2 - (a - b)^2 is 4 a b, in which independent noise averages out.
        for sign in [1.0, -1.0].into_iter().filter(|_| (a[0] + a[1] + b[0] + b[1]).is_finite()) {
            fit.add(
                jacobian([a[0] + sign * b[0], a[1] + sign * b[1]], point, first.size()),
                0.0,
                sign,
            );
        }
    }
    let [across, down, ..] = fit.sizes();
    fit.solve_above([MIN_CONSTRAINT * (across + down); 6]).iter().all(Option::is_some)
}
