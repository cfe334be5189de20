//! The peak of a PSF, to the nearest sample.

use ndarray::{Array3, ArrayView3};

use super::{neighbours, profile};
use crate::Shape;

/// A sample this many times as bright as all its neighbours is a hot pixel, unless it is the whole
/// PSF.
const HOT: f64 = 5.0;
/// The centre is the centroid of the samples above this fraction of the peak. The brightest sample
/// alone would be wrong for a disc or a ring.
const TOP: f64 = 0.8;
/// Samples below this fraction of the peak are haze.
const BRIGHT: f64 = 0.1;

/// Replaces each hot pixel by its brightest neighbour.
fn despiked(taps: ArrayView3<f64>) -> Array3<f64> {
    let floor = taps.fold(f64::MAX, |floor, &tap| floor.min(tap)).max(0.0);
    let despiked = Array3::from_shape_fn(taps.dim(), |at| {
        let beside =
            neighbours(at.into()).filter_map(|next| taps.get(next)).fold(floor, |a, &b| a.max(b));
        if taps[at] - floor > HOT * (beside - floor) { beside } else { taps[at] }
    });
    // If only noise remains, the supposed hot pixel was the PSF itself.
    let [own, left] = [taps, despiked.view()].map(|taps| greatest(taps) - floor);
    if left > 0.02 * own { despiked } else { taps.to_owned() }
}

fn greatest(taps: ArrayView3<f64>) -> f64 {
    taps.fold(0.0, |peak, &tap| peak.max(tap))
}

/// The taps with their hot pixels taken out, and the brightest that is left.
pub fn without_hot_pixels(taps: ArrayView3<f64>) -> (Array3<f64>, Shape) {
    let mut despiked = despiked(taps);
    let brightest = despiked
        .indexed_iter()
        .max_by(|a, b| a.1.total_cmp(b.1).then(taps[a.0].total_cmp(&taps[b.0])));
    let brightest = brightest.expect("it has samples").0;
    // The peak of an undersampled PSF is as steep as a hot pixel.
    despiked[brightest] = taps[brightest];
    (despiked, brightest.into())
}

/// Returns `middle` if the peak or the centroid is there, and otherwise the centroid of the
/// brightest samples. Resuming a journal of format 1 depends on this, so it must not change.
pub fn nearest_to_centre(taps: ArrayView3<f64>, middle: Shape) -> Shape {
    // The middle eight of an even PSF differ by rounding alone; more are a plateau.
    let nearly = greatest(taps) * (1.0 - 1e-6);
    if taps[middle] >= nearly && taps.iter().filter(|&&tap| tap >= nearly).count() <= 8 {
        return middle;
    }
    let mut taps = despiked(taps);
    let peak = greatest(taps.view());
    taps.mapv_inplace(|tap| if tap > BRIGHT * peak { tap } else { 0.0 });
    if centroid(&taps) == middle {
        return middle;
    }
    centroid(&taps.mapv_into(|tap| (tap - TOP * peak).max(0.0)))
}

fn centroid(weights: &Array3<f64>) -> Shape {
    [0, 1, 2].map(|along| {
        let profile = profile(weights.view(), along);
        let moment: f64 = profile.iter().enumerate().map(|(at, share)| at as f64 * share).sum();
        // A tie rounds down, as the middle index does.
        (moment / profile.iter().sum::<f64>() - 1e-6).round() as usize
    })
}
