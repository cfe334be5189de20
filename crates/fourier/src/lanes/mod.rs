//! Mixed-radix FFTs for convolution, of eight lines at once: one in each SIMD lane.
//!
//! A pointwise product of spectra works in any order, so there is no digit-reversal pass: the
//! forward transform decimates in frequency, and the inverse in time. The cost is O(N log N), and
//! every instruction set gives identical results.

mod butterfly;
mod pair;
mod vector;

use std::f64::consts::TAU;

use butterfly::butterfly;
use pair::Complex;
pub use pair::{Pair, Square, multiply, transpose};
use pellicle_runtime::Isa;
use vector::{Kernel, Vector};

/// The lines that are transformed together.
pub const LANES: usize = 8;
/// A block of this many pairs fits in the L1 cache with its twiddles.
const CACHED_PAIRS: usize = 320;

/// The smallest length of at least `length` that a [`LaneFft`] supports.
pub fn fast_length(length: usize) -> usize {
    (length.max(1)..).find(|&length| radices(length).is_some()).expect("there is a power of two")
}

fn radices(mut length: usize) -> Option<Vec<usize>> {
    let mut radices = Vec::new();
    for radix in [6, 4, 2, 3, 5] {
        while length.is_multiple_of(radix) {
            radices.push(radix);
            length /= radix;
        }
    }
    // The last stage has no twiddles, which saves most with the largest radix.
    radices.sort_unstable();
    (length == 1).then_some(radices)
}

/// An in-place FFT whose spectrum is in digit-reversed order.
pub struct LaneFft {
    isa: Isa,
    /// The factors by which the input is multiplied first; empty for a plain DFT.
    twist: Vec<[f32; 2]>,
    stages: Vec<Stage>,
}

struct Stage {
    radix: usize,
    /// The pairs between two points of a butterfly.
    span: usize,
    /// `radix - 1` for each butterfly of a block; empty if all are 1.
    twiddles: Vec<[f32; 2]>,
}

fn root(turns: f64) -> [f32; 2] {
    [(TAU * turns).cos() as f32, (TAU * turns).sin() as f32]
}

impl LaneFft {
    /// For cyclic convolution over a [`fast_length`] of positions, each `width` pairs of lines
    /// wide.
    pub fn cyclic(isa: Isa, length: usize, width: usize) -> Self {
        let mut rest = length;
        let stage = |radix| {
            let block = rest;
            rest /= radix;
            let of_butterfly = |at: usize| {
                (1..radix).map(move |k| root(-((at / width * k) as f64) / block as f64))
            };
            let twiddles = (0..if rest > 1 { rest * width } else { 0 }).flat_map(of_butterfly);
            Stage { radix, span: rest * width, twiddles: twiddles.collect() }
        };
        let stages = radices(length).expect("a fast length").into_iter().map(stage).collect();
        Self { isa, twist: Vec::new(), stages }
    }

    /// For negacyclic convolution of real lines of twice this [`fast_length`]: what wraps around
    /// changes sign. The second half of a line is stored as the imaginary parts. Unlike a real DFT,
    /// this needs no pass that pairs each frequency with its negative.
    pub fn negacyclic(isa: Isa, half: usize) -> Self {
        let twist = (0..half).map(|position| root(position as f64 / (4 * half) as f64)).collect();
        Self { twist, ..Self::cyclic(isa, half, 1) }
    }

    /// The forward transform.
    pub fn forward(&self, lines: &mut [Pair]) {
        Transform::<false>(self, lines).run_with(self.isa);
    }

    /// The inverse transform, unnormalised: it scales by the complex length.
    pub fn inverse(&self, lines: &mut [Pair]) {
        Transform::<true>(self, lines).run_with(self.isa);
    }
}

struct Transform<'a, const INVERSE: bool>(&'a LaneFft, &'a mut [Pair]);

impl<const INVERSE: bool> Kernel for Transform<'_, INVERSE> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(LaneFft { twist, stages, .. }, lines) = self;
        let block = |stage: &Stage| stage.radix * stage.span;
        let (wide, narrow) =
            stages.split_at(stages.partition_point(|one| block(one) > CACHED_PAIRS));
        let groups = [(wide, lines.len()), (narrow, narrow.first().map_or(lines.len(), block))];
        if !INVERSE {
            turn::<V, false>(lines, twist);
        }
        for (stages, stretch) in if INVERSE { [groups[1], groups[0]] } else { groups } {
            for stretch in lines.chunks_exact_mut(stretch) {
                for index in 0..stages.len() {
                    let stage = &stages[if INVERSE { stages.len() - 1 - index } else { index }];
                    match stage.radix {
                        2 => stage.run::<V, 2, INVERSE>(stretch),
                        3 => stage.run::<V, 3, INVERSE>(stretch),
                        4 => stage.run::<V, 4, INVERSE>(stretch),
                        5 => stage.run::<V, 5, INVERSE>(stretch),
                        _ => stage.run::<V, 6, INVERSE>(stretch),
                    }
                }
            }
        }
        if INVERSE {
            turn::<V, true>(lines, twist);
        }
    }
}

#[inline(always)]
fn turn<V: Vector, const BACK: bool>(lines: &mut [Pair], roots: &[[f32; 2]]) {
    for (pair, &root) in lines.iter_mut().zip(roots) {
        let turned = Complex::<V>::load(pair).swapped_if(BACK) * Complex::splat(root);
        *pair = turned.swapped_if(BACK).store();
    }
}

impl Stage {
    #[inline(always)]
    fn run<V: Vector, const RADIX: usize, const INVERSE: bool>(&self, lines: &mut [Pair]) {
        let span = self.span;
        if span == 1 {
            for points in lines.as_chunks_mut::<RADIX>().0 {
                apply::<V, RADIX, INVERSE>(points.each_mut(), &[]);
            }
            return;
        }
        for mut block in lines.chunks_exact_mut(RADIX * span) {
            let mut parts: [_; RADIX] =
                std::array::from_fn(|_| block.split_off_mut(..span).expect("a whole block"));
            if self.twiddles.is_empty() {
                for at in 0..span {
                    apply::<V, RADIX, INVERSE>(parts.each_mut().map(|part| &mut part[at]), &[]);
                }
            }
            for (at, twiddles) in (0..span).zip(self.twiddles.chunks_exact(RADIX - 1)) {
                apply::<V, RADIX, INVERSE>(parts.each_mut().map(|part| &mut part[at]), twiddles);
            }
        }
    }
}

#[inline(always)]
fn apply<V: Vector, const RADIX: usize, const INVERSE: bool>(
    pairs: [&mut Pair; RADIX],
    twiddles: &[[f32; 2]],
) {
    let mut points = [Complex::<V>::splat([0.0; 2]); RADIX];
    for k in 0..RADIX {
        points[k] = Complex::load(pairs[k]).swapped_if(INVERSE);
    }
    if !INVERSE {
        butterfly(&mut points);
    }
    for k in 0..twiddles.len() {
        points[k + 1] = points[k + 1] * Complex::splat(twiddles[k]);
    }
    if INVERSE {
        butterfly(&mut points);
    }
    for k in 0..RADIX {
        *pairs[k] = points[k].swapped_if(INVERSE).store();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(length: usize, random: &mut fastrand::Rng) -> Vec<Pair> {
        let mut lines = vec![Pair::default(); length];
        bytemuck::cast_slice_mut::<_, f32>(&mut lines).fill_with(|| random.f32() - 0.5);
        lines
    }

    #[test]
    fn a_product_of_spectra_is_the_negacyclic_convolution_on_every_instruction_set() {
        let mut random = fastrand::Rng::with_seed(1);
        for half in [1, 2, 3, 4, 5, 30, 64, 75, 540] {
            let (a, b) = (noise(half, &mut random), noise(half, &mut random));
            let at = |lines: &[Pair], position: usize| match position < half {
                true => lines[position].re[5],
                false => lines[position - half].im[5],
            };
            let results = Vec::from_iter(Isa::available().into_iter().map(|isa| {
                let (fft, mut a, mut b) = (LaneFft::negacyclic(isa, half), a.clone(), b.clone());
                fft.forward(&mut a);
                fft.forward(&mut b);
                multiply::<false>(isa, &mut a, &b);
                fft.inverse(&mut a);
                Vec::from_iter((0..2 * half).map(|position| at(&a, position) / half as f32))
            }));
            assert!(results.iter().all(|result| *result == results[0]));
            for (position, found) in results[0].iter().enumerate() {
                let term = |k: usize| match k <= position {
                    true => at(&a, k) * at(&b, position - k),
                    false => -at(&a, k) * at(&b, position + 2 * half - k),
                };
                assert!((found - (0..2 * half).map(term).sum::<f32>()).abs() < 1e-4, "{half}");
            }
        }
    }

    #[test]
    fn a_square_is_transposed() {
        let from: Square = noise(LANES, &mut fastrand::Rng::with_seed(2)).try_into().unwrap();
        for isa in Isa::available() {
            let mut to = Square::default();
            transpose(isa, [(&from, &mut to)].into_iter());
            for (i, j) in (0..LANES * LANES).map(|at| (at / LANES, at % LANES)) {
                assert_eq!((to[i].re[j], to[i].im[j]), (from[j].re[i], from[j].im[i]));
            }
        }
    }
}
