//! The reduced copies that a file has of its one page.

use std::sync::Arc;

use super::decoding::Decoder;
use super::directory::{Directory, File};
use super::page::Page;
use super::pixels::Pixels;
use crate::formats::reader::{Reader, Reduce};
use crate::{Metadata, Window};

pub fn of(
    file: &Arc<File>,
    directories: &[Directory],
    main: &Page,
    metadata: &Metadata,
) -> Box<Reduce> {
    let (file, main, metadata) = (file.clone(), main.pixels, metadata.clone());
    let offsets = Vec::from_iter(directories.iter().skip(1).take(64).map(|own| own.offset));
    Box::new(move |factor| {
        let is_wanted = |own: &Pixels| {
            let fits =
                |own: usize, main: usize| [main / factor, main.div_ceil(factor)].contains(&own);
            (own.bands, own.dtype, own.bits) == (main.bands, main.dtype, main.bits)
                && fits(own.width, main.width)
                && fits(own.height, main.height)
        };
        let mut directories =
            offsets.iter().filter_map(|&offset| Some(file.directory(offset).ok()?.0));
        let directory =
            directories.find(|own| Pixels::read(&file, own).is_ok_and(|own| is_wanted(&own)))?;
        let page = Page::read(&file, &directory, false).ok()?;
        let (pixels, unit, nodata) = (page.pixels, page.unit(), metadata.values.nodata.clone());
        let decoder = Decoder::new(file.clone(), vec![page]);
        Some(Reader {
            shape: vec![pixels.bands, pixels.height, pixels.width],
            dtype: pixels.dtype,
            metadata: metadata.clone(),
            unit,
            scratch_bytes: decoder.scratch_bytes(),
            read: Box::new(move |window: &Window| decoder.read(window, nodata.as_deref())),
            mask: None,
            reduced: None,
        })
    })
}
