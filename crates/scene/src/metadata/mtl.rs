//! Landsat's metadata, as text in any layout or as Collection 2's XML or JSON, under today's keys.

use std::collections::BTreeMap;

use pellicle_raster::text::fault;
use pellicle_runtime::Error;
use serde_json::Value;

use super::package::Package;

const OTHER: &str =
    "it is not a Landsat MTL file: give the one whose name ends in _MTL.txt, or a multiband TIFF";
const TRUNCATED: &str = "download or copy it again";
/// Collection 2's group for the product itself, as opposed to the records of how it was made.
const CONTENTS: &str = "PRODUCT_CONTENTS";
/// How the keys that a scene depends on begin.
const USED_KEYS: [&str; 14] = [
    "COLLECTION_NUMBER",
    "FILE_NAME_QUALITY_L1_PIXEL",
    "SPACECRAFT_ID",
    "SENSOR_ID",
    "DATE_ACQUIRED",
    "SUN_",
    "EARTH_SUN_DISTANCE",
    "FILE_NAME_BAND_",
    "RADIANCE_",
    "REFLECTANCE_",
    "TEMPERATURE_",
    "QUANTIZE_CAL_",
    "K1_CONSTANT_",
    "K2_CONSTANT_",
];

struct Entry {
    group: String,
    key: String,
    value: String,
}

#[derive(Default)]
struct Entries(Vec<Entry>);

pub(super) struct Mtl {
    values: BTreeMap<String, String>,
    pub is_level_2: bool,
}

impl Mtl {
    pub fn read(package: &Package) -> Result<Self, Error> {
        let name = package.name();
        Self::parse(&package.text(&name, OTHER)?).map_err(|why| fault(&package.path_of(&name), why))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_matches(|letter: char| letter == '\0' || letter.is_whitespace());
        let mut entries = Entries::default();
        let damaged = |why: &dyn std::fmt::Display| {
            format!("it is truncated or damaged ({why}): {TRUNCATED}")
        };
        match text.chars().next() {
            None => return Err(format!("it is empty: {TRUNCATED}")),
            Some('{') => {
                entries.add_json("", &serde_json::from_str(text).map_err(|why| damaged(&why))?)
            }
            Some('<') => {
                entries.add_xml(&roxmltree::Document::parse(text).map_err(|why| damaged(&why))?)
            }
            Some(_) => entries.add_text(text)?,
        }
        if !entries.0.iter().any(|entry| entry.key == "SPACECRAFT_ID") {
            return Err(OTHER.into());
        }
        Self::of_entries(entries.0)
    }

    /// One value a key, whatever the order of the entries.
    fn of_entries(mut entries: Vec<Entry>) -> Result<Self, String> {
        let is_level_2 = entries.iter().any(|entry| {
            entry.key == "PROCESSING_LEVEL" && entry.value.to_uppercase().starts_with("L2")
        });
        // Level 2 repeats, under the same keys, the files and the gains of the product that it was made from.
        let other_level = if is_level_2 { "LEVEL1_" } else { "LEVEL2_" };
        entries.retain(|entry| {
            !entry.group.starts_with(other_level)
                && USED_KEYS.iter().any(|start| entry.key.starts_with(start))
        });
        entries.sort_by_cached_key(|entry| {
            (entry.key.clone(), entry.group != CONTENTS, entry.value.clone())
        });
        let mut values = BTreeMap::new();
        for repeats in entries.chunk_by(|a, b| a.key == b.key) {
            let Entry { group, key, value } = &repeats[0];
            let differs = |other: &&Entry| {
                let numbers = value.parse::<f64>().ok().zip(other.value.parse::<f64>().ok());
                (group != CONTENTS || other.group == CONTENTS)
                    && other.value != *value
                    && numbers.is_none_or(|(a, b)| a != b)
            };
            if let Some(other) = repeats.iter().find(differs) {
                return Err(format!(
                    "it has {key:.60} as both {value:.60} and {:.60}: remove the wrong one, or {TRUNCATED}",
                    other.value
                ));
            }
            values.insert(key.clone(), value.clone());
        }
        Ok(Self { values, is_level_2 })
    }

    /// The text of one of the [`USED_KEYS`].
    pub fn text(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    /// `None` if it is not there.
    pub fn number(&self, key: &str) -> Result<Option<f64>, String> {
        let parse = |text: &str| {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| {
                format!(
                    "the MTL has {key} = {text:?}, which is not a number: correct it, or \
                     {TRUNCATED}"
                )
            })
        };
        self.text(key).map(parse).transpose()
    }

    pub fn needed(&self, key: &str) -> Result<f64, String> {
        self.number(key)?.ok_or_else(|| format!("the MTL lacks {key}: {TRUNCATED}"))
    }
}

impl Entries {
    fn add(&mut self, group: &str, key: &str, value: &str) {
        let (group, key) = (group.to_uppercase(), modern(&key.to_uppercase()));
        self.0.push(Entry { group, key, value: value.trim().into() });
    }

    fn add_text(&mut self, text: &str) -> Result<(), String> {
        let mut groups = Vec::new();
        for line in text.split(['\n', '\r']) {
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            let value = value.trim().trim_matches(['"', '\'', '“', '”']);
            match key.trim().to_uppercase().as_str() {
                "GROUP" if !value.is_empty() => groups.push(value),
                "END_GROUP" => drop(groups.pop()),
                key if !value.is_empty() => self.add(groups.last().unwrap_or(&""), key, value),
                _ => {}
            }
        }
        match groups.last() {
            Some(group) => {
                Err(format!("it is truncated, within the group {group:.60}: {TRUNCATED}"))
            }
            None => Ok(()),
        }
    }

    fn add_json(&mut self, group: &str, fields: &Value) {
        for (key, value) in fields.as_object().into_iter().flatten() {
            match value {
                Value::Object(_) => self.add_json(key, value),
                Value::Null => {}
                Value::String(text) => self.add(group, key, text),
                other => self.add(group, key, &other.to_string()),
            }
        }
    }

    fn add_xml(&mut self, document: &roxmltree::Document) {
        for node in document
            .descendants()
            .filter(|node| node.is_element() && node.first_element_child().is_none())
        {
            let group = node.parent_element().map_or("", |parent| parent.tag_name().name());
            self.add(group, node.tag_name().name(), node.text().unwrap_or_default());
        }
    }
}

/// Keys were renamed in 2012. A band goes by the number that its sensor's file gives it.
fn modern(key: &str) -> String {
    let old_file = key.strip_prefix("BAND").and_then(|rest| rest.strip_suffix("_FILE_NAME"));
    let Some((stem, band)) = old_file.map(|band| ("FILE_NAME", band)).or(key.split_once("_BAND"))
    else {
        return if key == "ACQUISITION_DATE" { "DATE_ACQUIRED" } else { key }.into();
    };
    let stem = match stem {
        "LMAX" => "RADIANCE_MAXIMUM",
        "LMIN" => "RADIANCE_MINIMUM",
        "QCALMAX" => "QUANTIZE_CAL_MAX",
        "QCALMIN" => "QUANTIZE_CAL_MIN",
        other => other,
    };
    let band = match band.trim_start_matches('_').trim_start_matches("ST_B") {
        "6_VCID_1" | "61" => "6",
        "6_VCID_2" => "62",
        other => other,
    };
    format!("{stem}_BAND_{band}")
}
