use super::edge::Edge;
use super::quotient::{Quotient, SUM};
use super::reciprocal::ReciprocalTable;
use super::words::*;
use crate::cells::{Clamp, Delay, LutDelay, Multiplier, Reg};
use crate::kernel::*;

/// The pixels of the five-point stencil, in this order.
pub(super) const STENCIL: usize = 5;
pub(super) const CENTRE: usize = 0;
pub(super) const ABOVE: usize = 1;
pub(super) const LEFT: usize = 2;
pub(super) const BELOW: usize = 3;
pub(super) const RIGHT: usize = 4;

const CARRY_HALF: i128 = 1 << (CARRY_BITS - 1);
const SOURCE_HALF_LSB: i128 = 1 << (SOURCE_SHIFT - 1);

/// Applies equation (9) to the centre of a stencil, computes its residual, or passes it unchanged.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct PixelUpdate {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub has_phase: Flag<In>,
    pub sweeps: Flag<In>,
    pub takes_residual: Flag<In>,
    /// The centre, and its neighbours above, to the left, below and to the right.
    pub stencil: Vec<Wire<In>>,
    pub updated: Wire<Out>,
    source: Wire<Local>,
    carry: Wire<Local>,
    kept_carry: Wire<Local>,
    /// The results as unsigned fields, so that no sign extends over the rest of the pixel.
    residual_bits: Wire<Local>,
    estimate_bits: Wire<Local>,
    residual_saturated: Wire<Local>,
    estimate_saturated: Wire<Local>,
    side: Vec<Edge>,
    reciprocal: ReciprocalTable,
    quotient: Quotient,
    clamp: Clamp,
    to_sum: LutDelay,
    to_quotient: Delay,
    to_result: Delay,
    edges_saturated: Delay,
    /// w e, for each of the four edges.
    weighted_misfit: Vec<Multiplier>,
    /// The sum of their w, which is the divisor.
    weight_sum: Reg,
    /// The sums of w e from above and the left, from below and the right, and from all four.
    from_earlier: Reg,
    from_later: Reg,
    misfit_sum: Reg,
    /// That plus the right-hand side.
    numerator: Reg,
    /// The same a clock later, beside the reciprocal.
    sum: Reg,
    /// The same with half of the residual's last bit added.
    rounded: Reg,
    /// The pixel, with its residual in the place of b if that is asked for.
    with_residual: Reg,
    /// The finished pixel.
    result: Reg,
}

impl PixelUpdate {
    /// Clocks until both the sum and the reciprocal of the weights are ready.
    const TO_QUOTIENT: usize = Edge::CLOCKS + 1 + ReciprocalTable::CLOCKS;
    /// Clocks from the stencil to the updated centre.
    pub const CLOCKS: usize = Self::TO_QUOTIENT + Quotient::CLOCKS + 1;
}

impl Default for PixelUpdate {
    fn default() -> Self {
        let weighted_misfit = Format::signed(WEIGHT.bits + MISFIT.bits);
        Self {
            title: Title::new("pixel_update", "Equation (9) for one pixel, or its residual."),
            names: names![
                CENTRE,
                ABOVE,
                LEFT,
                BELOW,
                RIGHT,
                SATURATED_AT,
                ESTIMATE_AT,
                CLEAR_ESTIMATE,
                SOURCE_AT,
                CLEAR_SOURCE,
                SOURCE_SHIFT,
                SOURCE_HALF_LSB,
                CARRY_AT,
                CARRY_BITS,
                CLEAR_CARRY,
                CARRY_HALF
            ],
            clock: Signal::default(),
            has_phase: Flag::default(),
            sweeps: Flag::default(),
            takes_residual: Flag::default(),
            stencil: Wire::many(STENCIL, PIXEL.into()),
            updated: Wire::new(PIXEL),
            source: Wire::new(SOURCE),
            carry: Wire::new(CARRY),
            kept_carry: Wire::new(CARRY),
            residual_bits: Wire::new(unsigned(SOURCE_BITS)),
            estimate_bits: Wire::new(unsigned(ESTIMATE_BITS)),
            residual_saturated: Wire::new(unsigned(1)),
            estimate_saturated: Wire::new(unsigned(1)),
            side: [0, 1, 0, 1].map(Edge::new).into(),
            reciprocal: ReciprocalTable::default(),
            quotient: Quotient::default(),
            clamp: Clamp::new(Format::signed(SUM.bits - SOURCE_SHIFT as usize), SOURCE),
            to_sum: LutDelay::new(PIXEL, Self::TO_QUOTIENT - 2),
            to_quotient: Delay::free_running(PIXEL, 2),
            to_result: Delay::free_running(PIXEL, Quotient::CLOCKS - 1),
            edges_saturated: Delay::free_running(unsigned(1), Self::CLOCKS - 1 - Edge::CLOCKS),
            weighted_misfit: (0..4).map(|_| Multiplier::free_running(WEIGHT, MISFIT)).collect(),
            weight_sum: Reg::new(DIVISOR),
            from_earlier: Reg::new(weighted_misfit.sum_of(2)),
            from_later: Reg::new(weighted_misfit.sum_of(2)),
            misfit_sum: Reg::new(weighted_misfit.sum_of(4)),
            numerator: Reg::new(SUM),
            rounded: Reg::new(SUM),
            sum: Reg::new(SUM),
            with_residual: Reg::new(PIXEL),
            result: Reg::new(PIXEL),
        }
    }
}

impl Logic for PixelUpdate {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, weight_sum, from_earlier, from_later, misfit_sum, numerator);
        dff_setup!(self, clock, sum, rounded, with_residual, result);
        clock!(self, clock, reciprocal, quotient, to_sum, to_quotient, to_result, edges_saturated);

        // Clocks 1 to 3.
        self.to_sum.din.next = self.stencil[CENTRE].val();
        self.side[0].later.next = self.stencil[CENTRE].val();
        self.side[0].earlier.next = self.stencil[ABOVE].val();
        self.side[1].later.next = self.stencil[CENTRE].val();
        self.side[1].earlier.next = self.stencil[LEFT].val();
        self.side[2].later.next = self.stencil[BELOW].val();
        self.side[2].earlier.next = self.stencil[CENTRE].val();
        self.side[3].later.next = self.stencil[RIGHT].val();
        self.side[3].earlier.next = self.stencil[CENTRE].val();

        // Clock 4.
        for k in 0..self.side.len() {
            self.side[k].clock.next = self.clock.val();
            self.side[k].has_phase.next = self.has_phase.val();
            self.weighted_misfit[k].clock.next = self.clock.val();
            self.weighted_misfit[k].a.next = self.side[k].weight.val();
            self.weighted_misfit[k].b.next = self.side[k].misfit.val();
        }
        self.weight_sum.d.next = (self.side[0].weight.val() + self.side[1].weight.val())
            + (self.side[2].weight.val() + self.side[3].weight.val());
        self.edges_saturated.din.next = (self.side[0].saturated.val()
            || self.side[1].saturated.val()
            || self.side[2].saturated.val()
            || self.side[3].saturated.val())
        .into();

        // Clocks 5 to 8.
        self.reciprocal.divisor.next = self.weight_sum.q.val();
        self.from_earlier.d.next =
            self.weighted_misfit[0].product.val() + self.weighted_misfit[1].product.val();
        self.from_later.d.next =
            self.weighted_misfit[2].product.val() + self.weighted_misfit[3].product.val();
        self.misfit_sum.d.next = self.from_earlier.q.val() - self.from_later.q.val();
        self.source.next = self.to_sum.dout.val() >> SOURCE_AT;
        if self.has_phase.val() {
            self.source.next = 0;
        }
        self.numerator.d.next = self.misfit_sum.q.val() + (self.source.val() << SOURCE_SHIFT);
        self.to_quotient.din.next = self.to_sum.dout.val();
        self.sum.d.next = self.numerator.q.val();
        self.rounded.d.next = self.numerator.q.val() + SOURCE_HALF_LSB;

        // Clocks 9 to 12.
        self.carry.next = CARRY_HALF;
        if self.has_phase.val() {
            self.carry.next = self.to_quotient.dout.val() >> CARRY_AT;
        }
        self.quotient.carried.next =
            ((self.to_quotient.dout.val() >> ESTIMATE_AT) << CARRY_BITS) | self.carry.val();
        self.quotient.sum.next = self.sum.q.val();
        self.quotient.mantissa.next = self.reciprocal.mantissa.val();
        self.quotient.exponent.next = self.reciprocal.exponent.val();
        self.clamp.wide.next = self.rounded.q.val() >> SOURCE_SHIFT;
        self.residual_bits.next = self.clamp.narrow.val();
        self.residual_saturated.next = self.clamp.saturated.val().into();
        self.with_residual.d.next = self.to_quotient.dout.val();
        if self.takes_residual.val() {
            self.with_residual.d.next = (self.to_quotient.dout.val() & CLEAR_SOURCE)
                | (self.residual_bits.val() << SOURCE_AT)
                | (self.residual_saturated.val() << SATURATED_AT);
        }
        self.to_result.din.next = self.with_residual.q.val();

        // Clock 13.
        self.estimate_bits.next = self.quotient.relaxed.val();
        self.estimate_saturated.next = self.quotient.saturated.val().into();
        self.kept_carry.next = self.to_result.dout.val() >> CARRY_AT;
        if self.has_phase.val() {
            self.kept_carry.next = self.quotient.carry.val();
        }
        self.result.d.next = self.to_result.dout.val();
        if self.sweeps.val() {
            self.result.d.next = (self.to_result.dout.val() & CLEAR_ESTIMATE & CLEAR_CARRY)
                | (self.kept_carry.val() << CARRY_AT)
                | (self.estimate_bits.val() << ESTIMATE_AT)
                | ((self.estimate_saturated.val() | self.edges_saturated.dout.val())
                    << SATURATED_AT);
        } else if self.takes_residual.val() {
            self.result.d.next =
                self.to_result.dout.val() | (self.edges_saturated.dout.val() << SATURATED_AT);
        }
        self.updated.next = self.result.q.val();
    }
}
