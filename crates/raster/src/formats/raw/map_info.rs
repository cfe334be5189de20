//! ENVI's `map info`: a projection, a pixel counted from 1, its place, the size of a pixel, and
//! then what the projection needs.

use super::description::Fields;
use crate::error::Problem;
use crate::metadata::{Datum, Georeferencing, Grid, System};

const DATUMS: [(&str, Datum); 4] = [
    ("WGS-84", Datum::Wgs84),
    ("WGS-72", Datum::Wgs72),
    ("North America 1983", Datum::Nad83),
    ("North America 1927", Datum::Nad27),
];

pub fn read(fields: &Fields) -> Result<Georeferencing, Problem> {
    let Some(text) = fields.text("map info").map(str::to_ascii_lowercase) else {
        return Ok(Georeferencing::default());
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

    let wkt = fields.text("coordinate system string");
    let system = system(&items, wkt.is_none()).filter(|system| match system {
        System::Geographic(_) => matches!(units, None | Some("degrees" | "minutes" | "seconds")),
        System::Utm { .. } => matches!(units, None | Some("meters")),
    });
    let per_degree = match units {
        Some("minutes") => 60.0,
        Some("seconds") => 3600.0,
        _ => 1.0,
    };
    grid.x = grid.x.map(|term| term / per_degree);
    grid.y = grid.y.map(|term| term / per_degree);

    let georeferencing = Georeferencing::on_grid(grid, system);
    Ok(match wkt {
        Some(wkt) if georeferencing.keys.is_empty() => georeferencing.with_esri_system(wkt),
        _ => georeferencing,
    })
}

/// The rotation is applied as GDAL applies it, for which 180 degrees means that north is down.
fn grid(items: &[&str], rotation: &str) -> Option<Grid> {
    let number = |text: &&str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Vec<f64> = items.get(1..7)?.iter().map(number).collect::<Option<_>>()?;
    let [column, row, x, y, width, height] = numbers[..] else { return None };
    let (left, top) = (x - (column - 1.0) * width, y + (row - 1.0) * height);
    let rotation = number(&rotation)?;
    if rotation.abs() == 180.0 {
        return Some(Grid::upright(left, width, top, height));
    }
    let (sin, cos) = rotation.to_radians().sin_cos();
    Some(Grid { x: [left, cos * width, sin * width], y: [top, sin * height, -cos * height] })
}

/// `may_assume` allows the datum that a header implies by naming none.
fn system(items: &[&str], may_assume: bool) -> Option<System> {
    let datum = |index: usize, implied| match items.get(index) {
        Some(name) => {
            let known = DATUMS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
            known.map(|(_, datum)| datum).or_else(|| Datum::named(name))
        }
        None => may_assume.then_some(implied),
    };
    if items[0].starts_with("geographic lat") {
        Some(System::Geographic(datum(7, Datum::Wgs84)?))
    } else if items[0].starts_with("utm") {
        let (zone, south) = (items.get(7)?.parse().ok()?, *items.get(8)? == "south");
        Some(System::Utm { datum: datum(9, Datum::Nad27)?, zone, south })
    } else {
        None
    }
}

/// `None` unless the grid is upright, and geographic or UTM.
pub fn text(georeferencing: &Georeferencing) -> Option<String> {
    let Grid { x: [left, width, 0.0], y: [top, 0.0, step] } = georeferencing.grid()? else {
        return None;
    };
    let place = format!("1, 1, {left}, {top}, {width}, {}", -step);
    let name = |datum| DATUMS.into_iter().find(|&(_, known)| known == datum).map(|(name, _)| name);
    Some(match georeferencing.system()? {
        System::Geographic(datum) => format!("Geographic Lat/Lon, {place}, {}", name(datum)?),
        System::Utm { datum, zone, south } => {
            let half = if south { "South" } else { "North" };
            format!("UTM, {place}, {zone}, {half}, {}", name(datum)?)
        }
    })
}
