//! The first band of a `.unw` file.

use ndarray::{Axis, concatenate};
use pellicle::{Error, Raster};
use pellicle_job::planes::magnitudes;
use pellicle_raster::{Source, Window};

/// The amplitude of `wrapped` and then `phase`, as SNAPHU writes them; `None` if it has none.
pub fn with_amplitude(wrapped: &Raster, phase: &Raster) -> Result<Option<Raster<'static>>, Error> {
    let (wrapped, radians) = (Source::lent(wrapped)?.join_quadrature(), Source::lent(phase)?);
    if radians.planes() > 1
        || !wrapped.dtype().is_complex() && !wrapped.metadata().has_amplitude_band()
    {
        return Ok(None);
    }
    let first = Window::whole(&[0], radians.size());
    let (mut amplitude, radians) = (magnitudes(&wrapped, &first)?, radians.values::<f32>(&first)?);
    if !amplitude.iter().any(|amplitude| amplitude.abs() > 0.0) {
        return Ok(None);
    }
    // Readers of this layout take an amplitude of 0 for masked.
    amplitude.zip_mut_with(&radians, |amplitude, radians| {
        *amplitude = if radians.is_nan() { 0.0 } else { *amplitude };
    });
    let bands = concatenate(Axis(0), &[amplitude.view(), radians.view()]).expect("of one size");
    Ok(Some(Raster::new(bands).with_metadata(phase.metadata.clone())))
}
