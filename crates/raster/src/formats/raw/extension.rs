//! What the name of a raw file says about its samples.

use std::path::Path;

use super::description::{BYTES, COMPLEX, FLOATS, SHORTS, Stored};
use crate::Dtype;
use crate::format::extension_of;

/// In lower case. ISCE adds `.geo` and `.full` to a name that already says what the file holds.
pub fn of(path: &Path) -> String {
    let (last, before) = (extension_of(path), extension_of(&path.with_extension("")));
    if matches!(&*last, "geo" | "full") && !before.is_empty() { before } else { last }
}

pub fn stored_type(extension: &str) -> Option<Stored> {
    match extension {
        "f32" | "flt" | "phs" | "cor" | "coh" | "cc" | "unw" => Some(FLOATS),
        "mli" | "rmli" | "sim_unw" | "hgt_sim" => Some(FLOATS),
        "int" | "c64" | "slc" | "rslc" | "diff" => Some(COMPLEX),
        "i8" | "pha" => Some(Stored::BytePhase),
        "u8" | "msk" | "flg" => Some(BYTES),
        _ if is_labels(extension) => Some(BYTES),
        _ => None,
    }
}

/// Sidecars have no type for byte phase, so the extension tells it from other bytes.
pub fn refine(stored: Stored, extension: &str) -> Stored {
    let is_byte = matches!(stored, Stored::Plain(Dtype::U8 | Dtype::I8));
    if is_byte && stored_type(extension) == Some(Stored::BytePhase) {
        Stored::BytePhase
    } else {
        stored
    }
}

/// The types and band counts that ROI_PAC gives such a file, and then those that others do.
pub fn in_roi_pac(extension: &str) -> Vec<(Stored, usize)> {
    match (extension, stored_type(extension)) {
        ("cor", _) => vec![(FLOATS, 2), (FLOATS, 1), (BYTES, 1)],
        ("unw" | "hgt" | "trans" | "amp", _) => vec![(FLOATS, 2), (FLOATS, 1)],
        ("msk", _) => vec![(FLOATS, 2), (BYTES, 1), (FLOATS, 1)],
        ("dem", _) => vec![(SHORTS, 1), (FLOATS, 1)],
        ("coh" | "cc", _) => vec![(FLOATS, 1), (FLOATS, 2), (BYTES, 1)],
        (_, Some(FLOATS)) => vec![(FLOATS, 1), (FLOATS, 2)],
        (_, Some(stored)) => vec![(stored, 1)],
        // Eight bytes a pixel could be complex or two bands, so that is left to fail.
        (_, None) => vec![(FLOATS, 1), (SHORTS, 1), (BYTES, 1)],
    }
}

/// The types that GAMMA gives such a file. It has no files of two bands.
pub fn in_gamma(extension: &str) -> Vec<(Stored, usize)> {
    let types = match (extension, stored_type(extension)) {
        ("slc" | "rslc", _) => vec![COMPLEX, Stored::ComplexI16],
        // A flattened or a differential interferogram, wrapped or not.
        ("flt" | "diff", _) | (_, None) => vec![COMPLEX, FLOATS],
        _ if is_coherence(extension) => vec![FLOATS, BYTES],
        (_, Some(stored)) => vec![stored],
    };
    types.into_iter().map(|stored| (stored, 1)).collect()
}

/// Whether the file has an amplitude band, when nothing else tells.
pub fn usually_has_amplitude(extension: &str) -> bool {
    matches!(extension, "unw" | "cor")
}

/// Whether the first of two bands is amplitude, when the sidecar is not a radar program's.
pub fn may_have_amplitude(extension: &str) -> bool {
    extension == "unw" || is_coherence(extension)
}

pub fn is_coherence(extension: &str) -> bool {
    matches!(extension, "cor" | "coh" | "cc")
}

pub fn is_mask(extension: &str) -> bool {
    extension == "msk"
}

/// Connected components, as ISCE and ROI_PAC name them.
pub fn is_labels(extension: &str) -> bool {
    matches!(extension, "conncomp" | "byt")
}
