//! Richardson-Lucy with `f64` transforms, for a tile whose dynamic range is too wide for `f32`.
//!
//! It takes about as much memory as the `f32` version: the estimate stays in `f32`, only the
//! object's planes are stored, and the PSF is transformed in depth on demand. As in that version,
//! the upper half of the rows is the real part, the lower half is the imaginary part, and the
//! transform down the rows is negacyclic.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{Array3, ArrayViewMut2, Axis as Along};
use num_complex::Complex64;
use pellicle_fourier::lanes::Pair;
use pellicle_fourier::{Fft, Real};
use pellicle_runtime::Progress;
use rayon::prelude::*;

use super::arena::Arena;
use crate::Error;
use crate::richardson_lucy::axis::Axis;
use crate::richardson_lucy::weights::Weights;
use crate::richardson_lucy::{MIN_KEPT, MIN_WEIGHT, NEGLIGIBLE, Problem, product};

/// The columns that a thread takes at once: two cache lines.
const COLUMNS: usize = 8;

pub fn solve(problem: &Problem, progress: Progress) -> Result<Array3<f32>, Error> {
    let Problem { axes: axes @ [depth, rows, columns], iterations, .. } = problem;
    let [planes, height, width] = axes.each_ref().map(|axis| axis.object.len());
    let mut estimate = problem.start_volume(0);
    let mut previous = if iterations.accelerate { problem.start_volume(1) } else { Vec::new() };
    let blur = Blur::new(problem)?;
    let mut arena = arena_for(planes * blur.plane())?;
    let work = &mut cast_slice_mut(&mut arena)[..planes * blur.plane()];
    let sources: Vec<usize> = (0..columns.extended.end)
        .map(|column| columns.source_of(column) - columns.object.start)
        .collect();

    for (done, index) in problem.round.indices.clone().enumerate() {
        progress.report(done, problem.round.indices.len())?;
        blur.update_rows(work, |plane, row, line| {
            line.fill(0.0);
            if rows.extended.contains(&row) {
                let own =
                    &estimate[(plane * height + rows.source_of(row) - rows.object.start) * width..];
                line.iter_mut().zip(&sources).for_each(|(to, &source)| *to = own[source].into());
            }
        });
        blur.convolve(work, false);
        blur.update_rows(work, |plane, row, line| {
            divide(problem, depth.object.start + plane, row, line);
        });
        blur.convolve(work, true);
        work.par_chunks_mut(blur.plane()).for_each(|plane| blur.fold_ghosts(plane));

        let momentum = iterations.momentum(index);
        let mut lasts = previous.chunks_mut(width);
        for (plane, lines) in estimate.chunks_mut(height * width).enumerate() {
            let weights = Weights::of_plane(axes, problem.psf, depth.object.start + plane);
            let projected = &work[plane * blur.plane()..];
            let lines: Vec<_> = lines.chunks_mut(width).map(|line| (line, lasts.next())).collect();
            lines.into_par_iter().zip(rows.object.clone()).for_each(|((line, mut last), row)| {
                for (at, (f, column)) in line.iter_mut().zip(columns.object.clone()).enumerate() {
                    let weight = weights.at(row, column);
                    let full = weight.max(MIN_WEIGHT.into());
                    let gain = (blur.at(projected, row, column) + (full - weight)) / full;
                    let next = (f64::from(*f) * gain) as f32;
                    *f = if next > NEGLIGIBLE { next } else { 0.0 };
                    if let Some(last) = &mut last {
                        let step = *f - std::mem::replace(&mut last[at], *f);
                        *f = (*f + momentum * step).max(MIN_KEPT * *f);
                    }
                }
            });
        }
    }
    drop((arena, blur));
    Ok(problem.result_of([&estimate, &previous]))
}

fn arena_for(values: usize) -> Result<Arena, Error> {
    Arena::new((values * size_of::<Complex64>()).div_ceil(size_of::<Pair>()))
}

/// Replaces a row of the blurred estimate by the image divided by it.
fn divide(problem: &Problem, plane: usize, row: usize, line: &mut [f64]) {
    let [depth, rows, columns] = &problem.axes;
    if !depth.image.contains(&plane) || !rows.image.contains(&row) {
        return line.fill(0.0);
    }
    let samples = problem.image.index_axis(Along(0), depth.nearest(plane));
    let (scale, floor) = (f64::from(problem.scale), f64::from(problem.floor));
    for (blurred, &g) in line[columns.image.clone()].iter_mut().zip(samples.row(rows.nearest(row)))
    {
        *blurred = if g.is_nan() { 1.0 } else { f64::from(g) * scale / blurred.max(floor) };
    }
    line[..columns.image.start].fill(0.0);
    line[columns.image.end..].fill(0.0);
}

const FORWARD: usize = 0;
const INVERSE: usize = 1;

/// Convolution with the PSF. Each plane of a volume is stored as `half` complex rows.
struct Blur<'a> {
    axes: &'a [Axis; 3],
    half: usize,
    /// Along each axis, in each direction.
    plans: [[Arc<dyn Fft<f64>>; 2]; 3],
    /// The factors that make a cyclic transform down the rows negacyclic.
    twists: Vec<Complex64>,
    /// The 2-D spectra of the PSF's planes, stored column by column.
    spectra: Arena,
}

impl<'a> Blur<'a> {
    fn new(Problem { axes, psf, .. }: &'a Problem) -> Result<Self, Error> {
        let [depth, rows, columns] = axes;
        let half = rows.grid / 2;
        let lengths = [depth.grid, half, columns.grid];
        let twist = |row| {
            let (sine, cosine) = libm::sincos(FRAC_PI_2 * row as f64 / half as f64);
            Complex64::new(cosine, sine)
        };
        let twists = (0..half).map(twist).collect();
        let blur =
            Self { axes, half, plans: lengths.map(f64::plans), twists, spectra: arena_for(1)? };

        let length = depth.taps * blur.plane();
        let mut by_plane = arena_for(length)?;
        let spectra = &mut cast_slice_mut(&mut by_plane)[..length];
        for ((plane, i, j), tap) in psf.taps().indexed_iter() {
            let (row, is_negated) = rows.tap_position(i, rows.grid);
            let column = columns.tap_position(j, columns.grid).0;
            *blur.at_mut(&mut spectra[plane * blur.plane()..], row, column) +=
                if is_negated { -tap } else { *tap } / product(lengths);
        }
        blur.transform_across(spectra, FORWARD);
        let mut by_column = arena_for(length)?;
        let slabs = cast_slice_mut::<_, Complex64>(&mut by_column)[..length]
            .par_chunks_mut(depth.taps * half)
            .enumerate();
        slabs.for_each(|(column, slab)| {
            let own = spectra[column..].iter().step_by(columns.grid);
            slab.iter_mut().zip(own).for_each(|(to, from)| *to = *from);
            blur.plans[1][FORWARD].process(slab);
        });
        Ok(Self { spectra: by_column, ..blur })
    }

    fn plane(&self) -> usize {
        self.half * self.axes[2].grid
    }

    fn at(&self, plane: &[Complex64], row: usize, column: usize) -> f64 {
        let grid = self.axes[2].grid;
        if row < self.half {
            plane[row * grid + column].re
        } else {
            plane[(row - self.half) * grid + column].im
        }
    }

    fn at_mut<'p>(&self, plane: &'p mut [Complex64], row: usize, column: usize) -> &'p mut f64 {
        let pair = &mut plane[row % self.half * self.axes[2].grid + column];
        if row < self.half { &mut pair.re } else { &mut pair.im }
    }

    fn scratch(&self) -> Vec<Complex64> {
        let lengths = self.plans.as_flattened().iter().map(|fft| fft.get_inplace_scratch_len());
        vec![Complex64::ZERO; lengths.max().unwrap_or(0)]
    }

    /// Calls `change(plane, row, line)` on each real row of the grid.
    fn update_rows(
        &self,
        volume: &mut [Complex64],
        change: impl Fn(usize, usize, &mut [f64]) + Sync,
    ) {
        let grid = self.axes[2].grid;
        let buffer = || vec![0.0; 2 * grid];
        volume.par_chunks_mut(grid).enumerate().for_each_init(buffer, |buffer, (at, pairs)| {
            let (upper, lower) = buffer.split_at_mut(grid);
            for ((re, im), pair) in upper.iter_mut().zip(lower.iter_mut()).zip(pairs.iter()) {
                *re = pair.re;
                *im = pair.im;
            }
            change(at / self.half, at % self.half, upper);
            change(at / self.half, at % self.half + self.half, lower);
            for ((re, im), pair) in upper.iter().zip(lower.iter()).zip(pairs) {
                *pair = Complex64::new(*re, *im);
            }
        });
    }

    /// Adds each ghost cell of a periodic image to the position that it copies.
    fn fold_ghosts(&self, plane: &mut [Complex64]) {
        let [_, rows, columns] = self.axes;
        for (ghost, source) in rows.ghosts() {
            for column in columns.extended.clone() {
                *self.at_mut(plane, source, column) += self.at(plane, ghost, column);
            }
        }
        for (ghost, source) in columns.ghosts() {
            for row in rows.object.clone() {
                *self.at_mut(plane, row, source) += self.at(plane, row, ghost);
            }
        }
    }

    fn transform_across(&self, volume: &mut [Complex64], direction: usize) {
        let lines = volume.par_chunks_mut(self.axes[2].grid).enumerate();
        lines.for_each_init(
            || self.scratch(),
            |scratch, (at, line)| {
                self.plans[2][direction].process_with_scratch(line, scratch);
                let twist = self.twists[at % self.half];
                let twist = if direction == FORWARD { twist } else { twist.conj() };
                line.iter_mut().for_each(|value| *value *= twist);
            },
        );
    }

    /// Calls `change(column, slab, scratch)` on a copy of each column, which lies plane by plane.
    fn for_each_column(
        &self,
        volume: &mut [Complex64],
        change: impl Fn(usize, &mut [Complex64], &mut [Complex64]) + Sync,
    ) {
        let grid = self.axes[2].grid;
        let lines = volume.len() / grid;
        let mut volume = ArrayViewMut2::from_shape((lines, grid), volume).expect("whole rows");
        let chunks: Vec<_> = volume.axis_chunks_iter_mut(Along(1), COLUMNS).collect();
        let buffers = || (vec![Complex64::ZERO; COLUMNS * lines], self.scratch());
        chunks.into_par_iter().enumerate().for_each_init(buffers, |buffers, (index, mut chunk)| {
            let (slabs, scratch) = (&mut buffers.0[..chunk.len()], &mut buffers.1);
            for (line, values) in chunk.outer_iter().enumerate() {
                slabs[line..]
                    .iter_mut()
                    .step_by(lines)
                    .zip(values)
                    .for_each(|(to, from)| *to = *from);
            }
            for (column, slab) in slabs.chunks_mut(lines).enumerate() {
                change(index * COLUMNS + column, slab, scratch);
            }
            for (line, values) in chunk.outer_iter_mut().enumerate() {
                slabs[line..].iter().step_by(lines).zip(values).for_each(|(from, to)| *to = *from);
            }
        });
    }

    /// Blurs the object's planes into the image's planes, or applies the transpose of that
    /// operator.
    fn convolve(&self, volume: &mut [Complex64], is_transposed: bool) {
        let depth = &self.axes[0];
        let (spectra, length) = (cast_slice::<_, Complex64>(&self.spectra), depth.taps * self.half);
        let factor = |psf_spectrum: Complex64| {
            if is_transposed { psf_spectrum.conj() } else { psf_spectrum }
        };
        self.transform_across(volume, FORWARD);
        self.for_each_column(volume, |column, slab, scratch| {
            self.plans[1][FORWARD].process_with_scratch(slab, scratch);
            let psf_spectrum = &spectra[column * length..][..length];
            if depth.grid == 1 {
                slab.iter_mut()
                    .zip(psf_spectrum)
                    .for_each(|(value, &psf_spectrum)| *value *= factor(psf_spectrum));
            } else {
                self.convolve_in_depth(slab, psf_spectrum, is_transposed, scratch);
            }
            self.plans[1][INVERSE].process_with_scratch(slab, scratch);
        });
        self.transform_across(volume, INVERSE);
    }

    fn convolve_in_depth(
        &self,
        slab: &mut [Complex64],
        psf_spectrum: &[Complex64],
        is_transposed: bool,
        scratch: &mut [Complex64],
    ) {
        let depth = &self.axes[0];
        let offset = |plane: usize| (plane - depth.object.start) * self.half;
        // Each place in depth, with where its plane starts in the slab.
        let seen: Vec<_> =
            depth.image.clone().map(|position| (position, offset(position))).collect();
        let extended: Vec<_> = depth
            .extended
            .clone()
            .map(|position| (position, offset(depth.source_of(position))))
            .collect();
        let (from, to) = if is_transposed { (&seen, &extended) } else { (&extended, &seen) };
        let taps: Vec<_> =
            (0..depth.taps).map(|tap| depth.tap_position(tap, depth.grid).0).collect();

        let mut both = vec![Complex64::ZERO; 2 * depth.grid];
        for row in 0..self.half {
            both.fill(Complex64::ZERO);
            from.iter().for_each(|&(position, plane)| both[position] = slab[plane + row]);
            for (tap, position) in taps.iter().enumerate() {
                both[depth.grid + position] += psf_spectrum[tap * self.half + row];
            }
            self.plans[0][FORWARD].process_with_scratch(&mut both, scratch);
            let (line, factors) = both.split_at_mut(depth.grid);
            for (value, factor) in line.iter_mut().zip(factors) {
                *value *= if is_transposed { factor.conj() } else { *factor };
            }
            self.plans[0][INVERSE].process_with_scratch(line, scratch);
            slab[row..].iter_mut().step_by(self.half).for_each(|value| *value = Complex64::ZERO);
            to.iter().for_each(|&(position, plane)| slab[plane + row] += line[position]);
        }
    }
}
