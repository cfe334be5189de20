//! Where the radians and the labels go, an area at a time.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ndarray::{Array2, Array3, ArrayD, ArrayView2, Axis, CowArray, IxDyn, s};
use pellicle_raster::{FittedSink, Header, check_fits, plane};
use pellicle_runtime::{require_memory, zeroed};
use pellicle_unwrap::pieces::Area;

use super::Layer;
use crate::{Dtype, Error, Metadata, Raster, RawOptions, Samples, Staged, stage};

pub struct Results<'a> {
    pub radians: Output<'a>,
    pub labels: Option<Output<'a>>,
    /// Whether the radians come after a band of the input's amplitude, as SNAPHU writes them.
    pub has_amplitude: bool,
    pub thumbnail: Option<Thumbnail>,
}

impl<'a> Results<'a> {
    /// Only radians and labels.
    pub fn new(radians: Output<'a>, labels: Output<'a>) -> Self {
        Self { radians, labels: Some(labels), has_amplitude: false, thumbnail: None }
    }

    /// Takes the results for the area of `image`.
    pub fn write(
        &self,
        image: &Layer,
        index: usize,
        mut radians: Samples<'static>,
        labels: Option<Array2<u32>>,
    ) -> Result<(), Error> {
        if let Some((output, labels)) = self.labels.as_ref().zip(labels) {
            output.write(index, &image.area, labels.into())?;
        }
        let thumbnail = self.thumbnail.as_ref().filter(|_| index == 0);
        if thumbnail.is_some() || self.has_amplitude {
            let narrow = radians.view().convert(Dtype::F32)?;
            let Samples::F32(narrow) = &narrow else { unreachable!("it was converted") };
            let narrow = plane(narrow.view(), 0);
            thumbnail.inspect(|thumbnail| thumbnail.paste(&image.area, narrow));
            if self.has_amplitude {
                let bands = with_amplitude(image, narrow)?;
                radians = bands.into();
            }
        }
        self.radians.write(index, &image.area, radians)
    }
}

fn with_amplitude(image: &Layer, radians: ArrayView2<f32>) -> Result<Array3<f32>, Error> {
    let mut bands = zeroed(2 * radians.len());
    let (amplitude, phase) = bands.split_at_mut(radians.len());
    image.amplitude(amplitude)?;
    for ((amplitude, phase), &radians) in amplitude.iter_mut().zip(phase).zip(&radians) {
        // Readers of this layout take an amplitude of 0 for masked.
        (*amplitude, *phase) = (if radians.is_nan() { 0.0 } else { *amplitude }, radians);
    }
    Ok(Array3::from_shape_vec((2, radians.nrows(), radians.ncols()), bands).expect("two bands"))
}

/// One result.
pub enum Output<'a> {
    /// An array, and the file that it will be encoded into. It is allocated at the first write.
    Memory {
        shape: Vec<usize>,
        samples: Mutex<Option<Samples<'static>>>,
        file: Option<(PathBuf, Box<Metadata>)>,
    },
    File(Box<FittedSink>),
    /// Another job takes each area of a single plane.
    Passed(&'a (dyn Fn(&Area, Samples<'static>) -> Result<(), Error> + Sync)),
}

impl Output<'_> {
    pub fn in_memory(shape: &[usize]) -> Self {
        Self::Memory { shape: shape.into(), samples: None.into(), file: None }
    }

    /// Whether such a file is written by windows. One whose single band is last has no rows in that sense.
    pub fn is_streamed(path: &Path, shape: &[usize]) -> bool {
        FittedSink::suits(path) && !matches!(shape, [_, _, 1])
    }

    pub fn to_file(path: &Path, header: Header, raw: &RawOptions) -> Result<Self, Error> {
        if Self::is_streamed(path, header.shape) {
            return Ok(Self::File(FittedSink::create(path, header, raw)?.into()));
        }
        check_fits(path, header.shape, header.dtype)?;
        let file = Some((path.into(), header.metadata.clone().into()));
        Ok(Self::Memory { shape: header.shape.into(), samples: None.into(), file })
    }

    pub fn write(&self, index: usize, area: &Area, part: Samples<'static>) -> Result<(), Error> {
        let (shape, samples) = match self {
            Self::File(sink) => return Ok(sink.write(index, area.clone(), part)?),
            Self::Passed(take) => return take(area, part),
            Self::Memory { shape, samples, .. } => (shape, samples),
        };
        let whole = &mut *samples.lock().unwrap_or_else(PoisonError::into_inner);
        macro_rules! paste {
            ($($variant:ident),*) => {
                match part {
                    $(Samples::$variant(part) => {
                        let held = whole.take().map(|held| ArrayD::try_from(held).expect("of one type"));
                        *whole = Some(pasted(held, shape, (index, area), part)?.into());
                    })*
                    _ => unreachable!("results are radians or labels"),
                }
            };
        }
        paste!(F32, F64, U32);
        Ok(())
    }

    /// The array, once all of it has been written.
    pub fn into_samples(self) -> Samples<'static> {
        let Self::Memory { samples, .. } = self else { unreachable!("it is in memory") };
        samples.into_inner().unwrap_or_else(PoisonError::into_inner).expect("it has been written")
    }

    /// The file, once all of it has been written.
    pub fn stage(mut self, raw: &RawOptions) -> Result<Staged, Error> {
        let (path, metadata) = match self {
            Self::File(sink) => return Ok(sink.stage()?),
            Self::Passed(_) => unreachable!("it has no file"),
            Self::Memory { ref mut file, .. } => file.take().expect("it is for a file"),
        };
        Ok(stage(&path, &Raster::new(self.into_samples()).with_metadata(*metadata), raw)?)
    }
}

fn pasted<T: bytemuck::Zeroable + Copy>(
    whole: Option<ArrayD<T>>,
    shape: &[usize],
    (index, [rows, columns]): (usize, &Area),
    part: CowArray<T, IxDyn>,
) -> Result<ArrayD<T>, Error> {
    let len = shape.iter().product();
    let mut whole = match whole {
        Some(whole) => whole,
        None if part.len() == len => {
            return Ok(part.into_owned().into_shape_with_order(shape).expect("as many"));
        }
        None => {
            require_memory(len * size_of::<T>())?;
            ArrayD::from_shape_vec(shape, zeroed(len)).expect("as many")
        }
    };
    // A last axis of one band is no axis of columns, unless the part says so.
    let size = match *shape {
        [height, width, 1] if columns.end > 1 => (height, width),
        _ => (shape[shape.len() - 2], shape[shape.len() - 1]),
    };
    let planes = whole.view_mut().into_shape_with_order((len / (size.0 * size.1), size.0, size.1));
    let mut planes = planes.expect("standard layout");
    let mut to = planes.index_axis_mut(Axis(0), index);
    to.slice_mut(s![rows.clone(), columns.clone()]).assign(&plane(part.view(), 0));
    Ok(whole)
}

/// Every so many rows and columns of the first plane's radians.
pub struct Thumbnail {
    step: usize,
    radians: Mutex<Array2<f32>>,
}

impl Thumbnail {
    pub fn new((rows, columns): (usize, usize), max_pixels: usize) -> Self {
        let shape = |step: usize| (rows.div_ceil(step), columns.div_ceil(step));
        let step = (1..)
            .find(|&step| shape(step).0 * shape(step).1 <= max_pixels)
            .expect("one pixel fits");
        Self { step, radians: Array2::zeros(shape(step)).into() }
    }

    fn paste(&self, area: &Area, radians: ArrayView2<f32>) {
        let [rows, columns] =
            area.clone().map(|span| span.start.div_ceil(self.step)..span.end.div_ceil(self.step));
        let mut own = self.radians.lock().unwrap_or_else(PoisonError::into_inner);
        for row in rows {
            for column in columns.clone() {
                own[[row, column]] =
                    radians[[row * self.step - area[0].start, column * self.step - area[1].start]];
            }
        }
    }

    pub fn into_raster(self) -> Raster<'static> {
        Raster::new(self.radians.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
