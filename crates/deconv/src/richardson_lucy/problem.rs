//! The scaled image, first estimate and grid layout that all backends start from.

use ndarray::{Array3, ArrayView1, ArrayView3, ArrayViewMut1, Axis as Along, CowArray, Ix3, s};
use pellicle_fourier::lanes::LANES;
use pellicle_runtime::turns::min;
use pellicle_runtime::zeroed;
use rayon::prelude::*;

use super::axis::{Axis, axes};
use super::range::{faint_background, peak_and_gaps};
use super::{Boundary, Iterations, MAX_F64_RANGE, Round, Side};
use crate::psf::Psf;

/// The lower limit of a blurred value, relative to the peak. Below it, an `f32` FFT gives only
/// noise.
const MIN_BLUR: f32 = 1e-7;
/// The same limit relative to a faint background, and relative to the peak in `f64`.
const MIN_BLUR_OF_BACKGROUND: f32 = 1e-4;
const MIN_BLUR_IN_F64: f32 = 1e-15;
/// If a corner gets less of the light than this, the ratio there is so large that rounding shows.
const MIN_LIT: f64 = 1e-4;

pub struct Problem<'a> {
    pub image: ArrayView3<'a, f32>,
    /// The image with its gaps filled.
    start: CowArray<'a, f32, Ix3>,
    /// A power of two that brings the peak near 1. All values are multiplied by it.
    pub scale: f32,
    /// The brightest sample, after scaling.
    pub peak: f32,
    /// The lower limit of a blurred value, after scaling.
    pub floor: f32,
    /// The ratio of peak to background, if it is too wide for `f32`.
    pub wide_range: Option<f32>,
    /// Whether the transforms must be in `f64`.
    pub needs_f64: bool,
    pub psf: &'a Psf,
    pub axes: [Axis; 3],
    pub iterations: Iterations,
    pub round: Round<'a>,
}

impl<'a> Problem<'a> {
    /// With no `round`, it is all the iterations. `None` if the image has no light.
    pub fn new(
        image: ArrayView3<'a, f32>,
        psf: &'a Psf,
        boundary: Boundary,
        iterations: Iterations,
        round: Option<Round<'a>>,
    ) -> Option<Self> {
        let (planes, rows, columns) = image.dim();
        let (peak, has_gaps) = peak_and_gaps(image);
        if peak < f32::MIN_POSITIVE {
            return None;
        }
        let mut start = CowArray::from(image);
        let is_start = round.as_ref().is_none_or(|round| round.start.is_none());
        // Gaps within the PSF's reach affect the result, so they are filled from no farther: all tiles then agree.
        let passes =
            [true, false].into_iter().flat_map(|is_near| [2, 1, 0].map(|along| (along, is_near)));
        for (along, is_near) in passes.filter(|_| has_gaps && is_start) {
            let reach = if is_near { psf.reach(along) } else { usize::MAX };
            start.lanes_mut(Along(along)).into_iter().for_each(|line| fill_gaps(line, reach));
        }
        let exponent = (peak.to_bits() >> (f32::MANTISSA_DIGITS - 1)) as i32 - 127;
        let scale = 0.5f32.powi(exponent.min(126));
        let axes = axes([planes, rows, columns], psf, boundary);
        let wide_range = faint_background(image, peak).map(|level| peak / level);
        let floor = wide_range
            .map_or(MIN_BLUR, |range| (MIN_BLUR_OF_BACKGROUND / range).max(MIN_BLUR_IN_F64));
        let has_dark_edge = boundary.sides.as_flattened().contains(&Side::Zero)
            && psf.in_darkest_corner() < MIN_LIT;
        let needs_f64 = wide_range.is_some() || has_dark_edge;
        let peak = peak * scale;
        let floor = floor * peak;
        let kept = axes.each_ref().map(Axis::seen);
        Some(Self {
            round: round.unwrap_or(Round {
                indices: 0..iterations.count,
                start: None,
                kept,
                goes_on: false,
            }),
            image,
            start,
            scale,
            peak,
            floor,
            wide_range,
            needs_f64,
            psf,
            axes,
            iterations,
        })
    }

    pub fn is_layered(&self) -> bool {
        self.wide_range.is_some_and(|range| range > MAX_F64_RANGE)
    }

    /// Fills `line` with the start along a row of the object: what an earlier round left, or else the nearest samples.
    /// `volume` is 0 for the estimate, and 1 for the one before it.
    pub fn start_row(&self, volume: usize, plane: usize, row: usize, line: &mut [f32]) {
        let [depth, rows, _] = &self.axes;
        if let Some(start) = self.round.start {
            let plane = volume * depth.object.len() + plane - depth.object.start;
            let values = start.slice(s![plane, row - rows.object.start, ..]);
            return ArrayViewMut1::from(&mut line[..values.len()])
                .zip_mut_with(&values, |to, value| *to = value * self.scale);
        }
        let samples = self.start.slice(s![depth.nearest(plane), rows.nearest(row), ..]);
        if self.iterations.flat_start {
            return line[..self.axes[2].object.len()].fill(self.peak / 2.0);
        }
        let ends = [0, samples.len() - 1].map(|at| samples[at] * self.scale);
        self.position(samples, ends, line);
    }

    /// Fills `line` with a row of the scaled image, which is 0 in the margins.
    pub fn image_row(&self, plane: usize, row: usize, line: &mut [f32]) {
        let [depth, rows, _] = &self.axes;
        let samples = self.image.slice(s![depth.nearest(plane), rows.nearest(row), ..]);
        self.position(samples, [0.0; 2], line);
    }

    fn position(&self, samples: ArrayView1<f32>, margins: [f32; 2], line: &mut [f32]) {
        let Axis { image, object, .. } = &self.axes[2];
        let (before, rest) = line[..object.len()].split_at_mut(image.start - object.start);
        let (within, after) = rest.split_at_mut(image.len());
        before.fill(margins[0]);
        ArrayViewMut1::from(within).zip_mut_with(&samples, |to, sample| *to = sample * self.scale);
        after.fill(margins[1]);
    }

    /// A value of the estimate, on the image's own scale.
    #[inline(always)]
    pub fn unscaled(&self, value: f32) -> f32 {
        min(value * self.scale.recip(), f32::MAX)
    }

    /// The result, from the rows of the object that `fill(volume, plane, row, line)` gives. They count from its corner,
    /// and `line` has room for whole strips.
    pub fn result(&self, fill: impl Fn(usize, usize, usize, &mut [f32]) + Sync) -> Array3<f32> {
        let [planes, rows, columns] = &self.round.kept;
        let volumes = if self.round.goes_on { self.iterations.volumes() } else { 1 };
        let shape = (volumes * planes.len(), rows.len(), columns.len());
        let mut result = zeroed(shape.0 * shape.1 * shape.2);
        let scratch = || vec![0.0; self.axes[2].object.len().next_multiple_of(LANES)];
        result.par_chunks_mut(shape.2).enumerate().for_each_init(scratch, |line, (at, result)| {
            let (plane, row) = (at / shape.1, rows.start + at % shape.1);
            fill(plane / planes.len(), planes.start + plane % planes.len(), row, line);
            let kept = &line[columns.clone()];
            result.iter_mut().zip(kept).for_each(|(to, &value)| *to = self.unscaled(value));
        });
        Array3::from_shape_vec(shape, result).expect("as many as were made")
    }

    /// The result, from the volumes of the object in standard layout.
    pub fn result_of(&self, volumes: [&[f32]; 2]) -> Array3<f32> {
        let [_, height, width] = self.axes.each_ref().map(|axis| axis.object.len());
        self.result(|volume, plane, row, line| {
            line[..width]
                .copy_from_slice(&volumes[volume][(plane * height + row) * width..][..width]);
        })
    }

    /// The result of no iteration.
    pub fn unchanged(&self) -> Array3<f32> {
        let [depth, rows, _] = &self.axes;
        self.result(|volume, plane, row, line| {
            self.start_row(volume, depth.object.start + plane, rows.object.start + row, line);
        })
    }

    /// One volume of the start, in standard layout.
    pub fn start_volume(&self, volume: usize) -> Vec<f32> {
        let [depth, rows, columns] = self.axes.each_ref().map(|axis| &axis.object);
        let mut values = zeroed(depth.len() * rows.len() * columns.len());
        values.par_chunks_mut(columns.len()).enumerate().for_each(|(at, line)| {
            self.start_row(
                volume,
                depth.start + at / rows.len(),
                rows.start + at % rows.len(),
                line,
            );
        });
        values
    }
}

/// Gives each gap the nearest value along the line, if that is within `reach`.
fn fill_gaps(mut line: ArrayViewMut1<f32>, reach: usize) {
    let mut last: Option<usize> = None;
    for at in 0..line.len() {
        let value = line[at];
        if !value.is_nan() {
            let middle = last.map_or(0, |last| (last + at) / 2 + 1);
            if let Some(last) = last {
                (last + 1..middle).take(reach).for_each(|gap| line[gap] = line[last]);
            }
            (middle..at).rev().take(reach).for_each(|gap| line[gap] = value);
            last = Some(at);
        }
    }
    if let Some(last) = last {
        (last + 1..line.len()).take(reach).for_each(|gap| line[gap] = line[last]);
    }
}
