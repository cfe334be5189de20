use super::projection::Projection;
use super::strip::Strip;
use crate::cells::{Delay, Fanout, Reg};
use crate::kernel::*;
use crate::stream::RowPorts;

/// The projector of the fast DPRT: the image goes straight into one strip of N registers. Register i rotates
/// by i lanes in each step, or by -i for the inverse, so the column sums after m steps are direction m.
#[derive(LogicBlock)]
pub(super) struct Direct {
    title: Title,
    io: RowPorts,
    strip: Strip,
    /// A row shifts into the strip.
    loading: Fanout,
    /// The strip rotates, and gives a direction in each step.
    rotating: Fanout,
    /// The rotations since the image was loaded.
    direction: Reg,
    /// This is the last of them.
    at_last_direction: Reg<bool>,
    valid_ahead: Delay,
    valid: Delay,
    /// The output was valid in the last step. Its fall ends the frame.
    was_valid: Reg<bool>,
    last_direction: Const,
}
ports!(Direct, RowPorts);

impl Direct {
    pub fn new(projection: Projection) -> Self {
        let n = projection.n;
        Self {
            title: Title::new("projector", projection.summary("in one strip")),
            io: projection.ports(),
            strip: Strip::new(projection, &Vec::from_iter(0..n)),
            loading: Fanout::flag(n),
            rotating: Fanout::flag(n),
            direction: Reg::new(Format::index(n)),
            at_last_direction: Reg::default(),
            valid_ahead: Delay::flag(projection.steps() - RowPorts::LEAD),
            valid: Delay::flag(RowPorts::LEAD),
            was_valid: Reg::default(),
            last_direction: (n - 1).into(),
        }
    }

    /// Clocks from `in_complete` to the first row of sums.
    pub fn latency(projection: Projection) -> usize {
        1 + projection.steps()
    }
}

impl Logic for Direct {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, direction, at_last_direction, was_valid);
        clock!(self, clock, strip, loading, rotating, valid_ahead, valid);

        self.loading.ce.next = true;
        self.loading.din.next = self.in_valid_ahead.val().into();
        for j in 0..self.in_row.lanes() {
            self.strip.ring_ce[j].next =
                self.loading.lane[j].val() | (self.rotating.lane[j].val() & self.lane_ce[j].val());
        }
        self.strip.rotate.next = self.rotating.lane.val();
        self.strip.row.next = self.in_row.val();
        self.strip.ce.next = self.lane_ce.val();

        self.rotating.ce.next = true;
        self.rotating.din.next = (!self.rst.val()
            && ((self.rotating.dout.val() == 0 && self.in_complete.val())
                || (self.rotating.dout.val() == 1
                    && (!self.at_last_direction.q.val() || !self.ce.val()))))
        .into();
        if self.rotating.dout.val() == 0 {
            self.direction.d.next = 0;
            self.at_last_direction.d.next = false;
        } else if self.ce.val() {
            self.direction.d.next = self.direction.q.val() + 1;
            self.at_last_direction.d.next = self.direction.q.val() == self.last_direction.val() - 1;
        }

        self.valid_ahead.rst.next = self.rst.val();
        self.valid_ahead.ce.next = self.ce.val();
        self.valid_ahead.din.next = self.rotating.dout.val();
        self.out_valid_ahead.next = self.valid_ahead.dout.val() == 1;
        self.out_row.next = self.strip.sum.val();

        // The registers are the only copy of the image, so the next waits for the last direction.
        self.valid.rst.next = self.rst.val();
        self.valid.ce.next = self.ce.val();
        self.valid.din.next = self.valid_ahead.dout.val();
        self.resume.next = self.ce.val() && self.was_valid.q.val() && self.valid.dout.val() == 0;
        if self.rst.val() {
            self.was_valid.d.next = false;
        } else if self.ce.val() {
            self.was_valid.d.next = self.valid.dout.val() == 1;
        }
    }
}
