//! The clock counts of a core, and the depths of the buffers that they call for.

use super::analysis::Analysis;
use super::demodulator::Demodulator;
use super::receiver::Receiver;
use super::reconstruction::Reconstruction;
use super::tree::{Pace, Solver};
use super::{Config, Region};
use crate::package::Timing;
use crate::stream::RingBuffer;

/// The clocks of the latency that are spent in FIFOs and in handing a frame from one part to the next.
const HANDOVER_CLOCKS: usize = 22;
/// More than any part spends between two frames.
const TURNAROUND_CLOCKS: usize = 16;
/// With external memory, the second pass starts at least so long after the first has ended. That
/// lets a small frame's last burst be written and its first be read.
const MEMORY_CLOCKS: usize = 512;

impl Config {
    /// From an accepted beat to its pixel.
    pub(super) fn input_clocks(&self) -> usize {
        Receiver::CLOCKS + self.demodulation().map_or(1, Demodulator::clocks)
    }

    /// The words of a frame in the frame store, with its padding.
    pub(super) fn stored_words(&self) -> usize {
        self.raster().slots().next_multiple_of(self.region().map_or(1, Region::burst_pixels))
    }

    fn memory_clocks(&self) -> usize {
        self.region().map_or(0, |_| MEMORY_CLOCKS)
    }

    /// From the end of the first pass to the start of the second.
    fn solver_clocks(&self) -> usize {
        let raster = self.raster();
        let needed = Solver::min_finish(raster, self.words());
        (Solver::tree_clocks(raster) + raster.anchors() + needed).max(self.memory_clocks())
    }

    pub(super) fn pace(&self) -> Pace {
        let raster = self.raster();
        let finish = self.solver_clocks() - Solver::tree_clocks(raster) - raster.anchors();
        Pace { interval: self.timing().frame_interval, finish }
    }

    /// Its clock counts, with a memory that keeps up. Frames are paced at half of the latency, so that
    /// no more than two are in flight.
    pub fn timing(&self) -> Timing {
        let (raster, stored, solver) = (self.raster(), self.stored_words(), self.solver_clocks());
        let first_pass = Analysis::slots(raster, stored);
        let cycles_per_frame = self.input_clocks()
            + first_pass
            + solver
            + Reconstruction::slots_to_last_pixel(raster)
            + HANDOVER_CLOCKS;
        // The second pass holds the anchors' cycles, so the next frame's scan waits for it.
        let second_pass =
            Reconstruction::slots(raster, stored) + solver - Solver::tree_clocks(raster);
        let slowest = (first_pass + self.memory_clocks()).max(solver).max(second_pass);
        let frame_interval = cycles_per_frame.div_ceil(2).max(slowest + TURNAROUND_CLOCKS);
        Timing { cycles_per_frame, frame_interval }
    }

    /// The most pixels that a camera sends in so many clocks after the end of a frame.
    fn arriving_in(&self, clocks: usize) -> usize {
        (clocks * self.stored_words()).div_ceil(self.timing().frame_interval) + self.raster().stride
    }

    /// It holds what arrives while the first pass flushes a frame, and while it pads the rows.
    pub(super) fn input_depth(&self) -> usize {
        let (raster, pixels) = (self.raster(), self.width * self.height);
        let flush = Analysis::slots(raster, self.stored_words()) - raster.stride * self.height;
        let waiting = self.arriving_in(flush + self.memory_clocks() + TURNAROUND_CLOCKS);
        let padding = (raster.stride - self.width) * self.height;
        (waiting + padding).min(2 * pixels)
            + RingBuffer::reserve(self.input_clocks())
            + TURNAROUND_CLOCKS
    }

    /// The internal store holds a frame, and what follows it before the second pass starts.
    pub(super) fn store_depth(&self) -> usize {
        let following = self.arriving_in(self.solver_clocks() + TURNAROUND_CLOCKS);
        self.stored_words() + following + RingBuffer::reserve(1)
    }
}
