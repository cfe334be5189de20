//! GeoTIFF's keys, which give a coordinate system by its code or part by part.

use super::super::Georeferencing;
use super::definition::{Definition, Ellipsoid, Geographic, in_degrees};
use super::projection::{Method, Parameter, Projection};
use super::registry;

pub const MODEL_TYPE: u16 = 1024;
pub const RASTER_TYPE: u16 = 1025;
const CITATION: u16 = 1026;
pub const GEOGRAPHIC_SYSTEM: u16 = 2048;
const GEOGRAPHIC_CITATION: u16 = 2049;
const DATUM: u16 = 2050;
const MERIDIAN: u16 = 2051;
const ANGULAR_UNIT: u16 = 2054;
const ANGULAR_UNIT_SIZE: u16 = 2055;
const ELLIPSOID: u16 = 2056;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const MERIDIAN_LONGITUDE: u16 = 2061;
const TO_WGS84: u16 = 2062;
pub const PROJECTED_SYSTEM: u16 = 3072;
pub const PROJECTED_CITATION: u16 = 3073;
const PROJECTION: u16 = 3074;
const METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
pub const VERTICAL_SYSTEM: u16 = 4096;

/// Writers differ in which key they use for a parameter, so each has several, in GDAL's order.
const PARAMETERS: [(Parameter, &[u16]); 9] = [
    (Parameter::Latitude, &[3081, 3085, 3089]),
    (Parameter::Longitude, &[3095, 3080, 3084, 3088]),
    (Parameter::Parallel1, &[3078]),
    (Parameter::Parallel2, &[3079]),
    (Parameter::Azimuth, &[3094]),
    (Parameter::Skew, &[3096]),
    (Parameter::Scale, &[3092, 3093]),
    (Parameter::Easting, &[3082, 3090, 3086]),
    (Parameter::Northing, &[3083, 3091, 3087]),
];

pub const PROJECTED: u16 = 1;
pub const GEOGRAPHIC: u16 = 2;
pub const USER_DEFINED: u16 = 32767;
pub const PIXEL_IS_AREA: u16 = 1;
pub const PIXEL_IS_POINT: u16 = 2;
const METRE: u16 = 9001;

/// The TIFF tags that hold the values of keys that are not one small integer.
const IN_NUMBERS: u16 = 34736;
pub const IN_TEXT: u16 = 34737;

/// Starts a citation that holds WKT.
pub const WKT_PREFIX: &str = "ESRI PE String = ";

impl Georeferencing {
    /// The value of a key that is one small integer.
    pub(in crate::metadata) fn key(&self, key: u16) -> Option<u16> {
        self.entry(key, 0).map(|(_, value)| value)
    }

    /// The count, and the value or where it starts.
    fn entry(&self, key: u16, place: u16) -> Option<(usize, u16)> {
        let mut entries = self.keys.as_chunks::<4>().0.iter().skip(1);
        entries.find(|entry| entry[..2] == [key, place]).map(|entry| (entry[2].into(), entry[3]))
    }

    pub(super) fn code(&self, key: u16) -> Option<u16> {
        self.key(key).filter(|code| (1..USER_DEFINED).contains(code))
    }

    fn numbers(&self, key: u16) -> &[f64] {
        let found = self.entry(key, IN_NUMBERS);
        let numbers = found.and_then(|(count, at)| self.key_numbers.get(at.into()..)?.get(..count));
        numbers
            .filter(|numbers| numbers.iter().all(|number| number.is_finite()))
            .unwrap_or_default()
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.numbers(key).first().copied()
    }

    fn text(&self, key: u16) -> Option<&str> {
        let (count, at) = self.entry(key, IN_TEXT)?;
        let rest = self.key_text.get(at.into()..)?;
        Some(rest.get(..count).unwrap_or(rest).trim_end_matches(['|', '\0']))
    }

    /// The WKT that ArcGIS and GDAL cite for a system that the keys cannot express.
    pub(super) fn cited_wkt(&self) -> Option<&str> {
        let cited = |key| Some(self.text(key)?.split_once(WKT_PREFIX)?.1);
        [PROJECTED_CITATION, CITATION, GEOGRAPHIC_CITATION].into_iter().find_map(cited)
    }

    fn is_projected(&self) -> bool {
        match self.key(MODEL_TYPE) {
            Some(PROJECTED) => true,
            Some(GEOGRAPHIC) => false,
            _ => self.code(PROJECTED_SYSTEM).is_some(),
        }
    }

    /// The code of the system, unless other keys change what it stands for.
    pub(super) fn stated_code(&self) -> Option<u16> {
        if !self.is_projected() {
            return self
                .code(GEOGRAPHIC_SYSTEM)
                .filter(|_| self.key(MODEL_TYPE) == Some(GEOGRAPHIC));
        }
        let code = self.code(PROJECTED_SYSTEM)?;
        let is_changed = [GEOGRAPHIC_SYSTEM, DATUM, PROJECTION, METHOD, LINEAR_UNIT]
            .into_iter()
            .any(|key| self.key(key).is_some())
            && self.definition_by_keys().is_some_and(|stated| !registry::agrees(code, &stated));
        (!is_changed).then_some(code)
    }

    /// What the keys say, each over what the codes of larger parts imply.
    pub(super) fn definition_by_keys(&self) -> Option<Definition> {
        if !self.is_projected() {
            let geographic =
                self.geographic(None).filter(|_| self.key(MODEL_TYPE) == Some(GEOGRAPHIC));
            return geographic.map(Definition::geographic);
        }
        let coded = self.code(PROJECTED_SYSTEM).and_then(registry::definition);
        let geographic = self.geographic(coded.as_ref().map(|coded| &coded.geographic))?;
        let metres = match self.code(LINEAR_UNIT) {
            Some(METRE) => Some(1.0),
            Some(9002) => Some(0.3048),
            Some(9003) => Some(1200.0 / 3937.0),
            Some(9036) => Some(1000.0),
            Some(code) => registry::part("UNIT", code).and_then(|unit| unit.number(1)),
            None => self.number(LINEAR_UNIT_SIZE).filter(|&size| size > 0.0),
        };
        let metres = metres.or(coded.as_ref().map(|coded| coded.metres)).unwrap_or(1.0);
        let projection = match (self.code(METHOD).and_then(Method::of_code), self.code(PROJECTION))
        {
            (Some(method), _) => self.projection(method, metres),
            (_, Some(code @ 16001..=16060)) => Projection::utm(code - 16000, false),
            (_, Some(code @ 16101..=16160)) => Projection::utm(code - 16100, true),
            _ => coded?.projection?,
        };
        let name = self.text(PROJECTED_CITATION).or(self.text(CITATION));
        let name = name.filter(|name| !name.contains('=')).unwrap_or("unknown").into();
        Some(Definition { name, geographic, projection: Some(projection), metres })
    }

    /// GDAL writes the angles in degrees, whatever the unit of the geographic system.
    fn projection(&self, method: &Method, metres: f64) -> Projection {
        let stated = |(parameter, keys): (Parameter, &[u16])| {
            let value = keys.iter().find_map(|&key| self.number(key))?;
            Some((parameter, if parameter.is_length() { value * metres } else { value }))
        };
        let defaults = [(Parameter::Skew, 90.0)];
        Projection::new(
            method.name,
            defaults.into_iter().chain(PARAMETERS.into_iter().filter_map(stated)),
        )
    }

    fn geographic(&self, implied: Option<&Geographic>) -> Option<Geographic> {
        if let Some(coded) = self.code(GEOGRAPHIC_SYSTEM).and_then(registry::definition) {
            return Some(coded.geographic);
        }
        // GDAL's citation is `GCS Name = ...|Datum = ...|Ellipsoid = ...`.
        let citation = self.text(GEOGRAPHIC_CITATION).unwrap_or_default();
        let cited = |part: &str| {
            citation.split('|').find_map(|field| field.strip_prefix(part)).unwrap_or("unknown")
        };
        let known = self.code(DATUM).and_then(registry::on_datum).or_else(|| implied.cloned());
        let mut geographic = match known {
            Some(known) => known,
            None => Geographic {
                name: cited("GCS Name = ").into(),
                datum: cited("Datum = ").into(),
                datum_code: None,
                ellipsoid: self.ellipsoid(cited("Ellipsoid = "))?,
                shift: self.numbers(TO_WGS84).to_vec(),
                meridian: 0.0,
                degrees: 1.0,
            },
        };
        let degrees = match self.code(ANGULAR_UNIT) {
            Some(9101) => Some(1_f64.to_degrees()),
            Some(9103) => Some(1.0 / 60.0),
            Some(9104) => Some(1.0 / 3600.0),
            Some(9105 | 9106) => Some(0.9),
            Some(_) => Some(1.0),
            None => self.number(ANGULAR_UNIT_SIZE).filter(|&size| size > 0.0).map(in_degrees),
        };
        geographic.degrees = degrees.unwrap_or(geographic.degrees);
        let coded = || registry::part("PRIMEM", self.code(MERIDIAN)?)?.number(1);
        let meridian = self.number(MERIDIAN_LONGITUDE).or_else(coded);
        geographic.meridian = meridian.unwrap_or(geographic.meridian);
        Some(geographic)
    }

    fn ellipsoid(&self, name: &str) -> Option<Ellipsoid> {
        let (name, radius, inverse_flattening) = match self.number(SEMI_MAJOR_AXIS) {
            Some(radius) => (name, radius, self.number(INVERSE_FLATTENING)),
            None => {
                let coded = registry::part("SPHEROID", self.code(ELLIPSOID)?)?;
                (coded.text(0), coded.number(1)?, coded.number(2))
            }
        };
        Some(match inverse_flattening {
            Some(inverse_flattening) => Ellipsoid { name: name.into(), radius, inverse_flattening },
            None => {
                Ellipsoid::of_radii(name, radius, self.number(SEMI_MINOR_AXIS).unwrap_or(radius))
            }
        })
    }
}
