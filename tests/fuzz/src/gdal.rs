//! What GDAL and ArcGIS keep beside an image, and coordinate systems.

use std::fs;

use pellicle::ndarray::Array3;
use pellicle::{Metadata, Raster};

use crate::passes_on;

/// As an `.aux.xml`, as the WKT in one, as a world file, as ArcGIS's metadata and as a camera model.
pub fn sidecars(bytes: &[u8]) {
    if !fs::exists("geo.tif").unwrap() {
        let metadata = Metadata::default().for_bands(&["a".into(), "b".into()]);
        let image = Raster::new(Array3::<u8>::zeros((2, 2, 3))).with_metadata(metadata);
        pellicle::write("geo.tif", &image).unwrap();
    }
    fs::write("geo.wld", "1\n0\n0\n-1\n5\n7\n").unwrap();
    let system = [b"<PAMDataset><SRS>", bytes, b"</SRS></PAMDataset>"].concat();
    for (sidecar, bytes) in [
        ("geo.tif.aux.xml", bytes),
        ("geo.tif.aux.xml", &system),
        ("geo.tfw", bytes),
        ("geo.xml", bytes),
        ("geo.rpb", bytes),
    ] {
        fs::write(sidecar, bytes).unwrap();
        passes_on("geo.tif");
        fs::remove_file(sidecar).unwrap();
    }
    keys(bytes);
}

/// As GeoTIFF's keys, with the same bytes for their numbers and their text.
fn keys(bytes: &[u8]) {
    const START: u32 = 10;
    let len = bytes.len() as u32;
    let tags: [(u16, u16, u32, u32); 11] = [
        (256, 4, 1, 2),
        (257, 4, 1, 1),
        (258, 3, 1, 8),
        (262, 3, 1, 1),
        (273, 4, 1, 8),
        (279, 4, 1, 2),
        (33550, 12, 3, START + len),
        (33922, 12, 6, START + len),
        (34735, 3, len / 2, START),
        (34736, 12, len / 8, START),
        (34737, 2, len, START),
    ];
    let directory = START + len + 48;
    let ones = 1_f64.to_le_bytes().repeat(6);
    let mut file = [&b"II*\0"[..], &directory.to_le_bytes(), &[7, 7], bytes, &ones].concat();
    file.extend((tags.len() as u16).to_le_bytes());
    for (tag, kind, count, value) in tags {
        file.extend([tag, kind].map(u16::to_le_bytes).concat());
        file.extend([count, value].map(u32::to_le_bytes).concat());
    }
    file.extend([0; 4]);
    fs::write("keys.tif", file).unwrap();
    passes_on("keys.tif");
}
