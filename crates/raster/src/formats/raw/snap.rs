//! The habits of ESA's SNAP, whose bands are ENVI files `NAME.img` with a header `NAME.hdr`.

use std::path::{Path, PathBuf};

use super::description::Description;
use super::folder::name_of;

/// SNAP exports for SNAPHU in the machine's byte order, under headers that say big-endian.
pub fn is_for_snaphu(path: &Path) -> bool {
    name_of(path).ends_with(".snaphu.img")
}

/// `i_NAME.img` and `q_NAME.img`, the parts of a complex image, if `path` is one and both exist.
pub fn quadrature_files(path: &Path) -> Option<[PathBuf; 2]> {
    let name = path.file_name()?.to_str().filter(|_| name_of(path).ends_with(".img"))?;
    let rest = name.strip_prefix(['i', 'q']).filter(|rest| rest.starts_with(['_', '.']))?;
    let files = ['i', 'q'].map(|part| path.with_file_name(format!("{part}{rest}")));
    files.iter().all(|file| file.is_file()).then_some(files)
}

/// Two bands that are named as their files are; `None` unless the parts are alike.
pub fn join(parts: [Description; 2], files: [PathBuf; 2]) -> Option<Description> {
    let layout = |part: &Description| (part.stored, part.shape(), part.big_endian);
    let is_plain = |part: &Description| part.bands == 1 && part.scattered.is_empty();
    if layout(&parts[0]) != layout(&parts[1])
        || !parts.iter().all(is_plain)
        || parts[0].stored.parts() > 1
    {
        return None;
    }
    let mut joined = Description { bands: 2, amplitude_first: false, ..parts[0].clone() };
    for (band, (part, file)) in parts.iter().zip(files).enumerate() {
        joined.metadata.set_item("DESCRIPTION", Some(band), file.file_stem()?.to_str()?);
        if let Some(scaling) = part.metadata.scaling(0) {
            joined.metadata.set_scaling(band, scaling);
        }
        joined.scattered.push(part.band(0, file));
    }
    Some(joined)
}
