use super::Layout;
use crate::cells::Reg;
use crate::kernel::*;

/// Gathers beats into rows, and checks the markers of each frame.
#[derive(LogicBlock)]
pub(super) struct Receiver {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub tdata: Bus<In>,
    pub tvalid: Flag<In>,
    pub tready: Flag<Out>,
    pub tlast: Flag<In>,
    pub tuser: Flag<In>,
    pub error: Flag<Out>,
    pub valid: Flag<Out>,
    pub index: Wire<Out>,
    pub row: Bus<Out>,
    pub complete: Flag<Out>,
    pub resume: Flag<In>,

    /// The place of the beat on offer; `tuser` puts it at the start of a frame.
    this_beat: Wire<Local>,
    this_row: Wire<Local>,
    row_ends: Flag<Local>,
    frame_ends: Flag<Local>,
    between_frames: Flag<Local>,
    misplaced: Flag<Local>,

    gathered: Reg<Row>,
    beats: Reg,
    rows: Reg,
    row_done: Reg<bool>,
    row_index: Reg,
    frame_done: Reg<bool>,
    ready: Reg<bool>,
    /// A whole frame is in, and the datapath has no room for the next.
    full: Reg<bool>,
    /// Beats are dropped until the next frame is found.
    lost: Reg<bool>,
    fault: Reg<bool>,

    video: Const<bool>,
    lanes: Const<usize>,
    /// Where a new beat enters `gathered`, which shifts towards lane 0.
    entry: Const<usize>,
    last_beat: Const,
    last_row: Const,
}

impl Receiver {
    /// Keeps the low bits of each sample: as many as `kept` has.
    pub fn new(layout: Layout, kept: Format) -> Self {
        let (beat, row) = (Format::index(layout.row_beats()), Format::index(layout.rows));
        Self {
            title: Title::new("receiver", "Gathers beats into rows and checks their markers."),
            clock: Signal::default(),
            rst: Flag::default(),
            tdata: Bus::new(layout.beat()),
            tvalid: Flag::default(),
            tready: Flag::default(),
            tlast: Flag::default(),
            tuser: Flag::optional(layout.video),
            error: Flag::default(),
            valid: Flag::default(),
            index: Wire::new(row),
            row: Bus::new(Shape::row(kept, layout.columns)),
            complete: Flag::default(),
            resume: Flag::default(),
            this_beat: Wire::new(beat),
            this_row: Wire::new(row),
            row_ends: Flag::default(),
            frame_ends: Flag::default(),
            between_frames: Flag::default(),
            misplaced: Flag::default(),
            gathered: Reg::new(Shape::row(kept, layout.row_beats() * layout.lanes)),
            beats: Reg::new(beat),
            rows: Reg::new(row),
            row_done: Reg::default(),
            row_index: Reg::new(row),
            frame_done: Reg::default(),
            ready: Reg::default(),
            full: Reg::default(),
            lost: Reg::default(),
            fault: Reg::default(),
            video: layout.video.into(),
            lanes: layout.lanes.into(),
            entry: ((layout.row_beats() - 1) * layout.lanes).into(),
            last_beat: (layout.row_beats() - 1).into(),
            last_row: (layout.rows - 1).into(),
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, gathered, beats, rows, row_done, row_index, frame_done);
        dff_setup!(self, clock, ready, full, lost, fault);

        if self.tuser.val() {
            self.this_beat.next = 0;
            self.this_row.next = 0;
        } else {
            self.this_beat.next = self.beats.q.val();
            self.this_row.next = self.rows.q.val();
        }
        self.row_ends.next = self.this_beat.val() == self.last_beat.val();
        self.frame_ends.next = self.row_ends.val() && self.this_row.val() == self.last_row.val();
        self.between_frames.next = self.beats.q.val() == 0 && self.rows.q.val() == 0;
        if self.video.val() {
            self.misplaced.next = self.tlast.val() != self.row_ends.val()
                || (self.between_frames.val() && !self.tuser.val());
        } else {
            self.misplaced.next = self.tlast.val() != self.frame_ends.val();
        }

        self.row_done.d.next = false;
        self.frame_done.d.next = false;
        self.fault.d.next = false;
        self.row_index.d.next = self.this_row.val();
        if self.resume.val() || !self.full.q.val() {
            self.full.d.next = false;
            self.ready.d.next = true;
        }

        if self.tvalid.val() && self.ready.q.val() {
            for j in 0..self.entry.val() {
                self.gathered.d[j].next = self.gathered.q[j + self.lanes.val()].val();
            }
            for j in 0..self.lanes.val() {
                self.gathered.d[self.entry.val() + j].next = self.tdata[j].val();
            }
            if self.misplaced.val() || (self.lost.q.val() && !self.tuser.val()) {
                self.fault.d.next = !self.lost.q.val() || self.tuser.val();
                self.lost.d.next = self.video.val() || !self.tlast.val();
                self.beats.d.next = 0;
                self.rows.d.next = 0;
            } else {
                self.fault.d.next = self.tuser.val() && !self.between_frames.val();
                self.lost.d.next = false;
                self.beats.d.next = self.this_beat.val() + 1;
                self.rows.d.next = self.this_row.val();
                if self.row_ends.val() {
                    self.row_done.d.next = true;
                    self.beats.d.next = 0;
                    self.rows.d.next = self.this_row.val() + 1;
                }
                if self.frame_ends.val() {
                    self.frame_done.d.next = true;
                    self.rows.d.next = 0;
                    self.full.d.next = true;
                    self.ready.d.next = false;
                }
            }
        }

        if self.rst.val() {
            self.beats.d.next = 0;
            self.rows.d.next = 0;
            self.row_done.d.next = false;
            self.frame_done.d.next = false;
            self.ready.d.next = false;
            self.full.d.next = false;
            self.lost.d.next = false;
            self.fault.d.next = false;
        }

        self.tready.next = self.ready.q.val();
        self.error.next = self.fault.q.val();
        self.valid.next = self.row_done.q.val();
        self.index.next = self.row_index.q.val();
        self.complete.next = self.frame_done.q.val();
        for j in 0..self.row.lanes() {
            self.row[j].next = self.gathered.q[j].val();
        }
    }
}
