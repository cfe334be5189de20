//! Which of the files around an output are its own, and so go when it is replaced.

use std::fs;
use std::path::{Path, PathBuf};

use super::description::Description;
use super::folder::Folder;
use super::{sidecar, snap, vrt};
use crate::format::Format;

/// The sidecars that exist, and describe the file at `path` alone.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let folder = Folder::of(path);
    let len = fs::metadata(path).map(|old| old.len()).ok();
    let fits = |found: Result<Option<Description>, _>| {
        found.ok().flatten().zip(len).is_some_and(|(description, len)| description.fits(len))
    };
    let mut files = Vec::new();
    for suffix in sidecar::SUFFIXES {
        files.extend(folder.find(path, suffix).filter(|file| match suffix {
            ".hdr" => other_owner(path).is_none(),
            ".vrt" => !is_another_vrt(file, path),
            // It is often kept for files that are yet to be made, or for several.
            ".par" => {
                fits(sidecar::read_own(file, &folder, len.unwrap_or(0)))
                    && sidecar::undescribed(&folder, path).is_empty()
            }
            _ => true,
        }));
    }
    // SNAP writes the header of what it expects back before there is such a file, and needs it after.
    let is_alone = |header: &PathBuf| {
        let has_len = |rival: &PathBuf| fs::metadata(rival).map(|rival| rival.len()).ok() == len;
        !snap::is_for_snaphu(path)
            && !sidecar::SUFFIXES.iter().any(|suffix| folder.find(path, suffix).is_some())
            && fits(sidecar::read_shared(header, &folder))
            && !sidecar::undescribed(&folder, &path.with_extension("")).iter().any(has_len)
    };
    files.extend(sidecar::shared_header(&folder).filter(is_alone));
    files
}

/// The file `NAME.ext.img` that the header of a new `NAME.ext` now describes.
pub fn other_owner(path: &Path) -> Option<PathBuf> {
    let header = Some(path.with_added_extension("hdr")).filter(|header| header.is_file())?;
    let is_described = |file: &PathBuf| {
        let len = fs::metadata(file).map_or(0, |file| file.len());
        let found = sidecar::read_shared(&header, &Folder::of(file));
        Format::of_input(file) == Format::Raw && matches!(found, Ok(Some(found)) if found.fits(len))
    };
    sidecar::undescribed(&Folder::of(path), path).into_iter().find(is_described)
}

/// Whether `file` is a VRT of something else than `path`.
pub fn is_another_vrt(file: &Path, path: &Path) -> bool {
    file.is_file()
        && sidecar::read_text(file).is_ok_and(|text| vrt::names_another_file(&text, path))
}
