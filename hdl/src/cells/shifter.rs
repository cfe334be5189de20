use crate::kernel::*;

/// A combinational barrel shifter: `value >> amount`.
#[derive(LogicBlock)]
pub(crate) struct Shifter {
    title: Title,
    pub value: Wire<In>,
    pub amount: Wire<In>,
    pub shifted: Wire<Out>,
}

impl Shifter {
    pub fn new(value: Format, amount: Format) -> Self {
        let parameters = [
            ("WIDTH", value.bits),
            ("AMOUNT_BITS", amount.bits),
            ("IS_SIGNED", value.signed.into()),
        ];
        Self {
            title: Title::cell("shifter", &parameters),
            value: Wire::new(value),
            amount: Wire::new(amount),
            shifted: Wire::new(value),
        }
    }
}

impl Logic for Shifter {
    fn update(&mut self) {
        self.shifted.next = self.value.val() >> self.amount.val().min(127);
    }

    by_hand!(shifted);
}
