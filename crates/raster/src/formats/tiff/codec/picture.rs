//! Compressions of pictures: JPEG, WebP, and CCITT's Group 4 for black and white.

use std::convert::Infallible;
use std::io::{Cursor, Read};

use fax::Color;
use fax::decoder::{DecodeStatus, Group4Decoder, pels};
use jpeg_decoder::ColorTransform;

use super::{Shape, wrong_shape};
use crate::error::Problem;

const START_OF_IMAGE: &[u8] = &[0xff, 0xd8];
const END_OF_IMAGE: &[u8] = &[0xff, 0xd9];

/// `tables` is a JPEG with no image, or empty. YCbCr becomes RGB.
pub fn jpeg(
    tables: &[u8],
    stored: &[u8],
    shape: Shape,
    is_ycbcr: bool,
) -> Result<Vec<u8>, Problem> {
    let failed = |error| Problem::damaged(format!("JPEG: {error}"));
    let head = tables.strip_suffix(END_OF_IMAGE).unwrap_or(START_OF_IMAGE);
    let body = stored.strip_prefix(START_OF_IMAGE).unwrap_or(stored);
    let mut decoder = jpeg_decoder::Decoder::new(head.chain(body).chain(END_OF_IMAGE));
    let bands = shape.pixels.block_bands();
    // The page says what the colours are, whatever the stream's own markers suggest.
    match bands {
        3 if is_ycbcr => decoder.set_color_transform(ColorTransform::YCbCr),
        3 => decoder.set_color_transform(ColorTransform::RGB),
        4 => decoder.set_color_transform(ColorTransform::CMYK),
        _ => {}
    }
    decoder.read_info().map_err(failed)?;
    let info = decoder.info().ok_or_else(wrong_shape)?;
    shape.check(info.width.into(), info.height.into())?;
    if 8 * info.pixel_format.pixel_bytes() != bands * shape.pixels.bits {
        return Err(wrong_shape());
    }
    let mut bytes = decoder.decode().map_err(failed)?;
    if bands == 4 {
        // The decoder inverts them, as Photoshop's CMYK needs.
        bytes.iter_mut().for_each(|byte| *byte = !*byte);
    }
    Ok(bytes)
}

pub fn webp(stored: &[u8], shape: Shape) -> Result<Vec<u8>, Problem> {
    let failed = |error| Problem::damaged(format!("WebP: {error}"));
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(stored)).map_err(failed)?;
    let (columns, rows) = decoder.dimensions();
    shape.check(columns as usize, rows as usize)?;
    let bands = shape.pixels.block_bands();
    if !matches!(bands, 3 | 4) || shape.pixels.bits != 8 || decoder.is_animated() {
        return Err(wrong_shape());
    }
    let mut bytes = vec![0; decoder.output_buffer_size().ok_or_else(wrong_shape)?];
    decoder.read_image(&mut bytes).map_err(failed)?;
    // The encoder leaves out the alpha of a block that is opaque.
    Ok(match (decoder.has_alpha(), bands) {
        (false, 4) => bytes.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect(),
        (true, 3) => bytes.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect(),
        _ => bytes,
    })
}

pub fn group4(stored: &[u8], shape: Shape) -> Result<Vec<u8>, Problem> {
    if shape.pixels.bits * shape.pixels.block_bands() != 1 {
        return Err(wrong_shape());
    }
    let width = shape.columns as u32;
    let input = stored.iter().map(|&byte| Ok::<_, Infallible>(byte));
    let Ok(mut decoder) = Group4Decoder::new(input, width);
    let mut bytes = vec![0; shape.rows * shape.row_bytes()];
    for row in bytes.chunks_exact_mut(shape.row_bytes()) {
        if !matches!(decoder.advance(), Ok(DecodeStatus::Incomplete)) {
            return Err(Problem::damaged("Group 4: a row cannot be decoded"));
        }
        for (column, colour) in pels(decoder.transition(), width).enumerate() {
            row[column / 8] |= u8::from(colour == Color::Black) << (7 - column % 8);
        }
    }
    Ok(bytes)
}
