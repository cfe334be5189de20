use pellicle_fixed::realtime::{CUT_FROM, MAX_LOOSE_SHARE, max_tear};

use crate::cells::{DelayLine, Reg};
use crate::kernel::*;
use crate::unwrap::raster::Raster;
use crate::unwrap::words::*;

/// Decides whether a frame is doubtful, from the regions in which its tree grew and the spans that it cuts.
#[derive(LogicBlock)]
pub(super) struct Survey {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    /// Is high for a clock before each tree.
    pub clear: Flag<In>,
    pub visit: Flag<In>,
    pub visit_is_valid: Flag<In>,
    pub visit_is_weak: Flag<In>,
    /// After the tree, the anchors come in order, one in each clock.
    pub scanned: Flag<In>,
    pub cycles: Wire<In>,
    pub stored_span: Bus<In>,
    pub valid_anchors: Wire<In>,
    /// The verdict, which settles six clocks after the last anchor.
    pub is_doubtful: Flag<Out>,
    step: Bus<Local>,
    level: Bus<Local>,
    /// The valid anchors in the region that is growing, in the largest so far, and outside that.
    region: Reg,
    largest_region: Reg,
    loose: Reg,
    above: DelayLine,
    /// The cycles of the previous anchor.
    left: Reg,
    /// The cycles that the anchor has more than the ones above it and to its left.
    rise: Reg<Row>,
    /// The spans from those two, and whether this clock has an anchor.
    span: Reg<Row>,
    has_spans: Reg<bool>,
    /// Each span's step differs from the rise.
    is_cut: Reg<Row>,
    /// What the level of a cut span lacks of one that is usually cut.
    lack: Reg<Row>,
    /// The sum of those lacks, for this anchor and for the frame.
    new_tear: Reg,
    tear: Reg,
    /// The anchors outside the largest region, times the share that they may have.
    scaled_loose: Reg,
    /// The frame has a cut; it has none and no mask; too much of it is loose; it is torn.
    has_cut: Reg<bool>,
    is_certain: Reg<bool>,
    is_loose: Reg<bool>,
    is_torn: Reg<bool>,
    /// The frame is doubtful.
    verdict: Reg<bool>,
    anchors: Const,
    cut_from: Const,
    max_loose_share: Const,
    max_tear: Const,
}

impl Survey {
    pub const CLOCKS: usize = 6;

    pub fn new(raster: Raster, words: Words) -> Self {
        let anchors = raster.anchors();
        let (count, lack) = (Format::index(anchors + 1), Format::holding(0, CUT_FROM.into()));
        let summary = "A frame is doubtful if its result cuts many cheap spans, or if many anchors are tied to the \
                       largest region only by weak spans.";
        Self {
            title: Title::new("survey", summary),
            names: names![SPAN_STEP_AT, NO_SPAN],
            clock: Signal::default(),
            clear: Flag::default(),
            visit: Flag::default(),
            visit_is_valid: Flag::default(),
            visit_is_weak: Flag::default(),
            scanned: Flag::default(),
            cycles: Wire::new(words.cycles),
            stored_span: Bus::new(Shape::row(SPAN, 2)),
            valid_anchors: Wire::new(count),
            is_doubtful: Flag::default(),
            step: Bus::new(Shape::row(TOTAL_STEP, 2)),
            level: Bus::new(Shape::row(LEVEL, 2)),
            region: Reg::new(count),
            largest_region: Reg::new(count),
            loose: Reg::new(count),
            above: DelayLine::new(words.cycles, raster.anchor_grid().1),
            left: Reg::new(words.cycles),
            rise: Reg::new(Shape::row(Format::signed(words.cycles.bits + 1), 2)),
            span: Reg::new(Shape::row(SPAN, 2)),
            has_spans: Reg::default(),
            is_cut: Reg::new(Shape::flags(2)),
            lack: Reg::new(Shape::row(lack, 2)),
            new_tear: Reg::new(lack.sum_of(2)),
            tear: Reg::new(lack.sum_of(2 * anchors)),
            scaled_loose: Reg::new(count.sum_of(MAX_LOOSE_SHARE)),
            has_cut: Reg::default(),
            is_certain: Reg::default(),
            is_loose: Reg::default(),
            is_torn: Reg::default(),
            verdict: Reg::default(),
            anchors: anchors.into(),
            cut_from: usize::from(CUT_FROM).into(),
            max_loose_share: MAX_LOOSE_SHARE.into(),
            max_tear: max_tear(anchors).into(),
        }
    }
}

impl Logic for Survey {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, region, largest_region, loose, left, rise, span, has_spans, is_cut);
        dff_setup!(self, clock, lack, new_tear, tear, scaled_loose, has_cut, is_certain, is_loose);
        dff_setup!(self, clock, is_torn, verdict);
        clock!(self, clock, above);

        if self.visit.val() {
            if self.visit_is_weak.val() {
                self.region.d.next = self.visit_is_valid.val().into();
            } else if self.visit_is_valid.val() {
                self.region.d.next = self.region.q.val() + 1;
            }
        }
        if self.region.q.val() > self.largest_region.q.val() {
            self.largest_region.d.next = self.region.q.val();
        }

        self.above.restart.next = self.clear.val();
        self.above.ce.next = true;
        self.above.din.next = self.cycles.val();
        self.left.d.next = self.cycles.val();
        self.rise.d[0].next = self.cycles.val() - self.above.dout.val();
        self.rise.d[1].next = self.cycles.val() - self.left.q.val();
        self.span.d.next = self.stored_span.val();
        self.has_spans.d.next = self.scanned.val();

        for k in 0..self.span.q.lanes() {
            self.step[k].next = self.span.q[k].val() >> SPAN_STEP_AT;
            self.level[k].next = self.span.q[k].val();
            self.is_cut.d[k].next = 0;
            self.lack.d[k].next = 0;
            if self.has_spans.q.val()
                && self.span.q[k].val() >> SPAN_STEP_AT != NO_SPAN
                && self.rise.q[k].val() != self.step[k].val()
            {
                self.is_cut.d[k].next = 1;
                if self.level[k].val() < self.cut_from.val() {
                    self.lack.d[k].next = self.cut_from.val() - self.level[k].val();
                }
            }
        }
        self.new_tear.d.next = self.lack.q[0].val() + self.lack.q[1].val();
        self.has_cut.d.next =
            self.has_cut.q.val() || self.is_cut.q[0].val() == 1 || self.is_cut.q[1].val() == 1;
        self.tear.d.next = self.tear.q.val() + self.new_tear.q.val();
        if self.clear.val() {
            self.region.d.next = 0;
            self.largest_region.d.next = 0;
            self.has_cut.d.next = false;
            self.tear.d.next = 0;
        }

        // With no cut and no mask, every path gives the same cycles, however much it costs.
        self.is_certain.d.next =
            !self.has_cut.q.val() && self.valid_anchors.val() == self.anchors.val();
        self.loose.d.next = self.valid_anchors.val() - self.largest_region.q.val();
        self.scaled_loose.d.next = self.loose.q.val() * self.max_loose_share.val();
        self.is_loose.d.next = self.scaled_loose.q.val() > self.valid_anchors.val();
        self.is_torn.d.next = self.tear.q.val() > self.max_tear.val();
        self.verdict.d.next =
            (self.is_loose.q.val() && !self.is_certain.q.val()) || self.is_torn.q.val();
        self.is_doubtful.next = self.verdict.q.val();
    }
}
