//! The parameters of a core, checked, and what follows from them.

use pellicle_fixed::Pixel;

use super::outlet::Outlet;
use super::stage::Stage;
use super::sweep::Sweep;
use super::words::{MISFIT, SAMPLE, beat};
use super::{Core, header};
use crate::Error;
use crate::inventory::{Inventory, Memory};
use crate::kernel::Format;
use crate::package::Timing;
use crate::stream::{Beat, Layout, Queue};

/// The most stages.
pub const MAX_STAGES: usize = 16;
/// The most lanes. With more, a row of 512 pixels would be shorter than a relaxer's pipeline.
pub const MAX_LANES: usize = 16;
/// The longest line buffer.
pub const MAX_WIDTH: usize = 16_384;
/// The most rows in a frame; with [`MAX_WIDTH`], a count of its pixels fits 32 bits.
pub const MAX_HEIGHT: usize = (1 << 18) - 1;

/// What the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameters {
    /// Steps in one trip.
    pub stages: usize,
    /// Pixels a clock.
    pub lanes: usize,
    /// The widest frame.
    pub max_width: usize,
    /// Video markers on both streams.
    pub video: bool,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { stages: 4, lanes: 1, max_width: 1024, video: false }
    }
}

/// Parameters that are known to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub(super) stages: usize,
    pub(super) lanes: usize,
    pub(super) max_width: usize,
    pub(super) video: bool,
}

impl Config {
    pub(super) const HEIGHT: Format = Format::unsigned(MAX_HEIGHT.ilog2() as usize + 1);

    /// Refuses parameters that cannot work.
    pub fn new(Parameters { stages, lanes, max_width, video }: Parameters) -> Result<Self, Error> {
        Error::unless_from_one_to("stages", stages, MAX_STAGES)?;
        Error::unless_from_one_to("lanes", lanes, MAX_LANES)?;
        Error::unless_from_one_to("max-width", max_width, MAX_WIDTH)?;
        Ok(Self { stages, lanes, max_width, video })
    }

    /// Steps in one trip.
    pub fn stages(&self) -> usize {
        self.stages
    }

    /// Its kernels; `name` is the prefix that the header quotes.
    pub fn build(&self, name: &str) -> Core {
        Core::new(header::of(self, name), self)
    }

    /// Frames of these rows and columns, on either stream.
    pub fn layout(&self, (rows, columns): (usize, usize)) -> Layout {
        Layout { rows, columns, lanes: self.lanes, sample: SAMPLE, video: self.video, kinds: 1 }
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

    /// The inverse of [`Self::pack`]; `None` if a marker or the padding is wrong.
    pub fn unpack(&self, shape: (usize, usize), beats: &[Beat]) -> Option<Vec<Pixel>> {
        let pixel = |sample: i128| {
            Pixel::from_words([0, 1, 2].map(|word| (sample >> (word * i32::BITS)) as i32))
        };
        Some(self.layout(shape).unpack(beats)?.into_iter().map(pixel).collect())
    }

    /// The clocks of frames of these rows and columns. The tests hold them to simulation.
    pub fn timing(&self, (rows, columns): (usize, usize)) -> Timing {
        let beats = columns.div_ceil(self.lanes);
        let slots = (beats + 1).max(Sweep::MIN_ROW_SLOTS);
        let rows_before_the_last = rows - 1 + Sweep::ROWS * self.stages;
        Timing {
            cycles_per_frame: rows_before_the_last * slots + beats + self.fixed_clocks(),
            frame_interval: (rows + 1).next_multiple_of(2) * slots,
        }
    }

    /// Its parts. Every stage and every lane is like the next, so they are the kinds of logic.
    pub fn inventory(&self) -> Inventory {
        /// A stage has six, but synthesis drops the bits that nothing reads: a line's worth.
        const LINES: usize = 5;
        const MULTIPLIERS: usize = 17;
        let Self { stages, lanes, max_width, .. } = *self;
        let line = Memory { depth: max_width.div_ceil(lanes), bits: beat(lanes).bits() };
        let mut memories = vec![line; LINES * stages];
        let depth = Queue::depth(self.pipeline_clocks());
        memories.push(Memory { depth, bits: lanes * SAMPLE.bits });
        Inventory {
            family: "relax",
            logic: vec![1, stages, lanes, stages * lanes],
            memories,
            multipliers: MULTIPLIERS * stages * lanes,
            multiplier_bits: (MISFIT.bits, 2 * MISFIT.bits),
        }
    }

    /// The part of the latency that no frame's size changes.
    pub(super) fn fixed_clocks(&self) -> usize {
        // The skid, the slot of padding that starts an empty core, and a slot in each stage.
        2 + self.stages + self.pipeline_clocks() + Queue::CLOCKS
    }

    /// From the intake's start of a slot to the queue.
    pub(super) fn pipeline_clocks(&self) -> usize {
        1 + self.stages * Stage::CLOCKS + Outlet::CLOCKS
    }

    pub(super) fn width_format(&self) -> Format {
        Format::index(self.max_width + 1)
    }
}
