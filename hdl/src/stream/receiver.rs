use super::Layout;
use super::Sink;
use crate::cells::{Fanout, Reg};
use crate::kernel::*;

/// Assembles beats into rows, and checks each frame's `tlast`, `tuser` and `tdest`. Its outputs are
/// the inputs of the datapath.
#[derive(LogicBlock)]
pub(super) struct Receiver {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub s_axis: Sink,
    /// High for one clock after a framing error.
    pub error: Flag<Out>,
    /// A row will be on `row` in the next clock. It may be the first of its frame, or the last.
    pub valid_ahead: Flag<Out>,
    pub first: Flag<Out>,
    pub last: Flag<Out>,
    pub row: Bus<Out>,
    /// With `row`: its frame's `tdest`.
    pub kind: Wire<Out>,
    /// With `row`: it completes a frame. No beat is accepted from then until `resume`.
    pub complete: Flag<Out>,
    pub resume: Flag<In>,

    handshake: Flag<Local>,
    /// The position of the input beat; `tuser` puts it at the start of a frame.
    this_beat: Wire<Local>,
    this_row: Wire<Local>,
    row_ends: Flag<Local>,
    frame_ends: Flag<Local>,
    /// The input beat's `tlast`, `tuser` or `tdest` is wrong.
    misplaced: Flag<Local>,
    /// The input beat belongs to no frame.
    dropped: Flag<Local>,

    /// Its last lanes copy `tdata` in every clock. If that was a beat, they shift in the next.
    row_buffer: Reg<Row>,
    shifts: Fanout,
    /// The `tdest` of the last beat.
    dest: Reg,
    /// The position of the next beat, and comparisons on it that are registered for timing.
    beats: Reg,
    rows: Reg,
    between_frames: Reg<bool>,
    at_last_beat: Reg<bool>,
    at_first_row: Reg<bool>,
    at_last_row: Reg<bool>,
    /// The last beat completed a frame.
    frame_done: Reg<bool>,
    /// A beat is accepted in this clock.
    ready: Reg<bool>,
    /// A whole frame is in, and the datapath has no room for the next.
    full: Reg<bool>,
    /// Beats are dropped until the next frame is found.
    resyncing: Reg<bool>,
    /// A `tlast`, a `tuser` or a `tdest` was wrong in the last clock.
    framing_error: Reg<bool>,

    checked: Const<bool>,
    video: Const<bool>,
    whole_rows: Const<bool>,
    lanes: Const<usize>,
    /// Where a new beat enters `row_buffer`.
    entry: Const<usize>,
    last_beat: Const,
    last_row: Const,
    kinds: Const,
}

impl Receiver {
    /// Keeps the low bits of each sample: as many as `kept` has. If the framing is not `checked` here, the
    /// beats are only counted.
    pub fn new(layout: Layout, kept: Format, checked: bool) -> Self {
        let (beat, row) = (Format::index(layout.row_beats()), Format::index(layout.rows));
        let entry = (layout.row_beats() - 1) * layout.lanes;
        Self {
            title: Title::new("receiver", "Assembles beats into rows and checks the framing."),
            clock: Signal::default(),
            rst: Flag::default(),
            s_axis: Sink::new(layout),
            error: Flag::default(),
            valid_ahead: Flag::default(),
            first: Flag::default(),
            last: Flag::default(),
            row: Bus::new(Shape::row(kept, layout.columns)),
            kind: Wire::new(layout.dest()),
            complete: Flag::default(),
            resume: Flag::default(),
            handshake: Flag::default(),
            this_beat: Wire::new(beat),
            this_row: Wire::new(row),
            row_ends: Flag::default(),
            frame_ends: Flag::default(),
            misplaced: Flag::default(),
            dropped: Flag::default(),
            row_buffer: Reg::new(Shape::row(kept, entry + layout.lanes)),
            shifts: Fanout::flag(entry.max(1)),
            dest: Reg::new(layout.dest()),
            beats: Reg::new(beat),
            rows: Reg::new(row),
            between_frames: Reg::default(),
            at_last_beat: Reg::default(),
            at_first_row: Reg::default(),
            at_last_row: Reg::default(),
            frame_done: Reg::default(),
            ready: Reg::default(),
            full: Reg::default(),
            resyncing: Reg::default(),
            framing_error: Reg::default(),
            checked: checked.into(),
            video: layout.video.into(),
            whole_rows: (entry == 0).into(),
            lanes: layout.lanes.into(),
            entry: entry.into(),
            last_beat: (layout.row_beats() - 1).into(),
            last_row: (layout.rows - 1).into(),
            kinds: layout.kinds.into(),
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            row_buffer,
            dest,
            beats,
            rows,
            frame_done,
            ready,
            full,
            resyncing,
            framing_error
        );
        dff_setup!(self, clock, between_frames, at_last_beat, at_first_row, at_last_row);
        clock!(self, clock, shifts);

        self.handshake.next = self.s_axis.tvalid.val() && self.ready.q.val();
        self.shifts.ce.next = true;
        self.shifts.din.next = self.handshake.val().into();
        for j in 0..self.entry.val() {
            if self.shifts.lane[j].val() == 1 {
                self.row_buffer.d[j].next = self.row_buffer.q[j + self.lanes.val()].val();
            }
        }
        for j in 0..self.lanes.val() {
            self.row_buffer.d[self.entry.val() + j].next = self.s_axis.tdata[j].val();
        }

        if self.s_axis.tuser.val() {
            self.this_beat.next = 0;
            self.this_row.next = 0;
        } else {
            self.this_beat.next = self.beats.q.val();
            self.this_row.next = self.rows.q.val();
        }
        self.row_ends.next =
            self.whole_rows.val() || (self.at_last_beat.q.val() && !self.s_axis.tuser.val());
        self.first.next = self.at_first_row.q.val() || self.s_axis.tuser.val();
        self.last.next = self.at_last_row.q.val() && !self.s_axis.tuser.val();
        self.frame_ends.next = self.row_ends.val() && self.last.val();
        if self.video.val() {
            self.misplaced.next = self.s_axis.tlast.val() != self.row_ends.val()
                || (self.between_frames.q.val() && !self.s_axis.tuser.val());
        } else {
            self.misplaced.next = self.s_axis.tlast.val() != self.frame_ends.val();
        }
        if self.s_axis.tdest.val() >= self.kinds.val()
            || (self.s_axis.tdest.val() != self.dest.q.val()
                && !self.between_frames.q.val()
                && !self.s_axis.tuser.val())
        {
            self.misplaced.next = true;
        }
        self.dropped.next = self.checked.val()
            && (self.misplaced.val() || (self.resyncing.q.val() && !self.s_axis.tuser.val()));

        self.frame_done.d.next = false;
        self.framing_error.d.next = false;
        if self.resume.val() || !self.full.q.val() {
            self.full.d.next = false;
            self.ready.d.next = true;
        }
        if self.handshake.val() {
            self.dest.d.next = self.s_axis.tdest.val();
            self.between_frames.d.next = false;
            if self.row_ends.val() {
                self.beats.d.next = 0;
                self.rows.d.next = self.this_row.val() + 1;
                self.at_last_beat.d.next = false;
                self.at_first_row.d.next = false;
                self.at_last_row.d.next = self.this_row.val() == self.last_row.val() - 1;
            } else {
                self.beats.d.next = self.this_beat.val() + 1;
                self.rows.d.next = self.this_row.val();
                self.at_last_beat.d.next = self.this_beat.val() == self.last_beat.val() - 1;
                self.at_first_row.d.next = self.first.val();
                self.at_last_row.d.next = self.last.val();
            }
            if self.dropped.val() {
                self.framing_error.d.next = !self.resyncing.q.val() || self.s_axis.tuser.val();
                self.resyncing.d.next = self.video.val() || !self.s_axis.tlast.val();
            } else {
                self.framing_error.d.next = self.s_axis.tuser.val() && !self.between_frames.q.val();
                self.resyncing.d.next = false;
                if self.frame_ends.val() {
                    self.frame_done.d.next = true;
                    self.full.d.next = true;
                    self.ready.d.next = false;
                }
            }
        }

        if self.rst.val() || (self.handshake.val() && (self.dropped.val() || self.frame_ends.val()))
        {
            self.beats.d.next = 0;
            self.rows.d.next = 0;
            self.between_frames.d.next = true;
            self.at_last_beat.d.next = false;
            self.at_first_row.d.next = true;
            self.at_last_row.d.next = false;
        }
        if self.rst.val() {
            self.frame_done.d.next = false;
            self.ready.d.next = false;
            self.full.d.next = false;
            self.resyncing.d.next = false;
            self.framing_error.d.next = false;
        }

        self.s_axis.tready.next = self.ready.q.val();
        self.error.next = self.framing_error.q.val();
        // Dropped rows are announced too. They do no harm, as the next frame starts afresh.
        self.valid_ahead.next = self.handshake.val() && self.row_ends.val();
        self.kind.next = self.dest.q.val();
        self.complete.next = self.frame_done.q.val();
        for j in 0..self.row.lanes() {
            self.row[j].next = self.row_buffer.q[j].val();
        }
    }
}
