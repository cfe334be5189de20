use super::words::BLOCK;
use crate::cells::Reg;
use crate::kernel::*;
use crate::stream::Sink;

/// The slots of a pass.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    /// The slots in a row.
    pub stride: usize,
    /// The first so many slots of a row take a word from the stream.
    pub columns: usize,
    /// No slot from this one on takes a word. The rest flush the pipeline.
    pub flush_from: usize,
    pub slots: usize,
}

/// Steps a pass through its slots, whenever it has a word and there is room for the result.
#[derive(LogicBlock)]
pub(super) struct Scanner {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub may_start: Flag<In>,
    pub room: Flag<In>,
    /// If a frame may be aborted, `tuser` marks each frame's first word.
    pub s_axis: Sink,
    /// Is high for a clock before each pass.
    pub restart: Flag<Out>,
    pub ce: Flag<Out>,
    /// Is high with `ce` in the first slot of each block.
    pub block_ce: Flag<Out>,
    /// The slot's word, or 0.
    pub data: Wire<Out>,
    pub has_data: Flag<Out>,
    /// One of these is high for a clock after each pass.
    pub done: Flag<Out>,
    pub aborted: Flag<Out>,
    is_early: Flag<Local>,
    steps: Flag<Local>,
    place: Wire<Local>,
    /// The pass waits until it may start.
    idle: Reg<bool>,
    /// It starts in the next clock.
    restarting: Reg<bool>,
    /// It is stepping through its slots.
    running: Reg<bool>,
    /// Its last slot is in the pipeline.
    finishing: Reg<bool>,
    /// The pass is complete: its last slot's results have left.
    finished: Reg<bool>,
    /// Another frame has started before this one was complete.
    aborting: Reg<bool>,
    /// The pass was aborted, and its last slot's results have left.
    has_aborted: Reg<bool>,
    /// The slot that is issued next is the first, is the last, and takes a word.
    at_first_slot: Reg<bool>,
    at_last_slot: Reg<bool>,
    wants_word: Reg<bool>,
    /// The number and the column of the slot after that.
    next_slot: Reg,
    next_column: Reg,
    /// A slot is issued in this clock.
    stepping: Reg<bool>,
    /// The slot is the first of a block.
    starts_block: Reg<bool>,
    /// The slot has a word of the stream.
    has_word: Reg<bool>,
    /// That word, or 0.
    slot_word: Reg,
    columns: Const,
    last_column: Const,
    flush_from: Const,
    last_slot: Const,
}

impl Scanner {
    pub fn new(schedule: Schedule, word: Format, may_abort: bool) -> Self {
        let Schedule { stride, columns, flush_from, slots } = schedule;
        Self {
            title: Title::new(
                "scanner",
                format!("Steps a pass through its {slots} slots, with one clock enable."),
            ),
            clock: Signal::default(),
            rst: Flag::default(),
            may_start: Flag::default(),
            room: Flag::default(),
            s_axis: Sink::of_words(word).with_user(may_abort),
            restart: Flag::default(),
            ce: Flag::default(),
            block_ce: Flag::default(),
            data: Wire::new(word),
            has_data: Flag::default(),
            done: Flag::default(),
            aborted: Flag::default(),
            is_early: Flag::default(),
            steps: Flag::default(),
            place: Wire::new(Format::index(BLOCK)),
            idle: Reg::default(),
            restarting: Reg::default(),
            running: Reg::default(),
            finishing: Reg::default(),
            finished: Reg::default(),
            aborting: Reg::default(),
            has_aborted: Reg::default(),
            at_first_slot: Reg::default(),
            at_last_slot: Reg::default(),
            wants_word: Reg::default(),
            next_slot: Reg::new(Format::index(slots + 1)),
            next_column: Reg::new(Format::index(stride)),
            stepping: Reg::default(),
            starts_block: Reg::default(),
            has_word: Reg::default(),
            slot_word: Reg::new(word),
            columns: columns.into(),
            last_column: (stride - 1).into(),
            flush_from: flush_from.into(),
            last_slot: (slots - 1).into(),
        }
    }
}

impl Logic for Scanner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, idle, restarting, running, finishing, finished, aborting);
        dff_setup!(self, clock, has_aborted, at_first_slot, at_last_slot, wants_word, next_slot);
        dff_setup!(self, clock, next_column, stepping, starts_block, has_word, slot_word);

        self.is_early.next = self.s_axis.tuser.val() && !self.at_first_slot.q.val();
        self.s_axis.tready.next = self.running.q.val()
            && self.room.val()
            && self.wants_word.q.val()
            && !self.is_early.val();
        self.steps.next = self.running.q.val()
            && self.room.val()
            && (!self.wants_word.q.val() || (self.s_axis.tvalid.val() && !self.is_early.val()));
        self.place.next = self.next_column.q.val();
        self.stepping.d.next = self.steps.val();
        self.starts_block.d.next = self.steps.val() && self.place.val() == 1;
        self.has_word.d.next = self.wants_word.q.val();
        if self.wants_word.q.val() {
            self.slot_word.d.next = self.s_axis.tdata[0].val();
        } else {
            self.slot_word.d.next = 0;
        }
        if self.steps.val() {
            self.at_first_slot.d.next = false;
            self.at_last_slot.d.next = self.next_slot.q.val() == self.last_slot.val();
            self.wants_word.d.next = self.next_column.q.val() < self.columns.val()
                && self.next_slot.q.val() < self.flush_from.val();
            self.next_slot.d.next = self.next_slot.q.val() + 1;
            if self.next_column.q.val() == self.last_column.val() {
                self.next_column.d.next = 0;
            } else {
                self.next_column.d.next = self.next_column.q.val() + 1;
            }
        }

        self.restarting.d.next = self.idle.q.val() && self.may_start.val();
        self.finishing.d.next = self.steps.val() && self.at_last_slot.q.val();
        self.finished.d.next = self.finishing.q.val();
        self.aborting.d.next = self.running.q.val()
            && self.wants_word.q.val()
            && self.s_axis.tvalid.val()
            && self.is_early.val();
        self.has_aborted.d.next = self.aborting.q.val();
        self.idle.d.next = (self.idle.q.val() && !self.may_start.val())
            || self.finished.q.val()
            || self.has_aborted.q.val();
        if (self.steps.val() && self.at_last_slot.q.val())
            || (self.wants_word.q.val() && self.s_axis.tvalid.val() && self.is_early.val())
        {
            self.running.d.next = false;
        }
        if self.restarting.q.val() {
            self.running.d.next = true;
            self.at_first_slot.d.next = true;
            self.at_last_slot.d.next = false;
            self.wants_word.d.next = true;
            self.next_slot.d.next = 1;
            self.next_column.d.next = 1;
        }
        if self.rst.val() {
            self.idle.d.next = true;
            self.restarting.d.next = false;
            self.running.d.next = false;
            self.finishing.d.next = false;
            self.finished.d.next = false;
            self.aborting.d.next = false;
            self.has_aborted.d.next = false;
            self.stepping.d.next = false;
            self.starts_block.d.next = false;
        }

        self.restart.next = self.restarting.q.val();
        self.ce.next = self.stepping.q.val();
        self.block_ce.next = self.starts_block.q.val();
        self.data.next = self.slot_word.q.val();
        self.has_data.next = self.has_word.q.val();
        self.done.next = self.finished.q.val();
        self.aborted.next = self.has_aborted.q.val();
    }
}
