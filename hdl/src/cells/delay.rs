use super::Reg;
use crate::kernel::*;

/// Carries a flag or an address alongside the data of a pipeline.
#[derive(LogicBlock)]
pub(crate) struct Delay {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub ce: Flag<In>,
    pub din: Wire<In>,
    pub dout: Wire<Out>,
    stages: Reg<Row>,
    last: Const<usize>,
    is_wire: Const<bool>,
}

impl Delay {
    /// A delay of `steps`, which may be none.
    pub fn new(format: Format, steps: usize) -> Self {
        Self {
            title: Title::new("delay", format!("Delays {format} words by {steps} enabled clocks.")),
            clock: Signal::default(),
            rst: Flag::default(),
            ce: Flag::default(),
            din: Wire::new(format),
            dout: Wire::new(format),
            stages: Reg::new(Shape::row(format, steps.max(1))),
            last: steps.saturating_sub(1).into(),
            is_wire: (steps == 0).into(),
        }
    }

    /// A delay for a flag: assign `flag.into()`, and read `dout == 1`.
    pub fn flag(steps: usize) -> Self {
        Self::new(Format::unsigned(1), steps)
    }
}

impl Logic for Delay {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, stages);
        // A delay of zero still drives its one stage, to avoid a lint warning. Synthesis removes
        // it.
        if self.rst.val() {
            for k in 0..self.stages.q.lanes() {
                self.stages.d[k].next = 0;
            }
        } else if self.ce.val() {
            self.stages.d[0].next = self.din.val();
            for k in 1..self.stages.q.lanes() {
                self.stages.d[k].next = self.stages.q[k - 1].val();
            }
        }
        if self.is_wire.val() {
            self.dout.next = self.din.val();
        } else {
            self.dout.next = self.stages.q[self.last.val()].val();
        }
    }
}
