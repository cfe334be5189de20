use super::pixel_update::{CENTRE, PixelUpdate, STENCIL};
use super::words::*;
use crate::cells::{Delay, LutDelay, Reg};
use crate::kernel::*;

/// Shares one `PixelUpdate` between both half-sweeps. Their two pixels have the same colour, so in
/// every clock exactly one of them is updated and the other bypasses the unit.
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
    pixel_update: PixelUpdate,
    bypass: LutDelay,
    first_selected: Delay,
    /// The stencil of the pixel that is updated.
    selected: Vec<Reg>,
    /// The first half-sweep's pixel, updated or not.
    first_done: Reg,
    /// The second half-sweep's.
    second_done: Reg,
}

impl SweepLane {
    pub const CLOCKS: usize = PixelUpdate::CLOCKS + 2;

    pub fn new() -> Self {
        Self {
            title: Title::new(
                "lane",
                "Shares one pixel update between the red and the black half-sweep.",
            ),
            names: names![CENTRE],
            clock: Signal::default(),
            has_phase: Flag::default(),
            sweeps: Flag::default(),
            takes_residual: Flag::default(),
            is_first: Flag::default(),
            first: Wire::many(STENCIL, PIXEL.into()),
            second: Wire::many(STENCIL, PIXEL.into()),
            first_out: Wire::new(PIXEL),
            second_out: Wire::new(PIXEL),
            pixel_update: PixelUpdate::default(),
            bypass: LutDelay::new(PIXEL, Self::CLOCKS - 1),
            first_selected: Delay::free_running(unsigned(1), Self::CLOCKS - 1),
            selected: Reg::many(STENCIL, PIXEL),
            first_done: Reg::new(PIXEL),
            second_done: Reg::new(PIXEL),
        }
    }
}

impl Logic for SweepLane {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, first_done, second_done);
        clock!(self, clock, pixel_update, bypass, first_selected);
        self.pixel_update.has_phase.next = self.has_phase.val();
        self.pixel_update.sweeps.next = self.sweeps.val();
        self.pixel_update.takes_residual.next = self.takes_residual.val();

        for k in 0..self.selected.len() {
            self.selected[k].clock.next = self.clock.val();
            self.selected[k].d.next = self.selected[k].q.val();
            self.pixel_update.stencil[k].next = self.selected[k].q.val();
        }
        self.first_selected.din.next = self.is_first.val().into();
        if self.is_first.val() {
            for k in 0..self.selected.len() {
                self.selected[k].d.next = self.first[k].val();
            }
            self.bypass.din.next = self.second[CENTRE].val();
        } else {
            for k in 0..self.selected.len() {
                self.selected[k].d.next = self.second[k].val();
            }
            self.bypass.din.next = self.first[CENTRE].val();
        }

        if self.first_selected.dout.val() == 1 {
            self.first_done.d.next = self.pixel_update.updated.val();
            self.second_done.d.next = self.bypass.dout.val();
        } else {
            self.first_done.d.next = self.bypass.dout.val();
            self.second_done.d.next = self.pixel_update.updated.val();
        }
        self.first_out.next = self.first_done.q.val();
        self.second_out.next = self.second_done.q.val();
    }
}
