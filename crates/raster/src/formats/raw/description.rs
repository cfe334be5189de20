//! How the samples lie in a raw file, whoever said so.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use pellicle_runtime::Value;
use pellicle_runtime::options::{Kind, Setting};

pub use super::fields::Fields;
use crate::error::{Error, Problem};
use crate::strided::Strided;
use crate::{Dtype, Metadata, layout};

#[derive(Clone, Debug)]
pub struct Description {
    pub stored: Stored,
    pub bands: usize,
    pub rows: usize,
    pub width: usize,
    pub interleave: Interleave,
    pub big_endian: bool,
    /// The byte order is only the program's habit, so the samples may show the other.
    pub is_order_presumed: bool,
    /// The bytes before the first sample.
    pub offset: u64,
    /// Where each band is, if `offset` and `interleave` cannot say it.
    pub scattered: Vec<Band>,
    /// If there are two bands of `float32`, the first is amplitude.
    pub amplitude_first: bool,
    pub metadata: Metadata,
}

/// A band that may have gaps, and a file of its own. The numbers are bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub file: PathBuf,
    pub offset: u64,
    pub per_column: u64,
    pub per_row: i64,
}

/// A sample in the file, before the kinds that [`Dtype`] lacks are widened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    Plain(Dtype),
    /// A signed byte, at 256 counts a cycle.
    BytePhase,
    ComplexI16,
    ComplexI32,
}

pub const BYTES: Stored = Stored::Plain(Dtype::U8);
pub const SHORTS: Stored = Stored::Plain(Dtype::I16);
pub const FLOATS: Stored = Stored::Plain(Dtype::F32);
pub const COMPLEX: Stored = Stored::Plain(Dtype::Complex64);

/// What the bands alternate by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interleave {
    Band,
    Line,
    Pixel,
}

impl Description {
    /// Little-endian from the first byte, with bands by line and amplitude first, as in SNAPHU.
    pub fn new(stored: Stored, bands: usize, rows: usize, width: usize) -> Self {
        Self {
            stored,
            bands,
            rows,
            width,
            interleave: Interleave::Line,
            big_endian: false,
            is_order_presumed: false,
            offset: 0,
            scattered: Vec::new(),
            amplitude_first: true,
            metadata: Metadata::default(),
        }
    }

    /// With the first of these types and band counts that makes a file of `len` bytes.
    pub fn first_of(
        choices: &[(Stored, usize)],
        rows: usize,
        width: usize,
        len: u64,
    ) -> Option<Self> {
        let mut choices =
            choices.iter().map(|&(stored, bands)| Self::new(stored, bands, rows, width));
        choices.find(|choice| choice.fits(len))
    }

    /// `None` on overflow.
    pub fn file_len(&self) -> Option<u64> {
        if !self.scattered.is_empty() {
            let end = |end: u64, band| Some(end.max(self.extent(band)?.end));
            return self.scattered.iter().try_fold(0, end);
        }
        let bytes = layout::product(&[self.bands, self.rows, self.width, self.stored.bytes()])?;
        self.offset.checked_add(bytes as u64)
    }

    /// Whether it describes all of a file of `len` bytes, but for the padding of the last row.
    pub fn fits(&self, len: u64) -> bool {
        let padding = self.scattered.first().map_or(1, |band| band.per_row.unsigned_abs());
        self.file_len().is_some_and(|end| end <= len && len - end < padding)
    }

    /// The bytes from a band's lowest sample to past its highest; `None` if no file has them.
    pub fn extent(&self, band: &Band) -> Option<std::ops::Range<u64>> {
        let down = band.per_row.checked_mul(self.rows.checked_sub(1)?.try_into().ok()?)?;
        let across = band.per_column.checked_mul(self.width.checked_sub(1)? as u64)?;
        let last = band.offset.checked_add_signed(down.max(0))?.checked_add(across)?;
        let end = last.checked_add(self.stored.bytes() as u64)?;
        Some(band.offset.checked_add_signed(down.min(0))?..end)
    }

    /// Where `offset` and `interleave` put a band. The file's length must not overflow.
    pub fn band(&self, band: usize, file: PathBuf) -> Band {
        let (bands, rows, width) = (self.bands, self.rows, self.width);
        let in_samples = match self.interleave {
            Interleave::Band => [band * rows * width, 1, width],
            Interleave::Line => [band * width, 1, bands * width],
            Interleave::Pixel => [band, bands, bands * width],
        };
        let [start, per_column, per_row] = in_samples.map(|n| (n * self.stored.bytes()) as u64);
        Band { file, offset: self.offset + start, per_column, per_row: per_row.cast_signed() }
    }

    /// The shape of the array in memory.
    pub fn shape(&self) -> Vec<usize> {
        (self.bands != 1).then_some(self.bands).into_iter().chain([self.rows, self.width]).collect()
    }

    pub fn strided(&self) -> Strided {
        let order = match self.interleave {
            Interleave::Band => [0, 1, 2],
            Interleave::Line => [1, 0, 2],
            Interleave::Pixel => [1, 2, 0],
        };
        Strided::new(self.offset, &[self.bands, self.rows, self.width], order.into_iter())
            .in_byte_order(self.big_endian, self.stored.part_bytes())
    }

    /// The band of the metadata that a band of an output is; `None` for an amplitude that was added.
    pub fn source_band(&self, band: usize) -> Option<usize> {
        match self.metadata.bands {
            Some(_) => Some(band),
            None if self.amplitude_first && self.bands == 2 => band.checked_sub(1),
            None => Some(0),
        }
    }

    /// The scale and the offset of a band of an output.
    pub fn scaling(&self, band: usize) -> Option<[f64; 2]> {
        self.metadata.scaling(self.source_band(band)?)
    }
}

impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { bands, rows, width, stored, .. } = self;
        write!(formatter, "{bands} band(s) of {rows} rows of {width} {stored} samples")?;
        self.file_len().map_or(Ok(()), |len| write!(formatter, " ({len} bytes)"))
    }
}

impl Stored {
    pub fn bytes(self) -> usize {
        match self {
            Self::Plain(dtype) => dtype.bytes(),
            Self::BytePhase => 1,
            Self::ComplexI16 => 4,
            Self::ComplexI32 => 8,
        }
    }

    /// The numbers in a sample.
    pub fn parts(self) -> usize {
        if self.dtype().is_complex() { 2 } else { 1 }
    }

    pub fn part_bytes(self) -> usize {
        self.bytes() / self.parts()
    }

    pub fn has_floats(self) -> bool {
        matches!(self, Self::Plain(dtype) if dtype.is_float() || dtype.is_complex())
    }

    /// The type in memory.
    pub fn dtype(self) -> Dtype {
        match self {
            Self::Plain(dtype) => dtype,
            Self::BytePhase => Dtype::I8,
            Self::ComplexI16 | Self::ComplexI32 => Dtype::Complex64,
        }
    }

    /// By numpy's name, or by ISCE's, GAMMA's, MintPy's or GDAL's, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "byte" | "char" | "bool" | "bool_" => BYTES,
            "short" | "integer*2" => SHORTS,
            "int" => Self::Plain(Dtype::I32),
            "long" => Self::Plain(Dtype::I64),
            "float" | "real*4" => FLOATS,
            "double" | "real*8" => Self::Plain(Dtype::F64),
            "cint16" | "cshort" | "scomplex" | "complex32" => Self::ComplexI16,
            "cint32" | "cint" => Self::ComplexI32,
            "cfloat" | "cfloat32" | "fcomplex" => COMPLEX,
            "cdouble" | "cfloat64" => Self::Plain(Dtype::Complex128),
            other => Self::Plain(other.parse().ok()?),
        })
    }
}

impl FromStr for Stored {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::named(name).ok_or_else(|| Problem::UnknownRawType(name.into()).without_file())
    }
}

impl fmt::Display for Stored {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Plain(dtype) => dtype.fmt(formatter),
            Self::BytePhase => Dtype::I8.fmt(formatter),
            Self::ComplexI16 => formatter.write_str("complex int16"),
            Self::ComplexI32 => formatter.write_str("complex int32"),
        }
    }
}

impl Interleave {
    pub const ALL: [Self; 3] = [Self::Band, Self::Line, Self::Pixel];

    pub fn name(self) -> &'static str {
        match self {
            Self::Band => "BSQ",
            Self::Line => "BIL",
            Self::Pixel => "BIP",
        }
    }
}

impl FromStr for Interleave {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name)).ok_or(())
    }
}

impl Setting for Stored {
    const KIND: Kind = Kind::Text;

    fn to_value(&self) -> Value {
        self.to_string().into()
    }

    fn from_value(value: Value) -> Result<Self, pellicle_runtime::Error> {
        Ok(value.to_string().to_lowercase().parse()?)
    }
}
