//! GDAL's two private tags: nodata, and XML items such as band names, scale and offset.

use std::collections::BTreeMap;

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

pub fn read_scalings(directory: &Ifd) -> BTreeMap<usize, [f64; 2]> {
    let document = Document::parse(text_tag(directory, METADATA).unwrap_or_default());
    let items = document.iter().flat_map(|document| document.root_element().children());
    let terms = items.filter_map(|item| {
        let term =
            ["scale", "offset"].iter().position(|&role| item.attribute("role") == Some(role))?;
        let value = item.text()?.trim().parse().ok().filter(|value: &f64| value.is_normal())?;
        Some((item.attribute("sample")?.parse().ok()?, term, value))
    });
    let mut scalings = BTreeMap::new();
    for (band, term, value) in terms {
        scalings.entry(band).or_insert([1.0, 0.0])[term] = value;
    }
    scalings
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
