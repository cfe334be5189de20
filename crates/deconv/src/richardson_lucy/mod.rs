//! The iteration on one volume. With image `g`, PSF `p` and `*` for convolution:
//!
//! ```text
//! f_0 = g        f_(k+1) = f_k . (p^T * (g / (p * f_k))) / w
//! ```
//!
//! The weight `w` is 1 in the textbook. Past an [open](Side::Open) side the object is estimated too,
//! and `w` is the fraction of a voxel's light that the image sees (Bertero and Boccacci 2005).

mod axis;
mod cpu;
mod cuda;
mod problem;
pub(crate) mod range;
mod reference;
mod weights;

pub(crate) use axis::{Axis, axes, depth_margin};
pub use axis::{Boundary, Side};
use std::ops::Range;

use ndarray::{Array3, ArrayView3, Zip};
pub use pellicle_gpu::Backend;
use pellicle_runtime::{Isa, Progress, message};
use problem::Problem;
use serde::{Deserialize, Serialize};

use crate::psf::Psf;
use crate::{Error, Shape};

/// The widest ratio of peak to background for an FFT in `f64`. A wider range is split into
/// brightness layers, which are deconvolved one after another.
const MAX_F64_RANGE: f32 = 1e11;
/// The dynamic range of each brightness layer.
const LAYER: f32 = 1e9;
/// A voxel with a smaller weight is only partly updated, since its update is mostly FFT rounding.
const MIN_WEIGHT: f32 = 1e-3;
/// Extrapolation keeps at least this fraction of a voxel's value, since a zero would stay zero.
const MIN_KEPT: f32 = 0.25;
/// A voxel below this fraction of the image's peak is flushed to 0, to avoid slow subnormals.
const NEGLIGIBLE: f32 = 1e-20;

/// The iteration settings, which all tiles share.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Iterations {
    /// The number of iterations.
    pub count: usize,
    /// Whether to extrapolate along the last step (Biggs and Andrews 1997).
    pub accelerate: bool,
    /// Whether the first estimate is a constant instead of the image.
    pub flat_start: bool,
}

impl Iterations {
    /// The extrapolation factor after iteration `index`. Biggs and Andrews estimate it from the
    /// data; here it is a fixed sequence, so that neighbouring tiles agree.
    fn momentum(self, index: usize) -> f32 {
        let is_last = index + 1 == self.count;
        if self.accelerate && !is_last { (index + 1) as f32 / (index + 4) as f32 } else { 0.0 }
    }

    /// Roughly the number of unaccelerated iterations that has the effect of the first `count`.
    pub(crate) fn unaccelerated(self, count: usize) -> f64 {
        let count = count as f64;
        if self.accelerate { count * (count + 7.0) / 8.0 } else { count }
    }

    /// The volumes that one iteration hands to the next: the estimate, and any before it.
    pub(crate) fn volumes(self) -> usize {
        1 + usize::from(self.accelerate)
    }
}

/// Some of the iterations, and what is taken from those before and left for those after.
pub(crate) struct Round<'a> {
    pub indices: Range<usize>,
    /// The [volumes](Iterations::volumes) of the object, one after another, unless it starts from the image.
    pub start: Option<ArrayView3<'a, f32>>,
    /// The part of the object that is returned, of each volume if `goes_on`.
    pub kept: [Range<usize>; 3],
    pub goes_on: bool,
}

/// Runs one round. The volume must not need brightness layers, of which each has its own estimate.
pub(crate) fn advance(
    image: ArrayView3<f32>,
    (psf, boundary): (&Psf, Boundary),
    (iterations, round): (Iterations, Round),
    backend: Backend,
    progress: Progress,
) -> Result<Array3<f32>, Error> {
    let [planes, rows, columns] = round.kept.each_ref().map(Range::len);
    let shape = (if round.goes_on { iterations.volumes() * planes } else { planes }, rows, columns);
    let round = Round { start: round.start.map(ArrayView3::reborrow), ..round };
    let problem = Problem::new(image.view(), psf, boundary, iterations, Some(round));
    match problem {
        Some(problem) if problem.is_layered() => Err(Error::input(message!(
            "the image's range is over {MAX_F64_RANGE:e}, which tiles that exchange their overlaps cannot hold: give ",
            [exchange = 0]
        ))),
        Some(problem) if problem.round.indices.is_empty() => Ok(problem.unchanged()),
        _ => Ok(solve_layer(problem, shape, backend, progress)?.0),
    }
}

/// The squared error with which the estimate predicts the `held_out` samples, before each iteration. Those are missing
/// in `image`, and all others in `held_out`. It stops once `is_enough` says so of the errors.
pub(crate) fn prediction_errors(
    [image, held_out]: [ArrayView3<f32>; 2],
    (psf, boundary): (&Psf, Boundary),
    iterations: Iterations,
    is_enough: fn(&[f64]) -> bool,
    (isa, progress): (Isa, Progress),
) -> Result<Vec<f64>, Error> {
    let Some(problem) = Problem::new(image.view(), psf, boundary, iterations, None) else {
        return Ok(Vec::new());
    };
    cpu::prediction_errors(&problem, held_out, is_enough, isa, progress)
}

/// Deconvolves `image`, which must not be negative. NaN marks missing samples.
///
/// An image whose dynamic range is too wide for `f32` is processed in `f64` on the CPU, whatever
/// the backend.
pub fn richardson_lucy(
    image: ArrayView3<f32>,
    psf: &Psf,
    boundary: Boundary,
    iterations: Iterations,
    backend: Backend,
    progress: Progress,
) -> Result<Array3<f32>, Error> {
    let solve = |image: ArrayView3<f32>, progress: Progress| {
        solve_layer(
            Problem::new(image, psf, boundary, iterations, None),
            image.dim(),
            backend,
            progress,
        )
    };
    let (mut sharp, mut accurate_above) = solve(image, progress)?;
    let mut remaining = progress;
    // Only the bright part of the result is accurate. Repeat with that part marked as missing.
    while let Some(bright) = accurate_above {
        remaining = remaining.part(1, 2);
        let rest = image.mapv(|sample| if sample > bright { f32::NAN } else { sample });
        let (rest, next) = solve(rest.view(), remaining)?;
        Zip::from(&mut sharp).and(image).and(&rest).for_each(|sharp, &sample, &rest| {
            if sharp.max(sample) <= bright {
                *sharp = rest;
            }
        });
        accurate_above = next;
    }
    Ok(sharp)
}

/// Deconvolves one brightness layer. If the range is too wide even for `f64`, this uses half of
/// `progress`, and also returns the level above which the result is accurate.
fn solve_layer(
    problem: Option<Problem>,
    shape: (usize, usize, usize),
    backend: Backend,
    progress: Progress,
) -> Result<(Array3<f32>, Option<f32>), Error> {
    let Some(problem) = problem else { return Ok((Array3::zeros(shape), None)) };
    let is_layered = problem.is_layered();
    let progress = if is_layered { progress.part(0, 2) } else { progress };
    let sharp = match backend {
        Backend::Reference => reference::solve(&problem, progress)?,
        _ if problem.needs_f64 => cpu::double::solve(&problem, progress)?,
        Backend::Cpu(isa) => cpu::solve(&problem, isa, progress)?,
        Backend::Cuda(gpu) => cuda::solve(&problem, gpu, progress)?,
    };
    Ok((sharp, is_layered.then(|| problem.unscaled(problem.peak) / LAYER)))
}

/// The backend for which [`bytes`] estimates the memory of [`richardson_lucy`].
#[derive(Clone, Copy, Debug)]
pub enum Footprint {
    /// [`Backend::Reference`].
    Reference,
    /// [`Backend::Cpu`] on this many threads. [`Backend::Cuda`] takes less of the host's memory.
    Threads(usize),
}

/// The peak memory of [`richardson_lucy`], including its result.
pub fn bytes(
    shape: Shape,
    psf: &Psf,
    boundary: Boundary,
    iterations: Iterations,
    footprint: Footprint,
) -> f64 {
    let axes = axes(shape, psf, boundary);
    match footprint {
        Footprint::Reference => reference::bytes(&axes),
        Footprint::Threads(threads) => cpu::bytes(&axes, iterations, threads),
    }
}

/// The product in `f64`, since a file header can claim sizes that overflow any integer.
pub(crate) fn product(lengths: impl IntoIterator<Item = usize>) -> f64 {
    lengths.into_iter().map(|length| length as f64).product()
}
