//! GDAL's two private tags: nodata, and XML items such as band names, scale and offset.

use roxmltree::Document;
use tiff_reader::{Ifd, Tag, TagValue};

use super::text_tag;
use crate::Metadata;

const METADATA: u16 = 42112;
const NODATA: u16 = 42113;

pub fn read_nodata(directory: &Ifd) -> Option<String> {
    let text = text_tag(directory, NODATA)?.trim();
    let value: f64 = text.parse().ok()?;
    // Some writers put "-9999.0" for integer samples; Rust prints that as an integer.
    let is_integer = text.parse::<i128>().is_ok();
    Some(if !is_integer && value.fract() == 0.0 && value.abs() < 1e15 {
        value.to_string()
    } else {
        text.to_owned()
    })
}

/// The items that say which band is which, and the rest.
pub fn read_items(directory: &Ifd) -> (Vec<String>, Vec<String>) {
    let (mut labels, mut others) = (Vec::new(), Vec::new());
    let text = text_tag(directory, METADATA).unwrap_or_default();
    if let Ok(document) = Document::parse(text) {
        for item in document.root_element().children().filter(|node| node.has_tag_name("Item")) {
            let is_label = matches!(item.attribute("role"), Some("description" | "colorinterp"));
            let list = if is_label { &mut labels } else { &mut others };
            list.push(text[item.range()].to_owned());
        }
    }
    (labels, others)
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
