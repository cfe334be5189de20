//! GDAL's `.vrt`, where it describes raw bands: a file, an offset and two strides for each.

use std::path::{Path, PathBuf};

use roxmltree::Node;

use super::description::{BYTES, Band, COMPLEX, Description, Interleave, Stored};
use super::extension;
use super::fields::Fields;
use super::isce::{attribute, child, is_named, own_text};
use crate::error::Problem;
use crate::formats::gdal;
use crate::metadata::{Keys, Sidecar, xml_text};

const REMEDY: &str = "convert it with gdal_translate";

/// With every band scattered. `None` for a VRT that is made of other images, or other XML.
pub fn describe(text: &str, path: &Path) -> Result<Option<Description>, Problem> {
    gdal::with_xml(text, |root| {
        let mut bands: Vec<_> =
            root.children().filter(|&node| is_named(node, "VRTRasterBand")).collect();
        let is_raw = |band: &Node| {
            attribute(*band, "subClass")
                .is_some_and(|kind| kind.eq_ignore_ascii_case("VRTRawRasterBand"))
        };
        if !is_named(root, "VRTDataset") || bands.is_empty() || !bands.iter().all(is_raw) {
            return Ok(None);
        }
        bands.sort_by_key(|&band| {
            attribute(band, "band").and_then(|text| text.parse::<usize>().ok())
        });
        dataset(root, &bands, path).map(Some)
    })
}

fn dataset(root: Node, bands: &[Node], path: &Path) -> Result<Description, Problem> {
    if root.descendants().any(|node| is_named(node, "MaskBand")) {
        return Err(Problem::unsupported("VRT files with a mask band", REMEDY));
    }
    let size = fields(root);
    let (rows, width) = (size.required("rasterYSize")?, size.required("rasterXSize")?);
    let mut description = Description::new(BYTES, bands.len(), rows, width);
    for (index, &node) in bands.iter().enumerate() {
        let fields = fields(node);
        let stored: Stored = fields.optional("dataType")?.unwrap_or(BYTES);
        let big_endian =
            fields.says_big_endian("ByteOrder")?.unwrap_or(cfg!(target_endian = "big"));
        if index > 0 && (stored, big_endian) != (description.stored, description.big_endian) {
            return Err(Problem::unsupported("bands of different types or byte orders", REMEDY));
        }
        description.stored = stored;
        description.big_endian = big_endian;
        let per_column =
            fields.optional::<u32>("PixelOffset")?.map_or(stored.bytes() as u64, u64::from);
        if per_column < stored.bytes() as u64 {
            return Err(fields.invalid("PixelOffset"));
        }
        let unpadded = i64::try_from(per_column.saturating_mul(width as u64)).unwrap_or(i64::MAX);
        let per_row = fields.optional("LineOffset")?.unwrap_or(unpadded);
        let name: PathBuf = fields.required("SourceFilename")?;
        let relative =
            child(node, "SourceFilename").and_then(|node| attribute(node, "relativeToVRT"));
        let is_relative = !relative.is_some_and(|word| {
            ["0", "no", "false", "off"].iter().any(|no| word.eq_ignore_ascii_case(no))
        });
        let file = if is_relative { path.parent().unwrap_or(path).join(name) } else { name };
        let offset = fields.optional("ImageOffset")?.unwrap_or(0);
        let band = Band { file, offset, per_column, per_row };
        // Rows that overlap would let a small file stand for a huge image.
        let min_bytes =
            (rows as u64).saturating_mul(width as u64).saturating_mul(stored.bytes() as u64);
        if description.extent(&band).is_none_or(|bytes| bytes.end - bytes.start < min_bytes) {
            return Err(Problem::BadField("its size and its offsets describe no image".into()));
        }
        if per_column > stored.bytes() as u64 {
            description.interleave = Interleave::Pixel;
        }
        description.scattered.push(band);
    }
    let extension = extension::of(&description.scattered[0].file);
    description.amplitude_first = extension::may_have_amplitude(&extension);
    gdal::read_elements(root, &mut description.metadata)?;
    description.metadata.origin.sidecars.insert(Sidecar::Vrt, Keys::new());
    Ok(description)
}

/// Its attributes and its elements.
fn fields(node: Node) -> Fields {
    let mut fields = Fields::default();
    for attribute in node.attributes() {
        fields.add(attribute.name(), attribute.value());
    }
    for element in node.children().filter(Node::is_element) {
        fields.add(element.tag_name().name(), &own_text(element));
    }
    fields
}

/// Makes bands that lie in one file with no gaps a plain layout of that file.
pub fn gather(description: &mut Description) {
    let bands = std::mem::take(&mut description.scattered);
    let interleave = description.interleave;
    description.offset = bands[0].offset;
    let is_addressable = description.file_len().is_some();
    for layout in Interleave::ALL.into_iter().filter(|_| is_addressable) {
        description.interleave = layout;
        let is_there =
            |(index, band): (usize, &Band)| *band == description.band(index, bands[0].file.clone());
        if bands.iter().enumerate().all(is_there) {
            return;
        }
    }
    description.interleave = interleave;
    description.scattered = bands;
}

/// Whether a VRT of any kind names a file that is not called `name`.
pub fn names_another_file(text: &str, name: &Path) -> bool {
    let search = |root: Node| {
        let mut sources = root.descendants().filter(|&node| is_named(node, "SourceFilename"));
        Ok(sources.any(|node| Path::new(&own_text(node)).file_name() != name.file_name()))
    };
    gdal::with_xml(text, search).unwrap_or(false)
}

pub fn unsupported() -> Problem {
    Problem::unsupported("VRT files that warp or compute their bands", REMEDY)
}

/// The VRT of a file that we write, which is of bytes, `float32` or `complex64`.
pub fn text(description: &Description, name: &str) -> String {
    let Description { rows, width, metadata, .. } = description;
    let data_type = match description.stored {
        BYTES => "Byte",
        COMPLEX => "CFloat32",
        _ => "Float32",
    };
    let order = if description.big_endian { "MSB" } else { "LSB" };
    let mut text = format!("<VRTDataset rasterXSize=\"{width}\" rasterYSize=\"{rows}\">\n");
    text += &gdal::elements(metadata, None);
    for band in 0..description.bands {
        let Band { offset, per_column, per_row, .. } = description.band(band, PathBuf::new());
        let about = match (description.source_band(band), &metadata.values.nodata) {
            (Some(band), _) => gdal::elements(metadata, Some(band)),
            (None, Some(nodata)) => format!("    <NoDataValue>{nodata}</NoDataValue>\n"),
            (None, None) => String::new(),
        };
        text += &format!(
            "  <VRTRasterBand band=\"{}\" dataType=\"{data_type}\" subClass=\"VRTRawRasterBand\">\n\
             {about}    <SourceFilename relativeToVRT=\"1\">{}</SourceFilename>\n    \
             <ByteOrder>{order}</ByteOrder>\n    <ImageOffset>{offset}</ImageOffset>\n    \
             <PixelOffset>{per_column}</PixelOffset>\n    <LineOffset>{per_row}</LineOffset>\n  \
             </VRTRasterBand>\n",
            band + 1,
            xml_text(name)
        );
    }
    text + "</VRTDataset>\n"
}
