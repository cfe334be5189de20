//! Phase unwrapping in three dimensions, by growing a region along its most reliable edges.
//!
//! In a volume, residues form loops and a cut is a surface, so the minimum-cost flow of a plane does not carry over.
//!
//! 1. **Guide.** Where the phase is noisy, each voxel is averaged with its neighbours, after the local slope has been
//!    removed. Elsewhere the guide is the phase itself.
//! 2. **Costs.** An edge is costly where the guide is steep or curved, or the magnitude is low.
//! 3. **Growth.** The guide is unwrapped along the minimum spanning tree of those costs. Past a costly edge a voxel
//!    continues the slopes of its neighbours, which follows a field that steepens beyond half a cycle a voxel.
//! 4. **Cycles.** Each voxel takes the cycle that is nearest to its unwrapped guide.
//!
//! The first two steps have a `reference` and a `cpu`. The time is linear in the voxels. Phase is in turns.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod cpu;
mod echoes;
mod grow;
mod lattice;
mod mask;
mod reference;
#[cfg(test)]
mod tests;

pub use echoes::{Echo, field_map, unwrap_echoes};
use lattice::Lattice;
pub use mask::automatic_mask;
use pellicle_runtime::turns::{min, whole};
use pellicle_runtime::{Cancelled, Isa, Progress};

/// The largest volume, which keeps indices within 32 bits.
pub const MAX_VOXELS: usize = 1 << 30;

/// The side of the window in which slopes and noise are measured.
const WINDOW: usize = 5;
/// The guide is filtered where the mean cosine of the mixed second differences is below this. That is a noise of 0.7
/// radians.
const MAX_NOISY_AGREEMENT: f32 = 0.35;
/// The cost of an edge for each turn of its difference, of the curvature at its two voxels, and for their weakness.
/// Every edge within the volume costs 1.5 more, and costs are rounded.
const SLOPE_COST: f32 = 25.0;
const CURVATURE_COST: f32 = 25.0;
const WEAKNESS_COST: f32 = 10.0;
const MAX_COST: f32 = 63.0;
/// The curvature that is assumed along an axis on which a neighbour is missing.
const UNKNOWN_CURVATURE: f32 = 0.1;
/// The cost of an edge to a masked voxel.
const NO_EDGE: u8 = u8::MAX;

/// Wrapped phase in three dimensions, in row-major order.
#[derive(Clone, Copy, Debug)]
pub struct Volume<'a> {
    /// Planes, rows and columns, of at most [`MAX_VOXELS`] together.
    pub shape: [usize; 3],
    /// In turns; NaN where it is masked.
    pub phase: &'a [f32],
    /// On any scale, and not negative.
    pub magnitude: Option<&'a [f32]>,
    /// For each axis, whether its two ends are neighbours.
    pub wrap_around: [bool; 3],
}

/// What computes the guide and the costs.
#[derive(Clone, Copy, Debug)]
pub enum Backend {
    /// The formulas, in `f64`.
    Reference,
    /// rayon's current pool and these vector instructions, in `f32`. Neither changes the result.
    Cpu(Isa),
}

/// An unwrapped volume.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The whole cycles to add to each voxel, and 0 where it is masked. Each island's mean phase is within half a cycle
    /// of 0.
    pub cycles: Vec<i32>,
    /// Loops of four valid voxels around which the wrapped differences do not add up to zero.
    pub residues: usize,
}

/// A volume on its lattice.
struct Padded {
    lattice: Lattice,
    /// NaN where it is masked.
    phase: Vec<f32>,
    /// From 0 to 1, and 0 where it is masked.
    weight: Vec<f32>,
}

/// The result of the first two steps.
struct Guide {
    turns: Vec<f32>,
    /// For each axis, the cost of the edge from a voxel to the next.
    costs: [Vec<u8>; 3],
}

/// The most memory that unwrapping a volume takes, beside its inputs.
pub fn bytes(shape: [usize; 3]) -> usize {
    44 * Lattice::whole(shape).len()
}

/// Unwraps `volume`.
pub fn unwrap(
    volume: &Volume,
    backend: Backend,
    progress: Progress,
) -> Result<Solution, Cancelled> {
    let Some(padded) = Padded::of(volume) else {
        return Ok(Solution { cycles: vec![0; volume.phase.len()], residues: 0 });
    };
    let residues = padded.residues(backend);
    // With no residues, every path gives the same result, and nothing may change it.
    let guide = match backend {
        Backend::Reference => reference::guide(&padded, residues > 0),
        Backend::Cpu(isa) => cpu::guide(&padded, residues > 0, isa, progress.between(0.0, 0.5))?,
    };
    let unwrapped =
        grow::grow(&padded, guide, volume.wrap_around, residues > 0, progress.between(0.5, 1.0))?;
    let cycles = padded.lattice.unpad(|voxel, place| {
        let difference = unwrapped[place].turns - volume.phase[voxel];
        if difference.is_nan() { 0 } else { whole(difference) }
    });
    Ok(Solution { cycles, residues })
}

impl Padded {
    /// `None` if everything is masked.
    fn of(volume: &Volume) -> Option<Self> {
        let lattice = Lattice::around(volume)?;
        let phase = lattice.pad(volume.phase, f32::NAN);
        let mut weight =
            volume.magnitude.map_or_else(|| vec![1.0; phase.len()], |all| lattice.pad(all, 0.0));
        // Most tissue is then near 1, and a few bright voxels have no more say than it.
        let valid = weight
            .iter()
            .zip(&phase)
            .step_by((phase.len() >> 14) | 1)
            .filter(|at| !at.1.is_nan() && *at.0 > 0.0);
        let mut sample = Vec::from_iter(valid.map(|at| *at.0));
        let rank = sample.len() * 9 / 10;
        let full = if sample.is_empty() {
            1.0
        } else {
            *sample.select_nth_unstable_by(rank, f32::total_cmp).1
        };
        for (weight, phase) in weight.iter_mut().zip(&phase) {
            *weight = if phase.is_nan() { 0.0 } else { min(*weight / full, 1.0) };
        }
        Some(Self { lattice, phase, weight })
    }

    fn residues(&self, backend: Backend) -> usize {
        match backend {
            Backend::Reference => reference::residues(self),
            Backend::Cpu(isa) => cpu::residues(self, isa),
        }
    }
}
