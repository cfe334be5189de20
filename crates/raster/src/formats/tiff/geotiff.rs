//! The GeoTIFF tags.

use tiff_reader::{Tag, TagValue};

use super::{numbers_tag, shorts_tag, text_tag};
use crate::metadata::Georeferencing;

const MODEL_PIXEL_SCALE: u16 = 33550;
const MODEL_TIE_POINTS: u16 = 33922;
const MODEL_TRANSFORMATION: u16 = 34264;
const KEY_DIRECTORY: u16 = 34735;
const DOUBLE_PARAMETERS: u16 = 34736;
const ASCII_PARAMETERS: u16 = 34737;
const RPC_COEFFICIENTS: u16 = 50844;

pub fn read(directory: &super::Directory) -> Georeferencing {
    let numbers = |code| numbers_tag(directory, code).unwrap_or_default();
    // As in GDAL, a size of 0 is no size, and a negative height still has north up.
    let mut pixel_scale = numbers(MODEL_PIXEL_SCALE);
    match &mut pixel_scale[..] {
        [width, height, ..] if *width != 0.0 && *height != 0.0 => *height = height.abs(),
        _ => pixel_scale.clear(),
    }
    Georeferencing {
        pixel_scale,
        tie_points: numbers(MODEL_TIE_POINTS),
        transformation: numbers(MODEL_TRANSFORMATION),
        rational_polynomials: numbers(RPC_COEFFICIENTS),
        keys: shorts_tag(directory, KEY_DIRECTORY).unwrap_or_default(),
        key_numbers: numbers(DOUBLE_PARAMETERS),
        key_text: text_tag(directory, ASCII_PARAMETERS).unwrap_or_default().to_owned(),
    }
}

pub fn tags(georeferencing: &Georeferencing) -> Vec<Tag> {
    let parts = georeferencing.clone();
    let mut tags = vec![
        Tag::new(MODEL_PIXEL_SCALE, TagValue::Double(parts.pixel_scale)),
        Tag::new(MODEL_TIE_POINTS, TagValue::Double(parts.tie_points)),
        Tag::new(MODEL_TRANSFORMATION, TagValue::Double(parts.transformation)),
        Tag::new(RPC_COEFFICIENTS, TagValue::Double(parts.rational_polynomials)),
        Tag::new(KEY_DIRECTORY, TagValue::Short(parts.keys)),
        Tag::new(DOUBLE_PARAMETERS, TagValue::Double(parts.key_numbers)),
    ];
    tags.retain(|tag| tag.count > 0);
    if !parts.key_text.is_empty() {
        tags.push(Tag::new(ASCII_PARAMETERS, TagValue::Ascii(parts.key_text)));
    }
    tags
}
