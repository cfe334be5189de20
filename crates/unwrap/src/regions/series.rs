//! Temporal unwrapping: chooses each frame's cycle offset so that a time series is continuous.

use std::collections::BTreeMap;

use pellicle_runtime::turns::whole;
use rayon::prelude::*;

use super::{Connectivity, Runs};

/// For each offset in cycles, the number of pixels that favour it.
type Votes = BTreeMap<i32, usize>;

/// Aligns each frame's cycles with the earlier frames.
pub struct Series {
    columns: usize,
    /// Each pixel's last unwrapped phase in turns, or NaN if it has never been valid.
    last: Vec<f32>,
}

impl Series {
    /// For frames of this shape.
    pub fn new((rows, columns): (usize, usize)) -> Self {
        Self { columns, last: vec![f32::NAN; rows * columns] }
    }

    /// Offsets each island by the whole cycles that bring most of its pixels within half a cycle of
    /// their previous values. A new island takes the offset of the whole frame. With no history,
    /// most of the frame is brought within half a cycle of 0.
    pub fn follow(&mut self, phase: &[f32], cycles: &mut [i32]) {
        let runs = Runs::valid(phase, self.columns);
        let (island, _) = runs.regions(Connectivity::Four);
        let votes_for = |target: &(dyn Fn(usize) -> f32 + Sync)| {
            let of_run = |run: usize| {
                let pixels = (runs.first_pixel(run)..).take(runs.all[run].columns().len());
                let mut stretches: Vec<(i32, usize)> = Vec::new();
                for pixel in pixels {
                    let gap = target(pixel) - phase[pixel];
                    match (whole(gap).wrapping_sub(cycles[pixel]), stretches.last_mut()) {
                        _ if gap.is_nan() => {}
                        (shift, Some((last, count))) if shift == *last => *count += 1,
                        (shift, _) => stretches.push((shift, 1)),
                    }
                }
                stretches
            };
            let stretches: Vec<_> = (0..island.len()).into_par_iter().map(of_run).collect();
            let (mut of_islands, mut of_all) = (BTreeMap::<usize, Votes>::new(), Votes::new());
            for (&island, stretches) in island.iter().zip(stretches) {
                for (shift, count) in stretches {
                    *of_islands.entry(island).or_default().entry(shift).or_default() += count;
                    *of_all.entry(shift).or_default() += count;
                }
            }
            (of_islands, of_all)
        };
        let (of_islands, of_all) = votes_for(&|pixel| self.last[pixel]);
        let usual = majority(&of_all).or_else(|| majority(&votes_for(&|_| 0.0).1)).unwrap_or(0);
        let shifts =
            BTreeMap::from_iter(of_islands.iter().map(|(key, votes)| (key, majority(votes))));

        runs.paint(cycles, |run, cycles| {
            let shift = shifts.get(&island[run]).copied().flatten().unwrap_or(usual);
            cycles.iter_mut().for_each(|cycles| *cycles += shift);
        });
        runs.paint(&mut self.last, |run, last| {
            let first = runs.first_pixel(run);
            for ((last, phase), &cycles) in
                last.iter_mut().zip(&phase[first..]).zip(&cycles[first..])
            {
                *last = phase + cycles as f32;
            }
        });
    }
}

fn majority(votes: &Votes) -> Option<i32> {
    votes.iter().max_by_key(|&(_, count)| count).map(|(&shift, _)| shift)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn islands_keep_their_own_cycles_through_a_blank_frame() {
        const X: f32 = f32::NAN;
        let mut series = Series::new((1, 7));
        let mut follow = |phase: [f32; 7], mut cycles: [i32; 7]| {
            series.follow(&phase, &mut cycles);
            [0, 2, 4, 6].map(|pixel| cycles[pixel])
        };
        assert_eq!(follow([0.4, 0.4, 0.4, X, 0.1, X, X], [3, 3, 3, 0, 5, 0, 0]), [0, 0, 2, 0]);
        follow([X; 7], [0; 7]);
        assert_eq!(
            follow([-0.4, -0.4, -0.4, X, 0.2, X, 0.0], [0, 0, 0, 0, -4, 0, 7]),
            [1, 1, 2, 8]
        );
    }
}
