//! The one reader: a file or an array that gives a window's values, and which of them are valid.
//!
//! A job asks for [`Source::values`] in its working type, and so never meets the twelve types of samples,
//! nodata, masks, alpha or scale. A job with a typed fast path asks for [`Source::stored`] where
//! [`Source::has_mask`] and the metadata allow it.
//!
//! ```
//! use pellicle_raster::{Metadata, Raster, Source, Window};
//!
//! let heights = Raster::new(ndarray::array![[12_i16, -9999]]);
//! let source = Source::new(heights.with_metadata(Metadata::default().with_nodata(-9999.0)))?;
//! let values = source.values::<f32>(&Window::whole(&[0], source.size()))?;
//! assert!(values[[0, 0, 0]] == 12.0 && values[[0, 0, 1]].is_nan());
//! # Ok::<(), pellicle_raster::Error>(())
//! ```

mod align;
mod bands;
mod nodata;
mod spool;
mod store;
mod values;

use std::io;
use std::path::{Path, PathBuf};

use ndarray::Array3;
use store::{Mask, Store};
pub use values::Value;

use crate::error::{Error, Problem};
use crate::format::split_band;
use crate::formats::{self, Opened, Reader};
use crate::metadata::Alpha;
use crate::{Dtype, Member, Metadata, Raster, RawOptions, Samples, Window, layout, with_samples};

/// An image that is read a window at a time, and so may be larger than memory.
pub struct Source<'a> {
    path: Option<PathBuf>,
    store: Store<'a>,
    shape: Vec<usize>,
    dtype: Dtype,
    metadata: Metadata,
    /// The caller's own, beside or in place of the file's.
    nodata: Option<f64>,
    obeys_nodata: bool,
    obeys_alpha: bool,
    is_scaled: bool,
}

impl Source<'static> {
    /// Pictures are decoded now, and other files stay on the disk. `FILE:BAND` names one band of a file, by its name
    /// or by its number from 1, and `FILE:DATASET` a raster in HDF5 or netCDF.
    ///
    /// # Errors
    /// The file is missing, damaged, or of a kind that is not supported.
    pub fn open(path: &Path, options: &RawOptions) -> Result<Self, Error> {
        let (file, part) = split_band(path);
        let open = || {
            check_input(file)?;
            let (opened, band) = formats::open(file, part, options)?;
            let source = match opened {
                Opened::Windows(reader) => Self::of_reader(reader),
                Opened::Whole(raster) => Self::of_array(raster.samples, None, raster.metadata),
            };
            Ok((source?, band))
        };
        let (source, band) = open().map_err(|problem: Problem| problem.reading(file))?;
        let source = Self { path: Some(file.into()), ..source };
        match band {
            Some(band) => source.band(band),
            None => Ok(source),
        }
    }

    /// A TIFF or a JPEG 2000 file of an archive, which messages call `path`.
    ///
    /// # Errors
    /// Those of [`Self::open`].
    pub fn of_member(path: &Path, member: Member) -> Result<Self, Error> {
        let source = formats::open_member(path, member).and_then(Self::of_reader);
        Ok(Self { path: Some(path.into()), ..source.map_err(|problem| problem.reading(path))? })
    }

    /// One or more files of one band each, as the bands of an image on the finest of their grids.
    ///
    /// # Errors
    /// Those of [`Self::open`], or they do not cover the same ground.
    pub fn stacked(paths: &[PathBuf], options: &RawOptions) -> Result<Self, Error> {
        Self::of_reader(formats::composed::open_list(paths, options)?)
            .map_err(Problem::without_file)
    }

    fn of_reader(reader: Reader) -> Result<Self, Problem> {
        let (shape, metadata) = (reader.shape.clone(), reader.metadata.clone());
        Self::of(reader.dtype, shape, metadata, Store::File(reader.into()))
    }
}

impl<'a> Source<'a> {
    /// # Errors
    /// The array is not an image, or its mask has another shape.
    pub fn new(raster: Raster<'a>) -> Result<Self, Error> {
        let Raster { samples, metadata, mask } = raster;
        Self::of_array(samples, mask.map(Mask::from), metadata).map_err(Problem::without_file)
    }

    /// [`new`](Self::new) for a raster that the caller keeps. No sample is copied.
    ///
    /// # Errors
    /// Those of [`new`](Self::new).
    pub fn lent(raster: &'a Raster) -> Result<Self, Error> {
        let mask = raster.mask.as_ref().map(|mask| mask.view().into());
        Self::of_array(raster.samples.view(), mask, raster.metadata.clone())
            .map_err(Problem::without_file)
    }

    fn of_array(
        samples: Samples<'a>,
        mask: Option<Mask<'a>>,
        metadata: Metadata,
    ) -> Result<Self, Problem> {
        if mask.as_ref().is_some_and(|mask| mask.shape() != samples.shape()) {
            return Err(Problem::unsupported(
                "masks of another shape than their samples",
                "give them one shape",
            ));
        }
        Self::of(samples.dtype(), samples.shape().into(), metadata, Store::Array { samples, mask })
    }

    fn of(
        dtype: Dtype,
        shape: Vec<usize>,
        metadata: Metadata,
        store: Store<'a>,
    ) -> Result<Self, Problem> {
        layout::check_is_image(&shape)?;
        layout::product(&shape).ok_or(Problem::Truncated)?;
        Ok(Self {
            path: None,
            store,
            shape,
            dtype,
            metadata,
            nodata: None,
            obeys_nodata: true,
            obeys_alpha: true,
            is_scaled: true,
        })
    }

    /// A source whose `store` shows this one in another way.
    fn derive(
        self,
        dtype: Dtype,
        shape: Vec<usize>,
        metadata: Metadata,
        store: impl FnOnce(Box<Self>) -> Store<'a>,
    ) -> Self {
        let Self { nodata, obeys_nodata, obeys_alpha, is_scaled, .. } = self;
        let path = self.path.clone();
        let store = store(Box::new(self));
        Self { path, store, shape, dtype, metadata, nodata, obeys_nodata, obeys_alpha, is_scaled }
    }

    /// The file's own overview that is smaller by `factor`, a power of two, if it has one.
    pub fn reduced(&self, factor: usize) -> Option<Source<'static>> {
        let Store::File(reader) = &self.store else { return None };
        let Source { store, shape, .. } =
            Source::of_reader(reader.reduced.as_ref()?(factor)?).ok()?;
        let Self { dtype, nodata, obeys_nodata, obeys_alpha, is_scaled, .. } = *self;
        let (path, metadata) = (self.path.clone(), self.metadata.clone());
        Some(Source {
            path,
            store,
            shape,
            dtype,
            metadata,
            nodata,
            obeys_nodata,
            obeys_alpha,
            is_scaled,
        })
    }

    /// Borrows the same source.
    pub fn view(&self) -> Source<'_> {
        Source {
            path: self.path.clone(),
            store: Store::Lent(&self.store),
            shape: self.shape.clone(),
            metadata: self.metadata.clone(),
            ..*self
        }
    }

    /// Samples that are stored as `value` are missing too.
    #[must_use]
    pub fn with_nodata(self, value: Option<f64>) -> Self {
        Self { nodata: value, ..self }
    }

    /// The file's own nodata is an ordinary value.
    #[must_use]
    pub fn without_file_nodata(self) -> Self {
        Self { obeys_nodata: false, ..self }
    }

    /// Alpha is a band like the others, and masks nothing.
    #[must_use]
    pub fn without_alpha(self) -> Self {
        Self { obeys_alpha: false, ..self }
    }

    /// The values are the stored ones, for a job that folds the scale into its own arithmetic.
    #[must_use]
    pub fn unscaled(self) -> Self {
        Self { is_scaled: false, ..self }
    }

    /// The values are the stored ones times this scale, plus this offset, whatever the file says.
    #[must_use]
    pub fn with_scaling(mut self, scaling: [f64; 2]) -> Self {
        self.metadata.set_scaling(0, scaling);
        self
    }

    /// The file, unless it is an array.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Any planes, then rows and columns.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The rows and columns.
    pub fn size(&self) -> (usize, usize) {
        layout::size(&self.shape)
    }

    /// The number of planes.
    pub fn planes(&self) -> usize {
        layout::planes(&self.shape)
    }

    /// The type of the stored samples.
    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    /// What the file says of them.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The planes, rows and columns that cost as much to read as any one of them.
    pub fn unit(&self) -> [usize; 3] {
        let [planes, rows, columns] = self.store.file().map_or([1; 3], |file| file.unit);
        [planes.min(self.planes()), rows.min(self.size().0), columns.min(self.size().1)]
    }

    /// The memory that reading takes, beside the window.
    pub fn scratch_bytes(&self) -> usize {
        self.store.file().map_or(0, |file| file.scratch_bytes)
    }

    /// Whether all its samples are held in memory.
    pub fn is_in_memory(&self) -> bool {
        self.store.file().is_none()
    }

    /// All the stored samples, if they are an array. A fast path can then borrow what it needs.
    pub fn array(&self) -> Option<&Samples<'a>> {
        match &self.store {
            Store::Array { samples, .. } => Some(samples),
            _ => None,
        }
    }

    /// The caller's nodata, or else the file's for this plane.
    pub fn nodata(&self, plane: usize) -> Option<f64> {
        self.nodata.or(self.metadata.nodata_of(self.band_of(plane)).filter(|_| self.obeys_nodata))
    }

    /// The samples as they are stored, as (planes, rows, columns). One plane of an array is lent, in the
    /// array's own layout.
    ///
    /// # Errors
    /// The file is damaged there, or the window is over 4 GiB.
    pub fn stored(&self, window: &Window) -> Result<Samples<'_>, Error> {
        self.store.read(window).map_err(|problem| self.failed(problem))
    }

    /// Whether a mask or an alpha band makes samples invalid, whatever their values.
    pub fn has_mask(&self) -> bool {
        self.store.has_mask() || self.alpha().is_some()
    }

    /// True where the mask and the alpha band leave a sample valid; `None` if there is neither.
    fn mask(&self, window: &Window) -> Result<Option<Array3<bool>>, Problem> {
        let mut mask = self.store.mask(window)?;
        let Some(alpha) = self.alpha() else { return Ok(mask) };
        let valid = mask.get_or_insert_with(|| Array3::from_elem(window.shape(), true));
        let mut read: Option<(usize, Array3<bool>)> = None;
        for (&plane, mut valid) in window.planes.iter().zip(valid.outer_iter_mut()) {
            let own = plane - self.band_of(plane) + alpha;
            if own == plane {
                continue;
            }
            if read.as_ref().is_none_or(|(held, _)| *held != own) {
                read =
                    Some((own, values::is_nonzero(&self.store.read(&window.of_planes(&[own]))?)));
            }
            let (_, opaque) = read.as_ref().expect("it has just been read");
            valid &= &opaque.index_axis(ndarray::Axis(0), 0);
        }
        Ok(mask)
    }

    /// The length of the axis before the rows.
    fn bands(&self) -> usize {
        self.shape.iter().rev().nth(2).copied().unwrap_or(1)
    }

    fn band_of(&self, plane: usize) -> usize {
        plane % self.bands()
    }

    /// The band that is opacity, if it masks the others. tifffile calls any four planes RGBA, and GDAL any
    /// four of bytes, so colour follows GDAL's rule: 8 or 16 bits, and no other mask or nodata.
    fn alpha(&self) -> Option<usize> {
        let alpha = self.metadata.bands?.alpha?;
        let is_meant = !self.metadata.is_colour()
            || matches!(self.dtype, Dtype::U8 | Dtype::U16)
                && self.metadata.nodata().is_none()
                && !self.store.has_mask();
        let masks = self.obeys_alpha && alpha != Alpha::Presumed && is_meant && self.bands() > 1;
        masks.then(|| self.bands() - 1)
    }

    /// All of it, as stored, with its mask.
    ///
    /// # Errors
    /// The file is damaged, or holds over 4 GiB of samples.
    pub fn into_raster(self) -> Result<Raster<'a>, Error> {
        if let Store::Array { samples, mask } = self.store {
            return Ok(Raster {
                samples,
                metadata: self.metadata,
                mask: mask.map(Mask::into_owned),
            });
        }
        let read = || {
            layout::checked_len(&self.shape, self.dtype)?;
            let planes: Vec<usize> = (0..self.planes()).collect();
            let whole = Window::whole(&planes, self.size());
            let samples = with_samples!(self.store.read(&whole)?, array => {
                layout::reshaped(array.into_owned(), &self.shape).into()
            });
            let mask =
                self.store.mask(&whole)?.map(|mask| layout::reshaped(mask.into_dyn(), &self.shape));
            Ok(Raster { samples, metadata: self.metadata.clone(), mask })
        };
        read().map_err(|problem| self.failed(problem))
    }

    fn failed(&self, problem: Problem) -> Error {
        match &self.path {
            Some(path) => problem.reading(path),
            None => problem.without_file(),
        }
    }
}

impl std::fmt::Debug for Source<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Source")
            .field("path", &self.path)
            .field("shape", &self.shape)
            .finish_non_exhaustive()
    }
}

pub(crate) fn check_input(path: &Path) -> Result<(), Problem> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Problem::Missing),
        Err(error) => Err(error.into()),
        Ok(file) if !file.is_file() => Err(Problem::NotAFile),
        Ok(file) if file.len() == 0 => Err(Problem::Empty),
        Ok(_) => Ok(()),
    }
}
