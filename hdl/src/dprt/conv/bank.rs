use super::convolver::Convolver;
use super::{Config, Frame};
use crate::cells::{Delay, Fanout, Ram, Reg};
use crate::kernel::*;

const IMAGE: i128 = Frame::Image as i128;
const CORRELATE: i128 = Frame::Correlate as i128;

/// Keeps the kernel's transform, and convolves each direction of an image with it.
#[derive(LogicBlock)]
pub(super) struct Bank {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// From the scheduler, a clock ahead of `projection`.
    pub accept: Flag<In>,
    pub direction: Wire<In>,
    pub slot: Wire<In>,
    pub kind: Wire<In>,
    pub projection: Bus<In>,
    /// For the inverse transform's inputs of these names.
    pub valid_ahead: Flag<Out>,
    pub first: Flag<Out>,
    pub last: Flag<Out>,
    pub row: Bus<Out>,
    pub complete: Flag<Out>,

    /// One direction of the transform of an image or a kernel.
    projection_reg: Reg<Row>,
    /// Each row is stored as a convolver's `g`. A convolver correlates, so for a convolution the
    /// row is reversed.
    kernel: Ram,
    /// A direction of a kernel is stored.
    write: Delay,
    write_address: Delay,
    /// The kernel is for correlation, and is stored as it is.
    correlates: Fanout,
    /// A kernel has been loaded since the reset.
    has_kernel: Fanout,

    /// For each convolver: it takes a direction in the next clock.
    starting: Reg<Row>,
    convolver: Vec<Convolver>,
    /// Selects the result of each convolver but the first, which is the default.
    finished: Vec<Fanout>,
    any_finishing: Flag<Local>,
    /// A convolver has its result in this clock.
    any_finished: Reg<bool>,
    /// One direction of the result's transform.
    result: Reg<Row>,
    /// The directions of this frame that are finished.
    results: Reg,
    /// The next result is the frame's first.
    at_first: Reg<bool>,
    /// The next result is the frame's last.
    at_last: Reg<bool>,
    /// The last direction is on `row`.
    done: Reg<bool>,
    number: Vec<Const>,
    n: Const<usize>,
    last_direction: Const,
}

impl Bank {
    pub fn new(config: &Config) -> Self {
        let (factors, sums) = (config.forward().sum_row(), config.inverse().sum_row());
        let (n, convolvers) = (factors.lanes, config.convolvers);
        let direction = Format::index(n + 1);
        Self {
            title: Title::new(
                "bank",
                format!("The kernel's RAM, and the 1-D convolvers (J = {convolvers})."),
            ),
            names: names![IMAGE, CORRELATE],
            clock: Signal::default(),
            rst: Flag::default(),
            accept: Flag::default(),
            direction: Wire::new(direction),
            slot: Wire::new(Format::index(n)),
            kind: Wire::new(Format::index(Frame::KINDS)),
            projection: Bus::new(factors),
            valid_ahead: Flag::default(),
            first: Flag::default(),
            last: Flag::default(),
            row: Bus::new(sums),
            complete: Flag::default(),
            projection_reg: Reg::new(factors),
            kernel: Ram::new(n + 1, factors),
            write: Delay::with_reset(Format::unsigned(1), 2),
            write_address: Delay::free_running(direction, 2),
            correlates: Fanout::flag(n),
            has_kernel: Fanout::flag(n),
            starting: Reg::new(Shape::flags(convolvers)),
            convolver: (0..convolvers).map(|_| Convolver::new(config)).collect(),
            finished: (1..convolvers).map(|_| Fanout::flag(n)).collect(),
            any_finishing: Flag::default(),
            any_finished: Reg::default(),
            result: Reg::new(sums),
            results: Reg::new(direction),
            at_first: Reg::default(),
            at_last: Reg::default(),
            done: Reg::default(),
            number: (0..convolvers).map(Const::from).collect(),
            n: n.into(),
            last_direction: n.into(),
        }
    }

    /// From `projection` to its `row`.
    pub fn clocks(n: usize) -> usize {
        Convolver::clocks(n) + 2
    }
}

impl Logic for Bank {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, projection_reg, starting, any_finished, result, results);
        dff_setup!(self, clock, at_first, at_last, done);
        clock!(self, clock, kernel, write, write_address, correlates, has_kernel);

        // Store a kernel.
        self.projection_reg.d.next = self.projection.val();
        self.write.rst.next = self.rst.val();
        self.write.din.next = (self.accept.val() && self.kind.val() != IMAGE).into();
        self.write_address.din.next = self.direction.val();
        self.correlates.ce.next = true;
        self.correlates.din.next = (self.kind.val() == CORRELATE).into();
        self.has_kernel.ce.next = self.rst.val() || self.write.dout.val() == 1;
        self.has_kernel.din.next = (!self.rst.val()).into();
        self.kernel.write.next = self.write.dout.val() == 1;
        self.kernel.write_address.next = self.write_address.dout.val();
        for d in 0..self.n.val() {
            if self.correlates.lane[d].val() == 1 {
                self.kernel.write_data[d].next = self.projection_reg.q[d].val();
            } else {
                self.kernel.write_data[d].next =
                    self.projection_reg.q[(self.n.val() - d) % self.n.val()].val();
            }
        }

        // Convolve an image.
        self.kernel.ce.next = true;
        self.kernel.read_address.next = self.direction.val();
        self.any_finishing.next = false;
        for k in 0..self.convolver.len() {
            self.starting.d[k].next = (self.accept.val()
                && self.kind.val() == IMAGE
                && self.slot.val() == self.number[k].val()
                && !self.rst.val())
            .into();
            self.convolver[k].clock.next = self.clock.val();
            self.convolver[k].rst.next = self.rst.val();
            self.convolver[k].starting.next = self.starting.q[k].val() == 1;
            self.convolver[k].f.next = self.projection_reg.q.val();
            for d in 0..self.n.val() {
                // The kernel is all zeros until one is loaded.
                if self.has_kernel.lane[d].val() == 1 {
                    self.convolver[k].g[d].next = self.kernel.read_data[d].val();
                } else {
                    self.convolver[k].g[d].next = 0;
                }
            }
            if self.convolver[k].finishing.val() {
                self.any_finishing.next = true;
            }
        }

        // The convolvers finish in the order in which they started, one at a time.
        self.result.d.next = self.convolver[0].c.val();
        for k in 0..self.finished.len() {
            self.finished[k].clock.next = self.clock.val();
            self.finished[k].ce.next = true;
            self.finished[k].din.next = self.convolver[k + 1].finishing.val().into();
            for d in 0..self.n.val() {
                if self.finished[k].lane[d].val() == 1 {
                    self.result.d[d].next = self.convolver[k + 1].c[d].val();
                }
            }
        }
        self.any_finished.d.next = self.any_finishing.val();
        self.done.d.next = self.any_finished.q.val() && self.at_last.q.val();
        if self.any_finished.q.val() {
            self.results.d.next = self.results.q.val() + 1;
            self.at_first.d.next = false;
            self.at_last.d.next = self.results.q.val() == self.last_direction.val() - 1;
        }
        if self.rst.val() || (self.any_finished.q.val() && self.at_last.q.val()) {
            self.results.d.next = 0;
            self.at_first.d.next = true;
            self.at_last.d.next = false;
        }
        if self.rst.val() {
            self.any_finished.d.next = false;
            self.done.d.next = false;
        }

        self.valid_ahead.next = self.any_finished.q.val();
        self.first.next = self.at_first.q.val();
        self.last.next = self.at_last.q.val();
        self.row.next = self.result.q.val();
        self.complete.next = self.done.q.val();
    }
}
