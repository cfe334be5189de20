//! The sweep in fixed point, as `pellicle_fixed` defines it. All backends give the same bits.

mod cpu;
mod cuda;
mod frame;
mod reference;
mod visits;

pub use cuda::DeviceFrame;
pub use frame::Frame;
use ndarray::Array2;
use pellicle_fixed::{Pixel, Program, Widths};
use pellicle_gpu::Gpu;
use pellicle_runtime::{Isa, Progress};
pub use visits::Visits;

use crate::Error;

/// A hardware core that runs programs.
pub trait Datapath {
    /// Runs `program` on `frame`, with [`Widths::CORE`].
    fn run(
        &self,
        frame: &mut Array2<Pixel>,
        program: &Program,
        progress: Progress,
    ) -> Result<(), Error>;
}

/// The backend that runs the fixed-point sweeps.
#[derive(Clone, Copy)]
pub enum Sweeper<'a> {
    /// The model, a pixel at a time.
    Reference,
    /// rayon's current pool, and vector instructions.
    Cpu,
    /// A GPU, which also runs the steps between the sweeps.
    Cuda(&'a Gpu),
    /// A hardware core.
    Rtl(&'a dyn Datapath),
}

/// A backend in fixed point.
#[derive(Clone, Copy)]
pub struct Fixed<'a> {
    /// The backend that runs the sweeps.
    pub sweeper: Sweeper<'a>,
    /// The word widths. A GPU and a hardware core support only [`Widths::CORE`].
    pub widths: Widths,
    /// For [`Sweeper::Cpu`], and for the host's routines, which all sweepers share.
    pub isa: Isa,
}

/// A coarse level with both sides shorter than this runs on the CPU, since it is mostly border.
const MIN_SIDE_FOR_HARDWARE: usize = 16;

impl Fixed<'_> {
    /// Runs `program` on `frame`.
    pub fn run(
        self,
        frame: &mut Frame,
        program: &Program,
        progress: Progress,
    ) -> Result<(), Error> {
        let mut pixels;
        match self.sweeper {
            Sweeper::Cpu => return Ok(cpu::run(frame, program, self.widths, self.isa, progress)?),
            Sweeper::Reference => {
                pixels = frame.pixels();
                reference::run(&mut pixels, program, self.widths, progress)?;
            }
            Sweeper::Cuda(gpu) => {
                pixels = frame.pixels();
                cuda::run(&mut pixels, program, gpu, progress)?;
            }
            Sweeper::Rtl(core) => {
                pixels = frame.pixels();
                core.run(&mut pixels, program, progress)?;
            }
        }
        *frame = Frame::new(pixels.dim(), |r| pixels[r]);
        Ok(())
    }

    /// The backend for a coarse level of this shape.
    pub(crate) fn for_coarse(self, (rows, columns): (usize, usize)) -> Self {
        match self.sweeper {
            Sweeper::Rtl(_) if rows.max(columns) < MIN_SIDE_FOR_HARDWARE => {
                Self { sweeper: Sweeper::Cpu, ..self }
            }
            _ => self,
        }
    }
}
