//! Clock counts. The three parts stall one another in too many ways for a closed form, so this
//! models a few frames row by row. The tests compare the result with simulation.

use super::Config;
use super::bank::Bank;
use super::scheduler::Scheduler;
use crate::dprt::inverse::Inverse;
use crate::dprt::projection::Projection;
use crate::package::{Design, Timing};

/// Enough frames to reach the steady state.
const FRAMES: usize = 6;

pub(super) fn of(config: &Config) -> Timing {
    let (n, convolvers) = (config.transform.n, config.convolvers);
    let (beats_in, row_beats) = (config.input().frame_beats(), config.output().row_beats());
    let tail = Inverse::steps(config.inverse());
    let [mut forward, mut inverse] = [config.forward(), config.inverse()].map(Pipeline::new);
    // The clocks at which these are next free. The first beat comes in clock 1.
    let (mut receiver, mut bank, mut transmitter) = (1, 0, 0);
    let mut ends = [0; FRAMES];
    for end in &mut ends {
        let first = forward.first_step(receiver + beats_in);
        let start = forward.clock_of(first).max(bank) + Scheduler::CLOCKS;
        for m in 0..=n {
            forward.stall(first + m, start + m / convolvers * n + m % convolvers);
        }
        receiver = forward.resumed(first);

        let first = inverse.first_step(forward.clock_of(first + n) + Bank::clocks(n));
        for step in (first + tail..).take(n) {
            let sent_on = inverse.clock_of(step).max(transmitter);
            inverse.stall(step + 1, sent_on + 1);
            transmitter = sent_on + row_beats;
        }
        (bank, *end) = (inverse.resumed(first), transmitter);
    }
    Timing { cycles_per_frame: ends[0], frame_interval: ends[FRAMES - 1] - ends[FRAMES - 2] }
}

/// When the steps of a transform's pipeline are taken.
struct Pipeline {
    projection: Projection,
    /// The stalled steps, in order, each with the clock in which it was taken.
    stalls: Vec<(usize, usize)>,
    /// The first step at which another frame can start.
    idle: usize,
}

impl Pipeline {
    fn new(projection: Projection) -> Self {
        Self { projection, stalls: vec![(0, 0)], idle: 0 }
    }

    fn clock_of(&self, step: usize) -> usize {
        let (stalled_step, clock) =
            self.stalls[self.stalls.partition_point(|stall| stall.0 <= step) - 1];
        clock + step - stalled_step
    }

    fn stall(&mut self, step: usize, until: usize) {
        if until > self.clock_of(step) {
            self.stalls.push((step, until));
        }
    }

    /// The step at which the projector outputs the first row of a frame that is complete in this
    /// clock.
    fn first_step(&mut self, complete: usize) -> usize {
        let before = self.stalls.partition_point(|stall| stall.1 <= complete);
        let (stalled_step, clock) = self.stalls[before - 1];
        let next_stall = self.stalls.get(before).map_or(usize::MAX, |stall| stall.0);
        let start = (stalled_step + complete + 1 - clock).min(next_stall).max(self.idle);
        let first = start + self.projection.latency() - 1;
        self.idle = first + self.projection.n - self.projection.steps();
        first
    }

    /// The clock after the `resume` of the frame that has this first step.
    fn resumed(&self, first: usize) -> usize {
        let held = if self.projection.strips() == 1 { self.projection.n } else { 0 };
        self.clock_of(first + held) + 1
    }
}
