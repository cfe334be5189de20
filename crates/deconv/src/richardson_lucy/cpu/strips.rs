//! The memory layout of a volume: plane by plane, in strips of eight columns of the object.
//!
//! A strip has every row of the grid, with the upper half as real parts and the lower half as
//! imaginary parts, so it can be transformed in place.

use std::ops::Range;

use ndarray::Array3;
use pellicle_fourier::lanes::{LANES, Pair};
use rayon::prelude::*;

use crate::richardson_lucy::Problem;
use crate::richardson_lucy::axis::Axis;

#[derive(Clone, Copy)]
pub struct Layout {
    /// Half of the grid's rows.
    pub half: usize,
    /// The length of a strip, in pairs: `half` rounded up to a multiple of [`LANES`].
    pub length: usize,
    /// The number of strips in a plane.
    pub strips: usize,
}

impl Layout {
    pub fn of([_, rows, columns]: &[Axis; 3]) -> Self {
        let half = rows.grid / 2;
        let strips = columns.object.len().div_ceil(LANES);
        Self { half, length: half.next_multiple_of(LANES), strips }
    }

    pub fn plane(self) -> usize {
        self.strips * self.length
    }

    #[inline(always)]
    pub fn row(self, strip: &[Pair], row: usize) -> &[f32; LANES] {
        if row < self.half { &strip[row].re } else { &strip[row - self.half].im }
    }

    #[inline(always)]
    pub fn row_mut(self, strip: &mut [Pair], row: usize) -> &mut [f32; LANES] {
        if row < self.half { &mut strip[row].re } else { &mut strip[row - self.half].im }
    }

    /// Sets these `rows` of a volume's `planes` to what `fill(plane, row, line)` gives.
    pub fn import(
        self,
        volume: &mut [Pair],
        planes: Range<usize>,
        rows: Range<usize>,
        fill: impl Fn(usize, usize, &mut [f32]) + Sync,
    ) {
        volume.par_chunks_mut(self.plane()).zip(planes).for_each(|(strips, plane)| {
            let mut lines = vec![[0.0; LANES]; LANES * self.strips];
            // Several rows at once, since the rows of a strip are adjacent in memory and strips are
            // not.
            for top in rows.clone().step_by(LANES) {
                let band = top..rows.end.min(top + LANES);
                for (line, row) in lines.chunks_mut(self.strips).zip(band.clone()) {
                    fill(plane, row, line.as_flattened_mut());
                }
                for (index, strip) in strips.chunks_mut(self.length).enumerate() {
                    for row in band.clone() {
                        *self.row_mut(strip, row) = lines[(row - top) * self.strips + index];
                    }
                }
            }
        });
    }

    /// The result, from the volumes of the estimate.
    pub fn export(self, volumes: &[Pair], problem: &Problem) -> Array3<f32> {
        let [depth, rows, _] = &problem.axes;
        problem.result(|volume, plane, row, line| {
            let strips = &volumes[(volume * depth.object.len() + plane) * self.plane()..];
            for (to, strip) in line.as_chunks_mut().0.iter_mut().zip(strips.chunks(self.length)) {
                *to = *self.row(strip, rows.object.start + row);
            }
        })
    }
}
