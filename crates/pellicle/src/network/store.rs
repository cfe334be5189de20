//! Planes that are written and read back by rows: in an array, or in a file that all ranks share.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use bytemuck::{Pod, cast_slice};
use ndarray::{Array3, ArrayD, ArrayView3, s};
use pellicle_raster::{Header, Sink, Source, Window};
use pellicle_runtime::{require_memory, zeroed};
use pellicle_unwrap::pieces::Area;
use twox_hash::XxHash3_64;

use crate::{Dtype, Error, Metadata, Raster, RawOptions, Samples, Staged};

/// The pixels that are hashed at a time.
const HASHED_PIXELS: usize = 1 << 16;

/// `f32` or `u32`.
pub trait Element: Pod + Send + Sync {
    const DTYPE: Dtype;

    fn samples(array: ArrayD<Self>) -> Samples<'static>;
    fn view(array: ArrayView3<'_, Self>) -> Samples<'_>;
}

macro_rules! element {
    ($type:ty, $dtype:ident) => {
        impl Element for $type {
            const DTYPE: Dtype = Dtype::$dtype;

            fn samples(array: ArrayD<Self>) -> Samples<'static> {
                array.into()
            }

            fn view(array: ArrayView3<'_, Self>) -> Samples<'_> {
                array.into()
            }
        }
    };
}
element!(f32, F32);
element!(u32, U32);

pub struct Store<T> {
    shape: Vec<usize>,
    size: (usize, usize),
    place: Place<T>,
}

enum Place<T> {
    Memory(RwLock<Array3<T>>, Box<Metadata>),
    Draft(Box<Sink>, PathBuf),
}

impl<T: Element> Store<T> {
    /// With `paths`, it is built in the second, which must have an extension that is written by windows, and may
    /// later replace the first.
    pub fn new(
        shape: &[usize],
        metadata: &Metadata,
        paths: Option<[&Path; 2]>,
        raw: &RawOptions,
    ) -> Result<Self, Error> {
        let (&[rows, columns], len) =
            (shape.last_chunk().expect("it is an image"), shape.iter().product());
        let place = if let Some([path, draft]) = paths {
            let header = Header { shape, dtype: T::DTYPE, metadata, tiled: false };
            Place::Draft(Sink::in_draft(path, draft, header, raw)?.into(), draft.into())
        } else {
            require_memory(len * size_of::<T>())?;
            let array =
                Array3::from_shape_vec((len / (rows * columns), rows, columns), zeroed(len));
            Place::Memory(array.expect("as many").into(), metadata.clone().into())
        };
        Ok(Self { shape: shape.into(), size: (rows, columns), place })
    }

    /// Takes its room on the disk, and keeps any samples that are there.
    pub fn prepare(&self) -> Result<(), Error> {
        let Place::Draft(sink, _) = &self.place else { return Ok(()) };
        Ok(sink.prepare()?)
    }

    pub fn write(&self, plane: usize, [rows, columns]: &Area, values: &[T]) -> Result<(), Error> {
        let values = ArrayView3::from_shape((1, rows.len(), columns.len()), values)
            .expect("as many as the area");
        match &self.place {
            Place::Memory(array, _) => {
                let mut array = array.write().unwrap_or_else(PoisonError::into_inner);
                array.slice_mut(s![plane..=plane, rows.clone(), columns.clone()]).assign(&values);
            }
            Place::Draft(sink, _) => {
                let window =
                    Window { planes: &[plane], rows: rows.clone(), columns: columns.clone() };
                sink.write(&window, &T::view(values))?;
            }
        }
        Ok(())
    }

    pub fn write_rows(&self, plane: usize, rows: &Range<usize>, values: &[T]) -> Result<(), Error> {
        self.write(plane, &[rows.clone(), 0..self.size.1], values)
    }

    pub fn read(&self, plane: usize, rows: &Range<usize>) -> Result<Vec<T>, Error> {
        let array = match &self.place {
            Place::Memory(array, _) => array
                .read()
                .unwrap_or_else(PoisonError::into_inner)
                .slice(s![plane..=plane, rows.clone(), ..])
                .to_owned(),
            Place::Draft(sink, _) => sink.read_back(&Window {
                planes: &[plane],
                rows: rows.clone(),
                columns: 0..self.size.1,
            })?,
        };
        Ok(array.into_raw_vec_and_offset().0)
    }

    /// One plane, as the input of another job.
    pub fn source(&self, plane: usize) -> Result<Source<'static>, Error> {
        Ok(match &self.place {
            Place::Memory(..) => {
                let array = ArrayD::from_shape_vec(
                    &[self.size.0, self.size.1][..],
                    self.read(plane, &(0..self.size.0))?,
                );
                Source::new(Raster::new(T::samples(array.expect("one plane"))))?
            }
            Place::Draft(_, draft) => Source::open(draft, &RawOptions::default())?.plane(plane),
        })
    }

    pub fn hash(
        &self,
        plane: usize,
        rows: &Range<usize>,
        hasher: &mut XxHash3_64,
    ) -> Result<(), Error> {
        let step = HASHED_PIXELS.div_ceil(self.size.1);
        for top in rows.clone().step_by(step) {
            std::hash::Hasher::write(
                hasher,
                cast_slice(&self.read(plane, &(top..rows.end.min(top + step)))?),
            );
        }
        Ok(())
    }

    pub fn stage(self) -> Result<Staged, Error> {
        let Place::Draft(sink, _) = self.place else { unreachable!("it is for a file") };
        Ok(sink.stage()?)
    }

    pub fn into_raster(self) -> Raster<'static> {
        let Place::Memory(array, metadata) = self.place else { unreachable!("it is in memory") };
        let array = array.into_inner().unwrap_or_else(PoisonError::into_inner);
        Raster::new(T::samples(array.into_shape_with_order(self.shape).expect("as many")))
            .with_metadata(*metadata)
    }
}
