//! How a frame of video is cut into tiles.
//!
//! A convolution goes by overlap-save. Its tiles overlap by K - 1 pixels, and only the results that
//! are free of wrap-around are kept. That gives the same sums as overlap-add, but the overlap is stored
//! as pixels instead of as wide sums, and needs no adder.

use pellicle_runtime::{message, within};

use crate::Error;

/// The longest side of a frame.
pub const MAX_SIDE: usize = 8192;
/// The most pixels of a frame: those of 4096 x 4096.
const MAX_PIXELS: usize = 1 << 24;
/// The most words of a line buffer. No supported FPGA holds that many bytes.
pub(super) const MAX_WORDS: usize = 1 << 22;

/// What a core makes of one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The side N.
    pub side: usize,
    /// The side K of a kernel, for a core that takes one.
    pub kernel: Option<usize>,
    /// The core takes images, and so needs a tiler.
    pub takes_images: bool,
    /// The core gives images, and so needs a stitcher.
    pub gives_images: bool,
}

/// The tiles of a frame. A band is one row of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub(super) tile: Tile,
    pub(super) width: usize,
    pub(super) height: usize,
}

impl Tiling {
    /// Rejects a frame that is too large.
    pub fn new(tile: Tile, (width, height): (usize, usize)) -> Result<Self, Error> {
        within("width", width, 1..=MAX_SIDE)?;
        within("height", height, 1..=MAX_SIDE)?;
        if width * height > MAX_PIXELS {
            let why = format!("a frame of {width} x {height} has over {MAX_PIXELS} pixels: ");
            return Err(Error::input(message!(why, "lower ", [width], " or ", [height])));
        }
        let tiling = Self { tile, width, height };
        if tiling.ring_words() > MAX_WORDS {
            return Err(Error::input(message!(
                "the line buffers would hold ",
                tiling.ring_words().to_string(),
                " pixels, and the limit is {MAX_WORDS}: lower ",
                [n],
                " or ",
                [width]
            )));
        }
        Ok(tiling)
    }

    pub(super) fn kernel(self) -> usize {
        self.tile.kernel.unwrap_or(1)
    }

    /// From one tile to the next, which is also the side of the part of it that is kept.
    pub fn stride(self) -> usize {
        self.tile.side - self.kernel() + 1
    }

    /// The zeros above the frame and to its left, which centre the kernel.
    pub(super) fn border(self) -> usize {
        self.kernel() / 2
    }

    /// The tiles in a band.
    pub fn across(self) -> usize {
        self.width.div_ceil(self.stride())
    }

    /// The bands in a frame.
    pub fn bands(self) -> usize {
        self.height.div_ceil(self.stride())
    }

    /// The tiles in a frame.
    pub fn tiles(self) -> usize {
        self.across() * self.bands()
    }

    /// The rows of the frame that must be in before this band can start.
    pub(super) fn rows_needed(self, band: usize) -> usize {
        (band * self.stride() + self.tile.side - self.border()).min(self.height)
    }

    /// The rows of the frame that this band no longer needs.
    pub(super) fn rows_done(self, band: usize) -> usize {
        (band * self.stride()).saturating_sub(self.border())
    }

    /// The rows that the tiler holds: two bands, rounded up so that a row's number is part of an address.
    pub(super) fn ring_rows(self) -> usize {
        (2 * self.tile.side).next_power_of_two()
    }

    pub(super) fn ring_words(self) -> usize {
        self.ring_rows() * self.width.max(self.kernel())
    }

    /// The rows of one band of the result.
    pub(super) fn band_rows(self) -> usize {
        self.stride().min(self.height)
    }
}
