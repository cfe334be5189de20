//! Georeferencing as sidecars give it: a regular grid, in one of a few coordinate systems.

use super::Georeferencing;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;

const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const USER_DEFINED: u16 = 32767;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
/// The TIFF tag that holds the text of keys.
const IN_TEXT: u16 = 34737;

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
    fn epsg(self) -> Option<u16> {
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
        if let Some(code) = system.and_then(System::epsg) {
            parts.keys = match system {
                Some(System::Geographic(_)) => keys(GEOGRAPHIC, [GEOGRAPHIC_SYSTEM, 0, 1, code]),
                _ => keys(PROJECTED, [PROJECTED_SYSTEM, 0, 1, code]),
            };
        }
        parts
    }

    /// Carries any coordinate system as ESRI's text for it, in the key where GDAL looks for that.
    pub fn with_esri_system(self, text: &str) -> Self {
        let key_text = format!("ESRI PE String = {text}|");
        match u16::try_from(key_text.len()) {
            Ok(len) if key_text.is_ascii() && !key_text.contains('\0') => {
                let keys = keys(USER_DEFINED, [PROJECTED_CITATION, IN_TEXT, len, 0]);
                Self { keys, key_text, ..self }
            }
            _ => self,
        }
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

    /// How far into the first pixel the file's (0, 0) lies: at its corner, or at its centre.
    pub fn origin(&self) -> f64 {
        if self.key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.5 } else { 0.0 }
    }

    pub fn system(&self) -> Option<System> {
        let code = match self.key(MODEL_TYPE)? {
            PROJECTED => self.key(PROJECTED_SYSTEM)?,
            GEOGRAPHIC => self.key(GEOGRAPHIC_SYSTEM)?,
            _ => return None,
        };
        let candidates = |datum| {
            let utm = |south| System::Utm { datum, zone: code % 100, south };
            [System::Geographic(datum), utm(false), utm(true)]
        };
        Datum::ALL.into_iter().flat_map(candidates).find(|system| system.epsg() == Some(code))
    }

    /// The value of a key that is a single number.
    fn key(&self, wanted: u16) -> Option<u16> {
        self.keys
            .as_chunks()
            .0
            .iter()
            .skip(1)
            .find_map(|&[key, place, _, value]| (key == wanted && place == 0).then_some(value))
    }
}

/// A directory of version 1.1.0. An entry is a key, where its value is, a count and the value.
fn keys(model: u16, system: [u16; 4]) -> Vec<u16> {
    [[1, 1, 0, 3], [MODEL_TYPE, 0, 1, model], [RASTER_TYPE, 0, 1, PIXEL_IS_AREA], system].concat()
}
