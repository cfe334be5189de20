//! ENVI's georeferencing. `map info` has a projection's name, a pixel counted from 1, its place,
//! the size of a pixel, and then what the projection needs. Other systems are in `coordinate system
//! string` as WKT or, in old headers, in `projection info`. Control points are in `geo points`.

use super::description::Fields;
use crate::error::Problem;
use crate::metadata::crs::Parameter::{
    self, Azimuth, Easting, Latitude, Longitude, Northing, Parallel1, Parallel2, Scale,
};
use crate::metadata::crs::{
    Definition, Ellipsoid, Geographic, Method, Projection, epsg_definition,
};
use crate::metadata::{Datum, Georeferencing, Grid, System};

const WGS84: u16 = 4326;
const NAD27: u16 = 4267;

/// With the EPSG code of longitude and latitude on each.
const DATUMS: [(&str, u16); 10] = [
    ("WGS-84", WGS84),
    ("WGS-72", 4322),
    ("North America 1983", 4269),
    ("North America 1927", NAD27),
    ("European 1950", 4230),
    ("Ordnance Survey of Great Britain '36", 4277),
    ("SAD-69/Brazil", 4291),
    ("Geocentric Datum of Australia 1994", 4283),
    ("Australian Geodetic 1984", 4203),
    ("Nouvelle Triangulation Francaise IGN", 4275),
];

/// In metres.
const UNITS: [(&str, f64); 6] = [
    ("meters", 1.0),
    ("feet", 0.3048),
    ("km", 1000.0),
    ("yards", 0.9144),
    ("miles", 1609.344),
    ("nautical miles", 1852.0),
];

const PLAIN: &[Parameter] = &[Latitude, Longitude, Easting, Northing];
const SCALED: &[Parameter] = &[Latitude, Longitude, Easting, Northing, Scale];
const CONIC: &[Parameter] = &[Latitude, Longitude, Easting, Northing, Parallel1, Parallel2];

/// ENVI's number for a projection, GeoTIFF's, and what follows the two radii in `projection info`.
const PROJECTIONS: [(u16, u16, &[Parameter]); 10] = [
    (3, 1, SCALED),
    (4, 8, CONIC),
    (6, 3, &[Latitude, Longitude, Azimuth, Easting, Northing, Scale]),
    (7, 14, SCALED),
    (9, 11, CONIC),
    (10, 22, PLAIN),
    (11, 10, PLAIN),
    (12, 12, PLAIN),
    (31, 15, PLAIN),
    (39, 26, PLAIN),
];

pub fn read(fields: &Fields) -> Result<Georeferencing, Problem> {
    let Some(text) = fields.text("map info").map(str::to_ascii_lowercase) else {
        return control_points(fields);
    };
    let (named, items): (Vec<_>, Vec<_>) =
        text.split(',').map(str::trim).partition(|item| item.contains('='));
    let option = |name| {
        let mut options = named.iter().filter_map(|item| item.split_once('='));
        options.find(|(known, _)| known.trim() == name).map(|(_, value)| value.trim())
    };
    let units = option("units");
    let mut grid = grid(&items, option("rotation").unwrap_or("0"))
        .ok_or_else(|| fields.invalid("map info"))?;
    let per_degree = match units {
        Some("minutes") => 60.0,
        Some("seconds") => 3600.0,
        _ => 1.0,
    };
    grid.x = grid.x.map(|term| term / per_degree);
    grid.y = grid.y.map(|term| term / per_degree);

    let placed = Georeferencing::on_grid(grid, None);
    let stated =
        fields.text("coordinate system string").and_then(|wkt| placed.clone().with_wkt(wkt));
    let named = || {
        let definition = definition(&items, fields.text("projection info"), units)?;
        placed.clone().with_wkt(&definition.wkt()?)
    };
    Ok(stated.or_else(named).unwrap_or(placed))
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// The rotation is applied as GDAL applies it, for which 180 degrees means that north is down.
fn grid(items: &[&str], rotation: &str) -> Option<Grid> {
    let numbers: Vec<f64> =
        items.get(1..7)?.iter().map(|item| number(item)).collect::<Option<_>>()?;
    let [column, row, x, y, width, height] = numbers[..] else { return None };
    let (left, top) = (x - (column - 1.0) * width, y + (row - 1.0) * height);
    let rotation = number(rotation)?;
    if rotation.abs() == 180.0 {
        return Some(Grid::upright(left, width, top, height));
    }
    let (sin, cos) = rotation.to_radians().sin_cos();
    Some(Grid { x: [left, cos * width, sin * width], y: [top, sin * height, -cos * height] })
}

fn on_datum(name: &str) -> Option<Definition> {
    let name = name.trim().to_ascii_lowercase();
    let known = DATUMS.iter().find(|(known, _)| name.starts_with(&known.to_ascii_lowercase()));
    let short = || System::Geographic(Datum::named(&name)?).epsg();
    epsg_definition(known.map(|&(_, code)| code).or_else(short)?)
}

/// The datums that go unsaid are GDAL's choices.
fn definition(items: &[&str], info: Option<&str>, units: Option<&str>) -> Option<Definition> {
    let datum = |index: usize, implied| match items.get(index) {
        Some(name) => on_datum(name),
        None => epsg_definition(implied),
    };
    if items[0].starts_with("geographic lat") {
        let mut definition = datum(7, WGS84)?;
        if units == Some("radians") {
            definition.geographic.degrees = 1_f64.to_degrees();
        }
        return Some(definition);
    }
    let (geographic, projection) = if items[0].starts_with("utm") {
        let zone = items.get(7)?.parse().ok().filter(|zone| (1..=60).contains(zone))?;
        (datum(9, NAD27)?.geographic, Projection::utm(zone, *items.get(8)? == "south"))
    } else {
        projection_info(info?)?
    };
    let &(_, metres) = UNITS.iter().find(|(name, _)| *name == units.unwrap_or("meters"))?;
    Some(Definition { name: "unknown".into(), geographic, projection: Some(projection), metres })
}

/// A number, two radii and the parameters, then perhaps a datum, and a name.
fn projection_info(text: &str) -> Option<(Geographic, Projection)> {
    let items: Vec<_> = text.split(',').collect();
    let numbers: Vec<_> = items.iter().map_while(|item| number(item)).collect();
    let [kind, equatorial, polar, ref values @ ..] = numbers[..] else { return None };
    let &(_, code, parameters) = PROJECTIONS.iter().find(|known| f64::from(known.0) == kind)?;
    let values = values.get(..parameters.len())?.iter().copied();
    let projection =
        Projection::new(Method::of_code(code)?.name, parameters.iter().copied().zip(values));
    let geographic = match items.get(numbers.len()).and_then(|name| on_datum(name)) {
        Some(known) => known.geographic,
        None => Geographic {
            name: "unknown".into(),
            datum: "unknown".into(),
            datum_code: None,
            ellipsoid: Ellipsoid::of_radii("unknown", equatorial, polar),
            shift: Vec::new(),
            meridian: 0.0,
            degrees: 1.0,
        },
    };
    Some((geographic, projection))
}

/// Each is a column and a row counted from 1, a latitude and a longitude.
fn control_points(fields: &Fields) -> Result<Georeferencing, Problem> {
    let Some(text) = fields.text("geo points").filter(|text| !text.is_empty()) else {
        return Ok(Georeferencing::default());
    };
    let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
    let numbers = numbers.filter(|numbers| numbers.len() % 4 == 0);
    let numbers = numbers.ok_or_else(|| fields.invalid("geo points"))?;
    let point = |&[column, row, y, x]: &[f64; 4]| [column - 1.0, row - 1.0, x, y, 0.0];
    Ok(Georeferencing::on_points(numbers.as_chunks().0.iter().map(point)))
}

/// The lines of a header, as far as one can hold the georeferencing.
pub fn lines(georeferencing: &Georeferencing) -> String {
    let Some(map_info) = map_info(georeferencing) else {
        return geo_points(georeferencing).unwrap_or_default();
    };
    let mut text = format!("map info = {{{map_info}}}\n");
    if let Some(wkt) = georeferencing.wkt() {
        text += &format!("coordinate system string = {{{wkt}}}\n");
    }
    text
}

/// Whether [`lines`] leaves nothing out.
pub fn is_complete(georeferencing: &Georeferencing) -> bool {
    let has_place = match georeferencing.grid() {
        Some(_) => {
            map_info(georeferencing).is_some()
                && georeferencing.srs().is_some() == georeferencing.wkt().is_some()
        }
        None => georeferencing.tie_points.is_empty(),
    };
    has_place && georeferencing.rational_polynomials.is_empty()
}

/// `None` for a grid that no size and rotation give.
fn map_info(georeferencing: &Georeferencing) -> Option<String> {
    let Grid { x: [left, x_per_column, x_per_row], y: [top, y_per_column, y_per_row] } =
        georeferencing.grid()?;
    let (mut width, mut height, mut rotation) = (x_per_column, -y_per_row, String::new());
    if x_per_row != 0.0 || y_per_column != 0.0 {
        let angle = (x_per_row / x_per_column).atan();
        let (sin, cos) = angle.sin_cos();
        width = cos * x_per_column + sin * x_per_row;
        height = sin * y_per_column - cos * y_per_row;
        let shear = (cos * y_per_column + sin * y_per_row) / height;
        rotation = (shear.abs() < 1e-9).then(|| format!(", rotation={}", angle.to_degrees()))?;
    }
    let place = format!("1, 1, {left}, {top}, {width}, {height}");

    let Some(definition) = georeferencing.definition() else {
        return Some(format!("Arbitrary, {place}, 0, North{rotation}"));
    };
    let is_datum = |code| {
        let on_datum = Definition::geographic(definition.geographic.clone());
        epsg_definition(code).is_some_and(|known| known.is_same(&on_datum))
    };
    let datum = DATUMS.iter().find(|&&(_, code)| is_datum(code));
    let datum = datum.map_or(String::new(), |(name, _)| format!(", {name}"));
    Some(
        match definition.projection.as_ref().map(|projection| (projection, projection.utm_zone())) {
            None => format!("Geographic Lat/Lon, {place}{datum}{rotation}"),
            // A reader that skips the WKT would take a missing datum for NAD27.
            Some((_, Some((zone, south)))) if definition.metres == 1.0 && !datum.is_empty() => {
                let half = if south { "South" } else { "North" };
                format!("UTM, {place}, {zone}, {half}{datum}{rotation}")
            }
            Some((projection, _)) => {
                let name =
                    projection.method.replace(|letter: char| !letter.is_ascii_alphanumeric(), " ");
                format!("{name}, {place}{datum}{rotation}")
            }
        },
    )
}

fn geo_points(georeferencing: &Georeferencing) -> Option<String> {
    let point =
        |[column, row, x, y, _]: [f64; 5]| format!("{}, {}, {y}, {x}", column + 1.0, row + 1.0);
    let points: Vec<_> = georeferencing.control_points().map(point).collect();
    let is_in_degrees = georeferencing.is_geographic() || georeferencing.srs().is_none();
    (is_in_degrees && !points.is_empty())
        .then(|| format!("geo points = {{\n {}}}\n", points.join(",\n ")))
}
