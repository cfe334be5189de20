use super::projection::Projection;
use crate::cells::{AdderTree, Reg};
use crate::kernel::*;

/// Registers that each turn by their own fixed step, and an adder tree on every column.
#[derive(LogicBlock)]
pub(super) struct Strip {
    title: Title,
    pub clock: Signal<In, Clock>,
    /// Shifts `row` into the last register, and every register into the one before it.
    pub load: Flag<In>,
    pub row: Bus<In>,
    pub turn: Flag<In>,
    pub advance: Flag<In>,
    /// The sums of the columns, [`AdderTree::steps`] later.
    pub sum: Bus<Out>,
    ring: Vec<Reg<Row>>,
    tree: AdderTree,
    step: Vec<Const<usize>>,
    n: Const<usize>,
    last: Const<usize>,
}

impl Strip {
    /// A strip whose registers turn as the given `rows` of the image do, in the order of loading.
    pub fn new(projection: Projection, rows: &[usize]) -> Self {
        let tree = AdderTree::new(rows.len(), projection.sample_row(), projection.sum.bits);
        let summary = format!(
            "{} rows, each turning by its own step every clock, and the sums of their columns.",
            rows.len()
        );
        Self {
            title: Title::new("strip", summary),
            clock: Signal::default(),
            load: Flag::default(),
            row: Bus::new(projection.sample_row()),
            turn: Flag::default(),
            advance: Flag::default(),
            sum: Bus::new(tree.sum.shape()),
            ring: rows.iter().map(|_| Reg::new(projection.sample_row())).collect(),
            tree,
            step: rows.iter().map(|&row| projection.turn(row).into()).collect(),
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
        if self.load.val() {
            for h in 0..self.last.val() {
                self.ring[h].d.next = self.ring[h + 1].q.val();
            }
            self.ring[self.last.val()].d.next = self.row.val();
        } else if self.turn.val() {
            for h in 0..self.ring.len() {
                for j in 0..self.n.val() {
                    self.ring[h].d[j].next =
                        self.ring[h].q[(j + self.step[h].val()) % self.n.val()].val();
                }
            }
        }
        self.tree.advance.next = self.advance.val();
        self.sum.next = self.tree.sum.val();
    }
}
