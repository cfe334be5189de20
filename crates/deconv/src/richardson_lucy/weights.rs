//! The normalisation weights: the fraction of each voxel's light that falls inside the image. They
//! are summed directly from the PSF in `f64`, since an FFT would turn the small ones into noise.

use std::ops::Range;

use ndarray::{Array2, Axis as Along, s};

use super::Side;
use super::axis::Axis;
use crate::psf::Psf;

/// The weights of one plane of the object.
pub struct Weights<'a> {
    axes: &'a [Axis; 3],
    /// The summed-area table of the PSF's taps.
    sums: Array2<f64>,
}

impl Axis {
    /// The taps that carry light from a position into the image. Only an open side loses any.
    pub fn visible_taps(&self, position: usize) -> Range<usize> {
        let tap = |end: usize, seen: usize, otherwise| match self.sides[end] {
            Side::Open => (seen + self.centre).saturating_sub(position).min(self.taps),
            _ => otherwise,
        };
        tap(0, self.image.start, 0)..tap(1, self.image.end, self.taps)
    }
}

impl<'a> Weights<'a> {
    pub fn of_plane(axes: &'a [Axis; 3], psf: &Psf, plane: usize) -> Self {
        let [depth, rows, columns] = axes;
        let ghosts =
            depth.ghosts().filter(|&(_, source)| source == plane && depth.sides[0] == Side::Open);
        let mut counts = vec![0.0; depth.taps];
        for position in ghosts.map(|(ghost, _)| ghost).chain([plane]) {
            counts[depth.visible_taps(position)].iter_mut().for_each(|count| *count += 1.0);
        }
        let mut sums = Array2::zeros((rows.taps + 1, columns.taps + 1));
        for (taps, count) in psf.taps().outer_iter().zip(counts).filter(|&(_, count)| count > 0.0) {
            sums.slice_mut(s![1.., 1..]).zip_mut_with(&taps, |sum, &tap| *sum += count * tap);
        }
        for along in [0, 1] {
            sums.accumulate_axis_inplace(Along(along), |&before, sum| *sum += before);
        }
        Self { axes, sums }
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        let (down, across) = (self.axes[1].visible_taps(row), self.axes[2].visible_taps(column));
        let left_of = |tap| self.sums[(down.end, tap)] - self.sums[(down.start, tap)];
        left_of(across.end) - left_of(across.start)
    }
}
