use super::Reg;
use crate::kernel::*;

/// Counts from 0 up to a constant, and then starts again.
#[derive(LogicBlock)]
pub(crate) struct Counter {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub ce: Flag<In>,
    pub value: Wire<Out>,
    pub at_last: Flag<Out>,
    /// The value.
    count: Reg,
    /// It is the last. This is worked out a step ahead, for timing.
    is_last: Reg<bool>,
    /// The number of values.
    period: Const,
}

impl Counter {
    pub fn new(period: usize) -> Self {
        Self {
            title: Title::new("counter", "Counts from 0 to PERIOD - 1, and then starts again."),
            clock: Signal::default(),
            rst: Flag::default(),
            ce: Flag::default(),
            value: Wire::new(Format::index(period)),
            at_last: Flag::default(),
            count: Reg::new(Format::index(period)),
            is_last: Reg::default(),
            period: period.into(),
        }
    }
}

impl Logic for Counter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count, is_last);

        if self.rst.val() || (self.ce.val() && self.is_last.q.val()) {
            self.count.d.next = 0;
            self.is_last.d.next = self.period.val() == 1;
        } else if self.ce.val() {
            self.count.d.next = self.count.q.val() + 1;
            self.is_last.d.next = self.count.q.val() == self.period.val() - 2;
        }
        self.value.next = self.count.q.val();
        self.at_last.next = self.is_last.q.val();
    }
}
