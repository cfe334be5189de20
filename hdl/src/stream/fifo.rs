use super::Sink;
use super::Source;
use super::Stream;
use super::{Layout, SkidBuffer};
use crate::cells::{Delay, Ram, Reg};
use crate::kernel::*;

/// An output FIFO between a pipeline that cannot stall and a stream that can.
#[derive(LogicBlock)]
pub(crate) struct Fifo {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// There is room for every beat in flight, and for one that starts in this clock.
    pub room: Flag<Out>,
    pub s_axis: Sink,
    pub m_axis: Source,
    /// The memories' read ports take a step, and in it start to read a beat.
    ce: Flag<Local>,
    read: Flag<Local>,
    last: Wire<Local>,
    user: Wire<Local>,
    beats: Ram,
    /// `tdest`, `tuser` and `tlast`.
    sideband: Ram,
    skid: SkidBuffer,
    /// The addresses of the next read and the next write.
    read_pointer: Reg,
    write_pointer: Reg,
    /// The beats between them.
    occupancy: Reg,
    /// The occupancy leaves room for every beat in flight.
    has_room: Reg<bool>,
    /// Follows a beat through the memories' read ports.
    read_valid: Delay,
    almost_full_level: Const,
}

impl Fifo {
    /// From a first beat in to its being taken, with no stall.
    pub const CLOCKS: usize = Ram::STEPS + 2;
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
            s_axis: Sink::new(layout).without_ready(),
            m_axis: Source::new(layout),
            ce: Flag::default(),
            read: Flag::default(),
            last: Wire::new(Format::unsigned(1)),
            user: Wire::new(Format::unsigned(1)),
            beats: Ram::new(depth, layout.beat()),
            sideband: Ram::new(depth, Format::unsigned(2 + layout.dest().bits).into()),
            skid: SkidBuffer::new(layout),
            read_pointer: Reg::new(Format::index(depth)),
            write_pointer: Reg::new(Format::index(depth)),
            occupancy: Reg::new(Format::index(depth)),
            has_room: Reg::default(),
            read_valid: Delay::flag(Ram::STEPS),
            almost_full_level: (depth - in_flight).into(),
        }
    }
}

impl Logic for Fifo {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, read_pointer, write_pointer, occupancy, has_room);
        clock!(self, clock, beats, sideband, read_valid, skid);

        self.ce.next = self.skid.s_axis.tready.val();
        self.read.next = self.ce.val() && self.read_pointer.q.val() != self.write_pointer.q.val();
        self.beats.write.next = self.s_axis.tvalid.val();
        self.beats.write_address.next = self.write_pointer.q.val();
        self.beats.write_data.next = self.s_axis.tdata.val();
        self.beats.ce.next = self.ce.val();
        self.beats.read_address.next = self.read_pointer.q.val();
        self.sideband.write.next = self.s_axis.tvalid.val();
        self.sideband.write_address.next = self.write_pointer.q.val();
        self.last.next = self.s_axis.tlast.val().into();
        self.user.next = self.s_axis.tuser.val().into();
        self.sideband.write_data[0].next =
            self.s_axis.tdest.val() << 2 | self.user.val() << 1 | self.last.val();
        self.sideband.ce.next = self.ce.val();
        self.sideband.read_address.next = self.read_pointer.q.val();

        if self.s_axis.tvalid.val() {
            self.write_pointer.d.next = self.write_pointer.q.val() + 1;
        }
        if self.read.val() {
            self.read_pointer.d.next = self.read_pointer.q.val() + 1;
        }
        self.read_valid.rst.next = self.rst.val();
        self.read_valid.ce.next = self.ce.val();
        self.read_valid.din.next = self.read.val().into();
        self.occupancy.d.next = self.write_pointer.q.val() - self.read_pointer.q.val();
        self.has_room.d.next = self.occupancy.q.val() < self.almost_full_level.val();
        if self.rst.val() {
            self.read_pointer.d.next = 0;
            self.write_pointer.d.next = 0;
            self.occupancy.d.next = 0;
            self.has_room.d.next = true;
        }
        self.room.next = self.has_room.q.val();

        self.skid.rst.next = self.rst.val();
        self.skid.s_axis.tdata.next = self.beats.read_data.val();
        self.skid.s_axis.tlast.next = self.sideband.read_data[0].val() & 1 == 1;
        self.skid.s_axis.tuser.next = self.sideband.read_data[0].val() & 2 == 2;
        self.skid.s_axis.tdest.next = self.sideband.read_data[0].val() >> 2;
        self.skid.s_axis.tvalid.next = self.read_valid.dout.val() == 1;
        Stream::join(&mut self.skid.m_axis, &mut self.m_axis);
    }
}
