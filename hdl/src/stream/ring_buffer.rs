use super::Source;
use super::Stream;
use super::{Fifo, Layout};
use crate::cells::{Delay, Memory, Reg};
use crate::kernel::*;

/// Clocks from a read's start to its word.
const READ_CLOCKS: usize = Memory::LONG_STEPS + 1;

/// A deep FIFO whose writer can take words back. The reader sees only those that were committed.
#[derive(LogicBlock)]
pub(crate) struct RingBuffer {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// There is room for every word in flight, and for one that starts in this clock.
    pub room: Flag<Out>,
    pub write: Flag<In>,
    pub write_data: Wire<In>,
    /// Passes on every word that was written before this clock.
    pub commit: Flag<In>,
    /// Drops every word that has not been committed.
    pub rollback: Flag<In>,
    pub m_axis: Source,
    read: Flag<Local>,
    memory: Memory,
    in_flight: Delay,
    fifo: Fifo,
    /// The inputs, registered so that they can reach every bank.
    writing: Reg<bool>,
    committing: Reg<bool>,
    rolling_back: Reg<bool>,
    word: Reg,
    /// The address of the next write, of the first word that is not committed, and of the next
    /// read.
    write_pointer: Reg,
    commit_pointer: Reg,
    read_pointer: Reg,
    /// The last of those, registered beside the memory.
    read_address: Reg,
    /// The words from the read pointer to the write pointer, before and after wrapping.
    distance: Reg,
    occupancy: Reg,
    /// The occupancy leaves room for every word in flight.
    has_room: Reg<bool>,
    depth: Const,
    last_address: Const,
    almost_full_level: Const,
}

impl RingBuffer {
    /// From a word that is committed as it is written to its being taken, with no stall.
    pub const CLOCKS: usize = 3 + READ_CLOCKS + Fifo::CLOCKS;

    /// The words that `room` holds back: those in flight, and those that its count lags by.
    pub const fn reserve(latency: usize) -> usize {
        latency + 6
    }

    /// A word is written at most `latency` clocks after `room` let it start.
    pub fn new(depth: usize, format: Format, latency: usize) -> Self {
        let address = Format::index(depth);
        Self {
            title: Title::new(
                "ring_buffer",
                format!("A FIFO of {depth} words, with commit and rollback."),
            ),
            clock: Signal::default(),
            rst: Flag::default(),
            room: Flag::default(),
            write: Flag::default(),
            write_data: Wire::new(format),
            commit: Flag::default(),
            rollback: Flag::default(),
            m_axis: Source::of_words(format),
            read: Flag::default(),
            memory: Memory::with_steps(depth, format, Memory::LONG_STEPS),
            in_flight: Delay::with_reset(Format::unsigned(1), READ_CLOCKS),
            fifo: Fifo::gapless(Layout::of_words(format), READ_CLOCKS),
            writing: Reg::default(),
            committing: Reg::default(),
            rolling_back: Reg::default(),
            word: Reg::new(format),
            write_pointer: Reg::new(address),
            commit_pointer: Reg::new(address),
            read_pointer: Reg::new(address),
            read_address: Reg::new(address),
            distance: Reg::new(Format::signed(address.bits + 1)),
            occupancy: Reg::new(address),
            has_room: Reg::default(),
            depth: depth.into(),
            last_address: (depth - 1).into(),
            almost_full_level: (depth - Self::reserve(latency)).into(),
        }
    }
}

impl Logic for RingBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, writing, committing, rolling_back, word, write_pointer);
        dff_setup!(self, clock, commit_pointer, read_pointer, read_address, distance, occupancy);
        dff_setup!(self, clock, has_room);
        clock!(self, clock, memory, in_flight, fifo);

        self.writing.d.next = self.write.val();
        self.word.d.next = self.write_data.val();
        self.committing.d.next = self.commit.val();
        self.rolling_back.d.next = self.rollback.val();
        self.memory.write.next = self.writing.q.val();
        self.memory.write_address.next = self.write_pointer.q.val();
        self.memory.write_data.next = self.word.q.val();
        if self.rolling_back.q.val() {
            self.write_pointer.d.next = self.commit_pointer.q.val();
        } else if self.writing.q.val() {
            if self.write_pointer.q.val() == self.last_address.val() {
                self.write_pointer.d.next = 0;
            } else {
                self.write_pointer.d.next = self.write_pointer.q.val() + 1;
            }
        }
        if self.committing.q.val() {
            self.commit_pointer.d.next = self.write_pointer.q.val();
        }

        self.read.next =
            self.fifo.room.val() && self.read_pointer.q.val() != self.commit_pointer.q.val();
        if self.read.val() {
            if self.read_pointer.q.val() == self.last_address.val() {
                self.read_pointer.d.next = 0;
            } else {
                self.read_pointer.d.next = self.read_pointer.q.val() + 1;
            }
        }
        self.read_address.d.next = self.read_pointer.q.val();
        self.memory.ce.next = true;
        self.memory.read_address.next = self.read_address.q.val();
        self.in_flight.rst.next = self.rst.val();
        self.in_flight.din.next = self.read.val().into();

        self.distance.d.next = self.write_pointer.q.val() - self.read_pointer.q.val();
        if self.distance.q.val() < 0 {
            self.occupancy.d.next = self.distance.q.val() + self.depth.val();
        } else {
            self.occupancy.d.next = self.distance.q.val();
        }
        self.has_room.d.next = self.occupancy.q.val() < self.almost_full_level.val();
        self.room.next = self.has_room.q.val();
        if self.rst.val() {
            self.writing.d.next = false;
            self.committing.d.next = false;
            self.rolling_back.d.next = false;
            self.write_pointer.d.next = 0;
            self.commit_pointer.d.next = 0;
            self.read_pointer.d.next = 0;
            self.distance.d.next = 0;
            self.occupancy.d.next = 0;
            self.has_room.d.next = true;
        }

        self.fifo.rst.next = self.rst.val();
        self.fifo.s_axis.tdata[0].next = self.memory.read_data.val();
        self.fifo.s_axis.tlast.next = false;
        self.fifo.s_axis.tvalid.next = self.in_flight.dout.val() == 1;
        Stream::join(&mut self.fifo.m_axis, &mut self.m_axis);
    }
}
