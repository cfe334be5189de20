//! An image that is taken a window at a time: from its file where the format allows, else from memory.

use std::path::Path;

use pellicle_raster::Windows;

use crate::{Dtype, Error, Metadata, Raster, RawOptions, read_with};

pub enum Store<'a> {
    File(Box<Windows>),
    Memory(Box<Raster<'a>>),
}

impl Store<'_> {
    pub fn open(path: &Path, raw: &RawOptions) -> Result<Self, Error> {
        Ok(match Windows::open(path, raw)? {
            Some(file) => Self::File(file.into()),
            None => Self::Memory(read_with(path, raw)?.into()),
        })
    }

    pub fn shape(&self) -> &[usize] {
        match self {
            Self::File(file) => file.shape(),
            Self::Memory(raster) => raster.samples.shape(),
        }
    }

    pub fn dtype(&self) -> Dtype {
        match self {
            Self::File(file) => file.dtype(),
            Self::Memory(raster) => raster.samples.dtype(),
        }
    }

    pub fn metadata(&self) -> &Metadata {
        match self {
            Self::File(file) => file.metadata(),
            Self::Memory(raster) => &raster.metadata,
        }
    }
}
