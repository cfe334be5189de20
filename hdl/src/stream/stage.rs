//! The ports that every row datapath has, so that one can be chosen at run time.

use std::ops::{Deref, DerefMut};

use crate::kernel::*;

/// Rows in, rows out. A kernel that has these [`ports!`] is a stage.
#[derive(LogicBlock)]
pub(crate) struct RowPorts {
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// Row `in_index` is on `in_row` for this clock only. A broken frame starts again at row 0.
    pub in_valid: Flag<In>,
    pub in_index: Wire<In>,
    pub in_row: Bus<In>,
    /// The frame's last row has come. No more follow until `resume`.
    pub in_complete: Flag<In>,
    /// High for one clock when the stage has room for the next frame.
    pub resume: Flag<Out>,
    /// `out_row` is taken in this clock, and the pipeline behind it may take a step.
    pub advance: Flag<In>,
    /// High for one unbroken run of steps a frame.
    pub out_valid: Flag<Out>,
    pub out_row: Bus<Out>,
}

impl RowPorts {
    pub fn new(rows_in: usize, in_row: Shape, out_row: Shape) -> Self {
        Self {
            clock: Signal::default(),
            rst: Flag::default(),
            in_valid: Flag::default(),
            in_index: Wire::new(Format::index(rows_in)),
            in_row: Bus::new(in_row),
            in_complete: Flag::default(),
            resume: Flag::default(),
            advance: Flag::default(),
            out_valid: Flag::default(),
            out_row: Bus::new(out_row),
        }
    }
}

impl Logic for RowPorts {
    fn update(&mut self) {}
}

pub(crate) trait Stage: Block + DerefMut<Target = RowPorts> {}

impl<K: Block + DerefMut<Target = RowPorts>> Stage for K {}

/// A stage of whichever kind.
pub(crate) struct AnyStage(Box<dyn Stage>);

impl AnyStage {
    pub fn new(stage: impl Stage + 'static) -> Self {
        Self(Box::new(stage))
    }
}

impl Deref for AnyStage {
    type Target = RowPorts;

    fn deref(&self) -> &RowPorts {
        &self.0
    }
}

impl DerefMut for AnyStage {
    fn deref_mut(&mut self) -> &mut RowPorts {
        &mut self.0
    }
}

impl Logic for AnyStage {
    fn update(&mut self) {}
}

impl Block for AnyStage {
    fn connect_all(&mut self) {
        self.0.connect_all();
    }

    fn update_all(&mut self) {
        self.0.update_all();
    }

    fn has_changed(&self) -> bool {
        self.0.has_changed()
    }

    fn accept(&self, name: &str, probe: &mut dyn probe::Probe) {
        self.0.accept(name, probe);
    }
}
