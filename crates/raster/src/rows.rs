//! An image that is read a few rows at a time, and so may be larger than memory.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ndarray::{Axis, Slice};

use crate::error::{Error, Problem};
use crate::{Dtype, Metadata, RawOptions, Samples, file, formats, layout, with_samples};

/// What a format gives to read one plane by rows.
pub(crate) struct Windows {
    pub shape: (usize, usize),
    pub dtype: Dtype,
    pub metadata: Metadata,
    /// A window starts at a multiple of this, and ends at one or with the image.
    pub unit: usize,
    pub read: Box<ReadWindow>,
}

type ReadWindow = dyn Fn(Range<usize>) -> Result<Samples<'static>, Problem> + Send;

/// An open file of one plane.
pub struct Rows {
    path: PathBuf,
    windows: Windows,
    /// The last window of a file in blocks, since the next rows are often in it too.
    decoded: Option<(Range<usize>, Samples<'static>)>,
}

impl Rows {
    /// `None` if the file can only be [read whole](crate::read_with): it has several planes, or is
    /// not `.npy`, TIFF or raw.
    ///
    /// # Errors
    /// The file is missing, damaged, or of a kind that is not supported.
    pub fn open(path: &Path, options: &RawOptions) -> Result<Option<Self>, Error> {
        let open = || {
            file::check_input(path)?;
            let Some(windows) = formats::windows_of(path, options)? else { return Ok(None) };
            let (rows, columns) = windows.shape;
            layout::checked_len(&[rows.min(windows.unit), columns], windows.dtype)?;
            Ok(Some(Self { path: path.into(), windows, decoded: None }))
        };
        open().map_err(|problem: Problem| problem.reading(path))
    }

    /// The rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.windows.shape
    }

    /// The type of the samples.
    pub fn dtype(&self) -> Dtype {
        self.windows.dtype
    }

    /// What the file says of them.
    pub fn metadata(&self) -> &Metadata {
        &self.windows.metadata
    }

    /// Some rows of the image, at least one, in standard layout.
    ///
    /// # Errors
    /// The file is damaged there, or they are over 4 GiB.
    pub fn read(&mut self, rows: Range<usize>) -> Result<Samples<'static>, Error> {
        self.window(rows).map_err(|problem| problem.reading(&self.path))
    }

    fn window(&mut self, rows: Range<usize>) -> Result<Samples<'static>, Problem> {
        let Windows { shape, dtype, unit, ref read, .. } = self.windows;
        let whole = rows.start / unit * unit..rows.end.next_multiple_of(unit).min(shape.0);
        layout::checked_len(&[whole.len(), shape.1], dtype)?;
        if unit == 1 {
            return read(rows);
        }
        let kept = self
            .decoded
            .take()
            .filter(|(kept, _)| kept.start <= rows.start && rows.end <= kept.end);
        let (kept, samples) = self.decoded.insert(match kept {
            Some(kept) => kept,
            None => (whole.clone(), read(whole)?),
        });
        let wanted = Slice::from(rows.start - kept.start..rows.end - kept.start);
        Ok(with_samples!(samples, array => array.slice_axis(Axis(0), wanted).to_owned().into()))
    }
}
