//! GDAL's `.vrt`, where it stacks, crops or mosaics other images as `gdalbuildvrt` does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use roxmltree::Node;

use super::{Band, Placed, common_type, reader};
use crate::error::Problem;
use crate::format::extension_of;
use crate::formats::Reader;
use crate::formats::gdal::xml::{attribute, child, children, invalid, is_named, number, value};
use crate::formats::gdal::{read_elements, with_xml};
use crate::metadata::Bands;
use crate::{Dtype, Metadata, RawOptions, Source, text};

const MAX_BYTES: u64 = 16 << 20;
/// All are held open.
const MAX_FILES: usize = 500;
const REMEDY: &str = "convert it with gdal_translate";
/// The elements of a source that only place it. Any other changes its values.
const PLACING: [&str; 7] = [
    "SourceFilename",
    "SourceBand",
    "SourceProperties",
    "SrcRect",
    "DstRect",
    "NODATA",
    "OpenOptions",
];

/// Calls `read` with the root and the bands in order, unless it is no VRT of other images.
fn with_bands<T>(
    path: &Path,
    read: impl FnOnce(Node, &[Node]) -> Result<T, Problem>,
) -> Result<Option<T>, Problem> {
    let text = (extension_of(path) == "vrt").then(|| text::read(path, MAX_BYTES, "").ok());
    let Some(text) = text.flatten() else { return Ok(None) };
    with_xml(&text, |root| {
        let mut bands = Vec::from_iter(children(root, "VRTRasterBand"));
        bands.sort_by_key(|&band| {
            attribute(band, "band").and_then(|text| text.parse::<usize>().ok())
        });
        let is_plain = |&band: &Node| {
            attribute(band, "subClass").is_none_or(|kind| kind == "VRTSourcedRasterBand")
        };
        let is_composed = is_named(root, "VRTDataset") && attribute(root, "subClass").is_none();
        (is_composed && !bands.is_empty() && bands.iter().all(is_plain))
            .then(|| read(root, &bands))
            .transpose()
    })
}

fn sources<'a, 'b>(band: Node<'a, 'b>) -> impl Iterator<Item = Node<'a, 'b>> {
    band.children().filter(|node| node.tag_name().name().ends_with("Source"))
}

fn file_of(source: Node, vrt: &Path) -> PathBuf {
    let name = value(source, "SourceFilename").unwrap_or_default();
    let relative =
        child(source, "SourceFilename").and_then(|node| attribute(node, "relativeToVRT"));
    if relative == Some("1") { vrt.with_file_name(name) } else { name.into() }
}

/// Every file that it names.
pub fn source_files(path: &Path) -> Vec<PathBuf> {
    let files = with_bands(path, |_, bands| {
        Ok(bands.iter().flat_map(|&band| sources(band)).map(|own| file_of(own, path)).collect())
    });
    files.ok().flatten().unwrap_or_default()
}

/// The file of each band, if each has one.
pub fn band_files(path: &Path) -> Option<Vec<PathBuf>> {
    let only = |&band: &Node| {
        Some(file_of(sources(band).next().filter(|_| sources(band).count() == 1)?, path))
    };
    with_bands(path, |_, bands| Ok(bands.iter().map(only).collect())).ok()??
}

fn dtype_of(band: Node) -> Result<Dtype, Problem> {
    match attribute(band, "dataType").unwrap_or("Byte") {
        "Byte" => Ok(Dtype::U8),
        "CInt16" | "CFloat32" => Ok(Dtype::Complex64),
        "CInt32" | "CFloat64" => Ok(Dtype::Complex128),
        name => name
            .to_lowercase()
            .parse()
            .map_err(|_| invalid(format!("{name:?} is not a `dataType`"))),
    }
}

fn rectangle(
    source: Node,
    name: &str,
    (rows, columns): (usize, usize),
) -> Result<[[f64; 2]; 2], Problem> {
    let Some(node) = child(source, name) else {
        return Ok([[0.0, rows as f64], [0.0, columns as f64]]);
    };
    let axis = |[start, length]: [&str; 2]| match (number(node, start)?, number(node, length)?) {
        (Some(start), Some(length @ 1e-3..1e12)) if start.is_finite() => Ok([start, length]),
        _ => Err(invalid(format!("a `{name}` has no valid size"))),
    };
    Ok([axis(["yOff", "ySize"])?, axis(["xOff", "xSize"])?])
}

fn place(node: Node, source: Arc<Source<'static>>) -> Result<Placed, Problem> {
    let (from, to) =
        (rectangle(node, "SrcRect", source.size())?, rectangle(node, "DstRect", source.size())?);
    let is_nearest =
        attribute(node, "resampling").is_none_or(|how| how.to_lowercase().starts_with("near"));
    let only_places = node
        .children()
        .filter(Node::is_element)
        .all(|own| PLACING.contains(&own.tag_name().name()));
    let is_simple = is_named(node, "SimpleSource") || is_named(node, "ComplexSource");
    let is_mask = value(node, "SourceBand").is_some_and(|band| band.starts_with("mask"));
    if !is_simple
        || is_mask
        || !only_places
        || !is_nearest && from.map(|axis| axis[1]) != to.map(|axis| axis[1])
    {
        return Err(Problem::unsupported(
            "VRT files that scale, mask, filter or interpolate their sources",
            REMEDY,
        ));
    }
    let plane = value(node, "SourceBand").unwrap_or("1").parse::<usize>().ok();
    let plane = plane.filter(|band| (1..=source.planes()).contains(band));
    let plane = plane.ok_or_else(|| invalid("a `SourceBand` is not in its file".into()))? - 1;
    let transparent = value(node, "NODATA").and_then(|text| text.parse::<f64>().ok());
    let transparent = transparent
        .map(|own| if source.dtype() == Dtype::F32 { f64::from(own as f32) } else { own });
    Ok(Placed { source, plane, from, to, transparent })
}

/// `None` unless it is a VRT of other images.
pub fn open_vrt(path: &Path) -> Result<Option<Reader>, Problem> {
    with_bands(path, |root, nodes| {
        if root.descendants().any(|node| is_named(node, "MaskBand")) {
            return Err(Problem::unsupported("VRT files with a mask band", REMEDY));
        }
        if nodes.iter().all(|&band| sources(band).next().is_none()) {
            return Err(Problem::unsupported("VRT files that name no source", REMEDY));
        }
        let side = |name| {
            let side = attribute(root, name)
                .and_then(|text| text.parse::<u32>().ok())
                .filter(|&side| side > 0);
            side.map(|side| side as usize)
                .ok_or_else(|| invalid(format!("it has no valid `{name}`")))
        };
        let size = (side("rasterYSize")?, side("rasterXSize")?);
        let several =
            (nodes.len() > 1).then_some(Bands { colour: false, alpha: None, interleaved: false });
        let mut metadata = Metadata { bands: several, ..Metadata::default() };
        read_elements(root, &mut metadata)?;

        let mut opened = BTreeMap::new();
        let mut open = |file: PathBuf| {
            if !source_files(&file).is_empty() || opened.len() >= MAX_FILES {
                return Err(Problem::unsupported(
                    "VRT files of other such files, or of over 500",
                    REMEDY,
                ));
            }
            if !opened.contains_key(&file) {
                let source =
                    Source::open(&file, &RawOptions::default()).map_err(Problem::InSource)?;
                opened.insert(file.clone(), Arc::new(source));
            }
            Ok(opened[&file].clone())
        };
        let mut bands = Vec::new();
        for (band, &node) in nodes.iter().enumerate() {
            let placed = sources(node).map(|own| place(own, open(file_of(own, path))?));
            bands.push(Band {
                sources: placed.collect::<Result<_, _>>()?,
                fill: metadata.nodata_of(band).unwrap_or(0.0),
            });
        }
        let dtypes = nodes.iter().map(|&node| dtype_of(node)).collect::<Result<Vec<_>, _>>()?;
        Ok(reader(bands, size, common_type(&dtypes), metadata))
    })
}
