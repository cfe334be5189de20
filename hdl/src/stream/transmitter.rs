use super::Source;
use super::{Layout, RowPorts};
use crate::cells::{Delay, Fanout, Reg};
use crate::kernel::*;

/// Splits rows into beats, and generates `tlast` and `tuser`. A skid register catches the row in
/// flight when the sink stalls, so that `ce` is registered and `tready` never reaches the datapath.
#[derive(LogicBlock)]
pub(super) struct Transmitter {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// `row` will be valid in two steps.
    pub valid_ahead: Flag<In>,
    pub row: Bus<In>,
    /// The datapath may take a step. The next two outputs are copies, for its RAMs and for each lane.
    pub ce: Flag<Out>,
    pub ram_ce: Flag<Out>,
    pub lane_ce: Bus<Out>,
    pub m_axis: Source,

    /// The output register is empty or is being read, so it may load the next beat.
    output_ce: Flag<Local>,
    /// The next output beat is the first of a row.
    starts_row: Flag<Local>,
    /// A row is waiting, from the datapath or in the skid register.
    has_row: Flag<Local>,
    /// The next output beat is the last of its row.
    next_is_last: Flag<Local>,
    next_row: Bus<Local>,

    /// The datapath has a row in this step.
    valid: Delay,
    /// The row that arrived while the output register was busy.
    skid_row: Reg<Row>,
    /// The skid register is empty.
    skid_empty: Fanout,
    /// One more copy of it, for the RAMs.
    ram_copy: Fanout,
    /// The row being sent, which shifts towards lane 0.
    output_row: Reg<Row>,
    /// There is an output beat.
    output_valid: Fanout,
    /// The output beat is the last of its row, or there is none.
    row_done: Fanout,
    /// The index of the output beat, and that of the next row.
    beats: Reg,
    rows: Reg,
    /// The output beat is in the frame's last row.
    in_last_row: Reg<bool>,
    /// The output beat ends a frame, or in video a row.
    tlast_reg: Reg<bool>,
    /// The output beat starts a frame.
    tuser_reg: Reg<bool>,

    video: Const<bool>,
    whole_rows: Const<bool>,
    lanes: Const<usize>,
    /// The lanes of `output_row` that remain after one beat.
    remainder: Const<usize>,
    last_beat: Const,
    last_row: Const,
}

impl Transmitter {
    pub fn new(layout: Layout) -> Self {
        let whole_row = Shape::row(layout.sample, layout.columns);
        let remainder = (layout.row_beats() - 1) * layout.lanes;
        Self {
            title: Title::new("transmitter", "Splits rows into beats, and stalls the datapath."),
            clock: Signal::default(),
            rst: Flag::default(),
            valid_ahead: Flag::default(),
            row: Bus::new(whole_row),
            ce: Flag::default(),
            ram_ce: Flag::default(),
            lane_ce: Bus::new(Shape::flags(layout.columns)),
            m_axis: Source::new(layout),
            output_ce: Flag::default(),
            starts_row: Flag::default(),
            has_row: Flag::default(),
            next_is_last: Flag::default(),
            next_row: Bus::new(whole_row),
            valid: Delay::flag(RowPorts::LEAD),
            skid_row: Reg::new(whole_row),
            ram_copy: Fanout::flag(1),
            skid_empty: Fanout::flag(layout.columns),
            output_row: Reg::new(Shape::row(layout.sample, remainder + layout.lanes)),
            output_valid: Fanout::flag(layout.columns),
            row_done: Fanout::flag(remainder.max(1)),
            beats: Reg::new(Format::index(layout.row_beats())),
            rows: Reg::new(Format::index(layout.rows)),
            in_last_row: Reg::default(),
            tlast_reg: Reg::default(),
            tuser_reg: Reg::new(Format::unsigned(layout.video.into())),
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
        dff_setup!(
            self,
            clock,
            skid_row,
            output_row,
            beats,
            rows,
            in_last_row,
            tlast_reg,
            tuser_reg
        );
        clock!(self, clock, valid, skid_empty, output_valid, row_done, ram_copy);

        for j in 0..self.row.lanes() {
            if self.skid_empty.lane[j].val() == 1 {
                self.skid_row.d[j].next = self.row[j].val();
                self.next_row[j].next = self.row[j].val();
            } else {
                self.next_row[j].next = self.skid_row.q[j].val();
            }
        }
        for j in 0..self.remainder.val() {
            if self.m_axis.tready.val() || self.output_valid.lane[j].val() == 0 {
                if self.row_done.lane[j].val() == 1 {
                    self.output_row.d[j].next = self.next_row[j].val();
                } else {
                    self.output_row.d[j].next = self.output_row.q[j + self.lanes.val()].val();
                }
            }
        }
        for j in self.remainder.val()..self.row.lanes() {
            if self.m_axis.tready.val() || self.output_valid.lane[j].val() == 0 {
                self.output_row.d[j].next = self.next_row[j].val();
            }
        }
        for j in self.row.lanes()..self.output_row.q.lanes() {
            self.output_row.d[j].next = 0;
        }

        self.ce.next = self.skid_empty.dout.val() == 1;
        self.lane_ce.next = self.skid_empty.lane.val();
        self.m_axis.tvalid.next = self.output_valid.dout.val() == 1;
        self.valid.rst.next = self.rst.val();
        self.valid.ce.next = self.ce.val();
        self.valid.din.next = self.valid_ahead.val().into();
        self.output_ce.next = self.m_axis.tready.val() || !self.m_axis.tvalid.val();
        self.starts_row.next = self.whole_rows.val() || self.row_done.dout.val() == 1;
        self.has_row.next = self.valid.dout.val() == 1 || !self.ce.val();
        self.next_is_last.next = self.beats.q.val() == self.last_beat.val() - 1;

        self.ram_ce.next = self.ram_copy.dout.val() == 1;
        self.ram_copy.ce.next = true;
        self.ram_copy.din.next = self.skid_empty.din.val();
        self.skid_empty.ce.next = true;
        self.skid_empty.din.next = (self.rst.val()
            || !self.has_row.val()
            || (self.output_ce.val() && self.starts_row.val()))
        .into();
        self.output_valid.ce.next = true;
        self.output_valid.din.next = (!self.rst.val()
            && (self.has_row.val() || !self.output_ce.val() || !self.starts_row.val()))
        .into();
        self.row_done.ce.next = self.output_ce.val() || self.rst.val();
        self.row_done.din.next = (self.rst.val()
            || (self.starts_row.val() && !self.has_row.val())
            || (!self.starts_row.val() && self.next_is_last.val()))
        .into();

        if self.output_ce.val() && self.starts_row.val() {
            self.beats.d.next = 0;
            self.in_last_row.d.next = self.rows.q.val() == self.last_row.val();
            self.tuser_reg.d.next = self.rows.q.val() == 0;
            self.tlast_reg.d.next = self.whole_rows.val()
                && (self.video.val() || self.rows.q.val() == self.last_row.val());
            if self.has_row.val() {
                if self.rows.q.val() == self.last_row.val() {
                    self.rows.d.next = 0;
                } else {
                    self.rows.d.next = self.rows.q.val() + 1;
                }
            }
        } else if self.output_ce.val() {
            self.beats.d.next = self.beats.q.val() + 1;
            self.tuser_reg.d.next = false;
            self.tlast_reg.d.next =
                self.next_is_last.val() && (self.video.val() || self.in_last_row.q.val());
        }
        if self.rst.val() {
            self.rows.d.next = 0;
            self.tuser_reg.d.next = false;
            self.tlast_reg.d.next = false;
        }

        self.m_axis.tlast.next = self.tlast_reg.q.val();
        self.m_axis.tuser.next = self.tuser_reg.q.val();
        for j in 0..self.lanes.val() {
            self.m_axis.tdata[j].next = self.output_row.q[j].val();
        }
    }
}
