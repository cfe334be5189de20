use super::projection::Projection;
use super::strip::Strip;
use crate::cells::{AdderTree, Delay, Reg};
use crate::kernel::*;
use crate::stream::RowPorts;

/// The projector of the fast DPRT: the image goes straight into one strip of N registers.
#[derive(LogicBlock)]
pub(super) struct Direct {
    title: Title,
    io: RowPorts,
    strip: Strip,
    turning: Reg<bool>,
    direction: Reg,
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
            io: projection.ports(n),
            strip: Strip::new(projection, &Vec::from_iter(0..n)),
            turning: Reg::default(),
            direction: Reg::new(Format::index(n)),
            valid: Delay::flag(AdderTree::steps(n)),
            was_valid: Reg::default(),
            last_direction: (n - 1).into(),
        }
    }

    /// Clocks from `in_complete` to the first row of sums.
    pub fn latency(projection: Projection) -> usize {
        1 + AdderTree::steps(projection.n)
    }
}

impl Logic for Direct {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, turning, direction, was_valid);
        clock!(self, clock, strip, valid);

        self.strip.load.next = self.in_valid.val();
        self.strip.row.next = self.in_row.val();
        self.strip.turn.next = self.turning.q.val() && self.advance.val();
        self.strip.advance.next = self.advance.val();

        if self.in_complete.val() {
            self.turning.d.next = true;
            self.direction.d.next = 0;
        } else if self.turning.q.val() && self.advance.val() {
            self.turning.d.next = self.direction.q.val() != self.last_direction.val();
            self.direction.d.next = self.direction.q.val() + 1;
        }

        self.valid.rst.next = self.rst.val();
        self.valid.advance.next = self.advance.val();
        self.valid.early.next = self.turning.q.val().into();
        self.out_valid.next = self.valid.late.val() == 1;
        self.out_row.next = self.strip.sum.val();

        // The registers are the only copy of the image, so the next waits for the last direction.
        self.resume.next = self.advance.val() && self.was_valid.q.val() && !self.out_valid.val();
        if self.advance.val() {
            self.was_valid.d.next = self.out_valid.val();
        }
        if self.rst.val() {
            self.turning.d.next = false;
            self.was_valid.d.next = false;
        }
    }
}
