use super::projection::Projection;
use super::strip::Strip;
use crate::cells::{Delay, Fanout, Reg};
use crate::kernel::*;
use crate::stream::RowPorts;

/// The projector of the fast DPRT: the image goes straight into one strip of N registers.
#[derive(LogicBlock)]
pub(super) struct Direct {
    title: Title,
    io: RowPorts,
    strip: Strip,
    loading: Fanout,
    turning: Fanout,
    direction: Reg,
    at_last_direction: Reg<bool>,
    coming: Delay,
    valid: Delay,
    was_valid: Reg<bool>,
    last_direction: Const,
}
ports!(Direct, RowPorts);

impl Direct {
    pub fn new(projection: Projection) -> Self {
        let n = projection.n;
        Self {
            title: Title::new("projector", "Ray sums of an image held in one strip."),
            io: projection.ports(),
            strip: Strip::new(projection, &Vec::from_iter(0..n)),
            loading: Fanout::flag(n),
            turning: Fanout::flag(n),
            direction: Reg::new(Format::index(n)),
            at_last_direction: Reg::default(),
            coming: Delay::flag(projection.steps() - RowPorts::LEAD),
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
        clock!(self, clock, strip, loading, turning, coming, valid);

        self.loading.advance.next = true;
        self.loading.early.next = self.in_coming.val().into();
        for j in 0..self.in_row.lanes() {
            self.strip.moves[j].next = self.loading.lane[j].val()
                | (self.turning.lane[j].val() & self.lane_advance[j].val());
        }
        self.strip.turn.next = self.turning.lane.val();
        self.strip.row.next = self.in_row.val();
        self.strip.advance.next = self.lane_advance.val();

        self.turning.advance.next = true;
        if self.rst.val() {
            self.turning.early.next = 0;
        } else if self.turning.late.val() == 1 {
            self.turning.early.next =
                (!self.at_last_direction.q.val() || !self.advance.val()).into();
        } else {
            self.turning.early.next = self.in_complete.val().into();
        }
        if self.turning.late.val() == 0 {
            self.direction.d.next = 0;
            self.at_last_direction.d.next = false;
        } else if self.advance.val() {
            self.direction.d.next = self.direction.q.val() + 1;
            self.at_last_direction.d.next = self.direction.q.val() == self.last_direction.val() - 1;
        }

        self.coming.rst.next = self.rst.val();
        self.coming.advance.next = self.advance.val();
        self.coming.early.next = self.turning.late.val();
        self.out_coming.next = self.coming.late.val() == 1;
        self.out_row.next = self.strip.sum.val();

        // The registers are the only copy of the image, so the next waits for the last direction.
        self.valid.rst.next = self.rst.val();
        self.valid.advance.next = self.advance.val();
        self.valid.early.next = self.coming.late.val();
        self.resume.next =
            self.advance.val() && self.was_valid.q.val() && self.valid.late.val() == 0;
        if self.rst.val() {
            self.was_valid.d.next = false;
        } else if self.advance.val() {
            self.was_valid.d.next = self.valid.late.val() == 1;
        }
    }
}
