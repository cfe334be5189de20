//! The ImageDescription tag, in which three conventions say how pages form a stack.

mod calibration;
mod imagej;
mod luts;
mod ome;
mod shaped;

use tiff_reader::{Ifd, RasterLayout, Tag, TagValue};

use super::{resolution, text_tag};
use crate::error::Problem;
use crate::metadata::{Bands, Spacing, Stack};
use crate::{Dtype, Metadata};

const IMAGE_DESCRIPTION: u16 = 270;

/// How the pages of a file that is being read form a stack.
pub struct Description {
    /// The length of each axis before the bands. It may count pages that have no directory.
    pub lengths: Vec<usize>,
    /// The page for each image of the stack, where a convention lets them come in any order.
    pub page_order: Option<Vec<usize>>,
    pub stack: Stack,
    pub spacing: Spacing,
}

impl Description {
    /// Starts from one unnamed axis of pages, and takes what a description adds to that.
    ///
    /// Tools copy this tag to files that it does not describe, so each convention first checks
    /// that its axes agree with the pages.
    pub fn read(directory: &Ifd, layout: &RasterLayout, pages: usize) -> Self {
        let mut description = Self {
            lengths: if pages > 1 { vec![pages] } else { Vec::new() },
            page_order: None,
            stack: Stack::default(),
            spacing: resolution::read(directory),
        };
        let text = text_tag(directory, IMAGE_DESCRIPTION).unwrap_or_default();
        match text.chars().next() {
            Some('<') => ome::read(text, layout, pages, &mut description),
            Some('{') => shaped::read(text, layout, pages, &mut description),
            _ => imagej::read(text, layout, pages, &mut description),
        };
        description.stack.luts = luts::read(directory).unwrap_or_default();
        description
    }

    /// ImageJ and OME always list time, depth and channel; those of length 1 are not real axes.
    fn set_axes(&mut self, axes: impl IntoIterator<Item = (char, usize)>) {
        (self.stack.axes, self.lengths) =
            axes.into_iter().filter(|&(_, length)| length != 1).unzip();
    }
}

/// How the axes of a raster that is being written divide into pages and bands.
pub struct Arrangement<'a> {
    /// The length of each axis before the bands.
    pub lengths: &'a [usize],
    /// Their letters, if the metadata has one for each.
    axes: Option<&'a str>,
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
pub fn tags(
    arrangement: &Arrangement,
    Metadata { spacing, stack, .. }: &Metadata,
) -> Result<Vec<Tag>, Problem> {
    if arrangement.lengths.is_empty() && !stack.is_ome && resolution::suffices(spacing) {
        return Ok(Vec::new());
    }
    let text = (stack.is_ome.then(|| ome::write(arrangement, spacing, &stack.channels)).flatten())
        .or_else(|| imagej::write(arrangement, spacing, stack.mode))
        .unwrap_or_else(|| shaped::write(arrangement, spacing));
    let has_luts = text.starts_with("ImageJ") && stack.luts.len() == arrangement.length_of('C');
    let luts = has_luts.then(|| luts::tags(&stack.luts)).into_iter().flatten();
    Ok(luts.chain([Tag::new(IMAGE_DESCRIPTION, TagValue::Ascii(text))]).collect())
}
