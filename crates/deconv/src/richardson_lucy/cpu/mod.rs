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
use ndarray::Array3;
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

/// The shapes of the buffers, in [`Pair`]s: the work area, the image, the previous estimate if it
/// is needed, the weights, and the three buffers of the slabs.
fn shapes(
    axes @ [depth, _, columns]: &[Axis; 3],
    iterations: Iterations,
    threads: usize,
) -> [[usize; 3]; 7] {
    let (Layout { length, strips, .. }, planes) = (Layout::of(axes), depth.object.len());
    let last = if iterations.accelerate { planes } else { 0 };
    let [work, image, previous] =
        [planes, depth.image.len(), last].map(|planes| [planes, strips, length]);
    let [spectrum, taps, scratch] = slabs::shapes(axes, threads);
    [
        work,
        image,
        previous,
        [planes, distinct_strips(columns).0.len(), length],
        spectrum,
        taps,
        scratch,
    ]
}

pub fn bytes(axes: &[Axis; 3], iterations: Iterations, threads: usize) -> f64 {
    // The estimate is as large as the work area.
    let pairs = shapes(axes, iterations, threads).map(product);
    // An image with gaps is copied. The result reuses memory that has been freed by then.
    let filled = 4.0 * product(axes.iter().map(|axis| axis.image.len()));
    size_of::<Pair>() as f64 * (pairs[0] + pairs.iter().sum::<f64>()) + filled
}

pub fn solve(problem: &Problem, isa: Isa, progress: Progress) -> Result<Array3<f32>, Error> {
    let layout = Layout::of(&problem.axes);
    let mut estimate = Arena::new(problem.axes[0].object.len() * layout.plane())?;
    iterate(problem, &mut estimate, isa, progress)?;
    Ok(layout.export(&estimate, problem))
}

fn iterate(
    problem: &Problem,
    estimate: &mut [Pair],
    isa: Isa,
    progress: Progress,
) -> Result<(), Error> {
    let Problem { axes: axes @ [depth, rows, columns], iterations, .. } = problem;
    let layout @ Layout { half, length, strips } = Layout::of(axes);
    let counts =
        shapes(axes, *iterations, rayon::current_num_threads()).map(|shape| shape.iter().product());
    let mut arena = Arena::new(counts.iter().sum())?;
    let mut rest = &mut arena[..];
    let [work, image, previous, weights, of_slabs @ ..] =
        counts.map(|count| rest.split_off_mut(..count).expect("the arena has them all"));

    let down = StripOps { fft: LaneFft::negacyclic(isa, half), isa, layout, rows };
    let (firsts, kinds) = distinct_strips(columns);
    let import_start = || {
        let fill = |plane, row, line: &mut [f32]| problem.start_row(plane, row, line);
        layout.import(estimate, depth.object.clone(), rows.object.clone(), fill);
        previous
            .par_chunks_mut(length)
            .zip(estimate.par_chunks(length))
            .for_each(|(to, from)| to.copy_from_slice(from));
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
    for index in 0..iterations.count {
        progress.report(2 * index, 2 * iterations.count)?;
        slabs.convolve::<false>(work);
        let seen = work[first_seen..].par_chunks_mut(length).zip(image.par_chunks(length));
        seen.for_each(|(strip, image)| down.divide(strip, image, floor));

        progress.report(2 * index + 1, 2 * iterations.count)?;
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

    fn divide(&self, strip: &mut [Pair], image: &[Pair], floor: f32) {
        let strip = &mut strip[..self.layout.half];
        self.fft.inverse(strip);
        update!(self.isa, blurred = floats_mut(strip), [g = floats(image)], {
            if g.is_nan() { 1.0 } else { g / max(blurred, floor) }
        });
        self.fft.forward(strip);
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
