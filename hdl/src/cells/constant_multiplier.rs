use super::AdderTree;
use crate::kernel::*;

/// Multiplies every lane by a constant modulo 2^bits. It uses shifts and adds, since a row has more
/// lanes than an FPGA has multipliers.
#[derive(LogicBlock)]
pub(crate) struct ConstantMultiplier {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub ce: Bus<In>,
    pub operand: Bus<In>,
    pub product: Bus<Out>,
    tree: AdderTree,
    shift: Vec<Const>,
}

impl ConstantMultiplier {
    /// `factor` is not 0, and is below 2^bits.
    pub fn new(row: Shape, factor: u64) -> Self {
        let bits = row.format.bits;
        let [added, subtracted] = Self::shifts(factor, bits);
        let summary = format!(
            "Multiplies each lane by {factor} modulo 2^{bits}. That is the sum of the left shifts by \
             {added:?}, less those by {subtracted:?}."
        );
        Self {
            title: Title::new("constant_multiplier", summary),
            clock: Signal::default(),
            ce: Bus::new(Shape::flags(row.lanes)),
            operand: Bus::new(row),
            product: Bus::new(row),
            tree: AdderTree::of_difference(added.len(), subtracted.len(), row, bits),
            shift: added.into_iter().chain(subtracted).map(Const::from).collect(),
        }
    }

    /// Steps from the operand to the product.
    pub fn steps(factor: u64, bits: usize) -> usize {
        AdderTree::steps(Self::shifts(factor, bits).concat().len())
    }

    /// The powers of two to add and to subtract, in the non-adjacent form, which has the fewest.
    pub fn shifts(factor: u64, bits: usize) -> [Vec<usize>; 2] {
        let (once, thrice) = (u128::from(factor), 3 * u128::from(factor));
        let places =
            |digits: u128| Vec::from_iter((0..bits).filter(|bit| digits >> (bit + 1) & 1 == 1));
        let (mut added, mut subtracted) = (places(thrice & !once), places(once & !thrice));
        // The tree needs a term to subtract from: -x is x - 2x.
        if let Some(top) = subtracted.pop_if(|_| added.is_empty()) {
            added.push(top);
            subtracted.extend((top + 1 < bits).then_some(top + 1));
        }
        [added, subtracted]
    }
}

impl Logic for ConstantMultiplier {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tree);
        self.tree.ce.next = self.ce.val();
        for k in 0..self.shift.len() {
            for j in 0..self.operand.lanes() {
                self.tree.term[k][j].next = self.operand[j].val() << self.shift[k].val();
            }
        }
        self.product.next = self.tree.sum.val();
    }
}
