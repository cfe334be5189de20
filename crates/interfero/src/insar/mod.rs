//! An interferogram from two single-look complex images, a block of rows at a time.
//!
//! The steps are [`coregister()`], [`estimate_ramp`], [`Pair::interferogram`] and [`goldstein()`].
//! Axis 0 is azimuth and axis 1 range. A sample of 0 is missing.

mod agreement;
mod carrier;
mod coregister;
mod cpu;
mod goldstein;
mod noise;
mod pair;
mod peak;
mod ramp;
mod reference;
mod sinc;
mod speckle;
mod statistics;
mod warp;

use std::ops::Range;

pub use coregister::{Quality, Registration, coregister};
pub use goldstein::goldstein;
pub use noise::{Noise, NoiseInputs};
use num_complex::Complex32;
pub use pair::{Interferogram, Pair};
use pellicle_runtime::Isa;
pub use ramp::estimate_ramp;
pub use speckle::Speckle;
pub use warp::Warp;

use crate::{Error, Shape};

/// The approximate number of pixels of one image that are in memory at once.
const BLOCK_PIXELS: usize = 1 << 21;

/// The backend that runs the computation.
#[derive(Clone, Copy)]
pub enum Backend {
    /// The formulas, in `f64`.
    Reference,
    /// rayon's current pool and these vector instructions, in `f32`. Neither changes the result.
    Cpu(Isa),
}

/// An image that is read by rows.
pub struct Source<'a, T> {
    /// Its rows and columns.
    pub shape: Shape,
    /// Returns the samples of some rows, at least one.
    pub read: Box<ReadRows<'a, T>>,
}

type ReadRows<'a, T> = dyn Fn(Range<usize>) -> Result<Vec<T>, Error> + Sync + 'a;

/// A single-look complex image, whose samples are all finite.
pub type Slc<'a> = Source<'a, Complex32>;

impl<T> Source<'_, T> {
    /// Reads those of `rows` that are inside the image.
    fn block(&self, rows: Range<isize>) -> Result<Block<T>, Error> {
        let [first, end] =
            [rows.start, rows.end].map(|row| row.clamp(0, self.shape.0 as isize) as usize);
        let samples = if first < end { (self.read)(first..end)? } else { Vec::new() };
        Ok(Block { first, columns: self.shape.1, samples })
    }

    /// Splits `rows` into blocks of about so many `pixels`. All but the last are a multiple of `unit` long.
    fn spans(&self, rows: Range<usize>, unit: usize, pixels: usize) -> Vec<Range<usize>> {
        let step = pixels.div_ceil(self.shape.1).next_multiple_of(unit);
        rows.clone().step_by(step).map(|first| first..rows.end.min(first + step)).collect()
    }
}

/// Some whole rows of an image.
struct Block<T> {
    first: usize,
    columns: usize,
    samples: Vec<T>,
}

impl<T> Block<T> {
    #[inline(always)]
    fn row(&self, row: isize) -> Option<&[T]> {
        let start = usize::try_from(row - self.first as isize).ok()? * self.columns;
        self.samples.get(start..start + self.columns)
    }
}

impl Block<Complex32> {
    /// The sample at a position, or 0 outside the block.
    #[inline(always)]
    fn at(&self, row: isize, column: isize) -> Complex32 {
        self.row(row).and_then(|row| row.get(column as usize)).copied().unwrap_or_default()
    }
}

fn signed(rows: &Range<usize>) -> Range<isize> {
    rows.start as isize..rows.end as isize
}
