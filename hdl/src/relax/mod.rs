//! Red-black relaxation, in the arithmetic of `pellicle_fixed`.
//!
//! ```text
//! s_axis -> Skid -> Intake -> Stage -> .. -> Stage -> Outlet -> Queue -> m_axis
//! s_axil -> LiteSlave -> Registers
//! ```
//!
//! Nothing between the intake and the queue stalls, so no enable has to cross the chip: the intake
//! starts a slot only while the queue has room for all that is under way.

mod config;
mod delivery;
mod edge;
mod header;
mod intake;
mod lane;
mod line;
pub mod map;
mod outlet;
mod quotient;
mod reciprocal;
mod registers;
mod relaxer;
mod stage;
mod sweep;
mod top;
mod weigher;
mod window;
mod words;

pub use config::{Config, MAX_HEIGHT, MAX_LANES, MAX_STAGES, MAX_WIDTH, Parameters};
pub use delivery::{Trip, package};
pub use top::Core;

/// The arithmetic cells, for the tests that hold each to its model.
pub mod cells {
    pub use super::edge::Edge;
    pub use super::quotient::Quotient;
    pub use super::reciprocal::ReciprocalTable;
    pub use super::weigher::Weigher;
}
