//! The box around the valid voxels, with a margin, so that a neighbour is always a fixed offset away.

use std::ops::Range;

use bytemuck::Zeroable;
use pellicle_runtime::zeroed;

use crate::Volume;

/// The planes before and after the box. The margins of two rows, or of two planes, meet, and so need only half of it.
const MARGIN: usize = 2;

#[derive(Clone, Debug)]
pub struct Lattice {
    /// Of the volume.
    shape: [usize; 3],
    /// The part of it that is held.
    spans: [Range<usize>; 3],
    pub strides: [usize; 3],
}

impl Lattice {
    fn new(shape: [usize; 3], spans: [Range<usize>; 3]) -> Self {
        let row = spans[2].len() + MARGIN;
        Self { strides: [(spans[1].len() + MARGIN) * row, row, 1], shape, spans }
    }

    pub fn whole(shape: [usize; 3]) -> Self {
        Self::new(shape, shape.map(|side| 0..side))
    }

    /// `None` if no voxel is valid. An axis that wraps around is held whole.
    pub fn around(volume: &Volume) -> Option<Self> {
        let (shape, is_valid) = (volume.shape, |phase: &f32| !phase.is_nan());
        let (mut first, mut last) = (shape, [0; 3]);
        for (number, row) in volume.phase.chunks(shape[2]).enumerate() {
            let Some((left, right)) =
                row.iter().position(is_valid).zip(row.iter().rposition(is_valid))
            else {
                continue;
            };
            let (plane, row) = (number / shape[1], number % shape[1]);
            for (axis, (low, high)) in
                [(plane, plane), (row, row), (left, right)].into_iter().enumerate()
            {
                (first[axis], last[axis]) = (first[axis].min(low), last[axis].max(high));
            }
        }
        let span = |axis: usize| {
            if volume.wrap_around[axis] { 0..shape[axis] } else { first[axis]..last[axis] + 1 }
        };
        (first[0] < shape[0]).then(|| Self::new(shape, std::array::from_fn(span)))
    }

    pub fn len(&self) -> usize {
        (self.spans[0].len() + 2 * MARGIN) * self.strides[0]
    }

    /// The places from the first plane of the box to its last, with the margins between them.
    pub fn inner(&self) -> Range<usize> {
        MARGIN * self.strides[0]..self.len() - MARGIN * self.strides[0]
    }

    /// The voxels of the box along an axis.
    pub fn side(&self, axis: usize) -> usize {
        self.spans[axis].len()
    }

    /// A place's position in the box along an axis.
    pub fn position(&self, place: usize, axis: usize) -> usize {
        let within = place - self.inner().start;
        (if axis == 0 { within } else { within % self.strides[axis - 1] }) / self.strides[axis]
    }

    /// Each row of the box: its voxels in the volume, and its first place.
    fn rows(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let [planes, rows, columns] = &self.spans;
        planes.clone().flat_map(move |plane| {
            rows.clone().map(move |row| {
                let first = (plane * self.shape[1] + row) * self.shape[2];
                let place = (MARGIN + plane - planes.start) * self.strides[0]
                    + (row - rows.start) * self.strides[1];
                (first + columns.start..first + columns.end, place)
            })
        })
    }

    pub fn pad(&self, values: &[f32], fill: f32) -> Vec<f32> {
        let mut padded = zeroed(self.len());
        padded.fill(fill);
        self.rows().for_each(|(voxels, place)| {
            padded[place..][..voxels.len()].copy_from_slice(&values[voxels])
        });
        padded
    }

    /// The inverse of [`Self::pad`], with `convert(voxel, place)` for the values.
    pub fn unpad<T: Zeroable>(&self, convert: impl Fn(usize, usize) -> T) -> Vec<T> {
        let mut values = zeroed(self.shape.iter().product());
        for (voxels, place) in self.rows() {
            for (offset, value) in values[voxels.clone()].iter_mut().enumerate() {
                *value = convert(voxels.start + offset, place + offset);
            }
        }
        values
    }
}
