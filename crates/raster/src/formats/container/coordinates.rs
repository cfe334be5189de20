//! Where a raster lies on the ground, by the CF conventions or by MintPy's attributes.

use super::variable::{Attributes, Container, Variable};
use crate::Dtype;
use crate::error::Problem;
use crate::metadata::{Georeferencing, Grid};

/// Coordinates in this unit only say which way up the rows are.
pub const PIXELS: &str = "pixel";
const WGS84: u16 = 4326;
/// For y and then x. NISAR and OPERA have the last two of each, and do not always attach them.
const NAMES: [[&str; 6]; 2] = [
    ["y", "lat", "latitude", "northing", "yCoordinates", "y_coordinates"],
    ["x", "lon", "longitude", "easting", "xCoordinates", "x_coordinates"],
];

/// The map coordinates along one axis of a raster.
struct Coordinates {
    is_x: bool,
    /// At the centre of the first pixel.
    first: f64,
    step: f64,
    is_regular: bool,
    unit: String,
}

/// Those of the rows and of the columns.
pub struct Axes([Option<Coordinates>; 2]);

impl Axes {
    pub fn of(file: &dyn Container, raster: &Variable) -> Result<Self, Problem> {
        let along = |axis: usize| -> Result<_, Problem> {
            let index = raster.shape.len() - 2 + axis;
            let beside = || NAMES[axis].map(|name| raster.paths_in_scope(name).remove(0)).into();
            let paths: Vec<String> =
                file.coordinates(raster, index).map_or_else(beside, |path| vec![path]);
            for path in paths {
                if let Some(found) =
                    file.variable(&path)?.filter(|one| one.shape == [raster.shape[index]])
                {
                    return Coordinates::of(&found);
                }
            }
            Ok(None)
        };
        Ok(Self([along(0)?, along(1)?]))
    }

    /// Whether y rises with the row. GDAL then presents the last row first, and so does Pellicle.
    pub fn is_south_up(&self) -> bool {
        self.0[0].as_ref().is_some_and(|rows| !rows.is_x && rows.step > 0.0)
    }

    fn grid(&self, rows: usize) -> Option<Grid> {
        let [Some(down), Some(across)] = &self.0 else { return None };
        if [down, across].iter().any(|axis| !axis.is_regular || axis.unit == PIXELS) {
            return None;
        }
        let of_columns = [across.first, across.step, 0.0];
        let of_rows = if self.is_south_up() {
            [down.first + (rows - 1) as f64 * down.step, 0.0, -down.step]
        } else {
            [down.first, 0.0, down.step]
        };
        match (down.is_x, across.is_x) {
            (false, true) => Some(Grid::from_centre(of_columns, of_rows)),
            (true, false) => Some(Grid::from_centre(of_rows, of_columns)),
            _ => None,
        }
    }

    pub fn georeferencing(
        &self,
        file: &dyn Container,
        raster: &Variable,
        global: &Attributes,
    ) -> Georeferencing {
        let rows = raster.shape[raster.shape.len() - 2];
        let Some(grid) = self.grid(rows).or_else(|| mintpy_grid(global)) else {
            return Georeferencing::default();
        };
        let place = Georeferencing::on_grid(grid, None);
        let name = raster.attributes.text("grid_mapping").unwrap_or("projection");
        let mapping =
            raster.paths_in_scope(name).iter().find_map(|path| file.variable(path).ok()?);
        let mapping = mapping.map(|mapping| mapping.attributes).unwrap_or_default();
        let mut texts =
            ["crs_wkt", "spatial_ref"].into_iter().filter_map(|name| mapping.text(name));
        if let Some(placed) = texts.find_map(|wkt| place.clone().with_wkt(wkt)) {
            return placed;
        }
        let unit = self.0[1].as_ref().map(|axis| &*axis.unit).or(global.text("X_UNIT"));
        let is_plain_degrees = unit.is_some_and(|unit| unit.starts_with("degree"))
            && mapping.text("grid_mapping_name").is_none_or(|name| name == "latitude_longitude");
        let code = mapping.number("epsg_code").or(global.number("EPSG"));
        match code.filter(|code| (1.0..65535.0).contains(code)) {
            Some(code) => place.with_epsg(code as u16),
            None if is_plain_degrees => place.with_epsg(WGS84),
            None => place,
        }
    }
}

impl Coordinates {
    /// `None` for anything but map coordinates, such as the times of a radar's lines.
    fn of(variable: &Variable) -> Result<Option<Self>, Problem> {
        let text = |name| variable.attributes.text(name).unwrap_or_default();
        let is = |axis: usize, letter: &str, standard_names: [&str; 2]| {
            NAMES[axis].iter().any(|name| name.eq_ignore_ascii_case(variable.name()))
                || text("axis") == letter
                || standard_names.contains(&text("standard_name"))
        };
        let is_x = is(1, "X", ["projection_x_coordinate", "longitude"]);
        if !is_x && !is(0, "Y", ["projection_y_coordinate", "latitude"]) {
            return Ok(None);
        }
        let values = variable.numbers()?;
        let &[first, .., last] = &values[..] else { return Ok(None) };
        let step = (last - first) / (values.len() - 1) as f64;
        let rounding = if variable.dtype == Some(Dtype::F32) { f32::EPSILON.into() } else { 0.0 };
        let tolerance = 0.01 * step.abs() + rounding * first.abs().max(last.abs());
        let is_on_grid = |(index, value): (usize, &f64)| {
            (first + index as f64 * step - value).abs() <= tolerance
        };
        let is_regular = values.iter().enumerate().all(is_on_grid);
        // An axis that netCDF-4 has no coordinates for reads as zeros.
        Ok(step.is_normal().then(|| Self {
            is_x,
            first,
            step,
            is_regular,
            unit: text("units").into(),
        }))
    }
}

/// Its first coordinates are those of the top left corner.
fn mintpy_grid(global: &Attributes) -> Option<Grid> {
    let number = |name| global.number(name).filter(|value| value.is_finite());
    Some(Grid::upright(
        number("X_FIRST")?,
        number("X_STEP")?,
        number("Y_FIRST")?,
        number("Y_STEP")?,
    ))
}
