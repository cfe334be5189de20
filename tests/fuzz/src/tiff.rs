//! TIFF files, and the texts that their tags hold.

use std::fs;

use pellicle_raster::{RawOptions, Source};

use crate::passes_on;

/// Bytes that start as a TIFF does are a whole file. Any others are the text of its tags.
pub fn descriptions(bytes: &[u8]) {
    // A few bytes can describe gigabytes, which would only slow the search.
    const MAX_SAMPLES: usize = 1 << 16;
    let is_file = bytes.starts_with(b"II") || bytes.starts_with(b"MM");
    fs::write("a.tif", if is_file { bytes.to_vec() } else { described(bytes) }).unwrap();
    let Ok(source) = Source::open("a.tif".as_ref(), &RawOptions::default()) else { return };
    if source.shape().iter().product::<usize>() <= MAX_SAMPLES
        && source.scratch_bytes() <= 64 * MAX_SAMPLES
    {
        passes_on("a.tif");
    }
}

/// Six pages of two bytes, with these as their description, GDAL's items and SNAP's XML.
fn described(bytes: &[u8]) -> Vec<u8> {
    const PAGES: u32 = 6;
    let (text, len) = (8 + 2 * PAGES, bytes.len() as u32 + 1);
    let mut file = [&b"II*\0\0\0\0\0"[..], &[7; 2 * PAGES as usize], bytes, &[0]].concat();
    let mut link = 4;
    for page in 0..PAGES {
        let number = |tag: u16, value: u32| (tag, 4_u16, 1_u32, value);
        let short = |tag: u16, value: u32| (tag, 3, 1, value);
        let tags = [
            number(256, 2),
            number(257, 1),
            short(258, 8),
            short(262, 1),
            (270, 2, len, text),
            number(273, 8 + 2 * page),
            number(279, 2),
            (42112, 2, len, text),
            (65000, 2, len, text),
        ];
        file.resize(file.len().next_multiple_of(2), 0);
        let start = file.len() as u32;
        file[link..link + 4].copy_from_slice(&start.to_le_bytes());
        file.extend((tags.len() as u16).to_le_bytes());
        for (tag, kind, count, value) in tags {
            file.extend(
                [
                    &tag.to_le_bytes()[..],
                    &kind.to_le_bytes(),
                    &count.to_le_bytes(),
                    &value.to_le_bytes(),
                ]
                .concat(),
            );
        }
        link = file.len();
        file.extend([0; 4]);
    }
    file
}
