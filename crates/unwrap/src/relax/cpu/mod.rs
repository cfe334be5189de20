//! The optimised CPU versions of the steps in `reference.rs`, in `f32`. The local steps run tile by
//! tile, and the multigrid on separate red and black planes. g is NaN where it is masked, and
//! outside the image.

mod cells;
mod multigrid;
mod residual;
mod slopes;

pub(super) use residual::{cycles, residual_map};
pub(super) use slopes::{Equations, equations, surface};

use crate::scene::clamped;
