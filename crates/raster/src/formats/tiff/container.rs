//! Lays out a file: the header, the strips or tiles end to end, then the directories.
//!
//! `TiffWriter` would do this, but it knows no complex samples; its encoder takes any tags.

use std::io::{Seek, Write};

use tiff_reader::constants::{
    TAG_BITS_PER_SAMPLE, TAG_SAMPLE_FORMAT, TAG_STRIP_BYTE_COUNTS, TAG_STRIP_OFFSETS,
    TAG_TILE_BYTE_COUNTS, TAG_TILE_OFFSETS,
};
use tiff_reader::{ByteOrder, Tag, TagValue};
use tiff_writer::{ImageBuilder, Result, encoder};

use crate::Dtype;

/// Samples are written as they lie in memory.
pub const ORDER: ByteOrder =
    if cfg!(target_endian = "big") { ByteOrder::BigEndian } else { ByteOrder::LittleEndian };

/// A value of the SampleFormat tag.
const COMPLEX_FLOATS: u16 = 6;

/// Room for either kind: which one is needed is known only at the end.
pub const HEADER_BYTES: u64 = 16;

pub struct Container<W> {
    output: W,
    dtype: Dtype,
    end: u64,
    pages: Vec<Page>,
}

pub struct Page {
    pub builder: ImageBuilder,
    pub offsets: Vec<u64>,
    pub lengths: Vec<u64>,
}

impl<W: Write + Seek> Container<W> {
    pub fn new(mut output: W, dtype: Dtype) -> Result<Self> {
        output.write_all(&[0; HEADER_BYTES as usize])?;
        Ok(Self { output, dtype, end: HEADER_BYTES, pages: Vec::new() })
    }

    /// For strips or tiles of these lengths that are in the file already.
    pub fn add_page(&mut self, builder: ImageBuilder, lengths: Vec<u64>) {
        let place = |length: &u64| {
            self.end += length;
            self.end - length
        };
        let offsets = lengths.iter().map(place).collect();
        self.pages.push(Page { builder, offsets, lengths });
    }

    pub fn finish(self) -> Result<()> {
        let mut end = self.end;
        for page in &self.pages {
            end += 1 + encoder::estimate_ifd_size(ORDER, true, &page.tags(self.dtype, true)?)?;
        }
        self.finish_as(end > u32::MAX.into())
    }

    fn finish_as(mut self, is_big: bool) -> Result<()> {
        let output = &mut self.output;
        output.rewind()?;
        encoder::write_header(output, ORDER, is_big)?;
        let mut link = None;
        for page in &self.pages {
            // A directory starts on an even offset.
            if output.seek(std::io::SeekFrom::End(0))? % 2 == 1 {
                output.write_all(&[0])?;
            }
            // The tags already hold the places of the strips, so none is named for patching.
            let written = encoder::write_ifd(
                output,
                ORDER,
                is_big,
                &page.tags(self.dtype, is_big)?,
                0,
                0,
                0,
            )?;
            match link.replace(written.next_ifd_pointer_offset) {
                None => encoder::patch_first_ifd(output, 0, ORDER, is_big, written.ifd_offset)?,
                Some(at) => encoder::patch_next_ifd(output, ORDER, is_big, at, written.ifd_offset)?,
            }
        }
        Ok(())
    }
}

impl Page {
    pub fn tags(&self, dtype: Dtype, is_big: bool) -> Result<Vec<Tag>> {
        let format = match dtype {
            _ if dtype.is_complex() => COMPLEX_FLOATS,
            _ if dtype.is_float() => 3,
            _ if dtype.is_signed() => 2,
            _ => 1,
        };
        let places = |values: &[u64]| match is_big {
            true => TagValue::Long8(values.to_vec()),
            false => TagValue::Long(values.iter().map(|&value| value as u32).collect()),
        };
        // The builder checks a palette against the depth, and takes no depth over 64.
        let builder = self.builder.clone().bits_per_sample(dtype.bits().min(64) as u16);
        let mut tags = builder.checked_build_tags(is_big)?;
        for tag in &mut tags {
            let each_band = |value| TagValue::Short(vec![value; tag.count as usize]);
            let value = match tag.code {
                TAG_BITS_PER_SAMPLE => each_band(dtype.bits() as u16),
                TAG_SAMPLE_FORMAT => each_band(format),
                TAG_STRIP_OFFSETS | TAG_TILE_OFFSETS => places(&self.offsets),
                TAG_STRIP_BYTE_COUNTS | TAG_TILE_BYTE_COUNTS => places(&self.lengths),
                _ => continue,
            };
            *tag = Tag::new(tag.code, value);
        }
        Ok(tags)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use tiff_reader::TiffFile;

    use super::*;

    #[test]
    fn bigtiff_reads_back() {
        let mut bytes = Cursor::new(Vec::new());
        let mut container = Container::new(&mut bytes, Dtype::I16).unwrap();
        for first in [1_i16, -3] {
            container.output.write_all(bytemuck::cast_slice(&[first, first + 1])).unwrap();
            container.add_page(ImageBuilder::new(1, 2).strips(1), vec![2, 2]);
        }
        container.finish_as(true).unwrap();
        let file = TiffFile::from_bytes(bytes.into_inner()).unwrap();
        assert!(file.is_bigtiff());
        assert_eq!(file.read_image::<i16>(1).unwrap().as_slice().unwrap(), [-3, -2]);
    }
}
