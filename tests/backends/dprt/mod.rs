//! The discrete periodic Radon transform, convolution by means of it, and their cores.

mod all_backends;
mod conv_core;
mod convolve;
mod cores;
mod cycle_counts;
mod framing;
mod inexact_input;
mod planted_faults;
pub mod scenario;
mod system;
mod transform;
