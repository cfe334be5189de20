//! The complex field of an optical quadrature microscope (Mistry et al., 2009).
//!
//! Four cameras record one field with phase shifts of 90 degrees. With the dark image subtracted
//! from the mixed, signal and reference images M, S and R,
//!
//! ```text
//! E = 1/4 sum_n i^n b_n (M_n - S_n - R_n) / sqrt(R_n)
//! ```
//!
//! where b balances the cameras' gains. Each term is computed on its camera's own pixels, where
//! fixed patterns cancel exactly, and is then resampled to the common frame by cubic interpolation.
//! A frame costs two passes over the pixels.

mod affine;
mod balance;
mod checks;
mod cpu;
mod cuda;
mod reference;
mod target;

pub use affine::Affine;
pub use checks::InputProblem;
pub use pellicle_gpu::Backend;
use pellicle_runtime::zeroed;
pub use target::{Match, match_target};

use crate::{Error, Shape};

/// The tolerance beyond a camera's outermost pixels, so that rounding does not mask the border.
const SLACK: f64 = 1e-3;

/// One camera's images for one frame, in row-major order.
#[derive(Clone, Copy)]
pub struct Exposure<'a> {
    /// Mixed, signal, reference and dark.
    pub images: [&'a [f32]; 4],
    /// Which of them may differ from the last frame's.
    pub are_new: [bool; 4],
}

/// The field E in row-major order; NaN where a camera has no reference light or no coverage.
pub struct Field {
    /// Its phase in turns; also NaN where the amplitude is 0.
    pub turns: Vec<f32>,
    /// Its magnitude.
    pub amplitude: Vec<f32>,
}

impl Field {
    /// Allocates a field of this shape.
    pub fn new((rows, columns): Shape) -> Self {
        Self { turns: zeroed(rows * columns), amplitude: zeroed(rows * columns) }
    }
}

/// The calibration, which is constant from frame to frame.
struct Calibration {
    shape: Shape,
    /// From the common frame to each camera's.
    maps: [Affine; 4],
    /// b, on the pixels of each camera in turn.
    balances: Vec<f32>,
}

impl Calibration {
    fn balance(&self, camera: usize) -> &[f32] {
        let pixels = self.shape.0 * self.shape.1;
        &self.balances[camera * pixels..][..pixels]
    }
}

/// The four cameras, with their calibration and reusable buffers.
pub struct Microscope<'a> {
    calibration: Calibration,
    worker: Worker<'a>,
}

enum Worker<'a> {
    Reference,
    Cpu(cpu::Cpu),
    Cuda(Box<cuda::Cuda<'a>>),
}

impl<'a> Microscope<'a> {
    /// `maps` lead from the common frame to each camera's. The gains are taken from `first`.
    pub fn new(
        shape: Shape,
        maps: [Affine; 4],
        first: &[Exposure; 4],
        backend: Backend<'a>,
    ) -> Result<Self, Error> {
        let calibration =
            Calibration { shape, maps, balances: balance::balances(shape, &maps, first) };
        let worker = match backend {
            Backend::Reference => Worker::Reference,
            Backend::Cpu(isa) => Worker::Cpu(cpu::Cpu::new(shape, isa)),
            Backend::Cuda(gpu) => Worker::Cuda(Box::new(cuda::Cuda::new(&calibration, gpu)?)),
        };
        Ok(Self { calibration, worker })
    }

    /// Checks one frame's images for signs that they are mislabelled.
    pub fn find_problem(&self, exposures: &[Exposure; 4]) -> Option<InputProblem> {
        checks::find_problem(&self.calibration, exposures)
    }

    /// Fills `field` from one frame.
    pub fn field(&mut self, exposures: &[Exposure; 4], field: &mut Field) -> Result<(), Error> {
        match &mut self.worker {
            Worker::Reference => reference::field(&self.calibration, exposures, field),
            Worker::Cpu(cpu) => cpu.field(&self.calibration, exposures, field),
            Worker::Cuda(cuda) => cuda.field(exposures, field)?,
        }
        Ok(())
    }
}
