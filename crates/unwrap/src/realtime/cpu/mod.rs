//! The steps of `reference.rs` as vector loops over rows. Rows are padded to whole blocks.

mod blocks;
mod filter;
mod paths;
mod plane;

use pellicle_fixed::realtime::BLOCK;
use pellicle_runtime::{Cancelled, Isa, Progress, each};
use rayon::prelude::*;

use super::samples::{phase_of, quality_of};
use super::tree;
use crate::Scene;
use blocks::Blocks;
use paths::Paths;
use plane::Plane;

/// The input in fixed point.
struct Frame {
    /// Without the padding.
    shape: (usize, usize),
    phase: Plane,
    quality: Plane,
    isa: Isa,
}

/// Gives the cycles of each pixel, and whether the frame is doubtful.
pub fn unwrap(scene: &Scene, isa: Isa, progress: Progress) -> Result<(Vec<i32>, bool), Cancelled> {
    let frame = Frame::of(scene, isa);
    let blocks = Blocks::of(&frame, progress.between(0.05, 0.2))?;
    let guides = filter::guides(&frame, &blocks, progress.between(0.2, 0.5))?;
    drop(blocks);
    let paths = Paths::of(&frame, &guides, progress.between(0.5, 0.6))?;
    let tree = tree::unwrap(&paths.anchors, frame.blocks().1, progress.between(0.6, 0.9))?;
    let cycles = paths.fill(&tree.cycles, scene.phase, progress.between(0.9, 1.0))?;
    Ok((cycles, tree.is_doubtful))
}

impl Frame {
    fn of(scene: &Scene, isa: Isa) -> Self {
        let (rows, columns) = scene.shape;
        let plane = || Plane::zeros(rows.next_multiple_of(BLOCK), columns.next_multiple_of(BLOCK));
        let (mut phase, mut quality) = (plane(), plane());
        let outputs = phase.par_rows_mut().zip(quality.par_rows_mut()).enumerate().take(rows);
        outputs.for_each(|(row, (phase, quality))| {
            let turns = &scene.phase[row * columns..];
            each!(isa, &mut phase[..columns], [turns = turns], phase_of(turns));
            let quality = &mut quality[..columns];
            match scene.coherence {
                Some(all) => {
                    each!(isa, quality, [turns = turns, coherence = all[row * columns..]], {
                        quality_of(turns, coherence)
                    })
                }
                None => each!(isa, quality, [turns = turns], quality_of(turns, 1.0)),
            }
        });
        Self { shape: scene.shape, phase, quality, isa }
    }

    /// The rows and the columns of blocks.
    fn blocks(&self) -> (usize, usize) {
        (self.shape.0.div_ceil(BLOCK), self.shape.1.div_ceil(BLOCK))
    }

    /// The length of a padded row.
    fn width(&self) -> usize {
        self.phase.width()
    }
}
