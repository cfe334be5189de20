//! One module a format, chosen by the extension.

pub mod composed;
pub mod container;
pub mod gdal;
mod jpeg;
mod jpeg2000;
pub mod nifti;
mod npy;
mod pgm;
mod picture;
mod plan;
mod png;
pub mod raw;
mod reader;
mod tiff;

use std::path::{Path, PathBuf};

pub use plan::{Header, Placement, Plan, reserve};
pub use reader::{Opened, Reader};
pub use tiff::{Compression, Packing, Series, series_in};

use crate::atomic::Output;
use crate::error::Problem;
use crate::format::{Format, extension_of};
use crate::{Dtype, Member, Raster};
use raw::RawOptions;

/// Encodes an image whole, and gives the type that it stored.
pub type Encoder = fn(&mut Output, &Raster) -> Result<Dtype, Problem>;

/// `part` is what follows the file's name after a colon. The band that it asks for is given back.
pub fn open<'p>(
    path: &Path,
    mut part: Option<&'p str>,
    options: &RawOptions,
) -> Result<(Opened, Option<&'p str>), Problem> {
    let is_companion = extension_of(path) == "ome";
    if is_companion || Format::of(path) == Format::Tiff {
        let number = part.and_then(|part| part.strip_prefix("series")?.parse().ok());
        if let Some(number) = number.or(is_companion.then_some(1)) {
            let reader = tiff::open_series(path, number)?;
            return Ok((Opened::Windows(reader), part.filter(|part| !part.starts_with("series"))));
        }
    }
    let mut opened = match Format::of_input(path) {
        Format::Npy => Opened::Windows(npy::open(path)?),
        Format::Tiff | Format::Jpeg2000 => Opened::Windows(open_member(path, Member::open(path)?)?),
        Format::Raw if let Some(reader) = composed::open_vrt(path)? => Opened::Windows(reader),
        Format::Raw => Opened::Windows(raw::open(path, options)?),
        Format::Png => Opened::Whole(png::read(path)?),
        Format::Jpeg => Opened::Whole(jpeg::read(path)?),
        Format::Pgm => Opened::Whole(pgm::read(path)?),
        Format::Nifti { is_compressed } => Opened::Whole(nifti::read(path, is_compressed)?),
        Format::Container | Format::Grid => {
            let reader;
            (reader, part) = container::open(path, part)?;
            return Ok((Opened::Windows(reader), part));
        }
    };
    let (shape, metadata) = match &mut opened {
        Opened::Windows(reader) => (&reader.shape[..], &mut reader.metadata),
        Opened::Whole(raster) => (raster.samples.shape(), &mut raster.metadata),
    };
    gdal::apply_sidecars(path, shape, metadata)?;
    Ok((opened, part))
}

/// A file that may lie in an archive, which only the formats of satellites' bands do. `path` is its name.
pub fn open_member(path: &Path, member: Member) -> Result<Reader, Problem> {
    match Format::of(path) {
        Format::Jpeg2000 => jpeg2000::open(member),
        _ => tiff::open(path, member),
    }
}

/// `None` for a format that is written by windows.
pub fn encoder(path: &Path) -> Option<Encoder> {
    match Format::of(path) {
        Format::Png => Some(png::write),
        Format::Pgm => Some(pgm::write),
        Format::Container => Some(container::write),
        Format::Grid => Some(container::write_grid),
        Format::Nifti { is_compressed: false } => Some(nifti::write),
        Format::Nifti { is_compressed: true } => Some(nifti::write_compressed),
        _ => None,
    }
}

pub fn plan(path: &Path, header: Header, options: &RawOptions) -> Result<Plan, Problem> {
    match Format::of(path) {
        Format::Npy => npy::plan(header),
        Format::Tiff => tiff::plan(path, header, options),
        Format::Raw => raw::plan(path, header, options),
        Format::Grid if header.dtype.is_complex() => {
            Err(Problem::CannotHold("complex samples".into()))
        }
        Format::Container | Format::Grid | Format::Nifti { .. } => Plan::spool(header),
        _ => Err(Problem::CannotHold(format!("this image of {}", header.dtype))),
    }
}

/// The files that exist beside `path` and describe it, and so must go when it does.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let mut files = gdal::companions(path);
    if Format::of_input(path) == Format::Raw {
        files.extend(raw::companions(path));
    }
    files
}
