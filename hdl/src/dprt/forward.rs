use super::projection::Projection;
use super::row_sum::RowSum;
use crate::cells::{Fanout, Reg};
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
    /// A row's sum is ready, and shifts into `incoming`.
    summed: Fanout,
    /// The projector's row is valid in the next step, in this one, and was in the last.
    will_project: Reg<bool>,
    projects: Fanout,
    projected: Fanout,
    last: Const<usize>,
}
ports!(Forward, RowPorts);

impl Forward {
    pub fn new(projection: Projection) -> Self {
        let n = projection.n;
        Self {
            title: Title::new("forward", "Directions 0 to N - 1, then the sums of the rows."),
            io: projection.ports(),
            projector: projection.projector(),
            row_sum: RowSum::new(projection),
            incoming: Reg::new(projection.sum_row()),
            outgoing: Reg::new(projection.sum_row()),
            summed: Fanout::flag(n),
            will_project: Reg::default(),
            projects: Fanout::flag(n),
            projected: Fanout::flag(n),
            last: (n - 1).into(),
        }
    }
}

impl Logic for Forward {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, incoming, outgoing, will_project);
        clock!(self, clock, projector, row_sum, summed, projects, projected);

        self.projector.rst.next = self.rst.val();
        self.projector.in_valid_ahead.next = self.in_valid_ahead.val();
        self.projector.in_first.next = self.in_first.val();
        self.projector.in_last.next = self.in_last.val();
        self.projector.in_row.next = self.in_row.val();
        self.projector.in_kind.next = 0;
        self.projector.in_complete.next = self.in_complete.val();
        self.projector.ce.next = self.ce.val();
        self.projector.ram_ce.next = self.ram_ce.val();
        self.projector.lane_ce.next = self.lane_ce.val();
        self.resume.next = self.projector.resume.val();

        self.row_sum.rst.next = self.rst.val();
        self.row_sum.row_valid_ahead.next = self.in_valid_ahead.val();
        self.row_sum.row.next = self.in_row.val();
        self.summed.ce.next = true;
        self.summed.din.next = self.row_sum.sum_valid_ahead.val().into();
        for d in 0..self.last.val() {
            if self.summed.lane[d].val() == 1 {
                self.incoming.d[d].next = self.incoming.q[d + 1].val();
            }
        }
        if self.summed.dout.val() == 1 {
            self.incoming.d[self.last.val()].next = self.row_sum.sum.val();
        }

        // The row sums take the step after the projector's last row.
        if self.rst.val() {
            self.will_project.d.next = false;
        } else if self.ce.val() {
            self.will_project.d.next = self.projector.out_valid_ahead.val();
        }
        self.out_valid_ahead.next =
            self.projector.out_valid_ahead.val() || self.will_project.q.val();
        self.projects.ce.next = self.ce.val();
        self.projects.din.next = self.will_project.q.val().into();
        self.projected.ce.next = self.ce.val();
        self.projected.din.next = self.projects.dout.val();
        for d in 0..self.out_row.lanes() {
            if self.projected.lane[d].val() == 0 {
                self.outgoing.d[d].next = self.incoming.q[d].val();
            }
            if self.projects.lane[d].val() == 1 {
                self.out_row[d].next = self.projector.out_row[d].val();
            } else {
                self.out_row[d].next = self.outgoing.q[d].val();
            }
        }
    }
}
