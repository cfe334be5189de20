use super::modular_counter::ModularCounter;
use super::projection::Projection;
use crate::cells::{Reg, Rom};
use crate::kernel::*;

/// Sequences the strips of a frame: H steps to load each, then N to rotate it.
#[derive(LogicBlock)]
pub(super) struct Sequencer {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub ce: Flag<In>,
    pub start: Flag<In>,
    /// Two steps after a step of loading: the row to load, or 0 for a row of zeros.
    pub row: Wire<Out>,
    pub rotate: Flag<Out>,
    /// One step after `rotate`: the strip's direction.
    pub direction: Wire<Out>,
    /// Valid with `rotate`: whether this is the first strip, and whether it is the last.
    pub first_strip: Flag<Out>,
    pub last_strip: Flag<Out>,

    load_order: Rom,
    strides: Rom,
    directions: ModularCounter,
    /// An image is complete, and waits to be started.
    pending: Reg<bool>,
    /// The strip is being loaded.
    loading: Reg<bool>,
    /// The strip is rotating, and gives a direction in each step.
    rotating: Reg<bool>,
    /// Steps so far in loading or in rotating, and whether this is the last.
    steps: Reg,
    at_last_step: Reg<bool>,
    /// The index into the order of loading, and the row that it gives.
    rows_loaded: Reg,
    row_to_load: Reg,
    /// The strips of this frame that have been loaded.
    strips_loaded: Reg,
    /// This strip is the frame's first.
    is_first: Reg<bool>,
    /// This strip is the frame's last.
    is_last: Reg<bool>,

    n: Const,
    load_steps: Const,
    strips: Const,
}

impl Sequencer {
    pub fn new(projection: Projection) -> Self {
        let (index, load_order) = (Format::index(projection.n), projection.load_order());
        let order = Title::new(
            "load_order",
            "The rows g^(kH + h) of each strip k, as k and h fall; 0 is a row of zeros.",
        );
        let strides = Title::new(
            "strides",
            "What a rotation adds to the direction of strip k: g^(-kH), as k falls.",
        );
        Self {
            title: Title::new("sequencer", "Loads and rotates one strip after another."),
            clock: Signal::default(),
            rst: Flag::default(),
            ce: Flag::default(),
            start: Flag::default(),
            row: Wire::new(index),
            rotate: Flag::default(),
            direction: Wire::new(index),
            first_strip: Flag::default(),
            last_strip: Flag::default(),
            rows_loaded: Reg::new(Format::index(load_order.len())),
            load_order: Rom::new(order, index, load_order),
            strides: Rom::new(strides, index, projection.strides()),
            directions: ModularCounter::new(projection.n),
            pending: Reg::default(),
            loading: Reg::default(),
            rotating: Reg::default(),
            steps: Reg::new(index),
            at_last_step: Reg::default(),
            row_to_load: Reg::new(index),
            strips_loaded: Reg::new(Format::index(projection.strips())),
            is_first: Reg::default(),
            is_last: Reg::default(),
            n: projection.n.into(),
            load_steps: projection.load_steps().into(),
            strips: projection.strips().into(),
        }
    }
}

impl Logic for Sequencer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, pending, loading, rotating, steps, at_last_step);
        dff_setup!(self, clock, rows_loaded, row_to_load, strips_loaded, is_first, is_last);
        clock!(self, clock, load_order, strides, directions);

        self.load_order.read.next = self.ce.val();
        self.load_order.address.next = self.rows_loaded.q.val();
        self.strides.read.next = true;
        self.strides.address.next = self.strips_loaded.q.val();

        self.directions.ce.next = self.ce.val();
        self.directions.load.next = self.loading.q.val();
        self.directions.first.next = 0;
        self.directions.stride.next = self.strides.data.val();

        self.row.next = self.row_to_load.q.val();
        self.rotate.next = self.rotating.q.val();
        self.direction.next = self.directions.value.val();
        self.first_strip.next = self.is_first.q.val();
        self.last_strip.next = self.is_last.q.val();

        if self.loading.q.val() {
            self.is_first.d.next = self.strips_loaded.q.val() == 0;
            self.is_last.d.next = self.strips_loaded.q.val() == self.strips.val() - 1;
        }
        if self.ce.val() {
            self.row_to_load.d.next = self.load_order.data.val();
            self.steps.d.next = self.steps.q.val() + 1;
            if self.loading.q.val() {
                self.rows_loaded.d.next = self.rows_loaded.q.val() + 1;
                self.at_last_step.d.next = self.steps.q.val() == self.load_steps.val() - 2;
                if self.at_last_step.q.val() {
                    self.steps.d.next = 0;
                    self.loading.d.next = false;
                    self.rotating.d.next = true;
                    self.strips_loaded.d.next = self.strips_loaded.q.val() + 1;
                }
            } else if self.rotating.q.val() {
                self.at_last_step.d.next = self.steps.q.val() == self.n.val() - 2;
                if self.at_last_step.q.val() {
                    self.steps.d.next = 0;
                    self.at_last_step.d.next = self.load_steps.val() == 1;
                    self.rotating.d.next = false;
                    self.loading.d.next = !self.is_last.q.val();
                }
                if self.is_last.q.val() {
                    self.strips_loaded.d.next = 0;
                }
            } else {
                self.steps.d.next = 0;
                self.at_last_step.d.next = self.load_steps.val() == 1;
                self.rows_loaded.d.next = 0;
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
            self.rotating.d.next = false;
            self.strips_loaded.d.next = 0;
        }
    }
}
