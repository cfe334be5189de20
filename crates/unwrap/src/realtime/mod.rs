//! A method with a fixed schedule, which needs only windows of a few rows and a grid of one in 16
//! pixels. It is meant for cameras, and so it is defined in fixed point.
//!
//! 1. **Guide.** Where the phase is noisy it is filtered along its local slope. Everywhere else it
//!    is left as it is, so that cliffs stay sharp. The result is the guide phase.
//! 2. **Spans.** The first pixel of each block of 4 x 4 is an anchor. The straight path between two
//!    neighbouring anchors gives the cycles between them, and a cost that rises with its curvature.
//! 3. **Tree.** The anchors are unwrapped along the minimum spanning tree of those costs, so a cell
//!    is entered where its rim is least steep.
//! 4. **Fill.** The rows of the anchors are unwrapped between them, and then the columns between
//!    those rows. Each pixel takes the cycle that is nearest to its guide phase.
//!
//! The time is linear in the pixels. Nothing is filtered unless a residue is near, and without
//! residues every path gives the same cycles, so an unmasked frame that has none is exact.

mod arithmetic;
mod cpu;
mod reference;
#[cfg(test)]
mod tests;
mod tree;

use pellicle_runtime::{Isa, Progress, require_memory};

use crate::residues::Residues;
use crate::{Error, Scene, Solution};

/// The memory that the reference takes at its peak. The CPU path takes less.
const BYTES_PER_PIXEL: usize = 24;

/// Unwraps `scene` with these vector instructions, or on the reference if there are none. The
/// result is the same.
pub fn realtime(scene: &Scene, isa: Option<Isa>, progress: Progress) -> Result<Solution, Error> {
    // A thin image is mostly padding.
    let padded = |side: usize| side + 2 * arithmetic::BLOCK;
    require_memory(BYTES_PER_PIXEL * padded(scene.shape.0) * padded(scene.shape.1))?;
    let (cycles, is_doubtful) = match isa {
        Some(isa) => cpu::unwrap(scene, isa, progress)?,
        None => reference::unwrap(scene, progress)?,
    };
    progress.report(1, 1)?;
    Ok(Solution {
        cycles: scene.image(cycles),
        residues: Residues::of(scene, isa.unwrap_or_else(Isa::best)).count,
        rounds: 0,
        iterations: 0,
        converged: true,
        saturated: 0,
        is_doubtful,
    })
}
