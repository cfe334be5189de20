use ndarray::ArrayD;

use crate::{Metadata, Samples};

/// An image, or a stack of images, with its metadata.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Raster<'a> {
    /// The values. The last two axes are rows and columns; any planes come before them.
    pub samples: Samples<'a>,
    /// What the values mean and where they lie.
    pub metadata: Metadata,
    /// The file's mask, if it has one, in the shape of the samples. It is true where a sample is valid. Jobs apply it,
    /// as they do nodata and alpha. It is not written to outputs.
    pub mask: Option<ArrayD<bool>>,
}

impl<'a> Raster<'a> {
    /// Wraps an array or a view, without copying it and with no metadata.
    pub fn new(samples: impl Into<Samples<'a>>) -> Self {
        Self { samples: samples.into(), metadata: Metadata::default(), mask: None }
    }

    /// Replaces the metadata.
    #[must_use]
    pub fn with_metadata(self, metadata: Metadata) -> Self {
        Self { metadata, ..self }
    }
}
