//! ROI_PAC's `.rsc`: a name and a value on each line. It leaves the type to the extension.

use super::description::{BYTES, Description, FLOATS, Fields, Interleave, Stored};
use super::extension;
use crate::Dtype;
use crate::error::Problem;
use crate::metadata::{Datum, Georeferencing, Grid, System};

const SHORTS: Stored = Stored::Plain(Dtype::I16);

pub fn describe(text: &str, extension: &str, len: u64) -> Result<Description, Problem> {
    let mut fields = Fields::default();
    for line in text.split(['\r', '\n']) {
        let mut words = line.split_whitespace();
        if let Some((name, value)) = words.next().zip(words.next()) {
            fields.add(name, value);
        }
    }
    let (rows, width) = (fields.required("FILE_LENGTH")?, fields.required("WIDTH")?);
    let mut choices = contents(extension)
        .into_iter()
        .map(|(stored, bands)| Description::new(stored, bands, rows, width));
    // If none fits, the usual one is what the error should name.
    let fitting = choices.clone().find(|choice| choice.file_len() == Some(len));
    Ok(Description {
        interleave: if extension == "amp" { Interleave::Pixel } else { Interleave::Line },
        big_endian: fields.says_big_endian("BYTE_ORDER")?,
        georeferencing: georeferencing(&fields)?,
        ..fitting.or_else(|| choices.next()).expect("every extension has a choice")
    })
}

/// The types and band counts that such a file may have: ROI_PAC's own, then other programs'.
fn contents(extension: &str) -> Vec<(Stored, usize)> {
    match (extension, extension::stored_type(extension)) {
        ("unw" | "cor" | "hgt" | "trans" | "amp", _) => vec![(FLOATS, 2), (FLOATS, 1)],
        ("msk", _) => vec![(FLOATS, 2), (BYTES, 1)],
        ("dem", _) => vec![(SHORTS, 1), (FLOATS, 1)],
        ("flg", _) => vec![(BYTES, 1)],
        (_, Some(FLOATS)) => vec![(FLOATS, 1), (FLOATS, 2)],
        (_, Some(stored)) => vec![(stored, 1)],
        // Eight bytes a pixel could be complex or two bands, so that is left to fail.
        (_, None) => vec![(FLOATS, 1), (SHORTS, 1), (BYTES, 1)],
    }
}

fn georeferencing(fields: &Fields) -> Result<Georeferencing, Problem> {
    let [left, width, top, step] =
        ["X_FIRST", "X_STEP", "Y_FIRST", "Y_STEP"].map(|name| fields.optional(name));
    Ok(match (left?, width?, top?, step?) {
        (Some(left), Some(width), Some(top), Some(step)) => {
            Georeferencing::on_grid(Grid::upright(left, width, top, step), system(fields))
        }
        _ => Georeferencing::default(),
    })
}

/// The format cannot name a hemisphere. North, and the datums that go unsaid, are GDAL's choices.
fn system(fields: &Fields) -> Option<System> {
    let datum = |implied| fields.text("DATUM").map_or(Some(implied), Datum::named);
    match fields.text("PROJECTION")?.to_ascii_uppercase().as_str() {
        "LL" | "LATLON" => Some(System::Geographic(datum(Datum::Wgs84)?)),
        other => {
            let zone = other.strip_prefix("UTM")?.parse().ok()?;
            Some(System::Utm { datum: datum(Datum::Nad27)?, zone, south: false })
        }
    }
}
