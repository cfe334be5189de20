//! What a few samples say about how they were meant to be read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::description::Stored;

const STRETCH_BYTES: u64 = 512;
/// How many stretches are read: at first, and if those hold little but fill.
const STRETCHES: [u64; 2] = [32, 2048];
/// So many different numbers are enough to judge by.
const MIN_DISTINCT: usize = 64;

/// No measurement is outside the first range, few are outside the second, and three in four of
/// the floats with random exponents are outside the third.
const POSSIBLE: Range<f64> = 1e-30..1e30;
const LIKELY: Range<f64> = 1e-10..1e10;
const USUAL: Range<f64> = 1e-5..1e7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Nothing suggests the other byte order.
    Plausible,
    /// The other order is the likelier.
    Doubtful,
    /// Only the other order makes sense.
    Swapped,
}

/// Runs of numbers that are sampled from a file.
pub struct NumberSample {
    stored: Stored,
    /// Each number's bits, as if the file were little-endian.
    stretches: Vec<Vec<u64>>,
    /// In order and without 0, so that a fill value counts once or not at all.
    distinct: Vec<u64>,
}

impl NumberSample {
    /// From `bytes` of the file, which start with a sample.
    pub fn read(mut file: &File, bytes: Range<u64>, stored: Stored) -> io::Result<Self> {
        let mut sample = Self { stored, stretches: Vec::new(), distinct: Vec::new() };
        let (size, total) =
            (stored.part_bytes(), (bytes.end - bytes.start).div_ceil(STRETCH_BYTES));
        if size == 1 {
            return Ok(sample);
        }
        for count in STRETCHES {
            sample.stretches.clear();
            for index in spread(count, total) {
                let start = bytes.start + index * STRETCH_BYTES;
                let mut stretch = vec![0; STRETCH_BYTES.min(bytes.end - start) as usize];
                file.seek(SeekFrom::Start(start))?;
                file.read_exact(&mut stretch)?;
                let bits = |bytes: &[u8]| {
                    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
                };
                sample.stretches.push(stretch.chunks_exact(size).map(bits).collect());
            }
            sample.distinct = sample.stretches.concat();
            sample.distinct.retain(|&bits| bits != 0);
            sample.distinct.dedup();
            sample.distinct.sort_unstable();
            sample.distinct.dedup();
            if sample.distinct.len() >= MIN_DISTINCT || count >= total {
                break;
            }
        }
        Ok(sample)
    }

    /// Judges whether the file is in this byte order.
    pub fn verdict(&self, big_endian: bool) -> Verdict {
        if self.stored.has_floats() {
            self.verdict_on_floats(big_endian)
        } else {
            self.verdict_on_integers(big_endian)
        }
    }

    /// Pairs of small integers, read as floats, have the smallest or the largest exponents.
    pub fn are_not_floats(&self, big_endian: bool) -> bool {
        let is_majority = |count: usize| 2 * count > self.distinct.len();
        let impossible = |order| self.floats(order).filter(|size| !POSSIBLE.contains(size)).count();
        self.distinct.len() >= MIN_DISTINCT
            && [false, true].into_iter().all(|order| is_majority(self.outside(LIKELY, order)))
            && (is_majority(impossible(big_endian)) || is_majority(impossible(!big_endian)))
    }

    fn in_order(&self, bits: u64, big_endian: bool) -> u64 {
        if big_endian { bits.swap_bytes() >> (64 - 8 * self.stored.part_bytes()) } else { bits }
    }

    /// The magnitudes.
    fn floats(&self, big_endian: bool) -> impl Iterator<Item = f64> {
        self.distinct.iter().map(move |&bits| {
            let bits = self.in_order(bits, big_endian);
            match self.stored.part_bytes() {
                4 => f32::from_bits(bits as u32).abs().into(),
                _ => f64::from_bits(bits).abs(),
            }
        })
    }

    /// NaN, and 0 with a sign, are usual.
    fn outside(&self, range: Range<f64>, big_endian: bool) -> usize {
        self.floats(big_endian).filter(|&size| size > 0.0 && !range.contains(&size)).count()
    }

    fn verdict_on_floats(&self, big_endian: bool) -> Verdict {
        let counts = |range: Range<f64>| {
            (self.outside(range.clone(), big_endian), self.outside(range, !big_endian))
        };
        let (unlikely, unlikely_if_swapped) = counts(LIKELY);
        let (unusual, unusual_if_swapped) = counts(USUAL);
        // Round numbers, such as those of a mask, are few, but all but 0 when swapped.
        let are_all_tiny = self.floats(big_endian).all(|size| size > 0.0 && size < 1e-37);
        if unlikely > 10 * unlikely_if_swapped + 20
            || are_all_tiny && unlikely > 0 && unlikely_if_swapped == 0
        {
            Verdict::Swapped
        } else if unusual > 4 * unusual_if_swapped {
            Verdict::Doubtful
        } else {
            Verdict::Plausible
        }
    }

    /// Neighbours differ by fewer bits in the right order.
    fn verdict_on_integers(&self, big_endian: bool) -> Verdict {
        let (bytes, apart) = (self.stored.part_bytes(), self.stored.parts());
        // Bytes that were scaled up by 256 cannot be told from small numbers that were swapped.
        let are_round = |bits: &&u64| self.in_order(**bits, big_endian) & 0xff == 0;
        if bytes == 2
            && 4 * self.distinct.iter().filter(are_round).count() > 3 * self.distinct.len()
        {
            return Verdict::Plausible;
        }
        let bits_between = |one: u64, other: u64, order: bool| {
            let difference = self.in_order(one, order).wrapping_sub(self.in_order(other, order));
            let unused = 64 - 8 * bytes;
            let size = ((difference << unused).cast_signed() >> unused).unsigned_abs();
            i64::from(64 - size.leading_zeros())
        };
        let (mut pairs, mut excess) = (0, 0);
        for stretch in &self.stretches {
            for (&one, &other) in stretch.iter().zip(stretch.iter().skip(apart)) {
                pairs += i64::from(one != other);
                excess += bits_between(one, other, big_endian);
                excess -= bits_between(one, other, !big_endian);
            }
        }
        if self.distinct.len() >= MIN_DISTINCT && excess > 3 * pairs {
            Verdict::Swapped
        } else if pairs >= MIN_DISTINCT as i64 && excess > pairs {
            Verdict::Doubtful
        } else {
            Verdict::Plausible
        }
    }
}

/// Up to `count` of `total` places. Steps of the golden ratio fall in step with no row's length.
fn spread(count: u64, total: u64) -> impl Iterator<Item = u64> {
    (0..count.min(total)).map(move |index| {
        if total <= count {
            return index;
        }
        let fraction = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(fraction) * u128::from(total)) >> 64) as u64
    })
}

/// How the lines of a file of `float32` compare.
#[derive(Default)]
pub struct Lines {
    /// The places where a line is more like the next but one than like the next.
    pub alternating: usize,
    /// The places where it is the other way.
    pub continuous: usize,
    /// The first, third or a later odd line has a value that no amplitude has.
    pub is_negative: bool,
}

impl Lines {
    /// The file has an even number of `lines`.
    pub fn read(mut file: &File, lines: u64, width: u64, big_endian: bool) -> io::Result<Self> {
        const GROUPS: u64 = 64;
        const MAX_COLUMNS: u64 = 4096;
        let columns = width.min(MAX_COLUMNS);
        let mut line = |row: u64| -> io::Result<Vec<f32>> {
            let mut values = vec![[0; 4]; columns as usize];
            file.seek(SeekFrom::Start(4 * (row * width + (width - columns) / 2)))?;
            file.read_exact(values.as_flattened_mut())?;
            let float = if big_endian { f32::from_be_bytes } else { f32::from_le_bytes };
            Ok(values.into_iter().map(float).collect())
        };
        let mut found = Self::default();
        for pair in spread(GROUPS, lines / 2) {
            let first = line(2 * pair)?;
            found.is_negative |= first.iter().any(|&value| value < 0.0);
            if 2 * pair + 4 > lines {
                continue;
            }
            let rest = [line(2 * pair + 1)?, line(2 * pair + 2)?, line(2 * pair + 3)?];
            for (column, a) in first.iter().enumerate() {
                let [b, c, d] = rest.each_ref().map(|line| line[column]);
                let near = (a - b).abs() + (c - d).abs();
                let far = (a - c).abs() + (b - d).abs();
                // Many places tie but for rounding.
                found.alternating += usize::from(far < 0.999 * near);
                found.continuous += usize::from(near < 0.999 * far);
            }
        }
        Ok(found)
    }
}
