//! Measures the dynamic range of an image: how far its background lies below its peak.
//!
//! An FFT spreads the rounding error of its largest value over all the others. Beyond a certain
//! range, that error in `f32` would swamp the background.

use ndarray::{ArrayView1, ArrayView3, Axis, s};
use pellicle_runtime::turns::max;
use rayon::prelude::*;

use crate::Shape;
use crate::psf::neighbours;

/// The widest range for `f32`. All 16-bit counts are within it.
pub const MAX_F32_RANGE: f32 = (1 << 16) as f32;
/// At least one in this many positive samples must be as dim as the background. Noise always makes
/// a few samples dim.
const BACKGROUND_ONE_IN: usize = 16;

/// The brightest sample, and whether any is NaN.
pub fn peak_and_gaps(image: ArrayView3<f32>) -> (f32, bool) {
    // Compare the bits as integers, since those comparisons vectorise.
    let of_line = |line: ArrayView1<f32>| {
        line.fold((0, 0), |(peak, top): (i32, i32), &value| {
            let (known, any) = (max(value, 0.0).to_bits(), value.abs().to_bits());
            (peak.max(known.cast_signed()), top.max(any.cast_signed()))
        })
    };
    let (peak, top) =
        lines(image).map(of_line).reduce(|| (0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
    (f32::from_bits(peak.cast_unsigned()), f32::from_bits(top.cast_unsigned()).is_nan())
}

/// The smallest and largest positive sample of a non-negative image.
pub fn positive_range(image: ArrayView3<f32>) -> [f32; 2] {
    let none = (f32::MAX.to_bits().cast_signed(), 0);
    let of_line = |line: ArrayView1<f32>| {
        line.fold(none, |(dimmest, peak): (i32, i32), &value| {
            let bits = max(value, 0.0).to_bits().cast_signed();
            (dimmest.min(if bits > 0 { bits } else { none.0 }), peak.max(bits))
        })
    };
    let ends = lines(image).map(of_line).reduce(|| none, |a, b| (a.0.min(b.0), a.1.max(b.1)));
    [ends.0, ends.1].map(|bits| f32::from_bits(bits.cast_unsigned()))
}

fn lines<'a>(image: ArrayView3<'a, f32>) -> impl ParallelIterator<Item = ArrayView1<'a, f32>> {
    let rows = image.len_of(Axis(1));
    let all = (0..image.len_of(Axis(0)) * rows).into_par_iter();
    all.map(move |line| image.slice_move(s![line / rows, line % rows, ..]))
}

/// The background's level, to a power of two, if it is too far below `peak` for `f32`.
pub fn faint_background(image: ArrayView3<f32>, peak: f32) -> Option<f32> {
    let limit = peak / MAX_F32_RANGE;
    // Samples at the peak are left out, since a fill value may cover nearly all of a tile.
    let count = |line: ArrayView1<f32>| {
        let (dim, lit) = line.fold((0, 0), |(dim, lit): (u32, u32), &value| {
            let has_light = value >= f32::MIN_POSITIVE;
            (
                dim + u32::from(has_light & (value < limit)),
                lit + u32::from(has_light & (value < peak)),
            )
        });
        (dim as usize, lit as usize)
    };
    let (dim, lit) = lines(image).map(count).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    if dim * BACKGROUND_ONE_IN <= lit {
        return None;
    }

    let octave = |value: f32| (value.to_bits() >> (f32::MANTISSA_DIGITS - 1)) as usize;
    let mut octaves = [0; 256];
    // The tail of a computed spot decays monotonically and is not background, so require a local
    // maximum.
    let mut dimmest_maximum = limit;
    for (at, &value) in image.indexed_iter() {
        if (f32::MIN_POSITIVE..limit).contains(&value) {
            octaves[octave(value)] += 1;
            if value < dimmest_maximum && is_local_maximum(image, at.into()) {
                dimmest_maximum = value;
            }
        }
    }
    let mut below = 0;
    let level = octaves.iter().position(|count| {
        below += count;
        below * BACKGROUND_ONE_IN > lit
    })?;
    let level = level.max(octave(dimmest_maximum)) as u32;
    (dimmest_maximum < limit).then(|| f32::from_bits(level << (f32::MANTISSA_DIGITS - 1)))
}

fn is_local_maximum(image: ArrayView3<f32>, at: Shape) -> bool {
    !neighbours(at).filter_map(|next| image.get(next)).any(|&value| value > image[at])
}
