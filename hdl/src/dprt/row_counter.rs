use crate::cells::Reg;
use crate::kernel::*;

/// Counts the rows of the input, as the address of the RAM that stores them.
#[derive(LogicBlock)]
pub(super) struct RowCounter {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub valid_ahead: Flag<In>,
    pub first: Flag<In>,
    /// A row is on the input, and this is its number.
    pub valid: Flag<Out>,
    pub row: Wire<Out>,
    /// The outputs.
    valid_reg: Reg<bool>,
    row_reg: Reg,
}

impl RowCounter {
    pub fn new(n: usize) -> Self {
        Self {
            title: Title::new("row_counter", "Numbers the rows of the input."),
            clock: Signal::default(),
            valid_ahead: Flag::default(),
            first: Flag::default(),
            valid: Flag::default(),
            row: Wire::new(Format::index(n)),
            valid_reg: Reg::default(),
            row_reg: Reg::new(Format::index(n)),
        }
    }
}

impl Logic for RowCounter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, valid_reg, row_reg);

        self.valid_reg.d.next = self.valid_ahead.val();
        if self.valid_ahead.val() {
            if self.first.val() {
                self.row_reg.d.next = 0;
            } else {
                self.row_reg.d.next = self.row_reg.q.val() + 1;
            }
        }
        self.valid.next = self.valid_reg.q.val();
        self.row.next = self.row_reg.q.val();
    }
}
