use std::fmt;
use std::str::FromStr;

use pellicle_runtime::Value;
use pellicle_runtime::options::{Kind, Setting};

use crate::error::{Error, Problem};

/// The type of a sample. It prints as numpy names it, and parses from `uint8` or `u8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dtype {
    /// `uint8`
    U8,
    /// `int8`
    I8,
    /// `uint16`
    U16,
    /// `int16`
    I16,
    /// `uint32`
    U32,
    /// `int32`
    I32,
    /// `uint64`
    U64,
    /// `int64`
    I64,
    /// `float32`
    F32,
    /// `float64`
    F64,
    /// `complex64`: two `float32`, the real part first.
    Complex64,
    /// `complex128`: two `float64`, the real part first.
    Complex128,
}

impl Dtype {
    /// Returns a nodata value as samples of this type store it, or NaN if there is none.
    #[doc(hidden)]
    pub fn as_stored(self, nodata: Option<f64>) -> f64 {
        let nodata = nodata.unwrap_or(f64::NAN);
        if matches!(self, Self::F32 | Self::Complex64) { (nodata as f32).into() } else { nodata }
    }

    /// Whether this is a real floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether a sample has a real and an imaginary part.
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::Complex64 | Self::Complex128)
    }

    /// Whether this type can hold negative values, which includes the floating-point types.
    pub const fn is_signed(self) -> bool {
        !matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// The width of one sample, in bits.
    pub const fn bits(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 8,
            Self::U16 | Self::I16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
            Self::U64 | Self::I64 | Self::F64 | Self::Complex64 => 64,
            Self::Complex128 => 128,
        }
    }

    pub(crate) const fn bytes(self) -> usize {
        self.bits() as usize / 8
    }

    /// The size of the numbers that a byte order applies to.
    pub(crate) const fn part_bytes(self) -> usize {
        self.bytes() / if self.is_complex() { 2 } else { 1 }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kind = match (self.is_float(), self.is_signed()) {
            _ if self.is_complex() => "complex",
            (true, _) => "float",
            (false, true) => "int",
            (false, false) => "uint",
        };
        formatter.pad(&format!("{kind}{}", self.bits()))
    }
}

impl FromStr for Dtype {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name {
            "uint8" | "u8" => Self::U8,
            "int8" | "i8" => Self::I8,
            "uint16" | "u16" => Self::U16,
            "int16" | "i16" => Self::I16,
            "uint32" | "u32" => Self::U32,
            "int32" | "i32" => Self::I32,
            "uint64" | "u64" => Self::U64,
            "int64" | "i64" => Self::I64,
            "float32" | "f32" => Self::F32,
            "float64" | "f64" => Self::F64,
            "complex64" | "c64" => Self::Complex64,
            "complex128" | "c128" => Self::Complex128,
            _ => return Err(Problem::UnknownDtype(name.to_owned()).without_file()),
        })
    }
}

impl Setting for Dtype {
    const KIND: Kind = Kind::Text;

    fn to_value(&self) -> Value {
        self.to_string().into()
    }

    fn from_value(value: Value) -> Result<Self, pellicle_runtime::Error> {
        Ok(value.to_string().to_lowercase().parse()?)
    }
}
