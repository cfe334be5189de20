use super::{ADDRESS, BUFFERED_BURSTS, BURST, BURST_BYTES, FRAMES, Region};
use crate::cells::{Delay, Reg};
use crate::kernel::*;
use crate::stream::RingBuffer;

/// The bursts that may wait for their responses.
const MAX_PENDING: i128 = 32;
/// From `room` to the write of a beat.
const LATENCY: usize = 4;

/// Packs the guided pixels into bursts, and writes each when it is complete.
#[derive(LogicBlock)]
pub struct Writer {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub room: Flag<Out>,
    pub write: Flag<In>,
    pub write_data: Wire<In>,
    /// The frame is complete, or is to be dropped.
    pub done: Flag<In>,
    pub aborted: Flag<In>,
    /// The whole frame is in the memory.
    pub stored: Flag<Out>,
    /// The second pass has finished with the oldest frame.
    pub released: Flag<In>,
    /// A write of the oldest frame got an error response.
    pub frame_has_failed: Flag<Out>,
    pub error: Flag<Out>,
    pub awaddr: Wire<Out>,
    pub awvalid: Flag<Out>,
    pub awready: Flag<In>,
    pub wdata: Wire<Out>,
    pub wlast: Flag<Out>,
    pub wvalid: Flag<Out>,
    pub wready: Flag<In>,
    pub bresp: Wire<In>,
    pub bvalid: Flag<In>,
    lane: Wire<Local>,
    is_settled: Flag<Local>,
    buffer: RingBuffer,
    /// The two ends of a frame wait for its last pixel to be counted.
    ending: Delay,
    /// The beat that is being packed, and the next pixel's place in its burst.
    beat: Reg,
    pixels: Reg,
    /// The last pixel completed a beat, and a burst.
    beat_is_full: Reg<bool>,
    burst_is_full: Reg<bool>,
    /// That burst's last beat is in the buffer.
    committing: Reg<bool>,
    /// The complete bursts that have no address yet, and those that have no response.
    unaddressed: Reg,
    pending: Reg,
    /// The number of the next burst, and of its frame's first.
    burst: Reg,
    frame_start: Reg,
    /// A burst's address is on offer.
    addressing: Reg<bool>,
    /// The output beat's place in its burst.
    beats: Reg,
    /// The output beat is its burst's last.
    at_last_beat: Reg<bool>,
    /// A response came in the last clock.
    responded: Reg<bool>,
    /// A write got an error response in the last clock.
    has_error: Reg<bool>,
    /// After a frame, nothing more is taken until every burst has its response.
    settling: Reg<bool>,
    /// That frame is to be kept.
    is_complete: Reg<bool>,
    /// One of its writes got an error response.
    has_failed: Reg<bool>,
    /// A frame is now wholly in the memory.
    has_stored: Reg<bool>,
    /// The place in the memory of the frame that is being written, and of the one that is read
    /// next.
    newest: Reg,
    oldest: Reg,
    /// The frames that are stored, and that the second pass has not finished with.
    frames: Reg,
    /// For each place, whether a write of its frame failed.
    failures: Reg<Row>,
    /// That flag for the oldest frame.
    oldest_has_failed: Reg<bool>,
    /// The buffer and the memory can take more pixels.
    has_room: Reg<bool>,
    number: Vec<Const>,
    pixel_bits: Const,
    last_pixel_at: Const,
    last_lane: Const,
    last_pixel: Const,
    before_last_beat: Const,
    burst_at: Const,
    /// The base address, in bursts.
    first_burst: Const,
    frame_bursts: Const,
    last_frame: Const,
}

impl Writer {
    pub fn new(region: Region, pixel: Format) -> Self {
        let summary =
            format!("Writes frames to the memory, in bursts of {} beats.", region.burst_beats());
        Self {
            title: Title::new("axi_writer", summary),
            names: names![MAX_PENDING],
            clock: Signal::default(),
            rst: Flag::default(),
            room: Flag::default(),
            write: Flag::default(),
            write_data: Wire::new(pixel),
            done: Flag::default(),
            aborted: Flag::default(),
            stored: Flag::default(),
            released: Flag::default(),
            frame_has_failed: Flag::default(),
            error: Flag::default(),
            awaddr: Wire::new(ADDRESS),
            awvalid: Flag::default(),
            awready: Flag::default(),
            wdata: Wire::new(region.data()),
            wlast: Flag::default(),
            wvalid: Flag::default(),
            wready: Flag::default(),
            bresp: Wire::new(Format::unsigned(2)),
            bvalid: Flag::default(),
            lane: Wire::new(region.lane()),
            is_settled: Flag::default(),
            buffer: RingBuffer::new(BUFFERED_BURSTS * region.burst_beats(), region.data(), LATENCY),
            ending: Delay::with_reset(Format::unsigned(2), 3),
            beat: Reg::new(region.data()),
            pixels: Reg::new(Format::index(region.burst_pixels())),
            beat_is_full: Reg::default(),
            burst_is_full: Reg::default(),
            committing: Reg::default(),
            unaddressed: Reg::new(Format::holding(0, 2 * MAX_PENDING)),
            pending: Reg::new(Format::holding(0, 2 * MAX_PENDING)),
            burst: Reg::new(BURST),
            frame_start: Reg::new(BURST),
            addressing: Reg::default(),
            beats: Reg::new(Format::index(region.burst_beats())),
            at_last_beat: Reg::default(),
            responded: Reg::default(),
            has_error: Reg::default(),
            settling: Reg::default(),
            is_complete: Reg::default(),
            has_failed: Reg::default(),
            has_stored: Reg::default(),
            newest: Reg::new(Format::index(FRAMES)),
            oldest: Reg::new(Format::index(FRAMES)),
            frames: Reg::new(Format::index(FRAMES + 1)),
            failures: Reg::new(Shape::flags(FRAMES)),
            oldest_has_failed: Reg::default(),
            has_room: Reg::default(),
            number: (0..FRAMES).map(Const::from).collect(),
            pixel_bits: region.pixel_bits.into(),
            last_pixel_at: (region.data_bits - region.pixel_bits).into(),
            last_lane: (region.data_bits / region.pixel_bits - 1).into(),
            last_pixel: (region.burst_pixels() - 1).into(),
            before_last_beat: (region.burst_beats() - 2).into(),
            burst_at: clog2(BURST_BYTES).into(),
            first_burst: region.first_burst().into(),
            frame_bursts: region.frame_bursts.into(),
            last_frame: (FRAMES - 1).into(),
        }
    }
}

impl Logic for Writer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, pixels, beat_is_full, burst_is_full, committing, unaddressed);
        dff_setup!(self, clock, pending, burst, frame_start, addressing, beats, at_last_beat);
        dff_setup!(self, clock, responded, has_error, settling, is_complete, has_failed);
        dff_setup!(self, clock, has_stored, newest, oldest, frames, failures, oldest_has_failed);
        dff_setup!(self, clock, has_room);
        clock!(self, clock, buffer, ending);

        self.lane.next = self.pixels.q.val();
        if self.write.val() {
            self.beat.d.next = self.beat.q.val() >> self.pixel_bits.val()
                | self.write_data.val() << self.last_pixel_at.val();
            self.pixels.d.next = self.pixels.q.val() + 1;
        }
        self.beat_is_full.d.next = self.write.val() && self.lane.val() == self.last_lane.val();
        self.burst_is_full.d.next =
            self.write.val() && self.pixels.q.val() == self.last_pixel.val();
        self.committing.d.next = self.burst_is_full.q.val();
        self.buffer.rst.next = self.rst.val();
        self.buffer.write.next = self.beat_is_full.q.val();
        self.buffer.write_data.next = self.beat.q.val();
        self.buffer.commit.next = self.committing.q.val();

        self.buffer.m_axis.tready.next = self.wready.val();
        self.wdata.next = self.buffer.m_axis.tdata[0].val();
        self.wvalid.next = self.buffer.m_axis.tvalid.val();
        self.wlast.next = self.at_last_beat.q.val();
        if self.buffer.m_axis.tvalid.val() && self.wready.val() {
            self.beats.d.next = self.beats.q.val() + 1;
            self.at_last_beat.d.next = self.beats.q.val() == self.before_last_beat.val();
        }

        self.awaddr.next = self.burst.q.val() << self.burst_at.val();
        self.awvalid.next = self.addressing.q.val();
        if self.addressing.q.val() {
            if self.awready.val() {
                self.addressing.d.next = false;
                self.burst.d.next = self.burst.q.val() + 1;
            }
            if self.committing.q.val() {
                self.unaddressed.d.next = self.unaddressed.q.val() + 1;
            }
        } else if self.unaddressed.q.val() != 0 {
            self.addressing.d.next = true;
            if !self.committing.q.val() {
                self.unaddressed.d.next = self.unaddressed.q.val() - 1;
            }
        } else if self.committing.q.val() {
            self.unaddressed.d.next = 1;
        }
        self.responded.d.next = self.bvalid.val();
        self.has_error.d.next = self.bvalid.val() && self.bresp.val() >> 1 == 1;
        self.error.next = self.has_error.q.val();
        if self.committing.q.val() && !self.responded.q.val() {
            self.pending.d.next = self.pending.q.val() + 1;
        } else if self.responded.q.val() && !self.committing.q.val() {
            self.pending.d.next = self.pending.q.val() - 1;
        }

        self.ending.rst.next = self.rst.val();
        if self.done.val() {
            self.ending.din.next = 3;
        } else {
            self.ending.din.next = self.aborted.val().into();
        }
        self.buffer.rollback.next = self.ending.dout.val() != 0;
        self.is_settled.next =
            self.settling.q.val() && self.pending.q.val() == 0 && !self.addressing.q.val();
        self.has_failed.d.next =
            self.has_error.q.val() || (self.has_failed.q.val() && !self.is_settled.val());
        self.has_stored.d.next = self.is_settled.val() && self.is_complete.q.val();
        self.stored.next = self.has_stored.q.val();
        if self.is_settled.val() {
            self.settling.d.next = false;
            self.is_complete.d.next = false;
            self.burst.d.next = self.frame_start.q.val();
            if self.is_complete.q.val() {
                for k in 0..self.number.len() {
                    if self.newest.q.val() == self.number[k].val() {
                        self.failures.d[k].next = self.has_failed.q.val().into();
                    }
                }
                if self.newest.q.val() == self.last_frame.val() {
                    self.newest.d.next = 0;
                    self.burst.d.next = self.first_burst.val();
                    self.frame_start.d.next = self.first_burst.val();
                } else {
                    self.newest.d.next = self.newest.q.val() + 1;
                    self.burst.d.next = self.frame_start.q.val() + self.frame_bursts.val();
                    self.frame_start.d.next = self.frame_start.q.val() + self.frame_bursts.val();
                }
            }
        }
        if self.ending.dout.val() != 0 {
            self.settling.d.next = true;
            self.pixels.d.next = 0;
        }
        if self.ending.dout.val() >> 1 == 1 {
            self.is_complete.d.next = true;
        }

        if self.released.val() {
            if self.oldest.q.val() == self.last_frame.val() {
                self.oldest.d.next = 0;
            } else {
                self.oldest.d.next = self.oldest.q.val() + 1;
            }
        }
        if self.has_stored.q.val() && !self.released.val() {
            self.frames.d.next = self.frames.q.val() + 1;
        } else if self.released.val() && !self.has_stored.q.val() {
            self.frames.d.next = self.frames.q.val() - 1;
        }
        for k in 0..self.number.len() {
            if self.oldest.q.val() == self.number[k].val() {
                self.oldest_has_failed.d.next = self.failures.q[k].val() == 1;
            }
        }
        self.frame_has_failed.next = self.oldest_has_failed.q.val();
        self.has_room.d.next = self.buffer.room.val()
            && self.pending.q.val() < MAX_PENDING
            && !self.settling.q.val()
            && self.frames.q.val() <= self.last_frame.val();
        self.room.next = self.has_room.q.val();

        if self.rst.val() {
            self.pixels.d.next = 0;
            self.beat_is_full.d.next = false;
            self.burst_is_full.d.next = false;
            self.committing.d.next = false;
            self.unaddressed.d.next = 0;
            self.pending.d.next = 0;
            self.burst.d.next = self.first_burst.val();
            self.frame_start.d.next = self.first_burst.val();
            self.addressing.d.next = false;
            self.beats.d.next = 0;
            self.at_last_beat.d.next = false;
            self.responded.d.next = false;
            self.has_error.d.next = false;
            self.settling.d.next = false;
            self.is_complete.d.next = false;
            self.has_failed.d.next = false;
            self.has_stored.d.next = false;
            self.newest.d.next = 0;
            self.oldest.d.next = 0;
            self.frames.d.next = 0;
            self.has_room.d.next = true;
        }
    }
}
