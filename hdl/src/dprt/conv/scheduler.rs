use super::{Config, Frame};
use crate::cells::{Fanout, Reg};
use crate::kernel::*;

const IMAGE: i128 = Frame::Image as i128;

/// Stalls the forward transform until a convolver is free. An image's directions are issued in
/// bursts of J, once every N clocks. A kernel's are issued without a gap.
#[derive(LogicBlock)]
pub(super) struct Scheduler {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// The forward transform's ports of these names, and the `tdest` of the frame that it has.
    pub out_valid_ahead: Flag<In>,
    pub ce: Flag<Out>,
    pub ram_ce: Flag<Out>,
    pub lane_ce: Bus<Out>,
    pub next_kind: Wire<In>,
    /// The inverse transform has room again.
    pub resume: Flag<In>,
    /// The row of `direction` is taken in the next clock; an image's by convolver `slot`.
    pub accept: Flag<Out>,
    pub direction: Wire<Out>,
    pub slot: Wire<Out>,
    pub kind: Wire<Out>,

    /// The forward transform's row is valid in the next step, and in this one.
    row_valid_next: Reg<bool>,
    row_valid: Reg<bool>,
    forward_ce: Fanout,
    /// One more copy of it, for the RAMs.
    ram_copy: Fanout,
    /// A frame's first row is waiting.
    arrived: Reg<bool>,
    /// The inverse transform can take a frame.
    has_room: Reg<bool>,
    /// A frame's directions are being issued.
    running: Reg<bool>,
    /// One is issued in this clock.
    accepting: Reg<bool>,
    /// The direction that is issued.
    m: Reg,
    /// The clock within the N of a burst, which is also the convolver's number.
    phase: Reg,
    /// The `tdest` of the frame that is being issued.
    this_kind: Reg,
    n: Const,
    convolvers: Const,
}

impl Scheduler {
    /// Clocks from a frame's first row being valid to its being accepted, with no stall.
    pub const CLOCKS: usize = 2;

    pub fn new(config: &Config) -> Self {
        let (n, kind) = (config.transform.n, Format::index(Frame::KINDS));
        Self {
            title: Title::new("scheduler", "Hands each direction to a convolver that is free."),
            names: names![IMAGE],
            clock: Signal::default(),
            rst: Flag::default(),
            out_valid_ahead: Flag::default(),
            ce: Flag::default(),
            ram_ce: Flag::default(),
            lane_ce: Bus::new(Shape::flags(n)),
            next_kind: Wire::new(kind),
            resume: Flag::default(),
            accept: Flag::default(),
            direction: Wire::new(Format::index(n + 1)),
            slot: Wire::new(Format::index(n)),
            kind: Wire::new(kind),
            row_valid_next: Reg::default(),
            row_valid: Reg::default(),
            ram_copy: Fanout::flag(1),
            forward_ce: Fanout::flag(n),
            arrived: Reg::default(),
            has_room: Reg::default(),
            running: Reg::default(),
            accepting: Reg::default(),
            m: Reg::new(Format::index(n + 1)),
            phase: Reg::new(Format::index(n)),
            this_kind: Reg::new(kind),
            n: n.into(),
            convolvers: config.convolvers.into(),
        }
    }
}

impl Logic for Scheduler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, row_valid_next, row_valid, arrived, has_room, running, accepting);
        dff_setup!(self, clock, m, phase, this_kind);
        clock!(self, clock, forward_ce, ram_copy);

        self.ce.next = self.forward_ce.dout.val() == 1;
        self.lane_ce.next = self.forward_ce.lane.val();
        self.ram_ce.next = self.ram_copy.dout.val() == 1;
        self.ram_copy.ce.next = true;
        self.ram_copy.din.next = self.forward_ce.din.val();
        self.forward_ce.ce.next = true;
        self.forward_ce.din.next = (self.rst.val()
            || self.accepting.q.val()
            || (self.ce.val() && !self.row_valid_next.q.val()))
        .into();
        if self.ce.val() {
            self.row_valid_next.d.next = self.out_valid_ahead.val();
            self.row_valid.d.next = self.row_valid_next.q.val();
            if self.row_valid_next.q.val() && !self.row_valid.q.val() {
                self.arrived.d.next = true;
            }
        }

        if self.resume.val() {
            self.has_room.d.next = true;
        }
        if self.running.q.val() {
            if self.this_kind.q.val() == IMAGE {
                self.phase.d.next = self.phase.q.val() + 1;
                if self.phase.q.val() == self.convolvers.val() - 1 {
                    self.accepting.d.next = false;
                }
                if self.phase.q.val() == self.n.val() - 1 {
                    self.phase.d.next = 0;
                    self.accepting.d.next = true;
                }
            }
            if self.accepting.q.val() {
                self.m.d.next = self.m.q.val() + 1;
                if self.m.q.val() == self.n.val() {
                    self.m.d.next = 0;
                    self.running.d.next = false;
                    self.accepting.d.next = false;
                }
            }
        } else if self.arrived.q.val() && self.has_room.q.val() {
            self.arrived.d.next = false;
            self.has_room.d.next = self.next_kind.val() != IMAGE;
            self.running.d.next = true;
            self.accepting.d.next = true;
            self.phase.d.next = 0;
            self.this_kind.d.next = self.next_kind.val();
        }

        if self.rst.val() {
            self.row_valid_next.d.next = false;
            self.row_valid.d.next = false;
            self.arrived.d.next = false;
            self.has_room.d.next = true;
            self.running.d.next = false;
            self.accepting.d.next = false;
            self.m.d.next = 0;
        }

        self.accept.next = self.accepting.q.val();
        self.direction.next = self.m.q.val();
        self.slot.next = self.phase.q.val();
        self.kind.next = self.this_kind.q.val();
    }
}
