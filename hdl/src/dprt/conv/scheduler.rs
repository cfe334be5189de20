use super::{Config, Frame};
use crate::cells::{Fanout, Reg};
use crate::kernel::*;

const IMAGE: i128 = Frame::Image as i128;

/// Stalls the forward transform, so that its directions come when there is a convolver for them:
/// J in a row, once in N clocks. A kernel's come without a break.
#[derive(LogicBlock)]
pub(super) struct Scheduler {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// The forward transform's ports of these names, and the `tdest` of the frame that it has.
    pub out_coming: Flag<In>,
    pub advance: Flag<Out>,
    pub lane_advance: Bus<Out>,
    pub next_kind: Wire<In>,
    /// The inverse transform has room again.
    pub resume: Flag<In>,
    /// The row of `direction` is taken in the next clock; an image's by convolver `slot`.
    pub takes: Flag<Out>,
    pub direction: Wire<Out>,
    pub slot: Wire<Out>,
    pub kind: Wire<Out>,

    /// The forward transform's row is valid in the next step, and in this one.
    will_show: Reg<bool>,
    shows: Reg<bool>,
    steps: Fanout,
    /// A frame's first row is waiting.
    arrived: Reg<bool>,
    has_room: Reg<bool>,
    running: Reg<bool>,
    taking: Reg<bool>,
    m: Reg,
    phase: Reg,
    this_kind: Reg,
    n: Const,
    convolvers: Const,
}

impl Scheduler {
    /// From a frame's first row being shown to its being taken, if nothing is in the way.
    pub const CLOCKS: usize = 2;

    pub fn new(config: &Config) -> Self {
        let (n, kind) = (config.transform.n, Format::index(Frame::KINDS));
        Self {
            title: Title::new("scheduler", "Hands each direction to a convolver that is free."),
            names: names![IMAGE],
            clock: Signal::default(),
            rst: Flag::default(),
            out_coming: Flag::default(),
            advance: Flag::default(),
            lane_advance: Bus::new(Shape::flags(n)),
            next_kind: Wire::new(kind),
            resume: Flag::default(),
            takes: Flag::default(),
            direction: Wire::new(Format::index(n + 1)),
            slot: Wire::new(Format::index(n)),
            kind: Wire::new(kind),
            will_show: Reg::default(),
            shows: Reg::default(),
            steps: Fanout::flag(n),
            arrived: Reg::default(),
            has_room: Reg::default(),
            running: Reg::default(),
            taking: Reg::default(),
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
        dff_setup!(self, clock, will_show, shows, arrived, has_room, running, taking);
        dff_setup!(self, clock, m, phase, this_kind);
        clock!(self, clock, steps);

        self.advance.next = self.steps.late.val() == 1;
        self.lane_advance.next = self.steps.lane.val();
        self.steps.advance.next = true;
        self.steps.early.next = (self.rst.val()
            || self.taking.q.val()
            || (self.advance.val() && !self.will_show.q.val()))
        .into();
        if self.advance.val() {
            self.will_show.d.next = self.out_coming.val();
            self.shows.d.next = self.will_show.q.val();
            if self.will_show.q.val() && !self.shows.q.val() {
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
                    self.taking.d.next = false;
                }
                if self.phase.q.val() == self.n.val() - 1 {
                    self.phase.d.next = 0;
                    self.taking.d.next = true;
                }
            }
            if self.taking.q.val() {
                self.m.d.next = self.m.q.val() + 1;
                if self.m.q.val() == self.n.val() {
                    self.m.d.next = 0;
                    self.running.d.next = false;
                    self.taking.d.next = false;
                }
            }
        } else if self.arrived.q.val() && self.has_room.q.val() {
            self.arrived.d.next = false;
            self.has_room.d.next = self.next_kind.val() != IMAGE;
            self.running.d.next = true;
            self.taking.d.next = true;
            self.phase.d.next = 0;
            self.this_kind.d.next = self.next_kind.val();
        }

        if self.rst.val() {
            self.will_show.d.next = false;
            self.shows.d.next = false;
            self.arrived.d.next = false;
            self.has_room.d.next = true;
            self.running.d.next = false;
            self.taking.d.next = false;
            self.m.d.next = 0;
        }

        self.takes.next = self.taking.q.val();
        self.direction.next = self.m.q.val();
        self.slot.next = self.phase.q.val();
        self.kind.next = self.this_kind.q.val();
    }
}
