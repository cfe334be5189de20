//! The overviews of a cloud-optimised file. Each is made from the one before, into a temporary file.

use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array3, ArrayD, ArrayView2, Axis, Zip};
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

/// The sums of `values` over what each pixel covers.
fn summed(
    values: ArrayView2<f64>,
    down: &[Cover],
    across: &[Cover],
    mut put: impl FnMut(usize, usize, f64),
) {
    let mut line = vec![0.0; values.ncols() + 2];
    for (row, &(top, shares)) in down.iter().enumerate() {
        line.fill(0.0);
        for (at, share) in (top..).zip(shares).filter(|(_, share)| *share > 0.0) {
            let own = values.row(at).to_slice().expect("it is in standard layout");
            line.iter_mut().zip(own).for_each(|(sum, value)| *sum += share * value);
        }
        for (column, &(left, shares)) in across.iter().enumerate() {
            put(
                row,
                column,
                line[left] * shares[0] + line[left + 1] * shares[1] + line[left + 2] * shares[2],
            );
        }
    }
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
        let values = samples
            .convert(Dtype::F64)
            .and_then(ArrayD::<f64>::try_from)
            .expect("floats hold them");
        let values = layout::as_planes(values.view());
        let (alpha, nodata) =
            (self.has_alpha.then(|| window.planes.len() - 1), self.nodata.unwrap_or(f64::NAN));
        let mut means = Array3::zeros(window.shape());
        for (band, (values_of_band, mut means)) in
            values.outer_iter().zip(means.outer_iter_mut()).enumerate()
        {
            let mut valid =
                values_of_band.mapv(|value| f64::from(value.is_finite() && value != nodata));
            if let Some(alpha) = alpha.filter(|&alpha| alpha != band) {
                valid.zip_mut_with(&values.index_axis(Axis(0), alpha), |valid, &alpha| {
                    *valid *= f64::from(alpha > 0.0)
                });
            }
            let known = Zip::from(&values_of_band)
                .and(&valid)
                .map_collect(|&value, &valid| if valid > 0.0 { value } else { 0.0 });
            summed(known.view(), &down, &across, |i, j, sum| means[(i, j)] = sum);
            let missing = if self.dtype.is_float() { nodata } else { self.nodata.unwrap_or(0.0) };
            summed(valid.view(), &down, &across, |i, j, share| {
                means[(i, j)] = if share > 0.0 { means[(i, j)] / share } else { missing };
            });
        }
        if !self.dtype.is_float() {
            means.mapv_inplace(f64::round);
        }
        Samples::from(means).convert(self.dtype).map_err(Problem::damaged)
    }
}
