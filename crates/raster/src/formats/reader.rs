//! What a format gives to be read.

use ndarray::Array3;

use crate::error::Problem;
use crate::{Dtype, Metadata, Raster, Samples, Window};

pub enum Opened {
    /// The format is read by windows.
    Windows(Reader),
    /// The format can only be decoded whole.
    Whole(Raster<'static>),
}

pub struct Reader {
    pub shape: Vec<usize>,
    pub dtype: Dtype,
    pub metadata: Metadata,
    /// The planes, rows and columns that are decoded together.
    pub unit: [usize; 3],
    /// What a read takes beside its result.
    pub scratch_bytes: usize,
    /// Gives (planes, rows, columns) as stored, in standard layout.
    pub read: Box<ReadWindow<Samples<'static>>>,
    /// If the file has a mask: true for each valid sample, in the same shape.
    pub mask: Option<Box<ReadWindow<Array3<bool>>>>,
    pub reduced: Option<Box<Reduce>>,
}

/// Gives the file's own copy that is so many times smaller each way, if it has one.
pub type Reduce = dyn Fn(usize) -> Option<Reader> + Send + Sync;

pub type ReadWindow<T> = dyn Fn(&Window) -> Result<T, Problem> + Send + Sync;
