//! An image, in a file or in memory, as planes of counts.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ndarray::{Array2, ArrayRefD, ArrayView2, Axis, CowArray, IxDyn, s};
use num_traits::ToPrimitive;
use pellicle_raster::num_complex::Complex32;
use pellicle_raster::{Window, with_samples};
use pellicle_runtime::turns::angle;
use pellicle_spectral::{Counts, Plane};

use crate::planes::{Stack, plane};
use crate::store::Store;
use crate::{Dtype, Error, Metadata, Raster, RawOptions, Samples};

/// Past this, `f32` no longer holds the number of each row and column.
const LONGEST_SIDE: usize = 1 << 24;
const MOST_PLANES: usize = 1 << 20;

pub(crate) struct Source<'a> {
    pub path: Option<PathBuf>,
    store: Store<'a>,
    pub shape: Vec<usize>,
    pub size: (usize, usize),
    pub dtype: Dtype,
    pub metadata: Metadata,
}

impl<'a> Source<'a> {
    pub fn open(path: &Path, raw: &RawOptions) -> Result<Self, Error> {
        Ok(Self { path: Some(path.into()), ..Self::new(Store::open(path, raw)?)? })
    }

    pub fn of(raster: Raster<'a>) -> Result<Self, Error> {
        Self::new(Store::Memory(raster.into()))
    }

    fn new(store: Store<'a>) -> Result<Self, Error> {
        let (shape, dtype, metadata) =
            (store.shape().to_vec(), store.dtype(), store.metadata().clone());
        let size = Stack::of(&shape)?.size;
        let planes =
            shape[..shape.len() - 2].iter().fold(1_usize, |all, &one| all.saturating_mul(one));
        if size.0.max(size.1) > LONGEST_SIDE || planes > MOST_PLANES {
            return Err(Error::input(format!(
                "an image of shape {shape:?} is over the limit of {LONGEST_SIDE} pixels a side and \
                 {MOST_PLANES} planes: split it"
            )));
        }
        Ok(Self { path: None, store, shape, size, dtype, metadata })
    }

    /// A complex plane counts twice: its phase, then its amplitude.
    pub fn parts(&self) -> usize {
        if self.dtype.is_complex() { 2 } else { 1 }
    }

    pub fn planes(&self) -> usize {
        self.shape[..self.shape.len() - 2].iter().product::<usize>() * self.parts()
    }

    /// The planes, rows and columns that cost as much to read as any one of them.
    pub fn unit(&self) -> [usize; 3] {
        let [planes, rows, columns] = match &self.store {
            Store::File(file) => file.unit(),
            Store::Memory(_) => [1; 3],
        };
        [planes * self.parts(), rows.min(self.size.0), columns.min(self.size.1)]
    }

    /// Counts in memory are lent, if their type and their layout allow.
    pub fn read(
        &self,
        planes: &[usize],
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<Vec<Counts<'_>>, Error> {
        if self.dtype.is_complex() {
            return self.read_complex(planes, rows, columns);
        }
        let window = Window { planes, rows, columns };
        let file = match &self.store {
            Store::File(file) => file,
            Store::Memory(raster) => {
                return Ok(planes.iter().map(|&one| lend(&raster.samples, one, &window)).collect());
            }
        };
        Ok(match file.read(&window)? {
            Samples::U8(array) => split(array).map(Counts::U8).collect(),
            Samples::U16(array) => split(array).map(Counts::U16).collect(),
            Samples::I16(array) => split(array).map(Counts::I16).collect(),
            Samples::F32(array) => split(array).map(Counts::F32).collect(),
            other => {
                let floats = with_samples!(other, array => array.map(float));
                split(floats.into()).map(Counts::F32).collect()
            }
        })
    }

    fn read_complex(
        &self,
        parts: &[usize],
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<Vec<Counts<'static>>, Error> {
        let mut planes = Vec::from_iter(parts.iter().map(|part| part / 2));
        planes.dedup();
        let window = Window { planes: &planes, rows, columns };
        let decoded;
        let (samples, numbers, window) = match &self.store {
            Store::File(file) => {
                decoded = file.read(&window)?;
                let whole = Window {
                    rows: 0..window.rows.len(),
                    columns: 0..window.columns.len(),
                    ..window
                };
                (&decoded, Vec::from_iter(0..planes.len()), whole)
            }
            Store::Memory(raster) => (&raster.samples, planes.clone(), window),
        };
        let part = |&part: &usize| {
            let index =
                numbers[planes.iter().position(|&plane| plane == part / 2).expect("it is listed")];
            let value = |z: Complex32| match part % 2 {
                _ if z == Complex32::ZERO || z.is_nan() => f32::NAN,
                0 => std::f32::consts::TAU * angle(z.re, z.im),
                _ => z.norm(),
            };
            Counts::F32(match samples {
                Samples::Complex64(array) => converted(cut(array, index, &window), |&z| value(z)),
                Samples::Complex128(array) => converted(cut(array, index, &window), |z| {
                    value(Complex32::new(z.re as f32, z.im as f32))
                }),
                _ => unreachable!("they are complex"),
            })
        };
        Ok(parts.iter().map(part).collect())
    }
}

fn float(count: &impl ToPrimitive) -> f32 {
    count.to_f32().unwrap_or(f32::NAN)
}

/// The rows and columns of `window`, of one plane.
fn cut<'a, T>(array: &'a ArrayRefD<T>, index: usize, window: &Window) -> ArrayView2<'a, T> {
    plane(array.view(), index).slice_move(s![window.rows.clone(), window.columns.clone()])
}

fn converted<T, U: Copy + Default>(
    from: ArrayView2<T>,
    convert: impl Fn(&T) -> U,
) -> Plane<'static, U> {
    let mut to = Array2::default(from.dim());
    to.zip_mut_with(&from, |to, from| *to = convert(from));
    to.into()
}

fn lend<'a>(samples: &'a Samples, index: usize, window: &Window) -> Counts<'a> {
    fn by_rows<T: Copy + Default + 'static>(view: ArrayView2<T>) -> Plane<T> {
        if view.row(0).is_standard_layout() {
            Plane::Lent(view)
        } else {
            converted(view, |&count| count)
        }
    }
    match samples {
        Samples::U8(array) => Counts::U8(by_rows(cut(array, index, window))),
        Samples::U16(array) => Counts::U16(by_rows(cut(array, index, window))),
        Samples::I16(array) => Counts::I16(by_rows(cut(array, index, window))),
        Samples::F32(array) => Counts::F32(by_rows(cut(array, index, window))),
        other => {
            Counts::F32(with_samples!(other, array => converted(cut(array, index, window), float)))
        }
    }
}

/// The planes share the samples.
fn split<T: Clone + 'static>(array: CowArray<T, IxDyn>) -> impl Iterator<Item = Plane<'static, T>> {
    let planes =
        array.into_owned().into_dimensionality::<ndarray::Ix3>().expect("a window").into_shared();
    (0..planes.len_of(Axis(0)))
        .map(move |index| Plane::Shared(planes.clone().index_axis_move(Axis(0), index)))
}
