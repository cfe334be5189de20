use super::edge::Edge;
use super::reciprocal::ReciprocalTable;
use super::words::*;
use crate::cells::{Clamp, Delay, Multiplier, Reg, Shifter};
use crate::kernel::*;

const TERM: Format = signed(TERM_BITS);
const TERM_SHIFT: u32 = WIDTHS.term_shift();
const ONE_SQUARED: i128 = 1 << (2 * TERM_FRACTION);
const SQUARES_SHIFT: u32 = 2 * TERM_FRACTION - DIVISOR_FRACTION;
const EXPONENT_OF_ONE: i128 = DIVISOR_FRACTION as i128;
/// The square keeps one bit below its point, to round by.
const DROPPED_BITS: u32 = WIDTHS.weight_shift() - 1;

/// (10) for one edge: [`Widths::denominator`], and [`Widths::reweighed`] of its reciprocal.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct WeightUpdate {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub has_phase: Flag<In>,
    pub misfit_gain: Wire<In>,
    pub target_gain: Wire<In>,
    pub later: Wire<In>,
    pub earlier: Wire<In>,
    pub weight: Wire<Out>,
    rounded: Wire<Local>,
    side: Edge,
    misfit_clamp: Clamp,
    target_clamp: Clamp,
    reciprocal: ReciprocalTable,
    shifter: Shifter,
    present: Delay,
    /// A e and B rho,
    misfit_product: Multiplier,
    target_product: Multiplier,
    /// the same saturated,
    misfit_term: Reg,
    target_term: Reg,
    /// and their squares.
    misfit_square: Multiplier,
    target_square: Multiplier,
    /// 1 plus both squares.
    denominator: Reg,
    /// The square of its reciprocal, as a mantissa and a shift.
    square: Multiplier,
    shift: Reg,
    /// The weight, with one more bit to round by.
    unrounded: Reg,
    /// The weight. It is 0 only on an edge to a masked pixel.
    result: Reg,
}

impl WeightUpdate {
    /// From the pixels to the weight.
    pub const CLOCKS: usize = Edge::CLOCKS + 4 + ReciprocalTable::CLOCKS + 3;
}

impl Default for WeightUpdate {
    fn default() -> Self {
        let term = MISFIT_BITS + GAIN_BITS - TERM_SHIFT;
        let unrounded = unsigned(WIDTHS.weight + 1);
        Self {
            title: Title::new("weight_update", "Equation (10) for one edge."),
            names: names![TERM_SHIFT, ONE_SQUARED, SQUARES_SHIFT, EXPONENT_OF_ONE, DROPPED_BITS],
            clock: Signal::default(),
            has_phase: Flag::default(),
            misfit_gain: Wire::new(GAIN),
            target_gain: Wire::new(GAIN),
            later: Wire::new(PIXEL),
            earlier: Wire::new(PIXEL),
            weight: Wire::new(WEIGHT),
            rounded: Wire::new(unrounded),
            // Its old weight is not used, so either axis will do.
            side: Edge::new(0),
            misfit_clamp: Clamp::new(signed(term), TERM),
            target_clamp: Clamp::new(signed(term), TERM),
            reciprocal: ReciprocalTable::default(),
            shifter: Shifter::new(unrounded, EXPONENT),
            present: Delay::free_running(unsigned(1), Self::CLOCKS - 1 - Edge::CLOCKS),
            misfit_product: Multiplier::free_running(MISFIT, GAIN),
            target_product: Multiplier::free_running(PHASE, GAIN),
            misfit_term: Reg::new(TERM),
            target_term: Reg::new(TERM),
            misfit_square: Multiplier::free_running(TERM, TERM),
            target_square: Multiplier::free_running(TERM, TERM),
            denominator: Reg::new(unsigned(DIVISOR_BITS + SQUARES_SHIFT)),
            square: Multiplier::free_running(MANTISSA, MANTISSA),
            shift: Reg::new(EXPONENT),
            unrounded: Reg::new(unrounded),
            result: Reg::new(WEIGHT),
        }
    }
}

impl Logic for WeightUpdate {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, misfit_term, target_term, denominator, shift, unrounded, result);
        clock!(self, clock, side, reciprocal, present, misfit_product, target_product);
        clock!(self, clock, misfit_square, target_square, square);

        // Clocks 1 to 3. A misfit that saturates here is flagged by the sweep that uses the weight.
        self.side.has_phase.next = self.has_phase.val();
        self.side.later.next = self.later.val();
        self.side.earlier.next = self.earlier.val();
        self.present.din.next = self.side.present.val().into();

        // Clocks 4 to 7.
        self.misfit_product.a.next = self.side.misfit.val();
        self.misfit_product.b.next = self.misfit_gain.val();
        self.target_product.a.next = self.side.target.val();
        self.target_product.b.next = self.target_gain.val();
        self.misfit_clamp.wide.next = self.misfit_product.product.val() >> TERM_SHIFT;
        self.target_clamp.wide.next = self.target_product.product.val() >> TERM_SHIFT;
        self.misfit_term.d.next = self.misfit_clamp.narrow.val();
        self.target_term.d.next = self.target_clamp.narrow.val();
        self.misfit_square.a.next = self.misfit_term.q.val();
        self.misfit_square.b.next = self.misfit_term.q.val();
        self.target_square.a.next = self.target_term.q.val();
        self.target_square.b.next = self.target_term.q.val();
        self.denominator.d.next =
            self.misfit_square.product.val() + self.target_square.product.val() + ONE_SQUARED;

        // Clocks 8 to 12.
        self.reciprocal.divisor.next = self.denominator.q.val() >> SQUARES_SHIFT;
        self.square.a.next = self.reciprocal.mantissa.val();
        self.square.b.next = self.reciprocal.mantissa.val();
        self.shift.d.next = (self.reciprocal.exponent.val() - EXPONENT_OF_ONE) << 1;

        // Clocks 13 and 14.
        self.shifter.value.next = self.square.product.val() >> DROPPED_BITS;
        self.shifter.amount.next = self.shift.q.val();
        self.unrounded.d.next = self.shifter.shifted.val();
        self.rounded.next = self.unrounded.q.val() + 1;
        if self.present.dout.val() == 0 {
            self.result.d.next = 0;
        } else if self.unrounded.q.val() == 0 {
            self.result.d.next = 1;
        } else {
            self.result.d.next = self.rounded.val() >> 1;
        }
        self.weight.next = self.result.q.val();
    }
}
