//! Windows of an array that lies in a file as it would in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use ndarray::{Array3, ArrayView3, ArrayViewMut1, Axis, s};

use crate::Window;

#[derive(Clone, Debug)]
pub struct Strided {
    /// The bytes before the first sample.
    offset: u64,
    /// The length of each axis, and its stride in samples.
    axes: Vec<(usize, usize)>,
    /// The size of the numbers whose bytes are to be reversed; 1 in this machine's order.
    swapped: usize,
}

impl Strided {
    /// `order` lists the axes of `shape` as the file has them, the slowest first.
    pub fn new(
        offset: u64,
        shape: &[usize],
        order: impl DoubleEndedIterator<Item = usize>,
    ) -> Self {
        let mut axes = Vec::from_iter(shape.iter().map(|&length| (length, 0)));
        order.rev().fold(1, |stride, axis| {
            axes[axis].1 = stride;
            stride * shape[axis]
        });
        Self { offset, axes, swapped: 1 }
    }

    /// For numbers of `bytes` each.
    pub fn in_byte_order(self, big_endian: bool, bytes: usize) -> Self {
        Self { swapped: if big_endian == cfg!(target_endian = "big") { 1 } else { bytes }, ..self }
    }

    fn start_of(&self, mut plane: usize) -> usize {
        let place = |&(length, stride): &(usize, usize)| {
            let index = plane % length;
            plane /= length;
            index * stride
        };
        self.axes[..self.axes.len() - 2].iter().rev().map(place).sum()
    }

    fn strides(&self) -> [usize; 2] {
        self.axes.last_chunk().expect("an image has two axes").map(|(_, stride)| stride)
    }

    /// The maximum samples that a read holds beside its result.
    pub fn line_len(&self) -> usize {
        let [down, across] = self.strides();
        if across == 1 { 0 } else { down.max(across) }
    }

    fn seek<T>(&self, mut file: &File, sample: usize) -> io::Result<u64> {
        file.seek(SeekFrom::Start(self.offset + (sample * size_of::<T>()) as u64))
    }

    fn swap<T: Pod>(&self, samples: &mut [T]) {
        if self.swapped > 1 {
            cast_slice_mut(samples).chunks_exact_mut(self.swapped).for_each(<[u8]>::reverse);
        }
    }

    pub fn read<T: Pod>(&self, mut file: &File, window: &Window) -> io::Result<Array3<T>> {
        let mut fill = |first: usize, samples: &mut [T]| {
            self.seek::<T>(file, first)?;
            file.read_exact(cast_slice_mut(samples))
        };
        let (shape, [down, across]) = (window.shape(), self.strides());
        let corner = window.rows.start * down + window.columns.start * across;
        let starts = Vec::from_iter(window.planes.iter().map(|&plane| self.start_of(plane)));
        let mut samples = pellicle_runtime::zeroed(shape.iter().product());
        if across == 1 {
            let together = if down == shape[2] { shape[1] } else { 1 };
            for (index, stretch) in samples.chunks_mut(together * shape[2]).enumerate() {
                let (plane, row) = (index * together / shape[1], index * together % shape[1]);
                fill(starts[plane] + corner + row * down, stretch)?;
            }
        }
        let mut array = Array3::from_shape_vec(shape, samples).expect("as many as the window has");
        if across != 1 {
            let (lines, apart, step) =
                if down > across { (1, down, across) } else { (2, across, down) };
            let mut line = vec![T::zeroed(); shape[3 - lines] * step];
            for (index, mut planes) in array.axis_iter_mut(Axis(lines)).enumerate() {
                // Where planes are interleaved, one line of the file has that line of them all.
                let mut held = None;
                for (mut plane, &start) in planes.outer_iter_mut().zip(&starts) {
                    let first = start - start % step;
                    if held.replace(first) != Some(first) {
                        fill(first + corner + index * apart, &mut line)?;
                    }
                    plane.assign(&ndarray::aview1(&line).slice(s![start - first..;step]));
                }
            }
        }
        self.swap(array.as_slice_mut().expect("it is in standard layout"));
        Ok(array)
    }

    /// Rows must lie in order. Bands that share pixels come all together, or one by one.
    pub fn write<T: Pod>(
        &self,
        mut file: &File,
        window: &Window,
        values: ArrayView3<T>,
    ) -> io::Result<()> {
        let [down, bands] = self.strides();
        let mut line = vec![T::zeroed(); window.columns.len() * bands];
        if window.planes.len() < bands {
            let (start, band) = (self.start_of(window.planes[0]), window.planes[0] % bands);
            for (row, values) in window.rows.clone().zip(values.rows()) {
                let first = start - band + row * down + window.columns.start * bands;
                self.seek::<T>(file, first)?;
                file.read_exact(cast_slice_mut(&mut line))?;
                self.swap(&mut line);
                ArrayViewMut1::from(&mut line).slice_move(s![band..;bands]).assign(&values);
                self.swap(&mut line);
                self.seek::<T>(file, first)?;
                file.write_all(cast_slice(&line))?;
            }
            return Ok(());
        }
        let mut end = None;
        let mut output = io::BufWriter::with_capacity(1 << 18, &mut file);
        let starts: Vec<usize> = (window.planes.chunks(bands))
            .map(|planes| self.start_of(planes[0]) + window.columns.start * bands)
            .collect();
        let (pages, rows) = (starts.len(), window.rows.len());
        // In the order of the file, whose bands may alternate by line.
        let alternates = pages > 1 && starts[0].abs_diff(starts[1]) < down;
        for index in 0..pages * rows {
            let (page, row) = if alternates {
                (index % pages, index / pages)
            } else {
                (index / rows, index % rows)
            };
            for band in 0..bands {
                let values = values.slice(s![page * bands + band, row, ..]);
                ArrayViewMut1::from(&mut line).slice_move(s![band..;bands]).assign(&values);
            }
            self.swap(&mut line);
            let first = starts[page] + (window.rows.start + row) * down;
            if end.replace(first + line.len()) != Some(first) {
                output.flush()?;
                self.seek::<T>(output.get_ref(), first)?;
            }
            output.write_all(cast_slice(&line))?;
        }
        output.flush()
    }
}
