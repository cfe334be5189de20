use super::anchor_store::AnchorStore;
use super::mean::Mean;
use super::prim::Prim;
use super::survey::Survey;
use super::tracker::Tracker;
use crate::cells::{Delay, Reg};
use crate::kernel::*;
use crate::unwrap::raster::Raster;
use crate::unwrap::words::*;

/// From the last address of the scan to the start of the division, and from its end to the result.
const BEFORE_DIVISION: usize = Prim::SCAN_CLOCKS + 2;
const AFTER_DIVISION: usize = Tracker::CLOCKS + Survey::CLOCKS;

/// The times that the rest of the core asks of the solver, in clocks.
#[derive(Clone, Copy)]
pub struct Pace {
    /// From the start of one tree to the start of the next.
    pub interval: usize,
    /// From the end of the scan to the result.
    pub finish: usize,
}

/// Runs each frame's tree, copies its cycles to the second pass, and finds its offset and its flag.
#[derive(LogicBlock)]
pub struct Solver {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// These are the first pass's. It may start while a buffer of anchors is free.
    pub has_buffer: Flag<Out>,
    pub analysis_restart: Flag<In>,
    pub analysis_done: Flag<In>,
    pub span: Bus<In>,
    pub span_valid: Bus<In>,
    pub anchor_is_valid: Flag<In>,
    pub anchor_phase: Wire<In>,
    /// These are the second pass's.
    pub has_result: Flag<Out>,
    pub reconstruction_restart: Flag<In>,
    pub reconstruction_done: Flag<In>,
    pub anchor_valid: Flag<Out>,
    pub anchor_cycles: Wire<Out>,
    pub offset: Wire<Out>,
    pub frame_is_doubtful: Flag<Out>,
    store: AnchorStore,
    prim: Prim,
    survey: Survey,
    mean: Mean,
    tracker: Vec<Tracker>,
    scanned: Delay,
    /// The buffers of anchors that the first pass and the tree are using.
    write_buffer: Reg,
    read_buffer: Reg,
    /// The frames whose anchors are complete, and not yet finished with.
    full_buffers: Reg,
    /// The states, in their order. After a reset, an empty scan marks the anchors as not reached.
    clearing: Reg<bool>,
    idle: Reg<bool>,
    starting: Reg<bool>,
    waiting: Reg<bool>,
    scanning: Reg<bool>,
    finishing: Reg<bool>,
    /// The anchor that the scan reads, and whether it is the last.
    scan_address: Reg,
    at_last_address: Reg<bool>,
    /// These count down to -1.
    until_next_tree: Reg,
    until_result: Reg,
    /// The mean is being divided.
    dividing: Reg<bool>,
    /// The frame's offset and flag are taken.
    finished: Reg<bool>,
    /// The second pass has yet to start, and has yet to finish with the cycles.
    result_is_new: Reg<bool>,
    result_is_held: Reg<bool>,
    /// The scan gives an anchor.
    has_anchor: Reg<bool>,
    /// It is not masked.
    is_valid: Reg<bool>,
    /// The cycles of the anchor that the scan gives.
    cycles: Reg,
    /// What the second pass takes from every pixel's cycles.
    result_offset: Reg,
    /// A whole region of its frame may be on a wrong cycle.
    result_is_doubtful: Reg<bool>,
    before_last_address: Const,
    has_one_anchor: Const<bool>,
    interval: Const,
    finish: Const,
    division_start: Const,
    division_end: Const,
}

impl Solver {
    /// The least for [`Pace::finish`].
    pub fn min_finish(raster: Raster, words: Words) -> usize {
        BEFORE_DIVISION + Mean::division_clocks(raster.anchors(), words) + AFTER_DIVISION
    }

    /// From the start of a tree to the start of its scan.
    pub fn tree_clocks(raster: Raster) -> usize {
        Prim::clocks(raster) + 2
    }

    pub fn new(raster: Raster, words: Words, pace: Pace, video: bool) -> Self {
        let anchors = raster.anchors();
        let summary = format!(
            "Unwraps the anchors of a frame between its two passes. It starts a frame at most once in {} clocks.",
            pace.interval
        );
        Self {
            title: Title::new("solver", summary),
            clock: Signal::default(),
            rst: Flag::default(),
            has_buffer: Flag::default(),
            analysis_restart: Flag::default(),
            analysis_done: Flag::default(),
            span: Bus::new(Shape::row(SPAN, 2)),
            span_valid: Bus::new(Shape::flags(2)),
            anchor_is_valid: Flag::default(),
            anchor_phase: Wire::new(PROBE_PHASE),
            has_result: Flag::default(),
            reconstruction_restart: Flag::default(),
            reconstruction_done: Flag::default(),
            anchor_valid: Flag::default(),
            anchor_cycles: Wire::new(words.cycles),
            offset: Wire::new(words.offset()),
            frame_is_doubtful: Flag::default(),
            store: AnchorStore::new(anchors),
            prim: Prim::new(raster, words),
            survey: Survey::new(raster, words),
            mean: Mean::new(anchors, words),
            tracker: video.then(|| Tracker::new(anchors, words)).into_iter().collect(),
            scanned: Delay::with_reset(Format::unsigned(1), Prim::SCAN_CLOCKS),
            write_buffer: Reg::new(Format::unsigned(1)),
            read_buffer: Reg::new(Format::unsigned(1)),
            full_buffers: Reg::new(Format::unsigned(2)),
            clearing: Reg::default(),
            idle: Reg::default(),
            starting: Reg::default(),
            waiting: Reg::default(),
            scanning: Reg::default(),
            finishing: Reg::default(),
            scan_address: Reg::new(Format::index(anchors)),
            at_last_address: Reg::default(),
            until_next_tree: Reg::new(Format::holding(-1, pace.interval as i128)),
            until_result: Reg::new(Format::holding(-1, pace.finish as i128)),
            dividing: Reg::default(),
            finished: Reg::default(),
            result_is_new: Reg::default(),
            result_is_held: Reg::default(),
            has_anchor: Reg::default(),
            is_valid: Reg::default(),
            cycles: Reg::new(words.cycles),
            result_offset: Reg::new(words.offset()),
            result_is_doubtful: Reg::default(),
            before_last_address: Const::signed(anchors as i128 - 2),
            has_one_anchor: (anchors == 1).into(),
            interval: (pace.interval - 3).into(),
            finish: (pace.finish - 3).into(),
            division_start: (pace.finish - 2 - BEFORE_DIVISION).into(),
            division_end: (pace.finish
                - 2
                - BEFORE_DIVISION
                - Mean::division_clocks(anchors, words))
            .into(),
        }
    }
}

impl Logic for Solver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write_buffer, read_buffer, full_buffers, clearing, idle, starting);
        dff_setup!(self, clock, waiting, scanning, finishing, scan_address, at_last_address);
        dff_setup!(self, clock, until_next_tree, until_result, dividing, finished, result_is_new);
        dff_setup!(self, clock, result_is_held, has_anchor, is_valid, cycles, result_offset);
        dff_setup!(self, clock, result_is_doubtful);
        clock!(self, clock, store, prim, survey, mean, scanned);
        for k in 0..self.tracker.len() {
            self.tracker[k].clock.next = self.clock.val();
        }

        if self.analysis_done.val() {
            self.write_buffer.d.next = self.write_buffer.q.val() ^ 1;
        }
        if self.finished.q.val() {
            self.read_buffer.d.next = self.read_buffer.q.val() ^ 1;
        }
        if self.analysis_done.val() && !self.finished.q.val() {
            self.full_buffers.d.next = self.full_buffers.q.val() + 1;
        } else if self.finished.q.val() && !self.analysis_done.val() {
            self.full_buffers.d.next = self.full_buffers.q.val() - 1;
        }
        self.has_buffer.next = self.full_buffers.q.val() != 2;

        self.starting.d.next = false;
        if self.idle.q.val() && self.full_buffers.q.val() != 0 && self.until_next_tree.q.val() < 0 {
            self.idle.d.next = false;
            self.starting.d.next = true;
        }
        if self.starting.q.val() {
            self.until_next_tree.d.next = self.interval.val();
        } else if self.until_next_tree.q.val() >= 0 {
            self.until_next_tree.d.next = self.until_next_tree.q.val() - 1;
        }
        if self.prim.done.val() {
            self.waiting.d.next = true;
        }
        if self.waiting.q.val() && !self.result_is_held.q.val() {
            self.waiting.d.next = false;
            self.scanning.d.next = true;
        }
        if self.scanning.q.val() || self.clearing.q.val() {
            self.scan_address.d.next = self.scan_address.q.val() + 1;
            self.at_last_address.d.next =
                self.scan_address.q.val() == self.before_last_address.val();
        }
        if (self.scanning.q.val() || self.clearing.q.val()) && self.at_last_address.q.val() {
            self.scan_address.d.next = 0;
            self.at_last_address.d.next = self.has_one_anchor.val();
            self.scanning.d.next = false;
            self.clearing.d.next = false;
            self.finishing.d.next = self.scanning.q.val();
            self.idle.d.next = self.clearing.q.val();
        }
        if self.finishing.q.val() {
            self.until_result.d.next = self.until_result.q.val() - 1;
        } else {
            self.until_result.d.next = self.finish.val();
        }
        self.dividing.d.next = self.finishing.q.val()
            && self.until_result.q.val() <= self.division_start.val()
            && self.until_result.q.val() > self.division_end.val();
        self.finished.d.next = self.finishing.q.val() && self.until_result.q.val() < 0;
        if self.finishing.q.val() && self.until_result.q.val() < 0 {
            self.finishing.d.next = false;
        }
        if self.finished.q.val() {
            self.idle.d.next = true;
        }
        self.result_is_new.d.next = self.finished.q.val()
            || (self.result_is_new.q.val() && !self.reconstruction_restart.val());
        self.result_is_held.d.next = self.finished.q.val()
            || (self.result_is_held.q.val() && !self.reconstruction_done.val());
        self.has_result.next = self.result_is_new.q.val();

        self.store.restart.next = self.analysis_restart.val();
        self.store.write_buffer.next = self.write_buffer.q.val();
        self.store.read_buffer.next = self.read_buffer.q.val();
        self.store.span.next = self.span.val();
        self.store.span_valid.next = self.span_valid.val();
        self.store.anchor_is_valid.next = self.anchor_is_valid.val();
        self.store.span_address.next = self.prim.span_address.val();
        self.store.mask_address.next = self.prim.mask_address.val();
        self.prim.rst.next = self.rst.val();
        self.prim.scan_address.next = self.scan_address.q.val();
        self.prim.start.next = self.starting.q.val();
        self.prim.scan_clears.next = self.scanning.q.val() || self.clearing.q.val();
        self.prim.stored_span.next = self.store.stored_span.val();
        self.prim.is_valid.next = self.store.is_valid.val();
        self.scanned.rst.next = self.rst.val();
        self.scanned.din.next = self.scanning.q.val().into();
        self.survey.clear.next = self.starting.q.val();
        self.survey.visit.next = self.prim.visit.val();
        self.survey.visit_is_valid.next = self.prim.visit_is_valid.val();
        self.survey.visit_is_weak.next = self.prim.visit_is_weak.val();
        self.survey.scanned.next = self.scanned.dout.val() == 1;
        self.survey.cycles.next = self.prim.cycles.val();
        self.survey.stored_span.next = self.store.stored_span.val();
        self.survey.valid_anchors.next = self.mean.count.val();

        self.has_anchor.d.next = self.scanned.dout.val() == 1;
        self.is_valid.d.next = self.scanned.dout.val() == 1 && self.store.is_valid.val();
        self.cycles.d.next = self.prim.cycles.val();
        self.anchor_valid.next = self.has_anchor.q.val();
        self.anchor_cycles.next = self.cycles.q.val();
        self.mean.clear.next = self.starting.q.val();
        self.mean.add.next = self.is_valid.q.val();
        self.mean.cycles.next = self.cycles.q.val();
        self.mean.divide.next = self.dividing.q.val();
        if self.finished.q.val() {
            self.result_offset.d.next = self.mean.rounded.val();
            self.result_is_doubtful.d.next = self.survey.is_doubtful.val();
        }
        for k in 0..self.tracker.len() {
            self.tracker[k].rst.next = self.rst.val();
            self.tracker[k].anchor_phase.next = self.anchor_phase.val();
            self.tracker[k].write_buffer.next = self.write_buffer.q.val();
            self.tracker[k].read_buffer.next = self.read_buffer.q.val();
            self.tracker[k].is_valid.next = self.is_valid.q.val();
            self.tracker[k].cycles.next = self.cycles.q.val();
            self.tracker[k].restart.next = self.analysis_restart.val();
            self.tracker[k].anchor.next = self.span_valid[1].val() == 1;
            self.tracker[k].clear.next = self.starting.q.val();
            self.tracker[k].scanned.next = self.has_anchor.q.val();
            self.tracker[k].mean.next = self.mean.rounded.val();
            self.tracker[k].is_doubtful.next = self.survey.is_doubtful.val();
            self.tracker[k].finish.next = self.finished.q.val();
            if self.finished.q.val() {
                self.result_offset.d.next = self.tracker[k].offset.val();
                self.result_is_doubtful.d.next =
                    self.survey.is_doubtful.val() || self.tracker[k].has_jumped.val();
            }
        }
        self.offset.next = self.result_offset.q.val();
        self.frame_is_doubtful.next = self.result_is_doubtful.q.val();

        if self.rst.val() {
            self.write_buffer.d.next = 0;
            self.read_buffer.d.next = 0;
            self.full_buffers.d.next = 0;
            self.clearing.d.next = true;
            self.idle.d.next = false;
            self.starting.d.next = false;
            self.waiting.d.next = false;
            self.scanning.d.next = false;
            self.finishing.d.next = false;
            self.finished.d.next = false;
            self.scan_address.d.next = 0;
            self.at_last_address.d.next = self.has_one_anchor.val();
            self.until_next_tree.d.next = -1;
            self.result_is_new.d.next = false;
            self.result_is_held.d.next = false;
        }
    }
}
