//! Richardson-Lucy in `f32` on the CPU, in four passes over memory per iteration.
//!
//! A convolution transforms down the rows, in [`strips`], then across and in depth, in [`slabs`],
//! and back the same way. The division and the update are each fused between a strip's inverse
//! transform and its next forward transform.

mod arena;
pub mod double;
mod slabs;
mod strips;

use arena::Arena;
use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{Array3, ArrayView3, s};
use pellicle_fourier::lanes::{LANES, LaneFft, Pair};
use pellicle_runtime::turns::max;
use pellicle_runtime::{Isa, Progress, only_if, update};
use rayon::prelude::*;
use slabs::Slabs;
use strips::Layout;

use super::axis::Axis;
use super::weights::Weights;
use super::{Iterations, MIN_KEPT, MIN_WEIGHT, NEGLIGIBLE, Problem, product};
use crate::Error;

/// The shapes of the buffers, in [`Pair`]s: the work area, the image, the weights, and the three buffers of the slabs.
fn shapes(axes @ [depth, _, columns]: &[Axis; 3], threads: usize) -> [[usize; 3]; 6] {
    let (Layout { length, strips, .. }, planes) = (Layout::of(axes), depth.object.len());
    let [work, image] = [planes, depth.image.len()].map(|planes| [planes, strips, length]);
    let [spectrum, taps, scratch] = slabs::shapes(axes, threads);
    [work, image, [planes, distinct_strips(columns).0.len(), length], spectrum, taps, scratch]
}

pub fn bytes(axes: &[Axis; 3], iterations: Iterations, threads: usize) -> f64 {
    // Each volume of the estimate is as large as the work area.
    let pairs = shapes(axes, threads).map(product);
    // An image with gaps is copied. The result reuses memory that has been freed by then.
    let filled = 4.0 * product(axes.iter().map(|axis| axis.image.len()));
    size_of::<Pair>() as f64 * (iterations.volumes() as f64 * pairs[0] + pairs.iter().sum::<f64>())
        + filled
}

pub fn solve(problem: &Problem, isa: Isa, progress: Progress) -> Result<Array3<f32>, Error> {
    let mut volumes = volumes(problem)?;
    iterate(problem, &mut volumes, None, isa, progress)?;
    Ok(Layout::of(&problem.axes).export(&volumes, problem))
}

fn volumes(problem: &Problem) -> Result<Arena, Error> {
    let planes = problem.iterations.volumes() * problem.axes[0].object.len();
    Arena::new(planes * Layout::of(&problem.axes).plane())
}

/// Samples that the iteration does not see, and how well it predicts them.
struct HeldOut<'a> {
    /// Laid out as the image. Each is 1 more than its scaled value, and all others are 0.
    samples: &'a [Pair],
    errors: Vec<f64>,
    is_enough: fn(&[f64]) -> bool,
}

pub fn prediction_errors(
    problem: &Problem,
    held_out: ArrayView3<f32>,
    is_enough: fn(&[f64]) -> bool,
    isa: Isa,
    progress: Progress,
) -> Result<Vec<f64>, Error> {
    let ([depth, rows, columns], layout) = (&problem.axes, Layout::of(&problem.axes));
    let mut samples = Arena::new(depth.image.len() * layout.plane())?;
    layout.import(&mut samples, depth.image.clone(), rows.image.clone(), |plane, row, line| {
        let own = held_out.slice(s![depth.nearest(plane), rows.nearest(row), ..]);
        for (to, sample) in line[columns.seen()].iter_mut().zip(own) {
            *to = only_if(!sample.is_nan(), 1.0 + sample * problem.scale);
        }
    });
    let mut held_out = HeldOut { samples: &samples, errors: Vec::new(), is_enough };
    iterate(problem, &mut volumes(problem)?, Some(&mut held_out), isa, progress)?;
    Ok(held_out.errors)
}

fn iterate(
    problem: &Problem,
    volumes: &mut [Pair],
    mut held_out: Option<&mut HeldOut>,
    isa: Isa,
    progress: Progress,
) -> Result<(), Error> {
    let Problem { axes: axes @ [depth, rows, columns], iterations, .. } = problem;
    let layout @ Layout { half, length, strips } = Layout::of(axes);
    let counts = shapes(axes, rayon::current_num_threads()).map(|shape| shape.iter().product());
    let mut arena = Arena::new(counts.iter().sum())?;
    let mut rest = &mut arena[..];
    let (estimate, previous) = volumes.split_at_mut(counts[0]);
    let [work, image, weights, of_slabs @ ..] =
        counts.map(|count| rest.split_off_mut(..count).expect("the arena has them all"));

    let down = StripOps { fft: LaneFft::negacyclic(isa, half), isa, layout, rows };
    let (firsts, kinds) = distinct_strips(columns);
    let import_start = || {
        for (volume, pairs) in [&mut *estimate, &mut *previous].into_iter().enumerate() {
            let fill = |plane, row, line: &mut [f32]| problem.start_row(volume, plane, row, line);
            layout.import(pairs, depth.object.clone(), rows.object.clone(), fill);
        }
        work.par_chunks_mut(length)
            .zip(estimate.par_chunks(length))
            .for_each(|(strip, f)| down.spread(f, strip));
    };
    let prepare = || {
        let fill = |plane, row, line: &mut [f32]| problem.image_row(plane, row, line);
        layout.import(image, depth.image.clone(), rows.image.clone(), fill);
        compute_weights(problem, layout, &firsts, weights);
        Slabs::new(problem, &down.fft, isa, of_slabs)
    };
    let ((), slabs) = rayon::join(import_start, prepare);

    let floor = problem.floor;
    let first_seen = (depth.image.start - depth.object.start) * layout.plane();
    let weights_of =
        |at: usize| &weights[(at / strips * firsts.len() + kinds[at % strips]) * length..];
    let count = problem.round.indices.len();
    for (done, index) in problem.round.indices.clone().enumerate() {
        progress.report(2 * done, 2 * count)?;
        slabs.convolve::<false>(work);
        let seen = work[first_seen..].par_chunks_mut(length).zip(image.par_chunks(length));
        if let Some(HeldOut { samples, errors, is_enough }) = held_out.as_deref_mut() {
            let of_strips = seen
                .zip(samples.par_chunks(length))
                .map(|((strip, image), samples)| down.divide(strip, image, floor, samples));
            errors.push(of_strips.collect::<Vec<_>>().into_iter().sum());
            if is_enough(errors) {
                break;
            }
        } else {
            seen.for_each(|(strip, image)| _ = down.divide(strip, image, floor, &[]));
        }

        progress.report(2 * done + 1, 2 * count)?;
        slabs.convolve::<true>(work);
        let all = work.par_chunks_mut(length).zip(estimate.par_chunks_mut(length)).enumerate();
        if iterations.accelerate {
            all.zip(previous.par_chunks_mut(length)).for_each(|((at, (strip, f)), previous)| {
                down.update(strip, f, weights_of(at));
                extrapolate(isa, f, previous, strip, iterations.momentum(index));
                down.spread(f, strip);
            });
        } else {
            all.for_each(|(at, (strip, f))| {
                down.update(strip, f, weights_of(at));
                down.spread(f, strip);
            });
        }
    }
    Ok(())
}

/// The operations on one strip. Between them, the strip is kept transformed down its rows.
struct StripOps<'a> {
    fft: LaneFft,
    isa: Isa,
    layout: Layout,
    rows: &'a Axis,
}

impl StripOps<'_> {
    fn spread(&self, estimate: &[Pair], strip: &mut [Pair]) {
        strip.copy_from_slice(estimate);
        for (ghost, source) in self.rows.ghosts() {
            *self.layout.row_mut(strip, ghost) = *self.layout.row(strip, source);
        }
        self.fft.forward(&mut strip[..self.layout.half]);
    }

    /// Also gives the squared error at the samples that are [held out](HeldOut).
    fn divide(&self, strip: &mut [Pair], image: &[Pair], floor: f32, held_out: &[Pair]) -> f64 {
        let strip = &mut strip[..self.layout.half];
        self.fft.inverse(strip);
        let errors = floats(held_out).iter().zip(floats(strip)).map(|(&sample, blurred)| {
            f64::from(only_if(sample > 0.0, sample - 1.0 - blurred)).powi(2)
        });
        let error = errors.sum();
        update!(self.isa, blurred = floats_mut(strip), [g = floats(image)], {
            if g.is_nan() { 1.0 } else { g / max(blurred, floor) }
        });
        self.fft.forward(strip);
        error
    }

    fn update(&self, strip: &mut [Pair], estimate: &mut [Pair], weights: &[Pair]) {
        let layout = self.layout;
        self.fft.inverse(&mut strip[..layout.half]);
        for (ghost, source) in self.rows.ghosts() {
            let ghost = *layout.row(strip, ghost);
            layout
                .row_mut(strip, source)
                .iter_mut()
                .zip(ghost)
                .for_each(|(sum, term)| *sum += term);
        }
        let estimate = floats_mut(&mut estimate[..layout.half]);
        update!(self.isa, f = estimate, [projected = floats(strip), weight = floats(weights)], {
            let full = max(weight, MIN_WEIGHT);
            let next = f * (projected + (full - weight)) / full;
            only_if(next > NEGLIGIBLE, next)
        });
    }
}

fn extrapolate(isa: Isa, f: &mut [Pair], previous: &mut [Pair], spare: &mut [Pair], momentum: f32) {
    spare.copy_from_slice(f);
    let along = move |next: f32, last: f32| max(next + momentum * (next - last), MIN_KEPT * next);
    update!(isa, next = floats_mut(f), [last = floats(previous)], along(next, last));
    previous.copy_from_slice(spare);
}

fn floats(pairs: &[Pair]) -> &[f32] {
    cast_slice(pairs)
}

fn floats_mut(pairs: &mut [Pair]) -> &mut [f32] {
    cast_slice_mut(pairs)
}

/// Strips away from the borders have the same weights. Returns the first column of each distinct
/// strip, and for every strip the index of the distinct one that it equals.
fn distinct_strips(columns: &Axis) -> (Vec<usize>, Vec<usize>) {
    let ends = |first| [first, first + LANES - 1].map(|column| columns.visible_taps(column));
    let mut firsts = Vec::new();
    let kinds = columns.object.clone().step_by(LANES).map(|first| {
        if firsts.last().is_none_or(|&last| ends(last) != ends(first)) {
            firsts.push(first);
        }
        firsts.len() - 1
    });
    let kinds = kinds.collect();
    (firsts, kinds)
}

/// Computes the weights of the strips that start at `firsts`, for each plane.
fn compute_weights(problem: &Problem, layout: Layout, firsts: &[usize], all: &mut [Pair]) {
    let axes @ [depth, rows, _] = &problem.axes;
    let planes = all.par_chunks_mut(firsts.len() * layout.length).zip(depth.object.clone());
    planes.for_each(|(strips, plane)| {
        let weights = Weights::of_plane(axes, problem.psf, plane);
        for (strip, first) in strips.chunks_mut(layout.length).zip(firsts) {
            for row in rows.object.clone() {
                *layout.row_mut(strip, row) =
                    std::array::from_fn(|lane| weights.at(row, first + lane) as f32);
            }
        }
    });
}
