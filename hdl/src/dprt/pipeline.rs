//! A model of when a transform's pipeline steps. Its parts stall one another in too many ways for a
//! closed form, so the clock counts come from following a few frames row by row.

use super::projection::{Method, Projection};
use crate::package::Timing;
use crate::stream::RowPorts;

/// The timing of frames that end in the clocks which `next_end` gives, one after another.
pub(super) fn steady_timing(next_end: impl FnMut() -> usize) -> Timing {
    /// Enough to reach the steady state.
    const FRAMES: usize = 6;
    let ends: Vec<usize> = std::iter::repeat_with(next_end).take(FRAMES).collect();
    let frame_interval = ends[FRAMES - 1] - ends[FRAMES - 2];
    Timing { cycles_per_frame: ends[0], frame_interval }
}

/// When the steps of a transform's pipeline are taken.
pub(super) struct Pipeline {
    projection: Projection,
    /// The stalled steps, in order, each with the clock in which it was taken.
    stalls: Vec<(usize, usize)>,
    /// The first step at which another frame can start.
    idle: usize,
}

impl Pipeline {
    pub fn new(projection: Projection) -> Self {
        Self { projection, stalls: vec![(0, 0)], idle: 0 }
    }

    pub fn clock_of(&self, step: usize) -> usize {
        let (stalled_step, clock) =
            self.stalls[self.stalls.partition_point(|stall| stall.0 <= step) - 1];
        clock + step - stalled_step
    }

    pub fn stall(&mut self, step: usize, until: usize) {
        if until > self.clock_of(step) {
            self.stalls.push((step, until));
        }
    }

    /// The step at which the projector outputs the first row of a frame that is complete in this
    /// clock.
    pub fn first_step(&mut self, complete: usize) -> usize {
        let before = self.stalls.partition_point(|stall| stall.1 <= complete);
        let (stalled_step, clock) = self.stalls[before - 1];
        let next_stall = self.stalls.get(before).map_or(usize::MAX, |stall| stall.0);
        let start = (stalled_step + complete + 1 - clock).min(next_stall).max(self.idle);
        let first = start + self.projection.latency() - 1;
        let last = first + (self.projection.directions() - 1) * self.projection.row_spacing();
        self.idle = last + 1 - self.projection.steps();
        first
    }

    /// The clock after the `resume` of the frame that has this first step.
    pub fn resumed(&self, first: usize) -> usize {
        let step = match self.projection.method() {
            Method::Direct => first + self.projection.n,
            Method::Stored => first,
            Method::Horner => first + 1 - self.projection.row_spacing() - RowPorts::LEAD,
        };
        self.clock_of(step) + 1
    }

    /// Gives the transmitter, which is free from this clock, `rows` rows of `beats` each from the step
    /// `first` on. The result is the clock at which it is free again.
    pub fn send(&mut self, first: usize, (rows, beats): (usize, usize), mut free: usize) -> usize {
        for step in (first..).step_by(self.projection.row_spacing()).take(rows) {
            let sent_on = self.clock_of(step).max(free);
            self.stall(step + 1, sent_on + 1);
            free = sent_on + beats;
        }
        free
    }
}
