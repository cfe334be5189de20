//! The ports that every row datapath has, so that one can be chosen at run time.

use crate::kernel::*;

/// Rows in, rows out. A kernel that has these [`ports!`] is a stage.
///
/// Valid signals lead their rows, which leaves time to fan them out to every lane.
#[derive(LogicBlock)]
pub(crate) struct RowPorts {
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// A row will be on `in_row` in the next clock, and in that clock only.
    pub in_valid_ahead: Flag<In>,
    /// Valid with `in_valid_ahead`: the row's position. After a framing error, a first row comes
    /// next.
    pub in_first: Flag<In>,
    pub in_last: Flag<In>,
    pub in_row: Bus<In>,
    /// With `in_row`: its frame's `tdest`, for a stage that takes several kinds of frame.
    pub in_kind: Wire<In>,
    /// With `in_row`: it is the last of a whole frame. No more follow until `resume`.
    pub in_complete: Flag<In>,
    /// High for one clock when the stage has room for the next frame.
    pub resume: Flag<Out>,
    /// `out_row` is taken in this clock, and the pipeline behind it may take a step.
    pub ce: Flag<In>,
    /// Copies of `ce`: for the RAMs, which lie far apart, and for each lane.
    pub ram_ce: Flag<In>,
    pub lane_ce: Bus<In>,
    /// `out_row` will be valid in two steps.
    pub out_valid_ahead: Flag<Out>,
    /// That step is within a frame, but has no row. Without this port, a frame's rows have no gaps.
    pub out_gap_ahead: Flag<Out>,
    pub out_row: Bus<Out>,
    /// For a stage whose results can wrap: high for one clock when a frame's may.
    pub overflow: Flag<Out>,
}

impl RowPorts {
    pub const LEAD: usize = 2;

    pub fn new(in_row: Shape, out_row: Shape) -> Self {
        Self {
            clock: Signal::default(),
            rst: Flag::default(),
            in_valid_ahead: Flag::default(),
            in_first: Flag::default(),
            in_last: Flag::default(),
            in_row: Bus::new(in_row),
            in_kind: Wire::new(Format::unsigned(0)),
            in_complete: Flag::default(),
            resume: Flag::default(),
            ce: Flag::default(),
            ram_ce: Flag::default(),
            lane_ce: Bus::new(Shape::flags(out_row.lanes)),
            out_valid_ahead: Flag::default(),
            out_gap_ahead: Flag::optional(false),
            out_row: Bus::new(out_row),
            overflow: Flag::optional(false),
        }
    }
}

impl Logic for RowPorts {
    fn update(&mut self) {}
}

/// A stage of whichever kind.
pub(crate) type AnyStage = AnyKernel<RowPorts>;
