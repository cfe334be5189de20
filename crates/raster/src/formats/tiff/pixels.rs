//! The size and type of a page, and how stored rows become samples of that type.

use half::f16;
use tiff_reader::{ByteOrder, filters};

use super::directory::{Directory, File};
use super::{REMEDY, tag};
use crate::Dtype;
use crate::error::Problem;

/// The values of the SampleFormat tag.
const UNSIGNED: u64 = 1;
const SIGNED: u64 = 2;
const FLOAT: u64 = 3;
const UNTYPED: u64 = 4;
const COMPLEX_INTEGER: u64 = 5;
const COMPLEX_FLOAT: u64 = 6;

pub const NO_PREDICTOR: u16 = 1;
const DIFFERENCES: u16 = 2;
const FLOAT_DIFFERENCES: u16 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Pixels {
    pub width: usize,
    pub height: usize,
    pub bands: usize,
    pub interleaved: bool,
    /// The bits of a stored sample. A complex number is one sample.
    pub bits: usize,
    format: u64,
    /// What samples are read as.
    pub dtype: Dtype,
}

impl Pixels {
    pub fn read(file: &File, directory: &Directory) -> Result<Self, Problem> {
        let length = |code, default, max: u32| {
            let length = directory.integer(file, code)?.unwrap_or(default);
            if (1..=max.into()).contains(&length) {
                Ok(length as usize)
            } else {
                Err(Problem::damaged("a page has no valid size"))
            }
        };
        let bands = length(tag::SAMPLES_PER_PIXEL, 1, u16::MAX.into())?;
        let common = |values: Vec<u64>| {
            let first = values.first().copied().unwrap_or(1);
            if values.iter().any(|&value| value != first) {
                return Err(Problem::unsupported("bands of different types", REMEDY));
            }
            Ok(first)
        };
        let bits = common(bits_per_sample(file, directory, bands)?)?;
        let format = common(directory.integers(file, tag::SAMPLE_FORMAT, bands)?)?;
        let interleaved = match directory.integer(file, tag::PLANAR_CONFIGURATION)? {
            _ if bands == 1 => true,
            None | Some(1) => true,
            Some(2) => false,
            Some(_) => return Err(Problem::damaged("the order of its bands is unknown")),
        };
        let dtype = dtype_of(format, bits).ok_or_else(|| {
            Problem::unsupported(format!("{bits}-bit samples of this kind"), REMEDY)
        })?;
        Ok(Self {
            width: length(tag::IMAGE_WIDTH, 0, u32::MAX)?,
            height: length(tag::IMAGE_LENGTH, 0, u32::MAX)?,
            bands,
            interleaved,
            bits: bits as usize,
            format,
            dtype,
        })
    }

    /// Whether the two pages can be planes of one array.
    pub fn matches(&self, other: &Self) -> bool {
        (self.height, self.width, self.bands, self.dtype)
            == (other.height, other.width, other.bands, other.dtype)
    }

    /// Whether this can be the mask of `image`, for all of its bands or for each.
    pub fn can_mask(&self, image: &Self) -> bool {
        (self.height, self.width, self.dtype) == (image.height, image.width, Dtype::U8)
            && (self.bands == 1 || self.bands == image.bands)
    }

    /// The bands that are stored together.
    pub fn block_bands(&self) -> usize {
        if self.interleaved { self.bands } else { 1 }
    }

    /// A row ends on a whole byte.
    pub fn stored_row_bytes(&self, columns: usize) -> usize {
        (columns * self.block_bands() * self.bits).div_ceil(8)
    }

    /// The bytes of one pixel of a block, once it is read.
    pub fn pixel_bytes(&self) -> usize {
        self.block_bands() * self.dtype.bytes()
    }

    /// Whether samples are a stream of bits, whatever the file's byte order.
    pub fn is_packed(&self) -> bool {
        !self.bits.is_multiple_of(8)
    }

    pub fn check_predictor(&self, predictor: u64) -> Result<u16, Problem> {
        match (u16::try_from(predictor), self.bits, self.format) {
            (Ok(0 | NO_PREDICTOR), ..) => Ok(NO_PREDICTOR),
            (Ok(DIFFERENCES), 8 | 16 | 32 | 64, _) => Ok(DIFFERENCES),
            (Ok(FLOAT_DIFFERENCES), 16 | 32 | 64, ..COMPLEX_INTEGER) => Ok(FLOAT_DIFFERENCES),
            _ => {
                let what = format!("{}-bit samples with predictor {predictor}", self.bits);
                Err(Problem::unsupported(what, REMEDY))
            }
        }
    }

    /// Undoes the byte order and the predictor in at least the first `columns` of a stored row.
    pub fn restore(
        &self,
        row: &mut [u8],
        columns: usize,
        order: ByteOrder,
        predictor: u16,
    ) -> Result<(), Problem> {
        let is_swapped = (order == ByteOrder::BigEndian) != cfg!(target_endian = "big");
        let used = self.stored_row_bytes(columns);
        let row = if predictor == FLOAT_DIFFERENCES { row } else { &mut row[..used] };
        match (predictor, self.bits, self.block_bands()) {
            (NO_PREDICTOR, ..) if !is_swapped || self.is_packed() => {}
            // libtiff swaps the two parts separately, but its predictor takes a sample as one integer.
            (NO_PREDICTOR, bits, _) => match bits / if self.dtype.is_complex() { 16 } else { 8 } {
                2 => reverse_each::<2>(row),
                4 => reverse_each::<4>(row),
                8 => reverse_each::<8>(row),
                _ => {}
            },
            // As satellites have it. The sum stays in a register.
            (DIFFERENCES, 16, 1) if !is_swapped => {
                let mut sum = 0_u16;
                for sample in row.as_chunks_mut().0 {
                    sum = sum.wrapping_add(u16::from_ne_bytes(*sample));
                    *sample = sum.to_ne_bytes();
                }
            }
            (_, bits, bands) => {
                filters::fix_endianness_and_predict(
                    row,
                    bits as u16,
                    bands as u16,
                    order,
                    predictor,
                )?;
            }
        }
        Ok(())
    }

    /// Restored rows of so many `columns` as samples of [`dtype`](Self::dtype), unless they are already.
    pub fn widen(&self, rows: &[u8], columns: usize) -> Option<Vec<u8>> {
        Some(match (self.format, self.bits) {
            (FLOAT, 16) => convert(rows, |bytes| f16::from_ne_bytes(bytes).to_f32().to_ne_bytes()),
            (COMPLEX_INTEGER, 32) => {
                convert(rows, |bytes| f32::from(i16::from_ne_bytes(bytes)).to_ne_bytes())
            }
            (COMPLEX_INTEGER, _) => {
                convert(rows, |bytes| (i32::from_ne_bytes(bytes) as f32).to_ne_bytes())
            }
            _ if !self.is_packed() => return None,
            (_, ..8) => self.unpack(rows, columns, |value| [value as u8]),
            (_, ..16) => self.unpack(rows, columns, |value| (value as u16).to_ne_bytes()),
            _ => self.unpack(rows, columns, u32::to_ne_bytes),
        })
    }

    /// The highest bit comes first.
    fn unpack<const N: usize>(
        &self,
        rows: &[u8],
        columns: usize,
        to_bytes: impl Fn(u32) -> [u8; N],
    ) -> Vec<u8> {
        let (stored, count) = (self.stored_row_bytes(columns), columns * self.block_bands());
        let mut samples = vec![[0; N]; rows.len() / stored * count];
        for (row, line) in rows.chunks_exact(stored).zip(samples.chunks_exact_mut(count)) {
            let mut bytes = row.iter();
            let mut buffer = 0_u64;
            let mut held = 0;
            for sample in line {
                while held < self.bits {
                    buffer = buffer << 8 | u64::from(*bytes.next().expect("the row has them all"));
                    held += 8;
                }
                held -= self.bits;
                *sample = to_bytes((buffer >> held & ((1 << self.bits) - 1)) as u32);
            }
        }
        samples.into_flattened()
    }
}

fn bits_per_sample(file: &File, directory: &Directory, bands: usize) -> Result<Vec<u64>, Problem> {
    let bits = directory.integers(file, tag::BITS_PER_SAMPLE, bands)?;
    // Zeiss stores two values apart from the entry, although they fit in it.
    match directory.entry(tag::BITS_PER_SAMPLE) {
        Some(entry) if entry.count == 2 && bits.first() != bits.last() => {
            let Ok(apart) = file.read(file.pointer(entry), 4) else { return Ok(bits) };
            let apart: Vec<_> = apart.chunks(2).map(|bytes| file.unsigned(bytes)).collect();
            Ok(if matches!(apart[..], [8, 8] | [16, 16] | [32, 32]) { apart } else { bits })
        }
        _ => Ok(bits),
    }
}

fn dtype_of(format: u64, bits: u64) -> Option<Dtype> {
    Some(match (format, bits) {
        (UNSIGNED | UNTYPED, 1..=8) => Dtype::U8,
        (UNSIGNED | UNTYPED, 9..=16) => Dtype::U16,
        // GDAL stores 24 bits in the opposite byte order to the one that the file states.
        (UNSIGNED | UNTYPED, 17..=23 | 25..=32) => Dtype::U32,
        (UNSIGNED | UNTYPED, 64) => Dtype::U64,
        (SIGNED, 8) => Dtype::I8,
        (SIGNED, 16) => Dtype::I16,
        (SIGNED, 32) => Dtype::I32,
        (SIGNED, 64) => Dtype::I64,
        (FLOAT, 16 | 32) => Dtype::F32,
        (FLOAT, 64) => Dtype::F64,
        (COMPLEX_INTEGER, 32 | 64) | (COMPLEX_FLOAT, 64) => Dtype::Complex64,
        (COMPLEX_FLOAT, 128) => Dtype::Complex128,
        _ => return None,
    })
}

fn reverse_each<const N: usize>(bytes: &mut [u8]) {
    bytes.as_chunks_mut::<N>().0.iter_mut().for_each(|number| number.reverse());
}

fn convert<const FROM: usize, const TO: usize>(
    bytes: &[u8],
    one: impl Fn([u8; FROM]) -> [u8; TO],
) -> Vec<u8> {
    let samples: Vec<_> = bytes.as_chunks().0.iter().copied().map(one).collect();
    samples.into_flattened()
}
