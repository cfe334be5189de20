//! The sidecars of raw files.

use std::fs;

use crate::passes_on;

/// ENVI, ISCE and ROI_PAC, beside 48 bytes.
pub fn sidecars(bytes: &[u8]) {
    fs::write("a.unw", [0; 48]).unwrap();
    for sidecar in ["a.unw.hdr", "a.unw.xml", "a.unw.rsc"] {
        fs::write(sidecar, bytes).unwrap();
        passes_on("a.unw");
        fs::remove_file(sidecar).unwrap();
    }
}
