//! Detects spikes: hot pixels, pairs or lines that are within the range of `f32`, but a thousand
//! times as bright as their surroundings.
//!
//! The test uses only nearby samples in the same plane, so it does not depend on the tiling.

use ndarray::{ArrayView2, ArrayView3, Axis, s};
use rayon::prelude::*;

use crate::Shape;
use crate::psf::Psf;

/// The minimum ratio of a spike to the median of the positive samples around it. Single photons are
/// not that bright.
pub const MIN_RATIO: f32 = 1e3;
/// The radius of that neighbourhood.
const RADIUS: usize = 4;
/// The samples on both sides of a spike are below this fraction of it.
const EDGE_RATIO: f64 = 0.005;
/// If a tap beside the PSF's peak is below this fraction of it, a real point may look like a spike.
const MIN_BESIDE: f64 = 0.15;
/// No tap above this fraction of the PSF's peak may look like a spike.
const BRIGHT: f64 = 0.1;

/// Whether the image of a point has no spikes.
pub fn is_smooth(psf: &Psf) -> bool {
    let taps = psf.taps();
    let ((z, y, x), &top) =
        taps.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1)).expect("it has taps");
    let tap = |at: Shape| taps.get(at).copied().unwrap_or(0.0);
    let mut beside = crate::psf::neighbours([z, y, x]).filter(|next| next[0] == z);
    let mut bright = taps.indexed_iter().filter(|(_, tap)| **tap >= BRIGHT * top);
    beside.all(|next| tap(next) >= MIN_BESIDE * top)
        && !bright.any(|((z, y, x), _)| is_sharp(|[y, x]| tap([z, y, x]), [y, x]))
}

/// Finds the spikes in a non-negative image whose smallest positive sample is `dimmest`.
pub fn find(image: ArrayView3<f32>, dimmest: f32) -> Vec<Shape> {
    let rows = image.len_of(Axis(1));
    let of_line = |line: usize| {
        let (z, y) = (line / rows, line % rows);
        let plane = image.index_axis(Axis(0), z);
        let line = row(plane, y);
        let least = MIN_RATIO * dimmest;
        // A search with no early exit vectorises.
        let has_bright = line.iter().fold(false, |found, &value| found | (value > least));
        let lit = if has_bright { lit_diagonals(plane, y) } else { Vec::new() };
        let samples = lit.into_iter().zip(line).enumerate();
        samples
            .filter(move |&(x, (lit, &value))| {
                (lit <= 1) & (value > least) && is_spike(plane, [y, x])
            })
            .map(move |(x, _)| [z, y, x])
    };
    (0..image.len_of(Axis(0)) * rows).into_par_iter().flat_map_iter(of_line).collect()
}

fn row(plane: ArrayView2<'_, f32>, y: usize) -> &[f32] {
    plane.index_axis_move(Axis(0), y).to_slice().expect("its rows are in standard layout")
}

/// For each sample of a row, counts how many of the eight samples two and three steps along its
/// diagonals exceed [`EDGE_RATIO`] of it. Noise around 0 has many sharp samples, and this rejects
/// nearly all of them cheaply.
fn lit_diagonals(plane: ArrayView2<f32>, y: usize) -> Vec<u32> {
    let own = row(plane, y);
    let mut counts = vec![0; own.len()];
    for step in [2, 3].into_iter().filter(|&step| step < own.len()) {
        for other in [y.wrapping_sub(step), y + step].into_iter().filter(|&y| y < plane.nrows()) {
            let other = row(plane, other);
            for (from, to) in [(step, 0), (0, step)] {
                for ((count, value), beside) in
                    counts[to..].iter_mut().zip(&own[to..]).zip(&other[from..])
                {
                    *count =
                        u32::wrapping_add(*count, u32::from(*beside >= EDGE_RATIO as f32 * value));
                }
            }
        }
    }
    counts
}

fn is_spike(plane: ArrayView2<f32>, [y, x]: [usize; 2]) -> bool {
    let sample = |at: [usize; 2]| plane.get(at).map_or(f64::NAN, |&value| value.into());
    let value = plane[(y, x)];
    if !is_sharp(sample, [y, x]) {
        return false;
    }
    let (top, left) = (y.saturating_sub(RADIUS), x.saturating_sub(RADIUS));
    let (bottom, right) = (plane.nrows().min(y + RADIUS + 1), plane.ncols().min(x + RADIUS + 1));
    let near = plane.slice(s![top..bottom, left..right]);
    let (mut dim, mut lit) = (0, 0);
    for ((i, j), &other) in near.indexed_iter().filter(|(_, other)| **other > 0.0) {
        // The edge of a true source may be ragged.
        if other > 2.0 * value && !is_sharp(sample, [top + i, left + j]) {
            return false;
        }
        dim += usize::from(MIN_RATIO * other < value);
        lit += usize::from(other < value / 2.0);
    }
    2 * dim > lit
}

/// Whether the feature at `at` is at most two samples wide. `sample` returns NaN where unknown.
fn is_sharp(sample: impl Fn([usize; 2]) -> f64, at: [usize; 2]) -> bool {
    let threshold = EDGE_RATIO * sample(at);
    let flanks = [0, 1].map(|axis| {
        let [far_before, before, after, far_after] = [-2, -1, 1, 2].map(|step| {
            let mut next = at;
            next[axis] = next[axis].wrapping_add_signed(step);
            sample(next)
        });
        if before >= threshold {
            [far_before, after]
        } else if after >= threshold {
            [before, far_after]
        } else {
            [before, after]
        }
    });
    // Of a source beyond an edge, a thin rim may show, but it is wide along the edge.
    flanks.iter().any(|pair| pair.iter().all(|&flank| flank < threshold))
        || !flanks.as_flattened().iter().any(|&flank| flank >= threshold)
}
