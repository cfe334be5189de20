//! The frame store in external memory, behind an AXI4 master.
//!
//! A frame is whole bursts. The memory holds a few frames in turn, so that the first pass can write
//! while the second reads.

mod ports;
mod reader;
mod writer;

pub use ports::MemoryPorts;
pub(super) use reader::Reader;
pub(super) use writer::Writer;

use crate::kernel::{Format, clog2};

/// Bursts are aligned, so none crosses a boundary of 4 KiB.
pub const BURST_BYTES: usize = 256;
/// The frames in the memory.
const FRAMES: usize = 3;
/// The bursts that each direction buffers, which is one block RAM.
const BUFFERED_BURSTS: usize = 8;
pub const ADDRESS: Format = Format::unsigned(32);
/// The number of a burst in the address space.
const BURST: Format = Format::unsigned(ADDRESS.bits - BURST_BYTES.ilog2() as usize);

/// The part of the memory that a core uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The width of the data bus.
    pub data_bits: usize,
    /// The address of its first byte.
    pub base: usize,
    /// The bits that a pixel takes there.
    pub(super) pixel_bits: usize,
    pub(super) frame_bursts: usize,
}

impl Region {
    pub(super) fn new(data_bits: Option<usize>, base: usize, pixel: Format, pixels: usize) -> Self {
        let pixel_bits = pixel.bits.next_power_of_two();
        let data_bits = data_bits.unwrap_or(2 * pixel_bits);
        Self {
            data_bits,
            base,
            pixel_bits,
            frame_bursts: (pixels * pixel_bits / 8).div_ceil(BURST_BYTES),
        }
    }

    /// Its size.
    pub fn bytes(self) -> usize {
        FRAMES * self.frame_bytes()
    }

    /// Each frame is written once and read once.
    pub fn frame_bytes(self) -> usize {
        self.frame_bursts * BURST_BYTES
    }

    /// The beats of every burst.
    pub fn burst_beats(self) -> usize {
        8 * BURST_BYTES / self.data_bits
    }

    pub(super) fn burst_pixels(self) -> usize {
        8 * BURST_BYTES / self.pixel_bits
    }

    fn data(self) -> Format {
        Format::unsigned(self.data_bits)
    }

    /// A pixel's place in its beat.
    fn lane(self) -> Format {
        Format::unsigned(clog2(self.data_bits / self.pixel_bits))
    }

    fn first_burst(self) -> usize {
        self.base / BURST_BYTES
    }
}
