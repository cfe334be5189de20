//! What a format gives to be written.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use bytemuck::Pod;
use ndarray::ArrayView3;

use super::tiff::Packing;
use crate::atomic::Output;
use crate::error::Problem;
use crate::strided::Strided;
use crate::tiles::Tiles;
use crate::{Dtype, Metadata, Window, layout};

/// An image that is to be written.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    /// Any planes, then rows and columns.
    pub shape: &'a [usize],
    /// The type of the samples.
    pub dtype: Dtype,
    /// As much of it is kept as the format holds.
    pub metadata: &'a Metadata,
    /// Whether a TIFF, which must then have one page, is in tiles and not in strips.
    pub tiled: bool,
}

/// Where a format puts everything.
pub struct Plan {
    pub samples: Placement,
    /// The end of the samples.
    pub end: u64,
    /// Writes what comes before and after them.
    pub frame: Box<Frame>,
    /// The path and the text of each file that goes beside it.
    pub sidecars: Vec<(PathBuf, String)>,
    /// If the file is only a step, from which a compressed one is made.
    pub packing: Option<Box<Packing>>,
}

pub type Frame = dyn Fn(&mut Output) -> Result<(), Problem> + Send + Sync;

pub enum Placement {
    Strided(Strided),
    Tiled(Tiles),
}

impl Plan {
    /// The bare samples, for a format that is encoded from them once they are all there.
    pub fn spool(Header { shape, dtype, .. }: Header) -> Result<Self, Problem> {
        let bytes = layout::checked_len(shape, dtype)? * dtype.bytes();
        pellicle_runtime::require_memory(5 * bytes)?;
        Ok(Self {
            samples: Placement::Strided(Strided::new(0, shape, 0..shape.len())),
            end: bytes as u64,
            frame: Box::new(|_| Ok(())),
            sidecars: Vec::new(),
            packing: None,
        })
    }

    /// Takes the room for the samples, so that a full disk is found before the work, and writes what
    /// lies around them. Samples that are in the file already stay.
    pub fn lay_out(&self, file: &mut File) -> Result<(), Problem> {
        reserve(file, self.end)?;
        file.set_len(self.end)?;
        let mut output = BufWriter::new(file);
        (self.frame)(&mut output)?;
        Ok(output.flush()?)
    }

    pub fn write<T: Pod>(
        &self,
        file: &File,
        window: &Window,
        values: ArrayView3<T>,
    ) -> io::Result<()> {
        match &self.samples {
            Placement::Strided(strided) => strided.write(file, window, values),
            Placement::Tiled(tiles) => tiles.write(file, window, values),
        }
    }
}

#[cfg(target_os = "linux")]
pub fn reserve(file: &File, bytes: u64) -> io::Result<()> {
    match rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), 0, bytes) {
        Err(rustix::io::Errno::OPNOTSUPP) => Ok(()),
        outcome => Ok(outcome?),
    }
}

#[cfg(not(target_os = "linux"))]
pub fn reserve(_: &File, _: u64) -> io::Result<()> {
    Ok(())
}
