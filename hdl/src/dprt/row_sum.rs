use super::projection::Projection;
use crate::cells::{AdderTree, Delay};
use crate::kernel::*;

/// Adds up the samples of a row. It never stalls, as rows come in without waiting.
#[derive(LogicBlock)]
pub(super) struct RowSum {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub row_valid: Flag<In>,
    pub row: Bus<In>,
    pub sum_valid: Flag<Out>,
    pub sum: Wire<Out>,
    tree: AdderTree,
    valid: Delay,
}

impl RowSum {
    pub fn new(projection: Projection) -> Self {
        Self {
            title: Title::new("row_sum", "Adds up the samples of a row."),
            clock: Signal::default(),
            rst: Flag::default(),
            row_valid: Flag::default(),
            row: Bus::new(projection.sample_row()),
            sum_valid: Flag::default(),
            sum: Wire::new(projection.sum),
            tree: AdderTree::new(projection.n, projection.sample.into(), projection.sum.bits),
            valid: Delay::flag(AdderTree::steps(projection.n)),
        }
    }
}

impl Logic for RowSum {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tree, valid);
        self.tree.advance.next = true;
        for j in 0..self.row.lanes() {
            self.tree.term[j][0].next = self.row[j].val();
        }
        self.sum.next = self.tree.sum[0].val();

        self.valid.rst.next = self.rst.val();
        self.valid.advance.next = true;
        self.valid.early.next = self.row_valid.val().into();
        self.sum_valid.next = self.valid.late.val() == 1;
    }
}
