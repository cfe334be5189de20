use super::projection::Projection;
use crate::cells::{AdderTree, Reg};
use crate::kernel::*;

/// Circular shift registers, each with its own fixed rotation per clock, and an adder tree on every
/// column.
#[derive(LogicBlock)]
pub(super) struct Strip {
    title: Title,
    pub clock: Signal<In, Clock>,
    /// The registers' clock enable. They rotate if `rotate` is high; otherwise they shift by one
    /// row, with `row` entering the last.
    pub ring_ce: Bus<In>,
    pub rotate: Bus<In>,
    pub row: Bus<In>,
    pub ce: Bus<In>,
    /// The sums of the columns, one step later for each level of adders.
    pub sum: Bus<Out>,
    /// One image row in each register.
    ring: Vec<Reg<Row>>,
    tree: AdderTree,
    step: Vec<Const<usize>>,
    n: Const<usize>,
    /// The last register, which a new row enters.
    last: Const<usize>,
}

impl Strip {
    /// A strip whose registers rotate as the given `rows` of the image do, in the order of loading.
    pub fn new(projection: Projection, rows: &[usize]) -> Self {
        let tree = AdderTree::new(rows.len(), projection.sample_row(), projection.sum.bits);
        let summary = format!(
            "Circular shift registers, each with its own rotation, and their column sums. They rotate \
             as these rows do from one direction to the next: {rows:?}."
        );
        Self {
            title: Title::new("strip", summary),
            clock: Signal::default(),
            ring_ce: Bus::new(Shape::flags(projection.n)),
            rotate: Bus::new(Shape::flags(projection.n)),
            row: Bus::new(projection.sample_row()),
            ce: Bus::new(Shape::flags(projection.n)),
            sum: Bus::new(tree.sum.shape()),
            ring: rows.iter().map(|_| Reg::new(projection.sample_row())).collect(),
            tree,
            step: rows.iter().map(|&row| projection.rotation(row).into()).collect(),
            n: projection.n.into(),
            last: (rows.len() - 1).into(),
        }
    }
}

impl Logic for Strip {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tree);
        for h in 0..self.ring.len() {
            self.ring[h].clock.next = self.clock.val();
            self.ring[h].d.next = self.ring[h].q.val();
            self.tree.term[h].next = self.ring[h].q.val();
        }
        for j in 0..self.n.val() {
            if self.ring_ce[j].val() == 1 {
                if self.rotate[j].val() == 1 {
                    for h in 0..self.ring.len() {
                        self.ring[h].d[j].next =
                            self.ring[h].q[(j + self.step[h].val()) % self.n.val()].val();
                    }
                } else {
                    for h in 0..self.last.val() {
                        self.ring[h].d[j].next = self.ring[h + 1].q[j].val();
                    }
                    self.ring[self.last.val()].d[j].next = self.row[j].val();
                }
            }
        }
        self.tree.ce.next = self.ce.val();
        self.sum.next = self.tree.sum.val();
    }
}
