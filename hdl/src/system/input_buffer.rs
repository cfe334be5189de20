use crate::kernel::*;
use crate::stream::{Layout, RingBuffer, StreamPorts};

/// Holds the beats that arrive while the core is busy. It is deep enough that `tready` stays high at
/// the stated pixel rate.
#[derive(LogicBlock)]
pub(super) struct InputBuffer {
    title: Title,
    io: StreamPorts,
    last: Wire<Local>,
    user: Wire<Local>,
    /// `tdest`, `tuser` and `tlast`, and then those with one more sample in each.
    packed: Vec<Wire<Local>>,
    sample: Bus<Local>,
    fifo: RingBuffer,
    sample_at: Vec<Const>,
    lanes: Const<usize>,
}
ports!(InputBuffer, StreamPorts);

impl InputBuffer {
    /// From a beat in to its being taken, with no stall.
    pub const CLOCKS: usize = RingBuffer::CLOCKS;
    /// The most bits of samples in a beat.
    pub const MAX_SAMPLE_BITS: usize = 120;

    /// A word of its RAM.
    pub fn word(layout: Layout) -> Format {
        Format::unsigned(2 + layout.dest().bits + layout.lanes * layout.sample.bits)
    }

    pub fn new(layout: Layout, depth: usize) -> Self {
        let (word, lanes, bits) = (Self::word(layout), layout.lanes, layout.sample.bits);
        Self {
            title: Title::new("input_buffer", format!("An input FIFO of {depth} beats.")),
            io: StreamPorts::new(layout, layout).without_error(),
            last: Wire::new(Format::unsigned(1)),
            user: Wire::new(Format::unsigned(1)),
            packed: Wire::many(lanes + 1, word.into()),
            sample: Bus::new(Shape::row(Format::unsigned(bits), lanes)),
            fifo: RingBuffer::new(depth, word, 0),
            sample_at: (0..lanes).map(|j| (word.bits - (lanes - j) * bits).into()).collect(),
            lanes: lanes.into(),
        }
    }
}

impl Logic for InputBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, fifo);

        self.last.next = self.s_axis.tlast.val().into();
        self.user.next = self.s_axis.tuser.val().into();
        self.packed[0].next = self.s_axis.tdest.val() << 2 | self.user.val() << 1 | self.last.val();
        for j in 0..self.lanes.val() {
            self.sample[j].next = self.s_axis.tdata[j].val();
            self.packed[j + 1].next =
                self.packed[j].val() | self.sample[j].val() << self.sample_at[j].val();
        }
        self.s_axis.tready.next = self.fifo.room.val();
        self.fifo.rst.next = self.rst.val();
        self.fifo.write.next = self.s_axis.tvalid.val() && self.fifo.room.val();
        self.fifo.write_data.next = self.packed[self.lanes.val()].val();
        self.fifo.commit.next = true;
        self.fifo.rollback.next = false;

        // The bits above a sample are padding, which the core ignores.
        self.fifo.m_axis.tready.next = self.m_axis.tready.val();
        self.m_axis.tvalid.next = self.fifo.m_axis.tvalid.val();
        self.m_axis.tlast.next = self.fifo.m_axis.tdata[0].val() & 1 == 1;
        self.m_axis.tuser.next = self.fifo.m_axis.tdata[0].val() & 2 == 2;
        self.m_axis.tdest.next = self.fifo.m_axis.tdata[0].val() >> 2;
        for j in 0..self.lanes.val() {
            self.m_axis.tdata[j].next = self.fifo.m_axis.tdata[0].val() >> self.sample_at[j].val();
        }
    }
}
