//! One module a format, chosen by the extension.

mod jpeg;
mod npy;
mod pgm;
mod picture;
mod png;
pub mod raw;
mod tiff;

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use crate::error::Problem;
use crate::rows::Windows;
use crate::{Dtype, Raster, RawOptions};

pub type Output<'a> = BufWriter<&'a mut File>;
type Reader = fn(&Path) -> Result<Raster<'static>, Problem>;
/// Gives the type that it stored.
type Writer = fn(&mut Output, &Raster) -> Result<Dtype, Problem>;

/// `None` for what can only be a raw file.
pub fn reader_for(path: &Path) -> Option<Reader> {
    match extension_of(path).as_str() {
        "npy" => Some(npy::read),
        "tif" | "tiff" => Some(tiff::read),
        "png" => Some(png::read),
        "jpg" | "jpeg" => Some(jpeg::read),
        "pgm" => Some(pgm::read),
        _ => None,
    }
}

/// `None` for a file that has more than one plane, or whose format must be read whole.
pub fn windows_of(path: &Path, options: &RawOptions) -> Result<Option<Windows>, Problem> {
    match extension_of(path).as_str() {
        "npy" => npy::windows(path),
        "tif" | "tiff" => tiff::windows(path),
        _ if reader_for(path).is_none() => raw::windows(path, options),
        _ => Ok(None),
    }
}

/// `None` for what can only be a raw file.
pub fn writer_for(path: &Path) -> Option<Writer> {
    match extension_of(path).as_str() {
        "npy" => Some(npy::write),
        "tif" | "tiff" => Some(tiff::write),
        "png" => Some(png::write),
        "pgm" => Some(pgm::write),
        _ => None,
    }
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
