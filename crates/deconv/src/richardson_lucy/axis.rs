//! The layout of the image and the estimated object along one axis of the FFT grid.

use std::ops::Range;

use pellicle_fourier::lanes::fast_length;
use serde::{Deserialize, Serialize};

use crate::Shape;
use crate::psf::Psf;

/// In depth, a margin as wide as the PSF can be several times the size of the stack. So the margin
/// has one plane for this many image planes, and its outermost plane is replicated beyond it.
const PLANES_PER_MARGIN_PLANE: usize = 8;

/// The boundary condition at one end of the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Side {
    /// The object continues, and is estimated there too.
    Open,
    /// The object is zero.
    Zero,
    /// The image is periodic. This applies to both ends or to neither.
    Wrapped,
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub sides: [Side; 2],
    /// The PSF's length, and its centre.
    pub taps: usize,
    pub centre: usize,
    /// Positions in the grid. The object is the image with its margins.
    pub image: Range<usize>,
    pub object: Range<usize>,
    /// The object plus its ghost cells, which are outside it and copy one of its values.
    pub extended: Range<usize>,
    /// The FFT length, which is long enough that nothing wraps around into the image.
    pub grid: usize,
}

/// What lies around a volume.
#[derive(Clone, Copy, Debug)]
pub struct Boundary {
    /// At both ends of each axis.
    pub sides: [[Side; 2]; 3],
    /// The most planes that are estimated before the first and after the last.
    pub depth_margins: [usize; 2],
}

/// The most planes that are estimated beyond each end of a stack of so many.
pub fn depth_margin(planes: usize) -> usize {
    planes.div_ceil(PLANES_PER_MARGIN_PLANE)
}

pub fn axes(shape: Shape, psf: &Psf, boundary: Boundary) -> [Axis; 3] {
    [0, 1, 2].map(|along| Axis::new(along, shape[along], psf, boundary))
}

impl Axis {
    pub fn new(along: usize, length: usize, psf: &Psf, boundary: Boundary) -> Self {
        let (taps, centre, sides) =
            (psf.shape()[along], psf.centre()[along], boundary.sides[along]);
        let widest = if along == 0 { boundary.depth_margins } else { [taps; 2] };
        let reach = [taps - 1 - centre, centre];
        let extended = [0, 1].map(|end| if sides[end] == Side::Zero { 0 } else { reach[end] });
        let margin = [0, 1]
            .map(|end| if sides[end] == Side::Open { extended[end].min(widest[end]) } else { 0 });
        let image = extended[0]..extended[0] + length;
        let least = image.end + extended[1] + (reach[0] - extended[0]).max(reach[1] - extended[1]);
        Self {
            sides,
            taps,
            centre,
            object: image.start - margin[0]..image.end + margin[1],
            extended: 0..image.end + extended[1],
            image,
            // The transform down the rows is the real one.
            grid: if along == 1 { 2 * fast_length(least.div_ceil(2)) } else { fast_length(least) },
        }
    }

    /// The image's indices in the object.
    pub fn seen(&self) -> Range<usize> {
        self.image.start - self.object.start..self.image.end - self.object.start
    }

    /// The position in the object from which a position in `extended` takes its value.
    pub fn source_of(&self, position: usize) -> usize {
        let Range { start, end } = self.object;
        match self.sides[0] {
            Side::Wrapped => start + (position + (end - start - 1) * start) % (end - start),
            _ => position.clamp(start, end - 1),
        }
    }

    /// Each ghost cell, with the position that it copies.
    pub fn ghosts(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.object.start)
            .chain(self.object.end..self.extended.end)
            .map(|at| (at, self.source_of(at)))
    }

    /// The index of the image's sample that is nearest to a position.
    pub fn nearest(&self, position: usize) -> usize {
        position.clamp(self.image.start, self.image.end - 1) - self.image.start
    }

    /// The position of a tap in a grid of `length`, and whether it wrapped an odd number of times.
    pub fn tap_position(&self, tap: usize, length: usize) -> (usize, bool) {
        let (offset, length) = (tap as isize - self.centre as isize, length as isize);
        (offset.rem_euclid(length) as usize, offset.div_euclid(length) % 2 != 0)
    }
}
