//! An input of the radar chain, in a file or in memory, which is read by rows.

use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use pellicle_interfero::insar::{
    Slc, {self},
};
use pellicle_raster::num_complex::Complex32;
use pellicle_raster::{Source, Value, Window};
use rayon::prelude::*;

use crate::{Error, Metadata, Raster, RawOptions};

/// Past this, a square would not fit `f32` once summed. Such a sample is a fill value.
const LARGEST: f32 = 1e15;

/// An input image of one plane. A `.npy`, TIFF or raw file is read in blocks, and is never wholly in memory.
#[derive(Debug)]
pub struct Image<'a> {
    source: Source<'a>,
    pub(super) shape: (usize, usize),
    pub(super) metadata: Metadata,
}

/// The time that went into reading files.
#[derive(Default)]
pub(super) struct ReadTimer(Mutex<Duration>);

impl ReadTimer {
    pub fn time(&self) -> Duration {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Image<'static> {
    /// Opens an image file. `raw` applies to a raw file. A path of the form `FILE:BAND` selects one band.
    ///
    /// # Errors
    /// The file cannot be read, or has several planes.
    pub fn open(path: impl AsRef<Path>, raw: &RawOptions) -> Result<Self, Error> {
        Self::of(Source::open(path.as_ref(), raw)?)
    }
}

impl<'a> Image<'a> {
    /// Wraps an image in memory. If it has two radar bands, amplitude and values, the second is used. Two bands named I
    /// and Q form one complex plane.
    ///
    /// # Errors
    /// The raster has several planes.
    pub fn new(raster: Raster<'a>) -> Result<Self, Error> {
        Self::of(Source::new(raster)?)
    }

    fn of(source: Source<'a>) -> Result<Self, Error> {
        let mut source = source.join_quadrature();
        if let [2, _, _] = source.shape() {
            if source.metadata().has_amplitude_band() {
                source = source.plane(1);
            } else if source.metadata().has_alpha() {
                source = source.plane(0);
            }
        }
        if source.planes() > 1 {
            let (planes, dtype) = (source.planes(), source.dtype());
            let name = source.path().map_or("it".into(), |path| format!("{path:?}"));
            let pair = if dtype.is_complex() {
                ""
            } else {
                "; I and Q go in one complex band, or in bands named i and q"
            };
            return Err(Error::input(format!(
                "{name} has {planes} planes of {dtype}: give one, as in FILE:2{pair}"
            )));
        }
        Ok(Self { shape: source.size(), metadata: source.metadata().clone(), source })
    }

    /// The number of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// Such as `the secondary "b.slc"`.
    pub(super) fn name(&self, role: &str) -> String {
        self.source.path().map_or(format!("the {role}"), |path| format!("the {role} {path:?}"))
    }

    /// Reads the image as complex samples, with 0 where data is missing.
    pub(super) fn as_complex<'s>(
        &'s self,
        role: &str,
        read_timer: &'s ReadTimer,
    ) -> Result<Slc<'s>, Error> {
        if !self.source.dtype().is_complex() {
            return Err(Error::input(format!(
                "{} is real ({}), and must be complex: give a single-look complex image, or unwrap a phase directly",
                self.name(role),
                self.source.dtype()
            )));
        }
        let rows = Rows::<Complex32>::new(self.source.view(), read_timer);
        let read = move |range| {
            let mut samples = rows.read(range)?;
            samples.par_chunks_mut(1 << 14).for_each(|samples| {
                for z in samples {
                    let is_known = (z.re.abs() < LARGEST) & (z.im.abs() < LARGEST);
                    *z = if is_known { *z } else { Complex32::ZERO };
                }
            });
            Ok(samples)
        };
        Ok(insar::Source { shape: self.shape, read: Box::new(read) })
    }

    /// Reads the values, multiplied by `times`, on the grid of the `reference`. A sample that is missing or is one of
    /// the `voids` becomes NaN. The image may also be on the grid of the result, whose pixels each cover `looks`.
    pub(super) fn as_real<'s>(
        &'s self,
        role: &str,
        times: f64,
        voids: &'s [f64],
        (reference, looks): (&Image, (usize, usize)),
        read_timer: &'s ReadTimer,
    ) -> Result<insar::Source<'s, f32>, Error> {
        let shape = reference.shape;
        let looked = (shape.0 / looks.0, shape.1 / looks.1);
        if self.source.dtype().is_complex() {
            return Err(Error::input(format!("{} is complex: give real values", self.name(role))));
        }
        let source =
            self.source.view().aligned_to(&reference.metadata, shape).or_else(|refusal| {
                let result = reference.metadata.with_pixels_of(looks.0, looks.1);
                self.source.view().aligned_to(&result, looked).map_err(|_| refusal)
            })?;
        let own = source.size();
        if ![shape, looked].contains(&own) {
            let [own, shape, looked] =
                [own, shape, looked].map(|(rows, columns)| format!("{rows} x {columns}"));
            return Err(Error::input(format!(
                "{} is {own}: give it on the grid of the reference, {shape}, or of the result, {looked}",
                self.name(role)
            )));
        }
        let cell = if own == shape { (1, 1) } else { looks };
        let own_row = move |row: usize| (row / cell.0).min(own.0 - 1);
        let own_columns: Vec<usize> =
            (0..shape.1).map(|column| (column / cell.1).min(own.1 - 1)).collect();
        let rows = Rows::<f64>::new(source, read_timer);
        let read = move |range: Range<usize>| {
            let first = own_row(range.start);
            let mut values = rows.read(first..own_row(range.end - 1) + 1)?;
            for &void in voids {
                values
                    .iter_mut()
                    .for_each(|value| *value = if *value == void { f64::NAN } else { *value });
            }
            let value = |value: f64| match (value * times) as f32 {
                value if value.abs() < LARGEST => value,
                _ => f32::NAN,
            };
            let lines = range.map(|row| &values[(own_row(row) - first) * own.1..]);
            Ok(lines
                .flat_map(|line| own_columns.iter().map(move |&column| value(line[column])))
                .collect())
        };
        Ok(insar::Source { shape, read: Box::new(read) })
    }
}

/// Whole rows of one plane, which are asked for from top to bottom.
struct Rows<'s, T> {
    source: Source<'s>,
    /// The last blocks that were decoded, since the next rows are often in them too.
    decoded: Mutex<(Range<usize>, Vec<T>)>,
    read_timer: &'s ReadTimer,
}

impl<'s, T: Value> Rows<'s, T> {
    fn new(source: Source<'s>, read_timer: &'s ReadTimer) -> Self {
        Self { source, decoded: Mutex::default(), read_timer }
    }

    fn read(&self, rows: Range<usize>) -> Result<Vec<T>, pellicle_interfero::Error> {
        let started = Instant::now();
        let values = self.through_blocks(rows);
        if !self.source.is_in_memory() {
            *self.read_timer.0.lock().unwrap_or_else(PoisonError::into_inner) += started.elapsed();
        }
        values.map_err(Error::from)
    }

    fn through_blocks(&self, rows: Range<usize>) -> Result<Vec<T>, pellicle_raster::Error> {
        let ((height, width), unit) = (self.source.size(), self.source.unit()[1]);
        let read = |rows| {
            let values = self.source.values(&Window { planes: &[0], rows, columns: 0..width })?;
            Ok(values.into_owned().into_raw_vec_and_offset().0)
        };
        if unit == 1 {
            return read(rows);
        }
        let (held, values) = &mut *self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        if rows.start < held.start || held.end < rows.end {
            (*held, *values) = Default::default();
            let blocks = rows.start / unit * unit..rows.end.next_multiple_of(unit).min(height);
            *values = read(blocks.clone())?;
            *held = blocks;
        }
        Ok(values[(rows.start - held.start) * width..(rows.end - held.start) * width].to_vec())
    }
}
