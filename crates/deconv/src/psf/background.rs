//! Background subtraction for a PSF that was measured from a bead.
//!
//! The camera's offset and noise are measured near the focal plane and far from the bead, since
//! other planes contain out-of-focus light. Subtracting the offset is not enough: the positive half
//! of the noise, over a million voxels, would outweigh the bead. So only the voxels that are above
//! the noise and connected to the bead are kept.

use std::collections::VecDeque;

use ndarray::{Array3, ArrayView3, ArrayViewMut3, Axis, s};

use crate::Shape;

/// With a shorter side, no sample is far enough from the peak to measure the background.
const MIN_SIDE: usize = 7;
/// The fraction of a plane in each of the two outermost rings.
const RING: f64 = 0.15;
/// The standard errors by which a neighbourhood must be above the level.
const SIGNIFICANT: f64 = 3.0;
/// A background with less than this fraction of the light is left in.
const MIN_BACKGROUND_FRACTION: f64 = 0.01;

/// Subtracts the background, if there is one, and returns its level and noise. The maximum of
/// `taps` is 1. With `keeps_twin`, a dimmer lobe opposite the peak counts as part of the bead.
pub fn remove(mut taps: ArrayViewMut3<f64>, peak: Shape, keeps_twin: bool) -> Option<(f64, f64)> {
    let (_, rows, columns) = taps.dim();
    if rows.min(columns) < MIN_SIDE {
        return None;
    }
    let BorderStatistics { level, step, spread, noise, count } =
        BorderStatistics::of(taps.view(), peak);
    // The tail of a PSF is not flat: it falls from one ring to the next, or has a pattern.
    let is_flat = step.abs() <= 0.01 * level.abs() + (0.1 + 4.0 * (2.0 / count).sqrt()) * noise
        && spread <= 0.01 * level.abs() + 1.5 * noise;
    let light = taps.fold(0.0, |light, tap| light + tap.max(0.0));
    let matters =
        (level.max(0.0) + 0.4 * noise) * taps.len() as f64 > MIN_BACKGROUND_FRACTION * light;
    if !is_flat || !matters || taps[peak] - level <= (8.0 * noise).max(0.02) {
        return None;
    }
    taps -= level;
    let shape = super::shape_of(&taps);
    let twin = keeps_twin.then(|| [0, 1, 2].map(|axis| shape[axis] - 1 - peak[axis]));
    let kept = bead_mask(taps.view(), noise, twin);
    taps.zip_mut_with(&kept, |tap, &is_kept| *tap = if is_kept { tap.max(0.0) } else { 0.0 });
    Some((level, noise))
}

/// Statistics of the samples farthest from the peak, in its plane and the adjacent ones.
struct BorderStatistics {
    level: f64,
    /// The inner ring's mean minus the outer ring's.
    step: f64,
    /// The outer ring's standard deviation.
    spread: f64,
    /// The part of `spread` that is noise. A computed PSF has none, being smooth or symmetric.
    noise: f64,
    count: f64,
}

impl BorderStatistics {
    fn of(taps: ArrayView3<f64>, [z, y, x]: Shape) -> Self {
        let (planes, rows, columns) = taps.dim();
        let near = taps.slice(s![z.saturating_sub(1)..planes.min(z + 2), .., ..]);
        let mut positions = Vec::from_iter(ndarray::indices((rows, columns)));
        positions
            .sort_by_key(|&(i, j)| std::cmp::Reverse(i.abs_diff(y).pow(2) + j.abs_diff(x).pow(2)));
        let length = (RING * positions.len() as f64).ceil() as usize;
        let over = |ring: usize, value: &dyn Fn(usize, usize, usize) -> f64| {
            let positions = &positions[ring * length..][..length];
            let of_plane = |k| positions.iter().map(move |&(i, j)| value(k, i, j));
            mean_and_deviation((0..near.len_of(Axis(0))).flat_map(of_plane).collect())
        };
        let [(level, spread), (inner, _)] =
            [0, 1].map(|ring| over(ring, &|k, i, j| near[(k, i, j)]));
        let beside = |j: usize| if j > 0 { j - 1 } else { 1 };
        let rough = over(0, &|k, i, j| near[(k, i, j)] - near[(k, i, beside(j))]);
        let uneven = over(0, &|k, i, j| near[(k, i, j)] - near[(k, rows - 1 - i, columns - 1 - j)]);
        let noise = (rough.1.min(uneven.1) / 2f64.sqrt()).min(spread);
        Self {
            level,
            step: inner - level,
            spread,
            noise,
            count: (length * near.len_of(Axis(0))) as f64,
        }
    }
}

/// The mean and standard deviation, trimmed to exclude hot pixels.
fn mean_and_deviation(mut values: Vec<f64>) -> (f64, f64) {
    values.sort_by(f64::total_cmp);
    let outliers = values.len() / 200;
    let values = ndarray::aview1(&values[outliers..values.len() - outliers]);
    (values.sum() / values.len() as f64, values.std(0.0))
}

fn bead_mask(taps: ArrayView3<f64>, noise: f64, twin: Option<Shape>) -> Array3<bool> {
    let (mut sums, mut count) = (taps.to_owned(), 1.0);
    for along in (0..3).map(Axis).filter(|&along| taps.len_of(along) > 1) {
        count *= 3.0;
        for mut line in sums.lanes_mut(along) {
            let own = line.to_vec();
            for (at, sum) in line.iter_mut().enumerate() {
                *sum = own[at.saturating_sub(1)..own.len().min(at + 2)].iter().sum();
            }
        }
    }
    let threshold = SIGNIFICANT * noise * f64::sqrt(count);
    // A PSF may have several lobes.
    let brightest = sums.fold(f64::MIN, |most, &sum| most.max(sum));
    let mut kept = sums.mapv(|sum| sum >= 0.5 * brightest);
    if let Some(twin) = twin {
        kept[twin] |= sums[twin] > (0.05 * brightest).max(2.0 * threshold);
    }
    let seeds = kept.indexed_iter().filter(|(_, is_kept)| **is_kept);
    let mut frontier = VecDeque::from_iter(seeds.map(|(voxel, _)| Shape::from(voxel)));
    while let Some(voxel) = frontier.pop_front() {
        for next in super::neighbours(voxel) {
            if sums.get(next).is_some_and(|&sum| sum > threshold) && !kept[next] {
                kept[next] = true;
                frontier.push_back(next);
            }
        }
    }
    kept
}
