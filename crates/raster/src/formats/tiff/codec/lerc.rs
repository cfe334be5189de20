//! Esri's LERC. A block is one blob with all bands, or a blob for each, and each has a mask.

use lerc_core::PixelData;

use super::{Shape, wrong_shape};
use crate::Dtype;
use crate::error::Problem;

/// As in libtiff, a masked float is NaN, and the mask of bytes may stand for their alpha band.
pub fn decode(mut stored: &[u8], shape: Shape) -> Result<Vec<u8>, Problem> {
    let failed = |error| Problem::damaged(format!("LERC: {error}"));
    let (dtype, bands) = (shape.pixels.dtype, shape.pixels.block_bands());
    let (size, pixel_bytes) = (dtype.bytes(), shape.pixels.pixel_bytes());

    // The headers are checked before anything of their size is allocated.
    let whole = stored;
    let mut stored_bands = 0;
    while stored_bands < bands && stored.starts_with(b"Lerc2 ") {
        let info = lerc_reader::inspect_first(stored).map_err(failed)?;
        shape.check(info.width as usize, info.height as usize)?;
        stored = stored.get(info.blob_size..).ok_or_else(wrong_shape)?;
        stored_bands += info.depth.max(1) as usize;
    }
    let mask_is_alpha = dtype == Dtype::U8 && bands > 1 && stored_bands == bands - 1;
    if stored_bands != bands && !mask_is_alpha || shape.pixels.bits != 8 * size {
        return Err(wrong_shape());
    }
    let set = lerc_reader::decode_band_set(&whole[..whole.len() - stored.len()]).map_err(failed)?;

    let depth = set.info().depth().max(1) as usize;
    let nan = match dtype {
        Dtype::F32 => f32::NAN.to_ne_bytes().repeat(depth),
        Dtype::F64 => f64::NAN.to_ne_bytes().repeat(depth),
        _ => vec![0; depth * size],
    };
    let mut bytes = vec![0; shape.rows * shape.columns * pixel_bytes];
    for (blob, (values, mask)) in set.bands().iter().zip(set.band_masks()).enumerate() {
        let values = bytes_of(values, dtype).ok_or_else(wrong_shape)?.chunks_exact(depth * size);
        for (index, (pixel, values)) in bytes.chunks_exact_mut(pixel_bytes).zip(values).enumerate()
        {
            let is_valid = mask.as_ref().is_none_or(|mask| mask.get(index) != Some(&0));
            let own = pixel.chunks_exact_mut(depth * size).nth(blob).ok_or_else(wrong_shape)?;
            own.copy_from_slice(if is_valid { values } else { &nan });
            if mask_is_alpha {
                pixel[bands - 1] = if is_valid { u8::MAX } else { 0 };
            }
        }
    }
    Ok(bytes)
}

fn bytes_of(values: &PixelData, dtype: Dtype) -> Option<&[u8]> {
    use bytemuck::cast_slice;
    Some(match (values, dtype) {
        (PixelData::U8(values), Dtype::U8) => values,
        (PixelData::I8(values), Dtype::I8) => cast_slice(values),
        (PixelData::U16(values), Dtype::U16) => cast_slice(values),
        (PixelData::I16(values), Dtype::I16) => cast_slice(values),
        (PixelData::U32(values), Dtype::U32) => cast_slice(values),
        (PixelData::I32(values), Dtype::I32) => cast_slice(values),
        (PixelData::F32(values), Dtype::F32) => cast_slice(values),
        (PixelData::F64(values), Dtype::F64) => cast_slice(values),
        _ => return None,
    })
}
