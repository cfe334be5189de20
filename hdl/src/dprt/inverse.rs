use super::projection::Projection;
use super::row_sum::RowSum;
use crate::cells::{ConstantMultiplier, Delay, Reg};
use crate::kernel::*;
use crate::stream::{AnyStage, RowPorts};

/// `f(i, j) = (sum_m R(m, j - m i) - S + R(N, i)) / N`, with `S = sum_d R(0, d)`.
///
/// All of it modulo 2^B: the result has only B bits, and the odd N has an inverse there. So
/// nothing is wider than a pixel, and there is no divider.
#[derive(LogicBlock)]
pub(super) struct Inverse {
    title: Title,
    io: RowPorts,
    projector: AnyStage,
    row_sum: RowSum,
    /// S and R(N, ..) of the frame that is coming in.
    incoming_total: Reg,
    incoming: Reg<Row>,
    /// S, and what is left of R(N, ..), of the frame that is going out.
    outgoing_total: Reg,
    outgoing: Reg<Row>,
    /// R(N, i) - S for the row i that the projector shows.
    bias: Reg,
    numerator: Reg<Row>,
    divide: ConstantMultiplier,
    valid: Delay,
}
ports!(Inverse, RowPorts);

impl Inverse {
    pub fn new(projection: Projection) -> Self {
        let row = projection.sum_row();
        Self {
            title: Title::new("inverse", "Back-projects, adds R(N, i) - S, and divides by N."),
            io: projection.ports(projection.n + 1),
            projector: projection.projector(),
            row_sum: RowSum::new(projection),
            incoming_total: Reg::new(projection.sum),
            incoming: Reg::new(row),
            outgoing_total: Reg::new(projection.sum),
            outgoing: Reg::new(Shape::row(projection.sum, projection.n - 1)),
            bias: Reg::new(projection.sum),
            numerator: Reg::new(row),
            divide: ConstantMultiplier::new(row, projection.reciprocal_of_n()),
            valid: Delay::flag(Self::steps(projection)),
        }
    }

    /// Steps from the projector to the output.
    pub fn steps(projection: Projection) -> usize {
        1 + ConstantMultiplier::steps(projection.reciprocal_of_n())
    }
}

impl Logic for Inverse {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, incoming_total, incoming, outgoing_total, outgoing);
        dff_setup!(self, clock, bias, numerator);
        clock!(self, clock, projector, row_sum, divide, valid);

        // Row N completes the frame, and is the only one that the projector does not get.
        self.projector.rst.next = self.rst.val();
        self.projector.in_valid.next = self.in_valid.val() && !self.in_complete.val();
        self.projector.in_index.next = self.in_index.val();
        self.projector.in_row.next = self.in_row.val();
        self.projector.in_complete.next = self.in_complete.val();
        self.projector.advance.next = self.advance.val();
        self.resume.next = self.projector.resume.val();
        if self.in_complete.val() {
            self.incoming.d.next = self.in_row.val();
        }

        self.row_sum.rst.next = self.rst.val();
        self.row_sum.row_valid.next = self.in_valid.val() && self.in_index.val() == 0;
        self.row_sum.row.next = self.in_row.val();
        if self.row_sum.sum_valid.val() {
            self.incoming_total.d.next = self.row_sum.sum.val();
        }

        if !self.projector.out_valid.val() {
            self.outgoing_total.d.next = self.incoming_total.q.val();
            self.bias.d.next = self.incoming.q[0].val() - self.incoming_total.q.val();
            for i in 0..self.outgoing.q.lanes() {
                self.outgoing.d[i].next = self.incoming.q[i + 1].val();
            }
        } else if self.advance.val() {
            self.bias.d.next = self.outgoing.q[0].val() - self.outgoing_total.q.val();
            for i in 1..self.outgoing.q.lanes() {
                self.outgoing.d[i - 1].next = self.outgoing.q[i].val();
            }
        }

        if self.advance.val() {
            for j in 0..self.out_row.lanes() {
                self.numerator.d[j].next = self.projector.out_row[j].val() + self.bias.q.val();
            }
        }
        self.divide.advance.next = self.advance.val();
        self.divide.operand.next = self.numerator.q.val();
        self.out_row.next = self.divide.product.val();

        self.valid.rst.next = self.rst.val();
        self.valid.advance.next = self.advance.val();
        self.valid.early.next = self.projector.out_valid.val().into();
        self.out_valid.next = self.valid.late.val() == 1;
    }
}
