//! GDAL's masks: a directory after its page, or a TIFF called `NAME.tif.msk`. A sample of 0 is invalid.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::{Array3, Axis};

use super::decoding::Decoder;
use super::directory::{Directory, File};
use super::page::Page;
use super::pixels::Pixels;
use super::{tag, text_tag};
use crate::error::Problem;
use crate::formats::reader::ReadWindow;
use crate::{Samples, Window};

/// `directories[indices[page]]` is that page's own mask. As in GDAL, it comes before one in a file.
pub fn open(
    path: &Path,
    file: &Arc<File>,
    directories: &[Directory],
    indices: &[Option<usize>],
    image: &Pixels,
    planes: usize,
) -> Result<Option<Box<ReadWindow<Array3<bool>>>>, Problem> {
    let own: Vec<_> = indices.iter().flatten().copied().collect();
    let (decoder, slots) = if !own.is_empty() {
        let pages = super::read::read_pages(file, directories, &own)?;
        let mut next = 0..;
        let slots = indices.iter().map(|index| index.and_then(|_| next.next())).collect();
        (Decoder::new(Arc::clone(file), pages), slots)
    } else if let Some(path) = sidecar(path).filter(|_| planes == image.bands) {
        match open_sidecar(&path, image) {
            Ok(Some(decoder)) => (decoder, vec![Some(0)]),
            Ok(None) => return Ok(None),
            Err(problem) => return Err(Problem::InSidecar(path, Box::new(problem))),
        }
    } else {
        return Ok(None);
    };
    let bands = image.bands;
    Ok(Some(Box::new(move |window: &Window| read(&decoder, &slots, bands, window))))
}

fn sidecar(path: &Path) -> Option<PathBuf> {
    ["msk", "MSK"]
        .map(|extension| path.with_added_extension(extension))
        .into_iter()
        .find(|path| path.is_file())
}

/// `None` for a file that GDAL would not take for a mask, such as a raw one of our own.
fn open_sidecar(path: &Path, image: &Pixels) -> Result<Option<Decoder>, Problem> {
    let file = match File::open(path) {
        Err(Problem::Damaged(_)) => return Ok(None),
        other => other?,
    };
    let Some(mut directory) = file.chain()?.directories.into_iter().next() else { return Ok(None) };
    directory.load(&file)?;
    if !text_tag(&directory, tag::GDAL_METADATA)
        .is_some_and(|items| items.contains("INTERNAL_MASK_FLAGS_"))
    {
        return Ok(None);
    }
    let page = Page::read(&file, &directory, false)?;
    if !page.pixels.can_mask(image) {
        return Err(Problem::unsupported(
            "masks of another size or number of bands than their image",
            "remove the mask, or make it again",
        ));
    }
    Ok(Some(Decoder::new(Arc::new(file), vec![page])))
}

/// `slots` gives the decoder's page for each page of the image, which has so many `bands`.
fn read(
    decoder: &Decoder,
    slots: &[Option<usize>],
    bands: usize,
    window: &Window,
) -> Result<Array3<bool>, Problem> {
    let own_bands = decoder.page(0).pixels.bands;
    let own_plane = |plane: &usize| {
        let slot = (*slots.get(plane / bands)?)?;
        Some(slot * own_bands + plane % own_bands)
    };
    let mut planes: Vec<_> = window.planes.iter().filter_map(own_plane).collect();
    planes.sort_unstable();
    planes.dedup();
    let mut valid = Array3::from_elem(window.shape(), true);
    let Samples::U8(mask) = decoder.read(&window.of_planes(&planes), None)? else {
        unreachable!("a mask has been checked to hold bytes")
    };
    for (plane, mut valid) in window.planes.iter().zip(valid.outer_iter_mut()) {
        if let Some(index) = own_plane(plane).and_then(|plane| planes.binary_search(&plane).ok()) {
            valid.zip_mut_with(&mask.index_axis(Axis(0), index), |valid, &byte| *valid = byte != 0);
        }
    }
    Ok(valid)
}
