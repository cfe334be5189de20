use super::line_buffer::LineBuffer;
use super::sweep::Sweep;
use super::weight_update::WeightUpdate;
use super::words::*;
use crate::cells::{Delay, LutDelay, Reg};
use crate::kernel::*;

const ABOVE_AT: u32 = WEIGHTS_AT[0];
const LEFT_AT: u32 = WEIGHTS_AT[1];

/// One [`Step`]: the sweep, and then new weights for the edges from above and from the left.
#[derive(LogicBlock)]
pub(super) struct Stage {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub step: Wire<In>,
    pub misfit_gain: Wire<In>,
    pub target_gain: Wire<In>,
    pub in_sideband: Wire<In>,
    pub in_beat: Bus<In>,
    pub out_sideband: Wire<Out>,
    pub out_beat: Bus<Out>,
    sweep: Sweep,
    swept_sideband: Delay,
    swept: Vec<Delay>,
    above: LineBuffer,
    from_above: Vec<WeightUpdate>,
    from_left: Vec<WeightUpdate>,
    bypass_sideband: Delay,
    bypass: Vec<LutDelay>,
    /// The last pixel of the previous slot, which is left of this one's first.
    leftmost: Reg,
    /// The beat, with its new weights.
    done: Reg<Row>,
    last: Const<usize>,
}

impl Stage {
    /// A pixel leaves [`Sweep::ROWS`] rows, one slot and this many clocks after it came.
    pub const CLOCKS: usize = Sweep::CLOCKS + LineBuffer::CLOCKS + WeightUpdate::CLOCKS + 1;

    pub fn new(beats: usize, lanes: usize) -> Self {
        let weight_updates = || (0..lanes).map(|_| WeightUpdate::default()).collect();
        Self {
            title: Title::new("stage", "A red and a black half-sweep, and then new weights."),
            names: names![ABOVE_AT, LEFT_AT, CLEAR_WEIGHTS],
            clock: Signal::default(),
            rst: Flag::default(),
            step: Wire::new(STEP),
            misfit_gain: Wire::new(GAIN),
            target_gain: Wire::new(GAIN),
            in_sideband: Wire::new(SIDEBAND),
            in_beat: Bus::new(beat(lanes)),
            out_sideband: Wire::new(SIDEBAND),
            out_beat: Bus::new(beat(lanes)),
            sweep: Sweep::new(beats, lanes),
            swept_sideband: Delay::with_reset(SIDEBAND, LineBuffer::CLOCKS),
            swept: (0..lanes).map(|_| Delay::free_running(PIXEL, LineBuffer::CLOCKS)).collect(),
            above: LineBuffer::new(beats, lanes),
            from_above: weight_updates(),
            from_left: weight_updates(),
            bypass_sideband: Delay::with_reset(SIDEBAND, WeightUpdate::CLOCKS + 1),
            bypass: (0..lanes).map(|_| LutDelay::new(PIXEL, WeightUpdate::CLOCKS)).collect(),
            leftmost: Reg::new(PIXEL),
            done: Reg::new(beat(lanes)),
            last: (lanes - 1).into(),
        }
    }
}

impl Logic for Stage {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, leftmost, done);
        clock!(self, clock, sweep, swept_sideband, above, bypass_sideband);

        self.sweep.rst.next = self.rst.val();
        self.sweep.step.next = self.step.val();
        self.sweep.in_sideband.next = self.in_sideband.val();
        self.sweep.in_beat.next = self.in_beat.val();

        self.swept_sideband.rst.next = self.rst.val();
        self.swept_sideband.din.next = self.sweep.out_sideband.val();
        self.above.read_sideband.next = self.sweep.out_sideband.val();
        self.above.write_sideband.next = self.swept_sideband.dout.val();
        self.bypass_sideband.rst.next = self.rst.val();
        self.bypass_sideband.din.next = self.swept_sideband.dout.val();
        self.out_sideband.next = self.bypass_sideband.dout.val();

        if self.swept_sideband.dout.val() != 0 {
            self.leftmost.d.next = self.swept[self.last.val()].dout.val();
        }
        self.from_left[0].earlier.next = self.leftmost.q.val();
        for j in 1..self.swept.len() {
            self.from_left[j].earlier.next = self.swept[j - 1].dout.val();
        }

        for j in 0..self.swept.len() {
            self.swept[j].clock.next = self.clock.val();
            self.swept[j].din.next = self.sweep.out_beat[j].val();
            self.above.write_beat[j].next = self.swept[j].dout.val();
            self.bypass[j].clock.next = self.clock.val();
            self.bypass[j].din.next = self.swept[j].dout.val();

            self.from_above[j].clock.next = self.clock.val();
            self.from_above[j].has_phase.next = self.sweep.has_phase.val();
            self.from_above[j].misfit_gain.next = self.misfit_gain.val();
            self.from_above[j].target_gain.next = self.target_gain.val();
            self.from_above[j].later.next = self.swept[j].dout.val();
            self.from_above[j].earlier.next = self.above.read_beat[j].val();

            self.from_left[j].clock.next = self.clock.val();
            self.from_left[j].has_phase.next = self.sweep.has_phase.val();
            self.from_left[j].misfit_gain.next = self.misfit_gain.val();
            self.from_left[j].target_gain.next = self.target_gain.val();
            self.from_left[j].later.next = self.swept[j].dout.val();

            if self.sweep.reweighs.val() {
                self.done.d[j].next = (self.bypass[j].dout.val() & CLEAR_WEIGHTS)
                    | (self.from_above[j].weight.val() << ABOVE_AT)
                    | (self.from_left[j].weight.val() << LEFT_AT);
            } else {
                self.done.d[j].next = self.bypass[j].dout.val();
            }
        }
        self.out_beat.next = self.done.q.val();
    }
}
