//! The files that GDAL keeps beside an image.

use std::fs;

use crate::passes_on;

pub fn sidecars(bytes: &[u8]) {
    fs::write("a.tif.aux.xml", bytes).unwrap();
    passes_on("a.tif");
}
