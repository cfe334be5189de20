//! Where the samples of a source come from.

use ndarray::{Array3, ArrayBase, ArrayView3, ArrayViewD, Axis, CowRepr, IxDyn, Zip, s};
use num_complex::Complex32;
use pellicle_runtime::require_memory;

use super::{Source, values};
use crate::error::Problem;
use crate::formats::Reader;
use crate::{Samples, Window, layout, with_samples};

/// `CowArray` with its element spelt out, without which its lifetime could not be shortened.
pub type Mask<'a> = ArrayBase<CowRepr<'a, bool>, IxDyn, bool>;

pub enum Store<'a> {
    File(Box<Reader>),
    Array {
        samples: Samples<'a>,
        mask: Option<Mask<'a>>,
    },
    Lent(&'a Store<'a>),
    /// One plane of another source.
    Plane(Box<Source<'a>>, usize),
    /// The real and the imaginary plane of another source.
    Quadrature(Box<Source<'a>>, [usize; 2]),
    /// Another source, with its row for each of our rows, and its column for each of our columns.
    Aligned(Box<Source<'a>>, [Vec<usize>; 2]),
}

impl Store<'_> {
    pub fn file(&self) -> Option<&Reader> {
        match self {
            Self::File(reader) => Some(reader),
            Self::Array { .. } => None,
            Self::Lent(store) => store.file(),
            Self::Plane(inner, _) | Self::Quadrature(inner, _) | Self::Aligned(inner, _) => {
                inner.store.file()
            }
        }
    }

    pub fn read(&self, window: &Window) -> Result<Samples<'_>, Problem> {
        match self {
            Self::File(reader) => {
                let len = layout::checked_len(&window.shape(), reader.dtype)?;
                require_memory(
                    len * reader.dtype.bytes()
                        + reader.scratch_bytes.min(4 * len * reader.dtype.bytes()),
                )?;
                (reader.read)(window)
            }
            Self::Array { samples, .. } => Ok(with_samples!(samples, array => {
                let part = cut(array.view(), window);
                match part {
                    Part::Lent(view) => view.into(),
                    Part::Copied(array) => array.into(),
                }
            })),
            Self::Lent(store) => store.read(window),
            Self::Plane(inner, plane) => inner.store.read(&window.of_planes(&[*plane])),
            Self::Quadrature(inner, planes) => {
                require_memory(
                    2 * size_of::<Complex32>() * window.rows.len() * window.columns.len(),
                )?;
                let parts = values::as_floats(inner.store.read(&window.of_planes(planes))?);
                let pairs =
                    Zip::from(parts.slice(s![..1, .., ..])).and(parts.slice(s![1.., .., ..]));
                Ok(pairs.map_collect(|&re, &im| Complex32::new(re, im)).into())
            }
            Self::Aligned(inner, indices) => {
                let (span, picks) = span(window, indices);
                Ok(with_samples!(inner.store.read(&span)?, array => {
                    pick(layout::as_planes(array.view()), picks).into()
                }))
            }
        }
    }

    /// A view in other planes has lost the alpha band, so that counts as its mask.
    pub fn has_mask(&self) -> bool {
        match self {
            Self::File(reader) => reader.mask.is_some(),
            Self::Array { mask, .. } => mask.is_some(),
            Self::Lent(store) => store.has_mask(),
            Self::Plane(inner, _) | Self::Quadrature(inner, _) => inner.has_mask(),
            Self::Aligned(inner, _) => inner.store.has_mask(),
        }
    }

    pub fn mask(&self, window: &Window) -> Result<Option<Array3<bool>>, Problem> {
        match self {
            Self::File(reader) => {
                let Some(read) = &reader.mask else { return Ok(None) };
                require_memory(2 * window.shape().iter().product::<usize>())?;
                read(window).map(Some)
            }
            Self::Array { mask, .. } => {
                Ok(mask.as_ref().map(|mask| match cut(mask.view(), window) {
                    Part::Lent(view) => view.as_standard_layout().into_owned(),
                    Part::Copied(array) => array,
                }))
            }
            Self::Lent(store) => store.mask(window),
            Self::Plane(inner, plane) | Self::Quadrature(inner, [plane, _]) => {
                inner.mask(&window.of_planes(&[*plane]))
            }
            Self::Aligned(inner, indices) => {
                let (span, picks) = span(window, indices);
                Ok(inner.store.mask(&span)?.map(|mask| pick(mask.view(), picks)))
            }
        }
    }
}

enum Part<'a, T> {
    Lent(ArrayView3<'a, T>),
    Copied(Array3<T>),
}

fn cut<'a, T: Copy + Default>(array: ArrayViewD<'a, T>, window: &Window) -> Part<'a, T> {
    let plane = |&index: &usize| {
        layout::plane(array.clone(), index)
            .slice_move(s![window.rows.clone(), window.columns.clone()])
    };
    if let [only] = window.planes {
        return Part::Lent(plane(only).insert_axis(Axis(0)));
    }
    let mut planes = Array3::default(window.shape());
    for (mut to, index) in planes.outer_iter_mut().zip(window.planes) {
        to.assign(&plane(index));
    }
    Part::Copied(planes)
}

/// The window of the other source that holds `window`, and the rows and columns to take from that.
fn span<'w>(
    window: &Window<'w>,
    [rows, columns]: &[Vec<usize>; 2],
) -> (Window<'w>, [Vec<usize>; 2]) {
    let along = |indices: &[usize]| {
        let (first, last) = (indices[0], indices[indices.len() - 1]);
        let start = first.min(last);
        (start..first.max(last) + 1, indices.iter().map(|index| index - start).collect())
    };
    let (rows, row_picks) = along(&rows[window.rows.clone()]);
    let (columns, column_picks) = along(&columns[window.columns.clone()]);
    (Window { planes: window.planes, rows, columns }, [row_picks, column_picks])
}

fn pick<T: Copy>(planes: ArrayView3<T>, [rows, columns]: [Vec<usize>; 2]) -> Array3<T> {
    let shape = (planes.len_of(Axis(0)), rows.len(), columns.len());
    Array3::from_shape_fn(shape, |(plane, row, column)| planes[(plane, rows[row], columns[column])])
}
