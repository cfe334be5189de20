//! Detects and undoes FFT order, in which the source is at index 0 and the PSF wraps around each
//! axis.

use std::f64::consts::TAU;

use ndarray::{Array3, ArrayView3, Axis};

use super::{peak, shape_of};

/// The minimum mean of cos(2 pi index / length) over the light. It is 1 if all light is at index 0.
const MIN_MEAN_COSINE: f64 = 0.55;
/// An end of the axis is lit if it exceeds the middle by this fraction of the peak.
const LIT: f64 = 1e-3;

/// How the light is distributed along one axis.
struct AxisProfile {
    mean_cosine: f64,
    /// The brightest sample of the middle face, as a fraction of the peak.
    middle: f64,
    is_lit_at_both_ends: bool,
    peaks_at_an_end: bool,
}

impl AxisProfile {
    /// `None` for an axis that is too short to tell.
    fn of(light: ArrayView3<f64>, axis: usize, floor: f64) -> Option<Self> {
        let greatest = |taps: &[f64]| taps.iter().copied().fold(0.0, f64::max);
        let faces = light.axis_iter(Axis(axis));
        let faces: Vec<f64> =
            faces.map(|face| face.fold(0.0, |most: f64, tap| most.max(tap - floor))).collect();
        let (length, peak) = (faces.len(), greatest(&faces));
        if length < 3 || peak == 0.0 {
            return None;
        }
        let dimmest = faces.iter().copied().fold(peak, f64::min);
        let weights = faces.iter().map(|face| (face - dimmest).powi(2));
        let cosines = (0..length).map(|at| libm::cos(TAU * at as f64 / length as f64));
        let sum: f64 = weights.clone().zip(cosines).map(|(weight, cosine)| weight * cosine).sum();
        let (middle, third) = (faces[length / 2], length / 3);
        let ends = greatest(&faces[..third]).min(greatest(&faces[length - third..]));
        // Three samples have no dark middle between their ends.
        let is_mirrored = length == 3 && (faces[1] - faces[2]).abs() < 0.01 * faces[1];
        Some(Self {
            mean_cosine: sum / weights.sum::<f64>().max(f64::MIN_POSITIVE),
            middle: middle / peak,
            is_lit_at_both_ends: ends > middle + LIT * peak || is_mirrored,
            peaks_at_an_end: faces[0].max(faces[length - 1]) == peak,
        })
    }

    fn is_at_the_ends(&self) -> bool {
        self.mean_cosine > MIN_MEAN_COSINE && self.middle < 0.8
    }

    /// Whether this axis alone is enough evidence of FFT order.
    fn wraps(&self) -> bool {
        self.is_at_the_ends() && self.is_lit_at_both_ends && self.peaks_at_an_end
    }

    /// Rows and columns are rolled together. Along `other`, two lobes may lie far from the ends.
    fn wraps_with(&self, other: &Self) -> bool {
        let are_at_the_ends = self.is_at_the_ends() && other.is_at_the_ends();
        are_at_the_ends && self.is_lit_at_both_ends
            || self.wraps() && other.is_lit_at_both_ends && other.middle < 0.5
    }
}

/// Rolls each axis that is in FFT order by half its length, and returns the new position of index
/// 0.
pub fn restore(taps: &mut Array3<f64>) -> [Option<usize>; 3] {
    let (light, _) = peak::without_hot_pixels(taps.view());
    let floor = light.fold(f64::MAX, |floor, &tap| floor.min(tap));
    let [depth, rows, columns] = [0, 1, 2].map(|axis| AxisProfile::of(light.view(), axis, floor));
    drop(light);
    let wraps_across = match (&rows, &columns) {
        (Some(rows), Some(columns)) => rows.wraps_with(columns) || columns.wraps_with(rows),
        (Some(only), None) | (None, Some(only)) => only.wraps(),
        (None, None) => false,
    };
    // Stacks are often shifted plane by plane, or in depth alone.
    let wraps_in_depth = depth.is_some_and(|depth| {
        depth.wraps() || wraps_across && depth.mean_cosine > 0.0 && depth.is_lit_at_both_ends
    });
    let wraps = [wraps_in_depth, wraps_across && rows.is_some(), wraps_across && columns.is_some()];
    let shape = shape_of(taps);
    let origin = [0, 1, 2].map(|axis| wraps[axis].then_some(shape[axis] / 2));
    if wraps.contains(&true) {
        let from =
            |axis: usize, at: usize| (at + shape[axis] - origin[axis].unwrap_or(0)) % shape[axis];
        *taps =
            Array3::from_shape_fn(shape, |(z, y, x)| taps[[from(0, z), from(1, y), from(2, x)]]);
    }
    origin
}
