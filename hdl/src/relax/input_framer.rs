use super::Config;
use super::sweep::Sweep;
use super::words::*;
use crate::cells::Reg;
use crate::kernel::*;
use crate::stream::Sink;

const SLOTS_AFTER_THE_FIRST: i128 = Sweep::MIN_ROW_SLOTS as i128 - 1;

/// Converts beats into rows of slots, and checks `tlast` and `tuser`.
///
/// Blank rows follow a frame, as its lower border and to flush the pipeline, until it has left or
/// the next frame arrives. A frame starts on an even row, so the red-black pattern continues across
/// frames.
#[derive(LogicBlock)]
pub(super) struct InputFramer {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub run: Flag<In>,
    pub width: Wire<In>,
    pub height: Wire<In>,
    pub room: Flag<In>,
    pub frame_done: Flag<In>,
    pub s_axis: Sink,
    pub sideband: Wire<Out>,
    pub beat: Bus<Out>,
    pub busy: Flag<Out>,
    pub error: Flag<Out>,

    frame_pending: Flag<Local>,
    /// This slot is for a beat of the stream.
    needs_beat: Flag<Local>,
    issue_slot: Flag<Local>,
    closes_row: Flag<Local>,
    starts_frame: Flag<Local>,
    /// The input beat starts a new frame before this one is complete.
    early_tuser: Flag<Local>,
    discard: Flag<Local>,
    kind: Wire<Local>,

    /// The pixels from this slot to the row's end.
    remaining: Reg,
    /// The lanes of this slot that hold a pixel.
    lane_valid: Reg<Row>,
    /// This slot has pixels, and is not padding.
    is_beat: Reg<bool>,
    /// It has the row's last pixel.
    is_row_end: Reg<bool>,
    /// The slots that the row still needs to reach its minimum length.
    min_slots_left: Reg,
    /// The row's number is odd.
    odd_row: Reg<bool>,
    /// The sideband's bit for the colour of the slot's first pixel.
    black: Reg,
    /// The sideband's bit for a row whose line buffers hold nothing yet.
    fresh: Reg,
    /// The rows of the frame from this one on, and whether that is one.
    rows_left: Reg,
    on_last_row: Reg<bool>,
    /// This row is a frame's, and is not blank.
    in_frame: Reg<bool>,
    /// The next beat is the frame's first.
    at_first_beat: Reg<bool>,
    /// A framing error occurred, so the rest of the frame is masked.
    frame_corrupt: Reg<bool>,
    /// Beats are dropped until the next frame is found.
    resyncing: Reg<bool>,
    /// The number of frames in the pipeline.
    frames: Reg,
    /// A frame is in the pipeline.
    has_frames: Reg<bool>,
    /// A `tlast` or a `tuser` was misplaced in the last clock.
    framing_error: Reg<bool>,
    /// What kind of slot this is, or 0 for none.
    slot_sideband: Reg,
    /// The slot's pixels.
    slot: Reg<Row>,

    video: Const<bool>,
    lanes: Const,
    lane: Vec<Const>,
}

impl InputFramer {
    pub fn new(config: &Config) -> Self {
        let (layout, lanes) = (config.layout((1, 1)).unpadded(), config.lanes);
        // A frame and its border are two rows, and a row is longer than half a stage's clocks.
        let max_frames = (Sweep::ROWS + 2) * config.stages / 2 + 2;
        Self {
            title: Title::new("input_framer", "Pads rows and frames, and checks tlast and tuser."),
            names: names![BEAT, PADDING, ROW_END, BLACK, FRESH, IN_FRAME, SLOTS_AFTER_THE_FIRST],
            clock: Signal::default(),
            rst: Flag::default(),
            run: Flag::default(),
            width: Wire::new(config.width_format()),
            height: Wire::new(Config::HEIGHT),
            room: Flag::default(),
            frame_done: Flag::default(),
            s_axis: Sink::new(layout),
            sideband: Wire::new(SIDEBAND),
            beat: Bus::new(beat(lanes)),
            busy: Flag::default(),
            error: Flag::default(),
            frame_pending: Flag::default(),
            needs_beat: Flag::default(),
            issue_slot: Flag::default(),
            closes_row: Flag::default(),
            starts_frame: Flag::default(),
            early_tuser: Flag::default(),
            discard: Flag::default(),
            kind: Wire::new(SIDEBAND),
            remaining: Reg::new(config.width_format()),
            lane_valid: Reg::new(Shape::flags(lanes)),
            is_beat: Reg::default(),
            is_row_end: Reg::default(),
            min_slots_left: Reg::new(Format::index(Sweep::MIN_ROW_SLOTS)),
            odd_row: Reg::default(),
            black: Reg::new(SIDEBAND),
            fresh: Reg::new(SIDEBAND),
            rows_left: Reg::new(Config::HEIGHT),
            on_last_row: Reg::default(),
            in_frame: Reg::default(),
            at_first_beat: Reg::default(),
            frame_corrupt: Reg::default(),
            resyncing: Reg::default(),
            frames: Reg::new(Format::index(max_frames + 1)),
            has_frames: Reg::default(),
            framing_error: Reg::default(),
            slot_sideband: Reg::new(SIDEBAND),
            slot: Reg::new(beat(lanes)),
            video: layout.video.into(),
            lanes: lanes.into(),
            lane: (0..lanes).map(Const::from).collect(),
        }
    }
}

impl Logic for InputFramer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            remaining,
            is_beat,
            is_row_end,
            min_slots_left,
            odd_row,
            black,
            fresh
        );
        dff_setup!(
            self,
            clock,
            rows_left,
            on_last_row,
            in_frame,
            at_first_beat,
            frame_corrupt,
            resyncing
        );
        dff_setup!(self, clock, frames, has_frames, framing_error, slot_sideband, slot, lane_valid);

        self.frame_pending.next = self.run.val()
            && self.s_axis.tvalid.val()
            && !self.resyncing.q.val()
            && (self.s_axis.tuser.val() || !self.video.val());
        self.needs_beat.next =
            self.in_frame.q.val() && self.is_beat.q.val() && !self.frame_corrupt.q.val();
        self.issue_slot.next = self.room.val()
            && (self.has_frames.q.val() || self.frame_pending.val())
            && (self.s_axis.tvalid.val() || !self.needs_beat.val());
        self.closes_row.next = !self.is_beat.q.val() && self.min_slots_left.q.val() == 0;
        self.starts_frame.next = self.room.val()
            && self.frame_pending.val()
            && self.closes_row.val()
            && self.odd_row.q.val()
            && !self.in_frame.q.val();
        self.early_tuser.next = self.s_axis.tuser.val() && !self.at_first_beat.q.val();
        self.discard.next = self.resyncing.q.val() && !self.s_axis.tuser.val();
        self.s_axis.tready.next = self.discard.val()
            || (self.room.val() && self.needs_beat.val() && !self.early_tuser.val());

        // The slot.
        if !self.is_beat.q.val() {
            self.kind.next = PADDING;
        } else if self.is_row_end.q.val() {
            self.kind.next = BEAT | ROW_END;
        } else {
            self.kind.next = BEAT;
        }
        self.slot_sideband.d.next = 0;
        if self.issue_slot.val() {
            self.slot_sideband.d.next = self.kind.val() | self.black.q.val() | self.fresh.q.val();
        }
        for j in 0..self.lane.len() {
            self.slot.d[j].next = 0;
            if self.in_frame.q.val() && self.is_beat.q.val() && self.lane_valid.q[j].val() == 1 {
                if self.frame_corrupt.q.val() || self.early_tuser.val() {
                    self.slot.d[j].next = IN_FRAME;
                } else {
                    self.slot.d[j].next = IN_FRAME | self.s_axis.tdata[j].val();
                }
            }
        }

        // The position of the next slot.
        if self.issue_slot.val() && self.closes_row.val() {
            self.remaining.d.next = self.width.val();
            for j in 0..self.lane.len() {
                self.lane_valid.d[j].next = (self.width.val() > self.lane[j].val()).into();
            }
            self.is_beat.d.next = true;
            self.is_row_end.d.next = self.width.val() <= self.lanes.val();
            self.min_slots_left.d.next = SLOTS_AFTER_THE_FIRST;
            self.odd_row.d.next = !self.odd_row.q.val();
            self.black.d.next = BLACK;
            if self.odd_row.q.val() {
                self.black.d.next = 0;
            }
            self.fresh.d.next = FRESH;
            if self.has_frames.q.val() {
                self.fresh.d.next = 0;
            }
            if self.in_frame.q.val() {
                self.in_frame.d.next = !self.on_last_row.q.val();
                self.rows_left.d.next = self.rows_left.q.val() - 1;
                self.on_last_row.d.next = self.rows_left.q.val() == 2;
            } else {
                self.in_frame.d.next = self.starts_frame.val();
                self.rows_left.d.next = self.height.val();
                self.on_last_row.d.next = self.height.val() == 1;
                self.at_first_beat.d.next = true;
                self.frame_corrupt.d.next = false;
            }
        } else if self.issue_slot.val() {
            self.remaining.d.next = self.remaining.q.val() - self.lanes.val();
            for j in 0..self.lane.len() {
                self.lane_valid.d[j].next =
                    (self.remaining.q.val() > self.lanes.val() + self.lane[j].val()).into();
            }
            self.is_beat.d.next = self.is_beat.q.val() && !self.is_row_end.q.val();
            self.is_row_end.d.next = self.remaining.q.val() <= 2 * self.lanes.val();
            if self.min_slots_left.q.val() != 0 {
                self.min_slots_left.d.next = self.min_slots_left.q.val() - 1;
            }
            if (self.lanes.val() & 1) == 1 {
                self.black.d.next = self.black.q.val() ^ BLACK;
            }
            self.at_first_beat.d.next = false;
        }

        // Check the framing.
        self.framing_error.d.next = false;
        if self.s_axis.tvalid.val() {
            if self.resyncing.q.val() {
                self.resyncing.d.next =
                    self.discard.val() && (self.video.val() || !self.s_axis.tlast.val());
            } else if self.needs_beat.val() && self.room.val() {
                if self.early_tuser.val() {
                    self.framing_error.d.next = true;
                    self.frame_corrupt.d.next = true;
                } else if self.s_axis.tlast.val()
                    != (self.is_row_end.q.val() && (self.video.val() || self.on_last_row.q.val()))
                {
                    self.framing_error.d.next = true;
                    self.frame_corrupt.d.next = true;
                    self.resyncing.d.next = self.video.val() || !self.s_axis.tlast.val();
                }
            } else if self.video.val() && !self.in_frame.q.val() && !self.s_axis.tuser.val() {
                self.framing_error.d.next = true;
                self.resyncing.d.next = true;
            }
        }

        if self.starts_frame.val() && !self.frame_done.val() {
            self.frames.d.next = self.frames.q.val() + 1;
            self.has_frames.d.next = true;
        } else if self.frame_done.val() && !self.starts_frame.val() {
            self.frames.d.next = self.frames.q.val() - 1;
        }
        // An empty core waits at the last slot of an odd, blank row.
        if self.rst.val()
            || (self.frame_done.val() && self.frames.q.val() == 1 && !self.starts_frame.val())
        {
            self.frames.d.next = 0;
            self.has_frames.d.next = false;
            self.in_frame.d.next = false;
            self.is_beat.d.next = false;
            self.min_slots_left.d.next = 0;
            self.odd_row.d.next = true;
            self.black.d.next = 0;
            self.fresh.d.next = 0;
        }
        if self.rst.val() {
            self.resyncing.d.next = false;
            self.framing_error.d.next = false;
            self.slot_sideband.d.next = 0;
        }

        self.sideband.next = self.slot_sideband.q.val();
        self.beat.next = self.slot.q.val();
        self.busy.next = self.has_frames.q.val();
        self.error.next = self.framing_error.q.val();
    }
}
