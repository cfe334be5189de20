//! Whole files in one call.

use std::path::Path;

use crate::error::Error;
use crate::{Raster, RawOptions, Source, stage};

/// Reads a whole `.npy`, TIFF, HDF5, netCDF, PNG, JPEG or PGM file, or a raw file that has a sidecar, into an
/// array in standard layout. The samples are as stored; the jobs apply nodata, masks and scale.
///
/// `FILE:BAND` names one band of a file, by its name or by its number from 1. `FILE:DATASET` names a raster in
/// HDF5 or netCDF.
///
/// # Errors
/// The file is missing, damaged, of a kind that is not supported, or holds over 4 GiB of samples.
pub fn read(path: impl AsRef<Path>) -> Result<Raster<'static>, Error> {
    read_with(path, &RawOptions::default())
}

/// Like [`read()`], with options that describe a raw file that has no sidecar.
///
/// # Errors
/// Those of [`read()`]; or a raw file has no sidecar, and no width is given that matches its length.
pub fn read_with(path: impl AsRef<Path>, options: &RawOptions) -> Result<Raster<'static>, Error> {
    Source::open(path.as_ref(), options)?.into_raster()
}

/// Writes a `.npy`, TIFF, HDF5, netCDF, PNG, PGM or raw file, with as much of the metadata as the format holds.
///
/// A raw file gets sidecars. Files that described an older output of this name are removed.
///
/// # Errors
/// The format cannot hold the samples without loss, there are over 4 GiB of them, or the file system fails. An existing
/// file is then unchanged.
pub fn write(path: impl AsRef<Path>, raster: &Raster) -> Result<(), Error> {
    write_with(path, raster, &RawOptions::default())
}

/// Like [`write()`], but writes a raw file in the byte order that `options` gives.
///
/// # Errors
/// Those of [`write()`].
pub fn write_with(
    path: impl AsRef<Path>,
    raster: &Raster,
    options: &RawOptions,
) -> Result<(), Error> {
    stage(path.as_ref(), raster, options)?.commit()
}
