//! FFT and DCT plans of any length. This is the only crate that uses `rustfft`.
//!
//! A plan is made once and shared between threads; each thread has its own scratch space.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod dct;
pub mod lanes;
mod plane;

use std::sync::Arc;

pub use dct::Dct;
use num_traits::{Float, NumAssign};
pub use plane::{Fft2, smooth_length};
pub use rustfft::Fft;
use rustfft::{FftNum, FftPlanner};

/// `f32` or `f64`.
pub trait Real: FftNum + Float + NumAssign + Default {
    /// The complex DFT of this length, and its inverse times the length.
    fn plans(length: usize) -> [Arc<dyn Fft<Self>>; 2];

    /// The nearest to `value`.
    fn of(value: f64) -> Self;
}

// Not generic, so that the planner is compiled here alone.
macro_rules! reals {
    ($($type:ty),*) => {$(
        impl Real for $type {
            fn plans(length: usize) -> [Arc<dyn Fft<Self>>; 2] {
                let mut planner = FftPlanner::new();
                [planner.plan_fft_forward(length), planner.plan_fft_inverse(length)]
            }

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}
reals!(f32, f64);
