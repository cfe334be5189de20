//! ISCE's `.xml`: an `imageFile` of properties, with a component for each axis.

use roxmltree::Node;

use super::acquisition;
use super::description::{BYTES, COMPLEX, Description};
use super::fields::Fields;
use crate::error::Problem;
use crate::formats::gdal;
use crate::metadata::{Datum, Georeferencing, Grid, Keys, Sidecar, System, xml_text};

const WAVELENGTH: &str = "wavelength";
/// The properties that are about the file or its samples.
const NOT_CARRIED: [&str; 20] = [
    "access_mode",
    "byte_order",
    "data_type",
    "description",
    "extra_file_name",
    "family",
    "file_name",
    "image_type",
    "isce_version",
    "length",
    "metadata_location",
    "name",
    "number_bands",
    "scheme",
    "width",
    "xmax",
    "xmin",
    "ymax",
    "ymin",
    "reference",
];

/// `None` for another program's XML.
pub fn describe(text: &str) -> Result<Option<Description>, Problem> {
    gdal::with_xml(text, |root| is_named(root, "imageFile").then(|| image(root)).transpose())
}

fn image(root: Node) -> Result<Description, Problem> {
    let fields = properties([root].into_iter());
    let (stored, bands) = (fields.required("data_type")?, fields.optional("number_bands")?);
    let axes = ["coordinate1", "coordinate2"].map(|name| {
        let is_wanted = |node: &Node| {
            is_named(*node, "component")
                && label(*node).is_some_and(|found| found.eq_ignore_ascii_case(name))
        };
        properties(root.children().filter(is_wanted))
    });
    let size = |name, axis: &Fields| match fields.optional(name)? {
        Some(size) => Ok(size),
        None => axis.required("size").or_else(|_| fields.required(name)),
    };
    let (rows, width) = (size("length", &axes[1])?, size("width", &axes[0])?);
    let mut description = Description::new(stored, bands.unwrap_or(1), rows, width);
    if description.bands > 1 {
        description.interleave = fields.required("scheme")?;
    }
    description.big_endian = fields.says_big_endian("byte_order")?.unwrap_or(false);
    let metadata = &mut description.metadata;
    metadata.georeferencing = georeferencing(&axes)?;
    acquisition::read(&fields, WAVELENGTH, metadata);
    let keys = fields.keys(|name| !NOT_CARRIED.contains(&name));
    metadata.origin.sidecars.insert(Sidecar::Isce, keys);
    Ok(description)
}

fn georeferencing([x, y]: &[Fields; 2]) -> Result<Georeferencing, Problem> {
    let axis =
        |axis: &Fields| Ok::<_, Problem>(axis.number("startingvalue")?.zip(axis.number("delta")?));
    let (Some((left, width)), Some((top, step))) = (axis(x)?, axis(y)?) else {
        return Ok(Georeferencing::default());
    };
    let grid = Grid::upright(left, width, top, step);
    if counts_pixels(grid) {
        return Ok(Georeferencing::default());
    }
    // The format names no system. ISCE geocodes to WGS-84, but GDAL also writes metres here.
    let is_degrees = left.abs() <= 361.0 && top.abs() <= 91.0 && step.abs() < 10.0;
    Ok(Georeferencing::on_grid(grid, is_degrees.then_some(System::Geographic(Datum::Wgs84))))
}

/// An image that is not geocoded has coordinates too, which count the pixels that it was made from.
pub fn counts_pixels(Grid { x: [left, width, _], y: [top, _, step] }: Grid) -> bool {
    width == 0.0 || step == 0.0 || step > 0.0 && (width.min(step) >= 1.0 || [left, top] == [0.0; 2])
}

fn properties<'a, 'input: 'a>(parents: impl Iterator<Item = Node<'a, 'input>>) -> Fields {
    let mut fields = Fields::default();
    let children = parents.flat_map(|parent| parent.children());
    for property in children.filter(|&node| is_named(node, "property")) {
        let value = own_text(child(property, "value").unwrap_or(property));
        // Python prints a value that was never set as None.
        if let Some(name) = label(property).filter(|_| !matches!(&*value, "" | "None")) {
            fields.add(name, &value);
        }
    }
    fields
}

fn label<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    attribute(node, "name")
}

/// In any letter case, as are the next two.
pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    Some(node.attributes().find(|found| found.name().eq_ignore_ascii_case(name))?.value())
}

pub fn child<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    node.children().find(|&child| is_named(child, name))
}

pub fn is_named(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

/// Without the comments in it.
pub fn own_text(node: Node) -> String {
    let text: String =
        node.children().filter(Node::is_text).filter_map(|part| part.text()).collect();
    text.trim().to_owned()
}

/// The XML of a file that we write, which is of bytes, `float32` or `complex64`.
pub fn text(description: &Description, name: &str, extension: &str) -> String {
    let Description { bands, rows, width, metadata, .. } = description;
    let (data_type, image_type) = match description.stored {
        BYTES => ("BYTE", None),
        COMPLEX => ("CFLOAT", Some("cpx")),
        _ => ("FLOAT", Some(extension).filter(|_| description.amplitude_first)),
    };
    let mut keys = metadata.origin.sidecars.get(&Sidecar::Isce).cloned().unwrap_or_default();
    acquisition::add_keys(metadata, WAVELENGTH, &mut keys);
    let own = [
        ("access_mode", "read"),
        ("byte_order", if description.big_endian { "b" } else { "l" }),
        ("data_type", data_type),
        ("extra_file_name", &format!("{name}.vrt")),
        ("family", "image"),
        ("file_name", name),
        ("length", &rows.to_string()),
        ("name", "image_name"),
        ("number_bands", &bands.to_string()),
        ("scheme", description.interleave.name()),
        ("width", &width.to_string()),
    ];
    let own = own.into_iter().chain(image_type.map(|kind| ("image_type", kind)));
    keys.extend(own.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let mut text = format!("<imageFile>\n{}", elements(&keys, "    "));

    let axes = match metadata.georeferencing.grid() {
        Some(Grid { x: [left, width, 0.0], y: [top, 0.0, step] }) => [[left, width], [top, step]],
        _ => [[0.0, 1.0]; 2],
    };
    for ((index, [start, delta]), size) in (1..).zip(axes).zip([width, rows]) {
        let keys = [
            ("delta", delta.to_string()),
            ("endingvalue", (start + delta * *size as f64).to_string()),
            ("family", "imagecoordinate".into()),
            ("name", "imagecoordinate_name".into()),
            ("size", size.to_string()),
            ("startingvalue", start.to_string()),
        ];
        text += &format!(
            "    <component name=\"coordinate{index}\">\n        \
             <factorymodule>isceobj.Image</factorymodule>\n        \
             <factoryname>createCoordinate</factoryname>\n{}    </component>\n",
            elements(&keys.map(|(name, value)| (name.to_owned(), value)).into(), "        ")
        );
    }
    text + "</imageFile>\n"
}

fn elements(keys: &Keys, indent: &str) -> String {
    let element = |(name, value): (&String, &String)| {
        let (name, value) = (xml_text(name), xml_text(value));
        format!(
            "{indent}<property name=\"{name}\">\n{indent}    <value>{value}</value>\n\
             {indent}</property>\n"
        )
    };
    keys.iter().map(element).collect()
}
