//! The reference implementation: each step as its formula. g is NaN where it is masked.

use ndarray::{Array2, s};
use pellicle_runtime::turns::exact::{angle, cos, sin, wrap};
use pellicle_runtime::{Cancelled, Progress};

use super::*;
use crate::Order;
use crate::flow::Arcs;
use crate::sweep::reference::{Edges, Pixel, edges, sum_over_links, sweep};

type Image = Array2<f64>;

/// Estimates the local slopes, and integrates them into a smooth surface by weighted least squares.
pub fn surface(scene: &Scene, order: Order, progress: Progress) -> Result<Surface, Cancelled> {
    let (g, shape) = (scene.widened(scene.phase), node_shape(scene.shape));
    let q = scene.coherence.map_or(Image::ones(g.dim()), |coherence| quality(scene, coherence));
    let valid = edges(g.dim(), |_, r, s| f64::from(!(g[r] - g[s]).is_nan()));

    let in_cells = |image: &Image, node: Pixel, row: usize, column: usize| {
        let pixel = ((2 * node.0).wrapping_sub(row), (2 * node.1).wrapping_sub(column));
        image.get(pixel).copied().unwrap_or(0.0)
    };
    let window = |terms: &Image| {
        let cell = |node| (0..4).map(|pixel| in_cells(terms, node, pixel / 2, pixel % 2)).sum();
        tapered_sum(&Image::from_shape_fn(shape, cell))
    };
    let mean_phasor = |part: fn(f64) -> f64| {
        let terms = edges(g.dim(), |_, r, s| or_zero(q[r].min(q[s]) * part(g[r] - g[s])));
        terms.each_ref().map(window)
    };
    let (re, im) = (mean_phasor(|step| cos(step) + LEVELLING), mean_phasor(sin));
    let length = |axis: usize, r: Pixel| re[axis][r].hypot(im[axis][r]);
    let slopes = edges(shape, |axis, r, _| angle(re[axis][r], im[axis][r]));
    // Two paths of two edges each lead through a cell.
    let paths = |axis: usize, r: Pixel| {
        let edge = |along: usize, beside: usize| {
            in_cells(&valid[axis], r, [along, beside][axis], [beside, along][axis])
        };
        edge(0, 0) * edge(1, 0) + edge(0, 1) * edge(1, 1)
    };
    let w = edges(shape, |axis, r, _| length(axis, r) * paths(axis, r) * SLOPE_SHARE + MIN_WEIGHT);
    let b = Image::from_shape_fn(shape, |r| {
        sum_over_links(r, shape, |s| s.weight(&w) * s.target(&slopes))
    });

    let mut f = Image::zeros(shape);
    let (rounds, converged) = converge(progress, |_| {
        let before = f.clone();
        cycle(&mut f, &w, &b, order);
        let change = &f - &before;
        let squares = edges(shape, |axis, r, s| w[axis][r] * (change[r] - change[s]).powi(2));
        Ok::<_, Cancelled>((squares[0].sum() + squares[1].sum()) / (w[0].sum() + w[1].sum()))
    })?;

    let count = window(&(&valid[0] + &valid[1]));
    let agreement =
        Image::from_shape_fn(shape, |r| or_zero(((length(0, r) + length(1, r)) / count[r]).sqrt()));
    Ok(Surface {
        heights: narrowed(&f),
        agreement: narrowed(&agreement),
        rounds,
        converged,
        saturated: 0,
    })
}

/// A W-cycle: sweep, correct twice from the equations of 2 x 2 blocks, sweep.
fn cycle(d: &mut Image, w: &Edges, b: &Image, order: Order) {
    let shape = d.dim();
    sweep(d, order, |s| s.weight(w), |r| b[r]);
    if shape.0.max(shape.1) > 2 {
        let half = (shape.0.div_ceil(2), shape.1.div_ceil(2));
        let (mut coarse_b, mut coarse_w) = (Image::zeros(half), edges(half, |_, _, _| 0.0));
        for (r, b) in b.indexed_iter() {
            let block = (r.0 / 2, r.1 / 2);
            coarse_b[block] +=
                b + sum_over_links(r, shape, |s| s.weight(w) * (d[s.neighbour] - d[r]));
            for axis in [0, 1].into_iter().filter(|&axis| [r.0, r.1][axis] % 2 == 0) {
                coarse_w[axis][block] += COARSE_SHARE * w[axis][r];
            }
        }
        let mut correction = Image::zeros(half);
        cycle(&mut correction, &coarse_w, &coarse_b, order);
        cycle(&mut correction, &coarse_w, &coarse_b, order);
        d.indexed_iter_mut().for_each(|((i, j), d)| *d += correction[(i / 2, j / 2)]);
    }
    sweep(d, order, |s| s.weight(w), |r| b[r]);
}

/// Returns the filtered, wrapped difference between phase and surface, and the costs of cutting its
/// edges.
pub fn residual_map(problem: &Problem) -> (Vec<i16>, [Arcs; 2]) {
    let Problem { scene, residues, .. } = problem;
    let (shape, f, q) = (scene.shape, heights(problem), quality(scene, problem.coherence));
    let raw = (scene.widened(scene.phase) - &f).mapv_into(wrap);

    let filtered = |part: fn(f64) -> f64| {
        let own = (&q * &raw.mapv(part)).mapv_into(or_zero);
        let mean = window_sum(&own, FILTER_WINDOW) / FILTER_WINDOW.pow(2) as f64;
        Image::from_shape_fn(shape, |r| own[r] + filtering(residues, r) * (mean[r] - own[r]))
    };
    let (re, im) = (filtered(cos), filtered(sin));
    let map =
        Image::from_shape_fn(shape, |r| match filtering(residues, r) > 0.0 && !raw[r].is_nan() {
            true => angle(re[r], im[r]),
            false => raw[r],
        });

    let valid = edges(shape, |_, r, s| f64::from(!(raw[r] - raw[s]).is_nan()));
    let squares = edges(shape, |_, r, s| {
        or_zero((wrap(map[r] - map[s]).powi(2) + wrap(raw[r] - raw[s]).powi(2)) / 2.0)
    });
    let around = |edges: &Edges| {
        let sums = Image::from_shape_fn(shape, |r| sum_over_links(r, shape, |s| s.weight(edges)));
        window_sum(&sums, ROUGHNESS_WINDOW)
    };
    let looks = f64::from(scene.looks);
    let expected =
        q.mapv(|q| ((1.0 - q) / (2.0 * looks * q) * SQUARE_RADIAN).min(UNIFORM_VARIANCE));
    let variance = around(&squares) / around(&valid) + expected;

    let arcs = [0, 1].map(|axis| {
        let mut arcs = Arcs::new(scene.phase.len());
        for (pixel, (r, _)) in
            valid[axis].indexed_iter().enumerate().filter(|(_, (_, v))| **v > 0.0)
        {
            let s = (r.0 + axis - 1, r.1 - axis);
            // With no residue nearby, the wrapped difference of the phase itself is correct.
            let trend = if residues.density(r) > 0.0 { 0.0 } else { f[r] - f[s] };
            let step = -(map[r] - map[s] + trend).round_ties_even();
            let misfit = map[r] - map[s] + step;
            let weight =
                (MIN_VARIANCE / (MIN_VARIANCE + (variance[r] + variance[s]) / 2.0)).powi(2);
            let cost = |misfit: f64| (MAX_COST * weight * (0.5 + misfit)).clamp(1.0, MAX_COST);
            arcs.steps[pixel] = step as i8;
            arcs.costs[pixel] =
                [misfit, -misfit].map(|misfit| cost(misfit).round_ties_even() as u16);
        }
        arcs
    });
    (narrowed(&map).into_iter().map(pack).collect(), arcs)
}

/// Chooses each pixel's cycles from the unwrapped residual map, and corrects outliers near
/// residues.
pub fn cycles(problem: &Problem, map: &[i16], map_cycles: &[i32]) -> Vec<i32> {
    let Problem { scene, residues, .. } = problem;
    let (g, f) = (scene.widened(scene.phase), heights(problem));
    let unwrapped = scene.image(map.to_vec()).mapv(|steps| f64::from(unpack(steps)))
        + scene.image(map_cycles.to_vec()).mapv(f64::from);
    let weights = quality(scene, problem.coherence).sqrt() * g.mapv(|g| f64::from(!g.is_nan()));
    let local_mean = |values: &Image, side| {
        window_sum(&(&weights * values).mapv_into(or_zero), side) / window_sum(&weights, side)
    };
    let (mean, close) = (local_mean(&unwrapped, MEAN_WINDOW), local_mean(&unwrapped, PEAK_WINDOW));
    let scatter = local_mean(&(&unwrapped - &mean).pow2(), MEAN_WINDOW);
    let cycles_of = |(r, g): (Pixel, &f64)| {
        let is_outlier = (unwrapped[r] - close[r]).abs() > MIN_PEAK || filtering(residues, r) > 0.0;
        let is_noise = (is_outlier && scatter[r] < MAX_SCATTER) || filtering(residues, r) > 0.5;
        let best = if residues.density(r) > 0.0 && is_noise { mean[r] } else { unwrapped[r] };
        (f[r] + best - g).round_ties_even() as i32
    };
    g.indexed_iter().map(cycles_of).collect()
}

/// The strength of the filter, from 0 for the pixel alone to 1 for the mean of its window.
fn filtering(residues: &Residues, r: Pixel) -> f64 {
    let [start, full] = FILTERED_DENSITY;
    ((f64::from(residues.density(r)) - start) / (full - start)).clamp(0.0, 1.0)
}

fn heights(Problem { scene, surface, .. }: &Problem) -> Image {
    scene.image((0..scene.phase.len()).map(|pixel| surface.at(pixel).into()).collect())
}

fn quality(scene: &Scene, coherence: &[f32]) -> Image {
    scene
        .widened(coherence)
        .mapv_into(|value| or_zero(value).clamp(COHERENCE[0], COHERENCE[1]).powi(2))
}

fn window_sum(image: &Image, side: usize) -> Image {
    let span = |at: usize, end: usize| at.saturating_sub(side / 2)..end.min(at + side / 2 + 1);
    Image::from_shape_fn(image.dim(), |(i, j)| {
        image.slice(s![span(i, image.nrows()), span(j, image.ncols())]).sum()
    })
}

/// The sum over 5 x 5 pixels, in which the outer ones count less.
fn tapered_sum(image: &Image) -> Image {
    let weights = [TAPER, 1.0, 1.0, 1.0, TAPER];
    Image::from_shape_fn(image.dim(), |(i, j)| {
        let term = |(di, dj): Pixel| {
            let value = image.get(((i + di).wrapping_sub(2), (j + dj).wrapping_sub(2)));
            value.map_or(0.0, |value| weights[di] * weights[dj] * value)
        };
        ndarray::indices((5, 5)).into_iter().map(term).sum()
    })
}

fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

fn narrowed(image: &Image) -> Vec<f32> {
    image.iter().map(|&value| value as f32).collect()
}
