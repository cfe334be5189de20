use super::Config;
use super::words::*;
use crate::cells::Reg;
use crate::kernel::*;
use crate::stream::Source;

/// Extracts the frames' beats from the slots, generates `tlast` and `tuser`, and counts saturated
/// pixels.
#[derive(LogicBlock)]
pub(super) struct OutputFramer {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub height: Wire<In>,
    pub sideband: Wire<In>,
    pub beat: Bus<In>,
    pub m_axis: Source,
    pub frame_done: Flag<Out>,
    /// The saturated pixels of the last complete frame.
    pub saturated: Wire<Out>,
    is_beat: Flag<Local>,
    ends_row: Flag<Local>,
    flag: Vec<Wire<Local>>,
    flags_before: Vec<Wire<Local>>,
    /// The output beat.
    sample: Reg<Row>,
    /// The output beat's `tlast`.
    is_last: Reg<bool>,
    /// The output beat's `tuser`.
    is_first: Reg<bool>,
    /// There is an output beat.
    is_valid: Reg<bool>,
    /// The output beat is the frame's last.
    ends_frame: Reg<bool>,
    /// The next beat starts a frame.
    between_frames: Reg<bool>,
    /// The next beat's row, from 1, and whether that is the last.
    row_number: Reg,
    on_last_row: Reg<bool>,
    /// The saturated pixels of the output beat, and of its frame so far.
    beat_saturated: Reg,
    saturated_count: Reg,
    /// That count is complete.
    count_done: Reg<bool>,
    /// The count of the last complete frame.
    frame_saturated: Reg,
    video: Const<bool>,
    lanes: Const<usize>,
}

impl OutputFramer {
    pub const CLOCKS: usize = 1;

    pub fn new(config: &Config) -> Self {
        let (layout, lanes) = (config.layout((1, 1)).unpadded(), config.lanes);
        let count = Format::index(lanes + 1);
        Self {
            title: Title::new(
                "output_framer",
                "Generates tlast and tuser; counts saturated pixels.",
            ),
            names: names![BEAT, ROW_END, IN_FRAME, SATURATED_AT],
            clock: Signal::default(),
            rst: Flag::default(),
            height: Wire::new(Config::HEIGHT),
            sideband: Wire::new(SIDEBAND),
            beat: Bus::new(beat(lanes)),
            m_axis: Source::new(layout).without_ready(),
            frame_done: Flag::default(),
            saturated: Wire::new(unsigned(32)),
            is_beat: Flag::default(),
            ends_row: Flag::default(),
            flag: Wire::many(lanes, unsigned(1).into()),
            flags_before: Wire::many(lanes + 1, count.into()),
            sample: Reg::new(layout.beat()),
            is_last: Reg::default(),
            is_first: Reg::default(),
            is_valid: Reg::default(),
            ends_frame: Reg::default(),
            between_frames: Reg::default(),
            row_number: Reg::new(Config::HEIGHT),
            on_last_row: Reg::default(),
            beat_saturated: Reg::new(count),
            saturated_count: Reg::new(unsigned(32)),
            count_done: Reg::default(),
            frame_saturated: Reg::new(unsigned(32)),
            video: layout.video.into(),
            lanes: lanes.into(),
        }
    }
}

impl Logic for OutputFramer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sample, is_last, is_first, is_valid, ends_frame, between_frames);
        dff_setup!(
            self,
            clock,
            row_number,
            on_last_row,
            beat_saturated,
            saturated_count,
            count_done,
            frame_saturated
        );

        self.is_beat.next =
            (self.sideband.val() & BEAT) != 0 && (self.beat[0].val() & IN_FRAME) != 0;
        self.ends_row.next = self.is_beat.val() && (self.sideband.val() & ROW_END) != 0;
        self.flags_before[0].next = 0;
        for j in 0..self.flag.len() {
            self.sample.d[j].next = self.beat[j].val();
            self.flag[j].next = self.beat[j].val() >> SATURATED_AT;
            self.flags_before[j + 1].next = self.flags_before[j].val() + self.flag[j].val();
        }
        self.is_valid.d.next = self.is_beat.val();
        self.is_first.d.next = self.between_frames.q.val();
        self.is_last.d.next = self.ends_row.val() && (self.video.val() || self.on_last_row.q.val());
        self.ends_frame.d.next = self.ends_row.val() && self.on_last_row.q.val();

        // Padding follows a row's end, so this comparison may lag.
        self.on_last_row.d.next = self.row_number.q.val() == self.height.val();
        if self.ends_row.val() && self.on_last_row.q.val() {
            self.row_number.d.next = 1;
            self.between_frames.d.next = true;
        } else if self.is_beat.val() {
            self.between_frames.d.next = false;
            if self.ends_row.val() {
                self.row_number.d.next = self.row_number.q.val() + 1;
            }
        }

        self.beat_saturated.d.next = self.flags_before[self.lanes.val()].val();
        self.count_done.d.next = self.ends_frame.q.val();
        if self.count_done.q.val() {
            self.frame_saturated.d.next = self.saturated_count.q.val();
            self.saturated_count.d.next = 0;
        } else if self.is_valid.q.val() {
            self.saturated_count.d.next =
                self.saturated_count.q.val() + self.beat_saturated.q.val();
        }

        if self.rst.val() {
            self.is_valid.d.next = false;
            self.ends_frame.d.next = false;
            self.between_frames.d.next = true;
            self.row_number.d.next = 1;
            self.saturated_count.d.next = 0;
            self.count_done.d.next = false;
            self.frame_saturated.d.next = 0;
        }

        self.m_axis.tdata.next = self.sample.q.val();
        self.m_axis.tlast.next = self.is_last.q.val();
        self.m_axis.tuser.next = self.is_first.q.val();
        self.m_axis.tvalid.next = self.is_valid.q.val();
        self.frame_done.next = self.ends_frame.q.val();
        self.saturated.next = self.frame_saturated.q.val();
    }
}
