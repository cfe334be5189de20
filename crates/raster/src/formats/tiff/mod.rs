//! TIFF and BigTIFF, with the conventions of GeoTIFF, GDAL, ImageJ, OME and tifffile.

mod blocks;
mod codec;
mod compressed;
mod container;
mod decoding;
mod description;
mod directory;
mod gdal;
mod geotiff;
mod mask;
mod overviews;
mod page;
mod pixels;
mod pyramid;
mod read;
mod resolution;
mod roles;
mod series;
mod set;
mod snap;
mod tag;
mod write;
mod ycbcr;

pub use compressed::{Compression, Packing};
pub use read::{georeferencing, open};
pub use series::{Series, open_series, series_in};
pub use write::plan;

use tiff_reader::TiffError;

use self::directory::Directory;
use crate::error::Problem;

const REMEDY: &str = "convert the file, for example with gdal_translate";

fn text_tag(directory: &Directory, code: u16) -> Option<&str> {
    directory.texts(code).next()
}

fn numbers_tag(directory: &Directory, code: u16) -> Option<Vec<f64>> {
    directory.numbers(code).map(<[f64]>::to_vec)
}

fn shorts_tag(directory: &Directory, code: u16) -> Option<Vec<u16>> {
    Some(directory.numbers(code)?.iter().map(|&number| number as u16).collect())
}

impl From<TiffError> for Problem {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::Io(error, _) => error.into(),
            TiffError::Truncated { .. } | TiffError::OffsetOutOfBounds { .. } => Self::Truncated,
            other => Self::damaged(other),
        }
    }
}
