//! Netpbm's grey format.

use std::cmp::Ordering;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::str::FromStr;

use super::picture::{self, Depth};
use crate::atomic::Output;
use crate::error::Problem;
use crate::{Dtype, Raster, layout};

/// The counts are kept as they are, and not stretched to the header's maximum: a 12-bit camera writes 4095 there.
pub fn read(path: &Path) -> Result<Raster<'static>, Problem> {
    let mut input = BufReader::new(File::open(path)?);
    let mut header = input.by_ref().bytes();
    let is_text = match &[next_byte(&mut header)?, next_byte(&mut header)?] {
        b"P2" => true,
        b"P5" => false,
        [b'P', b'1'..=b'7'] => return Err(Problem::damaged("another Netpbm format")),
        _ => return Err(Problem::damaged("no PGM header")),
    };
    let width = next_number(&mut header)?;
    let height = next_number(&mut header)?;
    let dtype = match next_number(&mut header)? {
        1..=255 => Dtype::U8,
        256..=65535 => Dtype::U16,
        other => return Err(Problem::damaged(format!("a maximum of {other}"))),
    };
    let shape = [height, width, 1];
    let len = layout::checked_len(&shape[..2], dtype)?;

    let mut body = Vec::new();
    input.read_to_end(&mut body)?;
    match (is_text, dtype) {
        (true, Dtype::U8) => picture::from_pixels(shape, parse::<u8>(&body, len)?),
        (true, _) => picture::from_pixels(shape, parse::<u16>(&body, len)?),
        (false, Dtype::U8) => picture::from_pixels(shape, exactly(len, body)?),
        (false, _) => {
            picture::from_pixels(shape, picture::from_big_endian(exactly(2 * len, body)?))
        }
    }
}

pub fn write(output: &mut Output, raster: &Raster) -> Result<Dtype, Problem> {
    let (_, height, width) = picture::dimensions(raster.samples.shape(), 1)?;
    let samples = Depth::of(&raster.samples)?;
    let (maximum, bytes): (u16, Vec<u8>) = match &samples {
        Depth::Eight(image) => (u8::MAX.into(), image.iter().copied().collect()),
        Depth::Sixteen(image) => {
            (u16::MAX, image.iter().flat_map(|count| count.to_be_bytes()).collect())
        }
    };
    writeln!(output, "P5\n{width} {height} {maximum}")?;
    output.write_all(&bytes)?;
    Ok(samples.dtype())
}

fn next_byte(header: &mut impl Iterator<Item = io::Result<u8>>) -> Result<u8, Problem> {
    Ok(header.next().ok_or(Problem::Truncated)??)
}

/// Skips white space and comments, and also takes the one white space that ends the number.
fn next_number(header: &mut impl Iterator<Item = io::Result<u8>>) -> Result<usize, Problem> {
    let mut number: Option<u32> = None;
    loop {
        match next_byte(header)? {
            // A comment runs through the end of its line, and may stand within a number.
            b'#' => while !matches!(next_byte(header)?, b'\n' | b'\r') {},
            digit @ b'0'..=b'9' => {
                let tens = number.unwrap_or(0).checked_mul(10);
                let sum = tens.and_then(|tens| tens.checked_add((digit - b'0').into()));
                number =
                    Some(sum.ok_or_else(|| {
                        Problem::damaged("a number of over 32 bits in its header")
                    })?);
            }
            b'\t'..=b'\r' | b' ' => {
                if let Some(number) = number {
                    return Ok(number as usize);
                }
            }
            _ => return Err(Problem::damaged("no number where its header needs one")),
        }
    }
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
