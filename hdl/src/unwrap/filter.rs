use super::raster::{Axis, Borders, Raster};
use super::sine::{Part, Sine};
use super::words::*;
use crate::cells::{Multiplier, Reg, Taps};
use crate::kernel::*;

/// The mean of five phasors in a line, with the weights 1, 2, 2, 2, 1, after the slope has been taken
/// out of each.
#[derive(LogicBlock)]
pub(super) struct Filter {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub re: Wire<In>,
    pub im: Wire<In>,
    /// This lags as the window's centre does.
    pub slope: Wire<In>,
    pub mean_re: Wire<Out>,
    pub mean_im: Wire<Out>,
    borders: Borders,
    re_window: Taps,
    im_window: Taps,
    /// cos s, sin s, cos 2s and sin 2s.
    coefficient: Vec<Sine>,
    /// The window, with zeros outside the frame.
    re_tap: Reg<Row>,
    im_tap: Reg<Row>,
    /// The sums and the differences of opposite taps, one for each coefficient.
    re_pair: Reg<Row>,
    im_pair: Reg<Row>,
    /// Each of those times its coefficient.
    re_product: Vec<Multiplier>,
    im_product: Vec<Multiplier>,
    /// A quarter of the centre tap, beside those two stages.
    re_centre: Reg<Row>,
    im_centre: Reg<Row>,
    /// The sums of the products of the inner taps, and of the outer ones.
    re_inner: Reg,
    im_inner: Reg,
    re_outer: Reg,
    im_outer: Reg,
    /// The centre's quarter, beside them.
    re_quarter: Reg,
    im_quarter: Reg,
    /// The real part of the mean.
    re_sum: Reg,
    /// The imaginary part of the mean.
    im_sum: Reg,
}

impl Filter {
    pub fn centre_lag(raster: Raster, axis: Axis, lag: usize) -> usize {
        lag + 2 * raster.spacing(axis)
    }

    /// The lag of the mean, for an input that lags by `lag`.
    pub fn lag(raster: Raster, axis: Axis, lag: usize) -> usize {
        Self::centre_lag(raster, axis, lag) + 5
    }

    pub fn new(raster: Raster, axis: Axis, lag: usize) -> Self {
        let summary = format!(
            "Averages phasors {}, along their slope s:\n\n    \
             mean = z[0] / 4 + (z[1] e^-is + z[-1] e^is) / 4 + (z[2] e^-2is + z[-2] e^2is) / 8",
            axis.direction()
        );
        let multipliers = || (0..4).map(|_| Multiplier::new(PHASOR.sum_of(2), SINE)).collect();
        Self {
            title: Title::new("filter", summary),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            re: Wire::new(PHASOR),
            im: Wire::new(PHASOR),
            slope: Wire::new(SLOPE),
            mean_re: Wire::new(PHASOR),
            mean_im: Wire::new(PHASOR),
            borders: Borders::new(raster, axis, Self::centre_lag(raster, axis, lag)),
            re_window: Taps::new(PHASOR, Borders::TAPS, raster.spacing(axis)),
            im_window: Taps::new(PHASOR, Borders::TAPS, raster.spacing(axis)),
            coefficient: [Part::Cos, Part::Sin, Part::Cos, Part::Sin]
                .map(|part| Sine::new(part, 0))
                .into(),
            re_tap: Reg::new(Shape::row(PHASOR, Borders::TAPS)),
            im_tap: Reg::new(Shape::row(PHASOR, Borders::TAPS)),
            re_pair: Reg::new(Shape::row(PHASOR.sum_of(2), 4)),
            im_pair: Reg::new(Shape::row(PHASOR.sum_of(2), 4)),
            re_product: multipliers(),
            im_product: multipliers(),
            re_centre: Reg::new(Shape::row(PHASOR, 2)),
            im_centre: Reg::new(Shape::row(PHASOR, 2)),
            re_inner: Reg::new(PHASOR),
            im_inner: Reg::new(PHASOR),
            re_outer: Reg::new(PHASOR),
            im_outer: Reg::new(PHASOR),
            re_quarter: Reg::new(PHASOR),
            im_quarter: Reg::new(PHASOR),
            re_sum: Reg::new(PHASOR),
            im_sum: Reg::new(PHASOR),
        }
    }
}

impl Logic for Filter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, re_tap, im_tap, re_pair, im_pair);
        dff_setup!(self, clock, re_centre, im_centre, re_inner, im_inner, re_outer, im_outer);
        dff_setup!(self, clock, re_quarter, im_quarter, re_sum, im_sum);
        clock!(self, clock, borders, re_window, im_window);
        for k in 0..self.coefficient.len() {
            self.coefficient[k].clock.next = self.clock.val();
        }

        self.borders.restart.next = self.restart.val();
        self.borders.ce.next = self.ce.val();
        self.re_window.restart.next = self.restart.val();
        self.re_window.ce.next = self.ce.val();
        self.re_window.din.next = self.re.val();
        self.im_window.restart.next = self.restart.val();
        self.im_window.ce.next = self.ce.val();
        self.im_window.din.next = self.im.val();
        for k in 0..2_usize {
            self.coefficient[k].ce.next = self.ce.val();
            self.coefficient[k].angle.next = self.slope.val() >> 1;
            self.coefficient[k + 2].ce.next = self.ce.val();
            self.coefficient[k + 2].angle.next = self.slope.val();
        }
        for k in 0..self.coefficient.len() {
            self.re_product[k].clock.next = self.clock.val();
            self.re_product[k].ce.next = self.ce.val();
            self.re_product[k].a.next = self.re_pair.q[k].val();
            self.re_product[k].b.next = self.coefficient[k].value.val();
            self.im_product[k].clock.next = self.clock.val();
            self.im_product[k].ce.next = self.ce.val();
            self.im_product[k].a.next = self.im_pair.q[k].val();
            self.im_product[k].b.next = self.coefficient[k].value.val();
        }
        if self.ce.val() {
            for k in 0..self.re_tap.q.lanes() {
                if self.borders.is_inside[k].val() == 1 {
                    self.re_tap.d[k].next = self.re_window.tap[k].val();
                    self.im_tap.d[k].next = self.im_window.tap[k].val();
                } else {
                    self.re_tap.d[k].next = 0;
                    self.im_tap.d[k].next = 0;
                }
            }
            for k in 0..2_usize {
                self.re_pair.d[2 * k].next =
                    self.re_tap.q[1 - k].val() + self.re_tap.q[3 + k].val();
                self.re_pair.d[2 * k + 1].next =
                    self.im_tap.q[1 - k].val() - self.im_tap.q[3 + k].val();
                self.im_pair.d[2 * k].next =
                    self.im_tap.q[1 - k].val() + self.im_tap.q[3 + k].val();
                self.im_pair.d[2 * k + 1].next =
                    self.re_tap.q[3 + k].val() - self.re_tap.q[1 - k].val();
            }
            self.re_centre.d[0].next = self.re_tap.q[2].val() >> 2;
            self.im_centre.d[0].next = self.im_tap.q[2].val() >> 2;

            self.re_centre.d[1].next = self.re_centre.q[0].val();
            self.im_centre.d[1].next = self.im_centre.q[0].val();

            self.re_inner.d.next =
                (self.re_product[0].product.val() >> 8) + (self.re_product[1].product.val() >> 8);
            self.im_inner.d.next =
                (self.im_product[0].product.val() >> 8) + (self.im_product[1].product.val() >> 8);
            self.re_outer.d.next =
                (self.re_product[2].product.val() >> 9) + (self.re_product[3].product.val() >> 9);
            self.im_outer.d.next =
                (self.im_product[2].product.val() >> 9) + (self.im_product[3].product.val() >> 9);
            self.re_quarter.d.next = self.re_centre.q[1].val();
            self.im_quarter.d.next = self.im_centre.q[1].val();

            self.re_sum.d.next =
                self.re_quarter.q.val() + self.re_inner.q.val() + self.re_outer.q.val();
            self.im_sum.d.next =
                self.im_quarter.q.val() + self.im_inner.q.val() + self.im_outer.q.val();
        }
        self.mean_re.next = self.re_sum.q.val();
        self.mean_im.next = self.im_sum.q.val();
    }
}
