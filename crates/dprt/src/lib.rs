//! The discrete periodic Radon transform (DPRT), its inverse, and exact convolution.
//!
//! For a prime N, the DPRT sums an N x N image along N + 1 directions of periodic lines. That takes
//! about N^3 additions, or O(N^2 log N) by FFT. It turns a 2-D circular convolution into N + 1 1-D
//! ones, which is how the hardware convolves.
//!
//! `reference.rs` has the formulas, and `cpu/` and `cuda/` the optimised versions. The files beside
//! them check the input and pass it to a [`Backend`].
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod convolve;
mod cpu;
mod cuda;
mod float;
mod integer;
mod reference;
mod rtl;
mod transform;

use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2};
use pellicle_fixed::{modular_inverse, next_prime};
use pellicle_gpu::Gpu;
use pellicle_runtime::{Isa, Progress};

pub use convolve::{Convolution, Mode, Plane};
pub use cpu::adds_bytes;
pub use float::{forward_float, inverse_float};
pub use integer::{Integer, range_of};
pub use pellicle_runtime::Error;
pub use transform::{Inverse, forward, inverse, side_of_image, side_of_transform};

/// The largest N: the first prime that holds an image of 16384 x 16384.
pub const MAX_N: usize = 16_411;

/// The backend that runs the computation.
#[derive(Clone, Copy)]
pub enum Backend<'a> {
    /// The formula, on one thread.
    Reference,
    /// rayon's current pool, and these vector instructions.
    Cpu(Isa),
    /// A GPU.
    Cuda(&'a Gpu),
    /// A hardware core.
    Rtl(&'a dyn Datapath),
}

/// Samples, and the value range that the core must accept.
pub type Operand<'a> = (ArrayView2<'a, i64>, RangeInclusive<i64>);

/// The transform in hardware. `pixels` is the range of the image, for the width of the core.
pub trait Datapath {
    /// The transform of an image whose side is prime.
    fn forward(
        &self,
        image: ArrayView2<i64>,
        pixels: RangeInclusive<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, Error>;

    /// The image whose exact transform this is.
    fn inverse(
        &self,
        transform: ArrayView2<i64>,
        pixels: RangeInclusive<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, Error>;

    /// The prime side of the core to use, for a convolution that would fit in one block of side
    /// `whole`.
    fn convolution_side(&self, whole: usize) -> Result<usize, Error>;

    /// The circular convolution of two squares of that side, modulo 2^64.
    fn convolve(
        &self,
        image: Operand,
        kernel: Operand,
        progress: Progress,
    ) -> Result<Array2<i64>, Error>;
}
