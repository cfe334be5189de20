//! Puts the pages of a file together into one array.

use std::path::Path;
use std::sync::Arc;

use super::decoding::Decoder;
use super::description::{Description, Function, Pages, look_up};
use super::directory::{Chain, Directory, File};
use super::page::{Page, RGB, WHITE_IS_ZERO, YCBCR};
use super::roles::Roles;
use super::{gdal, geotiff, mask, overviews, shorts_tag, snap, tag};
use crate::error::Problem;
use crate::formats::reader::Reader;
use crate::metadata::{Alpha, Bands, COLOUR, Georeferencing, Values};
use crate::{Dtype, Member, Metadata, Window, layout};

pub fn open(path: &Path, member: Member) -> Result<Reader, Problem> {
    let file = Arc::new(File::of(member)?);
    let chain = file.chain()?;
    let roles = Roles::of(&file, &chain.directories)?;
    open_pages(path, file, chain, roles)
}

/// The pages that have these roles, of a file that may have more.
pub fn open_pages(
    path: &Path,
    file: Arc<File>,
    mut chain: Chain,
    roles: Roles,
) -> Result<Reader, Problem> {
    chain.directories[roles.images[0]].load(&file)?;
    let pages = read_pages(&file, &chain.directories, &roles.images)?;
    let mut description = describe(path, &file, &chain, &roles.images, &pages)?;

    let (pixels, unit) = (pages[0].pixels, pages[0].unit());
    let mut shape = description.lengths.clone();
    shape.extend(Some(pixels.bands).filter(|&bands| bands > 1));
    shape.extend([pixels.height, pixels.width]);
    let order = description.page_order.take();
    let masks = in_order(roles.masks, order.as_deref());
    let mask =
        mask::open(path, &file, &chain.directories, &masks, &pixels, layout::planes(&shape))?;
    let function = description.function.take();
    let mut metadata = read_metadata(&chain.directories[roles.images[0]], &pages[0], description);
    let nodata = metadata.values.nodata.clone();
    let table = function.and_then(|function| calibrate(function, &mut metadata, pixels.bands));

    let is_single = roles.images.len() == 1 && mask.is_none() && table.is_none();
    let reduced = is_single.then(|| overviews::of(&file, &chain.directories, &pages[0], &metadata));
    let decoder = Decoder::new(file, in_order(pages, order.as_deref()));
    let dtype = if table.is_some() { Dtype::F32 } else { pixels.dtype };
    let scratch_bytes = decoder.scratch_bytes();
    let read = move |window: &Window| {
        let samples = decoder.read(window, nodata.as_deref())?;
        Ok(match &table {
            Some(table) => look_up(table, samples),
            None => samples,
        })
    };
    Ok(Reader { shape, dtype, metadata, unit, scratch_bytes, read: Box::new(read), mask, reduced })
}

/// The pages of the directories at `indices`, which must be of one size and type.
pub fn read_pages(
    file: &File,
    directories: &[Directory],
    indices: &[usize],
) -> Result<Vec<Page>, Problem> {
    let is_lsm = directories[0].entry(tag::LSM_INFO).is_some();
    let mut pages: Vec<Page> = Vec::with_capacity(indices.len());
    let mut listed = 0;
    for &index in indices {
        let page = Page::read(file, &directories[index], is_lsm)?;
        if pages.first().is_some_and(|first| !first.pixels.matches(&page.pixels)) {
            return Err(Problem::unsupported(
                "pages of different sizes or types",
                "name one series, as in FILE:series1, or save each as a file of its own",
            ));
        }
        // Each block has its own entry in a list, so there cannot be more of them than bytes.
        listed += page.blocks.listed as u64;
        if listed > file.len() {
            return Err(Problem::damaged("its pages share their strips or tiles"));
        }
        pages.push(page);
    }
    Ok(pages)
}

fn describe(
    path: &Path,
    file: &File,
    chain: &Chain,
    indices: &[usize],
    pages: &[Page],
) -> Result<Description, Problem> {
    let (capacity, has_spare_bytes) = room(file, &chain.directories, pages);
    let description = Description::read(&Pages {
        file,
        file_name: path.file_name().and_then(|name| name.to_str()).unwrap_or_default(),
        directories: &chain.directories,
        indices,
        first: &pages[0],
        capacity,
        first_capacity: room_of_first(file, &chain.directories, pages),
        has_more: has_spare_bytes || chain.broken_link.is_some(),
    })?;
    // A link that leads nowhere is all that shows that a file was cut short between two pages.
    let is_whole =
        |link| description.is_complete || description.may_link_to_end && link == file.len();
    if chain.broken_link.is_none_or(is_whole) { Ok(description) } else { Err(Problem::Truncated) }
}

/// How many pages' samples would fit end to end from the first on, and whether bytes that nothing
/// accounts for follow the pages. There is no room unless the pages themselves lie so.
fn room(file: &File, directories: &[Directory], pages: &[Page]) -> (usize, bool) {
    const MAX_PADDING: u64 = 16;
    let Some(first) = &pages[0].contiguous else { return (0, false) };
    let bytes = first.end - first.start;
    let mut end = first.start;
    for page in pages {
        if page.contiguous != Some(end..end + bytes) {
            return (0, false);
        }
        end += bytes;
    }
    let positions = directories.iter().flat_map(|directory| directory.positions(file));
    let next = positions.filter(|&position| position >= end).fold(file.len(), u64::min);
    let capacity = ((next - first.start) / bytes) as usize;
    (capacity, capacity > pages.len() || next - end >= MAX_PADDING)
}

/// How many pages' samples would fit from the first page's on, before anything else in the file.
fn room_of_first(file: &File, directories: &[Directory], pages: &[Page]) -> usize {
    let Some(first) = &pages[0].contiguous else { return 0 };
    let starts = pages[1..].iter().filter_map(|page| Some(page.blocks.extents.first()?.start));
    let next = starts.filter(|&start| start >= first.end).fold(file.len(), u64::min);
    let (capacity, _) = room(file, directories, &pages[..1]);
    capacity.min(((next - first.start) / (first.end - first.start)) as usize)
}

fn in_order<T>(items: Vec<T>, order: Option<&[usize]>) -> Vec<T> {
    let Some(order) = order else { return items };
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.iter().filter_map(|&index| items[index].take()).collect()
}

pub fn read_metadata(directory: &Directory, page: &Page, description: Description) -> Metadata {
    /// Corel Draw's code for straight alpha, which libtiff accepts.
    const COREL_ALPHA: u16 = 999;
    let Page { pixels, photometric, .. } = *page;
    // The bands of an LSM file are its channels, whatever it calls them.
    let is_lsm = directory.entry(tag::LSM_INFO).is_some();
    let colour = matches!(photometric, Some(RGB | YCBCR)) && pixels.bands >= 3 && !is_lsm;
    // A list that is too short describes the first of the extra bands.
    let extra = shorts_tag(directory, tag::EXTRA_SAMPLES).unwrap_or_default();
    let base = match photometric {
        Some(..=1) => 1,
        _ if colour => 3,
        _ => pixels.bands.saturating_sub(extra.len()),
    };
    let alpha = match (pixels.bands - 1).checked_sub(base).and_then(|last| extra.get(last)) {
        Some(1) => Some(Alpha::Premultiplied),
        Some(&(2 | COREL_ALPHA)) => Some(Alpha::Straight),
        _ => None,
    };
    // Unless it is told otherwise, tifffile saves any four planes as RGBA.
    let is_guessed = description.is_bare_array && colour && !pixels.interleaved;
    let alpha = alpha.filter(|_| !is_guessed);
    let bands = Bands { colour, alpha, interleaved: pixels.interleaved };
    let mut metadata = Metadata {
        bands: (pixels.bands > 1).then_some(bands),
        stack: description.stack,
        spacing: description.spacing,
        georeferencing: geotiff::read(directory),
        values: Values {
            palette: shorts_tag(directory, tag::COLOR_MAP),
            white_is_zero: photometric == Some(WHITE_IS_ZERO),
            ..Values::default()
        },
        ..Metadata::default()
    };
    gdal::read(directory, &mut metadata);
    snap::read(directory, pixels.bands, &mut metadata);
    let last_colour = metadata.item(COLOUR, Some(pixels.bands - 1));
    if last_colour.is_some_and(|colour| colour.eq_ignore_ascii_case("alpha"))
        && let Some(bands) = &mut metadata.bands
    {
        bands.alpha.get_or_insert(Alpha::Straight);
    }
    metadata
}

/// A line becomes every band's scale and offset. Any other function is returned, to be applied to
/// the samples. GDAL's own scale and offset come first, since GDAL may have changed the samples.
fn calibrate(function: Function, metadata: &mut Metadata, bands: usize) -> Option<Vec<f32>> {
    if !metadata.values.scalings.is_empty() {
        return None;
    }
    match function {
        Function::Line(scaling) => {
            metadata.values.scalings = (0..bands).map(|band| (band, scaling)).collect();
            None
        }
        Function::Table(mut table) => {
            let nodata =
                metadata.values.nodata.as_ref().and_then(|text| text.parse::<usize>().ok());
            if let Some(value) = nodata.and_then(|nodata| table.get_mut(nodata)) {
                *value = f32::NAN;
            }
            // Nothing that described the integers is true of their values.
            metadata.values = Values::default();
            Some(table)
        }
    }
}

/// The georeferencing of a TIFF that has no use for its pixels, as in GeoJP2.
pub fn georeferencing(member: Member) -> Result<Georeferencing, Problem> {
    let file = File::of(member)?;
    let mut directory = file.first_directory()?;
    directory.load(&file)?;
    Ok(geotiff::read(&directory))
}
