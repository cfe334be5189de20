use super::{Layout, SkidBuffer};
use crate::cells::{Ram, Reg};
use crate::kernel::*;

/// An output FIFO between a pipeline that cannot stall and a stream that can.
#[derive(LogicBlock)]
pub(crate) struct Fifo {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// There is room for every beat in flight, and for one that starts in this clock.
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
    read_enable: Flag<Local>,
    beats: Ram,
    sideband: Ram,
    skid: SkidBuffer,
    /// The addresses of the next read and the next write.
    read_pointer: Reg,
    write_pointer: Reg,
    /// The beats between them.
    occupancy: Reg,
    /// The occupancy leaves room for every beat in flight.
    has_room: Reg<bool>,
    /// The memories' outputs have a beat.
    read_valid: Reg<bool>,
    almost_full_level: Const,
}

impl Fifo {
    /// From a first beat in to its being taken, with no stall.
    pub const CLOCKS: usize = 3;
    /// `room` lags the occupancy by this many clocks.
    const LAG: usize = 2;

    fn in_flight(latency: usize) -> usize {
        latency + Self::LAG + 1
    }

    pub fn depth(latency: usize) -> usize {
        (Self::in_flight(latency) + Self::CLOCKS).next_power_of_two()
    }

    /// A beat arrives `latency` clocks after `room` let it start.
    pub fn new(layout: Layout, latency: usize) -> Self {
        Self::with_depth(layout, latency, Self::depth(latency))
    }

    /// The same, but so deep that it does not run dry while its pipeline starts again after a stall.
    pub fn gapless(layout: Layout, latency: usize) -> Self {
        Self::with_depth(layout, latency, 2 * Self::depth(latency))
    }

    fn with_depth(layout: Layout, latency: usize, depth: usize) -> Self {
        let in_flight = Self::in_flight(latency);
        Self {
            title: Title::new("fifo", format!("An output FIFO of {depth} beats.")),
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
            read_enable: Flag::default(),
            beats: Ram::new(depth, layout.beat()),
            sideband: Ram::new(depth, Shape::row(Format::unsigned(1), 2)),
            skid: SkidBuffer::new(layout),
            read_pointer: Reg::new(Format::index(depth)),
            write_pointer: Reg::new(Format::index(depth)),
            occupancy: Reg::new(Format::index(depth)),
            has_room: Reg::default(),
            read_valid: Reg::default(),
            almost_full_level: (depth - in_flight).into(),
        }
    }
}

impl Logic for Fifo {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, read_pointer, write_pointer, occupancy, has_room, read_valid);
        clock!(self, clock, beats, sideband, skid);

        self.read_enable.next = self.read_pointer.q.val() != self.write_pointer.q.val()
            && (self.skid.s_ready.val() || !self.read_valid.q.val());
        self.beats.write.next = self.valid.val();
        self.beats.write_address.next = self.write_pointer.q.val();
        self.beats.write_data.next = self.data.val();
        self.beats.read.next = self.read_enable.val();
        self.beats.read_address.next = self.read_pointer.q.val();
        self.sideband.write.next = self.valid.val();
        self.sideband.write_address.next = self.write_pointer.q.val();
        self.sideband.write_data[0].next = self.last.val().into();
        self.sideband.write_data[1].next = self.user.val().into();
        self.sideband.read.next = self.read_enable.val();
        self.sideband.read_address.next = self.read_pointer.q.val();

        if self.valid.val() {
            self.write_pointer.d.next = self.write_pointer.q.val() + 1;
        }
        if self.read_enable.val() {
            self.read_pointer.d.next = self.read_pointer.q.val() + 1;
        }
        self.read_valid.d.next =
            self.read_enable.val() || (self.read_valid.q.val() && !self.skid.s_ready.val());
        self.occupancy.d.next = self.write_pointer.q.val() - self.read_pointer.q.val();
        self.has_room.d.next = self.occupancy.q.val() < self.almost_full_level.val();
        if self.rst.val() {
            self.read_pointer.d.next = 0;
            self.write_pointer.d.next = 0;
            self.occupancy.d.next = 0;
            self.has_room.d.next = true;
            self.read_valid.d.next = false;
        }
        self.room.next = self.has_room.q.val();

        self.skid.rst.next = self.rst.val();
        self.skid.s_data.next = self.beats.read_data.val();
        self.skid.s_last.next = self.sideband.read_data[0].val() == 1;
        self.skid.s_user.next = self.sideband.read_data[1].val() == 1;
        self.skid.s_valid.next = self.read_valid.q.val();
        self.skid.m_ready.next = self.tready.val();
        self.tdata.next = self.skid.m_data.val();
        self.tlast.next = self.skid.m_last.val();
        self.tuser.next = self.skid.m_user.val();
        self.tvalid.next = self.skid.m_valid.val();
    }
}
