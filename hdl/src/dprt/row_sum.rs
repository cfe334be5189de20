use super::projection::Projection;
use crate::cells::{AdderTree, Delay};
use crate::kernel::*;

/// Adds up the samples of a row. It never stalls, as rows come in without waiting.
#[derive(LogicBlock)]
pub(super) struct RowSum {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// A clock ahead of `row`, as `sum_coming` is of `sum`.
    pub row_coming: Flag<In>,
    pub row: Bus<In>,
    pub sum_coming: Flag<Out>,
    pub sum: Wire<Out>,
    tree: AdderTree,
    coming: Delay,
}

impl RowSum {
    pub fn new(projection: Projection) -> Self {
        Self {
            title: Title::new("row_sum", "Adds up the samples of a row."),
            clock: Signal::default(),
            rst: Flag::default(),
            row_coming: Flag::default(),
            row: Bus::new(projection.sample_row()),
            sum_coming: Flag::default(),
            sum: Wire::new(projection.sum),
            tree: AdderTree::new(projection.n, projection.sample.into(), projection.sum.bits),
            coming: Delay::flag(AdderTree::steps(projection.n)),
        }
    }
}

impl Logic for RowSum {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tree, coming);
        self.tree.advance[0].next = 1;
        for j in 0..self.row.lanes() {
            self.tree.term[j][0].next = self.row[j].val();
        }
        self.sum.next = self.tree.sum[0].val();

        self.coming.rst.next = self.rst.val();
        self.coming.advance.next = true;
        self.coming.early.next = self.row_coming.val().into();
        self.sum_coming.next = self.coming.late.val() == 1;
    }
}
