//! GDAL's two private tags: nodata, and XML items such as band names, scale and offset.

use roxmltree::Node;
use tiff_reader::{Tag, TagValue};

use super::text_tag;
use crate::Metadata;
use crate::formats::gdal::xml::{attribute, children, decimal, unescape, with_xml};
use crate::metadata::{COLOUR, DESCRIPTION, Item, UNIT, nodata_text, xml_text};

const METADATA: u16 = 42112;
const NODATA: u16 = 42113;

/// TIFF's own tags that GDAL shows as items, and that hold for a result too.
const TEXT_TAGS: [(u16, &str); 3] =
    [(306, "TIFFTAG_DATETIME"), (315, "TIFFTAG_ARTIST"), (33432, "TIFFTAG_COPYRIGHT")];

/// Adds what they say to `metadata`.
pub fn read(directory: &super::Directory, metadata: &mut Metadata) {
    metadata.values.nodata = text_tag(directory, NODATA).and_then(nodata_text);
    for (code, name) in TEXT_TAGS {
        if let Some(text) = text_tag(directory, code).filter(|text| !text.is_empty()) {
            metadata.set_item(name, None, text);
        }
    }
    let Some(text) = text_tag(directory, METADATA) else { return };
    // GDAL too reads the image without them if they are no XML.
    let _ = with_xml(text, |root| {
        for item in children(root, "Item") {
            read_item(item, metadata);
        }
        Ok(())
    });
}

fn read_item(node: Node, metadata: &mut Metadata) -> Option<()> {
    // GDAL escapes the text twice.
    let text = unescape(node.text().filter(|_| node.first_element_child().is_none())?);
    let band = attribute(node, "sample").and_then(|band| band.parse().ok());
    let role = attribute(node, "role").unwrap_or_default().to_ascii_uppercase();
    match (band, role.as_str()) {
        (Some(band), "SCALE" | "OFFSET") => {
            let mut scaling = metadata.values.scalings.get(&band).copied().unwrap_or([1.0, 0.0]);
            scaling[usize::from(role == "OFFSET")] =
                decimal(&text).filter(|value| value.is_normal())?;
            metadata.set_scaling(band, scaling);
        }
        (Some(_), DESCRIPTION | UNIT | COLOUR) => metadata.set_item(&role, band, &text),
        _ => metadata.items.insert(Item {
            name: attribute(node, "name")?.into(),
            band,
            domain: attribute(node, "domain").unwrap_or_default().into(),
            is_property: false,
            text,
        }),
    }
    Some(())
}

pub fn tags(metadata: &Metadata) -> Vec<Tag> {
    let mut tags = Vec::new();
    let mut elements = String::new();
    for item in metadata.items.iter() {
        let is_tag = item.band.is_none() && item.domain.is_empty() && is_printable(&item.text);
        match TEXT_TAGS.iter().find(|(_, name)| is_tag && item.name == *name) {
            Some(&(code, _)) => tags.push(Tag::new(code, TagValue::Ascii(item.text.clone()))),
            None => elements += &element(item),
        }
    }
    for (&band, scaling) in &metadata.values.scalings {
        for (name, value) in ["SCALE", "OFFSET"].into_iter().zip(scaling) {
            let item = Item::new(name, Some(band), &value.to_string());
            elements += &element(&Item { is_property: true, ..item });
        }
    }
    if !elements.is_empty() {
        let text = format!("<GDALMetadata>{elements}</GDALMetadata>");
        tags.push(Tag::new(METADATA, TagValue::Ascii(text)));
    }
    if let Some(nodata) = &metadata.values.nodata {
        tags.push(Tag::new(NODATA, TagValue::Ascii(nodata.clone())));
    }
    tags
}

fn is_printable(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

fn element(item: &Item) -> String {
    let mut text = format!(r#"<Item name="{}""#, xml_text(&item.name));
    if let Some(band) = item.band {
        text += &format!(r#" sample="{band}""#);
    }
    if item.is_property {
        text += &format!(r#" role="{}""#, item.name.to_ascii_lowercase());
    }
    if !item.domain.is_empty() {
        text += &format!(r#" domain="{}""#, xml_text(&item.domain));
    }
    // GDAL undoes the escapes twice, and the second time only `&` has a meaning.
    text + ">" + &xml_text(&item.text.replace('&', "&amp;")) + "</Item>"
}
