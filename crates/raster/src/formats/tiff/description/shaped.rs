//! tifffile's JSON, which holds any shape.

use serde_json::{Value, json};
use tiff_reader::RasterLayout;

use super::{Arrangement, Description, calibration};
use crate::layout;
use crate::metadata::Spacing;

pub fn read(
    text: &str,
    page: &RasterLayout,
    pages: usize,
    description: &mut Description,
) -> Option<()> {
    let json: Value = serde_json::from_str(text).ok()?;
    let shape: Vec<usize> = serde_json::from_value(json.get("shape")?.clone()).ok()?;
    calibration::read(&mut description.spacing, |key| json.get(key).map(calibration::plain_text));

    let interleaved = page.planar_configuration == 1;
    let (_, page_shape) = page_axes(page.samples_per_pixel, interleaved, page.height, page.width);
    // tifffile also stores (..., rows, columns, 1) as pages of rows and columns.
    let lengths = (shape.strip_suffix(&page_shape[..]))
        .or_else(|| shape.strip_suffix(&[1])?.strip_suffix(&page_shape[..]))?;
    let has_one_directory = json["truncated"] == true && pages == 1;
    if layout::product(lengths)? != pages && !has_one_directory {
        return None;
    }
    description.lengths = lengths.to_vec();
    let axes = json["axes"].as_str().filter(|axes| axes.is_ascii() && axes.len() == shape.len())?;
    description.stack.axes = axes[..lengths.len()].to_owned();
    Some(())
}

pub fn write(arrangement: &Arrangement, spacing: &Spacing) -> String {
    let interleaved = arrangement.bands.is_some_and(|bands| bands.interleaved);
    let (letters, page_shape) =
        page_axes(arrangement.band_count, interleaved, arrangement.rows, arrangement.columns);
    let shape = [arrangement.lengths, &page_shape].concat();
    let mut json = json!({ "shape": shape });
    if let Some(axes) = arrangement.axes {
        json["axes"] = format!("{axes}{letters}").into();
    }
    for (key, value) in calibration::entries(spacing) {
        json[key] = value;
    }
    json.to_string()
}

fn page_axes(
    bands: usize,
    interleaved: bool,
    rows: usize,
    columns: usize,
) -> (&'static str, Vec<usize>) {
    match (bands, interleaved) {
        (1, _) => ("YX", vec![rows, columns]),
        (_, true) => ("YXS", vec![rows, columns, bands]),
        (_, false) => ("SYX", vec![bands, rows, columns]),
    }
}
