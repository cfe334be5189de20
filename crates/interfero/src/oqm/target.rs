//! The map between two cameras, from their images of one target.
//!
//! A search over shifts and mirrorings on a small copy gives a few starts. Gauss-Newton steps
//! refine each on ever larger copies, and the best correlation wins.

use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

use super::Affine;
use crate::least_squares::Fit;
use crate::windows::window_mean;

/// The shorter side of the smallest copy is under twice this.
const LEAST_SIDE: usize = 32;
/// Detail is the mean within 1 pixel less that within this many, which drops noise and shading.
const REACH: usize = 4;
const MOST_POINTS: usize = 40_000;
const MOST_STEPS: usize = 30;
/// In pixels of the copy.
const SETTLED: f64 = 2e-3;
const LEAST_CORRELATION: f64 = 0.5;
/// A later start, such as a mirror image of a symmetric target, must be better by this much.
const MARGIN: f64 = 0.02;
/// Of a term that the others do not explain. With less, the target has detail one way only.
const LEAST_INDEPENDENCE: f64 = 0.01;

/// How two images of a target lie on each other.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    /// From the second's pixels to the first's.
    pub map: Affine,
    /// Of their detail, once aligned.
    pub correlation: f64,
}

/// For two images of one shape. `None` if they show too little that is alike.
pub fn match_target(first: ArrayView2<f32>, second: ArrayView2<f32>) -> Option<Match> {
    let (first, second) = rayon::join(|| pyramid(first), || pyramid(second));
    let top = first.len() - 1;
    let refined = |mut map: Affine, from: usize| {
        let mut correlation = 0.0;
        for level in (0..=from).rev() {
            (map, correlation) = refine(&first[level], &second[level], map)?;
        }
        Some(Match { map: map.inverse()?, correlation })
    };
    // A fine grid is gone from the small copies, so the first start leaves those out.
    let starts = [None, Some([1.0, 1.0]), Some([-1.0, 1.0]), Some([1.0, -1.0]), Some([-1.0, -1.0])];
    let from_start = |signs: Option<[f64; 2]>| match signs {
        None => refined(Affine::IDENTITY, top.min(1)),
        Some(signs) => refined(search(&first[top], &second[top], signs), top),
    };
    let matches: Vec<_> = starts.into_par_iter().filter_map(from_start).collect();
    let better = |best: Match, next: Match| match next.correlation > best.correlation + MARGIN {
        true => next,
        false => best,
    };
    matches.into_iter().reduce(better).filter(|best| best.correlation >= LEAST_CORRELATION)
}

/// The detail of a copy whose pixels are `scale` of the image's on a side.
struct Level {
    detail: Array2<f32>,
    scale: f64,
}

impl Level {
    /// Bilinear, at a point of the whole image; NaN at the rim, where the means were cut off.
    fn at(&self, point: [f64; 2]) -> f64 {
        let [x, y] = point.map(|part| (part + 0.5) / self.scale - 0.5);
        let within = |part: f64, length: usize| {
            (REACH as f64..length as f64 - 1.0 - REACH as f64).contains(&part)
        };
        if !(within(x, self.detail.ncols()) && within(y, self.detail.nrows())) {
            return f64::NAN;
        }
        let (i, j) = (y as usize, x as usize);
        let between = |a: f64, b: f64, share: f64| a + (b - a) * share;
        let row =
            |i| between(self.detail[[i, j]].into(), self.detail[[i, j + 1]].into(), x - j as f64);
        between(row(i), row(i + 1), y - i as f64)
    }

    /// At most about `most` of its pixels, as points of the whole image, with their values.
    fn samples(&self, most: usize) -> Vec<([f64; 2], f64)> {
        let stride = self.detail.len().div_ceil(most).isqrt();
        let point =
            |(i, j)| [j, i].map(|index: usize| ((index * stride) as f64 + 0.5) * self.scale - 0.5);
        let kept = self.detail.slice(s![..;stride, ..;stride]);
        let samples = kept.indexed_iter().map(|(at, _)| (point(at), self.at(point(at))));
        samples.filter(|(_, value)| value.is_finite()).collect()
    }

    fn size(&self) -> [f64; 2] {
        [self.detail.ncols(), self.detail.nrows()].map(|length| length as f64 * self.scale)
    }
}

fn pyramid(image: ArrayView2<f32>) -> Vec<Level> {
    let halved = |image: &Array2<f32>| {
        let shape = (image.nrows() / 2, image.ncols() / 2);
        let block = |(i, j): (usize, usize)| {
            image.slice(s![2 * i..2 * i + 2, 2 * j..2 * j + 2]).sum() / 4.0
        };
        (shape.0.min(shape.1) >= LEAST_SIDE).then(|| Array2::from_shape_fn(shape, block))
    };
    let level = |(image, halvings): (Array2<f32>, i32)| Level {
        detail: window_mean(&image, 1) - window_mean(&image, REACH),
        scale: 2f64.powi(halvings),
    };
    std::iter::successors(Some(image.to_owned()), halved).zip(0..).map(level).collect()
}

/// The best shift, of up to a quarter of each side, once the axes have these signs.
fn search(first: &Level, second: &Level, signs: [f64; 2]) -> Affine {
    let (samples, size) = (first.samples(1000), first.size());
    let shifts = |axis: usize| {
        let most = (size[axis] / first.scale / 4.0).min(LEAST_SIDE as f64) as i32;
        let start = if signs[axis] < 0.0 { size[axis] - 1.0 } else { 0.0 };
        (-most..=most).map(move |shift| start + f64::from(shift) * first.scale)
    };
    let matrix = [[signs[0], 0.0], [0.0, signs[1]]];
    let maps = shifts(0).flat_map(|x| shifts(1).map(move |y| Affine { matrix, offset: [x, y] }));
    // Small overlaps agree by chance, so the score grows with the overlap.
    let score = |map: &Affine| {
        let (correlation, count) = correlation(&samples, second, map);
        (correlation * count.sqrt()).max(0.0)
    };
    let scored = maps.map(|map| (score(&map), map));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Affine::IDENTITY, |(_, map)| map)
}

/// With the number of points that both have.
fn correlation(samples: &[([f64; 2], f64)], second: &Level, map: &Affine) -> (f64, f64) {
    let pairs = samples.iter().map(|&(point, a)| (a, second.at(map.apply(point))));
    let [count, ab, aa, bb] =
        pairs.filter(|(_, b)| b.is_finite()).fold([0.0; 4], |sums, (a, b)| {
            [sums[0] + 1.0, sums[1] + a * b, sums[2] + a * a, sums[3] + b * b]
        });
    (ab / (aa * bb).sqrt(), count)
}

/// `map` leads from `first` to `second`. The unknowns are its change, and a gain.
fn refine(first: &Level, second: &Level, mut map: Affine) -> Option<(Affine, f64)> {
    let (samples, half) = (first.samples(MOST_POINTS), first.size().map(|side| side / 2.0));
    for _ in 0..MOST_STEPS {
        let mut fit = Fit::new();
        for &(point, wanted) in &samples {
            let ([x, y], step) = (map.apply(point), second.scale);
            let [u, v] = [0, 1].map(|axis| point[axis] / half[axis] - 1.0);
            let across = (second.at([x + step, y]) - second.at([x - step, y])) / (2.0 * step);
            let down = (second.at([x, y + step]) - second.at([x, y - step])) / (2.0 * step);
            let found = second.at([x, y]);
            if (across + down + found).is_finite() {
                let terms = [across, down, across * u, across * v, down * u, down * v, -wanted];
                fit.add(terms, -found, 1.0);
            }
        }
        let [x, y, xu, xv, yu, yv, _] = fit.solve(LEAST_INDEPENDENCE);
        let changes = [[xu?, xv?, x?], [yu?, yv?, y?]];
        for (axis, [per_u, per_v, shift]) in changes.into_iter().enumerate() {
            map.matrix[axis][0] += per_u / half[0];
            map.matrix[axis][1] += per_v / half[1];
            map.offset[axis] += shift - per_u - per_v;
        }
        if changes.as_flattened().iter().all(|change| change.abs() < SETTLED * first.scale) {
            break;
        }
    }
    let (correlation, count) = correlation(&samples, second, &map);
    (4.0 * count >= samples.len() as f64 && correlation.is_finite()).then_some((map, correlation))
}
