//! How the samples lie in a raw file, whoever said so.

use std::fmt;
use std::str::FromStr;

use crate::error::Problem;
use crate::metadata::Georeferencing;
use crate::strided::Strided;
use crate::{Dtype, layout};

#[derive(Clone, Debug)]
pub struct Description {
    pub stored: Stored,
    pub bands: usize,
    pub rows: usize,
    pub width: usize,
    pub interleave: Interleave,
    pub big_endian: bool,
    /// The bytes before the first sample.
    pub offset: u64,
    /// If there are two bands of `float32`, the first is amplitude.
    pub amplitude_first: bool,
    pub nodata: Option<String>,
    pub georeferencing: Georeferencing,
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
            offset: 0,
            amplitude_first: true,
            nodata: None,
            georeferencing: Georeferencing::default(),
        }
    }

    /// `None` on overflow.
    pub fn file_len(&self) -> Option<u64> {
        let bytes = layout::product(&[self.bands, self.rows, self.width, self.stored.bytes()])?;
        self.offset.checked_add(bytes as u64)
    }

    fn part_bytes(&self) -> usize {
        self.stored.bytes() / if self.stored.dtype().is_complex() { 2 } else { 1 }
    }

    /// In memory.
    pub fn shape(&self) -> Vec<usize> {
        Vec::from_iter(
            (self.bands != 1).then_some(self.bands).into_iter().chain([self.rows, self.width]),
        )
    }

    pub fn strided(&self) -> Strided {
        let order = match self.interleave {
            Interleave::Band => [0, 1, 2],
            Interleave::Line => [1, 0, 2],
            Interleave::Pixel => [1, 2, 0],
        };
        Strided::new(self.offset, &[self.bands, self.rows, self.width], order.into_iter())
            .in_byte_order(self.big_endian, self.part_bytes())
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

    /// The type in memory.
    pub fn dtype(self) -> Dtype {
        match self {
            Self::Plain(dtype) => dtype,
            Self::BytePhase => Dtype::I8,
            Self::ComplexI16 | Self::ComplexI32 => Dtype::Complex64,
        }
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

impl FromStr for Interleave {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name.to_ascii_lowercase().as_str() {
            "bsq" => Ok(Self::Band),
            "bil" => Ok(Self::Line),
            "bip" => Ok(Self::Pixel),
            _ => Err(()),
        }
    }
}

/// The named values of a sidecar. Names match in any letter case, and the last one counts.
#[derive(Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn add(&mut self, name: &str, value: &str) {
        self.0.push((name.trim().to_owned(), value.trim().to_owned()));
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        let field = self.0.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(name));
        field.map(|(_, value)| value.as_str())
    }

    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.text(name).map(|text| text.parse().map_err(|_| self.invalid(name))).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T, Problem> {
        self.optional(name)?.ok_or_else(|| Problem::BadField(format!("`{name}` is missing")))
    }

    /// For a byte order given as `l` or `b`, or as a word that starts so. None means little.
    pub fn says_big_endian(&self, name: &str) -> Result<bool, Problem> {
        match self.text(name).and_then(|text| text.chars().next()) {
            None | Some('l' | 'L') => Ok(false),
            Some('b' | 'B') => Ok(true),
            Some(_) => Err(self.invalid(name)),
        }
    }

    pub fn invalid(&self, name: &str) -> Problem {
        let value: String = self.text(name).unwrap_or_default().chars().take(100).collect();
        Problem::BadField(format!("`{name}` cannot be {value:?}"))
    }
}
