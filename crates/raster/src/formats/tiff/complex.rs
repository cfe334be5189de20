//! Reads complex samples, which `tiff-reader` refuses. Its codecs still do the decoding.

use std::ops::Range;

use bytemuck::Pod;
use num_complex::Complex;
use num_traits::AsPrimitive;
use tiff_reader::{ByteOrder, Ifd, RasterLayout, TiffError, filters};

use super::WAY_OUT;
use super::page::Page;
use crate::error::Problem;

/// The values of the SampleFormat tag for complex samples.
pub const INTEGERS: u16 = 5;
pub const FLOATS: u16 = 6;

const NO_PREDICTOR: u16 = 1;
const DIFFERENCES: u16 = 2;

/// [`Ifd::raster_layout`] for any page. A complex number counts as one sample.
pub fn layout_of(directory: &Ifd) -> Result<RasterLayout, Problem> {
    // By the time of this error, the size has been checked and the bands are known to be alike.
    let sample_format = match directory.raster_layout() {
        Err(TiffError::UnsupportedSampleFormat(format @ (INTEGERS | FLOATS))) => format,
        other => return Ok(other?),
    };
    let bits = directory.bits_per_sample()?.first().copied().unwrap_or(1);
    if !matches!((sample_format, bits), (INTEGERS, 32 | 64) | (FLOATS, 64 | 128)) {
        return Err(TiffError::UnsupportedBitsPerSample(bits).into());
    }
    let (predictor, planar) = (directory.predictor(), directory.planar_configuration());
    if !matches!((predictor, bits), (NO_PREDICTOR, _) | (DIFFERENCES, 32 | 64)) {
        let what = format!("{bits}-bit complex samples with predictor {predictor}");
        return Err(Problem::unsupported(what, WAY_OUT));
    }
    if !matches!(planar, 1 | 2) || directory.fill_order() != 1 {
        return Err(Problem::unsupported("complex samples in this order", WAY_OUT));
    }
    Ok(RasterLayout {
        width: directory.width() as usize,
        height: directory.height() as usize,
        samples_per_pixel: directory.samples_per_pixel().into(),
        bits_per_sample: bits,
        bytes_per_sample: usize::from(bits / 8),
        sample_format,
        planar_configuration: planar,
        predictor,
    })
}

pub fn is_complex(layout: &RasterLayout) -> bool {
    matches!(layout.sample_format, INTEGERS | FLOATS)
}

/// The size of the numbers that the byte order applies to.
pub fn part_bytes(layout: &RasterLayout) -> usize {
    layout.bytes_per_sample / if is_complex(layout) { 2 } else { 1 }
}

/// The interleaved samples in a window of the blocks that hold `band`.
pub fn read_window(
    Page { file, directory, layout, blocks, .. }: &Page,
    band: usize,
    rows: &Range<usize>,
    columns: &Range<usize>,
) -> Result<Vec<u8>, Problem> {
    let pixel = blocks.bands * layout.bytes_per_sample;
    let (line, block_line) = (columns.len() * pixel, blocks.columns * pixel);
    let limit = blocks.rows.saturating_mul(block_line).min(crate::layout::max_bytes());
    let mut window = vec![0; rows.len() * line];
    for (index, (top, left, extent)) in blocks.covering(layout, band, rows).enumerate() {
        let across = columns.start.max(left)..columns.end.min(left + blocks.columns);
        if across.is_empty() {
            continue;
        }
        let stored =
            file.source().read_exact_at(extent.start, (extent.end - extent.start) as usize)?;
        let mut block = filters::decompress(directory.compression(), &stored, index, None, limit)?;
        if block.len() / block_line < blocks.rows.min(layout.height - top) {
            return Err(Problem::damaged("a strip or tile is too short"));
        }
        let lines = (top..top + blocks.rows).zip(block.chunks_exact_mut(block_line));
        for (row, bytes) in lines.filter(|(row, _)| rows.contains(row)) {
            restore(bytes, layout, blocks.bands, file.byte_order())?;
            let start = (row - rows.start) * line + (across.start - columns.start) * pixel;
            window[start..][..across.len() * pixel].copy_from_slice(
                &bytes[(across.start - left) * pixel..(across.end - left) * pixel],
            );
        }
    }
    Ok(window)
}

/// Undoes the byte order and the predictor of one row.
fn restore(
    row: &mut [u8],
    layout: &RasterLayout,
    bands: usize,
    order: ByteOrder,
) -> Result<(), TiffError> {
    // libtiff swaps the two parts separately, but its predictor takes a sample as one integer.
    let bits = layout.bits_per_sample / if layout.predictor == DIFFERENCES { 1 } else { 2 };
    filters::fix_endianness_and_predict(row, bits, bands as u16, order, layout.predictor)
}

pub fn from_integers<T: Pod + AsPrimitive<f32>>(bytes: &[u8]) -> Vec<Complex<f32>> {
    let pairs: Vec<[T; 2]> = bytemuck::pod_collect_to_vec(bytes);
    pairs.into_iter().map(|[re, im]| Complex::new(re.as_(), im.as_())).collect()
}
