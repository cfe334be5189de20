//! ROI_PAC's `.rsc`: a name and a value on each line. ROI_PAC leaves the type to the extension.
//! MintPy leaves such a file beside other programs' files too, and says more in it.

use super::description::{Description, FLOATS, Interleave, Stored};
use super::fields::Fields;
use super::{acquisition, extension};
use crate::error::Problem;
use crate::metadata::{Datum, Georeferencing, Grid, Keys, Sidecar, System, nodata_text};

const WAVELENGTH: &str = "WAVELENGTH";
/// The keys that are about the file, its samples or its grid, in all of MintPy's spellings.
const NOT_CARRIED: [&str; 39] = [
    "width",
    "file_length",
    "length",
    "xmin",
    "xmax",
    "ymin",
    "ymax",
    "x_first",
    "x_step",
    "y_first",
    "y_step",
    "z_offset",
    "z_scale",
    "data_type",
    "image_format",
    "data_format",
    "bands",
    "number_bands",
    "interleave",
    "scheme",
    "byte_order",
    "file_type",
    "file_path",
    "og_file_path",
    "file_name",
    "extra_file_name",
    "image_type",
    "description",
    "metadata_location",
    "unit",
    "no_data_value",
    "nodatavalue",
    "ref_x",
    "ref_y",
    "ref_lat",
    "ref_lon",
    "family",
    "name",
    "access_mode",
];

pub fn fields(text: &str) -> Fields {
    let mut fields = Fields::default();
    for line in text.split(['\r', '\n']).map(str::trim) {
        let Some((name, value)) = line.split_once([' ', '\t']) else { continue };
        if name.starts_with(['#', '%', '!', ';']) {
            continue;
        }
        // A number may be followed by its unit or a remark. Other values may be several words.
        let value = value.split(" #").next().unwrap_or_default().trim();
        let mut words = value.split_whitespace();
        let is_number = |word: &str| word.parse::<f64>().is_ok();
        let number =
            words.next().filter(|&word| is_number(word) && !words.next().is_some_and(is_number));
        fields.add(name, number.unwrap_or(value));
    }
    fields
}

pub fn describe(fields: &Fields, extension: &str, len: u64) -> Result<Description, Problem> {
    let rows = match (fields.optional("FILE_LENGTH")?, fields.optional("LENGTH")) {
        (Some(rows), _) | (None, Ok(Some(rows))) => rows,
        _ => fields.required("FILE_LENGTH")?,
    };
    let width = fields.required("WIDTH")?;
    let is_gamma =
        fields.agreed("PROCESSOR")?.is_some_and(|name| name.eq_ignore_ascii_case("gamma"));
    let mut choices = if is_gamma { extension::in_gamma(extension) } else { Vec::new() };
    choices.extend(extension::in_roi_pac(extension));
    let stored = fields.agreed("DATA_TYPE")?.and_then(Stored::named);
    let bands = fields.optional("BANDS")?;
    if let Some(stored) = stored {
        // The key is often another file's, such as the amplitude's beside an interferogram.
        let usual = extension::stored_type(extension);
        let suits = usual.is_none_or(|usual| usual.parts() == stored.parts());
        choices.insert(if suits { 0 } else { choices.len() }, (stored, bands.unwrap_or(1)));
    } else if let Some(bands) = bands {
        choices.push((FLOATS, bands));
    }
    // If none fits, the usual one is what the error should name.
    let usual = Description::new(choices[0].0, choices[0].1, rows, width);
    let mut description = Description::first_of(&choices, rows, width, len).unwrap_or(usual);

    let by_pixel = (extension == "amp").then_some(Interleave::Pixel);
    description.interleave =
        fields.optional("INTERLEAVE")?.or(by_pixel).unwrap_or(Interleave::Line);
    let order = fields.says_big_endian("BYTE_ORDER")?;
    description.big_endian = order.unwrap_or(is_gamma);
    description.is_order_presumed = is_gamma && order.is_none();

    let scaling = [
        fields.number("Z_SCALE")?.filter(|scale| scale.is_normal()).unwrap_or(1.0),
        fields.number("Z_OFFSET")?.unwrap_or(0.0),
    ];
    // The count of bands is known to be small only if it fits the file.
    if scaling != [1.0, 0.0] && description.fits(len) {
        for band in 0..description.bands {
            description.metadata.set_scaling(band, scaling);
        }
    }
    let metadata = &mut description.metadata;
    metadata.values.nodata = fields.agreed("NO_DATA_VALUE")?.and_then(nodata_text);
    metadata.georeferencing = georeferencing(fields)?;
    acquisition::read(fields, WAVELENGTH, metadata);
    metadata.origin.sidecars.insert(Sidecar::RoiPac, carried(fields));
    metadata.origin.gamma = is_gamma.then_some(description.big_endian);
    Ok(description)
}

pub fn carried(fields: &Fields) -> Keys {
    fields.keys(|name| !NOT_CARRIED.contains(&name))
}

/// The file that holds a pair's baselines, unless its own sidecar does. MintPy needs them.
pub fn baseline_name(fields: &Fields) -> Option<String> {
    let pair = fields.text("DATE12").filter(|_| fields.text("P_BASELINE_TOP_HDR").is_none())?;
    let are_dates = pair.chars().all(|letter| letter.is_ascii_digit() || "-_".contains(letter));
    are_dates.then(|| format!("{}_baseline.rsc", pair.replace('-', "_")))
}

fn georeferencing(fields: &Fields) -> Result<Georeferencing, Problem> {
    let [left, width, top, step] =
        ["X_FIRST", "X_STEP", "Y_FIRST", "Y_STEP"].map(|name| fields.number(name));
    let (Some(left), Some(width), Some(top), Some(step)) = (left?, width?, top?, step?) else {
        return Ok(Georeferencing::default());
    };
    for name in ["EPSG", "UTM_ZONE", "PROJECTION", "DATUM"] {
        fields.agreed(name)?;
    }
    let on_grid = |system| Georeferencing::on_grid(Grid::upright(left, width, top, step), system);
    Ok(match fields.text("EPSG").and_then(|code| code.parse().ok()) {
        Some(code) => on_grid(None).with_epsg(code),
        None => on_grid(system(fields)),
    })
}

/// ROI_PAC cannot name a hemisphere. North, and the datums that go unsaid, are GDAL's choices.
fn system(fields: &Fields) -> Option<System> {
    let word = |name| Some(fields.text(name)?.to_ascii_uppercase());
    let datum = |implied| fields.text("DATUM").map_or(Some(implied), Datum::named);
    if let Some(zone) = word("UTM_ZONE") {
        // MintPy's, such as 14N. GAMMA keeps the hemisphere in the northing, and MintPy then says N.
        let northing = fields.text("false_northing").and_then(|text| text.parse::<f64>().ok());
        let south = zone.ends_with('S') || northing == Some(1e7);
        let zone = zone.trim_end_matches(['N', 'S']).trim().parse().ok()?;
        return Some(System::Utm { datum: datum(Datum::Wgs84)?, zone, south });
    }
    let in_degrees = word("X_UNIT").filter(|unit| unit.starts_with("DEG"));
    match word("PROJECTION").or(in_degrees.map(|_| "LL".into()))?.as_str() {
        "LL" | "LATLON" => Some(System::Geographic(datum(Datum::Wgs84)?)),
        other => {
            let zone = other.strip_prefix("UTM")?.parse().ok()?;
            Some(System::Utm { datum: datum(Datum::Nad27)?, zone, south: false })
        }
    }
}

/// Whether GDAL can learn the grid and its system from this format.
pub fn holds(georeferencing: &Georeferencing) -> bool {
    let is_named = match georeferencing.system() {
        Some(System::Geographic(_) | System::Utm { south: false, .. }) => true,
        _ => georeferencing.srs().is_none(),
    };
    is_named && georeferencing.grid().is_none_or(|Grid { x, y }| [x[2], y[1]] == [0.0; 2])
}

/// The sidecar of a file that we write.
pub fn text(description: &Description, extension: &str) -> String {
    let Description { stored, bands, rows, width, metadata, .. } = description;
    let mut keys = metadata.origin.sidecars.get(&Sidecar::RoiPac).cloned().unwrap_or_default();
    acquisition::add_keys(metadata, WAVELENGTH, &mut keys);
    let is_gamma = metadata.origin.gamma.is_some();
    let mut own = vec![("WIDTH", width.to_string()), ("FILE_LENGTH", rows.to_string())];
    own.extend([("XMIN", "0".into()), ("XMAX", (width - 1).to_string())]);
    own.extend([("YMIN", "0".into()), ("YMAX", (rows - 1).to_string())]);
    // Without this, MintPy guesses the program from whatever else lies beside the file.
    let is_isce = metadata.origin.sidecars.contains_key(&Sidecar::Isce);
    let processor = keys.entry("PROCESSOR".into());
    let processor = processor.or_insert(if is_isce { "isce" } else { "roipac" }.into());
    if is_gamma {
        *processor = "gamma".into();
    }
    let is_roi_pac = processor == "roipac";
    let is_usual = matches!(extension, "unw" | "cor" | "int")
        && extension::in_roi_pac(extension)[0] == (*stored, *bands);
    if !is_usual || !is_roi_pac {
        own.extend([("DATA_TYPE", stored.to_string()), ("BANDS", bands.to_string())]);
        own.push(("INTERLEAVE", description.interleave.name().into()));
    }
    if description.big_endian || is_gamma {
        let order = if description.big_endian { "big-endian" } else { "little-endian" };
        own.push(("BYTE_ORDER", order.into()));
    }
    own.extend(metadata.values.nodata.clone().map(|nodata| ("NO_DATA_VALUE", nodata)));
    if let Some([scale, offset]) = description.scaling(bands - 1) {
        own.extend([("Z_SCALE", scale.to_string()), ("Z_OFFSET", offset.to_string())]);
    }
    own.extend(place(&metadata.georeferencing));

    own.retain(|(name, _)| keys.keys().all(|key| key != name));
    let carried = keys.iter().map(|(name, value)| (name.as_str(), value.clone()));
    let line = |(name, value): (&str, String)| {
        format!("{name:<24} {}\n", value.replace(char::is_control, " "))
    };
    own.into_iter().chain(carried).map(line).collect()
}

fn place(georeferencing: &Georeferencing) -> Vec<(&'static str, String)> {
    let Some(Grid { x: [left, width, 0.0], y: [top, 0.0, step] }) = georeferencing.grid() else {
        return Vec::new();
    };
    let numbers = [("X_FIRST", left), ("X_STEP", width), ("Y_FIRST", top), ("Y_STEP", step)];
    let mut keys = numbers.map(|(name, number)| (name, number.to_string())).to_vec();
    let name = |datum: Datum| format!("{datum:?}").to_ascii_uppercase();
    match georeferencing.system() {
        Some(System::Geographic(datum)) => {
            keys.extend([("PROJECTION", "LL".into()), ("DATUM", name(datum))]);
            keys.extend(["X_UNIT", "Y_UNIT"].map(|key| (key, "degrees".into())));
        }
        Some(System::Utm { datum, zone, south }) => {
            keys.extend((!south).then(|| ("PROJECTION", format!("UTM{zone}"))));
            keys.push(("UTM_ZONE", format!("{zone}{}", if south { 'S' } else { 'N' })));
            keys.push(("DATUM", name(datum)));
            keys.extend(["X_UNIT", "Y_UNIT"].map(|key| (key, "meters".into())));
        }
        None => {}
    }
    keys.extend(georeferencing.epsg().map(|code| ("EPSG", code.to_string())));
    keys
}
