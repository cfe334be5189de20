//! A source as planes of counts, in the types that the fast paths take.

use std::ops::Range;
use std::path::PathBuf;

use ndarray::{ArrayRefD, Axis, CowArray, Ix3, IxDyn, s};
use pellicle_raster::num_complex::Complex32;
use pellicle_raster::{Dtype, Metadata, Samples, Source, Window, plane};
use pellicle_runtime::Error;
use pellicle_runtime::turns::angle;
use pellicle_spectral::{Counts, Plane};

/// Past this, `f32` no longer holds the number of each row and column.
const MAX_SIDE: usize = 1 << 24;
const MAX_PLANES: usize = 1 << 20;

/// One file or array of a scene.
pub struct Image<'a> {
    /// Its file, if it has one.
    pub path: Option<PathBuf>,
    source: Source<'a>,
    /// Whether counts are the stored samples, with at most one value that is [`Self::fill`].
    is_stored: bool,
    /// The length of every axis.
    pub shape: Vec<usize>,
    /// Its rows and columns.
    pub size: (usize, usize),
    /// The type in which its samples are stored.
    pub dtype: Dtype,
    /// What its file says of it.
    pub metadata: Metadata,
}

impl<'a> Image<'a> {
    /// `nodata` replaces the file's.
    pub(crate) fn new(source: Source<'a>, nodata: Option<f64>) -> Result<Self, Error> {
        let (shape, size, dtype) = (source.shape().to_vec(), source.size(), source.dtype());
        if size.0.max(size.1) > MAX_SIDE || source.planes() > MAX_PLANES {
            return Err(Error::input(format!(
                "an image of shape {shape:?} is over the limit of {MAX_SIDE} pixels a side and \
                 {MAX_PLANES} planes: split it"
            )));
        }
        // A band's calibration has the scale folded in.
        let mut source = source.unscaled();
        if nodata.is_some() {
            source = source.without_file_nodata().with_nodata(nodata);
        }
        let is_stored = match dtype {
            Dtype::U8 | Dtype::U16 | Dtype::I16 => !source.has_mask(),
            Dtype::F32 => source.is_plain(),
            _ => false,
        };
        let (path, metadata) = (source.path().map(Into::into), source.metadata().clone());
        Ok(Self { path, source, is_stored, shape, size, dtype, metadata })
    }

    pub(crate) fn check_real_bands(&self) -> Result<(), Error> {
        let Self { shape, dtype, .. } = self;
        if dtype.is_complex() || shape.len() > 3 {
            return Err(Error::input(format!(
                "{dtype} samples of shape {shape:?} are not a scene: give real bands, rows and columns"
            )));
        }
        Ok(())
    }

    /// The file's own overview that is smaller by `factor`, a power of two, if it has one.
    pub fn reduced(&self, factor: usize) -> Option<Image<'static>> {
        Image::new(self.source.reduced(factor)?, None).ok()
    }

    /// The count that stands for a missing sample of a plane, beside NaN.
    pub fn fill(&self, plane: usize) -> Option<f64> {
        self.source.nodata(plane).filter(|_| self.is_stored)
    }

    /// A complex plane counts twice: its phase, then its amplitude.
    pub fn parts(&self) -> usize {
        if self.dtype.is_complex() { 2 } else { 1 }
    }

    /// The number of its planes, with two for a complex one.
    pub fn planes(&self) -> usize {
        self.source.planes() * self.parts()
    }

    /// The planes, rows and columns that cost as much to read as any one of them.
    pub fn unit(&self) -> [usize; 3] {
        let [planes, rows, columns] = self.source.unit();
        [planes * self.parts(), rows, columns]
    }

    /// Counts in memory are lent, if their type and their layout allow.
    pub fn read(
        &self,
        planes: &[usize],
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<Vec<Counts<'_>>, Error> {
        let window = Window { planes, rows, columns };
        if self.dtype.is_complex() {
            return self.read_complex(&window);
        }
        if !self.is_stored {
            return Ok(split(self.source.values(&window)?.into_dyn()).map(Counts::F32).collect());
        }
        if let Some(samples) = self.source.array() {
            return Ok(planes.iter().map(|&plane| lend(samples, plane, &window)).collect());
        }
        Ok(match self.source.stored(&window)? {
            Samples::U8(array) => split(array).map(Counts::U8).collect(),
            Samples::U16(array) => split(array).map(Counts::U16).collect(),
            Samples::I16(array) => split(array).map(Counts::I16).collect(),
            Samples::F32(array) => split(array).map(Counts::F32).collect(),
            _ => unreachable!("other types are read as values"),
        })
    }

    fn read_complex(&self, parts: &Window) -> Result<Vec<Counts<'static>>, Error> {
        let mut planes: Vec<usize> = parts.planes.iter().map(|part| part / 2).collect();
        planes.dedup();
        let values = self.source.values::<Complex32>(&parts.of_planes(&planes))?;
        let part = |&part: &usize| {
            let index = planes.iter().position(|&plane| plane == part / 2).expect("it is listed");
            let value = |z: Complex32| match part % 2 {
                _ if z == Complex32::ZERO || z.is_nan() => f32::NAN,
                0 => std::f32::consts::TAU * angle(z.re, z.im),
                _ => z.norm(),
            };
            Counts::F32(values.index_axis(Axis(0), index).mapv(value).into())
        };
        Ok(parts.planes.iter().map(part).collect())
    }
}

/// The planes of a window, which share its samples.
fn split<T: Clone + 'static>(
    window: CowArray<T, IxDyn>,
) -> impl Iterator<Item = Plane<'static, T>> {
    let planes = window.into_owned().into_dimensionality::<Ix3>().expect("a window").into_shared();
    (0..planes.len_of(Axis(0)))
        .map(move |index| Plane::Shared(planes.clone().index_axis_move(Axis(0), index)))
}

/// A plane of the caller's array, which is copied only if its rows are not contiguous.
fn lend<'a>(samples: &'a Samples, index: usize, window: &Window) -> Counts<'a> {
    fn cut<'a, T: Copy + 'static>(
        array: &'a ArrayRefD<T>,
        index: usize,
        window: &Window,
    ) -> Plane<'a, T> {
        let view =
            plane(array.view(), index).slice_move(s![window.rows.clone(), window.columns.clone()]);
        if view.row(0).is_standard_layout() {
            Plane::Borrowed(view)
        } else {
            view.as_standard_layout().into_owned().into()
        }
    }
    match samples {
        Samples::U8(array) => Counts::U8(cut(array, index, window)),
        Samples::U16(array) => Counts::U16(cut(array, index, window)),
        Samples::I16(array) => Counts::I16(cut(array, index, window)),
        Samples::F32(array) => Counts::F32(cut(array, index, window)),
        _ => unreachable!("other types are read as values"),
    }
}
