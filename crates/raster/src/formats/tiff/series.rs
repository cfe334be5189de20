//! The separate images of a file, as OME-XML or tifffile lists them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::description::ome::{self, Image, Xml};
use super::description::series_starts;
use super::directory::{Chain, File, MAX_METADATA_BYTES};
use super::read::open_pages;
use super::roles::Roles;
use super::{set, tag};
use crate::error::Problem;
use crate::format::{Format, extension_of, split_band};
use crate::formats::reader::Reader;
use crate::{real_path, text};

/// One image of a file that has several, or that has only a part of one.
#[derive(Clone, Debug)]
pub struct Series {
    /// From 1.
    pub number: usize,
    /// Whether the file has no other.
    pub is_alone: bool,
    /// The real paths of the files that hold its planes and its XML. They and the number tell it from any other.
    pub files: Vec<PathBuf>,
}

impl Series {
    /// What opens it, given the file that listed it.
    pub fn path(&self, file: &Path) -> PathBuf {
        let mut path = file.as_os_str().to_owned();
        path.push(format!(":series{}", self.number));
        path.into()
    }
}

/// The images that a file has planes of, or that a companion file lists. There are none if the file is one whole image,
/// if it cannot be read, or if the rest of its set is missing.
pub fn series_in(path: &Path) -> Vec<Series> {
    let is_listing = Format::of(path) == Format::Tiff || extension_of(path) == "ome";
    let found = (is_listing && split_band(path).1.is_none()).then(|| list(path).ok());
    found.flatten().unwrap_or_default()
}

fn list(path: &Path) -> Result<Vec<Series>, Problem> {
    let own = real_path(path);
    let mut found = Vec::new();
    if let Some((xml, holder)) = xml_of(path)? {
        let images = xml.images()?;
        let area = |image: &Image| image.size[0].saturating_mul(image.size[1]);
        let mut has_labels = false;
        let largest = images.iter().flatten().map(area).max();
        for (number, image) in (1..).zip(&images) {
            let Some(image) = image else { return Ok(Vec::new()) };
            // Labels and thumbnails.
            if image.planes == 1 && Some(area(image).saturating_mul(2)) < largest {
                has_labels = true;
                continue;
            }
            let names = BTreeSet::from_iter(image.runs.iter().map(|run| run.file.as_deref()));
            let files = names.into_iter().map(|name| Ok(real_path(&beside(&holder, name)?)));
            let files = files.collect::<Result<BTreeSet<_>, Problem>>()?;
            if extension_of(path) == "ome" || files.contains(&own) {
                found.push(Series { number, is_alone: false, files: files.into_iter().collect() });
            }
        }
        let is_plain = |series: &Series| match &series.files[..] {
            [only] => *only == own && holder == path && !has_labels,
            all => extension_of(path) != "ome" && !all.iter().all(|file| file.is_file()),
        };
        if let [only] = &mut found[..] {
            only.is_alone = true;
            found.retain(|series| !is_plain(series));
        }
        let holder = real_path(&holder);
        for series in found.iter_mut().filter(|series| !series.files.contains(&holder)) {
            series.files.push(holder.clone());
        }
    } else {
        let (_, _, _, ranges) = shaped(path)?;
        // Series of one page each are a stack that was written page by page.
        if ranges.len() > 1 && ranges.iter().any(|pages| pages.len() > 1) {
            let series = |number| Series { number, is_alone: false, files: vec![own.clone()] };
            found.extend((1..=ranges.len()).map(series));
        }
    }
    Ok(found)
}

/// The places of each of tifffile's series among a file's images.
type Places = Vec<Range<usize>>;

fn shaped(path: &Path) -> Result<(File, Chain, Roles, Places), Problem> {
    let file = File::open(path)?;
    let chain = file.chain()?;
    let roles = Roles::of(&file, &chain.directories)?;
    let mut starts = series_starts(&file, &chain.directories, &roles.images);
    starts.insert(0, 0);
    starts.push(roles.images.len());
    starts.dedup();
    Ok((file, chain, roles, starts.windows(2).map(|two| two[0]..two[1]).collect()))
}

/// A file that the XML of `holder` names, or `holder` itself.
pub fn beside(holder: &Path, name: Option<&str>) -> Result<PathBuf, Problem> {
    let Some(name) = name else { return Ok(holder.into()) };
    if !Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    {
        return Err(Problem::unsupported(
            format!("sets with a file outside their folder, such as {name:?}"),
            "put the files together, and save them again",
        ));
    }
    Ok(holder.with_file_name(name))
}

pub fn embedded_xml(file: &File) -> Result<Option<String>, Problem> {
    let mut first = file.first_directory()?;
    first.load(file)?;
    let texts = first.texts(tag::IMAGE_DESCRIPTION).map(str::trim);
    Ok(texts.take(8).find(|text| ome::is_ome(text)).map(str::to_owned))
}

fn own_xml(path: &Path) -> Result<Option<Xml>, Problem> {
    if !path.is_file() {
        return Err(Problem::Missing);
    }
    let is_companion = extension_of(path) == "ome";
    let text = if is_companion {
        let read = text::read(path, MAX_METADATA_BYTES, "it is too large for OME-XML");
        Some(read.map_err(Problem::damaged)?)
    } else {
        embedded_xml(&File::open(path)?)?
    };
    let file_name = path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(text.map(|text| Xml { text, file_name, is_companion }))
}

/// The XML that describes a file, and the file that has it.
fn xml_of(path: &Path) -> Result<Option<(Xml, PathBuf)>, Problem> {
    let Some(xml) = own_xml(path)? else { return Ok(None) };
    let Some(link) = xml.link()? else { return Ok(Some((xml, path.into()))) };
    let holder = beside(path, Some(&link))?;
    let xml = own_xml(&holder).map_err(|why| Problem::InSidecar(holder.clone(), why.into()))?;
    Ok(xml.map(|xml| (xml, holder)))
}

/// Opens the whole image of this number, from 1.
pub fn open_series(path: &Path, number: usize) -> Result<Reader, Problem> {
    let index = |count: usize| {
        let missing = || Problem::NoSuchSeries { count };
        number.checked_sub(1).filter(|&index| index < count).ok_or_else(missing)
    };
    if let Some((xml, holder)) = xml_of(path)? {
        let images = xml.images()?;
        let index = index(images.len())?;
        let unclear = || Problem::damaged("its OME-XML does not say where each plane lies");
        return set::open(
            &holder,
            images[index].as_ref().ok_or_else(unclear)?,
            xml.describe(index)?,
        );
    }
    let (file, chain, Roles { images, masks }, ranges) = shaped(path)?;
    let pages = ranges[index(ranges.len())?].clone();
    let roles = Roles { images: images[pages.clone()].into(), masks: masks[pages].into() };
    open_pages(path, Arc::new(file), chain, roles)
}
