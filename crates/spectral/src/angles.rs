//! The angles of the sun and the sensor, from coarse grids to each pixel.

use ndarray::ArcArray2;

/// An angle in degrees, on a grid over the scene. A constant is a grid of one node.
#[derive(Clone, Debug)]
pub struct Field {
    /// The values at the nodes, which must not be NaN.
    pub nodes: ArcArray2<f64>,
    /// For rows and for columns: the grid coordinate of pixel 0, and its increment per pixel.
    pub places: [[f64; 2]; 2],
}

impl Field {
    /// The same at every pixel.
    pub fn constant(degrees: f64) -> Self {
        Self { nodes: ArcArray2::from_elem((1, 1), degrees), places: [[0.0; 2]; 2] }
    }

    /// Interpolates `term` of the nodes bilinearly. It is constant beyond the outermost nodes.
    fn at(&self, pixel: [usize; 2], term: fn(f64) -> f64) -> f64 {
        let [(top, bottom, down), (left, right, across)] = [0, 1].map(|axis| {
            let ([first, step], last) = (self.places[axis], self.nodes.shape()[axis] - 1);
            let place = (first + step * pixel[axis] as f64).clamp(0.0, last as f64);
            (place as usize, last.min(place as usize + 1), place.fract())
        });
        let between = |a: f64, b: f64, share: f64| a + share * (b - a);
        let column = |j| between(term(self.nodes[(top, j)]), term(self.nodes[(bottom, j)]), down);
        between(column(left), column(right), across)
    }

    /// Interpolates an azimuth as a vector, so that the mean of 350 and 10 degrees is north.
    fn direction_at(&self, pixel: [usize; 2]) -> [f64; 2] {
        [east, north].map(|term| self.at(pixel, term))
    }
}

pub(crate) fn east(azimuth: f64) -> f64 {
    azimuth.to_radians().sin()
}

pub(crate) fn north(azimuth: f64) -> f64 {
    azimuth.to_radians().cos()
}

/// The directions of the sun and the sensor, as seen from the ground.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Angles {
    pub sun_zenith: Field,
    pub sun_azimuth: Field,
    pub view_zenith: Field,
    pub view_azimuth: Field,
}

/// The angles at one pixel.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// In degrees.
    pub sun_zenith: f64,
    /// In degrees.
    pub view_zenith: f64,
    /// The cosine of the difference of the azimuths: 1 with the sensor on the sun's side.
    pub cos_phi: f64,
}

impl Angles {
    pub(crate) fn are_constant(&self) -> bool {
        let Self { sun_zenith, sun_azimuth, view_zenith, view_azimuth } = self;
        [sun_zenith, sun_azimuth, view_zenith, view_azimuth].iter().all(|one| one.nodes.len() == 1)
    }

    pub(crate) fn at(&self, pixel: [usize; 2]) -> View {
        let ([a, b], [c, d]) =
            (self.sun_azimuth.direction_at(pixel), self.view_azimuth.direction_at(pixel));
        let length = a.hypot(b) * c.hypot(d);
        View {
            sun_zenith: self.sun_zenith.at(pixel, |degrees| degrees),
            view_zenith: self.view_zenith.at(pixel, |degrees| degrees),
            cos_phi: if length > 0.0 { (a * c + b * d) / length } else { 0.0 },
        }
    }
}

impl View {
    /// The cosine of the solar zenith angle; NaN if the sun is below the horizon.
    pub(crate) fn mu_s(self) -> f64 {
        if self.sun_zenith < 90.0 { self.sun_zenith.to_radians().cos() } else { f64::NAN }
    }

    pub(crate) fn mu_v(self) -> f64 {
        self.view_zenith.to_radians().cos()
    }
}
