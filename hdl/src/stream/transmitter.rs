use super::Layout;
use crate::cells::Reg;
use crate::kernel::*;

/// Cuts rows into beats and marks them. A spare row catches what is under way when the sink
/// stalls, so that `advance` is a register and `tready` never reaches the datapath.
#[derive(LogicBlock)]
pub(super) struct Transmitter {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub valid: Flag<In>,
    pub row: Bus<In>,
    pub advance: Flag<Out>,
    pub tdata: Bus<Out>,
    pub tvalid: Flag<Out>,
    pub tready: Flag<In>,
    pub tlast: Flag<Out>,
    pub tuser: Flag<Out>,

    taken: Flag<Local>,
    row_ends: Flag<Local>,
    /// The place in the frame of the beat on offer in the next clock.
    next_beat: Wire<Local>,
    next_row: Wire<Local>,

    /// The row being sent, which shifts towards lane 0.
    sending: Reg<Row>,
    sending_valid: Reg<bool>,
    spare: Reg<Row>,
    spare_free: Reg<bool>,
    beats: Reg,
    rows: Reg,
    mark_last: Reg<bool>,
    mark_first: Reg<bool>,

    video: Const<bool>,
    lanes: Const<usize>,
    /// How many lanes of `sending` outlast a beat.
    remainder: Const<usize>,
    last_beat: Const,
    last_row: Const,
}

impl Transmitter {
    pub fn new(layout: Layout) -> Self {
        let (beat, row) = (Format::index(layout.row_beats()), Format::index(layout.rows));
        let whole_row = Shape::row(layout.sample, layout.columns);
        Self {
            title: Title::new("transmitter", "Cuts rows into beats, and stalls the datapath."),
            clock: Signal::default(),
            rst: Flag::default(),
            valid: Flag::default(),
            row: Bus::new(whole_row),
            advance: Flag::default(),
            tdata: Bus::new(layout.beat()),
            tvalid: Flag::default(),
            tready: Flag::default(),
            tlast: Flag::default(),
            tuser: Flag::optional(layout.video),
            taken: Flag::default(),
            row_ends: Flag::default(),
            next_beat: Wire::new(beat),
            next_row: Wire::new(row),
            sending: Reg::new(Shape::row(layout.sample, layout.row_beats() * layout.lanes)),
            sending_valid: Reg::default(),
            spare: Reg::new(whole_row),
            spare_free: Reg::default(),
            beats: Reg::new(beat),
            rows: Reg::new(row),
            mark_last: Reg::default(),
            mark_first: Reg::new(Format::unsigned(layout.video.into())),
            video: layout.video.into(),
            lanes: layout.lanes.into(),
            remainder: ((layout.row_beats() - 1) * layout.lanes).into(),
            last_beat: (layout.row_beats() - 1).into(),
            last_row: (layout.rows - 1).into(),
        }
    }
}

impl Logic for Transmitter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sending, sending_valid, spare, spare_free);
        dff_setup!(self, clock, beats, rows, mark_last, mark_first);

        self.taken.next = self.sending_valid.q.val() && self.tready.val();
        self.row_ends.next = self.taken.val() && self.beats.q.val() == self.last_beat.val();

        if self.spare_free.q.val() {
            self.spare.d.next = self.row.val();
        }
        if self.row_ends.val() || !self.sending_valid.q.val() {
            if self.spare_free.q.val() {
                for j in 0..self.row.lanes() {
                    self.sending.d[j].next = self.row[j].val();
                }
            } else {
                for j in 0..self.row.lanes() {
                    self.sending.d[j].next = self.spare.q[j].val();
                }
            }
            for j in self.row.lanes()..self.sending.q.lanes() {
                self.sending.d[j].next = 0;
            }
            self.sending_valid.d.next = self.valid.val() || !self.spare_free.q.val();
            self.spare_free.d.next = true;
        } else {
            if self.taken.val() {
                for j in 0..self.remainder.val() {
                    self.sending.d[j].next = self.sending.q[j + self.lanes.val()].val();
                }
            }
            if self.valid.val() {
                self.spare_free.d.next = false;
            }
        }

        self.next_beat.next = self.beats.q.val();
        self.next_row.next = self.rows.q.val();
        if self.row_ends.val() {
            self.next_beat.next = 0;
            if self.rows.q.val() == self.last_row.val() {
                self.next_row.next = 0;
            } else {
                self.next_row.next = self.rows.q.val() + 1;
            }
        } else if self.taken.val() {
            self.next_beat.next = self.beats.q.val() + 1;
        }
        if self.rst.val() {
            self.next_beat.next = 0;
            self.next_row.next = 0;
            self.sending_valid.d.next = false;
            self.spare_free.d.next = true;
        }
        self.beats.d.next = self.next_beat.val();
        self.rows.d.next = self.next_row.val();
        self.mark_first.d.next = self.next_beat.val() == 0 && self.next_row.val() == 0;
        self.mark_last.d.next = self.next_beat.val() == self.last_beat.val()
            && (self.video.val() || self.next_row.val() == self.last_row.val());

        self.advance.next = self.spare_free.q.val();
        self.tvalid.next = self.sending_valid.q.val();
        self.tlast.next = self.mark_last.q.val();
        self.tuser.next = self.mark_first.q.val();
        for j in 0..self.lanes.val() {
            self.tdata[j].next = self.sending.q[j].val();
        }
    }
}
