//! Detects hot samples, which are far brighter than the background and too sharp to have been
//! blurred by the PSF: defective pixels and columns, cosmic rays and fill values.
//!
//! To explain one, the iteration would draw in all the light within the PSF's radius. So they are
//! treated as missing, and copied unchanged to the result.

use ndarray::{Array2, ArrayView3, ArrayViewMut3, indices};

use super::spikes;
use crate::Shape;
use crate::psf::Psf;
use crate::richardson_lucy::range::{MAX_F32_RANGE, faint_background, positive_range};

/// Taps near the PSF's peak and above this fraction of it must show in the image of a bright point.
const MIN_TAP: f64 = 0.01;
/// The maximum distance of those taps from the peak.
const RADIUS: usize = 2;
/// A sample is not the image of a point if a neighbour at one of those taps is below this fraction
/// of it. This is lower than [`MIN_TAP`] to allow for a PSF that is wider than the true one.
const EDGE_RATIO: f32 = 1e-4;
/// The largest 32-bit counts, with which photon-counting detectors mark whole gaps between modules.
const GAP_VALUES: [f32; 2] = [i32::MAX as f32, u32::MAX as f32];

/// Marks the hot samples of a non-negative image by negating them. Returns false if there are none
/// and the dynamic range fits `f32`.
pub fn mark(mut image: ArrayViewMut3<f32>, psfs: &[Psf]) -> bool {
    let [dimmest, peak] = positive_range(image.view());
    if peak <= spikes::MIN_RATIO * dimmest {
        return false;
    }
    let mut spikes = spikes::find(image.view(), dimmest);
    if !spikes.is_empty() && !psfs.iter().all(spikes::is_smooth) {
        spikes.clear();
    }
    let may_be_wide = peak > MAX_F32_RANGE * dimmest;
    let background = if may_be_wide { faint_background(image.view(), peak) } else { None };
    if let Some(background) = background {
        mark_in_wide_range(image.view_mut(), psfs, background);
    }
    for &at in &spikes {
        image[at] = -image[at].abs();
    }
    background.is_some() || !spikes.is_empty()
}

/// This far above the background, a defect of any shape can be distinguished from real light.
fn mark_in_wide_range(mut image: ArrayViewMut3<f32>, psfs: &[Psf], background: f32) {
    let bright = MAX_F32_RANGE * background;
    let cores: Vec<_> = psfs.iter().map(core).collect();
    let is_gap_value =
        |value: f32| GAP_VALUES.iter().any(|gap_value| (value / gap_value - 1.0).abs() < 1e-6);

    // A true source may have sharp edges, as a disc has, so dimmer samples within reach of its PSF
    // are accepted. Find the brightest true source in each cell of the PSF's size.
    let side = psfs.iter().flat_map(|psf| [psf.shape()[1], psf.shape()[2]]).fold(1, usize::max);
    let (_, rows, columns) = image.dim();
    let mut sources = Array2::<f32>::zeros((rows / side + 3, columns / side + 3));
    let cell = |(_, i, j): (usize, usize, usize)| (i / side + 1, j / side + 1);
    for (at, &value) in image.indexed_iter().filter(|(_, value)| **value > bright) {
        if value > sources[cell(at)]
            && !is_gap_value(value)
            && cores.iter().any(|core| is_blurred(image.view(), at.into(), core))
        {
            sources[cell(at)] = value;
        }
    }
    for (at, value) in image.indexed_iter_mut().filter(|(_, value)| **value > bright) {
        let (i, j) = cell(at);
        let mut near =
            indices((3, 3)).into_iter().map(|step| sources[(i + step.0 - 1, j + step.1 - 1)]);
        if is_gap_value(*value) || near.all(|source| source < *value / 2.0) {
            *value = -*value;
        }
    }
}

/// The steps from a PSF's peak to the bright taps beside it.
fn core(psf: &Psf) -> Vec<[isize; 3]> {
    let taps = psf.taps();
    let (peak, top) = taps.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1)).expect("it has taps");
    let steps = indices([2 * RADIUS + 1; 3]).into_iter();
    let steps = steps.map(|step| Shape::from(step).map(|step| step as isize - RADIUS as isize));
    let is_bright = |step: &[isize; 3]| {
        taps.get(stepped(peak.into(), *step)).is_some_and(|&tap| tap >= MIN_TAP * top)
    };
    steps.filter(is_bright).collect()
}

/// `at + step`, which may lie outside the array.
fn stepped(at: Shape, step: [isize; 3]) -> Shape {
    [0, 1, 2].map(|axis| at[axis].wrapping_add_signed(step[axis]))
}

/// Whether a sample could be the brightest in the image of a point.
fn is_blurred(image: ArrayView3<f32>, at: Shape, core: &[[isize; 3]]) -> bool {
    let beside = |step: &[isize; 3]| image.get(stepped(at, *step)).copied();
    let is_dark = |value: f32| value < EDGE_RATIO * image[at];
    // A point beyond the border may show only as a rim. Its brightness varies along the border,
    // unlike that of a defective column.
    let is_rim = |axis: usize| {
        let along = core.iter().filter(|step| step[axis] == 0 && **step != [0; 3]);
        let mut along = along.filter_map(beside).peekable();
        (at[axis] == 0 || at[axis] + 1 == image.shape()[axis])
            && along.peek().is_some()
            && !along.any(|value| is_dark(value) || value == image[at])
    };
    !core.iter().filter_map(beside).any(is_dark) || (0..3).any(is_rim)
}

/// Replaces the [marked](mark) samples by NaN, and returns their indices and values.
pub fn take(mut image: ArrayViewMut3<f32>) -> Vec<(usize, f32)> {
    let samples = image.as_slice_mut().expect("it is in standard layout");
    // Nearly always there is none, and a search with no early exit vectorises.
    if !samples.iter().fold(false, |found, &value| found | (value < 0.0)) {
        return Vec::new();
    }
    let marked = samples.iter_mut().enumerate().filter(|(_, value)| **value < 0.0);
    marked.map(|(at, value)| (at, -std::mem::replace(value, f32::NAN))).collect()
}
