//! The steps of `reference.rs`, in `f32`: the local ones a tile at a time, and the multigrid on
//! red and black planes. g is NaN where it is masked, and beyond the image.

mod multigrid;
mod residual;
mod slopes;

pub(super) use residual::{cycles, residual_map};
pub(super) use slopes::{Equations, equations, surface};

use super::COHERENCE;
use crate::turns::{max, min};

/// NaN counts as the least.
#[inline(always)]
fn clamped(coherence: f32) -> f32 {
    min(max(coherence, COHERENCE[0] as f32), COHERENCE[1] as f32)
}
