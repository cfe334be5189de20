//! An image that is read a window at a time, and so may be larger than memory.

use std::path::{Path, PathBuf};

use crate::error::{Error, Problem};
use crate::strided::Window;
use crate::{Dtype, Metadata, RawOptions, Samples, file, formats, layout};

/// What a format gives to be read by windows.
pub(crate) struct Source {
    pub shape: Vec<usize>,
    pub dtype: Dtype,
    pub metadata: Metadata,
    pub unit: [usize; 3],
    /// What a read takes beside its result.
    pub scratch_bytes: usize,
    /// Gives (planes, rows, columns).
    pub read: Box<ReadWindow>,
}

type ReadWindow = dyn Fn(&Window) -> Result<Samples<'static>, Problem> + Send + Sync;

/// An open file of any number of planes.
pub struct Windows {
    path: PathBuf,
    source: Source,
}

impl Windows {
    /// `None` if the file can only be [read whole](crate::read_with): it is not `.npy`, TIFF or raw,
    /// or is a `.npy` of `bool` or `float16`.
    ///
    /// # Errors
    /// The file is missing, damaged, or of a kind that is not supported.
    pub fn open(path: &Path, options: &RawOptions) -> Result<Option<Self>, Error> {
        let open = || {
            file::check_input(path)?;
            let Some(source) = formats::windows_of(path, options)? else { return Ok(None) };
            layout::check_is_image(&source.shape)?;
            Ok(Some(Self { path: path.into(), source }))
        };
        open().map_err(|problem: Problem| problem.reading(path))
    }

    /// As if it were read whole.
    pub fn shape(&self) -> &[usize] {
        &self.source.shape
    }

    /// The type of the samples.
    pub fn dtype(&self) -> Dtype {
        self.source.dtype
    }

    /// What the file says of them.
    pub fn metadata(&self) -> &Metadata {
        &self.source.metadata
    }

    /// The planes, rows and columns that are decoded together.
    pub fn unit(&self) -> [usize; 3] {
        self.source.unit
    }

    /// The memory that reading takes, beside the window.
    pub fn scratch_bytes(&self) -> usize {
        self.source.scratch_bytes
    }

    /// As (planes, rows, columns), in standard layout.
    ///
    /// # Errors
    /// The file is damaged there, or the window is over 4 GiB.
    pub fn read(&self, window: &Window) -> Result<Samples<'static>, Error> {
        let read = layout::checked_len(&window.shape(), self.dtype())
            .and_then(|_| (self.source.read)(window));
        read.map_err(|problem| problem.reading(&self.path))
    }
}
