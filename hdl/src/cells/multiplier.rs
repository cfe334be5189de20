use super::AdderTree;
use crate::kernel::*;

/// Multiplies every lane by a constant modulo 2^bits. Shifts and adds, since a row has more lanes
/// than a chip has multipliers.
#[derive(LogicBlock)]
pub(crate) struct ConstantMultiplier {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub advance: Flag<In>,
    pub operand: Bus<In>,
    pub product: Bus<Out>,
    tree: AdderTree,
    shift: Vec<Const>,
}

impl ConstantMultiplier {
    /// `factor` is not 0, and is below 2^bits.
    pub fn new(row: Shape, factor: u64) -> Self {
        let bits = row.format.bits;
        let shift: Vec<Const> =
            (0..bits).filter(|bit| factor >> bit & 1 == 1).map(Const::from).collect();
        let summary = format!("Multiplies each lane by {factor} modulo 2^{bits}.");
        Self {
            title: Title::new("multiplier", summary),
            clock: Signal::default(),
            advance: Flag::default(),
            operand: Bus::new(row),
            product: Bus::new(row),
            tree: AdderTree::new(shift.len(), row, bits),
            shift,
        }
    }

    /// Steps from the operand to the product.
    pub fn steps(factor: u64) -> usize {
        AdderTree::steps(factor.count_ones() as usize)
    }
}

impl Logic for ConstantMultiplier {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tree);
        self.tree.advance.next = self.advance.val();
        for k in 0..self.shift.len() {
            for j in 0..self.operand.lanes() {
                self.tree.term[k][j].next = self.operand[j].val() << self.shift[k].val();
            }
        }
        self.product.next = self.tree.sum.val();
    }
}
