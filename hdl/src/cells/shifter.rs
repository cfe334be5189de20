use crate::kernel::*;

/// A combinational barrel shifter: `value >> amount`.
#[derive(LogicBlock)]
pub(crate) struct Shifter {
    title: Title,
    pub value: Wire<In>,
    pub amount: Wire<In>,
    pub shifted: Wire<Out>,
    level: Vec<Wire<Local>>,
    distance: Vec<Const>,
    last: Const<usize>,
}

impl Shifter {
    pub fn new(value: Format, amount: Format) -> Self {
        Self {
            title: Title::new("shifter", format!("Shifts a {value} word to the right.")),
            value: Wire::new(value),
            amount: Wire::new(amount),
            shifted: Wire::new(value),
            level: Wire::many(amount.bits + 1, value.into()),
            distance: (0..amount.bits).map(|bit| Const::from(1 << bit)).collect(),
            last: amount.bits.into(),
        }
    }
}

impl Logic for Shifter {
    #[hdl_gen]
    fn update(&mut self) {
        self.level[0].next = self.value.val();
        for k in 0..self.distance.len() {
            if (self.amount.val() & self.distance[k].val()) != 0 {
                self.level[k + 1].next = self.level[k].val() >> self.distance[k].val();
            } else {
                self.level[k + 1].next = self.level[k].val();
            }
        }
        self.shifted.next = self.level[self.last.val()].val();
    }
}
