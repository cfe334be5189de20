//! Georeferencing as sidecars give it: a regular grid or control points, and the few coordinate
//! systems that radar formats have words for.

use super::Georeferencing;

/// Each map coordinate at the image's top left corner, then its step per column and per row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    pub x: [f64; 3],
    pub y: [f64; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum System {
    Geographic(Datum),
    Utm { datum: Datum, zone: u16, south: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Datum {
    Wgs84,
    Wgs72,
    Nad83,
    Nad27,
}

impl Grid {
    /// From coordinates at the centre of the first pixel.
    pub fn from_centre(x: [f64; 3], y: [f64; 3]) -> Self {
        let corner =
            |[start, column, row]: [f64; 3]| [start - 0.5 * column - 0.5 * row, column, row];
        Self { x: corner(x), y: corner(y) }
    }

    pub fn upright(left: f64, x_step: f64, top: f64, y_step: f64) -> Self {
        Self { x: [left, x_step, 0.0], y: [top, 0.0, y_step] }
    }
}

impl Datum {
    const ALL: [Self; 4] = [Self::Wgs84, Self::Wgs72, Self::Nad83, Self::Nad27];

    /// From a name such as `WGS84` or `nad-27`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.replace(['-', '_', ' '], "");
        Self::ALL.into_iter().find(|datum| format!("{datum:?}").eq_ignore_ascii_case(&name))
    }
}

impl System {
    /// `None` for a zone that EPSG does not number in a run with the others.
    pub fn epsg(self) -> Option<u16> {
        use Datum::{Nad27, Nad83, Wgs72, Wgs84};
        Some(match self {
            Self::Geographic(Wgs84) => 4326,
            Self::Geographic(Wgs72) => 4322,
            Self::Geographic(Nad83) => 4269,
            Self::Geographic(Nad27) => 4267,
            Self::Utm { datum, zone, south } => match (datum, south, zone) {
                (Wgs84, false, 1..=60) => 32600 + zone,
                (Wgs84, true, 1..=60) => 32700 + zone,
                (Wgs72, false, 1..=60) => 32200 + zone,
                (Wgs72, true, 1..=60) => 32300 + zone,
                (Nad83, false, 1..=23) => 26900 + zone,
                (Nad27, false, 1..=22) => 26700 + zone,
                _ => return None,
            },
        })
    }
}

impl Georeferencing {
    pub fn on_grid(grid: Grid, system: Option<System>) -> Self {
        let mut parts = Self::default();
        let Grid { x: [left, x_per_column, x_per_row], y: [top, y_per_column, y_per_row] } = grid;
        if x_per_row == 0.0 && y_per_column == 0.0 && y_per_row < 0.0 {
            parts.pixel_scale = vec![x_per_column, -y_per_row, 0.0];
            parts.tie_points = vec![0.0, 0.0, 0.0, left, top, 0.0];
        } else {
            let (x, y) =
                ([x_per_column, x_per_row, 0.0, left], [y_per_column, y_per_row, 0.0, top]);
            parts.transformation = [x, y, [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat();
        }
        match system.and_then(System::epsg) {
            Some(code) => parts.with_epsg(code),
            None => parts,
        }
    }

    /// Each is a column and a row, from the image's top left corner, and then x, y and z.
    pub fn on_points(points: impl IntoIterator<Item = [f64; 5]>) -> Self {
        let tie = |[column, row, x, y, z]: [f64; 5]| [column, row, 0.0, x, y, z];
        Self { tie_points: points.into_iter().flat_map(tie).collect(), ..Self::default() }
    }

    /// As [`on_points`](Self::on_points) takes them. A grid has none.
    pub fn control_points(&self) -> impl Iterator<Item = [f64; 5]> {
        let points = if self.grid().is_some() { &[] } else { self.tie_points.as_chunks().0 };
        let shift = self.origin();
        let points = points
            .iter()
            .map(move |&[column, row, _, x, y, z]| [column + shift, row + shift, x, y, z]);
        points.filter(|point| point.iter().all(|term| term.is_finite()))
    }

    /// Takes the grid or the control points of `place`, and keeps the coordinate system.
    pub fn move_to(&mut self, place: Self) {
        self.count_from_corner();
        self.pixel_scale = place.pixel_scale;
        self.tie_points = place.tie_points;
        self.transformation = place.transformation;
    }

    /// `None` if there are only control points, or nothing.
    pub fn grid(&self) -> Option<Grid> {
        let grid = match (&self.pixel_scale[..], &self.tie_points[..], &self.transformation[..]) {
            (&[width, height, ..], &[column, row, _, x, y, ..], _) => {
                Grid::upright(x - column * width, width, y + row * height, -height)
            }
            (_, _, &[a, b, _, left, c, d, _, top, ..]) => Grid { x: [left, a, b], y: [top, c, d] },
            _ => return None,
        };
        let shift = self.origin();
        let corner = |[start, column, row]: [f64; 3]| [start - shift * (column + row), column, row];
        let grid = Grid { x: corner(grid.x), y: corner(grid.y) };
        grid.x.iter().chain(&grid.y).all(|term| term.is_finite()).then_some(grid)
    }

    pub fn system(&self) -> Option<System> {
        let code = self.epsg()?;
        let candidates = |datum| {
            let utm = |south| System::Utm { datum, zone: code % 100, south };
            [System::Geographic(datum), utm(false), utm(true)]
        };
        Datum::ALL.into_iter().flat_map(candidates).find(|system| system.epsg() == Some(code))
    }
}
