use super::raster::{Axis, Raster};
use super::spans::Spans;
use super::words::*;
use crate::cells::{DelayLine, Reg};
use crate::kernel::*;

/// The bits of the steps of one span.
const STEPS_BITS: usize = BLOCK * STEP.bits;

/// Gives the cycles of every pixel along an axis, from those of every fourth.
///
/// Up to a span's costliest edge they are counted from its first anchor, and after it from the next.
#[derive(LogicBlock)]
pub(super) struct Fill {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub guided: Wire<In>,
    /// The cycles at each anchor. This lags as the [`Spans`] do.
    pub known: Wire<In>,
    pub cycles: Wire<Out>,
    /// The two anchors around the pixel disagree with the steps between them.
    pub is_cut: Flag<Out>,
    old_first: Wire<Local>,
    old_next: Wire<Local>,
    old_steps: Wire<Local>,
    old_partial: Wire<Local>,
    old_total: Wire<Local>,
    old_costliest: Wire<Local>,
    old_has_next: Wire<Local>,
    oldest_step: Wire<Local>,
    signed_partial: Wire<Local>,
    signed_total: Wire<Local>,
    spans: Spans,
    /// The cycles at the two ends of the span that is being filled.
    first_anchor: Reg,
    next_anchor: Reg,
    /// The steps of the last four edges, since a span is filled only when it is complete.
    steps: Reg,
    /// The steps from the first anchor to this pixel, and to the next anchor.
    partial: Reg,
    total: Reg,
    /// The span's costliest edge, and this pixel's place in the span.
    costliest: Reg,
    place: Reg,
    /// The frame has another anchor after the first.
    has_next: Reg,
    line: DelayLine,
    /// The cycles of the first anchor, as it has them and as the next one implies them.
    forward: Reg,
    backward: Reg,
    /// The steps from the first anchor, a stage later.
    offset: Reg,
    /// The pixel is counted from the next anchor.
    is_past_cut: Reg<bool>,
    /// It lies between two anchors.
    is_between: Reg<bool>,
    /// The pixel's cycles.
    result: Reg,
    /// The span that it lies in is cut.
    result_is_cut: Reg<bool>,
    next_at: Const,
    steps_at: Const,
    partial_at: Const,
    total_at: Const,
    costliest_at: Const,
    has_next_at: Const,
    step_bits: Const,
    step_mask: Const,
    oldest_at: Const,
}

impl Fill {
    /// The lag of the outputs, for an input that lags by `lag`.
    pub fn lag(raster: Raster, axis: Axis, lag: usize) -> usize {
        Spans::lag(raster, axis, lag) + BLOCK * raster.spacing(axis) + 3
    }

    pub fn new(raster: Raster, words: Words, axis: Axis, lag: usize) -> Self {
        let (cycles, small) = (words.cycles, Format::unsigned(TOTAL_STEP.bits));
        let fields = [cycles.bits, cycles.bits, STEPS_BITS, small.bits, small.bits, PLACE.bits, 1];
        let at: [usize; 8] = std::array::from_fn(|field| fields[..field].iter().sum());
        Self {
            title: Title::new(
                "fill",
                format!(
                    "Unwraps {} from one anchor to the next, and cuts the costliest edge.",
                    axis.direction()
                ),
            ),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            guided: Wire::new(words.guided()),
            known: Wire::new(cycles),
            cycles: Wire::new(cycles),
            is_cut: Flag::default(),
            old_first: Wire::new(cycles),
            old_next: Wire::new(cycles),
            old_steps: Wire::new(Format::unsigned(STEPS_BITS)),
            old_partial: Wire::new(small),
            old_total: Wire::new(small),
            old_costliest: Wire::new(PLACE),
            old_has_next: Wire::new(Format::unsigned(1)),
            oldest_step: Wire::new(STEP),
            signed_partial: Wire::new(TOTAL_STEP),
            signed_total: Wire::new(TOTAL_STEP),
            spans: Spans::new(raster, words, axis, lag),
            first_anchor: Reg::new(cycles),
            next_anchor: Reg::new(cycles),
            steps: Reg::new(Format::unsigned(STEPS_BITS)),
            partial: Reg::new(small),
            total: Reg::new(small),
            costliest: Reg::new(PLACE),
            place: Reg::new(PLACE),
            has_next: Reg::new(Format::unsigned(1)),
            line: DelayLine::new(Format::unsigned(at[7]), raster.spacing(axis) - 1),
            forward: Reg::new(cycles),
            backward: Reg::new(cycles),
            offset: Reg::new(TOTAL_STEP),
            is_past_cut: Reg::default(),
            is_between: Reg::default(),
            result: Reg::new(cycles),
            result_is_cut: Reg::default(),
            next_at: (at[1]).into(),
            steps_at: (at[2]).into(),
            partial_at: (at[3]).into(),
            total_at: (at[4]).into(),
            costliest_at: (at[5]).into(),
            has_next_at: (at[6]).into(),
            step_bits: STEP.bits.into(),
            step_mask: ((1usize << STEP.bits) - 1).into(),
            oldest_at: (STEPS_BITS - STEP.bits).into(),
        }
    }
}

impl Logic for Fill {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, first_anchor, next_anchor, steps, partial, total, costliest, place);
        dff_setup!(self, clock, has_next, forward, backward, offset, is_past_cut, is_between);
        dff_setup!(self, clock, result, result_is_cut);
        clock!(self, clock, spans, line);

        self.spans.restart.next = self.restart.val();
        self.spans.ce.next = self.ce.val();
        self.spans.guided.next = self.guided.val();
        self.line.restart.next = self.restart.val();
        self.line.ce.next = self.ce.val();
        self.line.din.next = self.first_anchor.q.val()
            | (self.next_anchor.q.val() << self.next_at.val())
            | (self.steps.q.val() << self.steps_at.val())
            | (self.partial.q.val() << self.partial_at.val())
            | (self.total.q.val() << self.total_at.val())
            | (self.costliest.q.val() << self.costliest_at.val())
            | (self.has_next.q.val() << self.has_next_at.val());
        self.old_first.next = self.line.dout.val();
        self.old_next.next = self.line.dout.val() >> self.next_at.val();
        self.old_steps.next = self.line.dout.val() >> self.steps_at.val();
        self.old_partial.next = self.line.dout.val() >> self.partial_at.val();
        self.old_total.next = self.line.dout.val() >> self.total_at.val();
        self.old_costliest.next = self.line.dout.val() >> self.costliest_at.val();
        self.old_has_next.next = self.line.dout.val() >> self.has_next_at.val();
        self.oldest_step.next = self.old_steps.val() >> self.oldest_at.val();
        self.signed_partial.next = self.partial.q.val();
        self.signed_total.next = self.total.q.val();

        if self.ce.val() {
            self.steps.d.next = (self.old_steps.val() << self.step_bits.val())
                | (self.spans.step.val() & self.step_mask.val());
            self.place.d.next = self.spans.place.val();
            if self.spans.place.val() == 0 {
                self.first_anchor.d.next = self.old_next.val();
                self.next_anchor.d.next = self.known.val();
                self.partial.d.next = 0;
                self.total.d.next = self.spans.total_step.val();
                self.costliest.d.next = self.spans.costliest.val();
                self.has_next.d.next = self.spans.is_edge.val().into();
            } else {
                self.first_anchor.d.next = self.old_first.val();
                self.next_anchor.d.next = self.old_next.val();
                self.partial.d.next = self.old_partial.val() + self.oldest_step.val();
                self.total.d.next = self.old_total.val();
                self.costliest.d.next = self.old_costliest.val();
                self.has_next.d.next = self.old_has_next.val();
            }

            self.forward.d.next = self.first_anchor.q.val();
            self.backward.d.next = self.next_anchor.q.val() - self.signed_total.val();
            self.offset.d.next = self.signed_partial.val();
            self.is_past_cut.d.next =
                self.has_next.q.val() == 1 && self.place.q.val() > self.costliest.q.val();
            self.is_between.d.next = self.has_next.q.val() == 1 && self.place.q.val() != 0;

            if self.is_past_cut.q.val() {
                self.result.d.next = self.backward.q.val() + self.offset.q.val();
            } else {
                self.result.d.next = self.forward.q.val() + self.offset.q.val();
            }
            self.result_is_cut.d.next =
                self.is_between.q.val() && self.forward.q.val() != self.backward.q.val();
        }
        self.cycles.next = self.result.q.val();
        self.is_cut.next = self.result_is_cut.q.val();
    }
}
