use super::words::*;
use crate::cells::{Clamp, Delay, Multiplier, Reg, Shifter};
use crate::kernel::*;

/// Four weights times their misfits, and a right-hand side.
pub(super) const SUM: Format = signed(WIDTHS.weight + MISFIT_BITS + 3);
/// An unsigned operand of a signed multiplier of 18 bits.
const LIMB_BITS: u32 = 17;
/// An estimate with its carry below it.
const CARRIED: Format = signed(ESTIMATE_BITS + CARRY_BITS);
/// The product keeps one bit below the carry, to round by.
const DROPPED_BITS: u32 = RECIPROCAL_BITS - CARRY_BITS - 1;

/// [`Widths::quotient`]: adds a sum times a reciprocal to an estimate.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct Quotient {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub carried: Wire<In>,
    pub sum: Wire<In>,
    pub mantissa: Wire<In>,
    pub exponent: Wire<In>,
    /// These outputs are combinational, after the last register.
    pub relaxed: Wire<Out>,
    pub saturated: Flag<Out>,
    pub carry: Wire<Out>,
    low: Wire<Local>,
    middle: Wire<Local>,
    high: Wire<Local>,
    shifter: Shifter,
    clamp: Clamp,
    exponents: Delay,
    estimates: Delay,
    /// The three limbs of the sum, each times the reciprocal's mantissa.
    low_product: Multiplier,
    middle_product: Multiplier,
    high_product: Multiplier,
    /// The whole product.
    product: Reg,
    /// The quotient, with one bit below the carry.
    unrounded: Reg,
    /// The estimate plus the quotient, rounded at that bit.
    updated: Reg,
}

impl Quotient {
    /// From the inputs to the outputs.
    pub const CLOCKS: usize = 4;
}

impl Default for Quotient {
    fn default() -> Self {
        let (limb, high) = (unsigned(LIMB_BITS), signed(SUM.bits as u32 - 2 * LIMB_BITS));
        let times_mantissa =
            |format: Format| Format { bits: format.bits + MANTISSA.bits, ..format };
        let unrounded = Format::signed(times_mantissa(SUM).bits - DROPPED_BITS as usize);
        Self {
            title: Title::new("quotient", "Adds a sum times a reciprocal to an estimate."),
            names: names![LIMB_BITS, DROPPED_BITS, CARRY_BITS],
            clock: Signal::default(),
            carried: Wire::new(CARRIED),
            sum: Wire::new(SUM),
            mantissa: Wire::new(MANTISSA),
            exponent: Wire::new(EXPONENT),
            relaxed: Wire::new(ESTIMATE),
            saturated: Flag::default(),
            carry: Wire::new(CARRY),
            low: Wire::new(limb),
            middle: Wire::new(limb),
            high: Wire::new(high),
            shifter: Shifter::new(unrounded, EXPONENT),
            clamp: Clamp::new(Format::signed(unrounded.bits - CARRY.bits), ESTIMATE),
            exponents: Delay::free_running(EXPONENT, 2),
            estimates: Delay::free_running(CARRIED, 3),
            low_product: Multiplier::free_running(limb, MANTISSA),
            middle_product: Multiplier::free_running(limb, MANTISSA),
            high_product: Multiplier::free_running(high, MANTISSA),
            product: Reg::new(times_mantissa(SUM)),
            unrounded: Reg::new(unrounded),
            updated: Reg::new(unrounded.sum_of(2)),
        }
    }
}

impl Logic for Quotient {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, product, unrounded, updated);
        clock!(self, clock, exponents, estimates, low_product, middle_product, high_product);
        self.exponents.din.next = self.exponent.val();
        self.estimates.din.next = self.carried.val();

        // Clock 1.
        self.low.next = self.sum.val();
        self.middle.next = self.sum.val() >> LIMB_BITS;
        self.high.next = self.sum.val() >> (2 * LIMB_BITS);
        self.low_product.a.next = self.low.val();
        self.low_product.b.next = self.mantissa.val();
        self.middle_product.a.next = self.middle.val();
        self.middle_product.b.next = self.mantissa.val();
        self.high_product.a.next = self.high.val();
        self.high_product.b.next = self.mantissa.val();

        // Clock 2.
        self.product.d.next = self.low_product.product.val()
            + (self.middle_product.product.val() << LIMB_BITS)
            + (self.high_product.product.val() << (2 * LIMB_BITS));

        // Clock 3.
        self.shifter.value.next = self.product.q.val() >> DROPPED_BITS;
        self.shifter.amount.next = self.exponents.dout.val();
        self.unrounded.d.next = self.shifter.shifted.val();

        // Clock 4.
        self.updated.d.next = ((self.estimates.dout.val() << 1) | 1) + self.unrounded.q.val();

        self.carry.next = self.updated.q.val() >> 1;
        self.clamp.wide.next = self.updated.q.val() >> (CARRY_BITS + 1);
        self.relaxed.next = self.clamp.narrow.val();
        self.saturated.next = self.clamp.saturated.val();
    }
}
