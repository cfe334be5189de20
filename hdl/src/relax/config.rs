//! The validated parameters of a core, and the values that are derived from them.

use pellicle_fixed::Pixel;
use pellicle_runtime::within;

use super::output_framer::OutputFramer;
use super::stage::Stage;
use super::sweep::Sweep;
use super::words::{MISFIT, SAMPLE, beat};
use super::{Core, header};
use crate::Error;
use crate::inventory::{Inventory, Memory};
use crate::kernel::Format;
use crate::package::{Timing, flag};
use crate::stream::{Beat, Fifo, Layout};

/// The maximum number of stages.
pub const MAX_STAGES: usize = 16;
/// The maximum number of lanes. With more, a row of 512 pixels would be shorter than the pixel
/// update's pipeline.
pub const MAX_LANES: usize = 16;
/// The longest line buffer.
pub const MAX_WIDTH: usize = 16_384;
/// The maximum height of a frame. With [`MAX_WIDTH`], its pixel count fits 32 bits.
pub const MAX_HEIGHT: usize = (1 << 18) - 1;

/// What the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameters {
    /// Steps in one pass.
    pub stages: usize,
    /// Pixels per clock.
    pub lanes: usize,
    /// The widest frame.
    pub max_width: usize,
    /// AXI4-Stream video framing (`tuser` and a `tlast` per row) on both streams.
    pub video: bool,
    /// `tdata` is padded to a power of two.
    pub pad_tdata: bool,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { stages: 4, lanes: 1, max_width: 1024, video: false, pad_tdata: false }
    }
}

/// Parameters that are known to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub(super) stages: usize,
    pub(super) lanes: usize,
    pub(super) max_width: usize,
    pub(super) video: bool,
    pub(super) pad_tdata: bool,
}

impl Config {
    pub(super) const HEIGHT: Format = Format::unsigned(MAX_HEIGHT.ilog2() as usize + 1);

    /// Rejects parameters that cannot work.
    pub fn new(parameters: Parameters) -> Result<Self, Error> {
        let Parameters { stages, lanes, max_width, video, pad_tdata } = parameters;
        within("stages", stages, 1..=MAX_STAGES)?;
        within("lanes", lanes, 1..=MAX_LANES)?;
        within("max_width", max_width, 1..=MAX_WIDTH)?;
        Ok(Self { stages, lanes, max_width, video, pad_tdata })
    }

    /// Steps in one pass.
    pub fn stages(&self) -> usize {
        self.stages
    }

    /// The arguments of `hdl generate` that describe it.
    pub fn arguments(&self) -> String {
        let Self { stages, lanes, max_width, video, pad_tdata } = *self;
        let (video, padding) = (flag(" --video", video), flag(" --pad-tdata", pad_tdata));
        format!("relax --stages {stages} --lanes {lanes} --max-width {max_width}{video}{padding}")
    }

    /// Its kernels.
    pub fn build(&self) -> Core {
        Core::new(header::of(self), self)
    }

    /// Frames of these rows and columns, on either stream.
    pub fn layout(&self, (rows, columns): (usize, usize)) -> Layout {
        Layout {
            rows,
            columns,
            lanes: self.lanes,
            sample: SAMPLE,
            video: self.video,
            kinds: 1,
            is_padded: self.pad_tdata,
        }
    }

    /// The beats of a frame, from its pixels in row order.
    pub fn pack<'a>(
        &self,
        shape: (usize, usize),
        pixels: impl IntoIterator<Item = &'a Pixel>,
    ) -> Vec<Beat> {
        let sample = |pixel: &Pixel| {
            let words = pixel.words().into_iter().rev();
            words.fold(0, |sample, word| sample << i32::BITS | i128::from(word.cast_unsigned()))
        };
        self.layout(shape).pack(&Vec::from_iter(pixels.into_iter().map(sample)))
    }

    /// The inverse of [`Self::pack`]; `None` if `tlast`, `tuser` or the padding is wrong.
    pub fn unpack(&self, shape: (usize, usize), beats: &[Beat]) -> Option<Vec<Pixel>> {
        let pixel = |sample: i128| {
            Pixel::from_words([0, 1, 2].map(|word| (sample >> (word * i32::BITS)) as i32))
        };
        Some(self.layout(shape).unpack(beats)?.into_iter().map(pixel).collect())
    }

    /// The clock counts for frames of this size. The tests compare them with simulation.
    pub fn timing(&self, (rows, columns): (usize, usize)) -> Timing {
        let beats = columns.div_ceil(self.lanes);
        let slots = (beats + 1).max(Sweep::MIN_ROW_SLOTS);
        let rows_before_the_last = rows - 1 + Sweep::ROWS * self.stages;
        Timing {
            cycles_per_frame: rows_before_the_last * slots + beats + self.fixed_clocks(),
            frame_interval: (rows + 1).next_multiple_of(2) * slots,
        }
    }

    /// Its resources. All stages and lanes are alike, so the logic is modelled by their counts.
    pub fn inventory(&self) -> Inventory {
        /// A stage has six line buffers, but synthesis drops unused bits that add up to one of
        /// them.
        const LINES: usize = 5;
        const TABLES: usize = 3;
        const MULTIPLIERS: usize = 17;
        let Self { stages, lanes, max_width, .. } = *self;
        let line = Memory { depth: max_width.div_ceil(lanes), bits: beat(lanes).bits() };
        let mut memories = vec![line; LINES * stages];
        let depth = Fifo::depth(self.pipeline_clocks());
        memories.push(Memory { depth, bits: lanes * SAMPLE.bits });
        Inventory {
            family: "relax",
            logic: vec![1, stages, lanes, stages * lanes],
            memories,
            tables: TABLES * stages * lanes,
            multipliers: MULTIPLIERS * stages * lanes,
            multiplier_bits: (MISFIT.bits, 2 * MISFIT.bits),
        }
    }

    /// The part of the latency that is independent of the frame size.
    pub(super) fn fixed_clocks(&self) -> usize {
        // The skid buffer, the padding slot that starts an empty core, and one slot in each stage.
        2 + self.stages + self.pipeline_clocks() + Fifo::CLOCKS
    }

    /// Clocks from the input framer's start of a slot to the output FIFO.
    pub(super) fn pipeline_clocks(&self) -> usize {
        1 + self.stages * Stage::CLOCKS + OutputFramer::CLOCKS
    }

    pub(super) fn width_format(&self) -> Format {
        Format::index(self.max_width + 1)
    }
}
