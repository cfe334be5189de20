//! The elements that a VRT and an `.aux.xml` share.

use roxmltree::Node;

use super::rpc;
use super::xml::{
    attribute, cannot_be, child, children, decimal, invalid, is_named, number, value,
};
use crate::Metadata;
use crate::error::Problem;
use crate::metadata::{
    Alpha, COLOUR, DESCRIPTION, Georeferencing, Grid, Item, UNIT, nodata_text, xml_text,
};

const PROPERTIES: [(&str, &str); 3] =
    [("Description", DESCRIPTION), ("UnitType", UNIT), ("ColorInterp", COLOUR)];

const POINT: [&str; 5] = ["Pixel", "Line", "X", "Y", "Z"];

/// Reads a `VRTDataset` or a `PAMDataset`, with its bands, over what `metadata` has.
pub fn read_elements(root: Node, metadata: &mut Metadata) -> Result<(), Problem> {
    read_dataset(root, children(root, "VRTRasterBand").count(), metadata)
}

/// What is said of more than `bands` bands is skipped.
pub(super) fn read_dataset(
    root: Node,
    bands: usize,
    metadata: &mut Metadata,
) -> Result<(), Problem> {
    read_place(root, &mut metadata.georeferencing)?;
    read_items(root, None, metadata)?;
    let is_band = |&node: &Node| is_named(node, "VRTRasterBand") || is_named(node, "PAMRasterBand");
    for (index, node) in root.children().filter(is_band).enumerate() {
        let band = match attribute(node, "band") {
            Some(text) => text.trim().parse().map_err(|_| cannot_be("band", text))?,
            None => index + 1,
        };
        if (1..=bands).contains(&band) {
            read_band(node, band - 1, bands, metadata)?;
        }
    }
    metadata.values.share_nodata(bands);
    Ok(())
}

fn read_place(root: Node, place: &mut Georeferencing) -> Result<(), Problem> {
    let mut system = value(root, "SRS");
    if let Some(text) = value(root, "GeoTransform") {
        let terms: Option<Vec<_>> = text.split(',').map(decimal).collect();
        let Some(&[left, a, b, top, c, d]) = terms.as_deref() else {
            return Err(cannot_be("GeoTransform", text));
        };
        // GDAL's way to say that there is none.
        if [left, a, b, top, c, d] != [0.0, 1.0, 0.0, 0.0, 0.0, 1.0] {
            place.move_to(Georeferencing::on_grid(Grid { x: [left, a, b], y: [top, c, d] }, None));
        }
    } else if let Some(list) = child(root, "GCPList").filter(|&list| child(list, "GCP").is_some()) {
        let points: Result<Vec<_>, _> = children(list, "GCP").map(control_point).collect();
        place.move_to(Georeferencing::on_points(points?));
        system = value(list, "Projection");
    }
    system.map_or(Ok(()), |text| set_system(place, text))
}

pub(super) fn set_system(place: &mut Georeferencing, text: &str) -> Result<(), Problem> {
    let start: String = text.trim().chars().take(60).collect();
    let unknown =
        || invalid(format!("the coordinate system {start:?} is neither WKT nor EPSG:CODE"));
    *place = place.clone().with_wkt(text).ok_or_else(unknown)?;
    Ok(())
}

fn control_point(node: Node) -> Result<[f64; 5], Problem> {
    let mut point = [0.0; 5];
    for (term, name) in point.iter_mut().zip(POINT) {
        let height = (name == "Z").then_some(0.0);
        *term = number(node, name)?
            .or(height)
            .ok_or_else(|| invalid(format!("a `GCP` has no `{name}`")))?;
    }
    Ok(point)
}

fn read_band(
    node: Node,
    band: usize,
    bands: usize,
    metadata: &mut Metadata,
) -> Result<(), Problem> {
    read_items(node, Some(band), metadata)?;
    for (element, name) in PROPERTIES {
        if let Some(text) =
            value(node, element).filter(|&text| name != COLOUR || text != "Undefined")
        {
            metadata.set_item(name, Some(band), text);
        }
    }
    let is_alpha =
        value(node, "ColorInterp").is_some_and(|text| text.eq_ignore_ascii_case("Alpha"));
    if let Some(all) = metadata.bands.as_mut().filter(|_| is_alpha && band + 1 == bands) {
        all.alpha.get_or_insert(Alpha::Straight);
    }
    if let Some(text) = value(node, "NoDataValue") {
        // The bits are given where the digits are rounded.
        let bits = child(node, "NoDataValue").and_then(|node| attribute(node, "le_hex_equiv"));
        let bits = bits
            .filter(|bits| bits.len() == 16)
            .and_then(|bits| u64::from_str_radix(bits, 16).ok());
        let exact = bits.map(|bits| format!("{:?}", f64::from_bits(bits.swap_bytes())));
        let nodata = nodata_text(&exact.as_deref().unwrap_or(text).to_ascii_lowercase());
        metadata
            .values
            .band_nodata
            .insert(band, nodata.ok_or_else(|| cannot_be("NoDataValue", text))?);
    }
    let (scale, offset) = (number(node, "Scale")?, number(node, "Offset")?);
    if scale.is_some() || offset.is_some() {
        let scale = scale.filter(|scale| scale.is_normal());
        metadata.set_scaling(band, [scale.unwrap_or(1.0), offset.unwrap_or(0.0)]);
    }
    Ok(())
}

fn read_items(parent: Node, band: Option<usize>, metadata: &mut Metadata) -> Result<(), Problem> {
    for list in children(parent, "Metadata") {
        let domain = attribute(list, "domain").unwrap_or_default();
        if domain.eq_ignore_ascii_case("RPC") {
            metadata.georeferencing.rational_polynomials = rpc::model(entries(list))?;
            continue;
        }
        let item = |name: &str, text: &str| Item {
            domain: domain.into(),
            is_property: false,
            ..Item::new(name, band, text)
        };
        match attribute(list, "format") {
            Some("xml") => {
                if let Some(root) = list.first_element_child() {
                    metadata.items.insert(item("doc", &list.document().input_text()[root.range()]));
                }
            }
            Some("json") => {
                metadata.items.insert(item("doc", list.text().unwrap_or_default().trim()))
            }
            _ => {
                for (name, text) in entries(list) {
                    metadata.items.insert(item(name, text));
                }
            }
        }
    }
    Ok(())
}

fn entries<'a>(list: Node<'a, '_>) -> impl Iterator<Item = (&'a str, &'a str)> {
    children(list, "MDI").filter_map(|entry| attribute(entry, "key").zip(entry.text()))
}

/// The children of a dataset's element or, given a band counted from 0, of that band's.
pub fn elements(metadata: &Metadata, band: Option<usize>) -> String {
    let lines = match band {
        Some(band) => band_lines(metadata, band),
        None => place_lines(&metadata.georeferencing),
    };
    let indent = if band.is_some() { "    " } else { "  " };
    let lines = lines.into_iter().chain(item_lines(metadata, band));
    lines.map(|line| format!("{indent}{line}\n")).collect()
}

/// A whole `.aux.xml`, for an image of this many bands.
pub fn aux_xml(metadata: &Metadata, bands: usize) -> String {
    let mut text = format!("<PAMDataset>\n{}", elements(metadata, None));
    for band in 0..bands {
        let inner = elements(metadata, Some(band));
        if !inner.is_empty() {
            text +=
                &format!("  <PAMRasterBand band=\"{}\">\n{inner}  </PAMRasterBand>\n", band + 1);
        }
    }
    text + "</PAMDataset>\n"
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", xml_text(text))
}

fn entry(name: &str, text: &str) -> String {
    format!(r#"  <MDI key="{}">{}</MDI>"#, xml_text(name), xml_text(text))
}

fn joined(numbers: &[f64], separator: &str) -> String {
    numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(separator)
}

fn place_lines(place: &Georeferencing) -> Vec<String> {
    let mut lines = Vec::new();
    let system = place.srs();
    if place.control_points().next().is_some() {
        lines.push(format!(r#"<GCPList Projection="{}">"#, xml_text(&system.unwrap_or_default())));
        for (id, point) in (1..).zip(place.control_points()) {
            let terms =
                POINT.iter().zip(point).map(|(name, term)| format!(r#" {name}="{term:?}""#));
            lines.push(format!(r#"  <GCP Id="{id}"{}/>"#, terms.collect::<String>()));
        }
        lines.push("</GCPList>".into());
    } else {
        lines.extend(system.map(|text| element("SRS", &text)));
    }
    if let Some(Grid { x, y }) = place.grid() {
        lines.push(element("GeoTransform", &joined(&[x, y].concat(), ", ")));
    }
    let mut model = &place.rational_polynomials[..];
    let is_whole = model.len() == rpc::TERMS.iter().map(|(.., count)| count).sum::<usize>();
    if is_whole && model.iter().all(|term| term.is_finite()) {
        lines.push(r#"<Metadata domain="RPC">"#.into());
        for (name, _, count) in rpc::TERMS {
            lines.push(entry(name, &joined(&model[..count], " ")));
            model = &model[count..];
        }
        lines.push("</Metadata>".into());
    }
    lines
}

fn band_lines(metadata: &Metadata, band: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for item in metadata.items.of(Some(band)).filter(|item| item.is_property) {
        let known = PROPERTIES.iter().find(|(_, name)| *name == item.name);
        lines.extend(known.map(|(name, _)| element(name, &item.text)));
    }
    lines.extend(metadata.values.nodata_of(band).map(|text| element("NoDataValue", text)));
    if let Some([scale, offset]) = metadata.values.scalings.get(&band) {
        lines.push(element("Offset", &format!("{offset:?}")));
        lines.push(element("Scale", &format!("{scale:?}")));
    }
    lines
}

/// A domain that holds a whole document is left out, since its text may be no XML.
fn item_lines(metadata: &Metadata, band: Option<usize>) -> Vec<String> {
    let items = metadata.items.of(band).filter(|item| !item.is_property && !item.is_document());
    let items: Vec<_> = items.collect();
    let mut lines = Vec::new();
    for group in items.chunk_by(|one, next| one.domain == next.domain) {
        lines.push(match group[0].domain.as_str() {
            "" => "<Metadata>".into(),
            domain => format!(r#"<Metadata domain="{}">"#, xml_text(domain)),
        });
        lines.extend(group.iter().map(|item| entry(&item.name, &item.text)));
        lines.push("</Metadata>".into());
    }
    lines
}
