use super::{ADDRESS, BUFFERED_BURSTS, BURST, BURST_BYTES, FRAMES, Region};
use crate::cells::Reg;
use crate::kernel::*;
use crate::stream::RingBuffer;
use crate::stream::Source;

/// Reads each stored frame back. It asks only for what its buffer has room for, so it never stalls the bus.
#[derive(LogicBlock)]
pub struct Reader {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// Another frame is in the memory.
    pub stored: Flag<In>,
    /// `tuser` marks a pixel whose read had an error response.
    pub m_axis: Source,
    pub error: Flag<Out>,
    pub araddr: Wire<Out>,
    pub arvalid: Flag<Out>,
    pub arready: Flag<In>,
    pub rdata: Wire<In>,
    pub rresp: Wire<In>,
    pub rvalid: Flag<In>,
    lane: Wire<Local>,
    asks: Flag<Local>,
    buffer: RingBuffer,
    /// The stored frames that have not been wholly asked for.
    frames: Reg,
    /// The next burst's number in the memory, and in its frame.
    burst: Reg,
    bursts: Reg,
    /// A burst's address is on offer.
    addressing: Reg<bool>,
    /// That burst ends its frame, and it ends the core's region.
    at_last_burst: Reg<bool>,
    at_region_end: Reg<bool>,
    /// A frame's last burst was accepted in the last clock.
    has_asked_for_frame: Reg<bool>,
    /// The bursts that have been asked for, and whose pixels have not all been taken.
    reserved: Reg,
    /// The next pixel's place in its burst.
    pixels: Reg,
    /// A burst's last pixel was taken in the last clock.
    burst_is_taken: Reg<bool>,
    /// The last beat had an error response.
    has_error: Reg<bool>,
    lane_at: Vec<Const>,
    number: Vec<Const>,
    failed_at: Const,
    last_lane: Const,
    last_pixel: Const,
    max_reserved: Const,
    burst_at: Const,
    /// The base address, in bursts.
    first_burst: Const,
    last_burst: Const,
    last_of_frame: Const,
}

impl Reader {
    pub fn new(region: Region, pixel: Format) -> Self {
        let summary =
            format!("Reads frames from the memory, in bursts of {} beats.", region.burst_beats());
        Self {
            title: Title::new("axi_reader", summary),
            clock: Signal::default(),
            rst: Flag::default(),
            stored: Flag::default(),
            m_axis: Source::of_words(pixel).with_user(true),
            error: Flag::default(),
            araddr: Wire::new(ADDRESS),
            arvalid: Flag::default(),
            arready: Flag::default(),
            rdata: Wire::new(region.data()),
            rresp: Wire::new(Format::unsigned(2)),
            rvalid: Flag::default(),
            lane: Wire::new(region.lane()),
            asks: Flag::default(),
            buffer: RingBuffer::new(
                BUFFERED_BURSTS * region.burst_beats(),
                Format::unsigned(region.data_bits + 1),
                0,
            ),
            frames: Reg::new(Format::index(FRAMES + 1)),
            burst: Reg::new(BURST),
            bursts: Reg::new(Format::index(region.frame_bursts)),
            addressing: Reg::default(),
            at_last_burst: Reg::default(),
            at_region_end: Reg::default(),
            has_asked_for_frame: Reg::default(),
            reserved: Reg::new(Format::index(BUFFERED_BURSTS)),
            pixels: Reg::new(Format::index(region.burst_pixels())),
            burst_is_taken: Reg::default(),
            has_error: Reg::default(),
            lane_at: (0..region.data_bits).step_by(region.pixel_bits).map(Const::from).collect(),
            number: (0..region.data_bits / region.pixel_bits).map(Const::from).collect(),
            failed_at: region.data_bits.into(),
            last_lane: (region.data_bits / region.pixel_bits - 1).into(),
            last_pixel: (region.burst_pixels() - 1).into(),
            max_reserved: (BUFFERED_BURSTS - 1).into(),
            burst_at: clog2(BURST_BYTES).into(),
            first_burst: region.first_burst().into(),
            last_burst: (region.first_burst() + FRAMES * region.frame_bursts - 1).into(),
            last_of_frame: (region.frame_bursts - 1).into(),
        }
    }
}

impl Logic for Reader {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, frames, burst, bursts, addressing, at_last_burst, at_region_end);
        dff_setup!(self, clock, has_asked_for_frame, reserved, pixels, burst_is_taken, has_error);
        clock!(self, clock, buffer);

        self.asks.next = !self.addressing.q.val()
            && !self.has_asked_for_frame.q.val()
            && self.frames.q.val() != 0
            && self.reserved.q.val() != self.max_reserved.val();
        self.at_last_burst.d.next = self.bursts.q.val() == self.last_of_frame.val();
        self.at_region_end.d.next = self.burst.q.val() == self.last_burst.val();
        self.has_asked_for_frame.d.next =
            self.addressing.q.val() && self.arready.val() && self.at_last_burst.q.val();
        if self.asks.val() {
            self.addressing.d.next = true;
        } else if self.addressing.q.val() && self.arready.val() {
            self.addressing.d.next = false;
            if self.at_last_burst.q.val() {
                self.bursts.d.next = 0;
            } else {
                self.bursts.d.next = self.bursts.q.val() + 1;
            }
            if self.at_region_end.q.val() {
                self.burst.d.next = self.first_burst.val();
            } else {
                self.burst.d.next = self.burst.q.val() + 1;
            }
        }
        if self.stored.val() && !self.has_asked_for_frame.q.val() {
            self.frames.d.next = self.frames.q.val() + 1;
        } else if self.has_asked_for_frame.q.val() && !self.stored.val() {
            self.frames.d.next = self.frames.q.val() - 1;
        }
        if self.asks.val() && !self.burst_is_taken.q.val() {
            self.reserved.d.next = self.reserved.q.val() + 1;
        } else if self.burst_is_taken.q.val() && !self.asks.val() {
            self.reserved.d.next = self.reserved.q.val() - 1;
        }
        self.araddr.next = self.burst.q.val() << self.burst_at.val();
        self.arvalid.next = self.addressing.q.val();

        self.has_error.d.next = self.rvalid.val() && self.rresp.val() >> 1 == 1;
        self.error.next = self.has_error.q.val();
        self.buffer.rst.next = self.rst.val();
        self.buffer.write.next = self.rvalid.val();
        self.buffer.write_data.next =
            (self.rresp.val() >> 1) << self.failed_at.val() | self.rdata.val();
        self.buffer.commit.next = true;
        self.buffer.rollback.next = false;

        self.lane.next = self.pixels.q.val();
        self.m_axis.tdata[0].next = self.buffer.m_axis.tdata[0].val();
        for k in 1..self.number.len() {
            if self.lane.val() == self.number[k].val() {
                self.m_axis.tdata[0].next =
                    self.buffer.m_axis.tdata[0].val() >> self.lane_at[k].val();
            }
        }
        self.m_axis.tuser.next = self.buffer.m_axis.tdata[0].val() >> self.failed_at.val() == 1;
        self.m_axis.tvalid.next = self.buffer.m_axis.tvalid.val();
        self.buffer.m_axis.tready.next =
            self.m_axis.tready.val() && self.lane.val() == self.last_lane.val();
        if self.buffer.m_axis.tvalid.val() && self.m_axis.tready.val() {
            self.pixels.d.next = self.pixels.q.val() + 1;
        }
        self.burst_is_taken.d.next = self.buffer.m_axis.tvalid.val()
            && self.m_axis.tready.val()
            && self.pixels.q.val() == self.last_pixel.val();

        if self.rst.val() {
            self.frames.d.next = 0;
            self.burst.d.next = self.first_burst.val();
            self.bursts.d.next = 0;
            self.addressing.d.next = false;
            self.has_asked_for_frame.d.next = false;
            self.reserved.d.next = 0;
            self.pixels.d.next = 0;
            self.burst_is_taken.d.next = false;
            self.has_error.d.next = false;
        }
    }
}
