//! How a core of the DPRT's family meets the system around it.

use pellicle_hdl::system;
use pellicle_runtime::options;
use pellicle_runtime::options::option;

use super::Target;

options! {
    /// The frames, the pixel rate and the bus of a [`DprtCore`](super::DprtCore) or a [`ConvCore`](super::ConvCore).
    #[derive(Clone, Copy, Debug)]
    pub struct Interface: Default {
        /// The columns of video that is worked on in tiles, from 1 to 8192. By default a frame is one N x N image.
        pub width: Option<usize> = None => option().shown_as("COLUMNS").needs("height"),
        /// The rows of that video, from 1 to 8192.
        pub height: Option<usize> = None => option().shown_as("ROWS").needs("width"),
        /// Adds a FIFO, so that the input never stalls at up to this many million pixels a second.
        pub pixel_rate: Option<f64> = None => option().shown_as("RATE"),
        /// Pads tdata to a power of two, as AMD's DMA requires.
        pub pad_tdata: bool = false => option(),
    }
}

impl Interface {
    pub(super) fn on(self, target: Target) -> system::Interface {
        system::Interface {
            frame: self.width.zip(self.height),
            pixel_rate: self.pixel_rate.map(|rate| (rate, target.mhz)),
            pad_tdata: self.pad_tdata,
        }
    }

    /// The samples in a beat. Video has one, unless the user has `chosen`.
    pub(super) fn lanes(self, chosen: Option<usize>) -> Option<usize> {
        chosen.or((self.width.is_some() || self.pixel_rate.is_some()).then_some(1))
    }
}
