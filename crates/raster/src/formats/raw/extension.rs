//! What the extension of a raw file says about its samples.

use super::description::{BYTES, COMPLEX, FLOATS, Stored};

pub fn stored_type(extension: &str) -> Option<Stored> {
    match extension {
        "f32" | "flt" | "phs" | "cor" | "coh" | "cc" | "unw" => Some(FLOATS),
        "int" | "c64" | "slc" | "rslc" | "diff" => Some(COMPLEX),
        "i8" | "pha" => Some(Stored::BytePhase),
        "u8" | "msk" => Some(BYTES),
        _ => None,
    }
}

/// Sidecars have no type for byte phase, so the extension tells it from other bytes.
pub fn refine(stored: Stored, extension: &str) -> Stored {
    let is_phase = stored == BYTES && stored_type(extension) == Some(Stored::BytePhase);
    if is_phase { Stored::BytePhase } else { stored }
}

/// Whether the file has an amplitude band, when nothing else tells.
pub fn usually_has_amplitude(extension: &str) -> bool {
    matches!(extension, "unw" | "cor")
}

/// Whether the first of two bands is amplitude, when the sidecar is not a radar program's.
pub fn may_have_amplitude(extension: &str) -> bool {
    matches!(extension, "unw" | "cor" | "coh" | "cc")
}
