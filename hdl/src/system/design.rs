//! A core with the parts that its interface asks for.

use pellicle_runtime::message;

use super::framer::Framer;
use super::front::Front;
use super::input_buffer::InputBuffer;
use super::stitcher::Stitcher;
use super::tiler::Tiler;
use super::tiling::MAX_WORDS;
use super::{Tile, Tiling, header, rate};
use crate::Error;
use crate::cells::Memory;
use crate::inventory::Inventory;
use crate::package::{Design, Timing, flag};
use crate::stream::{Adapter, Core, Layout, RingBuffer, StreamPorts};

/// The beats that the FIFO holds beyond the backlog: those on their way through it and the parts behind it.
const SPARE_BEATS: usize = 2 * InputBuffer::CLOCKS + Tiler::CLOCKS + RingBuffer::reserve(0);

/// What the user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interface {
    /// The width and the height of frames that are worked on in tiles.
    pub frame: Option<(usize, usize)>,
    /// A rate at which the input never stalls, in million pixels a second, and the clock in MHz.
    pub pixel_rate: Option<(f64, f64)>,
    /// `tdata` is padded to a power of two.
    pub pad_tdata: bool,
}

/// A core behind an interface that is known to work.
#[derive(Clone, Copy, Debug)]
pub struct System<D> {
    pub(super) core: D,
    pub(super) interface: Interface,
    pub(super) tiling: Option<Tiling>,
    buffer_depth: Option<usize>,
}

impl<D: Design> System<D> {
    /// Rejects an interface that the core cannot serve.
    pub fn new(core: D, interface: Interface) -> Result<Self, Error> {
        let tiling = interface.frame.map(|frame| Tiling::new(core.tile(), frame)).transpose()?;
        let lanes = core.input().lanes;
        if tiling.is_some() && lanes != 1 {
            let why = message!([lanes = lanes], " is not possible with ", [width]);
            return Err(Error::input(message!(why, ": video in tiles has one pixel a beat")));
        }
        let system = Self { core, interface, tiling, buffer_depth: None };
        let depth = interface.pixel_rate.map(|(rate, mhz)| system.depth_for(rate, mhz));
        Ok(Self { buffer_depth: depth.transpose()?, ..system })
    }

    /// Its tiles, if it has any.
    pub fn tiling(&self) -> Option<Tiling> {
        self.tiling
    }

    /// The most million pixels a second that it can take at this clock.
    pub fn max_pixel_rate(&self, mhz: f64) -> f64 {
        let input = self.input();
        mhz * (input.rows * input.columns) as f64 / self.timing().frame_interval as f64
    }

    fn depth_for(&self, pixel_rate: f64, mhz: f64) -> Result<usize, Error> {
        let (input, max_rate) = (self.input(), self.max_pixel_rate(mhz));
        let refuse = |why| Err(Error::input(message!([pixel_rate = pixel_rate], why)));
        if !(pixel_rate.is_finite() && pixel_rate > 0.0) {
            return refuse(message!(" is out of range: use a rate above 0"));
        }
        if pixel_rate > max_rate {
            // Rounded down, so that the figure itself is accepted.
            let max_rate = (max_rate * 1e3).floor() / 1e3;
            return refuse(message!(
                " is more than this core can take, which is {max_rate} million pixels a second at \
                 {mhz} MHz: raise ",
                [mhz],
                ", or choose a faster core with ",
                [rows],
                " or ",
                [lanes]
            ));
        }
        let max_lanes = InputBuffer::MAX_SAMPLE_BITS / input.sample.bits;
        if input.lanes > max_lanes {
            return refuse(message!(
                " needs a FIFO, which holds at most {max_lanes} of these samples a beat: lower ",
                [lanes]
            ));
        }
        let rate = pixel_rate / mhz * input.row_beats() as f64 / input.columns as f64;
        let interval = self.core.timing().frame_interval;
        let backlog = match self.tiler() {
            Some(tiling) => rate::tiler_backlog(rate, tiling, interval),
            None => rate::backlog(rate, self.core.input().frame_beats(), interval),
        };
        let depth = backlog.ceil() as usize + input.row_beats() + SPARE_BEATS;
        if depth > MAX_WORDS {
            return refuse(message!(
                " needs a FIFO of {depth} beats, and the limit is {MAX_WORDS}: raise ",
                [rows]
            ));
        }
        Ok(depth)
    }

    fn tiler(&self) -> Option<Tiling> {
        self.tiling.filter(|tiling| tiling.tile.takes_images)
    }

    fn stitcher(&self) -> Option<Tiling> {
        self.tiling.filter(|tiling| tiling.tile.gives_images)
    }

    /// The frames on one side. They are images, or else the core's own frames, one below another.
    fn side(&self, core: Layout, are_images: bool) -> Layout {
        let layout = Layout { is_padded: self.interface.pad_tdata, ..core };
        match self.tiling {
            Some(tiling) if are_images => {
                Layout { rows: tiling.height, columns: tiling.width, ..layout }
            }
            Some(tiling) => Layout { rows: tiling.tiles() * core.rows, ..layout },
            None => layout,
        }
    }
}

impl<D: Design> Design for System<D> {
    fn input(&self) -> Layout {
        self.side(self.core.input(), self.tiler().is_some())
    }

    fn kernel_input(&self) -> Layout {
        match self.tiling {
            Some(tiling) => {
                Layout { rows: tiling.kernel(), columns: tiling.kernel(), ..self.input() }
            }
            None => self.input(),
        }
    }

    fn output(&self) -> Layout {
        self.side(self.core.output(), self.stitcher().is_some())
    }

    fn tile(&self) -> Tile {
        self.core.tile()
    }

    fn can_wrap(&self) -> bool {
        self.core.can_wrap()
    }

    /// The core is the slowest part, so once it has its first tile, it never waits for another.
    fn timing(&self) -> Timing {
        let Timing { mut cycles_per_frame, mut frame_interval } = self.core.timing();
        cycles_per_frame += self.buffer_depth.map_or(0, |_| InputBuffer::CLOCKS);
        if let Some(tiling) = self.tiling {
            cycles_per_frame += Framer::CLOCKS + (tiling.tiles() - 1) * frame_interval;
            frame_interval *= tiling.tiles();
        }
        if let Some(tiling) = self.tiler() {
            cycles_per_frame += Tiler::clocks(tiling.rows_needed(0) * tiling.width);
        }
        if let Some(tiling) = self.stitcher() {
            let last_rows = tiling.height - (tiling.bands() - 1) * tiling.stride();
            cycles_per_frame += Stitcher::CLOCKS + last_rows * tiling.width - 1;
        }
        Timing { cycles_per_frame, frame_interval }
    }

    fn inventory(&self) -> Inventory {
        let (input, output) = (self.input(), self.output());
        let buffer = self.buffer_depth.map(|it| Memory::rams(InputBuffer::word(input).bits, it));
        let tiler = self.tiler().map(|tiling| Tiler::rams(tiling, input.sample));
        let stitcher = self.stitcher().map(|tiling| Stitcher::rams(tiling, output.sample));
        let parts = [buffer, tiler, stitcher].into_iter().flatten();
        parts.fold(self.core.inventory(), Inventory::with_adapter)
    }

    fn parameters(&self) -> serde_json::Value {
        let mut parameters = self.core.parameters();
        parameters["pad_tdata"] = self.interface.pad_tdata.into();
        if let Some(tiling) = self.tiling {
            parameters["width"] = tiling.width.into();
            parameters["height"] = tiling.height.into();
            parameters["tiles"] = [tiling.bands(), tiling.across()].into();
        }
        if let Some(((rate, _), depth)) = self.interface.pixel_rate.zip(self.buffer_depth) {
            parameters["pixel_rate"] = rate.into();
            parameters["input_fifo_beats"] = depth.into();
        }
        parameters
    }

    fn arguments(&self) -> String {
        let Interface { frame, pixel_rate, pad_tdata } = self.interface;
        let frame = frame.map(|(width, height)| format!(" --width {width} --height {height}"));
        let rate = pixel_rate.map(|(rate, _)| format!(" --pixel-rate {rate}"));
        let options: String = frame.into_iter().chain(rate).collect();
        format!("{}{options}{}", self.core.arguments(), flag(" --pad-tdata", pad_tdata))
    }

    fn purpose(&self) -> String {
        header::purpose(self)
    }

    fn build(&self) -> Core {
        let (frames, results) = (self.input().unpadded(), self.output().unpadded());
        let buffer = self.buffer_depth.map(|depth| InputBuffer::new(frames, depth));
        // Between the adapters and the core, beats are only counted.
        let unframed = |layout| Layout { video: false, ..layout };
        let (input, front) = match self.tiling {
            Some(tiling) => {
                let tiles = unframed(self.core.input());
                let framer = Framer::new(frames, tiling.kernel(), buffer.is_none());
                let tiler = self.tiler().map(|tiling| Tiler::new(tiling, tiles));
                (tiles, Some(Adapter::new(Front::new([frames, tiles], buffer, framer, tiler))))
            }
            None => (frames, buffer.map(Adapter::new)),
        };
        let (output, back) = match self.stitcher() {
            Some(tiling) => {
                let tiles = unframed(self.core.output());
                (tiles, Some(Adapter::new(Stitcher::new(tiling, tiles, results))))
            }
            None => (results, None),
        };
        let top = (header::of(self), StreamPorts::new(self.input(), self.output()));
        self.core.build().adapted(top, [input, output], [front, back])
    }
}
