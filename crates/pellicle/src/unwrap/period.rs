//! Tells phase that wraps at its own range from phase that is merely small.
//!
//! Where values wrap, neighbours jump by the whole range less an ordinary step, and by nothing in between
//! unless the image is noisy. The top of the range then lies next to the bottom, as it does not to the middle.
//! A fault has jumps of every size, a step has no levels between its two, and noise has no preference.

use std::ops::Range;

use rayon::prelude::*;

use super::phase::CHUNK;

const LEVELS: usize = 32;
/// Differences are counted in this many parts of the range.
const STEPS: usize = 1024;
/// Those from here on are jumps,
const JUMPS: Range<usize> = 704..STEPS;
/// and these are neither jumps nor ordinary steps.
const BETWEEN: Range<usize> = 320..704;
/// The pairs of neighbours that it takes to be sure.
const MIN_PAIRS: f64 = 8.0;

/// What the pairs of neighbours in an image are like.
struct Neighbours {
    /// How often each two levels meet.
    levels: [[u64; LEVELS]; LEVELS],
    /// How often each size of difference occurs.
    differences: [u64; STEPS],
}

/// The minimum and the maximum, ignoring NaN.
pub fn range(values: &[f32]) -> [f32; 2] {
    const NONE: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];
    let widen = |[low, high]: [f32; 2], [min, max]: [f32; 2]| {
        [if min < low { min } else { low }, if max > high { max } else { high }]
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

/// The range at whose ends an image with rows of `width` plainly wraps, if there is one. Its values span
/// `[low, high]` turns, but some may be a constant fill or outliers.
pub fn wrapping_range(values: &[f32], width: usize, [low, high]: [f32; 2]) -> Option<[f32; 2]> {
    // The edge of a fill or of an outlier that widens the range is a jump too.
    if !has_jump(values, width, 0.3 * (high - low)) {
        return None;
    }
    let fill = commonest_constant(values, width);
    let mut kept: Vec<f32> =
        values.iter().copied().filter(|&value| !value.is_nan() && value != fill).collect();
    let outliers = 4 + kept.len() / 2000;
    let last = kept.len().checked_sub(8 * outliers).map(|_| kept.len() - 1)?;
    let whole = range(&kept);
    let inner = [outliers, last - outliers]
        .map(|rank| *kept.select_nth_unstable_by(rank, f32::total_cmp).1);
    [whole, inner].into_iter().find(|&range| {
        Neighbours::of(values, width, range, fill).wrap() && !jumps_by_one(values, width, range)
    })
}

/// Whether most jumps continue the slope before them better with a cycle of 1 than with one of `high - low`.
/// A steep ramp may have so few levels that none lies near the ends of its cycle.
fn jumps_by_one(values: &[f32], width: usize, [low, high]: [f32; 2]) -> bool {
    let span = high - low;
    let across =
        values.chunks(width).flat_map(|row| row.windows(3)).map(|run| [run[0], run[1], run[2]]);
    let down = (2 * width..values.len())
        .map(|at| [values[at - 2 * width], values[at - width], values[at]]);
    let mut lead = 0_isize;
    for [first, second, third] in across.chain(down) {
        let (step, jump) = (second - first, third - second);
        if jump.abs() > 0.5 * span && step.abs() < 0.5 * span {
            let cycle = (jump - step).abs();
            lead += if (cycle - 1.0).abs() < (cycle - span).abs().min(0.05) { 1 } else { -1 };
        }
    }
    lead > 0
}

fn has_jump(values: &[f32], width: usize, size: f32) -> bool {
    let differ = |ones: &[f32], others: &[f32]| {
        ones.iter().zip(others).fold(false, |any, (one, other)| any | ((one - other).abs() > size))
    };
    values
        .par_chunks(width)
        .enumerate()
        .any(|(index, row)| differ(row, &row[1..]) || differ(row, &values[(index + 1) * width..]))
}

fn pairs(values: &[f32], width: usize) -> impl Iterator<Item = (f32, f32)> {
    let across = values.chunks(width).flat_map(|row| row.iter().zip(&row[1..]));
    across.chain(values.iter().zip(&values[width..])).map(|(&one, &other)| (one, other))
}

/// The value that most pairs of equal neighbours have, by Boyer and Moore's vote; NaN if there are none.
fn commonest_constant(values: &[f32], width: usize) -> f32 {
    let constants = pairs(values, width).filter(|(one, other)| one == other);
    let vote = |(leader, lead): (f32, usize), (value, _)| match lead {
        0 => (value, 1),
        _ if value == leader => (leader, lead + 1),
        _ => (leader, lead - 1),
    };
    let (leader, lead) = constants.fold((f32::NAN, 0), vote);
    if lead as f64 >= MIN_PAIRS { leader } else { f32::NAN }
}

/// The index below which this fraction of the counts lies.
fn quantile<'a>(counts: impl Iterator<Item = &'a u64> + Clone, share: f64) -> usize {
    let (wanted, mut sum) = (share * counts.clone().sum::<u64>() as f64, 0);
    counts
        .take_while(|&count| {
            sum += count;
            (sum as f64) < wanted
        })
        .count()
}

impl Neighbours {
    /// Counts the pairs of values within the range, other than `fill`.
    fn of(values: &[f32], width: usize, [low, high]: [f32; 2], fill: f32) -> Self {
        let is_kept = |value: f32| (low..=high).contains(&value) && value != fill;
        let part = |size: f32, parts: usize| {
            ((size / (high - low) * parts as f32) as usize).min(parts - 1)
        };
        let (mut levels, mut differences) = ([[0; LEVELS]; LEVELS], [0; STEPS]);
        for (one, other) in
            pairs(values, width).filter(|&(one, other)| is_kept(one) && is_kept(other))
        {
            differences[part((one - other).abs(), STEPS)] += 1;
            let [one, other] = [one, other].map(|value| part(value - low, LEVELS));
            levels[one][other] += 1;
            levels[other][one] += 1;
        }
        Self { levels, differences }
    }

    fn wrap(&self) -> bool {
        let count = |sizes: Range<usize>| self.differences[sizes].iter().sum::<u64>() as f64;
        let (jumps, between) = (count(JUMPS), count(BETWEEN));
        let is_noisy = between >= 0.01 * count(0..STEPS);
        // How far a typical jump falls short of the range, and the size of a large ordinary step.
        let shortfall = quantile(self.differences[JUMPS].iter().rev(), 0.5);
        let step = quantile(self.differences[..STEPS / 2].iter(), 0.9);
        if jumps < MIN_PAIRS
            || between > 0.25 * jumps && !is_noisy
            || shortfall > 3 * step + STEPS / LEVELS
        {
            return false;
        }
        // Phase that stays near the wrap has no middle levels to compare with.
        let hovers = between <= 0.05 * jumps && 10 * shortfall <= 13 * step && step >= STEPS / 128;
        // Gentle slopes jump between the very ends, and steep ones from further in.
        hovers || [1, 4, 8].into_iter().any(|depth| self.joins_ends(depth))
    }

    fn meetings(&self, ones: &Range<usize>, others: &Range<usize>) -> f64 {
        self.levels[ones.clone()].iter().flat_map(|row| &row[others.clone()]).sum::<u64>() as f64
    }

    /// The number of meetings that would be expected if the pixels were shuffled.
    fn by_chance(&self, ones: &Range<usize>, others: &Range<usize>) -> f64 {
        let all = &(0..LEVELS);
        self.meetings(ones, all) * self.meetings(others, all) / self.meetings(all, all)
    }

    /// The ends are the `depth` lowest and highest levels.
    fn joins_ends(&self, depth: usize) -> bool {
        let (bottom, top) = (&(0..depth), &(LEVELS - depth..LEVELS));
        let middle = &(3 * LEVELS / 8..5 * LEVELS / 8);
        let (joined, chance) = (self.meetings(bottom, top), self.by_chance(bottom, top));
        // As many as there would be if the ends were no closer to each other than to the middle.
        let unrelated = chance * (self.meetings(bottom, middle) + self.meetings(top, middle))
            / (self.by_chance(bottom, middle) + self.by_chance(top, middle));
        let eighths =
            (0..LEVELS).step_by(4).map(|first| self.meetings(&(first..first + 4), &(0..LEVELS)));
        let is_half_filled = eighths.filter(|&count| count >= joined / 4.0).count() >= 4;
        let is_plain = joined > 20.0 * unrelated
            || joined > chance && joined > 1.3 * unrelated + 5.0 * unrelated.sqrt();
        joined >= MIN_PAIRS && is_half_filled && is_plain
    }
}
