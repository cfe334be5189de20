//! The values of an image, in a type that keeps the sums of integers exact.

use std::borrow::Cow;

use pellicle_job::planes::Stack;
use pellicle_raster::{Source, Window};

use super::not_real;
use crate::{Dtype, Error, Raster, Samples};

pub struct Input<'a> {
    pub samples: Cow<'a, Samples<'a>>,
    /// The pixels that are nodata or masked, and count as 0.
    pub missing: usize,
}

impl<'a> Input<'a> {
    /// Borrows the samples if they need no conversion. Alpha is a plane like the others, so that the inverse recovers
    /// the whole picture.
    pub fn of(raster: &'a Raster<'a>) -> Result<Self, Error> {
        let stack = Stack::of(raster.samples.shape())?;
        let source = Source::lent(raster)?.without_alpha();
        let dtype = source.dtype();
        if dtype.is_complex() {
            return Err(not_real(dtype));
        }
        let planes: Vec<usize> = (0..source.planes()).collect();
        let has_nodata =
            planes.iter().any(|&plane| source.nodata(plane).is_some_and(|value| value != 0.0));
        if !has_nodata && !source.has_mask() && !source.has_scaling() {
            return Ok(Self { samples: Cow::Borrowed(&raster.samples), missing: 0 });
        }

        // No result has narrower samples than this.
        stack.resized(stack.size, size_of::<u32>())?;
        let mut values = source.values::<f64>(&Window::whole(&planes, stack.size))?.into_owned();
        let missing = values.iter().filter(|value| value.is_nan()).count();
        values.mapv_inplace(|value| if value.is_nan() { 0.0 } else { value });
        let is_whole = !dtype.is_float() && values.iter().all(|value| value.fract() == 0.0);
        let values = Samples::from(values.into_shape_with_order(source.shape()).expect("as many"));
        let samples = match (is_whole, source.has_scaling()) {
            (false, _) => values,
            (true, false) => values.convert(dtype)?,
            (true, true) => values.convert(Dtype::I32).unwrap_or(values),
        };
        Ok(Self { samples: Cow::Owned(samples), missing })
    }

    pub fn note(&self, what: &str) -> Option<String> {
        (self.missing > 0).then(|| {
            format!("{} pixels of the {what} are nodata or masked, and count as 0", self.missing)
        })
    }
}
