//! GDAL's two private tags: nodata, and XML items such as band names, scale and offset.

use roxmltree::Document;
use tiff_reader::{Ifd, Tag, TagValue};

use super::text_tag;
use crate::Metadata;
use crate::metadata::nodata_text;

const METADATA: u16 = 42112;
const NODATA: u16 = 42113;

pub fn read_nodata(directory: &Ifd) -> Option<String> {
    nodata_text(text_tag(directory, NODATA)?)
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
