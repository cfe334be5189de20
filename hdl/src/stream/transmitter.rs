use super::{Layout, RowPorts};
use crate::cells::{Delay, Fanout, Reg};
use crate::kernel::*;

/// Cuts rows into beats and marks them. A spare row catches what is under way when the sink
/// stalls, so that `advance` is a register and `tready` never reaches the datapath.
#[derive(LogicBlock)]
pub(super) struct Transmitter {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub coming: Flag<In>,
    pub row: Bus<In>,
    pub advance: Flag<Out>,
    pub lane_advance: Bus<Out>,
    pub tdata: Bus<Out>,
    pub tvalid: Flag<Out>,
    pub tready: Flag<In>,
    pub tlast: Flag<Out>,
    pub tuser: Flag<Out>,

    /// The beat on offer gives way to another, if there is one.
    moves: Flag<Local>,
    starts_row: Flag<Local>,
    has_row: Flag<Local>,
    next_is_last: Flag<Local>,
    next_row: Bus<Local>,

    valid: Delay,
    spare: Reg<Row>,
    spare_free: Fanout,
    /// The row being sent, which shifts towards lane 0.
    sending: Reg<Row>,
    offering: Fanout,
    /// No beat of the row follows the one on offer.
    spent: Fanout,
    /// The beat on offer, and the row after its own.
    beats: Reg,
    rows: Reg,
    in_last_row: Reg<bool>,
    mark_last: Reg<bool>,
    mark_first: Reg<bool>,

    video: Const<bool>,
    whole_rows: Const<bool>,
    lanes: Const<usize>,
    /// How many lanes of `sending` outlast a beat.
    remainder: Const<usize>,
    last_beat: Const,
    last_row: Const,
}

impl Transmitter {
    pub fn new(layout: Layout) -> Self {
        let whole_row = Shape::row(layout.sample, layout.columns);
        let remainder = (layout.row_beats() - 1) * layout.lanes;
        Self {
            title: Title::new("transmitter", "Cuts rows into beats, and stalls the datapath."),
            clock: Signal::default(),
            rst: Flag::default(),
            coming: Flag::default(),
            row: Bus::new(whole_row),
            advance: Flag::default(),
            lane_advance: Bus::new(Shape::flags(layout.columns)),
            tdata: Bus::new(layout.beat()),
            tvalid: Flag::default(),
            tready: Flag::default(),
            tlast: Flag::default(),
            tuser: Flag::optional(layout.video),
            moves: Flag::default(),
            starts_row: Flag::default(),
            has_row: Flag::default(),
            next_is_last: Flag::default(),
            next_row: Bus::new(whole_row),
            valid: Delay::flag(RowPorts::LEAD),
            spare: Reg::new(whole_row),
            spare_free: Fanout::flag(layout.columns),
            sending: Reg::new(Shape::row(layout.sample, remainder + layout.lanes)),
            offering: Fanout::flag(layout.columns),
            spent: Fanout::flag(remainder.max(1)),
            beats: Reg::new(Format::index(layout.row_beats())),
            rows: Reg::new(Format::index(layout.rows)),
            in_last_row: Reg::default(),
            mark_last: Reg::default(),
            mark_first: Reg::new(Format::unsigned(layout.video.into())),
            video: layout.video.into(),
            whole_rows: (remainder == 0).into(),
            lanes: layout.lanes.into(),
            remainder: remainder.into(),
            last_beat: (layout.row_beats() - 1).into(),
            last_row: (layout.rows - 1).into(),
        }
    }
}

impl Logic for Transmitter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, spare, sending, beats, rows, in_last_row, mark_last, mark_first);
        clock!(self, clock, valid, spare_free, offering, spent);

        for j in 0..self.row.lanes() {
            if self.spare_free.lane[j].val() == 1 {
                self.spare.d[j].next = self.row[j].val();
                self.next_row[j].next = self.row[j].val();
            } else {
                self.next_row[j].next = self.spare.q[j].val();
            }
        }
        for j in 0..self.remainder.val() {
            if self.tready.val() || self.offering.lane[j].val() == 0 {
                if self.spent.lane[j].val() == 1 {
                    self.sending.d[j].next = self.next_row[j].val();
                } else {
                    self.sending.d[j].next = self.sending.q[j + self.lanes.val()].val();
                }
            }
        }
        for j in self.remainder.val()..self.row.lanes() {
            if self.tready.val() || self.offering.lane[j].val() == 0 {
                self.sending.d[j].next = self.next_row[j].val();
            }
        }
        for j in self.row.lanes()..self.sending.q.lanes() {
            self.sending.d[j].next = 0;
        }

        self.advance.next = self.spare_free.late.val() == 1;
        self.lane_advance.next = self.spare_free.lane.val();
        self.tvalid.next = self.offering.late.val() == 1;
        self.valid.rst.next = self.rst.val();
        self.valid.advance.next = self.advance.val();
        self.valid.early.next = self.coming.val().into();
        self.moves.next = self.tready.val() || !self.tvalid.val();
        self.starts_row.next = self.whole_rows.val() || self.spent.late.val() == 1;
        self.has_row.next = self.valid.late.val() == 1 || !self.advance.val();
        self.next_is_last.next = self.beats.q.val() == self.last_beat.val() - 1;

        self.spare_free.advance.next = true;
        self.spare_free.early.next =
            (self.rst.val() || !self.has_row.val() || (self.moves.val() && self.starts_row.val()))
                .into();
        self.offering.advance.next = true;
        self.offering.early.next = (!self.rst.val()
            && (self.has_row.val() || !self.moves.val() || !self.starts_row.val()))
        .into();
        self.spent.advance.next = self.moves.val() || self.rst.val();
        if self.rst.val() {
            self.spent.early.next = 1;
        } else if self.starts_row.val() {
            self.spent.early.next = (!self.has_row.val()).into();
        } else {
            self.spent.early.next = self.next_is_last.val().into();
        }

        if self.moves.val() && self.starts_row.val() {
            self.beats.d.next = 0;
            self.in_last_row.d.next = self.rows.q.val() == self.last_row.val();
            self.mark_first.d.next = self.rows.q.val() == 0;
            self.mark_last.d.next = self.whole_rows.val()
                && (self.video.val() || self.rows.q.val() == self.last_row.val());
            if self.has_row.val() {
                if self.rows.q.val() == self.last_row.val() {
                    self.rows.d.next = 0;
                } else {
                    self.rows.d.next = self.rows.q.val() + 1;
                }
            }
        } else if self.moves.val() {
            self.beats.d.next = self.beats.q.val() + 1;
            self.mark_first.d.next = false;
            self.mark_last.d.next =
                self.next_is_last.val() && (self.video.val() || self.in_last_row.q.val());
        }
        if self.rst.val() {
            self.rows.d.next = 0;
            self.mark_first.d.next = false;
            self.mark_last.d.next = false;
        }

        self.tlast.next = self.mark_last.q.val();
        self.tuser.next = self.mark_first.q.val();
        for j in 0..self.lanes.val() {
            self.tdata[j].next = self.sending.q[j].val();
        }
    }
}
