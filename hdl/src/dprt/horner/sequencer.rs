use crate::cells::{Reg, Rom};
use crate::dprt::modular_counter::ModularCounter;
use crate::dprt::projection::Projection;
use crate::kernel::*;

/// Sequences the passes of a frame over its image, one for each direction.
#[derive(LogicBlock)]
pub(super) struct Sequencer {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub ce: Flag<In>,
    pub start: Flag<In>,
    /// This step is in a pass. The next four outputs are valid with it.
    pub busy: Flag<Out>,
    pub first_step: Flag<Out>,
    pub last_step: Flag<Out>,
    pub first_pass: Flag<Out>,
    pub last_pass: Flag<Out>,
    /// One step later: the row to read from each copy of the image, and the buffer that holds it.
    pub row: Bus<Out>,
    pub buffer: Wire<Out>,

    first_rows: Rom,
    strides: Rom,
    counter: Vec<ModularCounter>,
    /// The next step starts a pass, if there is one.
    load: Flag<Local>,
    /// An image is complete, and waits to be started.
    pending: Reg<bool>,
    /// A frame's passes are under way.
    running: Reg<bool>,
    /// The steps so far in this pass, whether this is the first, and whether it is the last.
    steps: Reg,
    at_first_step: Reg<bool>,
    at_last_step: Reg<bool>,
    /// This pass is the frame's first.
    in_first_pass: Reg<bool>,
    /// This pass is the frame's last.
    in_last_pass: Reg<bool>,
    /// The next pass, and its entries in the two tables, which take two steps to look up.
    next_pass: Reg,
    first_row: Reg,
    stride: Reg,
    /// The next pass is the frame's last.
    before_last_pass: Reg<bool>,
    /// Frames alternate between the even and the odd words of the RAM.
    read_buffer: Reg,
    pass_steps: Const,
    passes: Const,
}

impl Sequencer {
    pub fn new(projection: Projection) -> Self {
        let Projection { n, rows, .. } = projection;
        let (index, first_rows) = (Format::index(n), projection.first_rows());
        let passes = first_rows.len();
        let strides = first_rows.iter().map(|row| rows * row % n).collect();
        let first_title = Title::new(
            "first_rows",
            "The row that each pass reads first: the one that its direction rotates by N - 1. \
             Direction 0 rotates no row and starts at row 1, and direction N reads only row 0.",
        );
        let strides_title = Title::new(
            "strides",
            "What each step of a pass adds to the row: H times its first row, modulo N. That \
             lowers the rotation by H.",
        );
        Self {
            title: Title::new("sequencer", "Reads the image once for each direction."),
            clock: Signal::default(),
            rst: Flag::default(),
            ce: Flag::default(),
            start: Flag::default(),
            busy: Flag::default(),
            first_step: Flag::default(),
            last_step: Flag::default(),
            first_pass: Flag::default(),
            last_pass: Flag::default(),
            row: Bus::new(Shape::row(index, rows)),
            buffer: Wire::new(Format::unsigned(1)),
            first_rows: Rom::new(first_title, index, first_rows),
            strides: Rom::new(strides_title, index, strides),
            counter: (0..rows).map(|_| ModularCounter::new(n)).collect(),
            load: Flag::default(),
            pending: Reg::default(),
            running: Reg::default(),
            steps: Reg::new(Format::index(projection.row_spacing())),
            at_first_step: Reg::default(),
            at_last_step: Reg::default(),
            in_first_pass: Reg::default(),
            in_last_pass: Reg::default(),
            next_pass: Reg::new(Format::index(passes)),
            first_row: Reg::new(index),
            stride: Reg::new(index),
            before_last_pass: Reg::default(),
            read_buffer: Reg::new(Format::unsigned(1)),
            pass_steps: projection.row_spacing().into(),
            passes: passes.into(),
        }
    }
}

impl Logic for Sequencer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, pending, running, steps, at_first_step, at_last_step, read_buffer);
        dff_setup!(self, clock, in_first_pass, in_last_pass, before_last_pass);
        dff_setup!(self, clock, next_pass, first_row, stride);
        clock!(self, clock, first_rows, strides);

        self.first_rows.read.next = true;
        self.first_rows.address.next = self.next_pass.q.val();
        self.strides.read.next = true;
        self.strides.address.next = self.next_pass.q.val();
        self.first_row.d.next = self.first_rows.data.val();
        self.stride.d.next = self.strides.data.val();
        self.before_last_pass.d.next = self.next_pass.q.val() == self.passes.val() - 1;

        // A second copy is one row behind in the order, so it starts at row 0.
        self.load.next = !self.running.q.val() || self.at_last_step.q.val();
        for h in 0..self.counter.len() {
            self.counter[h].clock.next = self.clock.val();
            self.counter[h].ce.next = self.ce.val();
            self.counter[h].load.next = self.load.val();
            self.counter[h].first.next = 0;
            self.counter[h].stride.next = self.stride.q.val();
            self.row[h].next = self.counter[h].value.val();
        }
        self.counter[0].first.next = self.first_row.q.val();

        if self.ce.val() {
            self.at_first_step.d.next = self.load.val();
            self.at_last_step.d.next =
                self.running.q.val() && self.steps.q.val() == self.pass_steps.val() - 2;
            self.steps.d.next = self.steps.q.val() + 1;
            if self.load.val() {
                self.steps.d.next = 0;
                self.in_first_pass.d.next = !self.running.q.val();
                self.in_last_pass.d.next = self.before_last_pass.q.val();
            }
            if !self.running.q.val() {
                self.running.d.next = self.pending.q.val();
                self.pending.d.next = false;
                if self.pending.q.val() {
                    self.next_pass.d.next = 1;
                    self.read_buffer.d.next = self.read_buffer.q.val() ^ 1;
                }
            } else if self.at_last_step.q.val() {
                self.running.d.next = !self.in_last_pass.q.val();
                if self.before_last_pass.q.val() || self.in_last_pass.q.val() {
                    self.next_pass.d.next = 0;
                } else {
                    self.next_pass.d.next = self.next_pass.q.val() + 1;
                }
            }
        }
        if self.start.val() {
            self.pending.d.next = true;
        }
        if self.rst.val() {
            self.pending.d.next = false;
            self.running.d.next = false;
            self.at_last_step.d.next = false;
            self.next_pass.d.next = 0;
            self.read_buffer.d.next = 1;
        }

        self.busy.next = self.running.q.val();
        self.first_step.next = self.at_first_step.q.val();
        self.last_step.next = self.at_last_step.q.val();
        self.first_pass.next = self.in_first_pass.q.val();
        self.last_pass.next = self.in_last_pass.q.val();
        self.buffer.next = self.read_buffer.q.val();
    }
}
