//! One page: how its samples are stored, and the decoding of a part of one of its blocks.

use std::ops::Range;

use tiff_reader::ByteOrder;

use super::blocks::Blocks;
use super::codec::{self, Codec, Shape};
use super::directory::{Directory, File};
use super::pixels::{NO_PREDICTOR, Pixels};
use super::ycbcr::YCbCr;
use super::{REMEDY, tag};
use crate::error::Problem;
use crate::layout;

/// The values of the PhotometricInterpretation tag that matter here.
pub const WHITE_IS_ZERO: u64 = 0;
pub const RGB: u64 = 2;
pub const YCBCR: u64 = 6;

pub struct Page {
    pub pixels: Pixels,
    pub blocks: Blocks,
    pub photometric: Option<u64>,
    /// The bytes of the samples, if they are uncompressed and lie end to end.
    pub contiguous: Option<Range<u64>>,
    codec: Codec,
    predictor: u16,
    has_reversed_bits: bool,
    ycbcr: Option<Box<YCbCr>>,
}

/// Decoded pixels of a block, with their bands interleaved.
pub struct Decoded {
    bytes: Vec<u8>,
    /// Where the first row starts in `bytes`.
    start: usize,
    /// The row and the column of the block that it starts with.
    origin: (usize, usize),
    columns: usize,
}

impl Decoded {
    /// The pixels from a row and a column of the block on.
    pub fn at(&self, row: usize, column: usize, pixel_bytes: usize) -> &[u8] {
        let pixel = (row - self.origin.0) * self.columns + column - self.origin.1;
        &self.bytes[self.start + pixel * pixel_bytes..]
    }
}

impl Page {
    /// Checks that the blocks cover the image and lie within the file.
    pub fn read(file: &File, directory: &Directory, is_lsm: bool) -> Result<Self, Problem> {
        let pixels = Pixels::read(file, directory)?;
        let photometric = directory.integer(file, tag::PHOTOMETRIC).unwrap_or(None);
        let is_ycbcr = photometric == Some(YCBCR) && pixels.bands >= 3;
        let codec = Codec::read(file, directory, is_ycbcr)?;
        let is_jpeg = matches!(codec, Codec::Jpeg { .. });
        if matches!(codec, Codec::Lerc(_))
            && file.byte_order() == ByteOrder::BigEndian
            && pixels.dtype.is_float()
        {
            // Writers disagree on the order of their bytes.
            return Err(Problem::unsupported("big-endian floats in LERC", REMEDY));
        }
        let ycbcr = if is_ycbcr && !(is_jpeg && pixels.block_bands() == 3) {
            Some(Box::new(YCbCr::read(file, directory, &pixels)?))
        } else {
            None
        };
        let predictor = directory.integer(file, tag::PREDICTOR)?.filter(|_| codec.is_stream());
        let predictor = pixels.check_predictor(predictor.unwrap_or(1))?;
        if predictor != NO_PREDICTOR && ycbcr.as_ref().is_some_and(|ycbcr| ycbcr.is_subsampled()) {
            return Err(Problem::unsupported("subsampled YCbCr pages with a predictor", REMEDY));
        }
        let mut page = Self {
            pixels,
            blocks: Blocks::read(file, directory, &pixels)?,
            photometric,
            contiguous: None,
            codec,
            predictor,
            has_reversed_bits: directory.integer(file, tag::FILL_ORDER)? == Some(2) && !is_jpeg,
            ycbcr,
        };
        page.fit_blocks(file, directory, is_lsm)?;
        Ok(page)
    }

    fn fit_blocks(
        &mut self,
        file: &File,
        directory: &Directory,
        is_lsm: bool,
    ) -> Result<(), Problem> {
        if self.is_plain() {
            self.blocks.fit_uncompressed(file, directory, &self.pixels)?;
            self.contiguous = self.blocks.join_strips(self.pixels.height);
            return Ok(());
        }
        let Blocks { rows, columns, .. } = self.blocks;
        layout::checked_len(&[self.pixels.block_bands(), rows, columns], self.pixels.dtype)?;
        // Only decoding tells a count that is too high from a file that was cut short.
        match self.blocks.fit_compressed(file, is_lsm)? {
            Some(cut) if !self.codec.is_stream() || self.decode_all(file, cut).is_err() => {
                Err(Problem::Truncated)
            }
            _ => Ok(()),
        }
    }

    /// Whether any row can be read without the rest of its block.
    pub fn is_plain(&self) -> bool {
        self.codec == Codec::None && self.ycbcr.is_none()
    }

    /// The bytes of a whole block, once it is decoded.
    pub fn block_bytes(&self) -> usize {
        let rows = self.blocks.rows.min(self.pixels.height);
        rows.saturating_mul(self.blocks.columns * self.pixels.pixel_bytes())
    }

    /// The bands, rows and columns that are decoded together.
    pub fn unit(&self) -> [usize; 3] {
        let bands = self.pixels.block_bands();
        if self.is_plain() && !self.blocks.is_tiled {
            [bands, 1, 1]
        } else {
            [bands, self.blocks.rows, self.blocks.columns]
        }
    }

    /// Some rows and columns of a block of a [plain](Self::is_plain) page, which starts at `offset`.
    pub fn read_plain(
        &self,
        file: &File,
        offset: u64,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<Decoded, Problem> {
        let Self { pixels, blocks, .. } = self;
        let row_bytes = pixels.stored_row_bytes(blocks.columns) as u64;
        let start_of = |row: usize| offset + row as u64 * row_bytes;
        // One read is cheaper than many, unless it brings in much that is not wanted.
        let is_narrow = row_bytes - pixels.stored_row_bytes(columns.len()) as u64 > 4096;
        let columns = if is_narrow && !pixels.is_packed() { columns } else { 0..blocks.columns };
        let mut bytes = if columns.len() == blocks.columns {
            file.read(start_of(rows.start), rows.len() as u64 * row_bytes)?
        } else {
            let [skipped, len] = [columns.start, columns.len()].map(|n| pixels.stored_row_bytes(n));
            let mut bytes = Vec::with_capacity(rows.len() * len);
            for row in rows.clone() {
                bytes.extend(file.read(start_of(row) + skipped as u64, len as u64)?);
            }
            bytes
        };
        self.order_bits(&mut bytes);
        let decoded = Decoded {
            bytes,
            start: 0,
            origin: (rows.start, columns.start),
            columns: columns.len(),
        };
        self.restore(file, decoded, columns.len())
    }

    pub fn decode_all(&self, file: &File, block: usize) -> Result<Decoded, Problem> {
        let rows = self.blocks.rows_of(block, self.pixels.height);
        self.decode(file, block, 0..rows, self.blocks.columns)
    }

    /// Some rows of a block, of which only the first `used_columns` need be right.
    pub fn decode(
        &self,
        file: &File,
        block: usize,
        rows: Range<usize>,
        used_columns: usize,
    ) -> Result<Decoded, Problem> {
        let Self { pixels, blocks, .. } = self;
        let (columns, stored_rows) = (blocks.columns, blocks.rows_of(block, pixels.height));
        // A page's only strip may have been written with all the rows that its tag allows.
        let max_rows =
            if blocks.is_tiled || blocks.down > 1 { blocks.rows } else { blocks.rows + 256 };
        let shape = Shape { pixels, columns, rows: stored_rows, max_rows };
        let row_bytes = pixels.stored_row_bytes(columns);

        let extent = &blocks.extents[block];
        let max_len = codec::max_stored_len(blocks.rows * row_bytes) as u64;
        let mut stored = file.read(extent.start, max_len.min(extent.end - extent.start))?;
        self.order_bits(&mut stored);
        let len = match &self.ycbcr {
            Some(ycbcr) => ycbcr.stored_len(stored_rows, columns),
            None => stored_rows * row_bytes,
        };
        let mut bytes = self.codec.decompress(file, stored, shape, len)?;
        if let Some(ycbcr) = &self.ycbcr {
            if self.predictor != NO_PREDICTOR {
                for row in bytes.chunks_exact_mut(row_bytes) {
                    pixels.restore(row, columns, file.byte_order(), self.predictor)?;
                }
            }
            let bytes = ycbcr.to_rgb(&bytes, stored_rows, columns);
            return Ok(Decoded { bytes, start: 0, origin: (0, 0), columns });
        }
        bytes.truncate(rows.end * row_bytes);
        let decoded =
            Decoded { bytes, start: rows.start * row_bytes, origin: (rows.start, 0), columns };
        self.restore(file, decoded, used_columns)
    }

    fn order_bits(&self, stored: &mut [u8]) {
        if self.has_reversed_bits {
            stored.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
    }

    /// Turns stored rows into samples.
    fn restore(
        &self,
        file: &File,
        mut rows: Decoded,
        used_columns: usize,
    ) -> Result<Decoded, Problem> {
        let stored = &mut rows.bytes[rows.start..];
        // The other codecs give numbers, which have this machine's byte order already.
        if self.codec.is_stream() || self.codec == Codec::None {
            for row in stored.chunks_exact_mut(self.pixels.stored_row_bytes(rows.columns)) {
                self.pixels.restore(row, used_columns, file.byte_order(), self.predictor)?;
            }
        }
        Ok(match self.pixels.widen(stored, rows.columns) {
            Some(bytes) => Decoded { bytes, start: 0, ..rows },
            None => rows,
        })
    }
}
