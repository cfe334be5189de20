use crate::cells::Reg;
use crate::kernel::*;
use crate::unwrap::words::Words;

/// The mean of the anchors' cycles, rounded half up: the sum of 2 c + 1, over twice their number.
#[derive(LogicBlock)]
pub(super) struct Mean {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub clear: Flag<In>,
    pub add: Flag<In>,
    pub cycles: Wire<In>,
    /// Must be high for as many clocks as `sum` has bits, after the last `add`.
    pub divide: Flag<In>,
    pub count: Wire<Out>,
    pub rounded: Wire<Out>,
    shifted: Wire<Local>,
    difference: Wire<Local>,
    /// The number of anchors in the sum.
    added: Reg,
    /// The division shifts the sum out at the top, and the quotient in at the bottom.
    sum: Reg,
    /// The division's remainder.
    remainder: Reg,
    /// The quotient.
    result: Reg,
    top_bit: Const,
    first_cycles: Const,
}

impl Mean {
    pub fn division_clocks(anchors: usize, words: Words) -> usize {
        words.cycles.sum_of(2 * anchors).bits
    }

    pub fn new(anchors: usize, words: Words) -> Self {
        let sum = Format::unsigned(Self::division_clocks(anchors, words));
        let divisor = Format::index(2 * anchors + 1);
        Self {
            title: Title::new(
                "mean",
                "The rounded mean of the cycles of the anchors that are not masked, by restoring division.",
            ),
            clock: Signal::default(),
            clear: Flag::default(),
            add: Flag::default(),
            cycles: Wire::new(words.cycles),
            divide: Flag::default(),
            count: Wire::new(Format::index(anchors + 1)),
            rounded: Wire::new(words.cycles),
            shifted: Wire::new(Format::unsigned(divisor.bits + 1)),
            difference: Wire::new(Format::signed(divisor.bits + 2)),
            added: Reg::new(Format::index(anchors + 1)),
            sum: Reg::new(sum),
            remainder: Reg::new(divisor),
            result: Reg::new(words.cycles),
            top_bit: (sum.bits - 1).into(),
            first_cycles: words.first_cycles.into(),
        }
    }
}

impl Logic for Mean {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, added, sum, remainder, result);

        self.shifted.next = self.remainder.q.val() << 1 | self.sum.q.val() >> self.top_bit.val();
        self.difference.next = self.shifted.val() - (self.added.q.val() << 1);
        if self.clear.val() {
            self.added.d.next = 0;
            self.sum.d.next = 0;
            self.remainder.d.next = 0;
        } else if self.add.val() {
            self.added.d.next = self.added.q.val() + 1;
            self.sum.d.next = self.sum.q.val() + (self.cycles.val() << 1 | 1);
        } else if self.divide.val() {
            if self.difference.val() < 0 {
                self.sum.d.next = self.sum.q.val() << 1;
                self.remainder.d.next = self.shifted.val();
            } else {
                self.sum.d.next = self.sum.q.val() << 1 | 1;
                self.remainder.d.next = self.difference.val();
            }
        }
        if self.added.q.val() == 0 {
            self.result.d.next = self.first_cycles.val();
        } else {
            self.result.d.next = self.sum.q.val();
        }
        self.count.next = self.added.q.val();
        self.rounded.next = self.result.q.val();
    }
}
