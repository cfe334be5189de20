//! What a raster's attributes say of its values.

use super::coordinates::Axes;
use super::variable::{Attribute, Attributes, Container, Variable};
use crate::error::Problem;
use crate::metadata::{Bands, UNIT};
use crate::{Dtype, Metadata};

/// GMT's attribute: 1 if a grid's region ends at the edges of its pixels, and 0 if at their centres.
pub const NODE_OFFSET: &str = "node_offset";
/// The item, and its text, that marks a grid of the second kind.
pub const GRIDLINE: [&str; 2] = ["GMT_REGISTRATION", "gridline"];
/// These describe the container or its grid, and would be untrue of another file.
const NOT_ITEMS: &str = "Conventions GMT_version node_offset GDAL history title description X_FIRST Y_FIRST X_STEP \
    Y_STEP X_UNIT Y_UNIT EPSG UTM_ZONE NO_DATA_VALUE";
/// A fill value is taken for nodata only if it is as far from 0 as such markers are.
const MIN_MARKER: f64 = 999.0;

/// With a second value that marks missing samples, if there is one.
pub fn of(
    file: &dyn Container,
    raster: &Variable,
    shape: &[usize],
    axes: &Axes,
) -> Result<(Metadata, Option<f64>), Problem> {
    let (own, global) = (&raster.attributes, file.attributes());
    let mut metadata = Metadata {
        georeferencing: axes.georeferencing(file, raster, &global),
        ..Metadata::default()
    };
    let mut bands = 1;
    if let (&[count, _, _], Some(_)) = (shape, metadata.georeferencing.grid()) {
        pellicle_runtime::require_memory(count.saturating_mul(256))?;
        metadata.bands = Some(Bands { colour: false, alpha: None, interleaved: false });
        bands = count;
    }
    let scaling =
        [own.number("scale_factor").unwrap_or(1.0), own.number("add_offset").unwrap_or(0.0)];
    for band in 0..bands {
        metadata.set_scaling(band, scaling);
        if let Some(unit) = own.text("units").filter(|unit| !unit.is_empty()) {
            metadata.set_item(UNIT, Some(band), unit);
        }
    }
    add_items(&mut metadata, &global);

    let dtype = raster.dtype.expect("it is a raster");
    let is_marker = |fill: &f64| {
        fill.is_nan() || *fill <= -MIN_MARKER || dtype.is_float() && *fill >= MIN_MARKER
    };
    let stated = own.number("_FillValue").or(raster.fill.filter(is_marker));
    let missing = own.number("missing_value").or(global.number("NO_DATA_VALUE"));
    let mut markers: Vec<f64> =
        [missing, stated].into_iter().flatten().map(|value| as_stored(value, dtype)).collect();
    // NaN is missing in any case.
    markers.sort_by_key(|marker| marker.is_nan());
    if let Some(&nodata) = markers.first() {
        metadata = metadata.with_nodata(nodata);
    }
    let other = markers
        .get(1)
        .filter(|&&other| !other.is_nan() && other != markers[0] && !dtype.is_complex());
    Ok((metadata, other.copied()))
}

/// With `_Unsigned`, the attributes are still signed.
fn as_stored(value: f64, dtype: Dtype) -> f64 {
    if value < 0.0 && !dtype.is_signed() { value + f64::from(dtype.bits()).exp2() } else { value }
}

fn add_items(metadata: &mut Metadata, global: &Attributes) {
    if global
        .number(NODE_OFFSET)
        .map_or(global.text("GMT_version").is_some(), |offset| offset == 0.0)
    {
        metadata.set_item(GRIDLINE[0], None, GRIDLINE[1]);
    }
    for (name, value) in &global.0 {
        if name.starts_with('_') || NOT_ITEMS.split_ascii_whitespace().any(|other| other == name) {
            continue;
        }
        let text = match value {
            Attribute::Number(number) => &number.to_string(),
            Attribute::Text(_) => global.text(name).unwrap_or_default(),
        };
        if !text.is_empty() {
            metadata.set_item(name, None, text);
        }
    }
}
