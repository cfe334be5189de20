use super::Reg;
use crate::kernel::*;

/// Carries a flag or an address alongside the data of a pipeline.
#[derive(LogicBlock)]
pub(crate) struct Delay {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub advance: Flag<In>,
    pub early: Wire<In>,
    pub late: Wire<Out>,
    stages: Reg<Row>,
    last: Const<usize>,
    is_wire: Const<bool>,
}

impl Delay {
    /// A delay of `steps`, which may be none.
    pub fn new(format: Format, steps: usize) -> Self {
        Self {
            title: Title::new("delay", format!("Delays {format} words by {steps} steps.")),
            clock: Signal::default(),
            rst: Flag::default(),
            advance: Flag::default(),
            early: Wire::new(format),
            late: Wire::new(format),
            stages: Reg::new(Shape::row(format, steps.max(1))),
            last: steps.saturating_sub(1).into(),
            is_wire: (steps == 0).into(),
        }
    }

    /// A delay for a flag: assign `flag.into()`, and read `late == 1`.
    pub fn flag(steps: usize) -> Self {
        Self::new(Format::unsigned(1), steps)
    }
}

impl Logic for Delay {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, stages);
        // A wire's one stage is driven too, or lint would warn of it. Synthesis removes it.
        if self.rst.val() {
            for k in 0..self.stages.q.lanes() {
                self.stages.d[k].next = 0;
            }
        } else if self.advance.val() {
            self.stages.d[0].next = self.early.val();
            for k in 1..self.stages.q.lanes() {
                self.stages.d[k].next = self.stages.q[k - 1].val();
            }
        }
        if self.is_wire.val() {
            self.late.next = self.early.val();
        } else {
            self.late.next = self.stages.q[self.last.val()].val();
        }
    }
}
