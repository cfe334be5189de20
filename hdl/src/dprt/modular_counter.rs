use crate::cells::Reg;
use crate::kernel::*;

/// Counts in strides modulo N. To add and then compare with N would take too long for one clock, so
/// the count is kept from -N to N - 1, and its sign says which of two sums comes next.
#[derive(LogicBlock)]
pub(super) struct ModularCounter {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub ce: Flag<In>,
    /// Takes `first` and `stride`. `value` is `first` two steps later, and counts from there.
    pub load: Flag<In>,
    pub first: Wire<In>,
    pub stride: Wire<In>,
    pub value: Wire<Out>,
    /// The next value, or that minus N.
    count: Reg,
    /// The stride, and the stride minus N.
    increment: Reg,
    decrement: Reg,
    /// The count, from 0 to N - 1.
    reduced: Reg,
    n: Const,
}

impl ModularCounter {
    pub fn new(n: usize) -> Self {
        let index = Format::index(n);
        let offset = Format::signed(index.bits + 1);
        Self {
            title: Title::new("modular_counter", format!("Counts in strides modulo {n}.")),
            clock: Signal::default(),
            ce: Flag::default(),
            load: Flag::default(),
            first: Wire::new(index),
            stride: Wire::new(index),
            value: Wire::new(index),
            count: Reg::new(offset),
            increment: Reg::new(index),
            decrement: Reg::new(offset),
            reduced: Reg::new(index),
            n: n.into(),
        }
    }
}

impl Logic for ModularCounter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count, increment, decrement, reduced);

        if self.ce.val() {
            if self.count.q.val() < 0 {
                self.reduced.d.next = self.count.q.val() + self.n.val();
                self.count.d.next = self.count.q.val() + self.increment.q.val();
            } else {
                self.reduced.d.next = self.count.q.val();
                self.count.d.next = self.count.q.val() + self.decrement.q.val();
            }
            if self.load.val() {
                self.count.d.next = self.first.val();
                self.increment.d.next = self.stride.val();
                self.decrement.d.next = self.stride.val() - self.n.val();
            }
        }
        self.value.next = self.reduced.q.val();
    }
}
