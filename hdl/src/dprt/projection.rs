//! The arithmetic of strips: which rows share a strip, and how far each is rotated.
//!
//! [`Stored`] gives the reasoning, so that it reaches the Verilog.

use super::Direction;
use super::direct::Direct;
use super::horner::Horner;
use super::stored::{ACCUMULATE, Stored};
use crate::cells::AdderTree;
use crate::kernel::{Format, Shape};
use crate::stream::{AnyStage, RowPorts};

/// Up to this H, and while two images fit the words of a block RAM, Horner's rule takes no more blocks
/// than strips do.
const MAX_HORNER_ROWS: usize = 2;
const BLOCK_WORDS: usize = 512;

/// What a projector computes, and with how many registers.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub direction: Direction,
    pub n: usize,
    /// The strip height H.
    pub rows: usize,
    pub sample: Format,
    /// A ray sum; it wraps if this is too narrow.
    pub sum: Format,
    /// What takes the sums can wait between one direction and the next.
    pub allows_gaps: bool,
}

/// The kinds of projector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Direct,
    Stored,
    Horner,
}

impl Projection {
    pub fn method(self) -> Method {
        if self.strips() == 1 {
            Method::Direct
        } else if self.allows_gaps && self.rows <= MAX_HORNER_ROWS && 2 * self.n <= BLOCK_WORDS {
            Method::Horner
        } else {
            Method::Stored
        }
    }

    pub fn projector(self) -> AnyStage {
        match self.method() {
            Method::Direct => AnyStage::new(Direct::new(self)),
            Method::Stored => AnyStage::new(Stored::new(self)),
            Method::Horner => AnyStage::new(Horner::new(self)),
        }
    }

    /// Clocks from `in_complete` to the projector's first row of sums.
    pub fn latency(self) -> usize {
        match self.method() {
            Method::Direct => Direct::latency(self),
            Method::Stored => Stored::latency(self),
            Method::Horner => Horner::latency(self),
        }
    }

    /// Steps from the sequencer's command to the resulting sums.
    pub fn steps(self) -> usize {
        match self.method() {
            Method::Direct => AdderTree::steps(self.n),
            Method::Stored => Stored::steps(self),
            Method::Horner => Horner::steps(self),
        }
    }

    /// The rows of sums that the projector itself gives for a frame.
    pub fn directions(self) -> usize {
        let has_row_sums = self.method() == Method::Horner && self.direction == Direction::Forward;
        self.n + usize::from(has_row_sums)
    }

    /// Steps from one of those rows to the next.
    pub fn row_spacing(self) -> usize {
        if self.method() == Method::Horner { self.n.div_ceil(self.rows) } else { 1 }
    }

    /// The head of a projector's module. `method` says how it sums.
    pub fn summary(self, method: &str) -> String {
        let formula = match self.direction {
            Direction::Forward => "R(m, d) = sum over i of f(i, d + m i)",
            Direction::Inverse => "P(i, j) = sum over m of R(m, j - m i)",
        };
        let n = self.n;
        format!("Ray sums, {method}. With N = {n} and indices modulo N:\n\n    {formula}")
    }

    /// The ports of a stage that takes rows of samples and gives rows of sums.
    pub fn ports(self) -> RowPorts {
        RowPorts::new(self.sample_row(), self.sum_row())
    }

    pub fn sample_row(self) -> Shape {
        Shape::row(self.sample, self.n)
    }

    pub fn sum_row(self) -> Shape {
        Shape::row(self.sum, self.n)
    }

    pub fn strips(self) -> usize {
        (self.n - 1).div_ceil(self.rows)
    }

    /// How far the register that holds `row` rotates from one direction to the next.
    pub fn rotation(self, row: usize) -> usize {
        match self.direction {
            Direction::Forward => row,
            Direction::Inverse => (self.n - row) % self.n,
        }
    }

    /// The steps that load a strip: H, plus idle ones if a partial sum would otherwise be read before
    /// it is written. The direction of step t in one strip is that of step t g^-H in the next.
    pub fn load_steps(self) -> usize {
        if self.rows >= ACCUMULATE {
            return self.rows;
        }
        let (n, ratio) = (self.n, self.powers_of_root()[self.n - 1 - self.rows]);
        let shortest_gap = (0..n).map(|t| n - t + t * ratio % n).fold(n, usize::min);
        self.rows.max((ACCUMULATE + 1).saturating_sub(shortest_gap))
    }

    /// The rows in the order in which they are loaded, [`Self::load_steps`] to a strip, strip 0
    /// last. A 0 stands for a row of zeros, where H does not divide N - 1.
    pub fn load_order(self) -> Vec<usize> {
        let mut rows = self.powers_of_root();
        rows.resize(self.strips() * self.rows, 0);
        rows.reverse();
        let spare = vec![0; self.load_steps() - self.rows];
        rows.chunks(self.rows).flat_map(|strip| [&spare, strip].concat()).collect()
    }

    /// The step from one direction to the next, g^(-kH), for each strip in the order of loading.
    pub fn strides(self) -> Vec<usize> {
        let (powers, order) = (self.powers_of_root(), self.n - 1);
        (0..self.strips()).rev().map(|k| powers[(order - k * self.rows) % order]).collect()
    }

    /// For Horner's rule: the row that each direction rotates by N - 1. Direction 0 may read its rows
    /// in any order, and direction N reads only row 0.
    pub fn first_rows(self) -> Vec<usize> {
        let first_row = |m: usize| {
            let row = (1..self.n).find(|row| self.rotation(*row) * m % self.n == self.n - 1);
            row.unwrap_or(usize::from(m == 0))
        };
        (0..self.directions()).map(first_row).collect()
    }

    /// The smallest primitive root g of N.
    pub fn root(self) -> usize {
        self.powers_of_root()[1]
    }

    /// g^0 to g^(N-2) for the smallest primitive root g: each of 1 to N - 1 once.
    fn powers_of_root(self) -> Vec<usize> {
        let cycle = |g: usize| -> Vec<usize> {
            let next = |&power: &usize| Some(power * g % self.n).filter(|&next| next != 1);
            std::iter::successors(Some(1), next).collect()
        };
        let mut cycles = (2..self.n).map(cycle);
        cycles.find(|cycle| cycle.len() == self.n - 1).expect("a prime has a primitive root")
    }

    /// 1 / N modulo 2^B, which exists because N is odd.
    pub fn reciprocal_of_n(self) -> u64 {
        pellicle_fixed::modular_inverse(self.n) & (u64::MAX >> (64 - self.sum.bits))
    }
}
