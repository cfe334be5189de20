//! The checks that every format shares, around one call to the format's own code.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Problem};
use crate::{Raster, atomic, formats, layout};

/// Reads a whole `.npy`, TIFF, PNG, JPEG or PGM file into an array in standard layout.
///
/// # Errors
/// The file is missing, damaged, of a kind that is not supported, or holds over 4 GiB of samples.
pub fn read(path: impl AsRef<Path>) -> Result<Raster<'static>, Error> {
    let path = path.as_ref();
    read_file(path).map_err(|problem| problem.reading(path))
}

/// Writes a `.npy`, TIFF, PNG or PGM file, with as much of the metadata as the format holds.
///
/// # Errors
/// The format cannot hold the samples without loss, there are over 4 GiB of them, or the file
/// system fails. An existing file is then as it was.
pub fn write(path: impl AsRef<Path>, raster: &Raster) -> Result<(), Error> {
    let path = path.as_ref();
    check_output(path)?;
    write_file(path, raster).map_err(|problem| problem.writing(path))
}

/// Finds a mistake in the name of an output before a long job does. It creates nothing.
///
/// # Errors
/// The extension is not one that [`write()`] knows, the folder is missing, or `path` is a folder.
pub fn check_output(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    check_destination(path).map_err(|problem| problem.writing(path))
}

fn read_file(path: &Path) -> Result<Raster<'static>, Problem> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Problem::Missing),
        Err(error) => Err(error.into()),
        Ok(file) if !file.is_file() => Err(Problem::NotAFile),
        Ok(file) if file.len() == 0 => Err(Problem::Empty),
        Ok(_) => formats::reader_for(path)?(path),
    }
}

fn write_file(path: &Path, raster: &Raster) -> Result<(), Problem> {
    let write = formats::writer_for(path)?;
    layout::checked_len(raster.samples.shape(), raster.samples.dtype())?;
    atomic::replace(path, |file| {
        let mut output = BufWriter::new(file);
        write(&mut output, raster)?;
        Ok(output.flush()?)
    })
}

fn check_destination(path: &Path) -> Result<(), Problem> {
    let target = atomic::follow_links(path)?;
    if target.exists() && !target.is_file() {
        return Err(Problem::NotAFile);
    }
    formats::writer_for(path)?;
    let folder = atomic::folder_of(&target);
    if !folder.is_dir() {
        return Err(Problem::MissingFolder(folder.to_owned()));
    }
    Ok(())
}
