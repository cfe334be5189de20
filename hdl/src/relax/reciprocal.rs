use super::words::*;
use crate::cells::{Delay, Reg, Rom, Shifter};
use crate::kernel::*;

const TABLE_BITS: u32 = WIDTHS.table;

/// [`Widths::reciprocal`]: finds the leading one, and looks up the bits after it.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct ReciprocalTable {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub divisor: Wire<In>,
    pub mantissa: Wire<Out>,
    pub exponent: Wire<Out>,
    shifter: Shifter,
    entries: Rom,
    zero: Delay,
    exponents: Delay,
    /// The divisor, and the place of its leading one.
    divisor_reg: Reg,
    leading_one: Reg,
    /// The bits after that one.
    index: Reg,
    /// The table's entry, or 0 for a divisor of 0.
    entry: Reg,
    bit_index: Vec<Const>,
}

impl ReciprocalTable {
    /// From the divisor to the outputs.
    pub const CLOCKS: usize = 4;
}

impl Default for ReciprocalTable {
    fn default() -> Self {
        let entries = (0..1 << TABLE_BITS).map(|index| WIDTHS.table_entry(index) as usize);
        let table = Title::new("table", "Reciprocals of the numbers from 1 to 2.");
        Self {
            title: Title::new("reciprocal", "A reciprocal, as a mantissa and a shift; 0 for 0."),
            names: names![TABLE_BITS],
            clock: Signal::default(),
            divisor: Wire::new(DIVISOR),
            mantissa: Wire::new(MANTISSA),
            exponent: Wire::new(EXPONENT),
            shifter: Shifter::new(unsigned(DIVISOR_BITS + TABLE_BITS), EXPONENT),
            entries: Rom::new(table, MANTISSA, entries.collect()),
            zero: Delay::free_running(unsigned(1), Self::CLOCKS - 1),
            exponents: Delay::free_running(EXPONENT, Self::CLOCKS - 1),
            divisor_reg: Reg::new(DIVISOR),
            leading_one: Reg::new(EXPONENT),
            index: Reg::new(unsigned(TABLE_BITS)),
            entry: Reg::new(MANTISSA),
            bit_index: (0..DIVISOR.bits).map(Const::from).collect(),
        }
    }
}

impl Logic for ReciprocalTable {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, divisor_reg, leading_one, index, entry);
        clock!(self, clock, entries, zero, exponents);

        // Clock 1.
        self.zero.din.next = (self.divisor.val() == 0).into();
        self.divisor_reg.d.next = self.divisor.val();
        self.leading_one.d.next = 0;
        for k in 1..self.bit_index.len() {
            if (self.divisor.val() & (1 << self.bit_index[k].val())) != 0 {
                self.leading_one.d.next = self.bit_index[k].val();
            }
        }
        self.exponents.din.next = self.leading_one.q.val();

        // Clock 2.
        self.shifter.value.next = self.divisor_reg.q.val() << TABLE_BITS;
        self.shifter.amount.next = self.leading_one.q.val();
        self.index.d.next = self.shifter.shifted.val();

        // Clocks 3 and 4.
        self.entries.read.next = true;
        self.entries.address.next = self.index.q.val();
        self.entry.d.next = self.entries.data.val();
        if self.zero.dout.val() == 1 {
            self.entry.d.next = 0;
        }

        self.mantissa.next = self.entry.q.val();
        self.exponent.next = self.exponents.dout.val();
    }
}
