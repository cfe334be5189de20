//! The dates, and the pairs that join them.

use std::collections::HashMap;

use crate::date_sets::DateSets;

/// A graph whose nodes are dates and whose edges are pairs.
#[derive(Clone, Debug)]
pub struct Network {
    /// The time of each date in days, in rising order.
    pub days: Vec<f64>,
    /// The first and the second date of each pair. Its phase is the second's minus the first's.
    pub pairs: Vec<[usize; 2]>,
    /// For each date, the earliest that pairs connect it with.
    pub parts: Vec<usize>,
    /// For each date: each of its pairs, and 1 if it is that pair's second date or else -1.
    pub(crate) incident: Vec<Vec<(usize, i8)>>,
}

impl Network {
    /// No two pairs may have the same dates, and every date must be in a pair.
    pub fn new(days: Vec<f64>, pairs: Vec<[usize; 2]>) -> Self {
        let mut sets = DateSets::new(days.len());
        let mut incident = vec![Vec::new(); days.len()];
        for (pair, &[first, second]) in pairs.iter().enumerate() {
            sets.join(first, second, 0.0);
            incident[first].push((pair, -1));
            incident[second].push((pair, 1));
        }
        let parts = (0..days.len()).map(|date| sets.find(date).0).collect();
        Self { days, pairs, parts, incident }
    }

    /// The days between the dates of a pair.
    pub fn span(&self, pair: usize) -> f64 {
        let [first, second] = self.pairs[pair];
        (self.days[second] - self.days[first]).abs()
    }

    /// Each triangle's pairs, with the signs that make their phases add up to its closure.
    pub fn triangles(&self) -> Vec<[(u32, i8); 3]> {
        let mut later = vec![Vec::new(); self.days.len()];
        let mut between = HashMap::new();
        for (pair, &[first, second]) in self.pairs.iter().enumerate() {
            let forwards = (pair as u32, if first < second { 1 } else { -1 });
            later[first.min(second)].push((first.max(second), forwards));
            between.insert((first.min(second), first.max(second)), forwards);
        }
        let mut triangles = Vec::new();
        for from in &later {
            for &(middle, first) in from {
                for &(last, (long, sign)) in from {
                    let second = between.get(&(middle, last));
                    triangles.extend(second.map(|&second| [first, second, (long, -sign)]));
                }
            }
        }
        triangles
    }

    /// The pairs that lie on no loop, so that no other pair can contradict them.
    pub fn unchecked_pairs(&self) -> Vec<usize> {
        // Each pair outside a spanning tree gets a random tag. The tags that cross a bridge of the tree cancel.
        let (mut sets, mut tags) = (DateSets::new(self.days.len()), vec![0_u64; self.days.len()]);
        let mut in_tree = vec![false; self.pairs.len()];
        for (pair, &[first, second]) in self.pairs.iter().enumerate() {
            in_tree[pair] = sets.join(first, second, 0.0);
            if !in_tree[pair] {
                let mut hasher = std::hash::DefaultHasher::new();
                std::hash::Hash::hash(&pair, &mut hasher);
                let tag = std::hash::Hasher::finish(&hasher);
                tags[first] ^= tag;
                tags[second] ^= tag;
            }
        }
        let mut bridges = Vec::new();
        for mut date in 0..self.days.len() {
            loop {
                let mut branches = self.incident[date].iter().filter(|(pair, _)| in_tree[*pair]);
                let (Some(&(pair, _)), None) = (branches.next(), branches.next()) else { break };
                let parent = self.pairs[pair][0] + self.pairs[pair][1] - date;
                bridges.extend((tags[date] == 0).then_some(pair));
                tags[parent] ^= tags[date];
                in_tree[pair] = false;
                date = parent;
            }
        }
        bridges.sort_unstable();
        bridges
    }
}
