//! Writes uncompressed strips or tiles, one page for each image of the stack.
//!
//! The samples of all pages lie end to end, which ImageJ takes for granted in a stack.

use std::path::Path;

use tiff_reader::constants::PlanarConfiguration;
use tiff_reader::{ColorMap, ExtraSample, PhotometricInterpretation};
use tiff_writer::ImageBuilder;

use super::compressed::{Compression, Packing};
use super::container::{Container, HEADER_BYTES};
use super::description::{self, Arrangement};
use super::pyramid::Pyramid;
use super::{gdal, geotiff, resolution};
use crate::atomic::Output;
use crate::error::Problem;
use crate::format::extension_of;
use crate::formats::plan::{Header, Placement, Plan};
use crate::metadata::{Alpha, Bands, Values};
use crate::strided::Strided;
use crate::tiles::Tiles;
use crate::{Dtype, Metadata, RawOptions, layout};

const STRIP_BYTES: usize = 256 << 10;
const MAX_CLOUD_TILE_BYTES: usize = 16 << 20;

pub fn plan(
    path: &Path,
    Header { shape, dtype, metadata, tiled }: Header,
    options: &RawOptions,
) -> Result<Plan, Problem> {
    let mut metadata = metadata.clone();
    metadata.stack.is_ome |= extension_of(&path.with_extension("")) == "ome";
    let arrangement = Arrangement::of(shape, dtype, &metadata);
    let Arrangement { rows, columns, band_count, .. } = arrangement;
    let (bands, strip_rows) = strip_of(&arrangement);
    let page = page_builder(&arrangement, &metadata)?;
    let (samples, page, lengths) = if tiled {
        let tiles = Tiles::new(HEADER_BYTES, (rows, columns), bands);
        let lengths = vec![(tiles.samples() * dtype.bytes()) as u64; tiles.count()];
        (Placement::Tiled(tiles), page.tiles(Tiles::SIDE as u32, Tiles::SIDE as u32), lengths)
    } else {
        let strided = Strided::new(HEADER_BYTES, shape, layout::order(shape.len(), bands > 1));
        let bytes =
            |top: usize| (strip_rows.min(rows - top) * columns * bands * dtype.bytes()) as u64;
        let lengths = (0..rows).step_by(strip_rows).map(bytes).collect();
        (Placement::Strided(strided), page.strips(strip_rows as u32), lengths)
    };
    let lengths = lengths.repeat(band_count / bands);
    let pages: usize = arrangement.lengths.iter().product();
    let end = HEADER_BYTES + pages as u64 * lengths.iter().sum::<u64>();
    // Only the first page has the description.
    let first = description::tags(&arrangement, &metadata)?
        .into_iter()
        .fold(page.clone(), ImageBuilder::tag);
    let compression = options.compress.unwrap_or(if options.cog {
        Compression::Deflate
    } else {
        Compression::None
    });
    let packing = if options.cog {
        Some(for_cloud(&arrangement, &metadata, compression)?)
    } else {
        let block = if tiled { (Tiles::SIDE, Tiles::SIDE) } else { (strip_rows, columns) };
        let (first, other) = (first.clone(), page.clone());
        (compression != Compression::None).then_some(Packing {
            compression,
            first,
            other,
            block,
            is_tiled: tiled,
            bands,
            pyramid: None,
        })
    };
    let frame = move |output: &mut Output| {
        let mut container = Container::new(output, dtype).map_err(Problem::output)?;
        for builder in [&first].into_iter().chain(std::iter::repeat(&page)).take(pages) {
            container.add_page(builder.clone(), lengths.clone());
        }
        container.finish().map_err(Problem::output)
    };
    Ok(Plan {
        samples,
        end,
        frame: Box::new(frame),
        sidecars: Vec::new(),
        packing: packing.map(Box::new),
    })
}

/// Tiles that hold all bands of their pixels, and overviews down to one tile.
fn for_cloud(
    arrangement: &Arrangement,
    metadata: &Metadata,
    compression: Compression,
) -> Result<Packing, Problem> {
    let &Arrangement { rows, columns, band_count: bands, dtype, .. } = arrangement;
    if arrangement.lengths.iter().product::<usize>() > 1 {
        return Err(Problem::unsupported(
            "cloud-optimised GeoTIFFs of a stack of pages",
            "ask only for compression",
        ));
    }
    let fits = |side: &usize| side * side * bands * dtype.bytes() <= MAX_CLOUD_TILE_BYTES;
    let side = [512, 256, 128, 64, 32].into_iter().find(fits).unwrap_or(16);
    let interleaved = arrangement.bands.map(|bands| Bands { interleaved: true, ..bands });
    let level = |(rows, columns), metadata: &Metadata| {
        let own = Arrangement { rows, columns, bands: interleaved, ..*arrangement };
        Ok::<_, Problem>(page_builder(&own, metadata)?.tiles(side as u32, side as u32))
    };
    let halved = |&(rows, columns): &(usize, usize)| {
        (rows.max(columns) > side).then(|| (rows.div_ceil(2), columns.div_ceil(2)))
    };
    let mut plain = Metadata::default();
    (plain.values.palette, plain.values.nodata) =
        (metadata.values.palette.clone(), metadata.values.nodata.clone());
    let sizes = std::iter::successors(Some((rows, columns)), halved).skip(1);
    let levels =
        sizes.map(|size| Ok((size, level(size, &plain)?))).collect::<Result<_, Problem>>()?;
    let own = Arrangement { bands: interleaved, ..*arrangement };
    let first = description::tags(&own, metadata)?
        .into_iter()
        .fold(level((rows, columns), metadata)?, ImageBuilder::tag);
    let pyramid = Some(Pyramid::new(levels, dtype, metadata));
    Ok(Packing {
        compression,
        other: first.clone(),
        first,
        block: (side, side),
        is_tiled: true,
        bands,
        pyramid,
    })
}

/// The bands and the rows of a strip.
fn strip_of(arrangement: &Arrangement) -> (usize, usize) {
    let interleaved = arrangement.bands.is_some_and(|bands| bands.interleaved);
    let bands = if interleaved { arrangement.band_count } else { 1 };
    let row_bytes = arrangement.columns * bands * arrangement.dtype.bytes();
    (bands, STRIP_BYTES.div_ceil(row_bytes).min(arrangement.rows))
}

fn page_builder(arrangement: &Arrangement, metadata: &Metadata) -> Result<ImageBuilder, Problem> {
    let side = |length| {
        u32::try_from(length)
            .map_err(|_| Problem::unsupported("TIFF files of this size", "use .npy"))
    };
    let builder = ImageBuilder::new(side(arrangement.columns)?, side(arrangement.rows)?);
    let builder = match arrangement.bands {
        Some(bands) => with_bands(builder, bands, arrangement.band_count),
        None => with_shades(builder, &metadata.values, arrangement.dtype),
    };
    let tags = [
        resolution::tags(&metadata.spacing),
        geotiff::tags(&metadata.georeferencing),
        gdal::tags(metadata),
    ];
    Ok(tags.into_iter().flatten().fold(builder, ImageBuilder::tag))
}

fn with_bands(builder: ImageBuilder, bands: Bands, count: usize) -> ImageBuilder {
    let (photometric, base_count) = if bands.colour {
        (PhotometricInterpretation::Rgb, 3)
    } else {
        (PhotometricInterpretation::MinIsBlack, 1)
    };
    let mut extra_samples = vec![ExtraSample::Unspecified; count - base_count];
    if let Some(last) = extra_samples.last_mut() {
        *last = match bands.alpha {
            Some(Alpha::Straight | Alpha::Presumed) => ExtraSample::UnassociatedAlpha,
            Some(Alpha::Premultiplied) => ExtraSample::AssociatedAlpha,
            None => ExtraSample::Unspecified,
        };
    }
    let planar =
        if bands.interleaved { PlanarConfiguration::Chunky } else { PlanarConfiguration::Planar };
    builder
        .samples_per_pixel(count as u16)
        .photometric(photometric)
        .extra_samples(extra_samples)
        .planar_configuration(planar)
}

/// How the values of a single band are shown.
fn with_shades(builder: ImageBuilder, values: &Values, dtype: Dtype) -> ImageBuilder {
    match values.palette.as_deref().and_then(|palette| colour_map(palette, dtype)) {
        Some(map) => builder.photometric(PhotometricInterpretation::Palette).color_map(map),
        None if values.white_is_zero => builder.photometric(PhotometricInterpretation::MinIsWhite),
        None => builder,
    }
}

/// TIFF wants an entry for every value of the type, so the palette is cut or padded with black.
fn colour_map(palette: &[u16], dtype: Dtype) -> Option<ColorMap> {
    let entries = matches!(dtype, Dtype::U8 | Dtype::U16).then(|| 1 << dtype.bits())?;
    let primaries = palette.chunks_exact((palette.len() / 3).max(1));
    let padded = primaries
        .flat_map(|primary| primary.iter().copied().chain(std::iter::repeat(0)).take(entries));
    ColorMap::from_tag_values(&padded.collect::<Vec<_>>()).ok().filter(|map| map.len() == entries)
}
