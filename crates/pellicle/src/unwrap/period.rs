//! Tells phase that wraps at its own range from phase that is merely small.
//!
//! Where values wrap, the top of their range lies next to the bottom, as it does not to the middle, and all
//! levels between occur. A step has no levels between, and noise has no preference.

use std::ops::Range;

use rayon::prelude::*;

use super::phase::CHUNK;

const LEVELS: usize = 32;
/// The pairs of neighbours that it takes to be sure.
const MIN_PAIRS: f64 = 8.0;

/// How often each two levels are neighbours.
struct Adjacency([[u64; LEVELS]; LEVELS]);

/// The least and the greatest value that is not NaN.
pub fn range(values: &[f32]) -> [f32; 2] {
    const NONE: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];
    let widen = |[low, high]: [f32; 2], [least, most]: [f32; 2]| {
        [if least < low { least } else { low }, if most > high { most } else { high }]
    };
    let of_chunk = |chunk: &[f32]| {
        // Lanes that are kept apart vectorise.
        let (mut lows, mut highs) = ([NONE[0]; 16], [NONE[1]; 16]);
        let (groups, rest) = chunk.as_chunks::<16>();
        for group in groups {
            for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(group) {
                [*low, *high] = widen([*low, *high], [value; 2]);
            }
        }
        let lanes = lows.into_iter().zip(highs).map(<[f32; 2]>::from);
        lanes.chain(rest.iter().map(|&value| [value; 2])).fold(NONE, widen)
    };
    values.par_chunks(CHUNK).map(of_chunk).reduce(|| NONE, widen)
}

/// Whether an image with rows of `width`, whose values have this range, plainly wraps at its ends.
pub fn wraps_over(values: &[f32], width: usize, [low, high]: [f32; 2]) -> bool {
    let has_jump = |apart: usize| {
        let others = values.get(apart..).unwrap_or_default().par_chunks(CHUNK);
        let rows = values.par_chunks(CHUNK).zip(others).enumerate();
        rows.any(|(chunk, (ones, others))| {
            let is_jump = |(one, other): (&f32, &f32)| (one - other).abs() > 0.5 * (high - low);
            let pairs = || ones.iter().zip(others);
            // The end of a row is no neighbour of the next one's start.
            let is_inside =
                |index: usize| apart > 1 || !(chunk * CHUNK + index + 1).is_multiple_of(width);
            pairs().fold(0, |count, pair| count + usize::from(is_jump(pair))) > 0
                && pairs().enumerate().any(|(index, pair)| is_jump(pair) && is_inside(index))
        })
    };
    if !has_jump(width) && !has_jump(1) {
        return false;
    }
    let adjacency = Adjacency::of(values, width, [low, high]);
    // Gentle slopes jump between the very ends, and steep ones from further in.
    [1, 4, 8].into_iter().any(|depth| adjacency.joins_ends(depth))
}

impl Adjacency {
    fn of(values: &[f32], width: usize, [low, high]: [f32; 2]) -> Self {
        // The very ends are left out, since a constant fill may be one of them.
        let level = |value: f32| {
            let level = ((value - low) / (high - low) * LEVELS as f32) as usize;
            (low < value && value < high).then_some(level.min(LEVELS - 1))
        };
        let mut counts = [[0; LEVELS]; LEVELS];
        let across = values.chunks(width).flat_map(|row| row.iter().zip(&row[1..]));
        for (&one, &other) in across.chain(values.iter().zip(&values[width..])) {
            if let Some((one, other)) = level(one).zip(level(other)) {
                counts[one][other] += 1;
                counts[other][one] += 1;
            }
        }
        Self(counts)
    }

    fn pairs(&self, ones: &Range<usize>, others: &Range<usize>) -> f64 {
        self.0[ones.clone()].iter().flat_map(|row| &row[others.clone()]).sum::<u64>() as f64
    }

    /// As many as there would be if the pixels were shuffled.
    fn by_chance(&self, ones: &Range<usize>, others: &Range<usize>) -> f64 {
        let all = &(0..LEVELS);
        self.pairs(ones, all) * self.pairs(others, all) / self.pairs(all, all)
    }

    /// The ends are the `depth` lowest and highest levels.
    fn joins_ends(&self, depth: usize) -> bool {
        let (bottom, top) = (&(0..depth), &(LEVELS - depth..LEVELS));
        let middle = &(3 * LEVELS / 8..5 * LEVELS / 8);
        let (joined, chance) = (self.pairs(bottom, top), self.by_chance(bottom, top));
        // As many as there would be if the ends were no closer to each other than to the middle.
        let unrelated = chance * (self.pairs(bottom, middle) + self.pairs(top, middle))
            / (self.by_chance(bottom, middle) + self.by_chance(top, middle));
        let is_filled = (0..LEVELS)
            .step_by(4)
            .all(|first| self.pairs(&(first..first + 4), &(0..LEVELS)) >= joined / 4.0);
        let is_plain = joined > 20.0 * unrelated
            || joined > chance && joined > 1.3 * unrelated + 5.0 * unrelated.sqrt();
        joined >= MIN_PAIRS && is_filled && is_plain
    }
}
