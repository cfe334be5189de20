use crate::stream::Sink;
use crate::stream::Stream;
use pellicle_fixed::realtime::{LEVEL_SHIFT, PROBE_BITS};

use super::guide::Guide;
use super::raster::{AnchorMarker, Axis, Cursor, Raster};
use super::scanner::{Scanner, Schedule};
use super::spans::Spans;
use super::words::*;
use crate::cells::{DelayLine, Reg};
use crate::kernel::*;

const AXES: [Axis; 2] = [Axis::Down, Axis::Across];

/// The first pass. It gives the guided pixels for the frame store, and the spans for the tree.
#[derive(LogicBlock)]
pub(super) struct Analysis {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub may_start: Flag<In>,
    /// The frame store has room.
    pub room: Flag<In>,
    /// `tuser` marks a frame's first pixel.
    pub s_axis: Sink,
    pub restart: Flag<Out>,
    pub done: Flag<Out>,
    pub aborted: Flag<Out>,
    pub guided: Wire<Out>,
    pub guided_valid: Flag<Out>,
    /// The spans that end at an anchor: from above, and from the left. Each comes at its own time.
    pub span: Bus<Out>,
    pub span_valid: Bus<Out>,
    /// These two come with the span from the left.
    pub anchor_is_valid: Flag<Out>,
    pub anchor_phase: Wire<Out>,
    phase: Wire<Local>,
    quality: Wire<Local>,
    penalty_class: Wire<Local>,
    top_bits: Wire<Local>,
    scanner: Scanner,
    guide: Guide,
    cursor: Cursor,
    /// The guided pixels are this frame's, and no longer what filled the pipeline.
    has_begun: Reg<bool>,
    spans: Vec<Spans>,
    marker: Vec<AnchorMarker>,
    /// The level and the step of the span that ends here, from above and from the left.
    level: Reg<Row>,
    step: Reg<Row>,
    anchor: DelayLine,
    has_quality: Const<bool>,
    input_bits: Const,
    widening: Const,
    phase_bits: Const,
    top_at: Const,
}

impl Analysis {
    /// The slots of a pass that stores so many words.
    pub fn slots(raster: Raster, stored: usize) -> usize {
        Guide::lag(raster) + stored
    }

    pub fn new(raster: Raster, words: Words, stored: usize) -> Self {
        let (Raster { width, height, stride }, lag) = (raster, Guide::lag(raster));
        let slots = Self::slots(raster, stored);
        let schedule = Schedule { stride, columns: width, flush_from: stride * height, slots };
        Self {
            title: Title::new(
                "analysis",
                "The first pass: it filters the phase, and measures the spans between the anchors.",
            ),
            names: names![NO_SPAN, LEVEL_SHIFT, MAX_LEVEL, SPAN_STEP_AT, FIRST_MASKED_CLASS],
            clock: Signal::default(),
            rst: Flag::default(),
            may_start: Flag::default(),
            room: Flag::default(),
            s_axis: Sink::of_words(words.input()).with_user(true),
            restart: Flag::default(),
            done: Flag::default(),
            aborted: Flag::default(),
            guided: Wire::new(words.guided()),
            guided_valid: Flag::default(),
            span: Bus::new(Shape::row(SPAN, 2)),
            span_valid: Bus::new(Shape::flags(2)),
            anchor_is_valid: Flag::default(),
            anchor_phase: Wire::new(PROBE_PHASE),
            phase: Wire::new(Format::unsigned(words.bits)),
            quality: Wire::new(Format::unsigned(words.stored_quality().bits)),
            penalty_class: Wire::new(CLASS),
            top_bits: Wire::new(Format::unsigned(PROBE_BITS)),
            scanner: Scanner::new(schedule, words.input(), true),
            guide: Guide::new(raster, words),
            cursor: Cursor::new(raster, lag),
            has_begun: Reg::default(),
            spans: AXES.map(|axis| Spans::new(raster, words, axis, lag)).into(),
            marker: AXES
                .map(|axis| AnchorMarker::new(raster, Spans::lag(raster, axis, lag) + 1))
                .into(),
            level: Reg::new(Shape::row(LEVEL, 2)),
            step: Reg::new(Shape::row(Format::unsigned(TOTAL_STEP.bits), 2)),
            anchor: DelayLine::new(
                Format::unsigned(PROBE_BITS + 1),
                Spans::lag(raster, Axis::Across, 0) + 1,
            ),
            has_quality: words.has_quality.into(),
            input_bits: words.bits.into(),
            widening: (words.phase().bits - words.bits).into(),
            phase_bits: words.phase().bits.into(),
            top_at: (words.phase().bits - PROBE_BITS).into(),
        }
    }
}

impl Logic for Analysis {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_begun, level, step);
        clock!(self, clock, scanner, guide, cursor, anchor);
        for k in 0..self.spans.len() {
            self.spans[k].clock.next = self.clock.val();
        }
        for k in 0..self.marker.len() {
            self.marker[k].clock.next = self.clock.val();
        }

        self.scanner.rst.next = self.rst.val();
        self.scanner.may_start.next = self.may_start.val();
        self.scanner.room.next = self.room.val();
        Stream::join(&mut self.s_axis, &mut self.scanner.s_axis);
        self.restart.next = self.scanner.restart.val();
        self.done.next = self.scanner.done.val();
        self.aborted.next = self.scanner.aborted.val();

        self.phase.next = self.scanner.data.val();
        if self.has_quality.val() {
            self.quality.next = self.scanner.data.val() >> self.input_bits.val();
        } else {
            self.quality.next = self.scanner.has_data.val().into();
        }
        self.guide.restart.next = self.scanner.restart.val();
        self.guide.ce.next = self.scanner.ce.val();
        self.guide.block_ce.next = self.scanner.block_ce.val();
        self.guide.pixel.next = (self.quality.val() << self.phase_bits.val())
            | (self.phase.val() << self.widening.val());
        self.cursor.restart.next = self.scanner.restart.val();
        self.cursor.ce.next = self.scanner.ce.val();
        if self.scanner.ce.val() {
            self.has_begun.d.next = self.cursor.row.val() >= 0;
        }
        if self.scanner.restart.val() {
            self.has_begun.d.next = false;
        }
        self.guided.next = self.guide.guided.val();
        self.guided_valid.next = self.scanner.ce.val() && self.has_begun.q.val();

        for k in 0..self.spans.len() {
            self.spans[k].restart.next = self.scanner.restart.val();
            self.spans[k].ce.next = self.scanner.ce.val();
            self.spans[k].guided.next = self.guide.guided.val();
            self.marker[k].restart.next = self.scanner.restart.val();
            self.marker[k].ce.next = self.scanner.ce.val();
            if self.scanner.ce.val() {
                if !self.spans[k].is_edge.val() {
                    self.level.d[k].next = 0;
                    self.step.d[k].next = NO_SPAN;
                } else {
                    self.step.d[k].next = self.spans[k].total_step.val();
                    if self.spans[k].max_cost.val() >> LEVEL_SHIFT > MAX_LEVEL {
                        self.level.d[k].next = MAX_LEVEL;
                    } else {
                        self.level.d[k].next = self.spans[k].max_cost.val() >> LEVEL_SHIFT;
                    }
                }
            }
            self.span[k].next = (self.step.q[k].val() << SPAN_STEP_AT) | self.level.q[k].val();
            self.span_valid[k].next =
                (self.scanner.ce.val() && self.marker[k].is_anchor.val()).into();
        }

        self.penalty_class.next = self.guide.guided.val() >> self.phase_bits.val();
        self.top_bits.next = self.guide.guided.val() >> self.top_at.val();
        self.anchor.restart.next = self.scanner.restart.val();
        self.anchor.ce.next = self.scanner.ce.val();
        if self.penalty_class.val() < FIRST_MASKED_CLASS {
            self.anchor.din.next = self.top_bits.val() << 1 | 1;
        } else {
            self.anchor.din.next = 0;
        }
        self.anchor_is_valid.next = (self.anchor.dout.val() & 1) == 1;
        self.anchor_phase.next = self.anchor.dout.val() >> 1;
    }
}
