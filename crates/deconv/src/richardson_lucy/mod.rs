//! The iteration on one volume. With image `g`, PSF `p` and `*` for convolution:
//!
//! ```text
//! f_0 = g        f_(k+1) = f_k . (p^T * (g / (p * f_k))) / w
//! ```
//!
//! The weight `w` is 1 in the textbook. Past an [open](Side::Open) side the object is estimated too,
//! and `w` is the share of a voxel's light that the image sees (Bertero and Boccacci 2005).

mod axis;
mod cpu;
mod cuda;
mod problem;
pub(crate) mod range;
mod reference;
mod weights;

pub use axis::Side;
use ndarray::{Array3, ArrayView3, Zip};
pub use pellicle_gpu::Backend;
use pellicle_runtime::Progress;
use problem::Problem;
use serde::{Deserialize, Serialize};

use crate::psf::Psf;
use crate::{Error, Shape};

/// The widest range from peak to background for an FFT in `f64`. A wider one is done in layers.
const MAX_F64_RANGE: f32 = 1e11;
/// The range of each layer.
const LAYER: f32 = 1e9;
/// A voxel that the image sees less of is updated only in part, since an FFT gives it only noise.
const MIN_WEIGHT: f32 = 1e-3;
/// Extrapolation leaves at least this share of a voxel, since a zero would stay one for ever.
const MIN_KEPT: f32 = 0.25;
/// Of the image's peak. A voxel that falls below it becomes 0, before it is a slow subnormal.
const NEGLIGIBLE: f32 = 1e-20;

/// What is the same in every tile.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Iterations {
    /// How many.
    pub count: usize,
    /// Whether each starts further along the last step (Biggs and Andrews 1997).
    pub accelerate: bool,
    /// Whether the first starts from an even grey, and not from the image.
    pub flat_start: bool,
}

impl Iterations {
    /// The share of iteration `index`'s step that is added again. It is fixed, where Biggs and
    /// Andrews take it from the data, so that tiles agree.
    fn momentum(self, index: usize) -> f32 {
        let is_last = index + 1 == self.count;
        if self.accelerate && !is_last { (index + 1) as f32 / (index + 4) as f32 } else { 0.0 }
    }

    /// About how many plain ones do as much.
    pub(crate) fn as_plain(self) -> f64 {
        let count = self.count as f64;
        if self.accelerate { count * (count + 7.0) / 8.0 } else { count }
    }
}

/// What lies beyond the first and the last plane, row and column.
pub type Sides = [[Side; 2]; 3];

/// Deconvolves `image`, which has no negative value, and NaN where it has none.
///
/// An image whose range is too wide for `f32` is done in `f64` on the CPU, whatever the backend.
pub fn richardson_lucy(
    image: ArrayView3<f32>,
    psf: &Psf,
    sides: Sides,
    iterations: Iterations,
    backend: Backend,
    progress: Progress,
) -> Result<Array3<f32>, Error> {
    let solve = |image: ArrayView3<f32>, progress: Progress| {
        solve_layer(Problem::new(image, psf, sides, iterations), image.dim(), backend, progress)
    };
    let (mut sharp, mut right_above) = solve(image, progress)?;
    let mut remaining = progress;
    // Only the bright part of that may be right. The rest is done again, with that part unmeasured.
    while let Some(bright) = right_above {
        remaining = remaining.part(1, 2);
        let rest = image.mapv(|sample| if sample > bright { f32::NAN } else { sample });
        let (rest, next) = solve(rest.view(), remaining)?;
        Zip::from(&mut sharp).and(image).and(&rest).for_each(|sharp, &sample, &rest| {
            if sharp.max(sample) <= bright {
                *sharp = rest;
            }
        });
        right_above = next;
    }
    Ok(sharp)
}

/// If the range is too wide even for `f64`, this takes half of `progress`, and also gives the level
/// above which its result is right.
fn solve_layer(
    problem: Option<Problem>,
    shape: (usize, usize, usize),
    backend: Backend,
    progress: Progress,
) -> Result<(Array3<f32>, Option<f32>), Error> {
    let Some(problem) = problem else { return Ok((Array3::zeros(shape), None)) };
    let is_layered = problem.wide_range.is_some_and(|range| range > MAX_F64_RANGE);
    let progress = if is_layered { progress.part(0, 2) } else { progress };
    let sharp = match backend {
        Backend::Reference => reference::solve(&problem, progress)?,
        _ if problem.needs_f64 => cpu::double::solve(&problem, progress)?,
        Backend::Cpu(isa) => cpu::solve(&problem, isa, progress)?,
        Backend::Cuda(gpu) => cuda::solve(&problem, gpu, progress)?,
    };
    Ok((sharp, is_layered.then(|| problem.unscaled(problem.peak) / LAYER)))
}

/// What decides how much memory [`richardson_lucy`] takes, beside the shapes.
#[derive(Clone, Copy, Debug)]
pub enum Footprint {
    /// [`Backend::Reference`].
    Reference,
    /// [`Backend::Cpu`] on this many threads. [`Backend::Cuda`] takes less of the host's memory.
    Threads(usize),
}

/// The most that [`richardson_lucy`] allocates, with its result.
pub fn bytes(
    shape: Shape,
    psf: &Psf,
    sides: Sides,
    iterations: Iterations,
    footprint: Footprint,
) -> f64 {
    let axes = axis::axes(shape, psf, sides);
    match footprint {
        Footprint::Reference => reference::bytes(&axes),
        Footprint::Threads(threads) => cpu::bytes(&axes, iterations, threads),
    }
}

/// In `f64`, since a header can promise sizes whose product no integer holds.
pub(crate) fn product(lengths: impl IntoIterator<Item = usize>) -> f64 {
    lengths.into_iter().map(|length| length as f64).product()
}
