//! Puts the pages of a file together into one array.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use ndarray::Axis;
use tiff_reader::constants::{TAG_COLOR_MAP, TAG_NEW_SUBFILE_TYPE};
use tiff_reader::{
    ExtraSample, Ifd, OpenOptions, ParseBudgets, PhotometricInterpretation, RasterLayout, TiffFile,
};

use super::decoding::{Decoding, dtype_of};
use super::description::Description;
use super::page::Page;
use super::{complex, gdal, geotiff, shorts_tag};
use crate::error::Problem;
use crate::formats::reader::Reader;
use crate::metadata::{Alpha, Bands, Values};
use crate::{Metadata, Samples, Window, layout, with_samples};

/// An open file, and how its pages form an array.
struct Contents {
    file: TiffFile,
    /// For each page of the stack, its directory; or just the first, if the others have none.
    directories: Vec<usize>,
    page_layout: RasterLayout,
    shape: Vec<usize>,
    metadata: Metadata,
}

pub fn open(path: &Path) -> Result<Reader, Problem> {
    let contents = Contents::open(path)?;
    let (bands, dtype) = (contents.page_layout.samples_per_pixel, dtype_of(&contents.page_layout));
    let (first, shape, metadata) =
        (contents.page(0)?, contents.shape.clone(), contents.metadata.clone());
    let (unit, scratch_bytes) = (first.unit(), first.scratch_bytes());
    let read = move |window: &Window| {
        let Window { planes, rows, columns } = window.clone();
        let mut indices = Vec::from_iter(planes.iter().map(|plane| plane / bands));
        indices.dedup();
        let pages = indices.iter().map(|&index| contents.page(index)).collect::<Result<_, _>>()?;
        let used = Vec::from_iter(BTreeSet::from_iter(planes.iter().map(|plane| plane % bands)));
        let shape = vec![indices.len() * used.len(), rows.len(), columns.len()];
        let samples = contents.decode(pages, &used, rows, columns, shape)?;
        let decoded = Vec::from_iter(
            indices.iter().flat_map(|index| used.iter().map(move |band| index * bands + band)),
        );
        if decoded == planes {
            return Ok(samples);
        }
        let wanted = Vec::from_iter(
            planes.iter().filter_map(|plane| decoded.iter().position(|one| one == plane)),
        );
        Ok(
            with_samples!(samples, array => layout::into_standard(array.select(Axis(0), &wanted)).into()),
        )
    };
    Ok(Reader { shape, dtype, metadata, unit, scratch_bytes, read: Box::new(read), mask: None })
}

impl Contents {
    fn open(path: &Path) -> Result<Self, Problem> {
        let file = open_file(path)?;
        let images =
            Vec::from_iter((0..file.ifds().len()).filter(|&at| is_image(&file.ifds()[at])));
        let page_layout =
            common_layout(&Vec::from_iter(images.iter().map(|&at| &file.ifds()[at])))?;
        let first = &file.ifds()[images[0]];
        let mut description = Description::read(first, &page_layout, images.len());

        let mut shape = description.lengths.clone();
        shape.extend(Some(page_layout.samples_per_pixel).filter(|&bands| bands > 1));
        shape.extend([page_layout.height, page_layout.width]);
        let count = layout::product(&description.lengths).ok_or(Problem::Truncated)?;
        let directories = match description.page_order.take() {
            Some(order) => order.into_iter().map(|page| images[page]).collect(),
            None if count == images.len() || images.len() == 1 => images,
            None => return Err(Problem::Truncated),
        };
        let metadata = read_metadata(first, &page_layout, description)?;
        let contents = Self { file, directories, page_layout, shape, metadata };
        // A file that was cut short lacks this one, which is found before any work.
        contents.page(count.saturating_sub(1))?;
        Ok(contents)
    }

    fn page(&self, index: usize) -> Result<Page<'_>, Problem> {
        let own = |&directory: &usize| Page::new(&self.file, &self.file.ifds()[directory]);
        self.directories.get(index).map_or_else(|| own(&self.directories[0])?.following(index), own)
    }

    fn decode(
        &self,
        pages: Vec<Page>,
        bands: &[usize],
        rows: Range<usize>,
        columns: Range<usize>,
        shape: Vec<usize>,
    ) -> Result<Samples<'static>, Problem> {
        let nodata = self.metadata.values.nodata.as_deref();
        Decoding { pages, bands, page_layout: self.page_layout, rows, columns, shape, nodata }
            .samples()
    }
}

fn open_file(path: &Path) -> Result<TiffFile, Problem> {
    let max_bytes = layout::max_bytes();
    let options = OpenOptions {
        // Only the one or two tall strips that a window lies in are read again.
        block_cache_slots: 2,
        block_cache_bytes: max_bytes,
        decode_output_bytes: max_bytes,
        parse_budgets: ParseBudgets { max_ifds: usize::MAX, ..ParseBudgets::default() },
    };
    Ok(TiffFile::open_with_options(path, options)?)
}

fn is_image(directory: &Ifd) -> bool {
    const OVERVIEW: u32 = 1;
    const MASK: u32 = 4;
    let kind = directory.tag(TAG_NEW_SUBFILE_TYPE).and_then(|tag| tag.value.as_u32());
    kind.unwrap_or(0) & (OVERVIEW | MASK) == 0
}

fn common_layout(directories: &[&Ifd]) -> Result<RasterLayout, Problem> {
    let first = directories.first().ok_or_else(|| Problem::damaged("it has no full-size image"))?;
    let first = complex::layout_of(first)?;
    let essentials = |page: RasterLayout| {
        (page.height, page.width, page.samples_per_pixel, page.sample_format, page.bytes_per_sample)
    };
    for directory in directories {
        if essentials(complex::layout_of(directory)?) != essentials(first) {
            return Err(Problem::unsupported(
                "pages of different sizes or types",
                "save each series as a file of its own",
            ));
        }
    }
    Ok(first)
}

fn read_metadata(
    directory: &Ifd,
    layout: &RasterLayout,
    description: Description,
) -> Result<Metadata, Problem> {
    use PhotometricInterpretation::{MinIsWhite, Rgb, YCbCr};
    let photometric = directory.photometric_interpretation_enum();
    let bands = Bands {
        colour: matches!(photometric, Some(Rgb | YCbCr)),
        alpha: match directory.extra_samples()?.last() {
            Some(ExtraSample::UnassociatedAlpha) => Some(Alpha::Straight),
            Some(ExtraSample::AssociatedAlpha) => Some(Alpha::Premultiplied),
            _ => None,
        },
        interleaved: layout.planar_configuration == 1,
    };
    let mut metadata = Metadata {
        bands: (layout.samples_per_pixel > 1).then_some(bands),
        stack: description.stack,
        spacing: description.spacing,
        georeferencing: geotiff::read(directory),
        values: Values {
            palette: shorts_tag(directory, TAG_COLOR_MAP),
            white_is_zero: photometric == Some(MinIsWhite),
            ..Values::default()
        },
        ..Metadata::default()
    };
    gdal::read(directory, &mut metadata);
    Ok(metadata)
}
