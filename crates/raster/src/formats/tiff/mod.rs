//! TIFF and BigTIFF, with the conventions of GeoTIFF, GDAL, ImageJ, OME and tifffile.

mod blocks;
mod complex;
mod container;
mod decoding;
mod description;
mod direct;
mod gdal;
mod geotiff;
mod page;
mod read;
mod resolution;
mod write;

pub use read::open;
pub use write::plan;

use tiff_reader::{Ifd, TiffError};

use crate::error::Problem;

const WAY_OUT: &str = "convert the file, for example with gdal_translate";

fn text_tag(directory: &Ifd, code: u16) -> Option<&str> {
    directory.tag(code)?.value.as_str()
}

fn numbers_tag(directory: &Ifd, code: u16) -> Option<Vec<f64>> {
    directory.tag(code)?.value.as_f64_vec()
}

fn shorts_tag(directory: &Ifd, code: u16) -> Option<Vec<u16>> {
    Some(directory.tag(code)?.value.as_u16_slice()?.to_vec())
}

impl From<TiffError> for Problem {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::Io(error, _) => error.into(),
            TiffError::Truncated { .. } | TiffError::OffsetOutOfBounds { .. } => Self::Truncated,
            TiffError::UnsupportedBitsPerSample(bits) => {
                Self::unsupported(format!("{bits}-bit samples of this kind"), WAY_OUT)
            }
            TiffError::UnsupportedCompression(code) => {
                Self::unsupported(format!("TIFF files with compression {code}"), WAY_OUT)
            }
            other => Self::damaged(other),
        }
    }
}
