//! The patches of a core: its labelled pixels that are connected within one block.

use super::{Kind, Pixel};
use crate::regions::{Connectivity, Runs, UnionFind};

pub struct Patches {
    /// Each lies within one block.
    pub runs: Runs,
    /// The patch of each run. They are numbered from 0, in the order of their first runs.
    pub of_run: Vec<u32>,
    block: usize,
}

impl Patches {
    pub fn of(pixels: &[Pixel], columns: usize, block: usize) -> Self {
        let runs = Runs::of(pixels, columns, |pixel| pixel.is(Kind::Labelled)).split(block as u32);
        let mut sets = UnionFind::new(runs.all.len());
        runs.for_each_contact(Connectivity::Four, |above, below, _| {
            if !(runs.all[below].row as usize).is_multiple_of(block) {
                sets.join(above, below, 0);
            }
        });
        let (mut of_run, mut count) = (Vec::with_capacity(runs.all.len()), 0);
        for run in 0..runs.all.len() {
            let first = sets.find(run).0;
            of_run.push(if first == run { count as u32 } else { of_run[first] });
            count += usize::from(first == run);
        }
        Self { runs, of_run, block }
    }

    /// The patch of a labelled pixel.
    pub fn at(&self, [row, column]: [usize; 2]) -> u32 {
        self.of_run[self.runs.at(row, column)]
    }

    /// Calls `visit(a, b, pixels)` wherever two patches touch, along so many pixels.
    pub fn for_each_contact(&self, mut visit: impl FnMut(u32, u32, usize)) {
        let Self { runs, of_run, block, .. } = self;
        runs.for_each_contact(Connectivity::Four, |above, below, first| {
            if (runs.all[below].row as usize).is_multiple_of(*block) {
                let end = runs.all[above].columns().end.min(runs.all[below].columns().end);
                visit(of_run[above], of_run[below], end - first);
            }
        });
        for (pair, patches) in runs.all.windows(2).zip(of_run.windows(2)) {
            if pair[0].row == pair[1].row && pair[0].columns().end == pair[1].columns().start {
                visit(patches[0], patches[1], 1);
            }
        }
    }
}
