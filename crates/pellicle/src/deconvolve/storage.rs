//! Where tiles are read from and written to.

use std::ops::Deref;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array3, ArrayD, s};
use num_traits::{AsPrimitive, ToPrimitive};
use pellicle_deconv::tiles::{Storage, Window};
use pellicle_raster::{Canvas, with_samples};
use pellicle_runtime::zeroed;

use crate::planes::plane;
use crate::store::Store;
use crate::{Error, Raster, RawOptions, Samples};

type TileError = pellicle_deconv::Error;

pub struct Input<'a> {
    store: Store<'a>,
    /// Unless it is the caller's.
    is_ours: bool,
}

impl<'a> Deref for Input<'a> {
    type Target = Store<'a>;

    fn deref(&self) -> &Store<'a> {
        &self.store
    }
}

impl<'a> Input<'a> {
    pub fn open(path: &Path, raw: &RawOptions) -> Result<Self, Error> {
        Ok(Self { store: Store::open(path, raw)?, is_ours: true })
    }

    pub fn of(raster: Raster<'a>) -> Self {
        Self { store: Store::Memory(raster.into()), is_ours: false }
    }

    pub fn len(&self) -> f64 {
        self.shape().iter().map(|&length| length as f64).product()
    }

    /// What the job keeps of it: the list of its planes, and a file that was read whole, twice for its decoder.
    pub fn held_bytes(&self) -> f64 {
        const PAGE_BYTES: f64 = 4096.0;
        let planes: usize = self.shape().iter().rev().skip(2).product();
        let whole = (self.is_ours && matches!(self.store, Store::Memory(_)))
            .then(|| 2.0 * self.len() * f64::from(self.dtype().bits() / 8));
        PAGE_BYTES * planes as f64 + whole.unwrap_or(0.0)
    }

    pub fn scratch_bytes(&self) -> f64 {
        if let Store::File(file) = &self.store { file.scratch_bytes() as f64 } else { 0.0 }
    }

    fn read(&self, window: &Window) -> Result<Array3<f32>, TileError> {
        let Window { planes, rows, columns } = window.clone();
        let (shape, metadata) = ((planes.len(), rows.len(), columns.len()), self.metadata());
        let nodata = self.dtype().as_stored(metadata.nodata());
        let scaling =
            |plane: &usize| metadata.scaling(plane % self.shape().iter().nth_back(2).unwrap_or(&1));
        let is_ready = nodata.is_nan() && planes.iter().all(|plane| scaling(plane).is_none());
        let stored = match &self.store {
            Store::File(windows) => &match windows.read(&in_file(window)).map_err(of_file)? {
                Samples::F32(values) if is_ready => {
                    return Ok(values
                        .into_owned()
                        .into_dimensionality()
                        .expect("a window has three axes"));
                }
                samples => samples,
            },
            Store::Memory(raster) => &raster.samples,
        };
        let mut values =
            Array3::from_shape_vec(shape, zeroed(shape.0 * shape.1 * shape.2)).expect("as many");
        for (index, (mut values, &number)) in values.outer_iter_mut().zip(planes).enumerate() {
            let [scale, offset] = scaling(&number).unwrap_or([1.0, 0.0]);
            with_samples!(stored, array => {
                let own = match self.store {
                    Store::File(_) => plane(array.view(), index),
                    Store::Memory(_) => plane(array.view(), number).slice_move(s![rows.clone(), columns.clone()]),
                };
                values.zip_mut_with(&own, |value, sample| {
                    let sample = sample.to_f64().unwrap_or(f64::NAN);
                    *value = if sample == nodata { f32::NAN } else { (sample * scale + offset).as_() };
                });
            });
        }
        Ok(values)
    }
}

fn in_file<'a>(window: &Window<'a>) -> pellicle_raster::Window<'a> {
    let Window { planes, rows, columns } = window.clone();
    pellicle_raster::Window { planes, rows, columns }
}

fn of_file(error: pellicle_raster::Error) -> TileError {
    TileError::File(error.to_string())
}

pub struct InMemory<'a> {
    input: &'a Input<'a>,
    /// As (planes, rows, columns).
    result: Mutex<Option<Array3<f32>>>,
}

impl<'a> InMemory<'a> {
    pub fn new(input: &'a Input) -> Self {
        Self { input, result: Mutex::default() }
    }

    pub fn into_result(self) -> ArrayD<f32> {
        let result = self.result.into_inner().unwrap_or_else(PoisonError::into_inner);
        let result = result.expect("every tile has been written");
        result.into_shape_with_order(self.input.shape()).expect("it has the image's samples")
    }
}

impl Storage for InMemory<'_> {
    fn read(&self, window: &Window) -> Result<Array3<f32>, TileError> {
        self.input.read(window)
    }

    fn write(&self, window: &Window, values: Array3<f32>) -> Result<(), TileError> {
        let mut result = self.result.lock().unwrap_or_else(PoisonError::into_inner);
        let (planes, &[rows, columns]) =
            self.input.shape().split_last_chunk().expect("it is an image");
        let shape = (planes.iter().product(), rows, columns);
        if values.dim() == shape {
            *result = Some(values);
            return Ok(());
        }
        let result = result.get_or_insert_with(|| Array3::zeros(shape));
        for (&plane, values) in window.planes.iter().zip(values.outer_iter()) {
            result
                .slice_mut(s![plane, window.rows.clone(), window.columns.clone()])
                .assign(&values);
        }
        Ok(())
    }
}

pub struct Files {
    pub input: Input<'static>,
    pub canvas: Canvas,
    /// Whether other hosts write too.
    pub is_shared: bool,
}

impl Files {
    pub fn written(&self, window: &Window) -> Result<Array3<f32>, Error> {
        Ok(self.canvas.read(&in_file(window))?)
    }
}

impl Storage for Files {
    fn read(&self, window: &Window) -> Result<Array3<f32>, TileError> {
        self.input.read(window)
    }

    fn write(&self, window: &Window, values: Array3<f32>) -> Result<(), TileError> {
        self.canvas.write(&in_file(window), values.view(), self.is_shared).map_err(of_file)
    }
}
