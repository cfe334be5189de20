//! An image that threads write in pieces, in any order, and that then replaces its file in one step.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ndarray::{Array3, ArrayView3, ArrayViewMut3, Axis, s};

use crate::canvas::{Plan, check_size, lay_out};
use crate::error::{Error, Problem};
use crate::formats::{self, Tiles};
use crate::{Dtype, Metadata, Raster, RawOptions, Replacement, Staged, Window, file, layout};

/// What the four bytes of a word are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixel {
    /// The bits of a `float32`.
    Float,
    /// Red, green, blue and alpha, in the order of memory. One plane of words is four of the image.
    Colour,
}

impl Pixel {
    /// The shape and the type of an image of so many planes, rows and columns of words.
    pub fn image(self, [planes, rows, columns]: [usize; 3]) -> (Vec<usize>, Dtype) {
        match self {
            Self::Colour => (vec![4, rows, columns], Dtype::U8),
            Self::Float if planes == 1 => (vec![rows, columns], Dtype::F32),
            Self::Float => (vec![planes, rows, columns], Dtype::F32),
        }
    }

    /// That image.
    pub fn raster(self, words: Array3<u32>) -> Raster<'static> {
        let (shape, _) = self.image(words.dim().into());
        if self == Self::Colour {
            let mut planes = Array3::zeros([4, shape[1], shape[2]]);
            split_colours(words.view(), planes.view_mut());
            return Raster::new(planes);
        }
        let floats = bytemuck::cast_vec::<u32, f32>(words.into_raw_vec_and_offset().0);
        Raster::new(ndarray::ArrayD::from_shape_vec(shape, floats).expect("a float a word"))
    }
}

fn split_colours(words: ArrayView3<u32>, mut planes: ArrayViewMut3<u8>) {
    for (byte, mut plane) in planes.outer_iter_mut().enumerate() {
        plane
            .zip_mut_with(&words.index_axis(Axis(0), 0), |to, word| *to = word.to_ne_bytes()[byte]);
    }
}

/// Dropping it leaves everything as it was.
pub struct Mosaic {
    path: PathBuf,
    dtype: Dtype,
    store: Mutex<Store>,
}

enum Store {
    Tiled(Replacement, File, Tiles),
    Strided(Replacement, File, Plan),
    /// A picture in any format but TIFF is encoded whole.
    Whole(Array3<u8>, Box<Metadata>),
}

impl Mosaic {
    /// Pieces start at multiples of this.
    pub const SIDE: usize = Tiles::SIDE;

    /// For so many planes, rows and columns of words. A TIFF is tiled.
    ///
    /// # Errors
    /// The format cannot hold such an image, or the file system refuses.
    pub fn create(
        path: &Path,
        pixel: Pixel,
        words: [usize; 3],
        metadata: &Metadata,
        options: &RawOptions,
    ) -> Result<Self, Error> {
        file::check_output(path)?;
        let (shape, dtype) = pixel.image(words);
        let create = || {
            check_size(&shape)?;
            Ok(if formats::is_tiff(path) {
                let (replacement, mut file) = Replacement::create(path)?;
                let tiles = Tiles::lay_out(&mut file, &shape, dtype, metadata)?;
                Store::Tiled(replacement, file, tiles)
            } else if pixel == Pixel::Float {
                let plan = formats::plan_of(path, &shape, metadata, options)?;
                let (replacement, mut file) = Replacement::create(path)?;
                lay_out(&mut file, plan.end, &plan.frame)?;
                Store::Strided(replacement, file, plan)
            } else {
                layout::checked_len(&shape, dtype)?;
                Store::Whole(Array3::zeros([4, words[1], words[2]]), metadata.clone().into())
            })
        };
        let store = create().map_err(|problem: Problem| problem.writing(path))?;
        Ok(Self { path: path.into(), dtype, store: Mutex::new(store) })
    }

    /// The rows and columns of a piece; those at the far edges are cut short.
    pub fn piece(&self) -> (usize, usize) {
        (Self::SIDE, if formats::is_tiff(&self.path) { Self::SIDE } else { 8 * Self::SIDE })
    }

    /// All planes of a piece.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn write(&self, (top, left): (usize, usize), words: ArrayView3<u32>) -> Result<(), Error> {
        let (count, rows, columns) = words.dim();
        let (rows, columns) = (top..top + rows, left..left + columns);
        let written = match &mut *self.store.lock().unwrap_or_else(PoisonError::into_inner) {
            Store::Tiled(_, file, tiles) => (words.outer_iter().enumerate())
                .try_for_each(|(plane, words)| tiles.write(file, plane, (top, left), words)),
            Store::Strided(_, file, plan) => {
                let planes = &Vec::from_iter(0..count);
                plan.samples.write(file, &Window { planes, rows, columns }, words)
            }
            Store::Whole(planes, _) => {
                split_colours(words, planes.slice_mut(s![.., rows, columns]));
                Ok(())
            }
        };
        written.map_err(|fault| Problem::from(fault).writing(&self.path))
    }

    /// Once every piece is written.
    ///
    /// # Errors
    /// Those of [`write()`](crate::write).
    pub fn stage(self) -> Result<Staged, Error> {
        let Self { path, dtype, store, .. } = self;
        let files = match store.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Store::Tiled(replacement, ..) => vec![replacement],
            Store::Strided(replacement, _, plan) => {
                let header = plan.stage_sidecar(&path).map_err(|problem| problem.writing(&path))?;
                header.into_iter().chain([replacement]).collect()
            }
            Store::Whole(planes, metadata) => {
                let picture = Raster::new(planes).with_metadata(*metadata);
                return file::stage(&path, &picture, &RawOptions::default());
            }
        };
        Ok(Staged { path, files, dtype })
    }
}
