//! The image, its mask and its coherence: which plane of each goes with which.

use std::borrow::Cow;

use ndarray::{ArrayView2, ArrayViewD};
use pellicle_raster::with_samples;
use rayon::prelude::*;

use super::Sample;
use super::phase::{CHUNK, any};
use crate::planes::{Stack, plane};
use crate::{Dtype, Error, Raster, Samples};

/// Estimators overshoot 0 and 1 by rounding and by resampling.
const COHERENCE_SLACK: f32 = 0.05;
const UNSCALED: [f64; 2] = [1.0, 0.0];

/// A raster, seen as the planes that hold its values.
pub struct Layer<'a> {
    raster: &'a Raster<'a>,
    pub stack: Stack,
}

impl<'a> Layer<'a> {
    pub fn of(raster: &'a Raster<'a>) -> Result<Self, Error> {
        let shape = raster.samples.shape();
        let stack = Stack::of(if has_amplitude(raster) { &shape[1..] } else { shape })?;
        Ok(Self { raster, stack })
    }

    /// A mask or a coherence for this image.
    pub fn beside(&self, raster: &'a Raster<'a>, what: &str) -> Result<Self, Error> {
        let mut other = Self::of(raster)?;
        if is_picture(raster) {
            other.stack = Stack::of(&raster.samples.shape()[1..])?;
        }
        let ((rows, columns), size) = (self.stack.size, other.stack.size);
        if size != self.stack.size {
            return Err(Error::input(format!(
                "the {what} is {} x {} and the image {rows} x {columns}: give a {what} of the same shape",
                size.0, size.1
            )));
        }
        if ![1, self.stack.planes()].contains(&other.stack.planes()) {
            return Err(Error::input(format!(
                "the {what} has {} planes and the image {}: give one, or one for each plane",
                other.stack.planes(),
                self.stack.planes()
            )));
        }
        Ok(other)
    }

    /// The raster's plane that goes with plane `index` of the image.
    pub fn plane_of_values(&self, index: usize) -> usize {
        if has_amplitude(self.raster) { 1 } else { index % self.stack.planes() }
    }

    /// The scale and the offset of the values that go with plane `index` of the image.
    pub fn scaling(&self, index: usize) -> [f64; 2] {
        let bands = self.raster.samples.shape().iter().rev().nth(2).unwrap_or(&1);
        self.raster.metadata.scaling(self.plane_of_values(index) % bands).unwrap_or(UNSCALED)
    }

    /// Masks `turns` where this image has an amplitude of zero, as SNAPHU does.
    pub fn mask_by_amplitude(&self, turns: &mut [f32]) {
        if has_amplitude(self.raster) {
            self.mask_by_planes(&[0], turns);
        }
    }

    /// Masks `turns` where this mask is zero: black or transparent, if it is a picture.
    pub fn mask(&self, index: usize, turns: &mut [f32]) {
        if !is_picture(self.raster) {
            return self.mask_by_planes(&[self.plane_of_values(index)], turns);
        }
        let mut bands = Vec::from_iter(0..self.raster.samples.shape()[0]);
        if self.raster.metadata.has_alpha() {
            self.mask_by_planes(bands.pop().as_slice(), turns);
        }
        self.mask_by_planes(&bands, turns);
    }

    /// Masks `turns` where none of these planes has a value.
    fn mask_by_planes(&self, planes: &[usize], turns: &mut [f32]) {
        with_samples!(&self.raster.samples, samples => {
            mask_where_blank(samples.view(), planes, self.nodata(), turns)
        });
    }

    /// From 0 to 1. What is missing counts as 0, and what is masked in `turns` is not looked at.
    pub fn coherence(&self, index: usize, turns: &[f32]) -> Result<Cow<'a, [f32]>, Error> {
        let (scaling, index, nodata) =
            (self.scaling(index), self.plane_of_values(index), self.nodata());
        if let Samples::F32(samples) = &self.raster.samples
            && scaling == UNSCALED
            && let Some(values) = plane(samples.view(), index).to_slice()
            && !any(values, |value| {
                !(0.0..=1.0).contains(&value) | ((value == nodata as f32) & (value != 0.0))
            })
        {
            return Ok(values.into());
        }
        if is_picture(self.raster) && !self.is_grey() {
            return Err(Error::input(
                "the coherence is a colour picture: export its values, in one band",
            ));
        }

        let mut values = with_samples!(&self.raster.samples, samples => {
            levels(plane(samples.view(), index), scaling, nodata, turns)
        });
        let in_bytes =
            self.raster.samples.dtype() == Dtype::U8 && any(&values, |value| value > 1.0);
        let full = if in_bytes { 255.0 } else { 1.0 };
        let is_beyond = |value: f32| (value / full - 0.5).abs() > 0.5 + COHERENCE_SLACK;
        if let Some(value) = values.par_iter().find_first(|&&value| is_beyond(value)) {
            return Err(Error::input(format!(
                "the coherence holds {value}: scale it to lie from 0 to 1, or to 255 in bytes"
            )));
        }
        values.par_iter_mut().for_each(|value| *value = (*value / full).clamp(0.0, 1.0));
        Ok(values.into())
    }

    fn is_grey(&self) -> bool {
        !self.raster.metadata.is_colour()
            || with_samples!(&self.raster.samples, samples => {
                (1..3).all(|band| plane(samples.view(), band) == plane(samples.view(), 0))
            })
    }

    fn nodata(&self) -> f64 {
        self.raster.samples.dtype().as_stored(self.raster.metadata.nodata())
    }
}

fn has_amplitude(raster: &Raster) -> bool {
    raster.metadata.has_amplitude_band() && matches!(raster.samples.shape(), [2, _, _])
}

/// As a paint program saves a mask.
fn is_picture(raster: &Raster) -> bool {
    (raster.metadata.is_colour() || raster.metadata.has_alpha())
        && matches!(raster.samples.dtype(), Dtype::U8 | Dtype::U16)
        && matches!(raster.samples.shape(), [2..=4, _, _])
}

fn mask_where_blank<T: Sample>(
    samples: ArrayViewD<T>,
    planes: &[usize],
    nodata: f64,
    turns: &mut [f32],
) {
    let planes = Vec::from_iter(planes.iter().map(|&index| plane(samples.view(), index)));
    let planes = Vec::from_iter(planes.iter().map(|plane| plane.as_standard_layout()));
    turns.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, turns)| {
        let mut valid = [false; CHUNK];
        for samples in &planes {
            let samples = &samples.as_slice().expect("standard layout")[chunk * CHUNK..];
            for (valid, level) in valid.iter_mut().zip(samples.iter().map(|sample| sample.level()))
            {
                *valid |= (level.abs() > 0.0) & (level != nodata);
            }
        }
        for (turns, &valid) in turns.iter_mut().zip(&valid) {
            *turns = if valid { *turns } else { f32::NAN };
        }
    });
}

fn levels<T: Sample>(
    samples: ArrayView2<T>,
    [scale, offset]: [f64; 2],
    nodata: f64,
    turns: &[f32],
) -> Vec<f32> {
    let samples = samples.as_standard_layout();
    let pairs = samples.as_slice().expect("standard layout").par_iter().zip(turns);
    let known = |(sample, turns): (&T, &f32)| {
        let level = sample.level();
        if turns.is_nan() | !level.is_finite() | (level == nodata) {
            0.0
        } else {
            (level * scale + offset) as f32
        }
    };
    pairs.map(known).collect()
}
