use super::relaxer::{CENTRE, CROSS, Relaxer};
use super::words::*;
use crate::cells::{Pipe, Reg};
use crate::kernel::*;

/// One relaxer for both half-sweeps. Their two pixels have the same colour, so in every clock just
/// one of them is to be updated, and the other passes by.
#[derive(LogicBlock)]
pub(super) struct SweepLane {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub has_phase: Flag<In>,
    pub sweeps: Flag<In>,
    pub takes_residual: Flag<In>,
    /// The pixels have the colour of the first half-sweep.
    pub is_first: Flag<In>,
    pub first: Vec<Wire<In>>,
    pub second: Vec<Wire<In>>,
    pub first_out: Wire<Out>,
    pub second_out: Wire<Out>,
    relaxer: Relaxer,
    passing: Pipe,
    turns: Pipe,
    chosen: Vec<Reg>,
    first_done: Reg,
    second_done: Reg,
}

impl SweepLane {
    pub const CLOCKS: usize = Relaxer::CLOCKS + 2;

    pub fn new() -> Self {
        Self {
            title: Title::new(
                "lane",
                "Shares one relaxer between the red and the black half-sweep.",
            ),
            names: names![CENTRE],
            clock: Signal::default(),
            has_phase: Flag::default(),
            sweeps: Flag::default(),
            takes_residual: Flag::default(),
            is_first: Flag::default(),
            first: Wire::many(CROSS, PIXEL.into()),
            second: Wire::many(CROSS, PIXEL.into()),
            first_out: Wire::new(PIXEL),
            second_out: Wire::new(PIXEL),
            relaxer: Relaxer::default(),
            passing: Pipe::new(PIXEL, Self::CLOCKS - 1),
            turns: Pipe::new(unsigned(1), Self::CLOCKS - 1),
            chosen: Reg::many(CROSS, PIXEL),
            first_done: Reg::new(PIXEL),
            second_done: Reg::new(PIXEL),
        }
    }
}

impl Logic for SweepLane {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, first_done, second_done);
        clock!(self, clock, relaxer, passing, turns);
        self.relaxer.has_phase.next = self.has_phase.val();
        self.relaxer.sweeps.next = self.sweeps.val();
        self.relaxer.takes_residual.next = self.takes_residual.val();

        for k in 0..self.chosen.len() {
            self.chosen[k].clock.next = self.clock.val();
            self.chosen[k].d.next = self.chosen[k].q.val();
            self.relaxer.cross[k].next = self.chosen[k].q.val();
        }
        self.turns.early.next = self.is_first.val().into();
        if self.is_first.val() {
            for k in 0..self.chosen.len() {
                self.chosen[k].d.next = self.first[k].val();
            }
            self.passing.early.next = self.second[CENTRE].val();
        } else {
            for k in 0..self.chosen.len() {
                self.chosen[k].d.next = self.second[k].val();
            }
            self.passing.early.next = self.first[CENTRE].val();
        }

        if self.turns.late.val() == 1 {
            self.first_done.d.next = self.relaxer.updated.val();
            self.second_done.d.next = self.passing.late.val();
        } else {
            self.first_done.d.next = self.passing.late.val();
            self.second_done.d.next = self.relaxer.updated.val();
        }
        self.first_out.next = self.first_done.q.val();
        self.second_out.next = self.second_done.q.val();
    }
}
