//! Delays: in registers, or in RAM if they are long.

use std::collections::VecDeque;

use super::Memory;
use crate::inventory;
use crate::kernel::*;

/// The words on their way through a delay, the oldest first.
pub(super) struct Stages(VecDeque<i128>);

impl Stages {
    pub fn new(steps: usize) -> Self {
        Self(vec![0; steps].into())
    }

    pub fn step(&mut self, din: i128) {
        self.0.push_back(din);
        self.0.pop_front();
    }

    pub fn output(&self, din: i128) -> i128 {
        self.0.front().copied().unwrap_or(din)
    }
}

/// Carries a word alongside the data of a pipeline.
#[derive(LogicBlock)]
pub(crate) struct Delay {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub ce: Flag<In>,
    pub din: Wire<In>,
    pub dout: Wire<Out>,
    _stages: Stages,
}

impl Delay {
    /// A delay of `steps`, which may be none.
    pub fn new(format: Format, steps: usize) -> Self {
        Self {
            title: Title::cell("delay", &[("WIDTH", format.bits), ("STEPS", steps)]),
            clock: Signal::default(),
            rst: Flag::default(),
            ce: Flag::default(),
            din: Wire::new(format),
            dout: Wire::new(format),
            _stages: Stages::new(steps),
        }
    }

    /// A delay for a flag: assign `flag.into()`, and read `dout == 1`.
    pub fn flag(steps: usize) -> Self {
        Self::new(Format::unsigned(1), steps)
    }

    /// A delay of `clocks` for a pipeline that never stalls, with no `ce` and no `rst`.
    pub fn free_running(format: Format, clocks: usize) -> Self {
        Self { rst: Flag::tied(false), ..Self::with_reset(format, clocks) }
    }

    /// The same delay, cleared by `rst`.
    pub fn with_reset(format: Format, clocks: usize) -> Self {
        Self { ce: Flag::tied(true), ..Self::new(format, clocks) }
    }
}

impl Logic for Delay {
    fn update(&mut self) {
        if self.clock.pos_edge() && self.rst.val() {
            self._stages.0.make_contiguous().fill(0);
        } else if self.clock.pos_edge() && self.ce.val() {
            self._stages.step(self.din.val());
        }
        self.dout.next = self._stages.output(self.din.val());
    }

    by_hand!(dout);
}

/// Delays a wide word in LUT RAM. It never stalls, and what it gives before it has filled is undefined.
#[derive(LogicBlock)]
pub(crate) struct LutDelay {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub din: Wire<In>,
    pub dout: Wire<Out>,
    _stages: Stages,
}

impl LutDelay {
    /// A delay of three `clocks` or more.
    pub fn new(format: Format, clocks: usize) -> Self {
        Self {
            title: Title::cell("lut_delay", &[("WIDTH", format.bits), ("STEPS", clocks)]),
            clock: Signal::default(),
            din: Wire::new(format),
            dout: Wire::new(format),
            _stages: Stages::new(clocks),
        }
    }
}

impl Logic for LutDelay {
    fn update(&mut self) {
        if self.clock.pos_edge() {
            self._stages.step(self.din.val());
        }
        self.dout.next = self._stages.output(0);
    }

    by_hand!(dout);
}

/// A delay of any length, such as a line buffer. What it gives before it has filled is undefined.
#[derive(LogicBlock)]
pub(crate) struct DelayLine {
    title: Title,
    pub clock: Signal<In, Clock>,
    /// Must be high for a clock before the first use.
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub din: Wire<In>,
    pub dout: Wire<Out>,
    _stages: Stages,
}

impl DelayLine {
    /// A delay of `steps`, which may be none.
    pub fn new(format: Format, steps: usize) -> Self {
        Self {
            title: Title::cell("delay_line", &[("WIDTH", format.bits), ("STEPS", steps)]),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            din: Wire::new(format),
            dout: Wire::new(format),
            _stages: Stages::new(steps),
        }
    }

    /// The RAMs that its Verilog has.
    pub fn rams(bits: usize, steps: usize) -> Vec<inventory::Memory> {
        const MAX_REGISTERS: usize = 8;
        if steps > MAX_REGISTERS {
            Memory::rams(bits, steps + 1 - Memory::STEPS)
        } else {
            Vec::new()
        }
    }
}

impl Logic for DelayLine {
    fn update(&mut self) {
        if self.clock.pos_edge() && self.ce.val() {
            self._stages.step(self.din.val());
        }
        self.dout.next = self._stages.output(self.din.val());
    }

    by_hand!(dout);
}

/// A window that slides along a stream. Tap k is the input of k x `spacing` steps ago.
#[derive(LogicBlock)]
pub(crate) struct Taps {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub din: Wire<In>,
    pub tap: Bus<Out>,
    _stages: Stages,
    _spacing: usize,
}

impl Taps {
    pub fn new(format: Format, taps: usize, spacing: usize) -> Self {
        Self {
            title: Title::cell(
                "taps",
                &[("WIDTH", format.bits), ("TAPS", taps), ("SPACING", spacing)],
            ),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            din: Wire::new(format),
            tap: Bus::new(Shape::row(format, taps)),
            _stages: Stages::new((taps - 1) * spacing),
            _spacing: spacing,
        }
    }
}

impl Logic for Taps {
    fn update(&mut self) {
        if self.clock.pos_edge() && self.ce.val() {
            self._stages.step(self.din.val());
        }
        let earlier = self._stages.0.iter().step_by(self._spacing).rev().copied();
        self.tap.next =
            [self.din.val()].into_iter().chain(earlier).map(|next| Lane { next }).collect();
    }

    by_hand!(tap);
}
