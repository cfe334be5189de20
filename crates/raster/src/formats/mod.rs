//! One module a format, chosen by the extension.

mod jpeg;
mod npy;
mod pgm;
mod picture;
mod png;
mod tiff;

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use crate::Raster;
use crate::error::Problem;

type Output<'a> = BufWriter<&'a mut File>;
type Reader = fn(&Path) -> Result<Raster<'static>, Problem>;
type Writer = fn(&mut Output, &Raster) -> Result<(), Problem>;

pub fn reader_for(path: &Path) -> Result<Reader, Problem> {
    match extension(path).as_str() {
        "npy" => Ok(npy::read),
        "tif" | "tiff" => Ok(tiff::read),
        "png" => Ok(png::read),
        "jpg" | "jpeg" => Ok(jpeg::read),
        "pgm" => Ok(pgm::read),
        _ => Err(Problem::UnreadableExtension),
    }
}

pub fn writer_for(path: &Path) -> Result<Writer, Problem> {
    match extension(path).as_str() {
        "npy" => Ok(npy::write),
        "tif" | "tiff" => Ok(tiff::write),
        "png" => Ok(png::write),
        "pgm" => Ok(pgm::write),
        _ => Err(Problem::UnwritableExtension),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
