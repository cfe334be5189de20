//! GAMMA's parameter files: lines of `name: value unit`, about an image, a pair or a map. One of
//! them often serves many files, so the type comes from the extension and the length.

use std::path::Path;

use super::description::{Band, Description, Stored};
use super::fields::Fields;
use super::{acquisition, extension};
use crate::error::Problem;
use crate::metadata::{Datum, Georeferencing, Grid, Sidecar, System};

/// The width and the rows in each kind: of an SLC or MLI, a DEM, an offset and a DIFF file.
const SIZES: [[&str; 2]; 4] = [
    ["range_samples", "azimuth_lines"],
    ["width", "nlines"],
    ["interferogram_width", "interferogram_azimuth_lines"],
    ["range_samp_1", "az_samp_1"],
];
/// What stays true of a result, under names that MintPy also reads from an ENVI header.
const CARRIED: [&str; 17] = [
    "sensor",
    "heading",
    "incidence_angle",
    "azimuth_angle",
    "radar_frequency",
    "prf",
    "range_looks",
    "azimuth_looks",
    "range_pixel_spacing",
    "azimuth_pixel_spacing",
    "near_range_slc",
    "center_time",
    "azimuth_line_time",
    "chirp_bandwidth",
    "sar_to_earth_center",
    "earth_radius_below_sensor",
    "azimuth_proc_bandwidth",
];

fn fields(text: &str) -> Fields {
    let mut fields = Fields::default();
    let lines = text.split(['\r', '\n']).filter_map(|line| line.split('#').next()?.split_once(':'));
    for (name, value) in lines {
        let is_words = ["date", "sensor", "datum_name", "ellipsoid_name"]
            .iter()
            .any(|known| name.trim().eq_ignore_ascii_case(known));
        fields.add(
            name,
            if is_words { value } else { value.split_whitespace().next().unwrap_or("") },
        );
    }
    fields
}

/// `None` for a file that gives no size, such as a baseline's. A parameter file that `is_own` may
/// say any type.
pub fn describe(
    text: &str,
    path: &Path,
    len: u64,
    is_own: bool,
) -> Result<Option<Description>, Problem> {
    let (fields, extension) = (fields(text), extension::of(path));
    let has = |name| !matches!(fields.agreed(name), Ok(None));
    let Some([width, rows]) = SIZES.into_iter().find(|[width, _]| has(width)) else {
        return Ok(None);
    };
    let (rows, width): (usize, usize) = (fields.required(rows)?, fields.required(width)?);
    let mut choices = extension::in_gamma(&extension);
    // With another type, a file of several looks could pass for one of the size that is given here.
    let is_map = has("nlines");
    if !is_own && !is_map && (extension == "diff" || extension::is_coherence(&extension)) {
        choices.truncate(1);
    }
    let format = fields.agreed("image_format")?.or(fields.agreed("data_format")?);
    if let Some(stored) = format.and_then(Stored::named).filter(|_| is_own) {
        let usual = extension::stored_type(&extension);
        if usual.is_none_or(|usual| usual.parts() == stored.parts()) {
            // Half of an FCOMPLEX file is not a whole SCOMPLEX one.
            choices.retain(|(other, _)| stored.parts() == 1 && other.bytes() != stored.bytes());
            choices.insert(0, (stored, 1));
        } else {
            choices.push((stored, 1));
        }
    }
    let line_header: u32 = fields.optional("line_header_size")?.filter(|_| is_own).unwrap_or(0);
    let sample_bytes = len.saturating_sub(u64::from(line_header).saturating_mul(rows as u64));
    let usual = Description::new(choices[0].0, 1, rows, width);
    let mut description =
        Description::first_of(&choices, rows, width, sample_bytes).unwrap_or(usual);
    if line_header > 0 && description.fits(sample_bytes) && sample_bytes > 0 {
        let band = description.band(0, path.into());
        let per_row = band.per_row + i64::from(line_header);
        description.scattered = vec![Band { offset: line_header.into(), per_row, ..band }];
    }
    description.big_endian = true;
    description.is_order_presumed = true;

    let metadata = &mut description.metadata;
    metadata.georeferencing = georeferencing(&fields)?;
    let scaling = [
        fields.number("DEM_scale")?.filter(|scale| scale.is_normal()).unwrap_or(1.0),
        fields.number("DEM_hgt_offset")?.unwrap_or(0.0),
    ];
    if extension == "dem" && scaling != [1.0, 0.0] {
        metadata.set_scaling(0, scaling);
    }
    acquisition::read(&fields, "radar_wavelength", metadata);
    metadata.origin.sidecars.insert(Sidecar::Envi, fields.keys(|name| CARRIED.contains(&name)));
    metadata.origin.gamma = Some(true);
    Ok(Some(description))
}

/// The corner is taken for that of the first pixel, as MintPy and PyRate take it.
fn georeferencing(fields: &Fields) -> Result<Georeferencing, Problem> {
    let grid = |names: [&str; 4]| {
        let [left, width, top, step] = names.map(|name| fields.number(name));
        let numbers = left?.zip(width?).zip(top?.zip(step?));
        let grid = |((left, width), (top, step))| Grid::upright(left, width, top, step);
        Ok::<_, Problem>(numbers.map(grid))
    };
    let name = fields.agreed("datum_name")?.or(fields.agreed("ellipsoid_name")?);
    let datum = name.map_or(Some(Datum::Wgs84), |name| Datum::named(&name.replace("19", "")));
    if let Some(grid) = grid(["corner_lon", "post_lon", "corner_lat", "post_lat"])? {
        return Ok(Georeferencing::on_grid(grid, datum.map(System::Geographic)));
    }
    let Some(grid) = grid(["corner_east", "post_east", "corner_north", "post_north"])? else {
        return Ok(Georeferencing::default());
    };
    let is_utm =
        fields.agreed("DEM_projection")?.is_some_and(|name| name.eq_ignore_ascii_case("UTM"));
    let zone = fields.optional::<i16>("projection_zone")?.filter(|_| is_utm);
    let south = fields.number("false_northing")? == Some(1e7);
    let utm = |(datum, zone): (_, i16)| System::Utm { datum, zone: zone.unsigned_abs(), south };
    Ok(Georeferencing::on_grid(grid, datum.zip(zone).map(utm)))
}
