//! Unwrapping on the processor, and in its core.

mod cores;
mod cpu;

pub use cores::{CoreRates, count};

pub use cpu::{SIZES, Times, measure};
