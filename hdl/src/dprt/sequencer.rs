use super::projection::Projection;
use crate::cells::{Reg, Rom};
use crate::kernel::*;

/// Goes through the strips of a frame: H steps to load each, then N to turn it.
#[derive(LogicBlock)]
pub(super) struct Sequencer {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub advance: Flag<In>,
    pub start: Flag<In>,
    pub load: Flag<Out>,
    /// One step after `load`: the row to load, or 0 for a row of zeros.
    pub row: Wire<Out>,
    pub turn: Flag<Out>,
    /// With `turn`: the direction that the strip shows, and whether it is the first or the last.
    pub direction: Wire<Out>,
    pub first_strip: Flag<Out>,
    pub last_strip: Flag<Out>,

    load_order: Rom,
    stride: Rom,
    pending: Reg<bool>,
    loading: Reg<bool>,
    turning: Reg<bool>,
    steps: Reg,
    rows_loaded: Reg,
    strips_done: Reg,
    m: Reg,

    n: Const,
    height: Const,
    strips: Const,
}

impl Sequencer {
    pub fn new(projection: Projection) -> Self {
        let index = Format::index(projection.n);
        let order = Title::new("load_order", "The rows of each strip; 0 is a row of zeros.");
        let strides = Title::new("strides", "How far each strip's direction moves in a turn.");
        Self {
            title: Title::new("sequencer", "Loads and turns one strip after another."),
            clock: Signal::default(),
            rst: Flag::default(),
            advance: Flag::default(),
            start: Flag::default(),
            load: Flag::default(),
            row: Wire::new(index),
            turn: Flag::default(),
            direction: Wire::new(index),
            first_strip: Flag::default(),
            last_strip: Flag::default(),
            load_order: Rom::new(order, index, projection.load_order()),
            stride: Rom::new(strides, index, projection.strides()),
            pending: Reg::default(),
            loading: Reg::default(),
            turning: Reg::default(),
            steps: Reg::new(index),
            rows_loaded: Reg::new(Format::index(projection.strips() * projection.rows)),
            strips_done: Reg::new(Format::index(projection.strips())),
            m: Reg::new(index),
            n: projection.n.into(),
            height: projection.rows.into(),
            strips: projection.strips().into(),
        }
    }
}

impl Logic for Sequencer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, pending, loading, turning, steps, rows_loaded, strips_done, m);
        clock!(self, clock, load_order, stride);

        self.load_order.read.next = self.advance.val();
        self.load_order.address.next = self.rows_loaded.q.val();
        self.stride.read.next = self.advance.val();
        self.stride.address.next = self.strips_done.q.val();

        self.load.next = self.loading.q.val();
        self.row.next = self.load_order.data.val();
        self.turn.next = self.turning.q.val();
        self.direction.next = self.m.q.val();
        self.first_strip.next = self.strips_done.q.val() == 0;
        self.last_strip.next = self.strips_done.q.val() == self.strips.val() - 1;

        if self.advance.val() {
            self.steps.d.next = self.steps.q.val() + 1;
            if self.loading.q.val() {
                self.rows_loaded.d.next = self.rows_loaded.q.val() + 1;
                if self.steps.q.val() == self.height.val() - 1 {
                    self.steps.d.next = 0;
                    self.loading.d.next = false;
                    self.turning.d.next = true;
                }
            } else if self.turning.q.val() {
                // N strides bring the direction back to 0 for the next strip.
                if self.m.q.val() + self.stride.data.val() >= self.n.val() {
                    self.m.d.next = self.m.q.val() + self.stride.data.val() - self.n.val();
                } else {
                    self.m.d.next = self.m.q.val() + self.stride.data.val();
                }
                if self.steps.q.val() == self.n.val() - 1 {
                    self.steps.d.next = 0;
                    self.strips_done.d.next = self.strips_done.q.val() + 1;
                    self.turning.d.next = false;
                    self.loading.d.next = !self.last_strip.val();
                }
            } else {
                self.steps.d.next = 0;
                self.rows_loaded.d.next = 0;
                self.strips_done.d.next = 0;
                self.loading.d.next = self.pending.q.val();
                self.pending.d.next = false;
            }
        }
        if self.start.val() {
            self.pending.d.next = true;
        }
        if self.rst.val() {
            self.pending.d.next = false;
            self.loading.d.next = false;
            self.turning.d.next = false;
            self.m.d.next = 0;
        }
    }
}
