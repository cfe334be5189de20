use super::lane::SweepLane;
use super::line_buffer::LineBuffer;
use super::pixel_update::{ABOVE, BELOW, CENTRE, LEFT, RIGHT};
use super::window::Window;
use super::words::*;
use crate::cells::{Delay, Reg};
use crate::kernel::*;

const SWEEP_PHASE: i128 = Action::SweepPhase as i128;
const SWEEP_LINEAR: i128 = Action::SweepLinear as i128;
const RESIDUAL: i128 = Action::Residual as i128;

/// Both half-sweeps. While row i comes in, the first works on row i - 1 and the second on row i -
/// 3. The row between them waits in a line buffer, which hides the pixel update's latency.
#[derive(LogicBlock)]
pub(super) struct Sweep {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub step: Wire<In>,
    pub in_sideband: Wire<In>,
    pub in_beat: Bus<In>,
    pub out_sideband: Wire<Out>,
    pub out_beat: Bus<Out>,
    /// The decoded step, one clock after it is set.
    pub has_phase: Flag<Out>,
    pub reweighs: Flag<Out>,
    arrived: Delay,
    arriving: Vec<Delay>,
    first: Window,
    between: LineBuffer,
    second: Window,
    lane: Vec<SweepLane>,
    leaving: Delay,
    /// The sideband of the windows' centres.
    centre_sideband: Reg,
    /// The step is a sweep on a phase.
    is_phase: Reg<bool>,
    /// It is a sweep of either kind.
    is_sweep: Reg<bool>,
    /// It takes the residual.
    is_residual: Reg<bool>,
    is_odd_lane: Vec<Const<bool>>,
}

impl Sweep {
    /// A pixel leaves this many rows, one slot and [`Self::CLOCKS`] after it came.
    pub const ROWS: usize = 3;
    pub const CLOCKS: usize = LineBuffer::CLOCKS + SweepLane::CLOCKS;
    /// The first half-sweep must have written a column before the next row reads it.
    pub const MIN_ROW_SLOTS: usize = Self::CLOCKS + 2;

    pub fn new(beats: usize, lanes: usize) -> Self {
        Self {
            title: Title::new("sweep", "Equation (9) on the red pixels and on the black."),
            names: names![
                CENTRE,
                ABOVE,
                LEFT,
                BELOW,
                RIGHT,
                BLACK,
                ACTION,
                REVERSED,
                FROZEN,
                SWEEP_PHASE,
                SWEEP_LINEAR,
                RESIDUAL
            ],
            clock: Signal::default(),
            rst: Flag::default(),
            step: Wire::new(STEP),
            in_sideband: Wire::new(SIDEBAND),
            in_beat: Bus::new(beat(lanes)),
            out_sideband: Wire::new(SIDEBAND),
            out_beat: Bus::new(beat(lanes)),
            has_phase: Flag::default(),
            reweighs: Flag::default(),
            arrived: Delay::with_reset(SIDEBAND, LineBuffer::CLOCKS),
            arriving: (0..lanes).map(|_| Delay::free_running(PIXEL, LineBuffer::CLOCKS)).collect(),
            first: Window::new(beats, lanes),
            between: LineBuffer::new(beats, lanes),
            second: Window::new(beats, lanes),
            lane: (0..lanes).map(|_| SweepLane::new()).collect(),
            leaving: Delay::with_reset(SIDEBAND, SweepLane::CLOCKS),
            centre_sideband: Reg::new(SIDEBAND),
            is_phase: Reg::default(),
            is_sweep: Reg::default(),
            is_residual: Reg::default(),
            is_odd_lane: (0..lanes).map(|lane| Const::from(lane % 2 == 1)).collect(),
        }
    }
}

impl Logic for Sweep {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, centre_sideband, is_phase, is_sweep, is_residual);
        clock!(self, clock, arrived, first, between, second, leaving);

        self.is_phase.d.next = (self.step.val() & ACTION) == SWEEP_PHASE;
        self.is_sweep.d.next =
            (self.step.val() & ACTION) == SWEEP_PHASE || (self.step.val() & ACTION) == SWEEP_LINEAR;
        self.is_residual.d.next = (self.step.val() & ACTION) == RESIDUAL;
        self.has_phase.next = self.is_phase.q.val();
        self.reweighs.next = self.is_sweep.q.val() && (self.step.val() & FROZEN) == 0;

        self.arrived.rst.next = self.rst.val();
        self.arrived.din.next = self.in_sideband.val();
        self.first.sideband_ahead.next = self.in_sideband.val();
        self.first.sideband.next = self.arrived.dout.val();
        self.between.read_sideband.next = self.in_sideband.val();
        self.between.write_sideband.next = self.leaving.dout.val();
        self.second.sideband_ahead.next = self.in_sideband.val();
        self.second.sideband.next = self.arrived.dout.val();
        self.second.beat.next = self.between.read_beat.val();

        // Each slot pushes the one before it out of the windows. That lies an odd number of rows up.
        self.leaving.rst.next = self.rst.val();
        self.leaving.din.next = 0;
        if self.arrived.dout.val() != 0 {
            self.leaving.din.next = self.centre_sideband.q.val();
            self.centre_sideband.d.next = self.arrived.dout.val() ^ BLACK;
        }
        if self.rst.val() {
            self.centre_sideband.d.next = 0;
        }
        self.out_sideband.next = self.leaving.dout.val();

        for j in 0..self.lane.len() {
            self.arriving[j].clock.next = self.clock.val();
            self.arriving[j].din.next = self.in_beat[j].val();
            self.first.beat[j].next = self.arriving[j].dout.val();

            self.lane[j].clock.next = self.clock.val();
            self.lane[j].has_phase.next = self.is_phase.q.val();
            self.lane[j].sweeps.next = self.is_sweep.q.val();
            self.lane[j].takes_residual.next = self.is_residual.q.val();
            self.lane[j].is_first.next = (((self.centre_sideband.q.val() & BLACK) != 0)
                != self.is_odd_lane[j].val())
                == ((self.step.val() & REVERSED) != 0);
            self.lane[j].first[CENTRE].next = self.first.centre[j].val();
            self.lane[j].first[ABOVE].next = self.first.above[j].val();
            self.lane[j].first[LEFT].next = self.first.left[j].val();
            self.lane[j].first[BELOW].next = self.first.below[j].val();
            self.lane[j].first[RIGHT].next = self.first.right[j].val();
            self.lane[j].second[CENTRE].next = self.second.centre[j].val();
            self.lane[j].second[ABOVE].next = self.second.above[j].val();
            self.lane[j].second[LEFT].next = self.second.left[j].val();
            self.lane[j].second[BELOW].next = self.second.below[j].val();
            self.lane[j].second[RIGHT].next = self.second.right[j].val();
            self.between.write_beat[j].next = self.lane[j].first_out.val();
            self.out_beat[j].next = self.lane[j].second_out.val();
        }
    }
}
