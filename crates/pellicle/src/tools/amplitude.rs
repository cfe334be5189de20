//! The first band of a `.unw` file.

use ndarray::{Axis, stack};

use crate::{Dtype, Raster, Samples};

/// The amplitude of `wrapped` and then `phase`, as SNAPHU writes them; `None` if it has none.
pub fn with_amplitude(wrapped: &Raster, phase: &Raster) -> Option<Raster<'static>> {
    let mut amplitude = match &wrapped.samples {
        Samples::Complex64(image) if image.ndim() == 2 => image.mapv(|sample| sample.norm()),
        Samples::Complex128(image) if image.ndim() == 2 => {
            image.mapv(|sample| sample.norm() as f32)
        }
        Samples::F32(bands) if wrapped.metadata.has_amplitude_band() => {
            bands.index_axis(Axis(0), 0).to_owned()
        }
        _ => return None,
    };
    let radians = ndarray::ArrayD::<f32>::try_from(phase.samples.convert(Dtype::F32).ok()?).ok()?;
    // Readers of this layout take an amplitude of 0 for masked.
    amplitude.zip_mut_with(&radians, |amplitude, radians| {
        *amplitude = if radians.is_nan() { 0.0 } else { *amplitude };
    });
    let bands = stack(Axis(0), &[amplitude.view(), radians.view()]).ok()?;
    Some(Raster::new(bands).with_metadata(phase.metadata.clone()))
}
