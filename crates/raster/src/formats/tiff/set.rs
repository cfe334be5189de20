//! Reads an OME image whose planes may lie in many files. None is held open, since there may be thousands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ndarray::{Array3, ArrayD};

use super::decoding::Decoder;
use super::description::Description;
use super::description::ome::{self, Image, Run};
use super::directory::File;
use super::page::Page;
use super::read::{read_metadata, read_pages};
use super::series::{beside, embedded_xml};
use crate::error::Problem;
use crate::formats::reader::Reader;
use crate::samples::with_type;
use crate::{Window, layout};

struct Member {
    path: PathBuf,
    /// The offset of each page's directory.
    offsets: Vec<u64>,
}

fn within(path: &Path) -> impl Fn(Problem) -> Problem {
    move |problem| Problem::InDataFile(path.into(), problem.into())
}

/// `holder` is the file that has the XML.
pub fn open(holder: &Path, image: &Image, description: Description) -> Result<Reader, Problem> {
    let mut by_file = BTreeMap::<_, Vec<&Run>>::new();
    image.runs.iter().for_each(|run| by_file.entry(run.file.as_deref()).or_default().push(run));
    // For each plane: its member, and its page there.
    let (mut places, mut members, mut placed) = (vec![None; image.planes], Vec::new(), 0);
    let (mut first, mut scratch_bytes) = (None, 0);
    for (name, runs) in by_file {
        let path = beside(holder, name)?;
        let mut add = || {
            if !path.is_file() {
                return Err(Problem::Missing);
            }
            let (file, mut indices) = (File::open(&path)?, Vec::new());
            let expected = runs[0].uuid.as_deref().filter(|_| name.is_some());
            if let Some(expected) = expected
                && embedded_xml(&file)?.is_some_and(|xml| ome::has_other_uuid(&xml, expected))
            {
                return Err(Problem::OtherAcquisition);
            }
            let mut directories = file.chain()?.directories;
            for run in &runs {
                let own = (run.directory..directories.len()).take(run.max_count);
                for (place, index) in places[run.first_plane..].iter_mut().zip(own) {
                    (*place, placed) = (Some((members.len(), indices.len())), placed + 1);
                    indices.push(index);
                }
                if placed > 2 * image.planes {
                    return Err(Problem::damaged("its OME-XML lists planes many times"));
                }
            }
            let Some(&index) = indices.first() else { return Err(Problem::Truncated) };
            let mut pages = read_pages(&file, &directories, &indices)?;
            let offsets = indices.iter().map(|&index| directories[index].offset).collect();
            let pixels = pages[0].pixels;
            let (_, Page { pixels: expected, .. }) = match &first {
                Some(first) => first,
                None => {
                    directories[index].load(&file)?;
                    let page = Page::read(&file, &directories[index], false)?;
                    &*first.insert((directories.swap_remove(index), page))
                }
            };
            if !expected.matches(&pixels) || [pixels.width, pixels.height] != image.size {
                return Err(Problem::damaged("its pages have another size or type than the image"));
            }
            pages.truncate(1);
            scratch_bytes = scratch_bytes.max(Decoder::new(Arc::new(file), pages).scratch_bytes());
            Ok(offsets)
        };
        let offsets = add().map_err(within(&path))?;
        members.push(Member { path, offsets });
    }
    let missing = places.iter().filter(|place| place.is_none()).count();
    let (Some((directory, page)), 0) = (first, missing) else {
        return Err(Problem::MissingPlanes { missing, planes: image.planes });
    };
    let places = Vec::from_iter(places.into_iter().flatten());

    let pixels = page.pixels;
    let mut shape = description.lengths.clone();
    shape.extend(Some(pixels.bands).filter(|&bands| bands > 1));
    shape.extend([pixels.height, pixels.width]);
    let read = move |window: &Window| {
        Ok(with_type!(pixels.dtype, T => {
            let mut samples = Array3::<T>::default(window.shape());
            let mut outputs = samples.outer_iter_mut();
            // The bands of a page are decoded together.
            for planes in window.planes.chunk_by(|a, b| a / pixels.bands == b / pixels.bands) {
                let (member, page) = places[planes[0] / pixels.bands];
                let Member { path, offsets } = &members[member];
                let bands = Vec::from_iter(planes.iter().map(|plane| plane % pixels.bands));
                let read = || {
                    let file = File::open(path)?;
                    let page = Page::read(&file, &file.directory(offsets[page])?.0, false)?;
                    if !page.pixels.matches(&pixels) {
                        return Err(Problem::damaged("it has changed since it was opened"));
                    }
                    Decoder::new(Arc::new(file), vec![page]).read(&window.of_planes(&bands), None)
                };
                let own = ArrayD::<T>::try_from(read().map_err(within(path))?).expect("it is of that type");
                for (values, mut output) in layout::as_planes(own.view()).outer_iter().zip(&mut outputs) {
                    output.assign(&values);
                }
            }
            samples.into()
        }))
    };
    let (metadata, unit) = (read_metadata(&directory, &page, description), page.unit());
    let scratch_bytes = scratch_bytes + pixels.width * pixels.height * pixels.pixel_bytes();
    Ok(Reader {
        shape,
        dtype: pixels.dtype,
        metadata,
        unit,
        scratch_bytes,
        read: Box::new(read),
        mask: None,
        reduced: None,
    })
}
