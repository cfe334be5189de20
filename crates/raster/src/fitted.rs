//! A result that is written a window at a time, with the conversions that [`stage`](crate::stage) makes.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::format::Format;
use crate::formats::{self, Header, raw};
use crate::{Metadata, Raster, RawOptions, Samples, Sink, Staged, Window, layout};

/// A [`Sink`] that takes the job's own type and planes, whatever the format holds.
pub struct FittedSink {
    sink: Sink,
    path: PathBuf,
    metadata: Metadata,
    options: RawOptions,
}

impl FittedSink {
    /// Whether the format of `path` is written by windows. The others are encoded from memory.
    pub fn suits(path: &Path) -> bool {
        formats::encoder(path).is_none()
    }

    /// # Errors
    /// Those of [`Sink::create`].
    pub fn create(path: &Path, header: Header, options: &RawOptions) -> Result<Self, Error> {
        let (leading, size) = header.shape.split_at(header.shape.len() - 2);
        let pixel = Samples::from(ndarray::ArrayD::<u8>::zeros([leading, &[1, 1]].concat()));
        let pixel =
            Raster::new(pixel.convert(header.dtype)?).with_metadata(header.metadata.clone());
        let fitted = fit(path, &pixel, options)?;
        let shape = [&fitted.shape()[..fitted.shape().len() - 2], size].concat();
        let sink =
            Sink::create(path, Header { shape: &shape, dtype: fitted.dtype(), ..header }, options)?;
        Ok(Self { sink, path: path.into(), metadata: pixel.metadata.clone(), options: *options })
    }

    /// Writes an area of one plane, or of several from that one on.
    ///
    /// # Errors
    /// The format cannot hold a value, or the file system refuses.
    pub fn write(
        &self,
        plane: usize,
        [rows, columns]: [Range<usize>; 2],
        samples: Samples,
    ) -> Result<(), Error> {
        let raster = Raster::new(samples).with_metadata(self.metadata.clone());
        let fitted = fit(&self.path, &raster, &self.options)?;
        let planes = Vec::from_iter(plane..plane + layout::planes(fitted.shape()));
        self.sink.write(&Window { planes: &planes, rows, columns }, &fitted)
    }

    /// # Errors
    /// Those of [`Sink::stage`].
    pub fn stage(self) -> Result<Staged, Error> {
        self.sink.stage()
    }
}

/// The samples as the format of `path` holds them.
pub(crate) fn fit<'a>(
    path: &Path,
    raster: &'a Raster,
    options: &RawOptions,
) -> Result<Samples<'a>, Error> {
    match Format::of(path) {
        Format::Raw => raw::fit(path, raster, options).map_err(|problem| problem.writing(path)),
        _ => Ok(raster.samples.view()),
    }
}
