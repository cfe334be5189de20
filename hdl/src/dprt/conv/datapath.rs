use super::bank::Bank;
use super::range_check::RangeCheck;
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
    /// `in_row` holds pixels or weights, as `in_kind` says. These are its bits, read in each way.
    pixels: Bus<Local>,
    weights: Bus<Local>,
    /// The `tdest` of the frame in the forward transform.
    kind: Reg,
    forward: Forward,
    scheduler: Scheduler,
    bank: Bank,
    inverse: Inverse,
    range_check: Vec<RangeCheck>,
    /// An image has just started under a kernel that could make a result wrap.
    may_wrap: Reg<bool>,
}
ports!(Datapath, RowPorts);

impl Datapath {
    pub fn new(config: &Config) -> Self {
        let (input, n) = (config.input(), config.transform.n);
        let mut io = RowPorts::new(Shape::row(input.sample, n), config.inverse().sum_row());
        io.in_kind = Wire::new(input.dest());
        io.overflow = Flag::optional(config.can_wrap);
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
            range_check: config.can_wrap.then(|| RangeCheck::new(config)).into_iter().collect(),
            may_wrap: Reg::new(Format::unsigned(config.can_wrap.into())),
        }
    }
}

impl Logic for Datapath {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, kind, may_wrap);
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
        self.forward.ram_ce.next = self.scheduler.ram_ce.val();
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
        self.inverse.ram_ce.next = self.ram_ce.val();
        self.inverse.lane_ce.next = self.lane_ce.val();
        self.out_valid_ahead.next = self.inverse.out_valid_ahead.val();
        self.out_row.next = self.inverse.out_row.val();

        for k in 0..self.range_check.len() {
            self.range_check[k].clock.next = self.clock.val();
            self.range_check[k].rst.next = self.rst.val();
            self.range_check[k].valid_ahead.next = self.in_valid_ahead.val();
            self.range_check[k].first.next = self.in_first.val();
            for j in 0..self.in_row.lanes() {
                self.range_check[k].weights[j].next = self.weights[j].val();
            }
            self.range_check[k].complete.next =
                self.in_complete.val() && self.in_kind.val() != IMAGE;
            self.may_wrap.d.next = self.range_check[k].may_wrap.val()
                && self.scheduler.accept.val()
                && self.scheduler.direction.val() == 0
                && self.scheduler.kind.val() == IMAGE
                && !self.rst.val();
        }
        self.overflow.next = self.may_wrap.q.val();
    }
}
