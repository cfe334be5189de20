//! PNG, through `png` itself, because `image` stretches grey of under 8 bits to 0..=255.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use png::{BitDepth, ColorType, Compression, Decoder, Encoder, Transformations};

use super::picture::{self, Depth};
use crate::atomic::Output;
use crate::error::Problem;
use crate::{Dtype, Raster, layout};

/// Deflate spends at least two bits on a run of at most 258 bytes.
const MAX_DEFLATE_RATIO: u64 = 1032;

pub fn read(path: &Path) -> Result<Raster<'static>, Problem> {
    let mut decoder = Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    if decoder.read_header_info().map_err(Problem::damaged)?.color_type == ColorType::Indexed {
        decoder.set_transformations(Transformations::EXPAND);
    }
    let mut reader = decoder.read_info().map_err(Problem::damaged)?;
    let info = reader.info();
    if info.animation_control.is_some() {
        return Err(Problem::unsupported("animated PNG files", "save the frames as a TIFF stack"));
    }

    let (colour, depth) = reader.output_color_type();
    let shape = [info.height as usize, info.width as usize, colour.samples()];
    let dtype = if depth == BitDepth::Sixteen { Dtype::U16 } else { Dtype::U8 };
    layout::checked_len(&shape, dtype)?;
    if info.raw_bytes() as u64 / MAX_DEFLATE_RATIO > path.metadata()?.len() {
        return Err(Problem::Truncated);
    }

    let mut bytes = vec![0; reader.output_buffer_size().expect("read_info has checked the size")];
    reader.next_frame(&mut bytes).map_err(Problem::damaged)?;
    reader.finish().map_err(Problem::damaged)?;
    match depth {
        BitDepth::Sixteen => picture::from_pixels(shape, picture::from_big_endian(bytes)),
        BitDepth::Eight => picture::from_pixels(shape, bytes),
        _ => picture::from_pixels(shape, unpack(&bytes, depth as usize, shape[1])),
    }
}

pub fn write(output: &mut Output, raster: &Raster) -> Result<Dtype, Problem> {
    const COLOURS: [ColorType; 4] =
        [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba];
    let (channels, rows, columns) = picture::dimensions(raster.samples.shape(), COLOURS.len())?;
    let samples = Depth::of(&raster.samples)?;
    let (depth, bytes) = match &samples {
        Depth::Eight(image) => {
            (BitDepth::Eight, layout::interleave(layout::as_planes(image.view())))
        }
        Depth::Sixteen(image) => {
            let pixels = layout::interleave(layout::as_planes(image.view()));
            let pairs: Vec<_> = pixels.into_iter().map(u16::to_be_bytes).collect();
            (BitDepth::Sixteen, pairs.into_flattened())
        }
    };
    let mut encoder = Encoder::new(output, columns, rows);
    encoder.set_color(COLOURS[channels - 1]);
    encoder.set_depth(depth);
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header().map_err(Problem::output)?;
    writer.write_image_data(&bytes).map_err(Problem::output)?;
    writer.finish().map_err(Problem::output)?;
    Ok(samples.dtype())
}

/// Gives each sample of 1, 2 or 4 bits a byte. A row starts on a byte, at its highest bit.
fn unpack(packed: &[u8], bits: usize, columns: usize) -> Vec<u8> {
    let mask = (1 << bits) - 1;
    packed
        .chunks((columns * bits).div_ceil(8))
        .flat_map(|row| {
            (0..columns * bits)
                .step_by(bits)
                .map(move |bit| (row[bit / 8] >> (8 - bits - bit % 8)) & mask)
        })
        .collect()
}
