//! tifffile's JSON, which holds any shape. A file may have several series, each with its own.

use serde_json::{Value, json};

use super::{Arrangement, Description, Outcome, Pages, calibration};
use crate::error::Problem;
use crate::formats::tiff::directory::{self, Directory, File};
use crate::formats::tiff::pixels::Pixels;
use crate::formats::tiff::tag;
use crate::layout;
use crate::metadata::Spacing;

/// The maximum that is read of the description of a series after the first.
const MAX_LATER_BYTES: u64 = 4096;

pub fn read(pages: &Pages, description: &mut Description) -> Outcome {
    let Some((json, shape)) = pages.descriptions().find_map(parse) else { return Ok(false) };
    calibration::read(&mut description.spacing, |key| json.get(key).map(calibration::plain_text));
    let Some(lengths) = lengths_of(&shape, &pages.first.pixels) else { return Ok(false) };
    let count = layout::product(lengths).unwrap_or(usize::MAX);

    // A truncated series has one directory. Early versions of tifffile do not say so.
    let is_truncated = json["truncated"] == true;
    let is_contiguous = count == pages.capacity || is_truncated && count < pages.capacity;
    if count != pages.count() || is_truncated && count > 1 {
        if count < pages.count() || is_truncated && pages.count() > 1 {
            if is_truncated && count > 1 {
                return Err(several_truncated());
            }
            description.stack.is_ambiguous |= count > 1;
            return check_later_series(pages, description);
        }
        if !is_contiguous {
            if pages.has_more && (is_truncated || pages.count() > 1) {
                return Err(Problem::Truncated);
            }
            // The text was copied from another file.
            description.stack.is_ambiguous |= lengths.len() > 1;
            return Ok(false);
        }
    }
    description.lengths = lengths.to_vec();
    description.is_complete = count > 1;
    description.stack.is_ambiguous = false;
    let axes = json["axes"].as_str().filter(|axes| axes.is_ascii() && axes.len() == shape.len());
    description.is_bare_array = axes.is_none();
    if let Some(axes) = axes {
        description.stack.axes = axes[..lengths.len()].to_ascii_uppercase();
    }
    Ok(true)
}

/// Series of one page each are a stack that was written page by page. Longer ones are not one stack.
fn check_later_series(pages: &Pages, description: &mut Description) -> Outcome {
    for &index in &pages.indices[1..] {
        let Some((json, shape)) = later_series(pages.file, &pages.directories[index]) else {
            continue;
        };
        let count = lengths_of(&shape, &pages.first.pixels).and_then(layout::product);
        if count != Some(1) && json["truncated"] == true {
            return Err(several_truncated());
        }
        description.stack.is_ambiguous |= count > Some(1);
    }
    Ok(true)
}

/// The places among `indices` at which a series starts.
pub fn series_starts(file: &File, directories: &[Directory], indices: &[usize]) -> Vec<usize> {
    (0..indices.len())
        .filter(|&at| later_series(file, &directories[indices[at]]).is_some())
        .collect()
}

fn later_series(file: &File, directory: &Directory) -> Option<(Value, Vec<usize>)> {
    let entries = directory.entries(tag::IMAGE_DESCRIPTION);
    let mut entries = entries.filter(|entry| entry.len() <= MAX_LATER_BYTES).take(2);
    entries.find_map(|entry| parse(&directory::text(&file.bytes(entry).ok()?)))
}

fn several_truncated() -> Problem {
    Problem::unsupported(
        "files of several series in which some planes have no directory",
        "save each series as a file of its own",
    )
}

fn parse(text: &str) -> Option<(Value, Vec<usize>)> {
    let json: Value = match text.strip_prefix("shape=(") {
        // The form before JSON.
        Some(rest) => {
            let lengths = rest.trim_end_matches([',', ')']);
            serde_json::from_str(&format!(r#"{{"shape": [{lengths}]}}"#)).ok()?
        }
        None if !text.starts_with('{') => return None,
        // Python writes these numbers, which JSON lacks.
        None => serde_json::from_str(text)
            .or_else(|_| serde_json::from_str(&text.replace("NaN", "0").replace("Infinity", "0")))
            .ok()?,
    };
    let shape: Vec<usize> = serde_json::from_value(json.get("shape")?.clone()).ok()?;
    // NumPy has at most 64 axes.
    (shape.len() <= 64 && !shape.contains(&0)).then_some((json, shape))
}

/// The axes before those of a page.
fn lengths_of<'a>(mut shape: &'a [usize], page: &Pixels) -> Option<&'a [usize]> {
    let (_, page_shape) = page_axes(page.bands, page.interleaved, page.height, page.width);
    loop {
        if let Some(lengths) = shape.strip_suffix(&page_shape[..]) {
            return Some(lengths);
        }
        // tifffile also stores (..., rows, columns, 1) as pages of rows and columns.
        shape = shape.strip_suffix(&[1])?;
    }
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
