//! Resamples a PSF to the image's voxel size.

use ndarray::{Array3, Axis};
use pellicle_runtime::message;

use crate::Error;

/// Voxel sizes are often rounded to three figures.
const SAME_WITHIN: f64 = 0.01;
const MAX_RATIO: f64 = 20.0;

pub fn is_needed(ratio: f64) -> bool {
    (ratio - 1.0).abs() > SAME_WITHIN
}

/// Resamples one axis to voxels `ratio` times as long, and returns the new index of `centre` too. A
/// longer voxel is the mean of what it covers; for a shorter one, the same rule interpolates
/// linearly.
pub fn along(
    taps: &Array3<f64>,
    along: usize,
    centre: usize,
    ratio: f64,
    max_samples: usize,
) -> Result<(Array3<f64>, usize), Error> {
    let (length, half) = (taps.len_of(Axis(along)), ratio.max(1.0) / 2.0);
    let [before, after] = [centre, length - 1 - centre].map(|reach| (reach as f64 / ratio).round());
    let samples = (taps.len() / length) as f64 * (before + 1.0 + after);
    if !(MAX_RATIO.recip()..=MAX_RATIO).contains(&ratio) {
        return Err(Error::input(message!(
            "the image's voxels are {ratio:.3e} times its own, which is too far to resample: give \
             the true sizes in nanometres with ",
            [voxel],
            " and ",
            [psf_voxel],
            ", or ignore them with ",
            [psf_as_is]
        )));
    }
    if samples > max_samples as f64 {
        return Err(Error::input(message!(
            "on the image's voxels it would have over {max_samples} samples, which is all that \
             the memory allows: crop it, or give a larger ",
            [memory]
        )));
    }
    let mut shape = taps.raw_dim();
    shape[along] = (before + 1.0 + after) as usize;
    let mut resampled = Array3::zeros(shape);
    for (index, mut face) in resampled.axis_iter_mut(Axis(along)).enumerate() {
        let middle = centre as f64 + (index as f64 - before) * ratio;
        for (tap, source) in taps.axis_iter(Axis(along)).enumerate() {
            let tap = tap as f64;
            let overlap = (middle + half).min(tap + 0.5) - (middle - half).max(tap - 0.5);
            if overlap > 0.0 {
                face.scaled_add(overlap, &source);
            }
        }
    }
    Ok((resampled, before as usize))
}
