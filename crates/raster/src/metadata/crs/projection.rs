//! Map projections, by the names that GeoTIFF, EPSG, ESRI and GDAL have for them.

use std::collections::BTreeMap;

use super::letters;

/// Angles are kept in degrees, and lengths in metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Parameter {
    Latitude,
    Longitude,
    Parallel1,
    Parallel2,
    Azimuth,
    Skew,
    Scale,
    Easting,
    Northing,
}

use Parameter::{
    Azimuth, Easting, Latitude, Longitude, Northing, Parallel1, Parallel2, Scale, Skew,
};

impl Parameter {
    /// `None` for the few that only rare projections have.
    pub fn named(name: &str) -> Option<Self> {
        const WORDS: [(&str, Option<Parameter>); 17] = [
            ("easting", Some(Easting)),
            ("northing", Some(Northing)),
            ("scalefactor", Some(Scale)),
            ("xyplanerotation", Some(Skew)),
            ("rectified", Some(Skew)),
            ("pseudo", None),
            ("point", None),
            ("plane", None),
            ("zone", None),
            ("parallel2", Some(Parallel2)),
            ("2ndstandard", Some(Parallel2)),
            ("parallel", Some(Parallel1)),
            ("azimuth", Some(Azimuth)),
            ("coneaxis", Some(Azimuth)),
            ("latitude", Some(Latitude)),
            ("longitude", Some(Longitude)),
            ("centralmeridian", Some(Longitude)),
        ];
        let name = letters(name);
        WORDS.iter().find(|(word, _)| name.contains(word))?.1
    }

    pub fn is_length(self) -> bool {
        matches!(self, Easting | Northing)
    }

    pub fn default(self) -> f64 {
        if self == Scale { 1.0 } else { 0.0 }
    }
}

/// A projection as GDAL's WKT 1 has it.
pub struct Method {
    /// The value of GeoTIFF's `ProjCoordTransGeoKey`.
    pub code: u16,
    pub name: &'static str,
    /// Its origin is `latitude_of_center` and `longitude_of_center`.
    is_centred: bool,
    /// Besides the longitude and the false origin, which all have.
    parameters: &'static [Parameter],
    /// Other names, in [`letters`].
    aliases: &'static [&'static str],
}

const fn method(
    code: u16,
    name: &'static str,
    is_centred: bool,
    parameters: &'static [Parameter],
    aliases: &'static [&'static str],
) -> Method {
    Method { code, name, is_centred, parameters, aliases }
}

pub const TRANSVERSE_MERCATOR: &str = "Transverse_Mercator";
pub const PSEUDO_MERCATOR: &str = "Popular_Visualisation_Pseudo_Mercator";
const SOUTH_ORIENTATED: &str = "Transverse_Mercator_South_Orientated";
const MERCATOR_1SP: &str = "Mercator_1SP";
const MERCATOR_2SP: &str = "Mercator_2SP";
const CONFORMAL_CONIC_1SP: &str = "Lambert_Conformal_Conic_1SP";
const CONFORMAL_CONIC_2SP: &str = "Lambert_Conformal_Conic_2SP";
const POLAR: &str = "Polar_Stereographic";

const SCALED: &[Parameter] = &[Latitude, Scale];
const CONIC: &[Parameter] = &[Latitude, Parallel1, Parallel2];
const OBLIQUE: &[Parameter] = &[Latitude, Azimuth, Skew, Scale];

#[rustfmt::skip]
const METHODS: &[Method] = &[
    method(1, TRANSVERSE_MERCATOR, false, SCALED, &["gausskruger"]),
    method(3, "Hotine_Oblique_Mercator", true, OBLIQUE, &["hotineobliquemercatorvarianta",
        "hotineobliquemercatorazimuthnaturalorigin", "rectifiedskeworthomorphicnaturalorigin"]),
    method(9815, "Hotine_Oblique_Mercator_Azimuth_Center", true, OBLIQUE,
        &["hotineobliquemercatorvariantb", "rectifiedskeworthomorphiccenter", "obliquemercator"]),
    method(4, "Laborde_Oblique_Mercator", true, &[Latitude, Azimuth, Scale], &[]),
    method(7, MERCATOR_1SP, false, &[Scale], &["mercator", "mercatorvarianta"]),
    method(7, MERCATOR_2SP, false, &[Parallel1], &["mercatorvariantb"]),
    method(8, CONFORMAL_CONIC_2SP, false, CONIC, &["lambertconformalconic", "lambertconicconformal2sp"]),
    method(9, CONFORMAL_CONIC_1SP, false, SCALED, &["lambertconicconformal1sp"]),
    method(10, "Lambert_Azimuthal_Equal_Area", true, &[Latitude], &["lambertazimuthalequalareaspherical"]),
    method(11, "Albers_Conic_Equal_Area", true, CONIC, &["albers", "albersequalarea"]),
    method(12, "Azimuthal_Equidistant", true, &[Latitude], &["modifiedazimuthalequidistant"]),
    method(13, "Equidistant_Conic", true, CONIC, &[]),
    method(14, "Stereographic", false, SCALED, &[]),
    method(15, POLAR, false, SCALED, &["polarstereographicvarianta", "polarstereographicvariantb",
        "stereographicnorthpole", "stereographicsouthpole"]),
    method(16, "Oblique_Stereographic", false, SCALED, &["doublestereographic"]),
    method(17, "Equirectangular", false, &[Latitude, Parallel1], &["platecarree", "equidistantcylindrical",
        "equidistantcylindricalspherical", "equidistantcylindricalellipsoidal"]),
    method(18, "Cassini_Soldner", false, &[Latitude], &["cassini"]),
    method(19, "Gnomonic", false, &[Latitude], &[]),
    method(20, "Miller_Cylindrical", true, &[Latitude], &[]),
    method(21, "Orthographic", false, &[Latitude], &[]),
    method(22, "Polyconic", false, &[Latitude], &["americanpolyconic"]),
    method(23, "Robinson", true, &[], &[]),
    method(24, "Sinusoidal", true, &[], &[]),
    method(25, "VanDerGrinten", false, &[], &["vandergrinteni"]),
    method(26, "New_Zealand_Map_Grid", false, &[Latitude], &[]),
    method(27, SOUTH_ORIENTATED, false, SCALED, &[]),
    method(28, "Cylindrical_Equal_Area", false, &[Parallel1], &["behrmann", "lambertcylindricalequalarea",
        "lambertcylindricalequalareaspherical"]),
];

impl Method {
    pub fn of_code(code: u16) -> Option<&'static Self> {
        METHODS.iter().find(|method| method.code == code)
    }

    fn named(name: &str) -> Option<&'static Self> {
        let by_alias = || {
            let name = letters(name);
            METHODS
                .iter()
                .find(|known| letters(known.name) == name || known.aliases.contains(&&*name))
        };
        METHODS.iter().find(|method| method.name == name).or_else(by_alias)
    }

    fn has(&self, parameter: Parameter) -> bool {
        parameter == Longitude || parameter.is_length() || self.parameters.contains(&parameter)
    }

    fn name_of(&self, parameter: Parameter) -> &'static str {
        match parameter {
            Latitude if self.is_centred => "latitude_of_center",
            Latitude => "latitude_of_origin",
            Longitude if self.is_centred => "longitude_of_center",
            Longitude => "central_meridian",
            Parallel1 => "standard_parallel_1",
            Parallel2 => "standard_parallel_2",
            Azimuth => "azimuth",
            Skew => "rectified_grid_angle",
            Scale => "scale_factor",
            Easting => "false_easting",
            Northing => "false_northing",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Projection {
    /// GDAL's name, if it is one of [`METHODS`].
    pub method: String,
    parameters: BTreeMap<Parameter, f64>,
}

impl Projection {
    /// Brings the ways of writing one projection to one form.
    pub fn new(name: &str, parameters: impl IntoIterator<Item = (Parameter, f64)>) -> Self {
        let method = match Method::named(name) {
            Some(method) => method.name,
            None if letters(name) == "mercatorauxiliarysphere" => PSEUDO_MERCATOR,
            None if letters(name) == "igacplanocartesiano" => "Colombia Urban",
            None => name,
        };
        let mut found =
            Self { method: method.into(), parameters: parameters.into_iter().collect() };
        let [parallel1, parallel2, skew] =
            [Parallel1, Parallel2, Skew].map(|parameter| found.parameters.get(&parameter).copied());
        let latitude = found.get(Latitude);
        match method {
            "Stereographic" if latitude.abs() == 90.0 => found.method = POLAR.into(),
            POLAR => found.set(Latitude, parallel1.unwrap_or(latitude)),
            MERCATOR_1SP if parallel1.is_some_and(|parallel| parallel != 0.0) => {
                found.method = MERCATOR_2SP.into();
            }
            CONFORMAL_CONIC_2SP => {
                let first = parallel1.unwrap_or(latitude);
                let second = parallel2.unwrap_or(first);
                found.parameters.extend([(Parallel1, first), (Parallel2, second)]);
                if first == latitude && second == latitude {
                    found.method = CONFORMAL_CONIC_1SP.into();
                }
            }
            TRANSVERSE_MERCATOR if found.get(Scale) < 0.0 => {
                found.method = SOUTH_ORIENTATED.into();
                found.set(Scale, -found.get(Scale));
            }
            _ if letters(name) == "behrmann" => found.set(Parallel1, 30.0),
            _ if method.starts_with("Hotine") => {
                found.set(Skew, skew.unwrap_or(found.get(Azimuth)))
            }
            _ => {}
        }
        if let Some(method) = Method::named(&found.method) {
            found.parameters.retain(|&parameter, _| method.has(parameter));
        }
        found
    }

    pub fn utm(zone: u16, south: bool) -> Self {
        let northing = if south { 1e7 } else { 0.0 };
        let meridian = 6.0 * f64::from(zone) - 183.0;
        let parameters =
            [(Longitude, meridian), (Scale, 0.9996), (Easting, 5e5), (Northing, northing)];
        Self::new(TRANSVERSE_MERCATOR, parameters)
    }

    /// The zone, and whether it is the southern half, if this is UTM.
    pub fn utm_zone(&self) -> Option<(u16, bool)> {
        let zone = ((self.get(Longitude) + 183.0) / 6.0).round().clamp(1.0, 60.0) as u16;
        let south = self.get(Northing) > 0.0;
        self.is_same(&Self::utm(zone, south), 0.0).then_some((zone, south))
    }

    fn get(&self, parameter: Parameter) -> f64 {
        self.parameters.get(&parameter).copied().unwrap_or(parameter.default())
    }

    fn set(&mut self, parameter: Parameter, value: f64) {
        self.parameters.insert(parameter, value);
    }

    /// Whether the two put every place within about a centimetre, on an ellipsoid this flat.
    pub fn is_same(&self, other: &Self, flattening: f64) -> bool {
        let (one, other) = (self.comparable(flattening), other.comparable(flattening));
        let agree = |&parameter: &Parameter| {
            let difference = (one.get(parameter) - other.get(parameter)).abs();
            match parameter {
                Easting | Northing => difference < 0.01,
                Scale => difference < 5e-9,
                _ => (difference + 1e-7) % 360.0 < 2e-7,
            }
        };
        let is_known = Method::named(&one.method).is_some();
        // The dialects give a rare projection different parameters.
        let is_compared = |parameter: &&Parameter| {
            is_known || [&one, &other].iter().all(|each| each.parameters.contains_key(parameter))
        };
        letters(&one.method) == letters(&other.method)
            && one.parameters.keys().chain(other.parameters.keys()).filter(is_compared).all(agree)
    }

    /// With a Mercator's standard parallel as a scale, and a cone's parallels in order.
    fn comparable(&self, flattening: f64) -> Self {
        let mut copy = self.clone();
        let (first, second) = (self.get(Parallel1), self.get(Parallel2));
        if self.method == MERCATOR_2SP {
            let (sin, cos) = first.to_radians().sin_cos();
            let scale = cos / (1.0 - flattening * (2.0 - flattening) * sin * sin).sqrt();
            copy.method = MERCATOR_1SP.into();
            copy.parameters.extend([(Parallel1, 0.0), (Scale, scale)]);
        } else if self.method.contains("Michigan") {
            // ESRI has no name of its own for it.
            return Self::new(CONFORMAL_CONIC_2SP, copy.parameters).comparable(flattening);
        } else if self.parameters.contains_key(&Parallel2) && first > second {
            copy.parameters.extend([(Parallel1, second), (Parallel2, first)]);
        }
        copy
    }

    /// The nodes of WKT 1, in units of this many degrees and metres. `None` for a rare projection.
    pub fn wkt(&self, degrees: f64, metres: f64) -> Option<String> {
        let method = Method::named(&self.method)?;
        let mut text = format!(r#"PROJECTION["{}"]"#, method.name);
        for &parameter in method.parameters.iter().chain(&[Longitude, Easting, Northing]) {
            let unit = match parameter {
                Easting | Northing => metres,
                Scale => 1.0,
                _ => degrees,
            };
            let (name, value) = (method.name_of(parameter), self.get(parameter) / unit);
            text += &format!(r#",PARAMETER["{name}",{value}]"#);
        }
        Some(text)
    }
}
