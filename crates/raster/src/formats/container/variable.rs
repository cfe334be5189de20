//! An array in a container, whichever format that has.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use ndarray::Array3;

use crate::error::Problem;
use crate::samples::with_type;
use crate::{Dtype, Samples, Window};

pub trait Container {
    /// Of every array, each from `/`.
    fn paths(&self) -> Result<Vec<String>, Problem>;

    /// `None` if there is no such array.
    fn variable(&self, path: &str) -> Result<Option<Variable>, Problem>;

    /// The path of the coordinates of one of an array's axes, if the file names any.
    fn coordinates(&self, variable: &Variable, axis: usize) -> Option<String>;

    /// Those of the whole file.
    fn attributes(&self) -> Attributes;
}

pub struct Variable {
    pub path: String,
    pub shape: Vec<usize>,
    /// `None` if it does not hold numbers.
    pub dtype: Option<Dtype>,
    pub attributes: Attributes,
    /// What a sample holds if it was never written.
    pub fill: Option<f64>,
    /// The shape that is decoded together; empty if any part can be read alone.
    pub chunk: Vec<usize>,
    pub scratch_bytes: usize,
    /// Gives a range of each axis, as the bytes of `dtype` in this machine's order.
    pub read: Box<ReadBlock>,
}

pub type ReadBlock = dyn Fn(&[Range<usize>]) -> Result<Vec<u8>, Problem> + Send + Sync;

pub enum Attribute {
    Text(String),
    Number(f64),
}

#[derive(Default)]
pub struct Attributes(pub BTreeMap<String, Attribute>);

impl Attributes {
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.0.get(name)? {
            Attribute::Text(text) => Some(text.trim_matches(['\0', ' '])),
            Attribute::Number(_) => None,
        }
    }

    /// MintPy keeps its numbers as text.
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.0.get(name)? {
            Attribute::Text(_) => self.text(name)?.parse().ok(),
            Attribute::Number(number) => Some(*number),
        }
    }
}

impl Variable {
    pub fn is_raster(&self) -> bool {
        self.dtype.is_some() && self.shape.len() >= 2
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The path of `name` in this one's group, and then in each group above that.
    pub fn paths_in_scope(&self, name: &str) -> Vec<String> {
        if name.starts_with('/') {
            return vec![name.into()];
        }
        self.path
            .rmatch_indices('/')
            .map(|(at, _)| format!("{}/{name}", &self.path[..at]))
            .collect()
    }

    /// All the values of a small array of real numbers.
    pub fn numbers(&self) -> Result<Vec<f64>, Problem> {
        let Some(dtype) = self.dtype.filter(|dtype| !dtype.is_complex()) else {
            return Ok(Vec::new());
        };
        pellicle_runtime::require_memory(
            crate::layout::checked_len(&[1, self.len()], Dtype::F64)? * 24,
        )?;
        let bytes = (self.read)(&self.shape.iter().map(|&length| 0..length).collect::<Vec<_>>())?;
        Ok(numbers(&bytes, dtype))
    }

    fn len(&self) -> usize {
        crate::layout::product(&self.shape).unwrap_or(usize::MAX)
    }

    /// With `is_flipped`, the last of the window's rows comes first.
    pub fn window(&self, window: &Window, is_flipped: bool) -> Result<Samples<'static>, Problem> {
        let dtype = self.dtype.expect("it is a raster");
        with_type!(dtype, T => {
            let mut samples = bytemuck::zeroed_vec::<T>(window.shape().iter().product());
            self.fill_window(window, is_flipped, cast_slice_mut(&mut samples))?;
            Ok(Array3::from_shape_vec(window.shape(), samples).expect("as many as it has").into())
        })
    }

    fn fill_window(
        &self,
        window: &Window,
        is_flipped: bool,
        bytes: &mut [u8],
    ) -> Result<(), Problem> {
        let leading = &self.shape[..self.shape.len() - 2];
        let [planes, rows, _] = window.shape();
        let mut lines = bytes.chunks_mut(bytes.len() / (planes * rows));
        // Neighbouring planes may share chunks, so they are read together.
        let last = leading.last().copied().unwrap_or(1);
        for run in window.planes.chunk_by(|a, b| a + 1 == *b && !b.is_multiple_of(last)) {
            let mut block = vec![window.columns.clone(), window.rows.clone()];
            let (mut plane, mut count) = (run[0], run.len());
            for length in leading.iter().rev() {
                block.push(plane % length..plane % length + count);
                (plane, count) = (plane / length, 1);
            }
            block.reverse();
            let read = (self.read)(&block)?;
            for plane in read.chunks(read.len() / run.len()) {
                let width = plane.len() / rows;
                for (row, line) in (0..rows).zip(&mut lines) {
                    let row = if is_flipped { rows - 1 - row } else { row };
                    line.copy_from_slice(&plane[row * width..][..width]);
                }
            }
        }
        Ok(())
    }
}

/// The real numbers that these bytes hold.
pub fn numbers(bytes: &[u8], dtype: Dtype) -> Vec<f64> {
    let samples: Samples = with_type!(dtype, T => {
        ndarray::Array1::from(bytemuck::pod_collect_to_vec::<u8, T>(bytes)).into()
    });
    samples.to_array::<f64>().map_or(Vec::new(), |array| array.into_raw_vec_and_offset().0)
}

pub fn bytes_of<T: Pod>(array: ndarray::ArrayD<T>) -> Vec<u8> {
    cast_slice(array.as_standard_layout().as_slice().expect("standard layout")).to_vec()
}
