//! Makes a compressed or a cloud-optimised file from a finished uncompressed one, on all threads.
//!
//! The directories come first, and then the blocks, the smallest overview's first.

use std::io::{Seek, Write};
use std::path::Path;
use std::sync::Arc;

use pellicle_runtime::choice;
use rayon::prelude::*;
use tiff_reader::{Tag, TagValue};
use tiff_writer::{ImageBuilder, encoder};

use super::container::{ORDER, Page};
use super::decoding::Decoder;
use super::directory::File;
use super::pyramid::{Level, Pyramid};
use super::read::read_pages;
use super::tag;
use crate::atomic::Output;
use crate::error::Problem;
use crate::{Dtype, Member, Window, layout, with_samples};

/// For integers and for floats. On predicted samples, the higher levels are much slower and hardly smaller.
const DEFLATE_LEVELS: [i32; 2] = [2, 1];
const ZSTD_LEVEL: i32 = 3;
/// What is compressed before any of it is written, unless the threads need more.
const BATCH_BYTES: usize = 8 << 20;
/// By this text after the header GDAL knows a cloud-optimised file, and that each block lies between its length and a
/// copy of its last four bytes. See "Header ghost area" in the manual of its COG driver.
const STRUCTURE: &str = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n\
                         BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";

choice! {
    /// How the samples of a TIFF are compressed. None loses anything.
    Compression {
        /// Every reader has it.
        Deflate = "deflate",
        /// It is faster, and needs GDAL 2.3 or later.
        Zstd = "zstd",
        /// The samples are stored as they are.
        None = "none",
    }
}

pub struct Packing {
    pub compression: Compression,
    /// The first page, and any other.
    pub first: ImageBuilder,
    pub other: ImageBuilder,
    /// The rows, the columns and the bands of a strip or a tile.
    pub block: (usize, usize),
    pub bands: usize,
    pub is_tiled: bool,
    /// Makes it cloud-optimised.
    pub pyramid: Option<Pyramid>,
}

/// The planes of one directory.
struct Image<'a> {
    level: &'a Level<'a>,
    planes: Vec<usize>,
    page: Page,
    is_overview: bool,
}

impl Packing {
    /// `plain` is the uncompressed file, and `folder` has room for the overviews.
    pub fn pack(&self, plain: Member, folder: &Path, output: &mut Output) -> Result<(), Problem> {
        let (bytes, file) = (plain.len(), Arc::new(File::of(plain)?));
        let directories = file.chain()?.directories;
        let pages = read_pages(&file, &directories, &Vec::from_iter(0..directories.len()))?;
        let (pixels, count) = (pages[0].pixels, pages.len());
        let decoder = Decoder::new(file, pages);
        let full = Level {
            size: (pixels.height, pixels.width),
            read: Box::new(|window| decoder.read(window, None)),
        };
        let overviews =
            self.pyramid.as_ref().map(|own| own.build(&full, pixels.bands, folder)).transpose()?;
        let builders = self.pyramid.iter().flat_map(|own| &own.levels).map(|(_, builder)| builder);

        let image = |level, page: usize, builder: &ImageBuilder, is_overview| {
            let planes = Vec::from_iter(page * pixels.bands..(page + 1) * pixels.bands);
            let zeros = vec![0; self.windows(level, &planes).len()];
            let page = Page { builder: builder.clone(), offsets: zeros.clone(), lengths: zeros };
            Image { level, planes, page, is_overview }
        };
        let of_page =
            |page| image(&full, page, if page == 0 { &self.first } else { &self.other }, false);
        let of_overviews =
            overviews.iter().flatten().zip(builders).map(|(level, own)| image(level, 0, own, true));
        let mut images = Vec::from_iter((0..count).map(of_page).chain(of_overviews));

        // Overviews add a third, and tiles that are padded or will not shrink a little more.
        let blocks: usize = images.iter().map(|image| image.page.offsets.len()).sum();
        let block_bytes = self.block.0 * self.block.1 * self.bands * pixels.dtype.bytes();
        let is_big = (blocks as u64 * (block_bytes as u64 + 64)).max(bytes) > 4_000_000_000;
        self.write_directories(&images, pixels.dtype, is_big, output)?;
        let mut end = output.stream_position()?;
        if self.pyramid.is_some() {
            images
                .iter_mut()
                .rev()
                .try_for_each(|image| self.write_blocks(image, block_bytes, &mut end, output))?;
        } else {
            images
                .iter_mut()
                .try_for_each(|image| self.write_blocks(image, block_bytes, &mut end, output))?;
        }
        self.write_directories(&images, pixels.dtype, is_big, output)
    }

    fn windows<'p>(&self, level: &Level, planes: &'p [usize]) -> Vec<Window<'p>> {
        let ((height, width), (rows, columns)) = (self.block, level.size);
        let corners = ndarray::indices((
            planes.len() / self.bands,
            rows.div_ceil(height),
            columns.div_ceil(width),
        ));
        let window = |(group, down, across)| Window {
            planes: &planes[group * self.bands..][..self.bands],
            rows: down * height..rows.min((down + 1) * height),
            columns: across * width..columns.min((across + 1) * width),
        };
        corners.into_iter().map(window).collect()
    }

    fn predictor(&self, dtype: Dtype) -> u16 {
        match self.compression {
            Compression::None => 1,
            _ if dtype.is_complex() => 1,
            _ => 2 + u16::from(dtype.is_float()),
        }
    }

    /// Their sizes do not depend on where the blocks lie, so a second call overwrites the first.
    fn write_directories(
        &self,
        images: &[Image],
        dtype: Dtype,
        is_big: bool,
        output: &mut Output,
    ) -> Result<(), Problem> {
        let code = match self.compression {
            Compression::None => 1,
            Compression::Deflate => 8,
            Compression::Zstd => 50000,
        };
        let mut write = || {
            output.rewind()?;
            encoder::write_header(output, ORDER, is_big)?;
            if self.pyramid.is_some() {
                write!(
                    output,
                    "GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{STRUCTURE}",
                    STRUCTURE.len()
                )?;
            }
            let mut link = None;
            for image in images {
                let mut tags = image.page.tags(dtype, is_big)?;
                tags.retain(|own| {
                    ![tag::NEW_SUBFILE_TYPE, tag::COMPRESSION, tag::PREDICTOR].contains(&own.code)
                });
                tags.extend([
                    Tag::new(tag::NEW_SUBFILE_TYPE, TagValue::Long(vec![image.is_overview.into()])),
                    Tag::new(tag::COMPRESSION, TagValue::Short(vec![code])),
                    Tag::new(tag::PREDICTOR, TagValue::Short(vec![self.predictor(dtype)])),
                ]);
                tags.retain(|own| own.code != tag::PREDICTOR || self.predictor(dtype) > 1);
                tags.sort_by_key(|own| own.code);
                if output.stream_position()? % 2 == 1 {
                    output.write_all(&[0])?;
                }
                let written = encoder::write_ifd(output, ORDER, is_big, &tags, 0, 0, 0)?;
                let end = output.stream_position()?;
                match link.replace(written.next_ifd_pointer_offset) {
                    None => encoder::patch_first_ifd(output, 0, ORDER, is_big, written.ifd_offset)?,
                    Some(at) => {
                        encoder::patch_next_ifd(output, ORDER, is_big, at, written.ifd_offset)?
                    }
                }
                output.seek(std::io::SeekFrom::Start(end))?;
            }
            Ok::<_, tiff_writer::Error>(())
        };
        write().map_err(Problem::output)
    }

    fn write_blocks(
        &self,
        image: &mut Image,
        block_bytes: usize,
        end: &mut u64,
        output: &mut Output,
    ) -> Result<(), Problem> {
        let windows = self.windows(image.level, &image.planes);
        let mut places = image.page.offsets.iter_mut().zip(&mut image.page.lengths);
        for batch in
            windows.chunks((BATCH_BYTES / block_bytes).max(2 * rayon::current_num_threads()))
        {
            let blocks =
                batch.par_iter().map(|window| self.compress(self.predicted(image.level, window)?));
            for (block, (offset, length)) in
                blocks.collect::<Result<Vec<_>, _>>()?.iter().zip(&mut places)
            {
                let frame = if self.pyramid.is_some() { 4 } else { 0 };
                output.write_all(&(block.len() as u32).to_le_bytes()[..frame])?;
                output.write_all(block)?;
                output.write_all(&block[block.len() - frame..])?;
                (*offset, *length) = (*end + frame as u64, block.len() as u64);
                *end += (block.len() + 2 * frame) as u64;
            }
        }
        Ok(())
    }

    /// The bytes of a block, with its bands interleaved and its rows predicted.
    fn predicted(&self, level: &Level, window: &Window) -> Result<(Vec<u8>, Dtype), Problem> {
        let samples = (level.read)(window)?;
        let (dtype, rows) =
            (samples.dtype(), if self.is_tiled { self.block.0 } else { window.rows.len() });
        let (size, row_bytes) = (dtype.bytes(), self.block.1 * self.bands * dtype.bytes());
        let predict = match (self.predictor(dtype), size) {
            (1, _) => |from: &[u8], _, to: &mut [u8]| to.copy_from_slice(from),
            (2, 1) => differences::<1>,
            (2, 2) => differences::<2>,
            (2, 4) => differences::<4>,
            (2, _) => differences::<8>,
            (_, 4) => float_differences::<4>,
            _ => float_differences::<8>,
        };
        let mut block = vec![0; rows * row_bytes];
        with_samples!(&samples, array => {
            let (planes, mut line) = (layout::as_planes(array.view()), vec![Default::default(); row_bytes / size]);
            for (bands, to) in planes.axis_iter(ndarray::Axis(1)).zip(block.chunks_mut(row_bytes)) {
                for (band, row) in bands.outer_iter().enumerate() {
                    let row = row.to_slice().expect("it is in standard layout");
                    match self.bands {
                        1 => line[..row.len()].copy_from_slice(row),
                        _ => line.chunks_exact_mut(self.bands).zip(row).for_each(|(pixel, &own)| pixel[band] = own),
                    }
                }
                predict(bytemuck::cast_slice(&line), self.bands, to);
            }
        });
        Ok((block, dtype))
    }

    fn compress(&self, (block, dtype): (Vec<u8>, Dtype)) -> Result<Vec<u8>, Problem> {
        match self.compression {
            Compression::None => Ok(block),
            Compression::Zstd => Ok(zstd::bulk::compress(&block, ZSTD_LEVEL)?),
            Compression::Deflate => {
                let level =
                    libdeflater::CompressionLvl::new(DEFLATE_LEVELS[usize::from(dtype.is_float())])
                        .expect("it is a level");
                let mut compressor = libdeflater::Compressor::new(level);
                let mut bytes = vec![0; compressor.zlib_compress_bound(block.len())];
                let len =
                    compressor.zlib_compress(&block, &mut bytes).expect("it has room for any");
                bytes.truncate(len);
                Ok(bytes)
            }
        }
    }
}

/// Predictor 2: each integer of `N` bytes, less that of the pixel before.
fn differences<const N: usize>(row: &[u8], bands: usize, to: &mut [u8]) {
    let number = |bytes: &[u8; N]| {
        let mut wide = [0; 8];
        wide[if cfg!(target_endian = "big") { 8 - N..8 } else { 0..N }].copy_from_slice(bytes);
        u64::from_ne_bytes(wide)
    };
    let (row, to) = (row.as_chunks::<N>().0, to.as_chunks_mut::<N>().0);
    to[..bands].copy_from_slice(&row[..bands]);
    for ((to, own), before) in to[bands..].iter_mut().zip(&row[bands..]).zip(row) {
        let step = number(own).wrapping_sub(number(before)).to_ne_bytes();
        to.copy_from_slice(&step[if cfg!(target_endian = "big") { 8 - N..8 } else { 0..N }]);
    }
}

/// Predictor 3, of Adobe's TIFF Technical Note 3: the highest bytes of all floats, then the next, and so on, each less
/// that of the pixel before.
fn float_differences<const N: usize>(row: &[u8], bands: usize, to: &mut [u8]) {
    let (floats, mut sorted) = (row.as_chunks::<N>().0, vec![0; row.len()]);
    for (rank, bytes) in sorted.chunks_mut(floats.len()).enumerate() {
        let place = if cfg!(target_endian = "big") { rank } else { N - 1 - rank };
        bytes.iter_mut().zip(floats).for_each(|(byte, float)| *byte = float[place]);
    }
    differences::<1>(&sorted, bands, to);
}
