//! JPEG, through `zune-jpeg` itself, because `image` runs it leniently and so fills in damage.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::picture;
use crate::error::Problem;
use crate::{Dtype, Raster, layout};

/// Each 8 x 8 block of the finest channel takes at least one bit.
const MAX_PIXELS_PER_BYTE: u64 = 8 * 8 * 8;

pub fn read(path: &Path) -> Result<Raster<'static>, Problem> {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(BufReader::new(File::open(path)?), options);
    decoder.decode_headers().map_err(Problem::damaged)?;
    let info = decoder.info().expect("the headers are decoded");
    let colour = if info.components == 1 { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(colour));

    let shape = [info.height.into(), info.width.into(), colour.num_components()];
    layout::checked_len(&shape, Dtype::U8)?;
    if (shape[0] * shape[1]) as u64 / MAX_PIXELS_PER_BYTE > path.metadata()?.len() {
        return Err(Problem::Truncated);
    }
    let pixels = decoder.decode().map_err(Problem::damaged)?;
    drop(decoder);
    picture::from_pixels(shape, pixels)
}
