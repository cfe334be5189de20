//! Netpbm's grey format.

use std::cmp::Ordering;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::str::FromStr;

use image::ExtendedColorType;
use image::codecs::pnm::{GraymapHeader, PnmDecoder, PnmEncoder, SampleEncoding};

use super::picture::{self, Depth};
use crate::atomic::Output;
use crate::error::Problem;
use crate::{Dtype, Raster, layout};

/// `image` reads the header only: it would stretch the counts of a 12-bit camera to 16 bits.
pub fn read(path: &Path) -> Result<Raster<'static>, Problem> {
    let decoder = PnmDecoder::new(BufReader::new(File::open(path)?)).map_err(Problem::damaged)?;
    let (mut input, header) = decoder.into_inner();
    let header = header.as_graymap().ok_or_else(|| Problem::damaged("another Netpbm format"))?;
    let shape = [header.height as usize, header.width as usize, 1];
    let dtype = if header.maxwhite > 255 { Dtype::U16 } else { Dtype::U8 };
    let len = layout::checked_len(&shape[..2], dtype)?;

    let mut body = Vec::new();
    input.read_to_end(&mut body)?;
    match (header.encoding, dtype) {
        (SampleEncoding::Ascii, Dtype::U8) => picture::from_pixels(shape, parse::<u8>(&body, len)?),
        (SampleEncoding::Ascii, _) => picture::from_pixels(shape, parse::<u16>(&body, len)?),
        (SampleEncoding::Binary, Dtype::U8) => picture::from_pixels(shape, exactly(len, body)?),
        (SampleEncoding::Binary, _) => {
            picture::from_pixels(shape, picture::from_big_endian(exactly(2 * len, body)?))
        }
    }
}

pub fn write(output: &mut Output, raster: &Raster) -> Result<Dtype, Problem> {
    let (_, height, width) = picture::dimensions(raster.samples.shape(), 1)?;
    let encoder = |maxwhite| {
        let header = GraymapHeader { encoding: SampleEncoding::Binary, height, width, maxwhite };
        PnmEncoder::new(output).with_header(header.into())
    };
    let samples = Depth::of(&raster.samples)?;
    match &samples {
        Depth::Eight(image) => {
            let pixels = layout::interleave(layout::as_planes(image.view()));
            encoder(255).encode(&pixels[..], width, height, ExtendedColorType::L8)
        }
        Depth::Sixteen(image) => {
            let pixels = layout::interleave(layout::as_planes(image.view()));
            encoder(65535).encode(&pixels[..], width, height, ExtendedColorType::L16)
        }
    }
    .map_err(Problem::output)?;
    Ok(samples.dtype())
}

fn parse<T: FromStr<Err: Display>>(body: &[u8], len: usize) -> Result<Vec<T>, Problem> {
    let words = str::from_utf8(body).map_err(Problem::damaged)?.split_ascii_whitespace();
    let values: Result<_, _> = words.map(str::parse).collect();
    exactly(len, values.map_err(Problem::damaged)?)
}

fn exactly<T>(len: usize, values: Vec<T>) -> Result<Vec<T>, Problem> {
    match values.len().cmp(&len) {
        Ordering::Less => Err(Problem::Truncated),
        Ordering::Equal => Ok(values),
        Ordering::Greater => Err(Problem::damaged("more data follows the image")),
    }
}
