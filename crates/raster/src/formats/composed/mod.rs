//! An image whose bands are put together from other files: by a VRT, or from a list.

mod list;
mod vrt;

use std::ops::Range;
use std::sync::Arc;

pub use list::open_list;
use ndarray::{Array2, ArrayD, Axis};
pub use vrt::{band_files, open_vrt, source_files};

use super::Reader;
use crate::error::Problem;
use crate::{Dtype, Metadata, Samples, Source, Window, layout, with_samples};

/// A plane of a file, and where it goes.
struct Placed {
    source: Arc<Source<'static>>,
    plane: usize,
    /// Down and across: the start and the length of what is taken, and of where it is put.
    from: [[f64; 2]; 2],
    to: [[f64; 2]; 2],
    /// Samples of this value leave what lies under them.
    transparent: Option<f64>,
}

struct Band {
    /// Later ones lie on top.
    sources: Vec<Placed>,
    /// What lies where none does.
    fill: f64,
}

impl Placed {
    /// Each index of `range` that it covers any part of, as in GDAL, with the index of the file that is nearest.
    fn nearest(&self, axis: usize, range: Range<usize>) -> Vec<(usize, usize)> {
        let ([start, length], [its_start, its_length]) = (self.to[axis], self.from[axis]);
        let size = <[usize; 2]>::from(self.source.size())[axis] as f64;
        let place = |index: usize| {
            let (within, scale) = (index as f64 + 0.5 - start, its_length / length);
            let place = its_start + within.clamp(1e-6, length - 1e-6) * scale + 1e-9;
            let overlaps = within > -0.499 && within < length + 0.499;
            (overlaps && (0.0..size).contains(&place))
                .then_some((index - range.start, place as usize))
        };
        range.clone().filter_map(place).collect()
    }
}

impl Band {
    fn read(&self, window: &Window, dtype: Dtype) -> Result<Samples<'static>, Problem> {
        let shape = (window.rows.len(), window.columns.len());
        let mut values = None;
        for placed in &self.sources {
            let (rows, columns) =
                (placed.nearest(0, window.rows.clone()), placed.nearest(1, window.columns.clone()));
            let span = |taken: &[(usize, usize)]| Some(taken.first()?.1..taken.last()?.1 + 1);
            let Some((down, across)) = span(&rows).zip(span(&columns)) else { continue };
            let own =
                Window { planes: &[placed.plane], rows: down.clone(), columns: across.clone() };
            let samples = placed.source.stored(&own).map_err(Problem::InSource)?;
            let is_whole = [(rows.len(), columns.len()), (down.len(), across.len())] == [shape; 2];
            let is_opaque =
                placed.transparent.is_none_or(|value| value.total_cmp(&self.fill).is_eq());
            if self.sources.len() == 1 && is_whole && is_opaque {
                return samples.convert(dtype).map_err(Problem::InSource);
            }
            let own = samples
                .convert(Dtype::F64)
                .and_then(ArrayD::<f64>::try_from)
                .map_err(Problem::InSource)?;
            let own = layout::as_planes(own.view()).index_axis_move(Axis(0), 0);
            let values = values.get_or_insert_with(|| Array2::from_elem(shape, self.fill));
            for &(row, its_row) in &rows {
                let (mut line, its_line) = (values.row_mut(row), own.row(its_row - down.start));
                for &(column, its_column) in &columns {
                    let value = its_line[its_column - across.start];
                    if placed
                        .transparent
                        .is_none_or(|own| own != value && !(own.is_nan() && value.is_nan()))
                    {
                        line[column] = value;
                    }
                }
            }
        }
        let values = values.unwrap_or_else(|| Array2::from_elem(shape, self.fill));
        Samples::from(values.insert_axis(Axis(0))).convert(dtype).map_err(Problem::InSource)
    }
}

/// A type that holds the values of all these.
fn common_type(dtypes: &[Dtype]) -> Dtype {
    match dtypes {
        _ if dtypes.iter().all(|&own| own == dtypes[0]) => dtypes[0],
        _ if dtypes.iter().all(|own| matches!(own, Dtype::U8 | Dtype::U16)) => Dtype::U16,
        _ if dtypes.iter().all(|own| own.bits() <= 16 || *own == Dtype::F32) => Dtype::F32,
        _ => Dtype::F64,
    }
}

fn reader(
    bands: Vec<Band>,
    (rows, columns): (usize, usize),
    dtype: Dtype,
    metadata: Metadata,
) -> Reader {
    let sources = || bands.iter().flat_map(|band| &band.sources);
    let unit = |axis: usize| {
        let of_source = |own: &Placed| {
            (own.source.unit()[1 + axis] as f64 * own.to[axis][1] / own.from[axis][1]) as usize
        };
        sources().map(of_source).max().unwrap_or(1).clamp(1, [rows.min(2048), columns][axis])
    };
    Reader {
        shape: Some(bands.len())
            .filter(|&count| count > 1)
            .into_iter()
            .chain([rows, columns])
            .collect(),
        dtype,
        metadata,
        unit: [1, unit(0), unit(1)],
        scratch_bytes: sources().map(|own| own.source.scratch_bytes()).max().unwrap_or(0),
        read: Box::new(move |window| {
            let mut planes = window.planes.iter().map(|&plane| bands[plane].read(window, dtype));
            Ok(with_samples!(planes.next().expect("a window has a plane")?, first => {
                let mut all = first.into_owned();
                for plane in planes {
                    let plane = ArrayD::try_from(plane?).map_err(Problem::InSource)?;
                    all.append(Axis(0), plane.view()).expect("they have one shape");
                }
                all.into()
            }))
        }),
        mask: None,
        reduced: None,
    }
}
