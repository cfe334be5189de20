use super::words::*;
use crate::cells::{Clamp, Delay, Reg};
use crate::kernel::*;

/// [`Widths::target`] and [`Widths::misfit`]. An edge to a masked pixel has no weight or misfit.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct Edge {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub has_phase: Flag<In>,
    pub later: Wire<In>,
    pub earlier: Wire<In>,
    pub present: Flag<Out>,
    pub weight: Wire<Out>,
    pub target: Wire<Out>,
    pub misfit: Wire<Out>,
    /// The misfit saturated, on an edge whose weight is not 0.
    pub saturated: Flag<Out>,
    both_valid: Flag<Local>,
    later_estimate: Wire<Local>,
    earlier_estimate: Wire<Local>,
    clamp: Clamp,
    presence: Delay,
    weights: Delay,
    targets: Delay,
    /// Neither pixel is masked.
    both_valid_reg: Reg<bool>,
    /// rho: the wrapped difference of the two phases.
    wrapped: Reg,
    /// The difference of the two estimates.
    step: Reg,
    /// e: rho less that difference.
    wide: Reg,
    /// e, saturated.
    misfit_reg: Reg,
    /// It did saturate.
    clamped: Reg<bool>,
    weight_at: Const,
}

impl Edge {
    /// From the pixels to the outputs.
    pub const CLOCKS: usize = 3;

    /// An edge from above for axis 0, or from the left.
    pub fn new(axis: usize) -> Self {
        let wide = signed(ESTIMATE_BITS + 2);
        Self {
            title: Title::new("edge", "The misfit of an edge: e = rho - (d_later - d_earlier)."),
            names: names![VALID, ESTIMATE_AT, SOURCE_AT],
            clock: Signal::default(),
            has_phase: Flag::default(),
            later: Wire::new(PIXEL),
            earlier: Wire::new(PIXEL),
            present: Flag::default(),
            weight: Wire::new(WEIGHT),
            target: Wire::new(PHASE),
            misfit: Wire::new(MISFIT),
            saturated: Flag::default(),
            both_valid: Flag::default(),
            later_estimate: Wire::new(ESTIMATE),
            earlier_estimate: Wire::new(ESTIMATE),
            clamp: Clamp::new(wide, MISFIT),
            presence: Delay::free_running(unsigned(1), Self::CLOCKS),
            weights: Delay::free_running(WEIGHT, Self::CLOCKS),
            targets: Delay::free_running(PHASE, Self::CLOCKS - 1),
            both_valid_reg: Reg::default(),
            wrapped: Reg::new(PHASE),
            step: Reg::new(signed(ESTIMATE_BITS + 1)),
            wide: Reg::new(wide),
            misfit_reg: Reg::new(MISFIT),
            clamped: Reg::default(),
            weight_at: (WEIGHTS_AT[axis] as usize).into(),
        }
    }
}

impl Logic for Edge {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, both_valid_reg, wrapped, step, wide, misfit_reg, clamped);
        clock!(self, clock, presence, weights, targets);

        self.both_valid.next = (self.later.val() & self.earlier.val() & VALID) != 0;
        self.presence.din.next = self.both_valid.val().into();
        self.weights.din.next = 0;
        if self.both_valid.val() {
            self.weights.din.next = self.later.val() >> self.weight_at.val();
        }

        // Clock 1.
        self.both_valid_reg.d.next = self.both_valid.val();
        self.later_estimate.next = self.later.val() >> ESTIMATE_AT;
        self.earlier_estimate.next = self.earlier.val() >> ESTIMATE_AT;
        self.step.d.next = self.later_estimate.val() - self.earlier_estimate.val();
        self.wrapped.d.next = 0;
        if self.has_phase.val() {
            self.wrapped.d.next =
                (self.later.val() >> SOURCE_AT) - (self.earlier.val() >> SOURCE_AT);
        }
        self.targets.din.next = self.wrapped.q.val();

        // Clock 2.
        self.wide.d.next = 0;
        if self.both_valid_reg.q.val() {
            self.wide.d.next = self.wrapped.q.val() - self.step.q.val();
        }

        // Clock 3.
        self.clamp.wide.next = self.wide.q.val();
        self.misfit_reg.d.next = self.clamp.narrow.val();
        self.clamped.d.next = self.clamp.saturated.val();

        self.present.next = self.presence.dout.val() == 1;
        self.weight.next = self.weights.dout.val();
        self.target.next = self.targets.dout.val();
        self.misfit.next = self.misfit_reg.q.val();
        self.saturated.next = self.clamped.q.val() && self.weights.dout.val() != 0;
    }
}
