//! Puts a mask, a coherence or a height on the grid of its image, where no resampling is needed.

use super::{Source, Store};
use crate::Metadata;
use crate::error::{Error, Problem};

/// In the image's pixels. Sidecars round their corners and steps, but a half would be a real shift.
const TOLERANCE: f64 = 0.1;

/// Each map coordinate at the top left corner, then its step per column and per row.
type Transform = [[f64; 3]; 2];

impl Source<'_> {
    /// This source on the grid of an image of `size`. It may be flipped, larger, or coarser by a whole
    /// factor. If either has no georeferencing, it stays as it is, and the caller compares their sizes.
    ///
    /// # Errors
    /// It is in another coordinate system, its pixels do not line up with the image's, or it does not
    /// cover the image.
    pub fn aligned_to(self, metadata: &Metadata, size: (usize, usize)) -> Result<Self, Error> {
        let (Some(own), Some(image)) = (placed(&self.metadata), placed(metadata)) else {
            return Ok(self);
        };
        let indices = if self.metadata.is_in_another_system(metadata) {
            Err("it is in another coordinate system")
        } else {
            indices(own, self.size(), image, size)
        };
        let indices = indices.map_err(|why| self.failed(Problem::OtherGrid(why)))?;
        let is_same = |indices: &[usize], length: usize| indices.iter().copied().eq(0..length);
        if is_same(&indices[0], self.size().0) && is_same(&indices[1], self.size().1) {
            return Ok(self);
        }
        let shape = [&self.shape[..self.shape.len() - 2], &[size.0, size.1]].concat();
        let moved =
            Metadata { georeferencing: metadata.georeferencing.clone(), ..self.metadata.clone() };
        let dtype = self.dtype;
        Ok(self.derive(dtype, shape, moved, |inner| Store::Aligned(inner, indices)))
    }
}

/// GDAL gives an image that lies nowhere a grid of its own pixels, and some programs store that.
fn placed(metadata: &Metadata) -> Option<Transform> {
    let is_in_pixels = |&[[left, width, _], [top, _, height]]: &Transform| {
        width == 1.0 && height.abs() == 1.0 && left.abs() <= 1.0 && top.abs() <= 1.0
    };
    metadata.transform().filter(|transform| !is_in_pixels(transform))
}

/// Our row for each of the image's rows, and our column for each of its columns.
fn indices(
    own: Transform,
    own_size: (usize, usize),
    image: Transform,
    size: (usize, usize),
) -> Result<[Vec<usize>; 2], &'static str> {
    const OUT_OF_LINE: &str = "its pixels do not line up with the image's";
    let [[left, a, b], [top, c, d]] = own;
    let in_pixels =
        |x: f64, y: f64| [(a * y - c * x) / (a * d - b * c), (d * x - b * y) / (a * d - b * c)];
    let corner = in_pixels(image[0][0] - left, image[1][0] - top);
    let [shear_of_rows, column_step] = in_pixels(image[0][1], image[1][1]);
    let [row_step, shear_of_columns] = in_pixels(image[0][2], image[1][2]);

    let along = |start: f64, step: f64, shear: f64, length: usize, own_length: usize| {
        let slack = TOLERANCE * step.abs();
        let index = |pixel: usize| {
            let centre = start + step * (pixel as f64 + 0.5);
            let reach = (centre.fract().abs() - 0.5).abs() + step.abs() / 2.0 + shear.abs();
            if reach.is_nan() || reach > 0.5 + slack {
                return Err(OUT_OF_LINE);
            }
            let is_inside = (0.0..own_length as f64).contains(&centre);
            if is_inside {
                Ok(centre as usize)
            } else {
                Err("it does not cover the image's extent")
            }
        };
        (0..length).map(index).collect::<Result<Vec<usize>, _>>()
    };
    Ok([
        along(corner[0], row_step, shear_of_rows * size.1 as f64, size.0, own_size.0)?,
        along(corner[1], column_step, shear_of_columns * size.0 as f64, size.1, own_size.1)?,
    ])
}
