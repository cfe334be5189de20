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

mod core_model;
mod cpu;
mod reference;
mod samples;
#[cfg(test)]
mod tests;
mod tree;

pub use core_model::{CoreModel, CorePixel};
use ndarray::{Array2, Zip};
use pellicle_fixed::realtime::{
    BLOCK, DOUBTFUL_FRAME, cycle_limit, guide_phase, step, unwrapped_of,
};
use pellicle_runtime::{Isa, Progress, message, require_memory};
use samples::{cycles_of, phase_of, quality_of};

use crate::residues::Residues;
use crate::{Error, Scene, Solution};

/// The memory that the reference takes at its peak. The CPU path takes less.
const BYTES_PER_PIXEL: usize = 28;

/// An unwrapping core for phases of 16 bits with a quality, and for frames of the scene's size.
pub trait RealtimeCore {
    /// Gives the output pixels for one frame.
    ///
    /// # Errors
    /// The core misbehaved, or `progress` asked to stop.
    fn run(&self, pixels: &Array2<CorePixel>, progress: Progress) -> Result<Array2<u32>, Error>;
}

/// What runs the method. The result is the same on each.
#[derive(Clone, Copy)]
pub enum RealtimeBackend<'a> {
    /// The model that defines it.
    Reference,
    /// rayon's current pool and these vector instructions.
    Cpu(Isa),
    /// A simulated core.
    Rtl(&'a dyn RealtimeCore),
}

/// Unwraps `scene`.
pub fn realtime(
    scene: &Scene,
    backend: RealtimeBackend,
    progress: Progress,
) -> Result<Solution, Error> {
    // A thin image is mostly padding.
    let padded = |side: usize| side + 2 * BLOCK;
    require_memory(BYTES_PER_PIXEL * padded(scene.shape.0) * padded(scene.shape.1))?;
    let ((cycles, is_doubtful), isa) = match backend {
        RealtimeBackend::Reference => (on_the_reference(scene, progress)?, Isa::best()),
        RealtimeBackend::Cpu(isa) => (cpu::unwrap(scene, isa, progress)?, isa),
        RealtimeBackend::Rtl(core) => (on_a_core(scene, core, progress)?, Isa::best()),
    };
    progress.report(1, 1)?;
    Ok(Solution {
        cycles: scene.image(cycles),
        residues: Residues::of(scene, isa).count,
        rounds: 0,
        iterations: 0,
        converged: true,
        saturated: 0,
        is_doubtful,
    })
}

/// The phase and the quality of each pixel.
fn in_fixed_point(scene: &Scene) -> (Array2<i16>, Array2<i16>) {
    let quality = scene.phase.iter().enumerate().map(|(at, &turns)| {
        quality_of(turns, scene.coherence.map_or(1.0, |coherence| coherence[at]))
    });
    (
        scene.image(scene.phase.iter().copied().map(phase_of).collect()),
        scene.image(quality.collect()),
    )
}

/// Converts the cycles to add to each `phase` into those to add to the scene's samples.
fn of_samples(scene: &Scene, phase: &Array2<i16>, cycles: &Array2<i32>) -> Vec<i32> {
    let pixels = scene.phase.iter().zip(phase).zip(cycles);
    pixels.map(|((&turns, &phase), &cycles)| cycles_of(turns, phase, cycles)).collect()
}

fn on_the_reference(scene: &Scene, progress: Progress) -> Result<(Vec<i32>, bool), Error> {
    let (phase, quality) = in_fixed_point(scene);
    let mut frame = reference::unwrap(&phase, &quality, progress)?;
    Zip::from(&mut frame.cycles).and(&phase).and(&frame.guides).for_each(
        |cycles, &phase, &guide| {
            *cycles += i32::from(step(guide_phase(phase, guide), phase));
        },
    );
    Ok((of_samples(scene, &phase, &frame.cycles), frame.is_doubtful))
}

fn on_a_core(
    scene: &Scene,
    core: &dyn RealtimeCore,
    progress: Progress,
) -> Result<(Vec<i32>, bool), Error> {
    let (phase, quality) = in_fixed_point(scene);
    let pixels = Zip::from(&phase)
        .and(&quality)
        .map_collect(|&phase, &quality| (phase.cast_unsigned().into(), quality as u8));
    let output = core.run(&pixels, progress)?;

    let limit = cycle_limit(16);
    let may_have_saturated = |(&pixel, &quality): (&u32, &i16)| {
        quality > 0 && [-limit, limit - 1].contains(&(unwrapped_of(pixel) >> 16))
    };
    if output.iter().zip(&quality).any(may_have_saturated) {
        return Err(Error::input(message!(
            "the phase reaches {limit} cycles from its mean, which is all that the output of a \
             core of 16 bits holds: crop the image, or use ",
            [backend = "cpu"],
            ", which gives the same bits"
        )));
    }
    let cycles = Zip::from(&output)
        .and(&phase)
        .map_collect(|&pixel, &phase| (unwrapped_of(pixel) - i32::from(phase)) >> 16);
    Ok((of_samples(scene, &phase, &cycles), output[(0, 0)] & DOUBTFUL_FRAME != 0))
}
