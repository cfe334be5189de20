//! The numbers in a header of NIfTI-1 or NIfTI-2, as `nifti1.h` and `nifti2.h` lay them out.

use crate::error::Problem;

#[derive(Clone, Copy)]
enum Type {
    U8,
    I16,
    I32,
    I64,
    F32,
    F64,
}
use Type::{F32, F64, I16, I32, I64, U8};

/// Its place and its type in version 1 and in version 2, and how many numbers it has.
#[derive(Clone, Copy)]
pub struct Field([(usize, Type); 2], usize);

pub const DIM: Field = Field([(40, I16), (16, I64)], 8);
pub const DATATYPE: Field = Field([(70, I16), (12, I16)], 1);
pub const BITPIX: Field = Field([(72, I16), (14, I16)], 1);
pub const PIXDIM: Field = Field([(76, F32), (104, F64)], 8);
pub const VOX_OFFSET: Field = Field([(108, F32), (168, I64)], 1);
/// `scl_slope` and `scl_inter`.
pub const SCALING: Field = Field([(112, F32), (176, F64)], 2);
pub const UNITS: Field = Field([(123, U8), (500, I32)], 1);
/// `qform_code` and `sform_code`.
pub const CODES: Field = Field([(252, I16), (344, I32)], 2);
/// The quaternion and the offset.
pub const QFORM: Field = Field([(256, F32), (352, F64)], 6);
pub const SFORM: Field = Field([(280, F32), (400, F64)], 12);
const SIZE: Field = Field([(0, I32), (0, I32)], 1);
/// What holds for any values on the same voxels. The last five are `dim_info`, and the timing of the slices.
const GEOMETRY: [Field; 10] = [
    PIXDIM,
    UNITS,
    CODES,
    QFORM,
    SFORM,
    Field([(39, U8), (524, U8)], 1),
    Field([(74, I16), (224, I64)], 1),
    Field([(120, I16), (232, I64)], 1),
    Field([(122, U8), (496, I32)], 1),
    Field([(132, F32), (208, F64)], 2),
];

/// By version.
const BYTES: [usize; 2] = [348, 540];
const MAGIC: [(usize, &[u8]); 2] = [(344, b"n+1\0"), (4, b"n+2\0")];
/// Four bytes after the header say that it has no extensions.
pub const WRITTEN_BYTES: usize = BYTES[0] + 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    bytes: Vec<u8>,
    /// From 0.
    version: usize,
    pub is_big_endian: bool,
}

impl Header {
    /// Of version 1, with no field set.
    pub fn new() -> Self {
        let mut header = Self {
            bytes: vec![0; WRITTEN_BYTES],
            version: 0,
            is_big_endian: cfg!(target_endian = "big"),
        };
        header.bytes[MAGIC[0].0..][..4].copy_from_slice(MAGIC[0].1);
        header.set(SIZE, &[BYTES[0] as f64]);
        header
    }

    pub fn read(input: &mut impl std::io::Read) -> Result<Self, Problem> {
        let mut size = [0; 4];
        super::fill(input, &mut size)?;
        let version_of = |size: u32| BYTES.iter().position(|&bytes| bytes as u32 == size);
        let little = version_of(u32::from_le_bytes(size));
        let version = little
            .or(version_of(u32::from_be_bytes(size)))
            .ok_or_else(|| Problem::damaged("no NIfTI header"))?;
        let mut bytes = size.to_vec();
        bytes.resize(BYTES[version], 0);
        super::fill(input, &mut bytes[4..])?;
        if !bytes[MAGIC[version].0..].starts_with(MAGIC[version].1) {
            return Err(Problem::unsupported(
                "Analyze files, and NIfTI whose samples are in another file",
                "save it as one .nii file",
            ));
        }
        Ok(Self { bytes, version, is_big_endian: little.is_none() })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn get(&self, Field(places, count): Field) -> Vec<f64> {
        let (start, kind) = places[self.version];
        macro_rules! numbers {
            ($type:ty) => {{
                let parts = self.bytes[start..].as_chunks().0[..count].iter();
                let convert = if self.is_big_endian {
                    <$type>::from_be_bytes
                } else {
                    <$type>::from_le_bytes
                };
                parts.map(|&part| convert(part) as f64).collect()
            }};
        }
        match kind {
            U8 => numbers!(u8),
            I16 => numbers!(i16),
            I32 => numbers!(i32),
            I64 => numbers!(i64),
            F32 => numbers!(f32),
            F64 => numbers!(f64),
        }
    }

    /// In a [new](Self::new) header.
    pub fn set(&mut self, Field([(start, kind), _], _): Field, values: &[f64]) {
        let bytes = Vec::from_iter(values.iter().flat_map(|&value| match kind {
            U8 => vec![value as u8],
            I16 => (value as i16).to_ne_bytes().into(),
            I32 => (value as i32).to_ne_bytes().into(),
            F32 => (value as f32).to_ne_bytes().to_vec(),
            I64 | F64 => unreachable!("version 1 has neither"),
        }));
        self.bytes[start..][..bytes.len()].copy_from_slice(&bytes);
    }

    /// A new header for other values on the same voxels.
    pub fn geometry(&self) -> Self {
        let mut new = Self::new();
        GEOMETRY.into_iter().for_each(|field| new.set(field, &self.get(field)));
        new
    }

    /// The three rows of the map from a voxel's indices to its position, unless the file gives none.
    pub fn affine(&self) -> Option<Vec<f64>> {
        let codes = self.get(CODES);
        if codes[1] > 0.0 {
            return Some(self.get(SFORM));
        }
        let (&[b, c, d, x, y, z], pixdim) = (&self.get(QFORM)[..], self.get(PIXDIM)) else {
            unreachable!("it has six numbers")
        };
        let a = (1.0 - b * b - c * c - d * d).max(0.0).sqrt();
        let rows = [
            [a * a + b * b - c * c - d * d, 2.0 * (b * c - a * d), 2.0 * (b * d + a * c), x],
            [2.0 * (b * c + a * d), a * a + c * c - b * b - d * d, 2.0 * (c * d - a * b), y],
            [2.0 * (b * d - a * c), 2.0 * (c * d + a * b), a * a + d * d - b * b - c * c, z],
        ];
        let scales =
            [pixdim[1], pixdim[2], if pixdim[0] < 0.0 { -pixdim[3] } else { pixdim[3] }, 1.0];
        (codes[0] > 0.0).then(|| {
            rows.as_flattened()
                .iter()
                .zip(scales.iter().cycle())
                .map(|(entry, scale)| entry * scale)
                .collect()
        })
    }
}
