//! Windows of an image that lies in a file as square tiles: across, then down, then band by band.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use bytemuck::Pod;
use ndarray::{Array3, ArrayView3, Axis, s};

use crate::Window;

pub struct Tiles {
    /// The bytes before the first tile.
    offset: u64,
    down: usize,
    across: usize,
    /// The bands that a tile holds, pixel by pixel.
    bands: usize,
}

impl Tiles {
    /// GDAL's own.
    pub const SIDE: usize = 256;

    pub fn new(offset: u64, (rows, columns): (usize, usize), bands: usize) -> Self {
        Self {
            offset,
            down: rows.div_ceil(Self::SIDE),
            across: columns.div_ceil(Self::SIDE),
            bands,
        }
    }

    /// The tiles that cover the image once.
    pub fn count(&self) -> usize {
        self.down * self.across
    }

    /// The samples in a tile.
    pub fn samples(&self) -> usize {
        Self::SIDE * Self::SIDE * self.bands
    }

    /// The window is whole tiles, but for the far edges of the image. Bands that share tiles must come
    /// together.
    pub fn write<T: Pod>(
        &self,
        mut file: &File,
        window: &Window,
        values: ArrayView3<T>,
    ) -> io::Result<()> {
        let groups = values.axis_chunks_iter(Axis(0), self.bands);
        for (group, planes) in groups.zip(window.planes.chunks(self.bands)) {
            let top = planes[0] / self.bands * self.down + window.rows.start / Self::SIDE;
            for (row, strip) in (top..).zip(group.axis_chunks_iter(Axis(1), Self::SIDE)) {
                let first = row * self.across + window.columns.start / Self::SIDE;
                let start = (first * self.samples() * size_of::<T>()) as u64;
                file.seek(SeekFrom::Start(self.offset + start))?;
                for tile in strip.axis_chunks_iter(Axis(2), Self::SIDE) {
                    self.write_tile(file, tile.permuted_axes([1, 2, 0]))?;
                }
            }
        }
        Ok(())
    }

    /// `pixels` is (rows, columns, bands).
    fn write_tile<T: Pod>(&self, mut file: &File, pixels: ArrayView3<T>) -> io::Result<()> {
        if let Some(whole) = pixels.as_slice().filter(|all| all.len() == self.samples()) {
            return file.write_all(bytemuck::cast_slice(whole));
        }
        let mut padded = Array3::from_elem((Self::SIDE, Self::SIDE, self.bands), T::zeroed());
        let (rows, columns, _) = pixels.dim();
        let mut inside = padded.slice_mut(s![..rows, ..columns, ..]);
        for (mut to, from) in inside.outer_iter_mut().zip(pixels.outer_iter()) {
            to.assign(&from);
        }
        file.write_all(bytemuck::cast_slice(&padded.into_raw_vec_and_offset().0))
    }
}
