//! Estimates and reduces the camera's noise and hot pixels in the image of a bead.

use ndarray::{Array3, ArrayView3, ArrayViewMut3, Axis, indices};

use super::shape_of;
use crate::Shape;

/// A Gaussian's standard deviation divided by its median absolute deviation.
const DEVIATION_PER_MEDIAN: f64 = 1.4826;
/// The fourth difference, whose weights' squares add up to 70.
const DIFFERENCE: [f64; 5] = [1.0, -4.0, 6.0, -4.0, 1.0];
/// Noise is measured on samples above this fraction of the peak, where it could pass for a lobe.
const LIT: f64 = 0.05;
/// With fewer samples, the lobe is so narrow that its own shape is as rough as noise.
const MIN_SAMPLES: usize = 16;
/// A hot pixel exceeds the background by this many times as much as its neighbours do, and by
/// `HOT_DEVIATIONS` standard deviations.
const HOT: f64 = 5.0;
const HOT_DEVIATIONS: f64 = 10.0;
/// A PSF whose background and noise are below this fraction of its peak was computed, not measured.
const MIN_BACKGROUND: f64 = 1e-4;

/// The median. `values` must not be empty.
pub fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

/// The standard deviation of the noise within the light, whose peak is 1.
pub fn within(light: ArrayView3<f64>) -> f64 {
    let windows = light.windows((1, 5, 5)).into_iter();
    // The rim of a disc and a thin streak are steep, but are not noise.
    let is_inside = |near: &ArrayView3<f64>| {
        near[(0, 2, 2)] > LIT
            && indices((3, 3)).into_iter().all(|(i, j)| near[(0, i + 1, j + 1)] > LIT)
    };
    let roughness = |near: ArrayView3<f64>| {
        let terms = near.indexed_iter().map(|((_, i, j), tap)| DIFFERENCE[i] * DIFFERENCE[j] * tap);
        terms.sum::<f64>().abs() / 70.0
    };
    let mut rough: Vec<f64> = windows.filter(is_inside).map(roughness).collect();
    if rough.len() < MIN_SAMPLES { 0.0 } else { DEVIATION_PER_MEDIAN * median(&mut rough) }
}

/// Smooths each plane with the weights 1, 2, 1 both ways, and returns the fraction of the noise
/// that is left.
pub fn smooth(light: &mut Array3<f64>) -> f64 {
    for axis in [1, 2] {
        for mut line in light.lanes_mut(Axis(axis)) {
            let mut before = line[0];
            for at in 0..line.len() {
                let (own, after) = (line[at], line[(at + 1).min(line.len() - 1)]);
                line[at] = (before + 2.0 * own + after) / 4.0;
                before = own;
            }
        }
    }
    6.0 / 16.0
}

/// Gives each hot pixel the median of its neighbours, and counts them.
pub fn repair_hot_pixels(mut taps: ArrayViewMut3<f64>) -> usize {
    let mut values: Vec<f64> = taps.iter().copied().collect();
    let level = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - level).abs());
    let noise = DEVIATION_PER_MEDIAN * median(&mut values);
    drop(values);

    let (mut hot, mut bead, mut peak) = (Vec::new(), 0.0, [0; 3]);
    for (at, &tap) in taps.indexed_iter().filter(|(_, tap)| **tap - level > HOT_DEVIATIONS * noise)
    {
        // Compare within the plane only, since a hot pixel is hot in every plane. Up to two
        // neighbours may be hot too.
        let (beside, count) = in_plane(taps.view(), at.into());
        if count >= 3 && tap - level > HOT * (beside[2] - level) {
            hot.push((Shape::from(at), beside[count / 2]));
        } else if tap - level > bead {
            (bead, peak) = (tap - level, at.into());
        }
    }
    // The peak of an undersampled PSF is as steep as a hot pixel.
    let is_on_peak = |(at, _): &(Shape, f64)| (1..3).all(|axis| at[axis].abs_diff(peak[axis]) <= 1);
    let shape = shape_of(&taps);
    let is_source = |(at, _): &(Shape, f64)| {
        taps[*at] - level > bead && (1..3).all(|axis| (2 * at[axis] + 1).abs_diff(shape[axis]) <= 1)
    };
    let is_measured = bead > 0.0 && level.abs() + noise > MIN_BACKGROUND * bead;
    if !is_measured || hot.iter().any(|one| is_on_peak(one) || is_source(one)) {
        return 0;
    }
    for &(at, value) in &hot {
        taps[at] = value;
    }
    hot.len()
}

/// A sample's neighbours in its plane, brightest first, and how many it has.
fn in_plane(taps: ArrayView3<f64>, [z, y, x]: Shape) -> ([f64; 8], usize) {
    let steps = indices((3, 3)).into_iter().filter(|&step| step != (1, 1));
    let found =
        steps.filter_map(|(i, j)| taps.get((z, (y + i).wrapping_sub(1), (x + j).wrapping_sub(1))));
    let (mut beside, mut count) = ([f64::MIN; 8], 0);
    for &tap in found {
        beside[count] = tap;
        count += 1;
    }
    beside.sort_unstable_by(|a, b| b.total_cmp(a));
    (beside, count)
}
