//! Connected components within SNAPHU's limits, and in its order.

use std::io::{self, Write};

pub struct LabelRules {
    /// A component with less than this share of the pixels gets no label.
    pub min_share: f64,
    pub max_count: u64,
    pub in_bytes: bool,
}

impl LabelRules {
    /// Keeps the largest of `labels`, which come from 1 in order of size, and numbers them in the order of their first
    /// pixels. Gives their count.
    pub fn apply(&self, labels: &mut [u32]) -> u32 {
        let runs = || labels.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len()));
        let max_count =
            self.max_count.min(if self.in_bytes { u8::MAX.into() } else { u32::MAX.into() });
        let mut sizes = vec![0; labels.iter().max().map_or(0, |&highest| highest as usize) + 1];
        runs().for_each(|(label, len)| sizes[label] += len);

        let min_size = (self.min_share * labels.len() as f64) as usize;
        let (mut renumbered, mut count) = (vec![0; sizes.len()], 0);
        for (label, _) in runs() {
            let is_kept = (1..=max_count).contains(&(label as u64)) && sizes[label] >= min_size;
            if is_kept && renumbered[label] == 0 {
                count += 1;
                renumbered[label] = count;
            }
        }
        labels.iter_mut().for_each(|label| *label = renumbered[*label as usize]);
        count
    }

    pub fn write(&self, output: &mut dyn Write, labels: &[u32]) -> io::Result<()> {
        if self.in_bytes {
            output.write_all(&labels.iter().map(|&label| label as u8).collect::<Vec<_>>())
        } else {
            output.write_all(bytemuck::cast_slice(labels))
        }
    }
}
