use pellicle_fixed::realtime::LEVELS;

use crate::cells::{LutRam, Memory, Reg};
use crate::kernel::*;
use crate::unwrap::words::LEVEL;

/// The levels are searched in this many groups of this many.
const GROUP: usize = LEVELS.isqrt();

/// A priority queue of spans: a linked stack for each level.
///
/// An entry is a span's number, with one more bit above it for the direction in which it is followed.
/// A pop in clock 0 gives the next `entry` in clock 5. Pushes may come in clocks 4 to 6, and each shows
/// two clocks later.
#[derive(LogicBlock)]
pub(super) struct Queue {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// While this is low the stacks are emptied, one in each clock.
    pub is_active: Flag<In>,
    /// Makes 0 the only entry.
    pub seed: Flag<In>,
    pub pop: Flag<In>,
    pub push: Flag<In>,
    pub push_entry: Wire<In>,
    pub push_level: Wire<In>,
    /// The last that was pushed of the cheapest entries.
    pub entry: Wire<Out>,
    pub level: Wire<Out>,
    pub has_entry: Flag<Out>,
    head_entry: Wire<Local>,
    link_address: Wire<Local>,
    new_node: Wire<Local>,
    was_occupied: Wire<Local>,
    push_place: Wire<Local>,
    pop_place: Wire<Local>,
    push_groups: Bus<Local>,
    push_places: Bus<Local>,
    pop_groups: Bus<Local>,
    pop_places: Bus<Local>,
    lowest_now: Wire<Local>,
    /// A node is an entry, and above it a bit that says that there is another below it in its stack.
    head: Reg,
    /// The level of the head, which is the top of the lowest stack.
    head_level: Reg,
    /// The queue is not empty.
    has_head: Reg<bool>,
    /// Bit k is high k + 1 clocks after a pop.
    popping: Reg<Row>,
    /// For each level, whether its stack has a node.
    occupied: Reg<Row>,
    /// For each group of levels, whether it has one, and which level is its lowest.
    group_is_occupied: Reg<Row>,
    lowest_in_group: Reg<Row>,
    /// The lowest occupied level of all, and whether there is one.
    lowest: Reg,
    any_occupied: Reg<bool>,
    /// The top node of each stack, and above it a bit that says that there is one.
    tops: LutRam,
    /// The stack that is read and written in this clock.
    stack: Reg,
    /// Its top node in the last clock.
    top: Reg,
    /// For each span, the node below it.
    links: Memory,
    /// The span that was popped, and the one that was pushed.
    link_read_address: Reg,
    link_write_address: Reg,
    /// An entry goes on its stack, and is then linked to the node below.
    pushing: Reg<bool>,
    linking: Reg<bool>,
    /// That entry.
    pushed: Reg,
    number: Vec<Const>,
    last: Const<usize>,
    group: Const<usize>,
    half_bits: Const,
    has_below_at: Const,
    occupied_at: Const,
    occupied_bit: Const,
}

impl Queue {
    pub fn new(anchors: usize) -> Self {
        let span = Format::unsigned(Format::index(anchors).bits + 1);
        let (entry, node) = (Format::unsigned(span.bits + 1), Format::unsigned(span.bits + 2));
        let half = Format::index(GROUP);
        Self {
            title: Title::new(
                "queue",
                format!("A priority queue of spans, as a stack for each of {LEVELS} costs."),
            ),
            clock: Signal::default(),
            rst: Flag::default(),
            is_active: Flag::default(),
            seed: Flag::default(),
            pop: Flag::default(),
            push: Flag::default(),
            push_entry: Wire::new(entry),
            push_level: Wire::new(LEVEL),
            entry: Wire::new(entry),
            level: Wire::new(LEVEL),
            has_entry: Flag::default(),
            head_entry: Wire::new(entry),
            link_address: Wire::new(span),
            new_node: Wire::new(node),
            was_occupied: Wire::new(Format::unsigned(1)),
            push_place: Wire::new(half),
            pop_place: Wire::new(half),
            push_groups: Bus::new(Shape::flags(GROUP)),
            push_places: Bus::new(Shape::flags(GROUP)),
            pop_groups: Bus::new(Shape::flags(GROUP)),
            pop_places: Bus::new(Shape::flags(GROUP)),
            lowest_now: Wire::new(LEVEL),
            head: Reg::new(node),
            head_level: Reg::new(LEVEL),
            has_head: Reg::default(),
            popping: Reg::new(Shape::flags(4)),
            occupied: Reg::new(Shape::flags(LEVELS)),
            group_is_occupied: Reg::new(Shape::flags(GROUP)),
            lowest_in_group: Reg::new(Shape::row(half, GROUP)),
            lowest: Reg::new(LEVEL),
            any_occupied: Reg::default(),
            tops: LutRam::new(LEVELS, Format::unsigned(node.bits + 1)),
            stack: Reg::new(LEVEL),
            top: Reg::new(node),
            links: Memory::new(2 * anchors, node),
            link_read_address: Reg::new(span),
            link_write_address: Reg::new(span),
            pushing: Reg::default(),
            linking: Reg::default(),
            pushed: Reg::new(entry),
            number: (0..GROUP).map(Const::from).collect(),
            last: (GROUP - 1).into(),
            group: GROUP.into(),
            half_bits: half.bits.into(),
            has_below_at: entry.bits.into(),
            occupied_at: node.bits.into(),
            occupied_bit: (1usize << node.bits).into(),
        }
    }
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, head, head_level, has_head, popping, occupied, group_is_occupied);
        dff_setup!(self, clock, lowest_in_group, lowest, any_occupied, stack, top);
        dff_setup!(self, clock, link_read_address, link_write_address, pushing, linking, pushed);
        clock!(self, clock, tops, links);

        self.head_entry.next = self.head.q.val();
        self.link_address.next = self.head.q.val();
        self.popping.d[0].next = self.pop.val().into();
        for k in 1..self.popping.q.lanes() {
            self.popping.d[k].next = self.popping.q[k - 1].val();
        }
        self.pushing.d.next = self.push.val();
        self.pushed.d.next = self.push_entry.val();

        // The lowest level that is occupied, in two stages.
        self.push_place.next = self.stack.q.val();
        self.pop_place.next = self.head_level.q.val();
        for k in 0..self.number.len() {
            self.push_groups[k].next = (self.pushing.q.val()
                && self.stack.q.val() >> self.half_bits.val() == self.number[k].val())
            .into();
            self.push_places[k].next = (self.push_place.val() == self.number[k].val()).into();
            self.pop_groups[k].next = (self.pop.val()
                && self.head.q.val() >> self.has_below_at.val() == 0
                && self.head_level.q.val() >> self.half_bits.val() == self.number[k].val())
            .into();
            self.pop_places[k].next = (self.pop_place.val() == self.number[k].val()).into();
        }
        for g in 0..self.group_is_occupied.q.lanes() {
            self.group_is_occupied.d[g].next = 0;
            self.lowest_in_group.d[g].next = 0;
            for k in 0..self.number.len() {
                if self.occupied.q[self.group.val() * g + self.last.val() - k].val() == 1 {
                    self.group_is_occupied.d[g].next = 1;
                    self.lowest_in_group.d[g].next = self.number[self.last.val() - k].val();
                }
            }
            for k in 0..self.push_places.lanes() {
                if !self.is_active.val()
                    || (self.pop_groups[g].val() == 1 && self.pop_places[k].val() == 1)
                {
                    self.occupied.d[self.group.val() * g + k].next = 0;
                } else if self.push_groups[g].val() == 1 && self.push_places[k].val() == 1 {
                    self.occupied.d[self.group.val() * g + k].next = 1;
                }
            }
        }
        self.lowest_now.next = 0;
        self.any_occupied.d.next = false;
        for k in 0..self.number.len() {
            if self.group_is_occupied.q[self.last.val() - k].val() == 1 {
                self.lowest_now.next = (self.number[self.last.val() - k].val()
                    << self.half_bits.val())
                    | self.lowest_in_group.q[self.last.val() - k].val();
                self.any_occupied.d.next = true;
            }
        }
        self.lowest.d.next = self.lowest_now.val();

        if !self.is_active.val() {
            self.stack.d.next = self.stack.q.val() + 1;
        } else if self.popping.q[1].val() == 1 {
            self.stack.d.next = self.lowest_now.val();
        } else if self.popping.q[2].val() == 1 {
            self.stack.d.next = self.head_level.q.val();
        } else {
            self.stack.d.next = self.push_level.val();
        }
        self.was_occupied.next = self.tops.read_data.val() >> self.occupied_at.val();
        self.new_node.next =
            (self.was_occupied.val() << self.has_below_at.val()) | self.pushed.q.val();
        self.tops.address.next = self.stack.q.val();
        self.tops.write.next =
            self.pushing.q.val() || self.popping.q[3].val() == 1 || !self.is_active.val();
        if self.pushing.q.val() {
            self.tops.write_data.next = self.new_node.val() | self.occupied_bit.val();
        } else if self.is_active.val() && self.head.q.val() >> self.has_below_at.val() == 1 {
            self.tops.write_data.next = self.links.read_data.val() | self.occupied_bit.val();
        } else {
            self.tops.write_data.next = 0;
        }
        self.top.d.next = self.tops.read_data.val();

        self.link_read_address.d.next = self.link_address.val();
        self.linking.d.next = self.pushing.q.val();
        self.link_write_address.d.next = self.pushed.q.val();
        self.links.write.next = self.linking.q.val();
        self.links.write_address.next = self.link_write_address.q.val();
        self.links.write_data.next = self.top.q.val();
        self.links.ce.next = true;
        self.links.read_address.next = self.link_read_address.q.val();

        if self.seed.val() {
            self.head.d.next = 0;
            self.head_level.d.next = 0;
            self.has_head.d.next = true;
        } else if self.popping.q[3].val() == 1 {
            if self.head.q.val() >> self.has_below_at.val() == 1 {
                self.head.d.next = self.links.read_data.val();
            } else {
                self.head.d.next = self.top.q.val();
                self.head_level.d.next = self.lowest.q.val();
                self.has_head.d.next = self.any_occupied.q.val();
            }
        } else if self.pushing.q.val()
            && (!self.has_head.q.val() || self.stack.q.val() <= self.head_level.q.val())
        {
            self.head.d.next = self.new_node.val();
            self.head_level.d.next = self.stack.q.val();
            self.has_head.d.next = true;
        }
        if self.rst.val() {
            self.stack.d.next = 0;
            self.pushing.d.next = false;
            for k in 0..self.popping.q.lanes() {
                self.popping.d[k].next = 0;
            }
        }
        self.entry.next = self.head_entry.val();
        self.level.next = self.head_level.q.val();
        self.has_entry.next = self.has_head.q.val();
    }
}
