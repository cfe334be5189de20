//! How pages form a stack, by the conventions of ImageJ, OME, tifffile and makers of microscopes.

mod calibration;
mod function;
mod imagej;
mod luts;
pub mod ome;
mod scanimage;
mod shaped;
mod vendors;

pub use function::{Function, look_up};
pub use shaped::series_starts;

use tiff_reader::{Tag, TagValue};

use super::directory::{Directory, File};
use super::page::Page;
use super::{resolution, tag};
use crate::error::Problem;
use crate::metadata::{Bands, Spacing, Stack};
use crate::{Dtype, Metadata, layout};

/// The full-size pages of a file that is being read.
pub struct Pages<'a> {
    pub file: &'a File,
    pub file_name: &'a str,
    /// Those of thumbnails and masks too.
    pub directories: &'a [Directory],
    /// The index of each page's directory.
    pub indices: &'a [usize],
    pub first: &'a Page,
    /// How many pages' samples fit end to end from the first on, whether or not they have directories.
    pub capacity: usize,
    /// How many fit before the second page, or anything else.
    pub first_capacity: usize,
    /// Whether the file has more than one page's samples, or lacks a directory that it links to.
    pub has_more: bool,
}

impl Pages<'_> {
    fn count(&self) -> usize {
        self.indices.len()
    }

    fn directory(&self) -> &Directory {
        &self.directories[self.indices[0]]
    }

    /// Micro-Manager writes two, and so does tifffile when it is given one.
    fn descriptions(&self) -> impl Iterator<Item = &str> {
        self.directory().texts(tag::IMAGE_DESCRIPTION).map(str::trim).take(8)
    }
}

/// How the pages form a stack.
#[derive(Default)]
pub struct Description {
    /// The length of each axis before the bands. It may count pages that have no directory.
    pub lengths: Vec<usize>,
    /// The page for each image of the stack, where a convention lets them come in any order.
    pub page_order: Option<Vec<usize>>,
    /// The file says how many images it has, and all are there.
    pub is_complete: bool,
    /// Its writer is known to leave a link to the file's end after the last page.
    pub may_link_to_end: bool,
    /// tifffile was given an array and nothing about its axes.
    pub is_bare_array: bool,
    pub stack: Stack,
    pub spacing: Spacing,
    pub function: Option<Function>,
}

/// Whether a convention has given the axes, or found that there are none to give.
type Outcome = Result<bool, Problem>;

impl Description {
    /// Starts from one unnamed axis of pages, and takes what a convention adds to that.
    ///
    /// Tools copy these tags to files that they do not describe, so each convention first checks
    /// that its axes agree with the pages.
    pub fn read(pages: &Pages) -> Result<Self, Problem> {
        let mut description = Self {
            lengths: if pages.count() > 1 { vec![pages.count()] } else { Vec::new() },
            page_order: None,
            is_complete: false,
            may_link_to_end: false,
            is_bare_array: false,
            stack: Stack::default(),
            spacing: resolution::read(pages.directory()),
            function: None,
        };
        let conventions = [
            vendors::read_metamorph,
            vendors::read_lsm,
            ome::read,
            imagej::read,
            vendors::read_fluoview,
            scanimage::read,
            shaped::read,
        ];
        for read in conventions {
            if read(pages, &mut description)? {
                break;
            }
        }
        description.stack.is_ambiguous &= !description.lengths.is_empty();
        description.stack.luts = luts::read(pages.directory()).unwrap_or_default();
        Ok(description)
    }

    /// Most conventions always list time, depth and channel; those of length 1 are not real axes.
    fn set_axes(&mut self, axes: impl IntoIterator<Item = (char, usize)>) {
        (self.stack.axes, self.lengths) =
            axes.into_iter().filter(|&(_, length)| length != 1).unzip();
        self.stack.is_ambiguous = false;
        self.is_complete = !self.lengths.is_empty();
    }

    /// Takes `axes` if they count the pages. Otherwise the pages are not known to be one stack.
    fn try_axes(&mut self, axes: &[(char, usize)], pages: &Pages) {
        let lengths: Vec<_> = axes.iter().map(|&(_, length)| length).collect();
        if layout::product(&lengths) == Some(pages.count()) {
            self.set_axes(axes.iter().copied());
            // Without a depth, stage positions would be taken for one.
            let axes = &self.stack.axes;
            self.stack.is_ambiguous =
                !axes.contains('Z') && axes.contains(|axis| !"TC".contains(axis));
        } else {
            self.stack.is_ambiguous = true;
        }
    }
}

/// How the axes of a raster that is being written divide into pages and bands.
pub struct Arrangement<'a> {
    /// The length of each axis before the bands.
    pub lengths: &'a [usize],
    /// Their letters, if the metadata has one for each.
    pub axes: Option<&'a str>,
    pub bands: Option<Bands>,
    pub band_count: usize,
    pub rows: usize,
    pub columns: usize,
    pub dtype: Dtype,
}

impl<'a> Arrangement<'a> {
    pub fn of(shape: &'a [usize], dtype: Dtype, metadata: &'a Metadata) -> Self {
        let (planes, &[rows, columns]) =
            shape.split_last_chunk().expect("the shape has been checked");
        let last = planes.last().copied().unwrap_or(1);
        let bands = metadata.bands.filter(|_| (2..=u16::MAX.into()).contains(&last));
        let lengths = &planes[..planes.len() - usize::from(bands.is_some())];
        let axes = metadata.stack.axes.as_str();
        Self {
            lengths,
            axes: if lengths.is_empty() {
                Some("")
            } else {
                Some(axes).filter(|axes| axes.len() == lengths.len())
            },
            bands: bands.map(|bands| Bands { colour: bands.colour && last >= 3, ..bands }),
            band_count: if bands.is_some() { last } else { 1 },
            rows,
            columns,
            dtype,
        }
    }

    /// The axes, if ImageJ and OME have a place for each: T, Z or C, once, and longer than 1.
    fn hyperstack_axes(&self) -> Option<&str> {
        let known =
            |axes: &&str| "TZC".chars().filter(|&axis| axes.contains(axis)).count() == axes.len();
        self.axes.filter(known).filter(|_| !self.lengths.contains(&1))
    }

    fn length_of(&self, axis: char) -> usize {
        self.axes.and_then(|axes| axes.find(axis)).map_or(1, |index| self.lengths[index])
    }
}

/// The description in the first convention that can express the raster, if it needs one.
pub fn tags(arrangement: &Arrangement, metadata: &Metadata) -> Result<Vec<Tag>, Problem> {
    let Metadata { spacing, stack, .. } = metadata;
    let keeps_ome = stack.prefers_ome
        && arrangement.hyperstack_axes().is_some()
        && ome::pixel_type(arrangement.dtype).is_some();
    let text = if stack.is_ome || keeps_ome {
        ome::write(arrangement, spacing, stack)?
    } else if arrangement.lengths.is_empty() && resolution::suffices(spacing) {
        return Ok(Vec::new());
    } else {
        imagej::write(arrangement, metadata).unwrap_or_else(|| shaped::write(arrangement, spacing))
    };
    let has_luts = text.starts_with("ImageJ") && stack.luts.len() == arrangement.length_of('C');
    let luts = has_luts.then(|| luts::tags(&stack.luts)).into_iter().flatten();
    Ok(luts.chain([Tag::new(tag::IMAGE_DESCRIPTION, TagValue::Ascii(text))]).collect())
}
