//! Colour that is stored as luma and chroma without JPEG. It is read as RGB, as in GDAL.

use super::directory::{Directory, File};
use super::pixels::Pixels;
use super::{REMEDY, tag};
use crate::error::Problem;

/// A unit holds the luma of some columns and rows, and then one Cb and one Cr for them all.
pub struct YCbCr {
    unit_columns: usize,
    unit_rows: usize,
    /// The shares of red, green and blue in the luma.
    weights: [f64; 3],
    /// The codes for black and for white in each component.
    reference: [f64; 6],
}

impl YCbCr {
    pub fn read(file: &File, directory: &Directory, pixels: &Pixels) -> Result<Self, Problem> {
        if (pixels.block_bands(), pixels.bits) != (3, 8) {
            return Err(Problem::unsupported("YCbCr pages other than interleaved bytes", REMEDY));
        }
        let (unit_columns, unit_rows) = match directory.integers(file, tag::YCBCR_SUBSAMPLING, 2)?[..]
        {
            [] => (2, 2),
            [columns @ (1 | 2 | 4), rows @ (1 | 2 | 4)] => (columns as usize, rows as usize),
            _ => return Err(Problem::damaged("its YCbCr subsampling is not 1, 2 or 4")),
        };
        let numbers = |code| match directory.entry(code) {
            Some(entry) if entry.count <= 6 => file.numbers(entry),
            _ => Ok(Vec::new()),
        };
        let weights = numbers(tag::YCBCR_COEFFICIENTS)?.try_into();
        let reference = numbers(tag::REFERENCE_BLACK_WHITE)?.try_into();
        Ok(Self {
            unit_columns,
            unit_rows,
            weights: weights.unwrap_or([0.299, 0.587, 0.114]),
            reference: reference.unwrap_or([0.0, 255.0, 128.0, 255.0, 128.0, 255.0]),
        })
    }

    pub fn is_subsampled(&self) -> bool {
        self.unit_bytes() > 3
    }

    fn unit_bytes(&self) -> usize {
        self.unit_columns * self.unit_rows + 2
    }

    pub fn stored_len(&self, rows: usize, columns: usize) -> usize {
        rows.div_ceil(self.unit_rows) * columns.div_ceil(self.unit_columns) * self.unit_bytes()
    }

    pub fn to_rgb(&self, stored: &[u8], rows: usize, columns: usize) -> Vec<u8> {
        let Self { unit_columns, unit_rows, weights: [of_red, of_green, of_blue], .. } = *self;
        let level = |component: usize, code: u8, range: f64| {
            let (black, white) = (self.reference[2 * component], self.reference[2 * component + 1]);
            (f64::from(code) - black) * range / (white - black)
        };
        let pixel = |index: usize| {
            let (row, column) = (index / columns, index % columns);
            let unit = row / unit_rows * columns.div_ceil(unit_columns) + column / unit_columns;
            let unit = &stored[unit * self.unit_bytes()..][..self.unit_bytes()];
            let (lumas, chroma) = unit.split_at(unit_columns * unit_rows);
            let luma =
                level(0, lumas[row % unit_rows * unit_columns + column % unit_columns], 255.0);
            let blue = luma + level(1, chroma[0], 127.0) * (2.0 - 2.0 * of_blue);
            let red = luma + level(2, chroma[1], 127.0) * (2.0 - 2.0 * of_red);
            let green = (luma - of_blue * blue - of_red * red) / of_green;
            [red, green, blue].map(|value| value.round() as u8)
        };
        (0..rows * columns).flat_map(pixel).collect()
    }
}
