//! Puts the pages of a file together into one array.

use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use half::f16;
use ndarray::{Array4, ArrayD};
use tiff_reader::constants::{SampleFormat, TAG_COLOR_MAP, TAG_NEW_SUBFILE_TYPE};
use tiff_reader::{
    ExtraSample, Ifd, OpenOptions, ParseBudgets, PhotometricInterpretation, RasterLayout, TiffFile,
    TiffSample,
};

use super::description::Description;
use super::page::Page;
use super::{complex, gdal, geotiff, shorts_tag};
use crate::error::Problem;
use crate::metadata::{Alpha, Bands, Values};
use crate::rows::Windows;
use crate::samples::with_type;
use crate::{Dtype, Metadata, Raster, Samples, layout};

pub fn read(path: &Path) -> Result<Raster<'static>, Problem> {
    let file = open(path)?;
    let directories: Vec<_> = file.ifds().iter().filter(|directory| is_image(directory)).collect();
    let page_layout = common_layout(&directories)?;
    let description = Description::read(directories[0], &page_layout, directories.len());

    let mut shape = description.lengths.clone();
    shape.extend(Some(page_layout.samples_per_pixel).filter(|&bands| bands > 1));
    shape.extend([page_layout.height, page_layout.width]);
    layout::checked_len(&shape, dtype_of(&page_layout))?;

    let pages = pages_in_order(&file, &directories, &description)?;
    let metadata = read_metadata(directories[0], &page_layout, description)?;
    let nodata = metadata.values.nodata.as_deref();
    let samples =
        Decoding { pages, page_layout, rows: 0..page_layout.height, shape, nodata }.samples()?;
    Ok(Raster::new(samples).with_metadata(metadata))
}

pub fn windows(path: &Path) -> Result<Option<Windows>, Problem> {
    let file = open(path)?;
    let images = Vec::from_iter((0..file.ifds().len()).filter(|&at| is_image(&file.ifds()[at])));
    let [index] = images[..] else { return Ok(None) };
    let directory = &file.ifds()[index];
    let page_layout = complex::layout_of(directory)?;
    let description = Description::read(directory, &page_layout, 1);
    if page_layout.samples_per_pixel > 1 || !description.lengths.is_empty() {
        return Ok(None);
    }
    let unit = Page::new(&file, directory)?.unit();
    let metadata = read_metadata(directory, &page_layout, description)?;
    let nodata = metadata.values.nodata.clone();
    let read = move |rows: Range<usize>| {
        let pages = vec![Page::new(&file, &file.ifds()[index])?];
        let shape = vec![rows.len(), page_layout.width];
        Decoding { pages, page_layout, rows, shape, nodata: nodata.as_deref() }.samples()
    };
    let (shape, dtype) = ((page_layout.height, page_layout.width), dtype_of(&page_layout));
    Ok(Some(Windows { shape, dtype, metadata, unit, read: Box::new(read) }))
}

struct Decoding<'a> {
    pages: Vec<Page<'a>>,
    page_layout: RasterLayout,
    rows: Range<usize>,
    shape: Vec<usize>,
    nodata: Option<&'a str>,
}

impl Decoding<'_> {
    fn samples(self) -> Result<Samples<'static>, Problem> {
        let (layout, dtype) = (self.page_layout, dtype_of(&self.page_layout));
        Ok(match (dtype, layout.sample_format, layout.bits_per_sample) {
            (Dtype::F32, _, 16) => self.run(f16::decode_many)?.mapv(f16::to_f32).into(),
            (_, complex::INTEGERS, 32) => self.run(complex::from_integers::<i16>)?.into(),
            (_, complex::INTEGERS, _) => self.run(complex::from_integers::<i32>)?.into(),
            // Narrower samples have been widened, so the bytes are those of the type.
            _ => with_type!(dtype, T => self.run::<T>(bytemuck::pod_collect_to_vec)?.into()),
        })
    }

    fn run<T: Copy + Default + FromStr>(
        self,
        from_bytes: fn(&[u8]) -> Vec<T>,
    ) -> Result<ArrayD<T>, Problem> {
        let RasterLayout { samples_per_pixel, width, .. } = self.page_layout;
        let nodata = self.nodata.and_then(|text| text.parse().ok());
        // Zeroed memory costs nothing until it is written, so a file that fails early stays cheap.
        let mut stack = Array4::from_elem(
            (self.pages.len(), samples_per_pixel, self.rows.len(), width),
            T::default(),
        );
        for (page, planes) in self.pages.iter().zip(stack.outer_iter_mut()) {
            page.decode(planes, self.rows.start, nodata, from_bytes)?;
        }
        stack.into_shape_with_order(self.shape).map_err(Problem::damaged)
    }
}

fn open(path: &Path) -> Result<TiffFile, Problem> {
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

/// Every other combination has been refused, and `tiff-reader` widens packed samples to whole bytes.
fn dtype_of(layout: &RasterLayout) -> Dtype {
    match (SampleFormat::from_code(layout.sample_format), layout.bytes_per_sample) {
        (_, 16) => Dtype::Complex128,
        _ if complex::is_complex(layout) => Dtype::Complex64,
        (Some(SampleFormat::Float), 8) => Dtype::F64,
        (Some(SampleFormat::Float), _) => Dtype::F32,
        (Some(SampleFormat::Int), 1) => Dtype::I8,
        (Some(SampleFormat::Int), 2) => Dtype::I16,
        (Some(SampleFormat::Int), 4) => Dtype::I32,
        (Some(SampleFormat::Int), _) => Dtype::I64,
        (_, 1) => Dtype::U8,
        (_, 2) => Dtype::U16,
        (_, 4) => Dtype::U32,
        (_, _) => Dtype::U64,
    }
}

fn pages_in_order<'a>(
    file: &'a TiffFile,
    directories: &[&'a Ifd],
    description: &Description,
) -> Result<Vec<Page<'a>>, Problem> {
    let count = description.lengths.iter().product();
    let page = |index: usize| Page::new(file, directories[index]);
    match &description.page_order {
        Some(order) => order.iter().copied().map(page).collect(),
        None if count == directories.len() => (0..count).map(page).collect(),
        None if directories.len() == 1 => page(0)?.and_following(count),
        None => Err(Problem::Truncated),
    }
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
    let gdal::Items { labels: band_labels, others: gdal_items, scalings } =
        gdal::read_items(directory);
    Ok(Metadata {
        bands: (layout.samples_per_pixel > 1).then_some(bands),
        stack: description.stack,
        spacing: description.spacing,
        georeferencing: geotiff::read(directory),
        band_labels,
        amplitude_band: false,
        values: Values {
            nodata: gdal::read_nodata(directory),
            palette: shorts_tag(directory, TAG_COLOR_MAP),
            white_is_zero: photometric == Some(MinIsWhite),
            gdal_items,
            scalings,
            period: None,
        },
    })
}
