//! The overviews of a cloud-optimised file. Each is made from the one before, into a temporary file.

use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array3, ArrayViewD, s};
use num_traits::AsPrimitive;
use rayon::prelude::*;
use tiff_writer::ImageBuilder;

use crate::error::Problem;
use crate::samples::with_type;
use crate::strided::Strided;
use crate::{Dtype, Metadata, Samples, Window, layout, with_samples};

/// The samples of an overview that a thread makes at once, and their most columns.
const PIECE_SAMPLES: usize = 1 << 18;
const PIECE_COLUMNS: usize = 1024;

type Read<'a> = dyn Fn(&Window) -> Result<Samples<'static>, Problem> + Sync + 'a;

/// The image, or one of its overviews.
pub struct Level<'a> {
    pub size: (usize, usize),
    pub read: Box<Read<'a>>,
}

pub struct Pyramid {
    /// The size and the directory of each overview.
    pub levels: Vec<((usize, usize), ImageBuilder)>,
    dtype: Dtype,
    /// Labels and palette indices have no mean, and floats cannot hold that of the widest types.
    is_averaged: bool,
    nodata: Option<f64>,
    has_alpha: bool,
    is_radians: bool,
}

/// The first of the three pixels that a pixel of an overview may cover along an axis, and its share of each.
type Cover = (usize, [f64; 3]);

/// With the range of the finer level that they count from.
fn covers(range: Range<usize>, length: usize, finer: usize) -> (Vec<Cover>, Range<usize>) {
    let edge = |index: usize| (index * finer) as f64 / length as f64;
    let span = range.start * finer / length..(range.end * finer).div_ceil(length);
    let cover = |index: usize| {
        let first = index * finer / length;
        let share = |at: usize| {
            (edge(index + 1).min(at as f64 + 1.0) - edge(index).max(at as f64)).max(0.0)
        };
        (first - span.start, [0, 1, 2].map(|step| share(first + step)))
    };
    (range.clone().map(cover).collect(), span)
}

impl Pyramid {
    pub fn new(
        levels: Vec<((usize, usize), ImageBuilder)>,
        dtype: Dtype,
        metadata: &Metadata,
    ) -> Self {
        let has_mean = matches!(dtype, Dtype::F32 | Dtype::F64) || dtype.bits() <= 16;
        let (nodata, has_alpha) = (metadata.nodata(), metadata.has_alpha());
        let nodata =
            nodata.map(|value| if dtype == Dtype::F32 { f64::from(value as f32) } else { value });
        Self {
            levels,
            dtype,
            is_averaged: has_mean && metadata.values.palette.is_none(),
            nodata,
            has_alpha,
            is_radians: metadata.item("UNITTYPE", Some(0)) == Some("radian"),
        }
    }

    pub fn build(
        &self,
        full: &Level,
        bands: usize,
        folder: &Path,
    ) -> Result<Vec<Level<'static>>, Problem> {
        let (planes, dtype, mut levels) = (Vec::from_iter(0..bands), self.dtype, Vec::new());
        for &(size @ (rows, columns), _) in &self.levels {
            let (finer, file) =
                (levels.last().unwrap_or(full), Mutex::new(tempfile::tempfile_in(folder)?));
            let strided = Strided::new(0, &[bands, rows, columns], 0..3);
            let width = (PIECE_SAMPLES / bands).isqrt().clamp(1, PIECE_COLUMNS / 2) * 2;
            let height = (PIECE_SAMPLES / bands / width).max(1);
            let corners = ndarray::indices((rows.div_ceil(height), columns.div_ceil(width)));
            Vec::from_iter(corners).into_par_iter().try_for_each(|(down, across)| {
                let window = Window {
                    planes: &planes,
                    rows: down * height..rows.min((down + 1) * height),
                    columns: across * width..columns.min((across + 1) * width),
                };
                let samples = self.reduced(finer, size, &window)?;
                let file = file.lock().unwrap_or_else(PoisonError::into_inner);
                Ok::<_, Problem>(with_samples!(&samples, array => strided.write(&file, &window, layout::as_planes(array.view())))?)
            })?;
            let read = move |window: &Window| {
                let file = file.lock().unwrap_or_else(PoisonError::into_inner);
                Ok(with_type!(dtype, T => strided.read::<T>(&file, window)?.into()))
            };
            levels.push(Level { size, read: Box::new(read) });
        }
        Ok(levels)
    }

    fn reduced(
        &self,
        finer: &Level,
        size: (usize, usize),
        window: &Window,
    ) -> Result<Samples<'static>, Problem> {
        let (down, rows) = covers(window.rows.clone(), size.0, finer.size.0);
        let (across, columns) = covers(window.columns.clone(), size.1, finer.size.1);
        let samples = (finer.read)(&Window { planes: window.planes, rows, columns })?;
        // The mean of phase that wraps would be false.
        let is_wrapped = self.is_radians
            && matches!(&samples, Samples::F32(phase) if !phase.iter().any(|own| own.abs() > 3.15));
        if !self.is_averaged || is_wrapped {
            let nearest = |(first, shares): Cover| first + usize::from(shares[1] > shares[0]);
            return Ok(with_samples!(&samples, array => {
                let planes = layout::as_planes(array.view());
                Array3::from_shape_fn(window.shape(), |(band, i, j)| planes[(band, nearest(down[i]), nearest(across[j]))]).into()
            }));
        }
        Ok(match samples {
            Samples::U8(array) => self.means(array.view(), &down, &across).into(),
            Samples::I8(array) => self.means(array.view(), &down, &across).into(),
            Samples::U16(array) => self.means(array.view(), &down, &across).into(),
            Samples::I16(array) => self.means(array.view(), &down, &across).into(),
            Samples::F32(array) => self.means(array.view(), &down, &across).into(),
            Samples::F64(array) => self.means(array.view(), &down, &across).into(),
            _ => unreachable!("no other type is averaged"),
        })
    }

    /// The mean of the valid samples that each pixel covers.
    fn means<T>(&self, samples: ArrayViewD<T>, down: &[Cover], across: &[Cover]) -> Array3<T>
    where
        T: Copy + Default + Into<f64> + 'static,
        f64: AsPrimitive<T>,
    {
        let planes = layout::as_planes(samples);
        let (bands, _, columns) = planes.dim();
        let row_of = |band: usize, row: usize| {
            planes.slice(s![band, row, ..]).to_slice().expect("it is in standard layout")
        };
        let (nodata, is_float) = (self.nodata.unwrap_or(f64::NAN), self.dtype.is_float());
        let missing = if is_float { nodata } else { self.nodata.unwrap_or(0.0) };
        let mut means = Array3::default((bands, down.len(), across.len()));
        let (mut sums, mut weights) = (vec![0.0; columns + 2], vec![0.0; columns + 2]);
        for (band, mut plane) in means.outer_iter_mut().enumerate() {
            let is_masked = self.has_alpha && band + 1 < bands;
            for (&(top, shares), mut line) in down.iter().zip(plane.outer_iter_mut()) {
                sums.fill(0.0);
                weights.fill(0.0);
                for (row, share) in (top..).zip(shares).filter(|(_, share)| *share > 0.0) {
                    let samples = row_of(band, row).iter().zip(row_of(bands - 1, row));
                    for ((sum, weight), (&value, &alpha)) in
                        sums.iter_mut().zip(&mut weights).zip(samples)
                    {
                        let value: f64 = value.into();
                        let is_valid = value.is_finite()
                            & (value != nodata)
                            & (!is_masked | (alpha.into() > 0.0));
                        *sum += if is_valid { share * value } else { 0.0 };
                        *weight += if is_valid { share } else { 0.0 };
                    }
                }
                for (mean, &(left, shares)) in line.iter_mut().zip(across) {
                    let [sum, weight] = [&sums, &weights].map(|line| {
                        line[left] * shares[0]
                            + line[left + 1] * shares[1]
                            + line[left + 2] * shares[2]
                    });
                    let value = if weight > 0.0 { sum / weight } else { missing };
                    // The cast truncates.
                    *mean = if is_float { value } else { value + 0.5_f64.copysign(value) }.as_();
                }
            }
        }
        means
    }
}
