//! GDAL's two private tags: nodata, and XML items such as band names, scale and offset.

use std::collections::BTreeMap;

use roxmltree::{Document, Node};
use tiff_reader::{Ifd, Tag, TagValue};

use super::text_tag;
use crate::Metadata;
use crate::metadata::nodata_text;

const METADATA: u16 = 42112;
const NODATA: u16 = 42113;

pub fn read_nodata(directory: &Ifd) -> Option<String> {
    nodata_text(text_tag(directory, NODATA)?)
}

#[derive(Default)]
pub struct Items {
    /// The XML of those that say which band is which.
    pub labels: Vec<String>,
    pub others: Vec<String>,
    /// The scale and the offset of each band that has one. They are among the others too.
    pub scalings: BTreeMap<usize, [f64; 2]>,
}

pub fn read_items(directory: &Ifd) -> Items {
    let mut items = Items::default();
    let text = text_tag(directory, METADATA).unwrap_or_default();
    let Ok(document) = Document::parse(text) else { return items };
    for item in document.root_element().children().filter(|node| node.has_tag_name("Item")) {
        let is_label = matches!(item.attribute("role"), Some("description" | "colorinterp"));
        let list = if is_label { &mut items.labels } else { &mut items.others };
        list.push(text[item.range()].to_owned());
        if let Some((band, term, value)) = scaling_term(item) {
            items.scalings.entry(band).or_insert([1.0, 0.0])[term] = value;
        }
    }
    items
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
