use super::projection::Projection;
use super::row_sum::RowSum;
use crate::cells::{ConstantMultiplier, Delay, Fanout, Reg};
use crate::kernel::*;
use crate::stream::{AnyStage, RowPorts};

/// The inverse transform. With the projector's sums P, and the sum S of all pixels:
///
/// f(i, j) = (P(i, j) + R(N, i) - S) / N, where S = sum over d of R(0, d).
///
/// All of it is modulo 2^B, where B is the width of a lane of `out_row`. The result has only B bits, and
/// the odd N has an inverse there, so no sum is wider and there is no divider.
#[derive(LogicBlock)]
pub(super) struct Inverse {
    title: Title,
    io: RowPorts,
    projector: AnyStage,
    row_sum: RowSum,
    /// S and R(N, ..) of the frame that is coming in, and when to take them.
    incoming_total: Reg,
    incoming: Reg<Row>,
    summed: Reg<bool>,
    at_row_n: Fanout,
    /// S, and what is left of R(N, ..), of the frame that is going out.
    outgoing_total: Reg,
    outgoing: Reg<Row>,
    /// A row goes out, so `outgoing` shifts on to the next. Between frames it copies `incoming`.
    draining: Fanout,
    /// `outgoing` stays as it is in a gap between two rows.
    waiting: Fanout,
    /// Each lane of `outgoing` takes a step.
    outgoing_ce: Bus<Local>,
    /// S and R(N, i) for the next row.
    total: Wire<Local>,
    sum_of_row: Wire<Local>,
    /// R(N, i) - S for the row i that the projector outputs in the next step, and in this one.
    next_bias: Reg,
    bias: Fanout,
    /// The ray sums plus that bias: N times the pixels.
    numerator: Reg<Row>,
    /// Multiplies by 1 / N: the number whose product with N is 1, modulo 2^B.
    divide: ConstantMultiplier,
    valid_ahead: Delay,
    has_gaps: Const<bool>,
    /// The last lane of `outgoing`.
    last: Const<usize>,
}
ports!(Inverse, RowPorts);

impl Inverse {
    pub fn new(projection: Projection) -> Self {
        let (n, row) = (projection.n, projection.sum_row());
        let has_gaps = projection.row_spacing() > 1;
        Self {
            title: Title::new("inverse", "Back-projects, adds R(N, i) - S, and divides by N."),
            io: projection.ports(),
            projector: projection.projector(),
            row_sum: RowSum::new(projection),
            incoming_total: Reg::new(projection.sum),
            incoming: Reg::new(row),
            summed: Reg::default(),
            at_row_n: Fanout::flag(n),
            outgoing_total: Reg::new(projection.sum),
            outgoing: Reg::new(Shape::row(projection.sum, n - 1)),
            draining: Fanout::flag(n),
            waiting: Fanout::flag(if has_gaps { n } else { 1 }),
            outgoing_ce: Bus::new(Shape::flags(n)),
            total: Wire::new(projection.sum),
            sum_of_row: Wire::new(projection.sum),
            next_bias: Reg::new(projection.sum),
            bias: Fanout::new(row),
            numerator: Reg::new(row),
            divide: ConstantMultiplier::new(row, projection.reciprocal_of_n()),
            valid_ahead: Delay::flag(Self::steps(projection)),
            has_gaps: has_gaps.into(),
            last: (n - 2).into(),
        }
    }

    /// Steps from the projector to the output.
    pub fn steps(projection: Projection) -> usize {
        1 + ConstantMultiplier::steps(projection.reciprocal_of_n(), projection.sum.bits)
    }
}

impl Logic for Inverse {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, incoming_total, incoming, summed, outgoing_total, outgoing);
        dff_setup!(self, clock, next_bias, numerator);
        clock!(self, clock, projector, row_sum, at_row_n, draining, waiting);
        clock!(self, clock, bias, divide, valid_ahead);

        // Row N completes the frame, and is the only one that the projector does not get.
        self.projector.rst.next = self.rst.val();
        self.projector.in_valid_ahead.next = self.in_valid_ahead.val() && !self.in_last.val();
        self.projector.in_first.next = self.in_first.val();
        self.projector.in_last.next = false;
        self.projector.in_row.next = self.in_row.val();
        self.projector.in_kind.next = 0;
        self.projector.in_complete.next = self.in_complete.val();
        self.projector.ce.next = self.ce.val();
        self.projector.ram_ce.next = self.ram_ce.val();
        self.projector.lane_ce.next = self.lane_ce.val();
        self.resume.next = self.projector.resume.val();
        self.at_row_n.ce.next = true;
        self.at_row_n.din.next = (self.in_valid_ahead.val() && self.in_last.val()).into();
        for i in 0..self.in_row.lanes() {
            if self.at_row_n.lane[i].val() == 1 {
                self.incoming.d[i].next = self.in_row[i].val();
            }
        }

        self.row_sum.rst.next = self.rst.val();
        self.row_sum.row_valid_ahead.next = self.in_valid_ahead.val() && self.in_first.val();
        self.row_sum.row.next = self.in_row.val();
        self.summed.d.next = self.row_sum.sum_valid_ahead.val();
        if self.summed.q.val() {
            self.incoming_total.d.next = self.row_sum.sum.val();
        }

        self.draining.ce.next = self.ce.val();
        self.draining.din.next = self.projector.out_valid_ahead.val().into();
        self.waiting.ce.next = self.ce.val();
        self.waiting.din.next = self.projector.out_gap_ahead.val().into();
        self.outgoing_ce.next = self.lane_ce.val();
        if self.has_gaps.val() {
            for i in 0..self.in_row.lanes() {
                self.outgoing_ce[i].next =
                    (self.lane_ce[i].val() == 1 && self.waiting.lane[i].val() == 0).into();
            }
        }
        if self.draining.dout.val() == 1 {
            self.total.next = self.outgoing_total.q.val();
            self.sum_of_row.next = self.outgoing.q[0].val();
        } else {
            self.total.next = self.incoming_total.q.val();
            self.sum_of_row.next = self.incoming.q[0].val();
            if self.outgoing_ce[self.last.val()].val() == 1 {
                self.outgoing.d[self.last.val()].next = self.incoming.q[self.last.val() + 1].val();
            }
        }
        for i in 0..self.last.val() {
            if self.outgoing_ce[i].val() == 1 {
                if self.draining.lane[i].val() == 1 {
                    self.outgoing.d[i].next = self.outgoing.q[i + 1].val();
                } else {
                    self.outgoing.d[i].next = self.incoming.q[i + 1].val();
                }
            }
        }
        if self.ce.val() && !(self.has_gaps.val() && self.waiting.dout.val() == 1) {
            self.outgoing_total.d.next = self.total.val();
            self.next_bias.d.next = self.sum_of_row.val() - self.total.val();
        }
        self.bias.ce.next = self.ce.val();
        self.bias.din.next = self.next_bias.q.val();

        for j in 0..self.out_row.lanes() {
            if self.lane_ce[j].val() == 1 {
                self.numerator.d[j].next =
                    self.projector.out_row[j].val() + self.bias.lane[j].val();
            }
        }
        self.divide.ce.next = self.lane_ce.val();
        self.divide.operand.next = self.numerator.q.val();
        self.out_row.next = self.divide.product.val();

        self.valid_ahead.rst.next = self.rst.val();
        self.valid_ahead.ce.next = self.ce.val();
        self.valid_ahead.din.next = self.projector.out_valid_ahead.val().into();
        self.out_valid_ahead.next = self.valid_ahead.dout.val() == 1;
    }
}
