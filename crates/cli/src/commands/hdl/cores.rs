//! What a core must do, as `generate` and `explore` both take it.

use clap::Args;
use pellicle::hdl::{ConvCore, DprtCore};

#[derive(Args)]
pub struct Image {
    /// The image's side: a prime from 3 to 1031
    #[arg(long, default_value_t = 31)]
    n: usize,
    /// The width of a pixel, 1 to 32
    #[arg(long, value_name = "B", default_value_t = 8)]
    bits: usize,
    /// Pixels are two's complement
    #[arg(long)]
    signed: bool,
}

#[derive(Args)]
pub struct Kernel {
    /// The width of a weight of the kernel, 1 to 32
    #[arg(long, value_name = "B", default_value_t = 8)]
    kernel_bits: usize,
    /// Weights are never negative; otherwise they are two's complement
    #[arg(long)]
    kernel_unsigned: bool,
    /// The width of a result, 1 to 64, past which it wraps [default: one that none can pass]
    #[arg(long, value_name = "B")]
    sum_bits: Option<usize>,
}

impl Image {
    pub fn transform(&self, of_side: fn(usize) -> DprtCore) -> DprtCore {
        let mut core = of_side(self.n);
        (core.bits, core.signed) = (self.bits, self.signed);
        core
    }

    pub fn convolution(&self, kernel: &Kernel) -> ConvCore {
        let mut core = ConvCore::new(self.n);
        (core.bits, core.signed) = (self.bits, self.signed);
        (core.kernel_bits, core.kernel_signed) = (kernel.kernel_bits, !kernel.kernel_unsigned);
        core.sum_bits = kernel.sum_bits;
        core
    }
}
