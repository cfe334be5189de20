//! GDAL's two private tags: nodata, and XML items such as band names, scale and offset.

use roxmltree::{Document, Node};
use tiff_reader::{Ifd, Tag, TagValue};

use super::text_tag;
use crate::Metadata;
use crate::metadata::nodata_text;

const METADATA: u16 = 42112;
const NODATA: u16 = 42113;

/// Adds what they say to `metadata`.
pub fn read(directory: &Ifd, metadata: &mut Metadata) {
    metadata.values.nodata = text_tag(directory, NODATA).and_then(nodata_text);
    let text = text_tag(directory, METADATA).unwrap_or_default();
    let Ok(document) = Document::parse(text) else { return };
    for item in document.root_element().children().filter(|node| node.has_tag_name("Item")) {
        let is_label = matches!(item.attribute("role"), Some("description" | "colorinterp"));
        let list =
            if is_label { &mut metadata.band_labels } else { &mut metadata.values.gdal_items };
        list.push(text[item.range()].to_owned());
        if let Some((band, term, value)) = scaling_term(item) {
            metadata.values.scalings.entry(band).or_insert([1.0, 0.0])[term] = value;
        }
    }
}

/// The band, 0 for its scale or 1 for its offset, and the value.
fn scaling_term(item: Node) -> Option<(usize, usize, f64)> {
    let term = ["scale", "offset"].iter().position(|&role| item.attribute("role") == Some(role))?;
    let value = item.text()?.trim().parse().ok().filter(|value: &f64| value.is_normal())?;
    Some((item.attribute("sample")?.parse().ok()?, term, value))
}

pub fn tags(metadata: &Metadata) -> Vec<Tag> {
    let mut tags = Vec::new();
    let items = metadata.band_labels.concat() + &metadata.values.gdal_items.concat();
    if !items.is_empty() {
        tags.push(Tag::new(
            METADATA,
            TagValue::Ascii(format!("<GDALMetadata>{items}</GDALMetadata>")),
        ));
    }
    if let Some(nodata) = &metadata.values.nodata {
        tags.push(Tag::new(NODATA, TagValue::Ascii(nodata.clone())));
    }
    tags
}
