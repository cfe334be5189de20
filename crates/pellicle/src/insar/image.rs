//! An input of the chain, in a file or in memory, which is taken by rows.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use ndarray::{ArrayD, s};
use pellicle_interfero::insar::{Slc, Source};
use pellicle_raster::num_complex::Complex32;
use pellicle_raster::{Rows, with_samples};
use rayon::prelude::*;

use crate::planes::plane;
use crate::unwrap::Layer;
use crate::{Dtype, Error, Metadata, Raster, RawOptions, Samples, read_with};

/// Past this, a square would not fit `f32` once summed. Such a sample is a fill value.
const LARGEST: f32 = 1e15;

/// One plane. From a `.npy`, TIFF or raw file, it is never held whole.
pub struct Image<'a> {
    content: Content<'a>,
    path: Option<PathBuf>,
    pub(super) shape: (usize, usize),
    dtype: Dtype,
    pub(super) metadata: Metadata,
}

enum Content<'a> {
    File(Box<Mutex<Rows>>),
    /// With the plane that holds its values.
    Memory(Samples<'a>, usize),
}

/// The time that went into reading files.
#[derive(Default)]
pub(super) struct Reading(Mutex<Duration>);

impl Reading {
    pub fn time(&self) -> Duration {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Image<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Image")
            .field("path", &self.path)
            .field("shape", &self.shape)
            .finish_non_exhaustive()
    }
}

impl Image<'static> {
    /// `raw` is for a raw file.
    ///
    /// # Errors
    /// The file cannot be read, or has several planes.
    pub fn open(path: impl AsRef<Path>, raw: &RawOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let Some(rows) = Rows::open(path, raw)? else {
            let image = Self::new(read_with(path, raw)?)
                .map_err(|why| Error::input(format!("{path:?}: {why}")))?;
            return Ok(Self { path: Some(path.into()), ..image });
        };
        let (shape, dtype, metadata) = (rows.shape(), rows.dtype(), rows.metadata().clone());
        Ok(Self {
            content: Content::File(Box::new(Mutex::new(rows))),
            path: Some(path.into()),
            shape,
            dtype,
            metadata,
        })
    }
}

impl<'a> Image<'a> {
    /// Of two radar bands, amplitude and values, the second is taken.
    ///
    /// # Errors
    /// It has several planes.
    pub fn new(raster: Raster<'a>) -> Result<Self, Error> {
        let (layer, dtype) = (Layer::of(&raster)?, raster.samples.dtype());
        let (shape, planes, index) =
            (layer.stack.size, layer.stack.planes(), layer.plane_of_values(0));
        if planes > 1 {
            let way_out = if dtype.is_complex() {
                "give one"
            } else {
                "give one; I and Q go in one complex band"
            };
            return Err(Error::input(format!("it has {planes} planes of {dtype}: {way_out}")));
        }
        let Raster { samples, metadata, .. } = raster;
        Ok(Self { content: Content::Memory(samples, index), path: None, shape, dtype, metadata })
    }

    /// Its rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// Such as `the secondary "b.slc"`.
    pub(super) fn name(&self, role: &str) -> String {
        self.path.as_ref().map_or(format!("the {role}"), |path| format!("the {role} {path:?}"))
    }

    /// With 0 for what is missing.
    pub(super) fn as_complex<'s>(
        &'s self,
        role: &str,
        reading: &'s Reading,
    ) -> Result<Slc<'s>, Error> {
        if !self.dtype.is_complex() {
            return Err(Error::input(format!(
                "{} is real ({}), and must be complex: give a single-look complex image, or take a phase to `pellicle unwrap`",
                self.name(role),
                self.dtype
            )));
        }
        let nodata = Complex32::from(self.metadata.nodata().unwrap_or(0.0) as f32);
        let read = move |rows| {
            let mut samples: Vec<Complex32> = self.rows(rows, Dtype::Complex64, reading)?;
            samples.par_chunks_mut(1 << 14).for_each(|samples| {
                for z in samples {
                    let is_known = (z.re.abs() < LARGEST)
                        & (z.im.abs() < LARGEST)
                        & ((z.re != nodata.re) | (z.im != 0.0));
                    *z = if is_known { *z } else { Complex32::ZERO };
                }
            });
            Ok(samples)
        };
        Ok(Source { shape: self.shape, read: Box::new(read) })
    }

    /// Its values `times` a factor, on a grid of `shape`, with NaN for what is missing. It may also
    /// be on the grid of the result, each of whose pixels is so many `looks`.
    pub(super) fn as_real<'s>(
        &'s self,
        role: &str,
        times: f64,
        (shape, looks): ((usize, usize), (usize, usize)),
        reading: &'s Reading,
    ) -> Result<Source<'s, f32>, Error> {
        let looked = (shape.0 / looks.0, shape.1 / looks.1);
        if self.dtype.is_complex() {
            return Err(Error::input(format!("{} is complex: give real values", self.name(role))));
        }
        if ![shape, looked].contains(&self.shape) {
            let [own, shape, looked] =
                [self.shape, shape, looked].map(|(rows, columns)| format!("{rows} x {columns}"));
            return Err(Error::input(format!(
                "{} is {own}: give it on the grid of the reference, {shape}, or of the result, {looked}",
                self.name(role)
            )));
        }
        let cell = if self.shape == shape { (1, 1) } else { looks };
        let nodata = self.dtype.as_stored(self.metadata.nodata());
        let [scale, offset] = self.metadata.scaling(0).unwrap_or([1.0, 0.0]);
        let own_row = move |row: usize| (row / cell.0).min(self.shape.0 - 1);
        let own_columns =
            Vec::from_iter((0..shape.1).map(|column| (column / cell.1).min(self.shape.1 - 1)));
        let read = move |rows: Range<usize>| {
            let first = own_row(rows.start);
            let stored: Vec<f64> =
                self.rows(first..own_row(rows.end - 1) + 1, Dtype::F64, reading)?;
            let value = |stored: f64| match ((stored * scale + offset) * times) as f32 {
                value if stored != nodata && value.abs() < LARGEST => value,
                _ => f32::NAN,
            };
            let lines = rows.map(|row| &stored[(own_row(row) - first) * self.shape.1..]);
            Ok(lines
                .flat_map(|line| own_columns.iter().map(move |&column| value(line[column])))
                .collect())
        };
        Ok(Source { shape, read: Box::new(read) })
    }

    fn rows<T>(
        &self,
        rows: Range<usize>,
        dtype: Dtype,
        reading: &Reading,
    ) -> Result<Vec<T>, pellicle_interfero::Error>
    where
        ArrayD<T>: for<'s> TryFrom<Samples<'s>, Error = pellicle_raster::Error>,
    {
        let read = || {
            let samples = match &self.content {
                Content::File(file) => {
                    let started = Instant::now();
                    let samples = file.lock().unwrap_or_else(PoisonError::into_inner).read(rows)?;
                    *reading.0.lock().unwrap_or_else(PoisonError::into_inner) += started.elapsed();
                    samples
                }
                Content::Memory(samples, index) => with_samples!(samples, samples => {
                    plane(samples.view(), *index).slice(s![rows, ..]).as_standard_layout().into_owned().into()
                }),
            };
            ArrayD::try_from(if samples.dtype() == dtype {
                samples
            } else {
                samples.convert(dtype)?
            })
        };
        let array = read().map_err(|why| pellicle_interfero::Error::File(why.to_string()))?;
        Ok(array.into_raw_vec_and_offset().0)
    }
}
