//! The names of bands in SNAP's GeoTIFFs, which are in a private tag of DIMAP XML.

use roxmltree::Node;

use super::{Directory, tag, text_tag};
use crate::Metadata;
use crate::formats::gdal::xml::{value, with_xml};
use crate::metadata::DESCRIPTION;

/// Names that GDAL's items have given stay.
pub fn read(directory: &Directory, bands: usize, metadata: &mut Metadata) {
    let text = text_tag(directory, tag::SNAP_METADATA).unwrap_or_default();
    // The rest of the document can be many megabytes of the product's history.
    let (start, end) = ("<Image_Interpretation", "</Image_Interpretation>");
    let range = text.find(start).zip(text.rfind(end));
    let Some(text) = range.and_then(|(first, last)| text.get(first..last + end.len())) else {
        return;
    };
    // Other programs use this tag too, so what cannot be parsed is no error.
    let _ = with_xml(text, |root| {
        let is_band = |node: &Node| node.has_tag_name("Spectral_Band_Info");
        let mut listed: Vec<_> = root.children().filter(is_band).collect();
        if listed.len() > bands {
            // Bands that are computed from the others are listed, but not stored.
            let is_filtered =
                |band: Node| band.children().any(|node| node.has_tag_name("Filter_Band_Info"));
            listed.retain(|&band| {
                value(band, "VIRTUAL_BAND").map(str::trim) != Some("true") && !is_filtered(band)
            });
        }
        if listed.len() == bands {
            for (index, band) in listed.into_iter().enumerate() {
                if let Some(name) = value(band, "BAND_NAME")
                    && metadata.item(DESCRIPTION, Some(index)).is_none()
                {
                    metadata.set_item(DESCRIPTION, Some(index), name.trim());
                }
            }
        }
        Ok(())
    });
}
