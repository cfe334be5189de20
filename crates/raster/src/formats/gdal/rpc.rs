//! A satellite's camera model, as GDAL's items have it, or a vendor's `.RPB` or `_rpc.txt`.

use std::collections::HashMap;

use super::xml::{cannot_be, decimal};
use crate::error::Problem;

/// In the order of TIFF's tag: the item's name, the name in an `.RPB`, and how many numbers it has.
pub const TERMS: [(&str, &str, usize); 16] = [
    ("ERR_BIAS", "errBias", 1),
    ("ERR_RAND", "errRand", 1),
    ("LINE_OFF", "lineOffset", 1),
    ("SAMP_OFF", "sampOffset", 1),
    ("LAT_OFF", "latOffset", 1),
    ("LONG_OFF", "longOffset", 1),
    ("HEIGHT_OFF", "heightOffset", 1),
    ("LINE_SCALE", "lineScale", 1),
    ("SAMP_SCALE", "sampScale", 1),
    ("LAT_SCALE", "latScale", 1),
    ("LONG_SCALE", "longScale", 1),
    ("HEIGHT_SCALE", "heightScale", 1),
    ("LINE_NUM_COEFF", "lineNumCoef", 20),
    ("LINE_DEN_COEFF", "lineDenCoef", 20),
    ("SAMP_NUM_COEFF", "sampNumCoef", 20),
    ("SAMP_DEN_COEFF", "sampDenCoef", 20),
];

/// An `.RPB` has `name = value;`, with lists in brackets. An `_rpc.txt` has `NAME: value` a line.
pub fn read(text: &str) -> Result<Vec<f64>, Problem> {
    let statements = text.split(';').filter_map(|statement| statement.rsplit_once('='));
    let statements =
        statements.filter_map(|(before, value)| Some((before.split_whitespace().last()?, value)));
    let lines = text.split(['\r', '\n']).filter_map(|line| line.split_once(':'));
    model(statements.chain(lines))
}

/// From names and values, in which a list may also be given as `NAME_1` to `NAME_20`.
pub fn model<'a>(entries: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Vec<f64>, Problem> {
    let entries: HashMap<_, _> =
        entries.map(|(name, text)| (name.trim().to_ascii_uppercase(), text)).collect();
    let entry = |name: &str| entries.get(&name.to_ascii_uppercase()).copied();
    // A unit may follow a number.
    let numbers = |text: &'a str| {
        let words = text.split(|letter: char| letter.is_whitespace() || "(),".contains(letter));
        words.filter(|word| !word.is_empty()).map_while(decimal)
    };
    let mut model = Vec::new();
    for (name, other_name, count) in TERMS {
        // The errors are optional, and -1 says that they are unknown.
        let text = entry(name).or(entry(other_name)).or(name.starts_with("ERR").then_some("-1"));
        let numbered = (1..=count).filter_map(|index| entry(&format!("{name}_{index}")));
        let found: Vec<_> = match text {
            Some(text) => numbers(text).collect(),
            None => numbered.flat_map(numbers).collect(),
        };
        if found.len() != count {
            return Err(cannot_be(name, text.unwrap_or_default()));
        }
        model.extend(found);
    }
    Ok(model)
}
