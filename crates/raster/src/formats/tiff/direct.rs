//! A short way for a small window of whole-byte samples: from each block straight into the planes.
//!
//! `tiff-reader` would copy it three times more, and takes five times as long to undo the predictor.

use std::ops::Range;

use bytemuck::Pod;
use ndarray::ArrayViewMut3;
use tiff_reader::constants::Compression;
use tiff_reader::{ByteOrder, filters};

use super::page::{Page, WINDOW_BYTES};
use crate::error::Problem;

impl Page<'_> {
    /// Larger blocks need `tiff-reader`'s cache, and a larger window its threads.
    pub fn is_direct<T>(&self, window: usize) -> bool {
        use Compression::{Deflate, DeflateOld, Lzw, Zstd};
        let Self { directory, layout, blocks, .. } = self;
        let block = crate::layout::product(&[
            blocks.rows.min(layout.height),
            blocks.columns,
            blocks.bands,
            size_of::<T>(),
        ]);
        let is_small = block.is_some_and(|bytes| bytes <= WINDOW_BYTES / 2)
            && window * size_of::<T>() <= 4 * WINDOW_BYTES;
        let is_known = matches!(
            Compression::from_code(directory.compression()),
            Some(Compression::None | Deflate | DeflateOld | Lzw | Zstd)
        );
        window < layout.height * layout.width
            && (self.plain_offset.is_some() || is_small && is_known)
            && usize::from(layout.bits_per_sample) == 8 * size_of::<T>()
            && !super::complex::is_complex(layout)
            && (self.file.byte_order() == ByteOrder::BigEndian) == cfg!(target_endian = "big")
            && matches!(layout.predictor, 1 | 2)
            && directory.fill_order() == 1
            && !self.is_ycbcr()
    }

    /// As [`decode`](Self::decode), but it leaves absent blocks as they are.
    pub fn decode_directly<T: Pod>(
        &self,
        mut planes: ArrayViewMut3<T>,
        wanted: &[usize],
        (top, left): (usize, usize),
    ) -> Result<(), Problem> {
        let (Self { layout, blocks, .. }, (_, height, width)) = (self, planes.dim());
        let (rows, columns, pixel) =
            (top..top + height, left..left + width, blocks.bands * size_of::<T>());
        let planes = planes.as_slice_mut().expect("they are in standard layout");
        let mut done = 0;
        for group in wanted.chunk_by(|one, next| one / blocks.bands == next / blocks.bands) {
            let mut put = |row: usize, columns: &Range<usize>, bytes: &[u8]| {
                for (plane, band) in (done..).zip(group) {
                    let start = (plane * height + row - top) * width + columns.start - left;
                    pick(
                        bytes,
                        blocks.bands,
                        band % blocks.bands,
                        &mut planes[start..][..columns.len()],
                    );
                }
            };
            if self.plain_offset.is_some() {
                for row in rows.clone() {
                    put(row, &columns, &self.read_plain(group[0], (row, left), width)?);
                }
            } else {
                for (block_top, block_left, extent) in blocks.covering(layout, group[0], &rows) {
                    let across = left.max(block_left)..columns.end.min(block_left + blocks.columns);
                    let down = top.max(block_top)..rows.end.min(block_top + blocks.rows);
                    if across.is_empty() {
                        continue;
                    }
                    let mut bytes =
                        self.block(extent, blocks.rows.min(layout.height - block_top), pixel)?;
                    for (row, line) in down
                        .clone()
                        .zip(bytes.chunks_mut(blocks.columns * pixel).skip(down.start - block_top))
                    {
                        let line = &mut line[..(across.end - block_left) * pixel];
                        self.undo_predictor(line)?;
                        put(row, &across, &line[(across.start - block_left) * pixel..]);
                    }
                }
            }
            done += group.len();
        }
        Ok(())
    }

    /// Decompressed, with at least so many `rows`.
    fn block(&self, extent: &Range<u64>, rows: usize, pixel: usize) -> Result<Vec<u8>, Problem> {
        let (line, compression) = (self.blocks.columns * pixel, self.directory.compression());
        let mut bytes = self.file.source().read_exact_at(
            extent.start,
            (extent.end - extent.start).min(2 * WINDOW_BYTES as u64) as usize,
        )?;
        if compression != Compression::None.to_code() {
            bytes = filters::decompress(
                compression,
                &bytes,
                0,
                None,
                self.blocks.rows.saturating_mul(line).min(2 * WINDOW_BYTES),
            )?;
        }
        if bytes.len() < rows * line {
            Err(Problem::damaged("a strip or tile is too short"))
        } else {
            Ok(bytes)
        }
    }

    fn undo_predictor(&self, line: &mut [u8]) -> Result<(), Problem> {
        let (bits, bands) = (self.layout.bits_per_sample, self.blocks.bands as u16);
        match (self.layout.predictor, bits, bands) {
            (1, ..) => {}
            // As satellites have it. The sum stays in a register.
            (_, 16, 1) => {
                let mut sum = 0_u16;
                for sample in line.as_chunks_mut().0 {
                    sum = sum.wrapping_add(u16::from_ne_bytes(*sample));
                    *sample = sum.to_ne_bytes();
                }
            }
            (predictor, ..) => filters::fix_endianness_and_predict(
                line,
                bits,
                bands,
                self.file.byte_order(),
                predictor,
            )?,
        }
        Ok(())
    }
}

/// One of so many interleaved `bands`.
fn pick<T: Pod>(pixels: &[u8], bands: usize, band: usize, line: &mut [T]) {
    if bands == 1 {
        return bytemuck::cast_slice_mut(line).copy_from_slice(pixels);
    }
    for (sample, pixel) in line.iter_mut().zip(pixels.chunks_exact(bands * size_of::<T>())) {
        *sample = bytemuck::pod_read_unaligned(&pixel[band * size_of::<T>()..][..size_of::<T>()]);
    }
}
