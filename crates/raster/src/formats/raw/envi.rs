//! ENVI's `.hdr`: lines of `name = value`, where a value in braces may span lines.

use super::description::{Description, Interleave, Stored};
use super::fields::Fields;
use super::{acquisition, extension, map_info};
use crate::Dtype;
use crate::error::Problem;
use crate::metadata::{Sidecar, nodata_text};

const DATA_TYPES: [(u8, Dtype); 11] = [
    (1, Dtype::U8),
    (2, Dtype::I16),
    (3, Dtype::I32),
    (4, Dtype::F32),
    (5, Dtype::F64),
    (6, Dtype::Complex64),
    (9, Dtype::Complex128),
    (12, Dtype::U16),
    (13, Dtype::U32),
    (14, Dtype::I64),
    (15, Dtype::U64),
];

/// MintPy takes this for the radar's. ENVI's own `wavelength` is a list of optical bands.
const WAVELENGTH: &str = "radar_wavelength";
const OF_BANDS: [&str; 5] = ["wavelength", "wavelength_units", "fwhm", "bbl", "solar_irradiance"];
/// The starts of the names that are about the file, its samples or its grid.
const NOT_CARRIED: [&str; 25] = [
    "samples",
    "lines",
    "band",
    "header_",
    "file_",
    "data_",
    "interleave",
    "byte_order",
    "map_",
    "coordinate_",
    "projection_",
    "geo_",
    "rpc_",
    "pixel_size",
    "description",
    "class",
    "default_",
    "z_plot",
    "reflectance_",
    "major_frame",
    "minor_frame",
    "complex_",
    "color_",
    "processor",
    "unit",
];

/// `None` for another program's `.hdr`, or one that ENVI keeps for a TIFF.
pub fn fields(text: &str) -> Option<Fields> {
    let text = text.trim_start();
    text.get(..4).filter(|word| word.eq_ignore_ascii_case("ENVI"))?;
    let lines: Vec<_> = text.split(['\r', '\n']).skip(1).collect();
    let ends = ends_of_braces(&lines);
    let mut fields = Fields::default();
    let mut next = 0;
    while let Some(line) = lines.get(next) {
        let start = next;
        next += 1;
        let Some((name, value)) = line.split_once('=').filter(|_| !is_comment(line)) else {
            continue;
        };
        let mut value = value.trim().to_owned();
        // A list may start on the line after its name.
        let opening = if value.is_empty() {
            let following = (next..lines.len()).find(|&at| !lines[at].trim().is_empty());
            following.filter(|&at| lines[at].trim_start().starts_with('{'))
        } else {
            value.starts_with('{').then_some(start)
        };
        if let Some(end) = opening.and_then(|at| ends[at]) {
            value.extend(lines[..=end][next..].iter().copied().filter(|line| !is_comment(line)));
            next = end + 1;
        }
        let value = value.trim();
        let inside =
            value.strip_prefix('{').map(|rest| rest.rsplit_once('}').unzip().0.unwrap_or(rest));
        fields.add(name, inside.unwrap_or(value));
    }
    let is_tiff = fields.text("file type").is_some_and(|kind| kind.eq_ignore_ascii_case("TIFF"));
    (!is_tiff).then_some(fields)
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(';')
}

/// For each line, the last line where one of its braces closes.
fn ends_of_braces(lines: &[&str]) -> Vec<Option<usize>> {
    let mut ends = vec![None; lines.len()];
    let mut open = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !is_comment(line)) {
        for brace in line.matches(['{', '}']) {
            if brace == "{" {
                open.push(index);
            } else if let Some(start) = open.pop() {
                ends[start] = Some(index);
            }
        }
    }
    ends
}

pub fn describe(fields: &Fields, extension: &str) -> Result<Description, Problem> {
    if fields.optional::<u8>("file compression")?.is_some_and(|kind| kind != 0) {
        let remedy = "gunzip the file and delete `file compression` from its header";
        return Err(Problem::unsupported("compressed ENVI files", remedy));
    }
    let code: u8 = fields.required("data type")?;
    let known = DATA_TYPES.into_iter().find(|&(known, _)| known == code);
    let (_, dtype) = known.ok_or_else(|| fields.invalid("data type"))?;
    let interleave = fields.optional("interleave")?.or(extension.parse().ok());
    let bands = fields.optional("bands")?.unwrap_or(1);
    let (rows, width) = (fields.required("lines")?, fields.required("samples")?);
    let mut description = Description {
        interleave: interleave.unwrap_or(Interleave::Band),
        big_endian: match fields.optional::<u8>("byte order")? {
            None | Some(0) => false,
            Some(1) => true,
            Some(_) => return Err(fields.invalid("byte order")),
        },
        offset: fields.optional("header offset")?.unwrap_or(0),
        amplitude_first: extension::may_have_amplitude(extension),
        ..Description::new(Stored::Plain(dtype), bands, rows, width)
    };

    let metadata = &mut description.metadata;
    metadata.values.nodata = fields.agreed("data ignore value")?.and_then(nodata_text);
    for name in ["map info", "coordinate system string", "projection info"] {
        fields.agreed(name)?;
    }
    metadata.georeferencing = map_info::read(fields)?;
    let names = list(fields, "band names")?;
    // GDAL makes up a name for a band that has none.
    for (band, name) in names.iter().enumerate().filter(|_| names.len() == bands) {
        if !name.is_empty() && !name.eq_ignore_ascii_case(&unnamed(band)) {
            metadata.set_item("DESCRIPTION", Some(band), name);
        }
    }
    let gains = numbers(fields, "data gain values", bands)?;
    let offsets = numbers(fields, "data offset values", bands)?;
    for band in 0..gains.len().max(offsets.len()) {
        let gain = gains.get(band).copied().filter(|gain| gain.is_normal());
        let scaling = [gain.unwrap_or(1.0), offsets.get(band).copied().unwrap_or(0.0)];
        if scaling != [1.0, 0.0] {
            metadata.set_scaling(band, scaling);
        }
    }
    acquisition::read(fields, WAVELENGTH, metadata);
    let is_carried = |name: &str| {
        !OF_BANDS.contains(&name) && !NOT_CARRIED.iter().any(|start| name.starts_with(start))
    };
    metadata.origin.sidecars.insert(Sidecar::Envi, fields.keys(is_carried));
    metadata.origin.band_keys = fields.keys(|name| OF_BANDS.contains(&name));
    if fields.text("processor").is_some_and(|name| name.eq_ignore_ascii_case("gamma")) {
        metadata.origin.gamma = Some(description.big_endian);
    }
    Ok(description)
}

fn unnamed(band: usize) -> String {
    format!("Band {}", band + 1)
}

fn list<'a>(fields: &'a Fields, name: &str) -> Result<Vec<&'a str>, Problem> {
    let text = fields.agreed(name)?.unwrap_or_default();
    Ok(text.split_terminator(',').map(str::trim).collect())
}

/// None, or one for each band.
fn numbers(fields: &Fields, name: &str, bands: usize) -> Result<Vec<f64>, Problem> {
    let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<f64>> = list(fields, name)?.into_iter().map(number).collect();
    numbers.filter(|all| all.is_empty() || all.len() == bands).ok_or_else(|| fields.invalid(name))
}

pub fn holds(dtype: Dtype) -> bool {
    DATA_TYPES.iter().any(|&(_, known)| known == dtype)
}

/// The header of a file that we write.
pub fn text(description: &Description) -> String {
    let Description { bands, rows, width, metadata, .. } = description;
    let dtype = description.stored.dtype();
    let known = DATA_TYPES.into_iter().find(|&(_, known)| known == dtype);
    let (code, _) = known.expect("raw output has a type that ENVI knows");
    let mut text = format!(
        "ENVI\nsamples = {width}\nlines = {rows}\nbands = {bands}\nheader offset = 0\n\
         file type = ENVI Standard\ndata type = {code}\ninterleave = {}\nbyte order = {}\n",
        description.interleave.name().to_ascii_lowercase(),
        u8::from(description.big_endian)
    );
    text += &map_info::lines(&metadata.georeferencing);
    if let Some(nodata) = &metadata.values.nodata {
        text += &format!("data ignore value = {nodata}\n");
    }
    let mut add_list = |name: &str, entry: &dyn Fn(usize) -> String| {
        let entries: Vec<_> = (0..*bands).map(entry).collect();
        text += &format!("{name} = {{{}}}\n", entries.join(", "));
    };
    let name = |band| metadata.item("DESCRIPTION", Some(description.source_band(band)?));
    if (0..*bands).any(|band| name(band).is_some()) {
        // The format has no escapes.
        let entry = |name: &str| one_line(name).replace(',', ";");
        add_list("band names", &|band| name(band).map_or_else(|| unnamed(band), entry));
    }
    if (0..*bands).any(|band| description.scaling(band).is_some()) {
        let scaling = |band| description.scaling(band).unwrap_or([1.0, 0.0]);
        add_list("data gain values", &|band| scaling(band)[0].to_string());
        add_list("data offset values", &|band| scaling(band)[1].to_string());
    }

    let origin = &metadata.origin;
    if origin.gamma.is_some() {
        text += "processor = gamma\n";
    }
    let is_units = |name: &str| name.to_ascii_lowercase().ends_with("units");
    let suit_bands = origin
        .band_keys
        .iter()
        .all(|(name, list)| is_units(name) || list.split(',').count() == *bands);
    for (name, value) in origin.band_keys.iter().filter(|_| suit_bands) {
        text += &line(name, value, !is_units(name));
    }
    let mut keys = origin.sidecars.get(&Sidecar::Envi).cloned().unwrap_or_default();
    acquisition::add_keys(metadata, WAVELENGTH, &mut keys);
    for (name, value) in &keys {
        text += &line(name, value, value.contains(','));
    }
    text
}

fn line(name: &str, value: &str, is_list: bool) -> String {
    let (name, value) = (one_line(name), one_line(value));
    if is_list { format!("{name} = {{{value}}}\n") } else { format!("{name} = {value}\n") }
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").replace('{', "(").replace('}', ")")
}
