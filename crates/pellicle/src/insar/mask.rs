//! The mask, which may be on the grid of the result or of the reference.

use ndarray::{Array2, Zip};
use pellicle_runtime::{message, require_memory};

use super::Image;
use crate::unwrap::Layer;
use crate::{Error, Metadata, Raster};

type Shape = (usize, usize);

/// Returns `None` if `mask` already fits the result's grid. Otherwise the mask is reduced from the reference's grid,
/// and a multilooked pixel is masked if any of its pixels is.
pub fn after_looks(
    mask: &Raster,
    reference: &Image,
    looks: Shape,
    (shape, metadata): (Shape, &Metadata),
) -> Result<Option<Raster<'static>>, Error> {
    let pixel = Array2::<u8>::zeros((1, 1));
    let grid = |shape: Shape, metadata: Metadata| {
        Raster::new(pixel.broadcast(shape).expect("one pixel stretches to any shape"))
            .with_metadata(metadata)
    };
    let result = grid(shape, metadata.clone());
    let Err(refusal) = Layer::of(&result)?.beside(mask, "mask") else { return Ok(None) };
    let input = grid(reference.shape, reference.metadata.for_one_band());
    let layer = Layer::of(&input).and_then(|input| input.beside(mask, "mask")).map_err(|_| {
        Error::input(message!("after the looks, ", refusal, " (the reference's grid does too)"))
    })?;

    require_memory(size_of::<f32>() * reference.shape.0 * reference.shape.1)?;
    let mut marks = Array2::<f32>::zeros(reference.shape);
    layer.mask(0, marks.as_slice_mut().expect("standard layout"))?;
    let is_kept = Zip::from(marks.exact_chunks(looks))
        .map_collect(|look| u8::from(look.iter().all(|mark| !mark.is_nan())));
    Ok(Some(Raster::new(is_kept.as_standard_layout().into_owned())))
}
