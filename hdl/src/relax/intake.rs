use super::Config;
use super::sweep::Sweep;
use super::words::*;
use crate::cells::Reg;
use crate::kernel::*;

const SLOTS_AFTER_THE_FIRST: i128 = Sweep::MIN_ROW_SLOTS as i128 - 1;

/// Turns beats into rows of slots, and checks their markers.
///
/// Blank rows follow a frame, as its lower border and to push it out, until it has left or the next
/// frame is on offer. That starts on an even row, so the colours alternate without a break.
#[derive(LogicBlock)]
pub(super) struct Intake {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub run: Flag<In>,
    pub width: Wire<In>,
    pub height: Wire<In>,
    pub room: Flag<In>,
    pub frame_left: Flag<In>,
    pub data: Bus<In>,
    pub last: Flag<In>,
    pub user: Flag<In>,
    pub valid: Flag<In>,
    pub ready: Flag<Out>,
    pub marks: Wire<Out>,
    pub beat: Bus<Out>,
    pub busy: Flag<Out>,
    pub error: Flag<Out>,

    frame_waits: Flag<Local>,
    /// This slot is for a beat of the stream.
    takes: Flag<Local>,
    steps: Flag<Local>,
    closes_row: Flag<Local>,
    starts_frame: Flag<Local>,
    /// The beat on offer starts another frame.
    interrupts: Flag<Local>,
    drops: Flag<Local>,
    kind: Wire<Local>,

    /// The pixels from this slot to the row's end.
    remaining: Reg,
    /// The lanes that those fill.
    filled: Reg<Row>,
    is_beat: Reg<bool>,
    is_row_end: Reg<bool>,
    /// The slots that must still follow for the row to be long enough.
    owed: Reg,
    odd_row: Reg<bool>,
    black: Reg,
    fresh: Reg,
    rows_left: Reg,
    on_last_row: Reg<bool>,
    in_frame: Reg<bool>,
    at_first_beat: Reg<bool>,
    /// A marker was misplaced, so the rest of the frame is masked.
    broken: Reg<bool>,
    /// Beats are dropped until the next frame is found.
    lost: Reg<bool>,
    /// Those that have started and not left.
    frames: Reg,
    has_frames: Reg<bool>,
    fault: Reg<bool>,
    slot_marks: Reg,
    slot: Reg<Row>,

    video: Const<bool>,
    lanes: Const,
    lane: Vec<Const>,
}

impl Intake {
    pub fn new(config: &Config) -> Self {
        let (layout, lanes) = (config.layout((1, 1)), config.lanes);
        // A frame and its border are two rows, and a row is longer than half a stage's clocks.
        let most_frames = (Sweep::ROWS + 2) * config.stages / 2 + 2;
        Self {
            title: Title::new("intake", "Pads rows and frames, and checks their markers."),
            names: names![BEAT, PADDING, ROW_END, BLACK, FRESH, IN_FRAME, SLOTS_AFTER_THE_FIRST],
            clock: Signal::default(),
            rst: Flag::default(),
            run: Flag::default(),
            width: Wire::new(config.width_format()),
            height: Wire::new(Config::HEIGHT),
            room: Flag::default(),
            frame_left: Flag::default(),
            data: Bus::new(layout.beat()),
            last: Flag::default(),
            user: Flag::optional(layout.video),
            valid: Flag::default(),
            ready: Flag::default(),
            marks: Wire::new(MARKS),
            beat: Bus::new(beat(lanes)),
            busy: Flag::default(),
            error: Flag::default(),
            frame_waits: Flag::default(),
            takes: Flag::default(),
            steps: Flag::default(),
            closes_row: Flag::default(),
            starts_frame: Flag::default(),
            interrupts: Flag::default(),
            drops: Flag::default(),
            kind: Wire::new(MARKS),
            remaining: Reg::new(config.width_format()),
            filled: Reg::new(Shape::flags(lanes)),
            is_beat: Reg::default(),
            is_row_end: Reg::default(),
            owed: Reg::new(Format::index(Sweep::MIN_ROW_SLOTS)),
            odd_row: Reg::default(),
            black: Reg::new(MARKS),
            fresh: Reg::new(MARKS),
            rows_left: Reg::new(Config::HEIGHT),
            on_last_row: Reg::default(),
            in_frame: Reg::default(),
            at_first_beat: Reg::default(),
            broken: Reg::default(),
            lost: Reg::default(),
            frames: Reg::new(Format::index(most_frames + 1)),
            has_frames: Reg::default(),
            fault: Reg::default(),
            slot_marks: Reg::new(MARKS),
            slot: Reg::new(beat(lanes)),
            video: layout.video.into(),
            lanes: lanes.into(),
            lane: (0..lanes).map(Const::from).collect(),
        }
    }
}

impl Logic for Intake {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, remaining, is_beat, is_row_end, owed, odd_row, black, fresh);
        dff_setup!(self, clock, rows_left, on_last_row, in_frame, at_first_beat, broken, lost);
        dff_setup!(self, clock, frames, has_frames, fault, slot_marks, slot, filled);

        self.frame_waits.next = self.run.val()
            && self.valid.val()
            && !self.lost.q.val()
            && (self.user.val() || !self.video.val());
        self.takes.next = self.in_frame.q.val() && self.is_beat.q.val() && !self.broken.q.val();
        self.steps.next = self.room.val()
            && (self.has_frames.q.val() || self.frame_waits.val())
            && (self.valid.val() || !self.takes.val());
        self.closes_row.next = !self.is_beat.q.val() && self.owed.q.val() == 0;
        self.starts_frame.next = self.room.val()
            && self.frame_waits.val()
            && self.closes_row.val()
            && self.odd_row.q.val()
            && !self.in_frame.q.val();
        self.interrupts.next = self.user.val() && !self.at_first_beat.q.val();
        self.drops.next = self.lost.q.val() && !self.user.val();
        self.ready.next =
            self.drops.val() || (self.room.val() && self.takes.val() && !self.interrupts.val());

        // The slot.
        if !self.is_beat.q.val() {
            self.kind.next = PADDING;
        } else if self.is_row_end.q.val() {
            self.kind.next = BEAT | ROW_END;
        } else {
            self.kind.next = BEAT;
        }
        self.slot_marks.d.next = 0;
        if self.steps.val() {
            self.slot_marks.d.next = self.kind.val() | self.black.q.val() | self.fresh.q.val();
        }
        for j in 0..self.lane.len() {
            self.slot.d[j].next = 0;
            if self.in_frame.q.val() && self.is_beat.q.val() && self.filled.q[j].val() == 1 {
                if self.broken.q.val() || self.interrupts.val() {
                    self.slot.d[j].next = IN_FRAME;
                } else {
                    self.slot.d[j].next = IN_FRAME | self.data[j].val();
                }
            }
        }

        // The place of the next one.
        if self.steps.val() && self.closes_row.val() {
            self.remaining.d.next = self.width.val();
            for j in 0..self.lane.len() {
                self.filled.d[j].next = (self.width.val() > self.lane[j].val()).into();
            }
            self.is_beat.d.next = true;
            self.is_row_end.d.next = self.width.val() <= self.lanes.val();
            self.owed.d.next = SLOTS_AFTER_THE_FIRST;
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
                self.broken.d.next = false;
            }
        } else if self.steps.val() {
            self.remaining.d.next = self.remaining.q.val() - self.lanes.val();
            for j in 0..self.lane.len() {
                self.filled.d[j].next =
                    (self.remaining.q.val() > self.lanes.val() + self.lane[j].val()).into();
            }
            self.is_beat.d.next = self.is_beat.q.val() && !self.is_row_end.q.val();
            self.is_row_end.d.next = self.remaining.q.val() <= 2 * self.lanes.val();
            if self.owed.q.val() != 0 {
                self.owed.d.next = self.owed.q.val() - 1;
            }
            if (self.lanes.val() & 1) == 1 {
                self.black.d.next = self.black.q.val() ^ BLACK;
            }
            self.at_first_beat.d.next = false;
        }

        // The markers.
        self.fault.d.next = false;
        if self.valid.val() {
            if self.lost.q.val() {
                self.lost.d.next = self.drops.val() && (self.video.val() || !self.last.val());
            } else if self.takes.val() && self.room.val() {
                if self.interrupts.val() {
                    self.fault.d.next = true;
                    self.broken.d.next = true;
                } else if self.last.val()
                    != (self.is_row_end.q.val() && (self.video.val() || self.on_last_row.q.val()))
                {
                    self.fault.d.next = true;
                    self.broken.d.next = true;
                    self.lost.d.next = self.video.val() || !self.last.val();
                }
            } else if self.video.val() && !self.in_frame.q.val() && !self.user.val() {
                self.fault.d.next = true;
                self.lost.d.next = true;
            }
        }

        if self.starts_frame.val() && !self.frame_left.val() {
            self.frames.d.next = self.frames.q.val() + 1;
            self.has_frames.d.next = true;
        } else if self.frame_left.val() && !self.starts_frame.val() {
            self.frames.d.next = self.frames.q.val() - 1;
        }
        // An empty core waits at the last slot of an odd, blank row.
        if self.rst.val()
            || (self.frame_left.val() && self.frames.q.val() == 1 && !self.starts_frame.val())
        {
            self.frames.d.next = 0;
            self.has_frames.d.next = false;
            self.in_frame.d.next = false;
            self.is_beat.d.next = false;
            self.owed.d.next = 0;
            self.odd_row.d.next = true;
            self.black.d.next = 0;
            self.fresh.d.next = 0;
        }
        if self.rst.val() {
            self.lost.d.next = false;
            self.fault.d.next = false;
            self.slot_marks.d.next = 0;
        }

        self.marks.next = self.slot_marks.q.val();
        self.beat.next = self.slot.q.val();
        self.busy.next = self.has_frames.q.val();
        self.error.next = self.fault.q.val();
    }
}
