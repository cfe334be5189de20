use super::Reg;
use crate::kernel::*;

/// Adds rows lane by lane, with a register after each level of adders.
#[derive(LogicBlock)]
pub(crate) struct AdderTree {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub ce: Bus<In>,
    pub term: Vec<Bus<In>>,
    pub sum: Bus<Out>,
    /// The terms, then the adders' results, level by level.
    node: Vec<Bus<Local>>,
    /// The result of each adder, level by level.
    adder: Vec<Reg<Row>>,
    /// The two inputs of each adder. They are the same node where an unpaired one is only delayed.
    left: Vec<Const<usize>>,
    right: Vec<Const<usize>>,
    subtracts: Vec<Const<bool>>,
    terms: Const<usize>,
    root: Const<usize>,
}

impl AdderTree {
    /// Sums grow as they need up to `max_bits`, and wrap from there on.
    pub fn new(terms: usize, term: Shape, max_bits: usize) -> Self {
        Self::of_difference(terms, 0, term, max_bits)
    }

    /// The first `added` terms, at least one, less the `subtracted` that follow. With any of those,
    /// `max_bits` is the width of a term.
    pub fn of_difference(added: usize, subtracted: usize, term: Shape, max_bits: usize) -> Self {
        let terms = added + subtracted;
        let shape_of = |count| {
            let exact = term.format.sum_of(count);
            Shape::row(Format { bits: exact.bits.min(max_bits), ..exact }, term.lanes)
        };
        let mut counts = vec![1; terms];
        let mut negative = Vec::from_iter((0..terms).map(|term| term >= added));
        let mut operands = Vec::new();
        let mut level = 0..terms;
        while level.len() > 1 {
            for left in level.clone().step_by(2) {
                let right = (left + 1).min(level.end - 1);
                counts.push(counts[left..=right].iter().sum());
                negative.push(negative[left]);
                operands.push((left, right));
            }
            level = level.end..counts.len();
        }
        let summary = format!(
            "A tree of adders. Terms added: {added}{}. Lanes: {}. Pipeline stages: {}.",
            if subtracted > 0 { format!("; subtracted: {subtracted}") } else { String::new() },
            term.lanes,
            Self::steps(terms)
        );
        Self {
            title: Title::new("adder_tree", summary),
            clock: Signal::default(),
            ce: Bus::new(Shape::flags(term.lanes)),
            term: Bus::many(terms, term),
            sum: Bus::new(shape_of(terms)),
            node: counts.iter().map(|&count| Bus::new(shape_of(count))).collect(),
            adder: counts[terms..].iter().map(|&count| Reg::new(shape_of(count))).collect(),
            left: operands.iter().map(|&(left, _)| left.into()).collect(),
            right: operands.iter().map(|&(_, right)| right.into()).collect(),
            subtracts: operands.iter().map(|&(a, b)| (negative[a] != negative[b]).into()).collect(),
            terms: terms.into(),
            root: level.start.into(),
        }
    }

    /// Steps from the terms to their sum.
    pub fn steps(terms: usize) -> usize {
        clog2(terms)
    }
}

impl Logic for AdderTree {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.term.len() {
            self.node[k].next = self.term[k].val();
        }
        for k in 0..self.adder.len() {
            self.adder[k].clock.next = self.clock.val();
            self.adder[k].d.next = self.adder[k].q.val();
            self.node[self.terms.val() + k].next = self.adder[k].q.val();
        }
        for j in 0..self.sum.lanes() {
            if self.ce[j].val() == 1 {
                for k in 0..self.adder.len() {
                    if self.left[k].val() == self.right[k].val() {
                        self.adder[k].d[j].next = self.node[self.left[k].val()][j].val();
                    } else if self.subtracts[k].val() {
                        self.adder[k].d[j].next = self.node[self.left[k].val()][j].val()
                            - self.node[self.right[k].val()][j].val();
                    } else {
                        self.adder[k].d[j].next = self.node[self.left[k].val()][j].val()
                            + self.node[self.right[k].val()][j].val();
                    }
                }
            }
        }
        self.sum.next = self.node[self.root.val()].val();
    }
}
