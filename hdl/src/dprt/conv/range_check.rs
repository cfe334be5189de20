use super::Config;
use crate::cells::{AdderTree, Delay, Reg};
use crate::kernel::*;

/// Works out whether some image could make a result of the loaded kernel wrap. The datapath computes
/// modulo its width, so a result itself cannot show that. The highest result has the highest pixel under
/// every positive weight and the lowest under every negative one, and the lowest result the reverse.
#[derive(LogicBlock)]
pub(super) struct RangeCheck {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// The input's rows, as the datapath gets them.
    pub valid_ahead: Flag<In>,
    pub first: Flag<In>,
    pub weights: Bus<In>,
    /// With `weights`: they complete a kernel.
    pub complete: Flag<In>,
    pub may_wrap: Flag<Out>,
    /// Adds the positive weights of a row in lane 0, and the negative ones in lane 1.
    tree: AdderTree,
    summed: Delay,
    restarts: Delay,
    checked: Delay,
    /// The sums of the frame's positive weights and of its negative ones.
    positive: Reg,
    negative: Reg,
    /// Each of those times the highest pixel.
    positive_by_max: Reg,
    negative_by_max: Reg,
    /// Each of them times the lowest pixel.
    positive_by_min: Reg,
    negative_by_min: Reg,
    /// The extreme results.
    highest: Reg,
    lowest: Reg,
    /// One of them did not fit, for the last complete kernel.
    verdict: Reg<bool>,
    has_signed_pixels: Const<bool>,
    /// The highest pixel is one less than 2 to this power.
    magnitude_bits: Const,
    max_sum: Const,
    min_sum: Const,
}

impl RangeCheck {
    pub fn new(config: &Config) -> Self {
        let (n, pixel, weight) = (config.transform.n, config.transform.pixel, config.weight);
        let total = Format::signed(weight.sum_of(n * n).bits + 1);
        let (product, steps) = (Format::signed(total.bits + pixel.bits + 1), AdderTree::steps(n));
        let flag = Format::unsigned(1);
        Self {
            title: Title::new("range_check", "Finds whether a kernel's results can wrap."),
            clock: Signal::default(),
            rst: Flag::default(),
            valid_ahead: Flag::default(),
            first: Flag::default(),
            weights: Bus::new(Shape::row(weight, n)),
            complete: Flag::default(),
            may_wrap: Flag::default(),
            tree: AdderTree::new(n, Shape::row(weight, 2), total.bits),
            summed: Delay::free_running(flag, 1 + steps),
            restarts: Delay::free_running(flag, 1 + steps),
            checked: Delay::with_reset(flag, steps + 3),
            positive: Reg::new(total),
            negative: Reg::new(total),
            positive_by_max: Reg::new(product),
            negative_by_max: Reg::new(product),
            positive_by_min: Reg::new(product),
            negative_by_min: Reg::new(product),
            highest: Reg::new(product),
            lowest: Reg::new(product),
            verdict: Reg::default(),
            has_signed_pixels: pixel.signed.into(),
            magnitude_bits: (pixel.bits - usize::from(pixel.signed)).into(),
            max_sum: Const::signed(config.sum.max()),
            min_sum: Const::signed(config.sum.min()),
        }
    }
}

impl Logic for RangeCheck {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, positive, negative, positive_by_max, negative_by_max);
        dff_setup!(self, clock, positive_by_min, negative_by_min, highest, lowest, verdict);
        clock!(self, clock, tree, summed, restarts, checked);

        self.tree.ce[0].next = 1;
        self.tree.ce[1].next = 1;
        for j in 0..self.weights.lanes() {
            if self.weights[j].val() < 0 {
                self.tree.term[j][0].next = 0;
                self.tree.term[j][1].next = self.weights[j].val();
            } else {
                self.tree.term[j][0].next = self.weights[j].val();
                self.tree.term[j][1].next = 0;
            }
        }
        self.summed.din.next = self.valid_ahead.val().into();
        self.restarts.din.next = self.first.val().into();
        self.checked.rst.next = self.rst.val();
        self.checked.din.next = self.complete.val().into();

        if self.summed.dout.val() == 1 {
            if self.restarts.dout.val() == 1 {
                self.positive.d.next = self.tree.sum[0].val();
                self.negative.d.next = self.tree.sum[1].val();
            } else {
                self.positive.d.next = self.positive.q.val() + self.tree.sum[0].val();
                self.negative.d.next = self.negative.q.val() + self.tree.sum[1].val();
            }
        }
        self.positive_by_max.d.next =
            (self.positive.q.val() << self.magnitude_bits.val()) - self.positive.q.val();
        self.negative_by_max.d.next =
            (self.negative.q.val() << self.magnitude_bits.val()) - self.negative.q.val();
        if self.has_signed_pixels.val() {
            self.positive_by_min.d.next = -(self.positive.q.val() << self.magnitude_bits.val());
            self.negative_by_min.d.next = -(self.negative.q.val() << self.magnitude_bits.val());
        } else {
            self.positive_by_min.d.next = 0;
            self.negative_by_min.d.next = 0;
        }
        self.highest.d.next = self.positive_by_max.q.val() + self.negative_by_min.q.val();
        self.lowest.d.next = self.negative_by_max.q.val() + self.positive_by_min.q.val();
        if self.rst.val() {
            self.verdict.d.next = false;
        } else if self.checked.dout.val() == 1 {
            self.verdict.d.next = self.highest.q.val() > self.max_sum.val()
                || self.lowest.q.val() < self.min_sum.val();
        }
        self.may_wrap.next = self.verdict.q.val();
    }
}
