//! The sidecars of raw files.

use std::fs;

use crate::passes_on;

/// ENVI, ISCE, GAMMA, ROI_PAC and a VRT, beside 48 bytes; then a VRT as the input.
pub fn sidecars(bytes: &[u8]) {
    let samples: Vec<u8> = (0..48).collect();
    fs::write("a.unw", samples).unwrap();
    for sidecar in ["a.unw.hdr", "a.unw.xml", "a.unw.par", "a_dem.par", "a.unw.rsc", "a.unw.vrt"] {
        fs::write(sidecar, bytes).unwrap();
        passes_on("a.unw");
        // A VRT can name any file, and the fuzzer has no business outside its folder.
        if sidecar.ends_with("vrt") && names_only_the_samples() {
            passes_on(sidecar);
        }
        fs::remove_file(sidecar).unwrap();
    }
}

fn names_only_the_samples() -> bool {
    let files = pellicle::RawOptions::data_files("a.unw.vrt".as_ref());
    files.iter().all(|file| file.as_os_str() == "a.unw")
}
