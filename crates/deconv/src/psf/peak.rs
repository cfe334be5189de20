//! The peak of a PSF, to the nearest sample.

use ndarray::{Array3, ArrayView3};

use super::{neighbours, profile};
use crate::Shape;

/// A sample this many times all its neighbours is a hot pixel, unless it is all there is.
const HOT: f64 = 5.0;
/// Of the peak: the samples whose centroid is the centre. One would not do for a disc or a ring.
const TOP: f64 = 0.8;
/// Of the peak: the samples that are more than haze.
const BRIGHT: f64 = 0.1;

/// With each hot pixel as its brightest neighbour.
fn cooled(taps: ArrayView3<f64>) -> Array3<f64> {
    let floor = taps.fold(f64::MAX, |floor, &tap| floor.min(tap)).max(0.0);
    let cooled = Array3::from_shape_fn(taps.dim(), |at| {
        let beside =
            neighbours(at.into()).filter_map(|next| taps.get(next)).fold(floor, |a, &b| a.max(b));
        if taps[at] - floor > HOT * (beside - floor) { beside } else { taps[at] }
    });
    // What is left of a point source is only noise, with no shape.
    let [own, left] = [taps, cooled.view()].map(|taps| greatest(taps) - floor);
    if left > 0.02 * own { cooled } else { taps.to_owned() }
}

fn greatest(taps: ArrayView3<f64>) -> f64 {
    taps.fold(0.0, |peak, &tap| peak.max(tap))
}

/// The taps with their hot pixels taken out, and the brightest that is left.
pub fn without_hot_pixels(taps: ArrayView3<f64>) -> (Array3<f64>, Shape) {
    let mut cooled = cooled(taps);
    let brightest = cooled
        .indexed_iter()
        .max_by(|a, b| a.1.total_cmp(b.1).then(taps[a.0].total_cmp(&taps[b.0])));
    let brightest = brightest.expect("it has samples").0;
    // The peak of an undersampled PSF is as steep as a hot pixel.
    cooled[brightest] = taps[brightest];
    (cooled, brightest.into())
}

/// The middle, if the PSF is centred there by its peak or by its light, and else the centroid of its top.
/// Journals of format 1 were begun with this, so it must not change.
pub fn nearest_to_centre(taps: ArrayView3<f64>, middle: Shape) -> Shape {
    // The middle eight of an even PSF differ by rounding alone; more are a plateau.
    let nearly = greatest(taps) * (1.0 - 1e-6);
    if taps[middle] >= nearly && taps.iter().filter(|&&tap| tap >= nearly).count() <= 8 {
        return middle;
    }
    let mut taps = cooled(taps);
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
        // A tie goes down, as the middle does.
        (moment / profile.iter().sum::<f64>() - 1e-6).round() as usize
    })
}
