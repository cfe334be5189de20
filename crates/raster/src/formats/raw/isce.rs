//! ISCE's `.xml`: an `imageFile` of properties, with a component for each axis.

use roxmltree::{Document, Node};

use super::description::{BYTES, COMPLEX, Description, FLOATS, Fields, Stored};
use crate::Dtype;
use crate::error::Problem;
use crate::metadata::{Datum, Georeferencing, Grid, System};

/// `None` for another program's XML.
pub fn describe(text: &str) -> Result<Option<Description>, Problem> {
    let document = Document::parse(text.trim_start())
        .map_err(|error| Problem::BadField(format!("the XML is malformed ({error})")))?;
    let root = document.root_element();
    if !is_named(root, "imageFile") {
        return Ok(None);
    }
    let fields = properties(root);
    let stored = match fields.required::<String>("data_type")?.to_ascii_uppercase().as_str() {
        "BYTE" | "CHAR" => BYTES,
        "SHORT" => Stored::Plain(Dtype::I16),
        "INT" => Stored::Plain(Dtype::I32),
        "LONG" => Stored::Plain(Dtype::I64),
        "FLOAT" => FLOATS,
        "DOUBLE" => Stored::Plain(Dtype::F64),
        "CSHORT" => Stored::ComplexI16,
        "CINT" => Stored::ComplexI32,
        "CFLOAT" => COMPLEX,
        "CDOUBLE" => Stored::Plain(Dtype::Complex128),
        _ => return Err(fields.invalid("data_type")),
    };
    let bands = fields.optional("number_bands")?.unwrap_or(1);
    let mut description =
        Description::new(stored, bands, fields.required("length")?, fields.required("width")?);
    if bands > 1 {
        description.interleave = fields.required("scheme")?;
    }
    description.big_endian = fields.says_big_endian("byte_order")?;
    description.georeferencing = georeferencing(root)?;
    Ok(Some(description))
}

fn georeferencing(root: Node) -> Result<Georeferencing, Problem> {
    let (Some((left, width)), Some((top, step))) =
        (axis(root, "coordinate1")?, axis(root, "coordinate2")?)
    else {
        return Ok(Georeferencing::default());
    };
    // An image that is not geocoded has these too, and counts pixels in them.
    if [width, step].iter().all(|&delta| delta >= 0.0 && delta.fract() == 0.0) {
        return Ok(Georeferencing::default());
    }
    // The format names no system. ISCE geocodes to WGS-84, but GDAL also writes metres here.
    let system =
        (left.abs() <= 361.0 && top.abs() <= 91.0).then_some(System::Geographic(Datum::Wgs84));
    Ok(Georeferencing::on_grid(Grid::upright(left, width, top, step), system))
}

/// Where an axis starts, and its step.
fn axis(root: Node, name: &str) -> Result<Option<(f64, f64)>, Problem> {
    let is_wanted = |node: &Node| {
        is_named(*node, "component")
            && label(*node).is_some_and(|found| found.eq_ignore_ascii_case(name))
    };
    let fields = root.children().find(is_wanted).map(properties).unwrap_or_default();
    Ok(fields.optional("startingvalue")?.zip(fields.optional("delta")?))
}

fn properties(parent: Node) -> Fields {
    let mut fields = Fields::default();
    for property in parent.children().filter(|&node| is_named(node, "property")) {
        let value = property.children().find(|&node| is_named(node, "value")).unwrap_or(property);
        // Python prints a value that was never set as None.
        let value = value.text().filter(|text| text.trim() != "None");
        if let Some((name, value)) = label(property).zip(value) {
            fields.add(name, value);
        }
    }
    fields
}

fn label<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    Some(node.attributes().find(|found| found.name().eq_ignore_ascii_case("name"))?.value())
}

fn is_named(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}
