//! The steps between the two passes, which work on the grid of anchors.

mod anchor_store;
mod mean;
mod prim;
mod queue;
mod solver;
mod survey;
mod tracker;

pub(super) use solver::{Pace, Solver};
