//! Red-black relaxation, in the arithmetic of `pellicle_fixed`.
//!
//! ```text
//! s_axis -> SkidBuffer -> InputFramer -> Stage -> .. -> Stage -> OutputFramer -> Fifo -> m_axis
//! s_axil -> LiteSlave -> Registers
//! ```
//!
//! Nothing between the input framer and the FIFO stalls, so no clock enable has to cross the chip.
//! The input framer starts a slot only while the FIFO has room for every beat in flight.

mod config;
mod edge;
mod header;
mod input_framer;
mod lane;
mod line_buffer;
pub mod map;
mod output_framer;
mod package;
mod pixel_update;
mod quotient;
mod reciprocal;
mod registers;
mod stage;
mod sweep;
mod top;
mod weight_update;
mod window;
mod words;

pub use config::{Config, MAX_HEIGHT, MAX_LANES, MAX_STAGES, MAX_WIDTH, Parameters};
pub use package::{Pass, package};
pub use top::Core;

/// The arithmetic cells, for the tests that compare each with its model.
pub mod cells {
    pub use super::edge::Edge;
    pub use super::quotient::Quotient;
    pub use super::reciprocal::ReciprocalTable;
    pub use super::weight_update::WeightUpdate;
}
