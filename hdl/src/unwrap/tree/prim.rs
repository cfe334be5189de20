use pellicle_fixed::realtime::WEAK_FROM;

use super::queue::Queue;
use crate::cells::{Delay, Memory, Reg};
use crate::kernel::*;
use crate::unwrap::raster::Raster;
use crate::unwrap::words::*;

/// The clocks of a span that leads to a new anchor, and of one that does not.
const VISIT_CLOCKS: usize = 8;
const SKIP_CLOCKS: usize = 5;

/// The way in which a span is followed. Bit 0 is its axis, and bit 1 says that it is followed from its
/// far end, by which it is stored, to its near end.
const DOWN: usize = 0;
const RIGHT: usize = 1;
const UP: usize = 2;
const LEFT: usize = 3;

/// What the first four clocks after a pop look up, for a span that was followed in this `way`.
struct Lookup {
    way: usize,
    /// The anchor that stores the span, and the one at its other end, from the far end of the popped span.
    span: i128,
    neighbour: i128,
}

impl Lookup {
    /// The three spans that lead on from the new anchor, in the model's order, and then the popped one.
    fn after(way: usize, columns: i128) -> [Self; 4] {
        let stride = |way: usize| [columns, 1, -columns, -1][way];
        let target = stride(way).min(0);
        let onward = |onward: usize| Self {
            way: onward,
            span: target + stride(onward).max(0),
            neighbour: target + stride(onward),
        };
        let mut ways = [UP, DOWN, LEFT, RIGHT].into_iter().filter(|&onward| onward != way ^ UP);
        let own = || Self { way, span: 0, neighbour: target - stride(way) };
        std::array::from_fn(|_| ways.next().map_or_else(own, onward))
    }
}

/// Unwraps the anchors along their minimum spanning tree, by Prim's algorithm.
///
/// Every span is popped once, so the time does not depend on the data. Between trees, the anchors
/// can be read in order.
#[derive(LogicBlock)]
pub(super) struct Prim {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub start: Flag<In>,
    pub done: Flag<Out>,
    /// Between trees, this anchor's data comes four clocks later.
    pub scan_address: Wire<In>,
    /// Marks that anchor as not reached.
    pub scan_clears: Flag<In>,
    pub span_address: Wire<Out>,
    pub mask_address: Wire<Out>,
    pub stored_span: Bus<In>,
    pub is_valid: Flag<In>,
    pub cycles: Wire<Out>,
    /// An anchor is reached.
    pub visit: Flag<Out>,
    /// That anchor is not masked.
    pub visit_is_valid: Flag<Out>,
    /// The span that led to it is weak.
    pub visit_is_weak: Flag<Out>,
    pop: Flag<Local>,
    far: Wire<Local>,
    axis: Wire<Local>,
    is_backward: Wire<Local>,
    selector: Wire<Local>,
    span_offset: Wire<Local>,
    neighbour_offset: Wire<Local>,
    /// 0 is down, 1 right, 2 up and 3 left.
    lookup_way: Wire<Local>,
    found_far: Wire<Local>,
    found_axis: Wire<Local>,
    found_is_backward: Wire<Local>,
    found_exists: Wire<Local>,
    span: Wire<Local>,
    step: Wire<Local>,
    queue: Queue,
    /// A tree is being grown.
    growing: Reg<bool>,
    /// The tree is complete: its queue has run empty.
    finished: Reg<bool>,
    /// The first anchor is being visited. No span leads to it.
    at_first_anchor: Reg<bool>,
    /// Bit k is high in clock k of a span.
    stage: Reg<Row>,
    /// Which of the four look-ups this clock starts.
    lookup: Reg,
    /// The anchor that stores the span which is looked up.
    span_index: Reg,
    /// The anchor at that span's other end, and the one that the popped span leads to.
    neighbour: Reg,
    target: Reg,
    /// The way in which that span would be followed.
    span_way: Reg,
    /// The entry of each span that is looked up, and whether the grid has it, beside the memories.
    found: Delay,
    /// Two copies, since both are read in one clock.
    target_reached: Memory,
    neighbour_reached: Memory,
    /// An anchor's mark is written: as reached in a tree, and as not reached in a scan.
    marking: Reg<bool>,
    mark: Reg<bool>,
    /// That anchor.
    marked: Reg,
    /// It is not masked.
    marked_is_valid: Reg<bool>,
    /// The span that led to it is weak.
    marked_is_weak: Reg<bool>,
    all_cycles: Memory,
    /// Its cycles are added up, and are written.
    adding: Reg<bool>,
    writing_cycles: Reg<bool>,
    /// The step towards it.
    signed_step: Reg,
    /// The cycles of the anchor that it was reached from, and its own.
    old_cycles: Reg,
    new_cycles: Reg,
    number: Vec<Const>,
    way_of: Vec<Const>,
    span_of: Vec<Const>,
    neighbour_of: Vec<Const>,
    anchors: Const,
    columns: Const,
    backward_at: Const,
    exists_at: Const,
    first_cycles: Const,
    weak_from: Const,
}

impl Prim {
    pub const SCAN_CLOCKS: usize = Memory::STEPS + 1;

    /// From `start` to `done`.
    pub fn clocks(raster: Raster) -> usize {
        let ((rows, columns), anchors) = (raster.anchor_grid(), raster.anchors());
        let spans = 2 * anchors - rows - columns;
        VISIT_CLOCKS * anchors + SKIP_CLOCKS * (spans + 1 - anchors) + 2
    }

    pub fn new(raster: Raster, words: Words) -> Self {
        let (anchors, columns) = (raster.anchors(), raster.anchor_grid().1);
        let (index, wide, way) =
            (Format::index(anchors), Format::index(anchors + columns), Format::unsigned(2));
        let ways = [DOWN, RIGHT, UP, LEFT].into_iter();
        let lookups: Vec<_> = ways.flat_map(|way| Lookup::after(way, columns as i128)).collect();
        let summary = format!(
            "Unwraps the anchors along their minimum spanning tree, by Prim's algorithm. A span takes \
             {VISIT_CLOCKS} clocks if it leads to a new anchor, and {SKIP_CLOCKS} if not."
        );
        Self {
            title: Title::new("prim", summary),
            names: names![SPAN_STEP_AT, NO_SPAN],
            clock: Signal::default(),
            rst: Flag::default(),
            start: Flag::default(),
            done: Flag::default(),
            scan_address: Wire::new(index),
            scan_clears: Flag::default(),
            span_address: Wire::new(index),
            mask_address: Wire::new(index),
            stored_span: Bus::new(Shape::row(SPAN, 2)),
            is_valid: Flag::default(),
            cycles: Wire::new(words.cycles),
            visit: Flag::default(),
            visit_is_valid: Flag::default(),
            visit_is_weak: Flag::default(),
            pop: Flag::default(),
            far: Wire::new(index),
            axis: Wire::new(Format::unsigned(1)),
            is_backward: Wire::new(Format::unsigned(1)),
            selector: Wire::new(Format::unsigned(4)),
            span_offset: Wire::new(wide),
            neighbour_offset: Wire::new(wide),
            lookup_way: Wire::new(way),
            found_far: Wire::new(index),
            found_axis: Wire::new(Format::unsigned(1)),
            found_is_backward: Wire::new(Format::unsigned(1)),
            found_exists: Wire::new(Format::unsigned(1)),
            span: Wire::new(SPAN),
            step: Wire::new(TOTAL_STEP),
            queue: Queue::new(anchors),
            growing: Reg::default(),
            finished: Reg::default(),
            at_first_anchor: Reg::default(),
            stage: Reg::new(Shape::flags(VISIT_CLOCKS)),
            lookup: Reg::new(Format::unsigned(2)),
            span_index: Reg::new(wide),
            neighbour: Reg::new(index),
            target: Reg::new(index),
            span_way: Reg::new(way),
            found: Delay::free_running(Format::unsigned(index.bits + 3), Memory::STEPS),
            target_reached: Memory::new(anchors, Format::unsigned(1)),
            neighbour_reached: Memory::new(anchors, Format::unsigned(1)),
            marking: Reg::default(),
            mark: Reg::default(),
            marked: Reg::new(index),
            marked_is_valid: Reg::default(),
            marked_is_weak: Reg::default(),
            all_cycles: Memory::new(anchors, words.cycles),
            adding: Reg::default(),
            writing_cycles: Reg::default(),
            signed_step: Reg::new(TOTAL_STEP),
            old_cycles: Reg::new(words.cycles),
            new_cycles: Reg::new(words.cycles),
            number: (0..lookups.len()).map(Const::from).collect(),
            way_of: lookups.iter().map(|lookup| lookup.way.into()).collect(),
            span_of: lookups.iter().map(|lookup| Const::signed(lookup.span)).collect(),
            neighbour_of: lookups.iter().map(|lookup| Const::signed(lookup.neighbour)).collect(),
            anchors: anchors.into(),
            columns: columns.into(),
            backward_at: (index.bits + 1).into(),
            exists_at: (index.bits + 2).into(),
            first_cycles: words.first_cycles.into(),
            weak_from: usize::from(WEAK_FROM).into(),
        }
    }
}

impl Logic for Prim {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, growing, finished, at_first_anchor, stage, lookup, span_index);
        dff_setup!(self, clock, neighbour, target, span_way, marking, mark, marked);
        dff_setup!(self, clock, marked_is_valid, marked_is_weak, adding, writing_cycles);
        dff_setup!(self, clock, signed_step, old_cycles, new_cycles);
        clock!(self, clock, queue, found, target_reached, neighbour_reached, all_cycles);

        self.pop.next = self.stage.q[0].val() == 1 && self.queue.has_entry.val();
        self.stage.d[0].next = (self.start.val()
            || (self.stage.q[4].val() == 1 && self.target_reached.read_data.val() == 1)
            || self.stage.q[7].val() == 1)
            .into();
        self.stage.d[1].next = self.pop.val().into();
        for k in 2..self.stage.q.lanes() {
            self.stage.d[k].next = self.stage.q[k - 1].val();
        }
        self.stage.d[5].next =
            (self.stage.q[4].val() == 1 && self.target_reached.read_data.val() == 0).into();
        self.finished.d.next = self.stage.q[0].val() == 1 && !self.queue.has_entry.val();
        self.growing.d.next = self.start.val() || (self.growing.q.val() && !self.finished.q.val());
        self.at_first_anchor.d.next =
            self.start.val() || (self.at_first_anchor.q.val() && self.stage.q[7].val() == 0);
        if self.pop.val() || self.lookup.q.val() != 0 {
            self.lookup.d.next = self.lookup.q.val() + 1;
        }

        // Clocks 0 to 3: the addresses. The popped span's way and the clock select two offsets from the
        // anchor that stores it: to the span that is looked up, and to that span's other end. The first
        // three look-ups are the new anchor's other spans, in the order up, down, left and right. The last
        // is the popped span itself.
        self.axis.next = self.queue.entry.val();
        self.far.next = self.queue.entry.val() >> 1;
        self.is_backward.next = self.queue.entry.val() >> self.backward_at.val();
        self.selector.next =
            self.is_backward.val() << 3 | self.axis.val() << 2 | self.lookup.q.val();
        self.span_offset.next = self.span_of[0].val();
        self.neighbour_offset.next = self.neighbour_of[0].val();
        self.lookup_way.next = self.way_of[0].val();
        for k in 1..self.number.len() {
            if self.selector.val() == self.number[k].val() {
                self.span_offset.next = self.span_of[k].val();
                self.neighbour_offset.next = self.neighbour_of[k].val();
                self.lookup_way.next = self.way_of[k].val();
            }
        }
        self.span_way.d.next = self.lookup_way.val();
        if self.growing.q.val() {
            self.span_index.d.next = self.far.val() + self.span_offset.val();
            self.neighbour.d.next = self.far.val() + self.neighbour_offset.val();
            if self.is_backward.val() == 0 {
                self.target.d.next = self.far.val();
            } else if self.axis.val() == 0 {
                self.target.d.next = self.far.val() - self.columns.val();
            } else {
                self.target.d.next = self.far.val() - 1;
            }
        } else {
            self.span_index.d.next = self.scan_address.val();
            self.neighbour.d.next = self.scan_address.val();
            self.target.d.next = self.scan_address.val();
        }
        self.span_address.next = self.span_index.q.val();
        self.mask_address.next = self.target.q.val();
        self.target_reached.ce.next = true;
        self.target_reached.read_address.next = self.target.q.val();
        self.neighbour_reached.ce.next = true;
        self.neighbour_reached.read_address.next = self.neighbour.q.val();
        self.all_cycles.ce.next = true;
        self.all_cycles.read_address.next = self.neighbour.q.val();
        if self.span_index.q.val() < self.anchors.val() {
            self.found.din.next = 1 << self.exists_at.val()
                | (self.span_way.q.val() >> 1) << self.backward_at.val()
                | self.span_index.q.val() << 1
                | (self.span_way.q.val() & 1);
        } else {
            self.found.din.next = 0;
        }

        // Clocks 4 to 6: the spans to anchors that have not been reached are pushed.
        self.found_axis.next = self.found.dout.val();
        self.found_far.next = self.found.dout.val() >> 1;
        self.found_is_backward.next = self.found.dout.val() >> self.backward_at.val();
        self.found_exists.next = self.found.dout.val() >> self.exists_at.val();
        if self.found_axis.val() == 0 {
            self.span.next = self.stored_span[0].val();
        } else {
            self.span.next = self.stored_span[1].val();
        }
        self.queue.rst.next = self.rst.val();
        self.queue.is_active.next = self.growing.q.val();
        self.queue.seed.next = self.start.val();
        self.queue.pop.next = self.pop.val();
        self.queue.push.next = ((self.stage.q[4].val() == 1
            && self.target_reached.read_data.val() == 0)
            || self.stage.q[5].val() == 1
            || self.stage.q[6].val() == 1)
            && self.found_exists.val() == 1
            && self.span.val() >> SPAN_STEP_AT != NO_SPAN
            && self.neighbour_reached.read_data.val() == 0;
        self.queue.push_entry.next = self.found_is_backward.val() << self.backward_at.val()
            | self.found_far.val() << 1
            | self.found_axis.val();
        self.queue.push_level.next = self.span.val();

        self.marking.d.next = (self.stage.q[4].val() == 1
            && self.target_reached.read_data.val() == 0)
            || self.scan_clears.val();
        self.mark.d.next = self.growing.q.val();
        if !self.growing.q.val() {
            self.marked.d.next = self.scan_address.val();
        } else if self.stage.q[4].val() == 1 {
            self.marked.d.next = self.target.q.val();
        }
        self.marked_is_valid.d.next = self.is_valid.val();
        self.marked_is_weak.d.next = self.queue.level.val() >= self.weak_from.val();
        self.target_reached.write.next = self.marking.q.val();
        self.target_reached.write_address.next = self.marked.q.val();
        self.target_reached.write_data.next = self.mark.q.val().into();
        self.neighbour_reached.write.next = self.marking.q.val();
        self.neighbour_reached.write_address.next = self.marked.q.val();
        self.neighbour_reached.write_data.next = self.mark.q.val().into();

        // From clock 7: the new anchor's cycles.
        self.step.next = self.span.val() >> SPAN_STEP_AT;
        if self.at_first_anchor.q.val() {
            self.signed_step.d.next = 0;
        } else if self.found_is_backward.val() == 1 {
            self.signed_step.d.next = -self.step.val();
        } else {
            self.signed_step.d.next = self.step.val();
        }
        if self.at_first_anchor.q.val() {
            self.old_cycles.d.next = self.first_cycles.val();
        } else {
            self.old_cycles.d.next = self.all_cycles.read_data.val();
        }
        self.adding.d.next = self.stage.q[7].val() == 1;
        self.new_cycles.d.next = self.old_cycles.q.val() + self.signed_step.q.val();
        self.writing_cycles.d.next = self.adding.q.val();
        self.all_cycles.write.next = self.writing_cycles.q.val();
        self.all_cycles.write_address.next = self.marked.q.val();
        self.all_cycles.write_data.next = self.new_cycles.q.val();

        if self.rst.val() {
            self.growing.d.next = false;
            self.finished.d.next = false;
            self.lookup.d.next = 0;
            for k in 0..self.stage.q.lanes() {
                self.stage.d[k].next = 0;
            }
        }
        self.done.next = self.finished.q.val();
        self.cycles.next = self.all_cycles.read_data.val();
        self.visit.next = self.stage.q[5].val() == 1;
        self.visit_is_valid.next = self.marked_is_valid.q.val();
        self.visit_is_weak.next = self.marked_is_weak.q.val();
    }
}
