use super::{Layout, Skid};
use crate::cells::{Ram, Reg};
use crate::kernel::*;

/// Takes the beats of a pipeline that cannot stall, and offers them on a stream that can.
#[derive(LogicBlock)]
pub(crate) struct Queue {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// All that is under way, and what is started in this clock, will find a place.
    pub room: Flag<Out>,
    pub data: Bus<In>,
    pub last: Flag<In>,
    pub user: Flag<In>,
    pub valid: Flag<In>,
    pub tdata: Bus<Out>,
    pub tlast: Flag<Out>,
    pub tuser: Flag<Out>,
    pub tvalid: Flag<Out>,
    pub tready: Flag<In>,
    fetches: Flag<Local>,
    beats: Ram,
    markers: Ram,
    skid: Skid,
    head: Reg,
    tail: Reg,
    held: Reg,
    has_room: Reg<bool>,
    /// The memories' outputs have a beat.
    fetched: Reg<bool>,
    most_held: Const,
}

impl Queue {
    /// From a first beat in to its being taken, with no stall.
    pub const CLOCKS: usize = 3;
    /// `room` lags the beats that are held by this much.
    const LAG: usize = 2;

    fn under_way(latency: usize) -> usize {
        latency + Self::LAG + 1
    }

    pub fn depth(latency: usize) -> usize {
        (Self::under_way(latency) + Self::CLOCKS).next_power_of_two()
    }

    /// A beat arrives `latency` clocks after `room` let it start.
    pub fn new(layout: Layout, latency: usize) -> Self {
        let (under_way, depth) = (Self::under_way(latency), Self::depth(latency));
        Self {
            title: Title::new("queue", format!("Holds up to {depth} beats while the sink stalls.")),
            clock: Signal::default(),
            rst: Flag::default(),
            room: Flag::default(),
            data: Bus::new(layout.beat()),
            last: Flag::default(),
            user: Flag::optional(layout.video),
            valid: Flag::default(),
            tdata: Bus::new(layout.beat()),
            tlast: Flag::default(),
            tuser: Flag::optional(layout.video),
            tvalid: Flag::default(),
            tready: Flag::default(),
            fetches: Flag::default(),
            beats: Ram::new(depth, layout.beat()),
            markers: Ram::new(depth, Shape::row(Format::unsigned(1), 2)),
            skid: Skid::new(layout),
            head: Reg::new(Format::index(depth)),
            tail: Reg::new(Format::index(depth)),
            held: Reg::new(Format::index(depth)),
            has_room: Reg::default(),
            fetched: Reg::default(),
            most_held: (depth - under_way).into(),
        }
    }
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, head, tail, held, has_room, fetched);
        clock!(self, clock, beats, markers, skid);

        self.fetches.next = self.head.q.val() != self.tail.q.val()
            && (self.skid.s_ready.val() || !self.fetched.q.val());
        self.beats.write.next = self.valid.val();
        self.beats.write_address.next = self.tail.q.val();
        self.beats.write_data.next = self.data.val();
        self.beats.read.next = self.fetches.val();
        self.beats.read_address.next = self.head.q.val();
        self.markers.write.next = self.valid.val();
        self.markers.write_address.next = self.tail.q.val();
        self.markers.write_data[0].next = self.last.val().into();
        self.markers.write_data[1].next = self.user.val().into();
        self.markers.read.next = self.fetches.val();
        self.markers.read_address.next = self.head.q.val();

        if self.valid.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }
        if self.fetches.val() {
            self.head.d.next = self.head.q.val() + 1;
        }
        self.fetched.d.next =
            self.fetches.val() || (self.fetched.q.val() && !self.skid.s_ready.val());
        self.held.d.next = self.tail.q.val() - self.head.q.val();
        self.has_room.d.next = self.held.q.val() < self.most_held.val();
        if self.rst.val() {
            self.head.d.next = 0;
            self.tail.d.next = 0;
            self.held.d.next = 0;
            self.has_room.d.next = true;
            self.fetched.d.next = false;
        }
        self.room.next = self.has_room.q.val();

        self.skid.rst.next = self.rst.val();
        self.skid.s_data.next = self.beats.read_data.val();
        self.skid.s_last.next = self.markers.read_data[0].val() == 1;
        self.skid.s_user.next = self.markers.read_data[1].val() == 1;
        self.skid.s_valid.next = self.fetched.q.val();
        self.skid.m_ready.next = self.tready.val();
        self.tdata.next = self.skid.m_data.val();
        self.tlast.next = self.skid.m_last.val();
        self.tuser.next = self.skid.m_user.val();
        self.tvalid.next = self.skid.m_valid.val();
    }
}
