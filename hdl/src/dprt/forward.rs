use super::projection::Projection;
use super::row_sum::RowSum;
use crate::cells::Reg;
use crate::kernel::*;
use crate::stream::{AnyStage, RowPorts};

/// `R(m, d) = sum_i f(i, d + m i)` for m < N from the projector, then `R(N, d) = sum_j f(d, j)`.
#[derive(LogicBlock)]
pub(super) struct Forward {
    title: Title,
    io: RowPorts,
    projector: AnyStage,
    row_sum: RowSum,
    /// R(N, ..) of the frame that is coming in, and of the one that is going out.
    incoming: Reg<Row>,
    outgoing: Reg<Row>,
    was_valid: Reg<bool>,
    last: Const<usize>,
}
ports!(Forward, RowPorts);

impl Forward {
    pub fn new(projection: Projection) -> Self {
        Self {
            title: Title::new("forward", "Directions 0 to N - 1, then the sums of the rows."),
            io: projection.ports(projection.n),
            projector: projection.projector(),
            row_sum: RowSum::new(projection),
            incoming: Reg::new(projection.sum_row()),
            outgoing: Reg::new(projection.sum_row()),
            was_valid: Reg::default(),
            last: (projection.n - 1).into(),
        }
    }
}

impl Logic for Forward {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, incoming, outgoing, was_valid);
        clock!(self, clock, projector, row_sum);

        self.projector.rst.next = self.rst.val();
        self.projector.in_valid.next = self.in_valid.val();
        self.projector.in_index.next = self.in_index.val();
        self.projector.in_row.next = self.in_row.val();
        self.projector.in_complete.next = self.in_complete.val();
        self.projector.advance.next = self.advance.val();
        self.resume.next = self.projector.resume.val();

        self.row_sum.rst.next = self.rst.val();
        self.row_sum.row_valid.next = self.in_valid.val();
        self.row_sum.row.next = self.in_row.val();
        if self.row_sum.sum_valid.val() {
            for d in 0..self.last.val() {
                self.incoming.d[d].next = self.incoming.q[d + 1].val();
            }
            self.incoming.d[self.last.val()].next = self.row_sum.sum.val();
        }
        if !self.was_valid.q.val() {
            self.outgoing.d.next = self.incoming.q.val();
        }

        // The row sums take the step after the projector's last row.
        if self.rst.val() {
            self.was_valid.d.next = false;
        } else if self.advance.val() {
            self.was_valid.d.next = self.projector.out_valid.val();
        }
        self.out_valid.next = self.projector.out_valid.val() || self.was_valid.q.val();
        if self.projector.out_valid.val() {
            self.out_row.next = self.projector.out_row.val();
        } else {
            self.out_row.next = self.outgoing.q.val();
        }
    }
}
