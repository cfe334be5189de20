//! The files that GDAL keeps beside an image of any format.

use std::path::{Path, PathBuf};

use crate::Metadata;
use crate::error::Problem;

/// Adds what they say to what the image itself says.
pub fn apply_sidecars(
    _path: &Path,
    _shape: &[usize],
    _metadata: &mut Metadata,
) -> Result<(), Problem> {
    Ok(())
}

/// Those that exist, and describe the image at `path` alone.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let files = ["ovr", "aux.xml"].map(|suffix| path.with_added_extension(suffix));
    files.into_iter().filter(|file| file.is_file()).collect()
}
