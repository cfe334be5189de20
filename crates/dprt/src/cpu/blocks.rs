//! Splits a convolution of any size into circular convolutions of prime size N (overlap-save).
//!
//! With a kernel block of width k, N - k + 1 outputs per axis equal the linear convolution. Each
//! circular convolution costs N^3, so the best N is about three times the kernel's width.

use crate::next_prime;

/// Four squares of this side, of 64-bit words, take 2 GiB.
const MAX_SIDE: usize = 8209;

pub struct Blocks {
    pub n: usize,
    /// Rows and columns of a block of the kernel.
    pub kernel: [usize; 2],
    /// Rows and columns of a tile of the result.
    pub tile: [usize; 2],
}

impl Blocks {
    /// The cheapest split, when rows are processed `lanes` words at a time.
    pub fn plan(result: [usize; 2], kernel: [usize; 2], lanes: usize) -> Self {
        let whole = next_prime((result[0] + kernel[0]).max(result[1] + kernel[1]).min(MAX_SIDE));
        let odd_primes = std::iter::successors(Some(3), |&n| Some(next_prime(n + 1)));
        let plans = odd_primes.take_while(|&n| n <= whole.max(3)).map(|n| {
            let block = [0, 1].map(|axis| best_block(n, result[axis], kernel[axis]));
            Self { n, kernel: block, tile: block.map(|block| n - block + 1) }
        });
        let cost = |plan: &Self| {
            let count = |sizes: [usize; 2], piece: [usize; 2]| {
                (sizes[0].div_ceil(piece[0]) * sizes[1].div_ceil(piece[1])) as u128
            };
            let (tiles, blocks) = (count(result, plan.tile), count(kernel, plan.kernel));
            // Filling a row costs about as much as adding this many to it.
            let overhead = 32;
            let pass = plan.n * (plan.n + overhead) * plan.n.next_multiple_of(lanes);
            (2 * tiles * blocks + tiles + blocks) * pass as u128
        };
        plans.min_by_key(cost).expect("3 is always tried")
    }
}

/// The width of a block of the kernel that needs the fewest pairs of block and tile on one axis.
pub fn best_block(n: usize, result: usize, kernel: usize) -> usize {
    let pairs = |&block: &usize| kernel.div_ceil(block) * result.div_ceil(n - block + 1);
    (1..=kernel.min(n)).min_by_key(pairs).expect("a kernel has a sample")
}
