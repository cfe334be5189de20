//! The checks that every format shares, around one call to the format's own code.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Problem};
use crate::formats::raw;
use crate::{Raster, RawOptions, atomic, formats, layout};

/// Reads a whole `.npy`, TIFF, PNG, JPEG or PGM file, or a raw file that has a sidecar, into an
/// array in standard layout.
///
/// # Errors
/// The file is missing, damaged, of a kind that is not supported, or holds over 4 GiB of samples.
pub fn read(path: impl AsRef<Path>) -> Result<Raster<'static>, Error> {
    read_with(path, &RawOptions::default())
}

/// [`read()`], with what a raw file needs if it has no sidecar.
///
/// # Errors
/// Those of [`read()`]; or a raw file has no sidecar, and no width that fits its length.
pub fn read_with(path: impl AsRef<Path>, options: &RawOptions) -> Result<Raster<'static>, Error> {
    let path = path.as_ref();
    read_file(path, options).map_err(|problem| problem.reading(path))
}

/// Writes a `.npy`, TIFF, PNG, PGM or raw file, with as much of the metadata as the format holds.
///
/// A raw file `NAME.ext` gets an ENVI header, `NAME.ext.hdr`.
///
/// # Errors
/// The format cannot hold the samples without loss, there are over 4 GiB of them, or the file
/// system fails. An existing file is then as it was.
pub fn write(path: impl AsRef<Path>, raster: &Raster) -> Result<(), Error> {
    write_with(path, raster, &RawOptions::default())
}

/// [`write()`], with a raw file in the byte order of `options`.
///
/// # Errors
/// Those of [`write()`].
pub fn write_with(
    path: impl AsRef<Path>,
    raster: &Raster,
    options: &RawOptions,
) -> Result<(), Error> {
    let path = path.as_ref();
    check_output(path)?;
    write_file(path, raster, options).map_err(|problem| problem.writing(path))
}

/// Finds a mistake in the name of an output before a long job does. It creates nothing.
///
/// # Errors
/// The extension is not one that [`write()`] knows, the folder is missing, or `path` is a folder.
pub fn check_output(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    check_destination(path).map_err(|problem| problem.writing(path))
}

fn read_file(path: &Path, options: &RawOptions) -> Result<Raster<'static>, Problem> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Problem::Missing),
        Err(error) => Err(error.into()),
        Ok(file) if !file.is_file() => Err(Problem::NotAFile),
        Ok(file) if file.len() == 0 => Err(Problem::Empty),
        Ok(_) => match formats::reader_for(path) {
            Some(read) => read(path),
            None => raw::read(path, options),
        },
    }
}

fn write_file(path: &Path, raster: &Raster, options: &RawOptions) -> Result<(), Problem> {
    layout::checked_len(raster.samples.shape(), raster.samples.dtype())?;
    let Some(write) = formats::writer_for(path) else { return raw::write(path, raster, options) };
    atomic::replace(path, |file| {
        let mut output = BufWriter::new(file);
        write(&mut output, raster)?;
        Ok(output.flush()?)
    })
}

fn check_destination(path: &Path) -> Result<(), Problem> {
    check_place(path)?;
    if raw::is_writable(path) {
        let header = raw::header_of(path);
        check_place(&header).map_err(|problem| Problem::InSidecar(header, Box::new(problem)))
    } else {
        formats::writer_for(path).map(drop).ok_or(Problem::UnwritableExtension)
    }
}

fn check_place(path: &Path) -> Result<(), Problem> {
    let target = atomic::follow_links(path)?;
    if target.exists() && !target.is_file() {
        return Err(Problem::NotAFile);
    }
    let folder = atomic::folder_of(&target);
    if !folder.is_dir() {
        return Err(Problem::MissingFolder(folder.to_owned()));
    }
    Ok(())
}
