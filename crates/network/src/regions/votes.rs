//! What the pairs themselves say of a region: each was unwrapped across its gaps, if only by a guess.

use std::collections::BTreeMap;

use pellicle_runtime::turns::whole;

use super::layout::Layout;

/// For each pair: how many of its labelled nodes have been moved by each number of cycles, in each region and in all.
pub struct Votes(Vec<(BTreeMap<usize, Tally>, Tally)>);

type Tally = BTreeMap<i32, usize>;

/// The commonest cycles, and the sum of the counts.
fn mode(counts: impl Iterator<Item = (i32, usize)> + Clone) -> (i32, usize) {
    let commonest = counts.clone().max_by_key(|&(_, count)| count);
    (commonest.map_or(0, |(cycles, _)| cycles), counts.map(|(_, count)| count).sum())
}

impl Votes {
    /// Each pair gives its labelled nodes, with the turns by which the moved dates lie above what it says there.
    pub fn new<P: Iterator<Item = (usize, f32)>>(
        layout: &Layout,
        pairs: impl Iterator<Item = P>,
    ) -> Self {
        let tally = |nodes: P| {
            let (mut by_region, mut all) = (BTreeMap::<usize, Tally>::new(), Tally::new());
            let moved: Vec<(usize, i32)> = nodes
                .filter_map(|(node, turns)| Some((layout.region(node)?, whole(turns))))
                .collect();
            for run in moved.chunk_by(|a, b| a == b) {
                let (region, cycles) = run[0];
                *by_region.entry(region).or_default().entry(cycles).or_default() += run.len();
                *all.entry(cycles).or_default() += run.len();
            }
            (by_region, all)
        };
        Self(pairs.map(tally).collect())
    }

    /// For each number of cycles that could be added to a region, the share of the votes. A pair votes for those that
    /// restore its own offset from the rest of it, with the smaller of the two areas.
    pub fn shares(&self, region: usize) -> BTreeMap<i32, f64> {
        let mut shares = BTreeMap::new();
        for (by_region, all) in &self.0 {
            let Some(own) = by_region.get(&region) else { continue };
            let (inside, area) = mode(own.iter().map(|(&cycles, &count)| (cycles, count)));
            let (outside, rest) = mode(
                all.iter().map(|(&cycles, count)| (cycles, count - own.get(&cycles).unwrap_or(&0))),
            );
            if rest > 0 {
                *shares.entry(outside - inside).or_insert(0.0) += area.min(rest) as f64;
            }
        }
        let total: f64 = shares.values().sum();
        shares.values_mut().for_each(|share| *share /= total);
        shares
    }

    /// The cycles to add to each of so many regions, by the most votes, from the smallest region to the largest.
    pub fn cycles(mut self, regions: usize) -> Vec<f32> {
        let mut found = vec![0.0; regions];
        for region in (0..regions).rev() {
            let shares = self.shares(region);
            let staying = shares.get(&0).copied().unwrap_or(0.0);
            let best = shares.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((by, _)) = best.filter(|&(_, share)| share > staying) else { continue };
            found[region] = by as f32;
            for (by_region, all) in &mut self.0 {
                let Some(own) = by_region.get_mut(&region) else { continue };
                for (cycles, count) in std::mem::take(own) {
                    *all.entry(cycles).or_default() -= count;
                    *all.entry(cycles + by).or_default() += count;
                    own.insert(cycles + by, count);
                }
            }
        }
        found
    }
}
