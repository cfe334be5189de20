//! ENVI's `.hdr`: lines of `name = value`, where a value in braces may span lines.

use super::description::{Description, Fields, Interleave, Stored};
use super::{extension, map_info};
use crate::Dtype;
use crate::error::Problem;
use crate::metadata::nodata_text;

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

/// `None` for another program's `.hdr`, or one that ENVI keeps for a TIFF.
pub fn fields(text: &str) -> Option<Fields> {
    let mut lines = text.trim_start().split(['\r', '\n']).map(str::trim);
    lines.next()?.get(..4).filter(|word| word.eq_ignore_ascii_case("ENVI"))?;
    let mut fields = Fields::default();
    while let Some(line) = lines.next() {
        let Some((name, value)) = line.split_once('=').filter(|_| !line.starts_with(';')) else {
            continue;
        };
        let mut value = value.trim_start().to_owned();
        if value.starts_with('{') && !value.contains('}') {
            for line in lines.by_ref() {
                value += line;
                if line.contains('}') {
                    break;
                }
            }
        }
        let words: Vec<_> = name.split([' ', '\t', '_']).filter(|word| !word.is_empty()).collect();
        fields.add(&words.join(" "), value.trim_matches(['{', '}']));
    }
    let is_tiff = fields.text("file type").is_some_and(|kind| kind.eq_ignore_ascii_case("TIFF"));
    (!is_tiff).then_some(fields)
}

pub fn describe(fields: &Fields, extension: &str) -> Result<Description, Problem> {
    if fields.optional::<u8>("file compression")?.is_some_and(|kind| kind != 0) {
        let way_out = "gunzip the file and delete `file compression` from its header";
        return Err(Problem::unsupported("compressed ENVI files", way_out));
    }
    let code: u8 = fields.required("data type")?;
    let known = DATA_TYPES.into_iter().find(|&(known, _)| known == code);
    let (_, dtype) = known.ok_or_else(|| fields.invalid("data type"))?;
    let interleave = fields.optional("interleave")?.or(extension.parse().ok());
    Ok(Description {
        stored: Stored::Plain(dtype),
        bands: fields.optional("bands")?.unwrap_or(1),
        rows: fields.required("lines")?,
        width: fields.required("samples")?,
        interleave: interleave.unwrap_or(Interleave::Band),
        big_endian: match fields.optional::<u8>("byte order")? {
            None | Some(0) => false,
            Some(1) => true,
            Some(_) => return Err(fields.invalid("byte order")),
        },
        offset: fields.optional("header offset")?.unwrap_or(0),
        amplitude_first: extension::may_have_amplitude(extension),
        nodata: fields.text("data ignore value").and_then(nodata_text),
        georeferencing: map_info::read(fields)?,
    })
}

/// The header of a file that we write.
pub fn text(description: &Description) -> String {
    let Description { bands, rows, width, .. } = description;
    let dtype = description.stored.dtype();
    let known = DATA_TYPES.into_iter().find(|&(_, known)| known == dtype);
    let (code, _) = known.expect("raw output has a type that ENVI knows");
    let interleave = match description.interleave {
        Interleave::Band => "bsq",
        Interleave::Line => "bil",
        Interleave::Pixel => "bip",
    };
    let mut text = format!(
        "ENVI\nsamples = {width}\nlines = {rows}\nbands = {bands}\nheader offset = 0\n\
         file type = ENVI Standard\ndata type = {code}\ninterleave = {interleave}\n\
         byte order = {}\n",
        u8::from(description.big_endian)
    );
    text += &map_info::lines(&description.georeferencing);
    if let Some(nodata) = &description.nodata {
        text += &format!("data ignore value = {nodata}\n");
    }
    text
}
