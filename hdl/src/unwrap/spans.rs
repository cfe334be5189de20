use pellicle_fixed::realtime::{CORRECTION_BITS, PENALTIES};

use super::raster::{Axis, Borders, Raster};
use super::words::*;
use crate::cells::{DelayLine, Reg, Taps};
use crate::kernel::*;

/// The stages from the window to the running totals.
const STEPS: usize = 5;

/// The edges along an axis, and their totals from one anchor to the next.
///
/// An edge is known by its far pixel. The totals are those of a whole span when that is an anchor.
#[derive(LogicBlock)]
pub(super) struct Spans {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub guided: Wire<In>,
    /// The far pixel's place in its block.
    pub place: Wire<Out>,
    /// Both ends of the edge are in the frame.
    pub is_edge: Flag<Out>,
    /// The cycles that the far pixel has more than the near one.
    pub step: Wire<Out>,
    pub total_step: Wire<Out>,
    pub max_cost: Wire<Out>,
    /// The last of the costliest edges, from 0.
    pub costliest: Wire<Out>,
    penalty_class: Wire<Local>,
    phase: Bus<Local>,
    near_class: Wire<Local>,
    far_class: Wire<Local>,
    edge_place: Wire<Local>,
    old_costliest: Wire<Local>,
    old_total: Wire<Local>,
    old_max: Wire<Local>,
    /// The guide phase and the class. A masked pixel's low bits are cleared.
    pixel: Reg,
    /// The pixel after the edge, its far and near ends, and the pixel before it.
    window: Taps,
    borders: Borders,
    places: DelayLine,
    /// The wrapped differences on either side of the edge. Outside the frame they are 0.
    slope_before: Reg,
    slope_after: Reg,
    /// The edge's own difference is not wrapped, so that its top bits give the step.
    difference: Reg,
    /// The higher class of the edge's two pixels.
    worst_class: Reg,
    slope: Bus<Local>,
    top_bits: Wire<Local>,
    /// The two second differences, and then their sizes.
    bend: Reg<Row>,
    bend_size: Reg<Row>,
    /// That class, beside the bends.
    bend_class: Reg,
    /// Its penalty, and the edge's cost.
    penalty: Reg,
    cost: Reg,
    /// The edge's step, beside each stage.
    steps: Reg<Row>,
    /// The far pixel's place, and above it whether the edge is in the frame.
    marks: Reg,
    /// The sum of the span's steps so far.
    total: Reg,
    /// The highest cost among its edges so far.
    highest: Reg,
    /// The last edge that has that cost.
    highest_place: Reg,
    totals: DelayLine,
    class_number: Vec<Const>,
    class_penalty: Vec<Const>,
    class_at: Const,
    top_at: Const,
    slope_at: Const,
    step_at: Const,
    place_bits: Const,
    max_at: Const,
    costliest_at: Const,
}

impl Spans {
    /// The lag of the outputs, for an input that lags by `lag`.
    pub fn lag(raster: Raster, axis: Axis, lag: usize) -> usize {
        lag + 1 + raster.spacing(axis) + STEPS
    }

    pub fn new(raster: Raster, words: Words, axis: Axis, lag: usize) -> Self {
        let (phase, spacing) = (words.phase(), raster.spacing(axis));
        let pixel = Format::unsigned(words.residual_at());
        let summary = format!(
            "Adds up the steps of whole cycles between anchors {}, and finds the costliest edge on the way. \
             An edge costs the size of the second differences at its ends, plus its pixels' higher penalty.",
            axis.direction()
        );
        Self {
            title: Title::new("spans", summary),
            names: names![FIRST_MASKED_CLASS],
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            guided: Wire::new(words.guided()),
            place: Wire::new(PLACE),
            is_edge: Flag::default(),
            step: Wire::new(STEP),
            total_step: Wire::new(TOTAL_STEP),
            max_cost: Wire::new(COST),
            costliest: Wire::new(PLACE),
            penalty_class: Wire::new(CLASS),
            phase: Bus::new(Shape::row(phase, 4)),
            near_class: Wire::new(CLASS),
            far_class: Wire::new(CLASS),
            edge_place: Wire::new(PLACE),
            old_costliest: Wire::new(PLACE),
            old_total: Wire::new(Format::unsigned(TOTAL_STEP.bits)),
            old_max: Wire::new(COST),
            pixel: Reg::new(pixel),
            window: Taps::new(pixel, 4, spacing),
            borders: Borders::new(raster, axis, lag + 1 + spacing),
            places: DelayLine::new(Format::unsigned(PLACE.bits + 1), STEPS - 1),
            slope_before: Reg::new(phase),
            slope_after: Reg::new(phase),
            difference: Reg::new(Format::signed(phase.bits + 1)),
            worst_class: Reg::new(CLASS),
            slope: Bus::new(Shape::row(Format::signed(ANGLE.bits), 3)),
            top_bits: Wire::new(Format::unsigned(2)),
            bend: Reg::new(Shape::row(Format::signed(ANGLE.bits + 1), 2)),
            bend_size: Reg::new(Shape::row(Format::unsigned(ANGLE.bits), 2)),
            bend_class: Reg::new(CLASS),
            penalty: Reg::new(COST),
            cost: Reg::new(COST),
            steps: Reg::new(Shape::row(STEP, STEPS - 1)),
            marks: Reg::new(Format::unsigned(PLACE.bits + 1)),
            total: Reg::new(Format::unsigned(TOTAL_STEP.bits)),
            highest: Reg::new(COST),
            highest_place: Reg::new(PLACE),
            totals: DelayLine::new(
                Format::unsigned(TOTAL_STEP.bits + COST.bits + PLACE.bits),
                spacing - 1,
            ),
            class_number: (0..PENALTIES.len()).map(Const::from).collect(),
            class_penalty: PENALTIES.map(|penalty| Const::signed(penalty.into())).into(),
            class_at: phase.bits.into(),
            top_at: (phase.bits - CORRECTION_BITS).into(),
            slope_at: (phase.bits - ANGLE.bits).into(),
            step_at: (phase.bits - 1).into(),
            place_bits: PLACE.bits.into(),
            max_at: TOTAL_STEP.bits.into(),
            costliest_at: (TOTAL_STEP.bits + COST.bits).into(),
        }
    }
}

impl Logic for Spans {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, pixel, slope_before, slope_after, difference, worst_class, bend);
        dff_setup!(self, clock, bend_size, bend_class, penalty, cost, steps, marks, total, highest);
        dff_setup!(self, clock, highest_place);
        clock!(self, clock, window, borders, places, totals);

        self.penalty_class.next = self.guided.val() >> self.class_at.val();
        self.window.restart.next = self.restart.val();
        self.window.ce.next = self.ce.val();
        self.window.din.next = self.pixel.q.val();
        for k in 0..self.phase.lanes() {
            self.phase[k].next = self.window.tap[k].val();
        }
        self.far_class.next = self.window.tap[1].val() >> self.class_at.val();
        self.near_class.next = self.window.tap[2].val() >> self.class_at.val();
        self.borders.restart.next = self.restart.val();
        self.borders.ce.next = self.ce.val();
        self.places.restart.next = self.restart.val();
        self.places.ce.next = self.ce.val();
        self.places.din.next = ((self.borders.is_inside[2].val()
            & self.borders.is_inside[3].val())
            << self.place_bits.val())
            | self.borders.place.val();
        self.edge_place.next = self.places.dout.val();
        self.slope[0].next = self.slope_before.q.val() >> self.slope_at.val();
        self.slope[1].next = self.difference.q.val() >> self.slope_at.val();
        self.slope[2].next = self.slope_after.q.val() >> self.slope_at.val();
        self.top_bits.next = self.difference.q.val() >> self.step_at.val();
        self.totals.restart.next = self.restart.val();
        self.totals.ce.next = self.ce.val();
        self.totals.din.next = (self.highest_place.q.val() << self.costliest_at.val())
            | (self.highest.q.val() << self.max_at.val())
            | self.total.q.val();
        self.old_total.next = self.totals.dout.val();
        self.old_max.next = self.totals.dout.val() >> self.max_at.val();
        self.old_costliest.next = self.totals.dout.val() >> self.costliest_at.val();

        if self.ce.val() {
            // The low bits of a masked pixel are its own, and must not affect its neighbours.
            if self.penalty_class.val() >= FIRST_MASKED_CLASS {
                self.pixel.d.next = (self.guided.val() >> self.top_at.val()) << self.top_at.val();
            } else {
                self.pixel.d.next = self.guided.val();
            }

            if self.borders.is_inside[1].val() == 1 {
                self.slope_after.d.next = self.phase[0].val() - self.phase[1].val();
            } else {
                self.slope_after.d.next = 0;
            }
            self.difference.d.next = self.phase[1].val() - self.phase[2].val();
            if self.borders.is_inside[4].val() == 1 {
                self.slope_before.d.next = self.phase[2].val() - self.phase[3].val();
            } else {
                self.slope_before.d.next = 0;
            }
            if self.far_class.val() > self.near_class.val() {
                self.worst_class.d.next = self.far_class.val();
            } else {
                self.worst_class.d.next = self.near_class.val();
            }

            self.bend.d[0].next = self.slope[1].val() - self.slope[0].val();
            self.bend.d[1].next = self.slope[1].val() - self.slope[2].val();
            self.bend_class.d.next = self.worst_class.q.val();
            if self.top_bits.val() == 1 {
                self.steps.d[0].next = -1;
            } else if self.top_bits.val() == 2 {
                self.steps.d[0].next = 1;
            } else {
                self.steps.d[0].next = 0;
            }
            for k in 1..self.steps.q.lanes() {
                self.steps.d[k].next = self.steps.q[k - 1].val();
            }

            for k in 0..self.bend.q.lanes() {
                if self.bend.q[k].val() < 0 {
                    self.bend_size.d[k].next = -self.bend.q[k].val();
                } else {
                    self.bend_size.d[k].next = self.bend.q[k].val();
                }
            }
            self.penalty.d.next = 0;
            for k in 1..self.class_number.len() {
                if self.bend_class.q.val() == self.class_number[k].val() {
                    self.penalty.d.next = self.class_penalty[k].val();
                }
            }

            self.cost.d.next =
                self.bend_size.q[0].val() + self.bend_size.q[1].val() + self.penalty.q.val();

            self.marks.d.next = self.places.dout.val();
            if self.edge_place.val() == 1 {
                self.total.d.next = self.steps.q[2].val();
            } else {
                self.total.d.next = self.old_total.val() + self.steps.q[2].val();
            }
            if self.edge_place.val() == 1 || self.cost.q.val() >= self.old_max.val() {
                self.highest.d.next = self.cost.q.val();
                self.highest_place.d.next = self.edge_place.val() - 1;
            } else {
                self.highest.d.next = self.old_max.val();
                self.highest_place.d.next = self.old_costliest.val();
            }
        }
        self.place.next = self.marks.q.val();
        self.is_edge.next = self.marks.q.val() >> self.place_bits.val() == 1;
        self.step.next = self.steps.q[3].val();
        self.total_step.next = self.total.q.val();
        self.max_cost.next = self.highest.q.val();
        self.costliest.next = self.highest_place.q.val();
    }
}
