//! What PNG, JPEG and PGM share: one image of 8- or 16-bit unsigned channels.

use ndarray::{ArrayD, CowArray, IxDyn};

use crate::error::Problem;
use crate::{Dtype, Metadata, Raster, Samples, layout};

/// Samples at a depth that these formats store.
pub enum Depth<'a> {
    Eight(CowArray<'a, u8, IxDyn>),
    Sixteen(CowArray<'a, u16, IxDyn>),
}

impl<'a> Depth<'a> {
    pub fn dtype(&self) -> Dtype {
        match self {
            Self::Eight(_) => Dtype::U8,
            Self::Sixteen(_) => Dtype::U16,
        }
    }

    /// `uint8` and `uint16` keep their depth; other integers take the smallest depth that holds them.
    pub fn of(samples: &'a Samples) -> Result<Self, Problem> {
        match samples {
            Samples::U8(array) => Ok(Self::Eight(array.view().into())),
            Samples::U16(array) => Ok(Self::Sixteen(array.view().into())),
            _ if samples.dtype().is_float() || samples.dtype().is_complex() => {
                Err(Problem::CannotHold(format!("{} samples", samples.dtype())))
            }
            _ => match samples.to_array::<u16>() {
                Err(value) => {
                    Err(Problem::CannotHold(format!("the value {value}, only 0 to 65535")))
                }
                Ok(array) if array.iter().any(|&value| value > 255) => {
                    Ok(Self::Sixteen(array.into()))
                }
                Ok(array) => Ok(Self::Eight(array.mapv(|value| value as u8).into())),
            },
        }
    }
}

/// The channels, rows and columns of a single image with at most `max_channels`.
pub fn dimensions(shape: &[usize], max_channels: usize) -> Result<(usize, u32, u32), Problem> {
    let refusal = || Problem::CannotHold(format!("an array of shape {shape:?}"));
    let (channels, rows, columns) = match *shape {
        [rows, columns] => (1, rows, columns),
        [channels, rows, columns] if channels <= max_channels => (channels, rows, columns),
        _ => return Err(refusal()),
    };
    let side = |length| i32::try_from(length).map(i32::cast_unsigned).map_err(|_| refusal());
    Ok((channels, side(rows)?, side(columns)?))
}

/// Makes a raster of decoded pixels, whose `shape` is (rows, columns, channels).
pub fn from_pixels<T: Copy + Default>(
    shape: [usize; 3],
    pixels: Vec<T>,
) -> Result<Raster<'static>, Problem>
where
    Samples<'static>: From<ArrayD<T>>,
{
    let pixels = ArrayD::from_shape_vec(&shape[..], pixels).map_err(Problem::damaged)?;
    Ok(Raster::new(layout::into_planes(pixels)).with_metadata(Metadata::of_picture(shape[2])))
}

/// Takes the bytes by value, to free them before the planes are allocated.
pub fn from_big_endian(bytes: Vec<u8>) -> Vec<u16> {
    bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect()
}
