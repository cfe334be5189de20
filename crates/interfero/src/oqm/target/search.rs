//! Finds initial maps by exhaustive search over shifts.

use super::level::{Level, MIN_SIDE};
use crate::oqm::Affine;

const SAMPLES: usize = 1000;
/// The radius around the centre that [`nearest`] uses, in which a small rotation looks like a
/// shift.
pub const MIDDLE: f64 = 48.0;
const MAX_SHIFT: i32 = 24;
/// On a periodic grid, any peak above this fraction of the highest may be the true one.
const MIN_PEAK_RATIO: f64 = 0.8;

/// The best shift, of up to a quarter of each side, once the axes have these signs.
pub fn best(first: &Level, second: &Level, signs: [f64; 2]) -> Affine {
    let (samples, size) = (first.samples(SAMPLES, f64::INFINITY), first.size());
    let shifts = |axis: usize| {
        let most = (size[axis] / first.scale / 4.0).min(MIN_SIDE as f64) as i32;
        let start = if signs[axis] < 0.0 { size[axis] - 1.0 } else { 0.0 };
        (-most..=most).map(move |shift| start + f64::from(shift) * first.scale)
    };
    let matrix = [[signs[0], 0.0], [0.0, signs[1]]];
    let maps = shifts(0).flat_map(|x| shifts(1).map(move |y| Affine { matrix, offset: [x, y] }));
    // Small overlaps agree by chance, so the score grows with the overlap.
    let score = |map: &Affine| {
        let (correlation, count) = second.correlation(&samples, map);
        (correlation * count.sqrt()).max(0.0)
    };
    let scored = maps.map(|map| (score(&map), map));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Affine::IDENTITY, |(_, map)| map)
}

/// The smallest shift that fits the centre about as well as any. A fine grid needs this, since it
/// vanishes from the coarse levels.
pub fn nearest(first: &Level, second: &Level) -> Affine {
    let (samples, range) = (first.samples(SAMPLES, MIDDLE), -MAX_SHIFT..=MAX_SHIFT);
    let shifts = range.clone().flat_map(|x| range.clone().map(move |y| [x, y].map(f64::from)));
    let maps = shifts.map(|offset| Affine { offset, ..Affine::IDENTITY });
    let scored = Vec::from_iter(maps.map(|map| (second.correlation(&samples, &map).0, map)));
    let highest = scored.iter().fold(0.0, |highest: f64, &(score, _)| highest.max(score));
    let good = scored
        .into_iter()
        .filter(|&(score, _)| score >= MIN_PEAK_RATIO * highest)
        .map(|(_, map)| map);
    let length = |map: &Affine| map.offset[0].hypot(map.offset[1]);
    good.min_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or(Affine::IDENTITY)
}
