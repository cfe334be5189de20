//! What a coordinate system is, apart from how it was written down.

use super::projection::{PSEUDO_MERCATOR, Parameter, Projection};
use super::wkt::Node;
use super::{letters, registry};

const UNITS: &[&str] = &["UNIT", "ANGLEUNIT", "LENGTHUNIT", "SCALEUNIT"];
const GEOGRAPHIC: &[&str] =
    &["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS", "BASEGEOGCRS", "BASEGEODCRS"];

/// A horizontal system. The order of its axes is left out: a grid always has x first.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub geographic: Geographic,
    pub projection: Option<Projection>,
    /// The metres per unit of projected coordinates.
    pub metres: f64,
}

/// Longitude and latitude on a datum.
#[derive(Clone, Debug)]
pub struct Geographic {
    pub name: String,
    pub datum: String,
    pub datum_code: Option<u16>,
    pub ellipsoid: Ellipsoid,
    /// The shift to WGS 84, if one is stated.
    pub shift: Vec<f64>,
    /// In degrees east of Greenwich.
    pub meridian: f64,
    /// The degrees per unit of angle.
    pub degrees: f64,
}

#[derive(Clone, Debug)]
pub struct Ellipsoid {
    pub name: String,
    /// The radius at the equator, in metres.
    pub radius: f64,
    /// 0 for a sphere.
    pub inverse_flattening: f64,
}

/// The horizontal system within one that also has heights, or a shift to another.
pub fn horizontal<'a, 'b>(node: &'b Node<'a>) -> &'b Node<'a> {
    let is_wrapper = node.is(&["COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS"]);
    node.children().first().filter(|_| is_wrapper).map_or(node, horizontal)
}

/// The name of a projection, with what WKT 1 says of it elsewhere.
fn method<'a>(system: &Node<'a>, conversion: &Node<'a>) -> Option<&'a str> {
    let name = conversion.child(&["PROJECTION", "METHOD"])?.text(0);
    let extension = system.child(&["EXTENSION"]).map_or("", |extension| extension.text(1));
    if extension.contains("+proj=merc") && extension.contains("+nadgrids=@null") {
        return Some(PSEUDO_MERCATOR);
    }
    let points_south = |child: &Node| {
        (child.is(&["AXIS"]) && letters(child.text(1)) == "south")
            || (letters(child.text(0)) == "xscale" && child.number(1) == Some(1.0))
    };
    if name.eq_ignore_ascii_case("Krovak") && !system.children().iter().any(points_south) {
        return Some("Krovak (North Orientated)");
    }
    Some(name)
}

/// The size of a node's unit, in metres or radians.
fn unit_of(node: &Node) -> Option<f64> {
    let unit = node.child(UNITS).or_else(|| node.child(&["AXIS"])?.child(UNITS))?;
    unit.number(1).filter(|&size| size > 0.0)
}

/// Exactly 1 for a degree, to however many digits it was written.
pub fn in_degrees(radians: f64) -> f64 {
    let degrees = radians.to_degrees();
    if (degrees - 1.0).abs() < 1e-6 { 1.0 } else { degrees }
}

impl Definition {
    pub fn geographic(geographic: Geographic) -> Self {
        Self { name: geographic.name.clone(), geographic, projection: None, metres: 1.0 }
    }

    /// `None` for a system that is neither geographic nor projected.
    pub fn read(node: &Node) -> Option<Self> {
        let node = horizontal(node);
        if !node.is(&["PROJCS", "PROJCRS", "PROJECTEDCRS"]) {
            let is_plain = node.is(GEOGRAPHIC)
                && node.child(&["CS"]).is_none_or(|axes| letters(axes.text(0)) == "ellipsoidal");
            return Geographic::read(node).filter(|_| is_plain).map(Self::geographic);
        }
        let geographic = Geographic::read(node.child(GEOGRAPHIC)?)?;
        let metres = unit_of(node).unwrap_or(1.0);
        let conversion = node.child(&["CONVERSION"]).unwrap_or(node);
        let parameter = |node: &Node| {
            let parameter = Parameter::named(node.text(0))?;
            let unit = match parameter {
                Parameter::Scale => unit_of(node).unwrap_or(1.0),
                _ if parameter.is_length() => unit_of(node).unwrap_or(metres),
                _ => unit_of(node).map_or(geographic.degrees, in_degrees),
            };
            Some((parameter, node.number(1)? * unit))
        };
        let parameters = conversion.children().iter().filter(|child| child.is(&["PARAMETER"]));
        let method = method(node, conversion)?;
        let projection = Some(Projection::new(method, parameters.filter_map(parameter)));
        Some(Self { name: node.text(0).into(), geographic, projection, metres })
    }

    /// Whether a pair of coordinates is one place in both, as far as the definitions tell.
    pub fn is_same(&self, other: &Self) -> bool {
        self.has_numbers_of(other) && !self.geographic.has_another_datum(&other.geographic)
    }

    /// [`is_same`](Self::is_same), whatever the datums are called.
    pub fn has_numbers_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.geographic, &other.geographic);
        let is_near = |one: f64, other: f64| (one / other - 1.0).abs() < 1e-7;
        ours.ellipsoid.is_same(&theirs.ellipsoid)
            && (ours.meridian - theirs.meridian).abs() < 1e-6
            && match (&self.projection, &other.projection) {
                (None, None) => is_near(ours.degrees, theirs.degrees),
                (Some(one), Some(another)) => {
                    is_near(self.metres, other.metres)
                        && one.is_same(another, ours.ellipsoid.flattening())
                }
                _ => false,
            }
    }

    /// WKT 1. `None` for a rare projection.
    pub fn wkt(&self) -> Option<String> {
        let Some(projection) = &self.projection else { return Some(self.geographic.wkt(None)) };
        Some(self.projected_wkt(&projection.wkt(self.geographic.degrees, self.metres)?, None))
    }

    fn projected_wkt(&self, projection: &str, code: Option<u16>) -> String {
        let Self { geographic, metres, .. } = self;
        let known = [("metre", 1.0), ("foot", 0.3048), ("US survey foot", 1200.0 / 3937.0)];
        let unit = known.iter().find(|(_, size)| (size - metres).abs() < 1e-9);
        format!(
            r#"PROJCS[{},{},{},UNIT["{}",{metres}]{}]"#,
            quoted(&self.name),
            geographic.wkt(None),
            projection,
            unit.map_or("unknown", |(name, _)| name),
            authority(code),
        )
    }
}

/// A system as WKT 1, which is all that an ENVI header may have.
pub fn in_version_1(node: &Node) -> Option<String> {
    if node.is(&["GEOGCS", "PROJCS", "LOCAL_CS", "COMPD_CS"]) {
        return Some(node.to_string());
    }
    let (definition, node) = (Definition::read(node)?, horizontal(node));
    let Definition { geographic, projection, metres, .. } = &definition;
    // GDAL takes EPSG's names for a projection that WKT 1 has none for.
    let as_epsg_has_it = || {
        let conversion = node.child(&["CONVERSION"])?;
        let mut text = format!("PROJECTION[{}]", quoted(conversion.child(&["METHOD"])?.text(0)));
        for parameter in conversion.children().iter().filter(|child| child.is(&["PARAMETER"])) {
            let size = unit_of(parameter).unwrap_or(1.0);
            let factor = match parameter.child(&["ANGLEUNIT", "LENGTHUNIT"]) {
                Some(unit) if unit.is(&["ANGLEUNIT"]) => in_degrees(size) / geographic.degrees,
                Some(_) => size / metres,
                None => size,
            };
            let (name, value) = (quoted(parameter.text(0)), parameter.number(1)? * factor);
            text += &format!(",PARAMETER[{name},{value}]");
        }
        Some(text)
    };
    let text = match projection {
        Some(projection) => {
            let nodes = projection.wkt(geographic.degrees, *metres).or_else(as_epsg_has_it)?;
            definition.projected_wkt(&nodes, node.epsg())
        }
        None => geographic.wkt(node.epsg()),
    };
    Some(Node::parse(&text)?.to_string())
}

impl Geographic {
    fn read(node: &Node) -> Option<Self> {
        let datum = node.child(&["DATUM", "GEODETICDATUM", "TRF", "ENSEMBLE"])?;
        let ellipsoid = datum.child(&["SPHEROID", "ELLIPSOID"])?;
        let meridian = node.child(&["PRIMEM", "PRIMEMERIDIAN"]);
        let meridian_unit = meridian.and_then(unit_of).map_or(1.0, in_degrees);
        let shift = datum.child(&["TOWGS84"]);
        Some(Self {
            name: node.text(0).into(),
            datum: datum.text(0).into(),
            datum_code: datum.epsg(),
            ellipsoid: Ellipsoid {
                name: ellipsoid.text(0).into(),
                radius: ellipsoid.number(1)? * unit_of(ellipsoid).unwrap_or(1.0),
                inverse_flattening: ellipsoid.number(2)?,
            },
            shift: (0..7).map_while(|index| shift?.number(index)).collect(),
            meridian: meridian.and_then(|node| node.number(1)).unwrap_or(0.0) * meridian_unit,
            degrees: unit_of(node).map_or(1.0, in_degrees),
        })
    }

    /// Only if both are known: an unknown name may be another spelling of a known one.
    fn has_another_datum(&self, other: &Self) -> bool {
        match (registry::datum_code(self), registry::datum_code(other)) {
            (Some(one), Some(other)) => one != other,
            _ => self.shift.iter().zip(&other.shift).any(|(one, other)| (one - other).abs() > 0.01),
        }
    }

    fn wkt(&self, code: Option<u16>) -> String {
        let Self { ellipsoid, meridian, degrees, .. } = self;
        let terms: Vec<_> =
            (0..7).map(|index| self.shift.get(index).unwrap_or(&0.0).to_string()).collect();
        let shift = if self.shift.is_empty() {
            String::new()
        } else {
            format!(",TOWGS84[{}]", terms.join(","))
        };
        format!(
            r#"GEOGCS[{},DATUM[{},SPHEROID[{},{},{}]{shift}{}],PRIMEM["{}",{meridian}],UNIT["{}",{}]{}]"#,
            quoted(&self.name),
            quoted(&self.datum),
            quoted(&ellipsoid.name),
            ellipsoid.radius,
            ellipsoid.inverse_flattening,
            authority(self.datum_code),
            if *meridian == 0.0 { "Greenwich" } else { "unknown" },
            if *degrees == 1.0 { "degree" } else { "unknown" },
            degrees.to_radians(),
            authority(code),
        )
    }
}

impl Ellipsoid {
    pub fn of_radii(name: &str, equatorial: f64, polar: f64) -> Self {
        let inverse_flattening =
            if equatorial == polar { 0.0 } else { equatorial / (equatorial - polar) };
        Self { name: name.into(), radius: equatorial, inverse_flattening }
    }

    fn flattening(&self) -> f64 {
        if self.inverse_flattening == 0.0 { 0.0 } else { self.inverse_flattening.recip() }
    }

    /// Whether they agree to a few centimetres, since the numbers are often rounded.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.radius - other.radius).abs() < 0.05
            && (self.flattening() - other.flattening()).abs() * self.radius < 0.05
    }
}

fn quoted(name: &str) -> String {
    format!(r#""{}""#, name.replace('"', "'"))
}

fn authority(code: Option<u16>) -> String {
    code.map_or(String::new(), |code| format!(r#",AUTHORITY["EPSG","{code}"]"#))
}
