use super::projection::Projection;
use crate::cells::{AdderTree, Delay};
use crate::kernel::*;

/// Adds up the samples of a row. It never stalls, because input rows cannot wait.
#[derive(LogicBlock)]
pub(super) struct RowSum {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// A clock ahead of `row`, as `sum_valid_ahead` is of `sum`.
    pub row_valid_ahead: Flag<In>,
    pub row: Bus<In>,
    pub sum_valid_ahead: Flag<Out>,
    pub sum: Wire<Out>,
    tree: AdderTree,
    valid_ahead: Delay,
}

impl RowSum {
    pub fn new(projection: Projection) -> Self {
        Self {
            title: Title::new("row_sum", "Adds up the samples of a row."),
            clock: Signal::default(),
            rst: Flag::default(),
            row_valid_ahead: Flag::default(),
            row: Bus::new(projection.sample_row()),
            sum_valid_ahead: Flag::default(),
            sum: Wire::new(projection.sum),
            tree: AdderTree::new(projection.n, projection.sample.into(), projection.sum.bits),
            valid_ahead: Delay::flag(AdderTree::steps(projection.n)),
        }
    }
}

impl Logic for RowSum {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tree, valid_ahead);
        self.tree.ce[0].next = 1;
        for j in 0..self.row.lanes() {
            self.tree.term[j][0].next = self.row[j].val();
        }
        self.sum.next = self.tree.sum[0].val();

        self.valid_ahead.rst.next = self.rst.val();
        self.valid_ahead.ce.next = true;
        self.valid_ahead.din.next = self.row_valid_ahead.val().into();
        self.sum_valid_ahead.next = self.valid_ahead.dout.val() == 1;
    }
}
