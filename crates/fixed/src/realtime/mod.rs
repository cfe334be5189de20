//! The arithmetic of real-time unwrapping, which its model, its CPU path and its core share.

mod anchors;
mod demodulation;
mod output;
mod pixel;

pub use anchors::*;
pub use demodulation::Demodulation;
pub use output::*;
pub use pixel::*;
