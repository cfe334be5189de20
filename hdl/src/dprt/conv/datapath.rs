use super::bank::Bank;
use super::scheduler::Scheduler;
use super::{Config, Frame};
use crate::cells::Reg;
use crate::dprt::forward::Forward;
use crate::dprt::inverse::Inverse;
use crate::kernel::*;
use crate::package::Design;
use crate::stream::RowPorts;

const IMAGE: i128 = Frame::Image as i128;

/// The transform of a convolution is the 1-D convolution of the transforms, direction by direction.
#[derive(LogicBlock)]
pub(super) struct Datapath {
    title: Title,
    names: Names,
    io: RowPorts,
    /// The input row, interpreted as pixels and as weights.
    pixels: Bus<Local>,
    weights: Bus<Local>,
    /// The `tdest` of the frame in the forward transform.
    kind: Reg,
    forward: Forward,
    scheduler: Scheduler,
    bank: Bank,
    inverse: Inverse,
}
ports!(Datapath, RowPorts);

impl Datapath {
    pub fn new(config: &Config) -> Self {
        let (input, n) = (config.input(), config.transform.n);
        let mut io = RowPorts::new(Shape::row(input.sample, n), config.inverse().sum_row());
        io.in_kind = Wire::new(input.dest());
        Self {
            title: Title::new("datapath", "Transforms, convolves each direction, and inverts."),
            names: names![IMAGE],
            io,
            pixels: Bus::new(Shape::row(config.transform.pixel, n)),
            weights: Bus::new(Shape::row(config.weight, n)),
            kind: Reg::new(input.dest()),
            forward: Forward::new(config.forward()),
            scheduler: Scheduler::new(config),
            bank: Bank::new(config),
            inverse: Inverse::new(config.inverse()),
        }
    }
}

impl Logic for Datapath {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, kind);
        clock!(self, clock, forward, scheduler, bank, inverse);

        for j in 0..self.in_row.lanes() {
            self.pixels[j].next = self.in_row[j].val();
            self.weights[j].next = self.in_row[j].val();
            if self.in_kind.val() == IMAGE {
                self.forward.in_row[j].next = self.pixels[j].val();
            } else {
                self.forward.in_row[j].next = self.weights[j].val();
            }
        }
        if self.in_complete.val() {
            self.kind.d.next = self.in_kind.val();
        }
        self.forward.rst.next = self.rst.val();
        self.forward.in_valid_ahead.next = self.in_valid_ahead.val();
        self.forward.in_first.next = self.in_first.val();
        self.forward.in_last.next = self.in_last.val();
        self.forward.in_kind.next = 0;
        self.forward.in_complete.next = self.in_complete.val();
        self.forward.ce.next = self.scheduler.ce.val();
        self.forward.lane_ce.next = self.scheduler.lane_ce.val();
        self.resume.next = self.forward.resume.val();

        self.scheduler.rst.next = self.rst.val();
        self.scheduler.out_valid_ahead.next = self.forward.out_valid_ahead.val();
        self.scheduler.next_kind.next = self.kind.q.val();
        self.scheduler.resume.next = self.inverse.resume.val();

        self.bank.rst.next = self.rst.val();
        self.bank.accept.next = self.scheduler.accept.val();
        self.bank.direction.next = self.scheduler.direction.val();
        self.bank.slot.next = self.scheduler.slot.val();
        self.bank.kind.next = self.scheduler.kind.val();
        self.bank.projection.next = self.forward.out_row.val();

        self.inverse.rst.next = self.rst.val();
        self.inverse.in_valid_ahead.next = self.bank.valid_ahead.val();
        self.inverse.in_first.next = self.bank.first.val();
        self.inverse.in_last.next = self.bank.last.val();
        self.inverse.in_row.next = self.bank.row.val();
        self.inverse.in_kind.next = 0;
        self.inverse.in_complete.next = self.bank.complete.val();
        self.inverse.ce.next = self.ce.val();
        self.inverse.lane_ce.next = self.lane_ce.val();
        self.out_valid_ahead.next = self.inverse.out_valid_ahead.val();
        self.out_row.next = self.inverse.out_row.val();
    }
}
