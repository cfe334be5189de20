//! The steps of `reference.rs`, in `f32`: the local ones a tile at a time, and the multigrid on
//! red and black planes. g is NaN where it is masked, and beyond the image.

mod multigrid;
mod residual;
mod slopes;

pub(super) use residual::{cycles, residual_map};
pub(super) use slopes::{Equations, equations, surface};

use crate::scene::clamped;
