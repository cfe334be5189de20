//! What one frame asks of the relaxation core.

use pellicle_hdl::package::Timing;
use pellicle_hdl::relax::{Config, MAX_HEIGHT};
use pellicle_runtime::{message, within};
use pellicle_unwrap::Visits;

use crate::Error;

/// The levels of `arm` at its published settings.
const ARM_LEVELS: usize = 5;
/// A W-cycle sweeps the finest level this often.
const SWEEPS_PER_CYCLE: usize = 2;

/// The algorithm around the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// W-cycles.
    Relax,
    /// Nested multigrid solves.
    Arm,
    /// Sweeps of the whole frame, and nothing else.
    Plain,
}

/// The frames and their sweeps. A frame has the core's maximum width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    /// The rows of a frame.
    pub height: usize,
    /// The algorithm.
    pub method: Method,
    /// Those of the finest level; for `arm`, those of each visit to a level.
    pub sweeps: usize,
}

impl Workload {
    pub(crate) fn check(self) -> Result<(), Error> {
        within("height", self.height, 1..=MAX_HEIGHT)?;
        if self.sweeps == 0 {
            return Err(Error::input(message!([sweeps = 0], " is out of range: use 1 or more")));
        }
        Ok(())
    }

    /// The clocks of a frame, and the bytes that are read and written for it. The host works between
    /// a method's passes, so only plain sweeps can follow one another without a gap.
    pub(crate) fn cost(self, core: &Config, width: usize) -> (Timing, usize) {
        let shape = (self.height, width);
        let visits = match self.method {
            Method::Relax => Visits::of_relax(shape, self.sweeps.div_ceil(SWEEPS_PER_CYCLE)),
            Method::Arm => Visits::of_arm(shape, ARM_LEVELS, self.sweeps),
            Method::Plain => vec![Visits { shape, steps: self.sweeps, count: 1 }],
        };
        let (mut timing, mut bytes) = (Timing { cycles_per_frame: 0, frame_interval: 0 }, 0);
        for Visits { shape, steps, count } in visits {
            let passes = count * steps.div_ceil(core.stages());
            let (pass, layout) = (core.timing(shape), core.layout(shape));
            let interval = match self.method {
                Method::Plain => pass.frame_interval,
                _ => pass.cycles_per_frame,
            };
            let add = |total: usize, each: usize| total.saturating_add(passes.saturating_mul(each));
            timing.cycles_per_frame = add(timing.cycles_per_frame, pass.cycles_per_frame);
            timing.frame_interval = add(timing.frame_interval, interval);
            bytes = add(bytes, 2 * layout.frame_beats() * layout.beat().bits() / 8);
        }
        (timing, bytes)
    }
}
