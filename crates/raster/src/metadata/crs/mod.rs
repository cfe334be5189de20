//! Coordinate systems. One is kept as GeoTIFF's keys, and is converted from and to WKT and EPSG
//! codes. No coordinate is ever transformed from one system to another.

mod definition;
mod keys;
mod projection;
mod registry;
mod wkt;

use std::cell::RefCell;
use std::collections::BTreeMap;

pub(crate) use definition::{Definition, Ellipsoid, Geographic};
use keys::{
    GEOGRAPHIC, GEOGRAPHIC_SYSTEM, IN_TEXT, MODEL_TYPE, PIXEL_IS_AREA, PIXEL_IS_POINT, PROJECTED,
    PROJECTED_CITATION, PROJECTED_SYSTEM, RASTER_TYPE, USER_DEFINED, VERTICAL_SYSTEM, WKT_PREFIX,
};
pub(crate) use projection::{Method, Parameter, Projection};
pub(crate) use registry::definition as epsg_definition;
use wkt::Node;

use super::Georeferencing;

/// GDAL reads no more of a citation.
const MAX_CITATION_BYTES: usize = 2399;

/// A name in lower case, without spaces or punctuation.
fn letters(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|letter| letter.to_ascii_lowercase())
        .collect()
}

/// Searching the registry takes milliseconds, and the files of a batch share a few systems.
fn code_of(wkt: &str) -> Option<u16> {
    const MAX_REMEMBERED: usize = 16;
    thread_local!(static FOUND: RefCell<BTreeMap<String, Option<u16>>> = RefCell::default());
    FOUND.with_borrow_mut(|found| {
        if found.len() > MAX_REMEMBERED {
            found.clear();
        }
        *found.entry(wkt.to_owned()).or_insert_with(|| identify(&Node::parse(wkt)?))
    })
}

fn identify(node: &Node) -> Option<u16> {
    let definition = Definition::read(node)?;
    // An edited definition may still bear the code that it began with.
    let is_true = |&code: &u16| registry::agrees(code, &definition);
    let stated =
        definition::horizontal(node).epsg().filter(|code| (1..USER_DEFINED).contains(code));
    // A shift of the user's own is part of the system, and no code has it.
    let is_shifted =
        node.is(&["BOUNDCRS"]) || definition.geographic.shift.iter().any(|&term| term != 0.0);
    stated.filter(is_true).or_else(|| registry::code_of(&definition).filter(|_| !is_shifted))
}

impl Georeferencing {
    /// In the system of this EPSG code.
    pub fn with_epsg(self, code: u16) -> Self {
        let is_geographic = match registry::definition(code) {
            Some(definition) => definition.projection.is_none(),
            None => (4000..5000).contains(&code),
        };
        self.with_code(code, is_geographic)
    }

    fn with_code(self, code: u16, is_geographic: bool) -> Self {
        if is_geographic {
            self.with_keys(GEOGRAPHIC, [GEOGRAPHIC_SYSTEM, 0, 1, code], String::new())
        } else {
            self.with_keys(PROJECTED, [PROJECTED_SYSTEM, 0, 1, code], String::new())
        }
    }

    /// In the system that WKT of any version gives, or a name such as `EPSG:3031`. `None` if the
    /// text is neither.
    pub fn with_wkt(self, text: &str) -> Option<Self> {
        let Some(mut node) = Node::parse(text) else { return self.with_name(text) };
        if let Some(code) = code_of(text) {
            let is_geographic = Definition::read(&node)?.projection.is_none();
            let vertical = node.child(&["VERT_CS", "VERTCRS"]).and_then(Node::epsg);
            return Some(self.with_code(code, is_geographic).with_vertical(vertical));
        }
        node.remove(&["USAGE", "REMARK"]);
        if WKT_PREFIX.len() + node.to_string().len() >= MAX_CITATION_BYTES {
            node.remove(&["ID", "AUTHORITY", "ORDER"]);
        }
        let citation = format!("{WKT_PREFIX}{node}|");
        let len = u16::try_from(citation.len()).ok()?;
        Some(self.with_keys(USER_DEFINED, [PROJECTED_CITATION, IN_TEXT, len, 0], citation))
    }

    /// The names that people write in a VRT.
    fn with_name(self, name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_uppercase();
        let number = |text: &str| text.parse().ok().filter(|code| (1..USER_DEFINED).contains(code));
        let datum = |name: &str| match name {
            "WGS84" | "CRS84" | "CRS:84" | "OGC:CRS84" => Some(4326),
            "WGS72" => Some(4322),
            "NAD83" => Some(4269),
            "NAD27" => Some(4267),
            _ => None,
        };
        if name.contains("EPSG") {
            let codes = name.split_whitespace().next()?.rsplit([':', '/']).next()?;
            let (code, vertical) = codes.split_once('+').unwrap_or((codes, ""));
            return Some(self.with_epsg(number(code)?).with_vertical(number(vertical)));
        }
        let option =
            |option: &str| name.split_whitespace().find_map(|word| word.strip_prefix(option));
        let code = datum(option("+DATUM=").or(option("+ELLPS=")).unwrap_or(&name))?;
        match option("+PROJ=") {
            None | Some("LONGLAT" | "LATLONG") => Some(self.with_epsg(code)),
            Some("UTM") if matches!(option("+UNITS="), None | Some("M")) => {
                let projection =
                    Projection::utm(number(option("+ZONE=")?)?, option("+SOUTH").is_some());
                let geographic = registry::definition(code)?;
                let name = "unknown".into();
                self.with_wkt(
                    &Definition { name, projection: Some(projection), ..geographic }.wkt()?,
                )
            }
            _ => None,
        }
    }

    /// Says that (0, 0) is the corner of the first pixel.
    pub(super) fn count_from_corner(&mut self) {
        for [key, _, _, value] in self.keys.as_chunks_mut().0.iter_mut().skip(1) {
            if *key == RASTER_TYPE {
                *value = PIXEL_IS_AREA;
            }
        }
    }

    /// A directory of version 1.1.0. An entry is a key, where its value is, a count and the value.
    fn with_keys(self, model: u16, system: [u16; 4], key_text: String) -> Self {
        let pixel = self.key(RASTER_TYPE).unwrap_or(PIXEL_IS_AREA);
        let keys = [[1, 1, 0, 3], [MODEL_TYPE, 0, 1, model], [RASTER_TYPE, 0, 1, pixel], system];
        Self { keys: keys.concat(), key_numbers: Vec::new(), key_text, ..self }
    }

    /// Readers heed a vertical system only from version 1.1.1 on.
    fn with_vertical(mut self, code: Option<u16>) -> Self {
        if let Some(code) = code {
            self.keys[2..4].copy_from_slice(&[1, 4]);
            self.keys.extend([VERTICAL_SYSTEM, 0, 1, code]);
        }
        self
    }

    /// The code of the horizontal system, whether it is stated or the definition is EPSG's.
    pub fn epsg(&self) -> Option<u16> {
        self.stated_code().or_else(|| code_of(&self.srs()?))
    }

    /// The horizontal system, as WKT 1 in one line of ASCII.
    pub fn wkt(&self) -> Option<String> {
        if let Some(code) = self.stated_code() {
            return registry::wkt(code);
        }
        match self.cited_wkt().and_then(Node::parse) {
            Some(cited) => definition::in_version_1(&cited),
            None => Some(Node::parse(&self.definition_by_keys()?.wkt()?)?.to_string()),
        }
    }

    /// For GDAL's `<SRS>`, which also takes codes that we have no definition of.
    pub fn srs(&self) -> Option<String> {
        let is_current = self.keys.get(2).is_some_and(|&revision| revision > 0);
        match (self.stated_code(), self.code(VERTICAL_SYSTEM).filter(|_| is_current)) {
            (Some(code), Some(vertical)) => Some(format!("EPSG:{code}+{vertical}")),
            (Some(code), None) => Some(format!("EPSG:{code}")),
            (None, _) => {
                let cited = self.cited_wkt().and_then(Node::parse);
                cited.map(|node| node.to_string()).or_else(|| self.wkt())
            }
        }
    }

    pub fn definition(&self) -> Option<Definition> {
        Definition::read(&Node::parse(&self.wkt()?)?)
    }

    /// Whether the coordinates are longitude and latitude.
    pub fn is_geographic(&self) -> bool {
        self.definition().is_some_and(|definition| definition.projection.is_none())
    }

    /// Whether both have a horizontal system, and the same coordinates are another place in each.
    pub fn is_in_another_system(&self, other: &Self) -> bool {
        let codes = self.stated_code().zip(other.stated_code());
        if codes.is_some_and(|(one, other)| one == other) {
            return false;
        }
        match self.definition().zip(other.definition()) {
            Some((one, another)) => {
                !one.is_same(&another) && self.epsg().is_none_or(|code| other.epsg() != Some(code))
            }
            None => codes.is_some(),
        }
    }

    /// How far into the first pixel the file's (0, 0) lies: at its corner, or at its centre.
    pub fn origin(&self) -> f64 {
        if self.key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.5 } else { 0.0 }
    }
}
