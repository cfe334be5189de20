use super::delay::Stages;
use crate::kernel::*;

/// A multiplier whose registers are those of a DSP block.
#[derive(LogicBlock)]
pub(crate) struct Multiplier {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub ce: Flag<In>,
    pub a: Wire<In>,
    pub b: Wire<In>,
    pub product: Wire<Out>,
    _products: Stages,
}

impl Multiplier {
    /// The exact product, after one step.
    pub fn new(a: Format, b: Format) -> Self {
        Self::with_steps((a, b), a.bits + b.bits, 1, true)
    }

    /// The same for a pipeline that never stalls, with no `ce`.
    pub fn free_running(a: Format, b: Format) -> Self {
        Self::with_steps((a, b), a.bits + b.bits, 1, false)
    }

    /// At most `max_bits` of the product, after two clocks, with no `ce`.
    pub fn of_two_clocks(factor: Format, max_bits: usize) -> Self {
        Self::with_steps((factor, factor), max_bits, 2, false)
    }

    fn with_steps((a, b): (Format, Format), max_bits: usize, steps: usize, stalls: bool) -> Self {
        let product = Format { bits: max_bits.min(a.bits + b.bits), signed: a.signed || b.signed };
        let parameters = [
            ("A_BITS", a.bits),
            ("B_BITS", b.bits),
            ("A_IS_SIGNED", a.signed.into()),
            ("B_IS_SIGNED", b.signed.into()),
            ("PRODUCT_BITS", product.bits),
            ("STEPS", steps),
            ("STALLS", stalls.into()),
        ];
        Self {
            title: Title::cell("multiplier", &parameters),
            clock: Signal::default(),
            ce: if stalls { Flag::default() } else { Flag::tied(true) },
            a: Wire::new(a),
            b: Wire::new(b),
            product: Wire::new(product),
            _products: Stages::new(steps),
        }
    }
}

impl Logic for Multiplier {
    fn update(&mut self) {
        if self.clock.pos_edge() && self.ce.val() {
            self._products.step(self.a.val() * self.b.val());
        }
        self.product.next = self._products.output(0);
    }

    by_hand!(product);
}
