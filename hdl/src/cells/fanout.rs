use crate::kernel::*;

pub(crate) const LANES_PER_COPY: usize = 4;

/// A control register for a whole row, replicated for every few lanes.
#[derive(LogicBlock)]
pub(crate) struct Fanout {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub ce: Flag<In>,
    pub din: Wire<In>,
    /// A copy for the control logic outside the lanes.
    pub dout: Wire<Out>,
    pub lane: Bus<Out>,
}

impl Fanout {
    pub fn new(row: Shape) -> Self {
        let parameters =
            [("WIDTH", row.format.bits), ("LANES", row.lanes), ("LANES_PER_COPY", LANES_PER_COPY)];
        Self {
            title: Title::cell("fanout", &parameters),
            clock: Signal::default(),
            ce: Flag::default(),
            din: Wire::new(row.format),
            dout: Wire::new(row.format),
            lane: Bus::new(row),
        }
    }

    /// For a flag: assign `flag.into()`, and read `lane[j] == 1`.
    pub fn flag(lanes: usize) -> Self {
        Self::new(Shape::flags(lanes))
    }
}

impl Logic for Fanout {
    fn update(&mut self) {
        if self.clock.pos_edge() && self.ce.val() {
            self.dout.next = self.din.val();
            self.lane.next = vec![Lane { next: self.din.val() }; self.lane.lanes()].into();
        }
    }

    by_hand!(dout, lane);
}
