//! Separable sinc resampling of one row of the secondary: first in azimuth, then in range.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex32;
use pellicle_runtime::{Isa, each, update};

use super::ROUNDER;
use crate::insar::sinc::{LONG, SHORT, before, weights};
use crate::insar::{Block, Registration};

/// Positions are quantised to this many steps per pixel.
const FRACTIONS: usize = 128;
/// The columns that share their weights down the image.
const STRIP: usize = 16;
/// The columns over which the carrier's phase is taken to be linear.
const SPAN: usize = 128;
/// The zeros on either side of the row between the two passes.
const MARGIN: usize = LONG;

/// The weights for each fractional position, duplicated for the real and imaginary parts.
pub struct Table {
    taps: usize,
    weights: Vec<f32>,
}

impl Table {
    pub fn new(taps: usize) -> Self {
        let all = (0..FRACTIONS).flat_map(|step| weights(taps, step as f64 / FRACTIONS as f64));
        Self { taps, weights: all.flat_map(|weight| [weight as f32; 2]).collect() }
    }
}

/// A position in quantisation steps from the start of the margin, clamped to the margin.
#[inline(always)]
fn steps(place: f64, length: usize) -> u32 {
    let clamped = if place > -2.0 { place } else { -2.0 };
    let clamped = if clamped < length as f64 + 1.0 { clamped } else { length as f64 + 1.0 };
    ((clamped + MARGIN as f64) * FRACTIONS as f64 + ROUNDER).to_bits() as u32
}

/// The pixel at or below these steps, the fraction past it, and the nearest pixel.
#[inline(always)]
fn split(steps: u32) -> [usize; 3] {
    let steps = steps as usize;
    [steps / FRACTIONS, steps % FRACTIONS, (steps + FRACTIONS / 2) / FRACTIONS]
}

pub struct Resampler<'a> {
    /// The secondary, demodulated.
    image: &'a Block<Complex32>,
    registration: &'a Registration,
    tables: &'a [Table; 2],
    isa: Isa,
    /// The result of the first pass, and the nearest input row. Both have margins.
    line: Vec<Complex32>,
    nearest: Vec<Complex32>,
    /// The reference's column numbers, and their positions along `line`.
    columns: Vec<f64>,
    places: Vec<u32>,
}

impl<'a> Resampler<'a> {
    /// For rows of this many `columns`.
    pub fn new(
        image: &'a Block<Complex32>,
        registration: &'a Registration,
        tables: &'a [Table; 2],
        columns: usize,
        isa: Isa,
    ) -> Self {
        let [line, nearest] = [(); 2].map(|()| vec![Complex32::ZERO; image.columns + 2 * MARGIN]);
        let (places, columns) = (vec![0; columns], (0..columns as i32).map(f64::from).collect());
        Self { image, registration, tables, isa, line, nearest, columns, places }
    }

    /// Fills `samples`, which are still demodulated, and adds the carrier's phase to `turns`.
    pub fn row(&mut self, row: usize, samples: &mut [Complex32], turns: &mut [f64]) {
        let Self { image, registration: Registration { warp, carrier, .. }, tables, isa, .. } =
            *self;
        let (polynomials, last) = (warp.along(row as f64), (samples.len() - 1) as f64);
        let place = move |axis: usize, column: f64| {
            let [a, b, c] = polynomials[axis];
            a + column * (b + column * c)
        };
        let nearest = &mut self.nearest[MARGIN..][..image.columns];
        isa.fill(
            &mut self.line[MARGIN..][..image.columns],
            #[inline(always)]
            |line| {
                for (strip, (line, nearest)) in
                    line.chunks_mut(STRIP).zip(nearest.chunks_mut(STRIP)).enumerate()
                {
                    // Invert the warp to find the reference's column: two Newton steps with a slope
                    // of 1.
                    let x = (strip * STRIP) as f64 + (line.len() - 1) as f64 / 2.0;
                    let column = (0..2).fold(x, |j, _| (j + x - place(1, j)).clamp(0.0, last));
                    down(image, &tables[0], place(0, column), strip * STRIP, [line, nearest]);
                }
            },
        );

        each!(
            isa,
            &mut self.places,
            [column = self.columns],
            steps(place(1, column), image.columns)
        );
        match tables[1].taps {
            SHORT => self.along::<{ 2 * SHORT }>(samples),
            _ => self.along::<{ 2 * LONG }>(samples),
        }
        for (turns, columns) in turns.chunks_mut(SPAN).zip(self.columns.chunks(SPAN)) {
            let first = columns[0];
            let [start, end] = [first, first + SPAN as f64]
                .map(|column| carrier.at(place(0, column), place(1, column)));
            let slope = (end - start) / SPAN as f64;
            update!(
                isa,
                turns = turns,
                [column = columns],
                turns + start + slope * (column - first)
            );
        }
    }

    fn along<const PARTS: usize>(&self, samples: &mut [Complex32]) {
        let (line, nearest): (&[f32], _) = (cast_slice(&self.line), &self.nearest[..]);
        let table = &self.tables[1].weights.as_chunks::<PARTS>().0[..FRACTIONS];
        each!(self.isa, samples, [steps = self.places], {
            let [below, fraction, closest] = split(steps);
            let parts = &line[2 * (below - before(PARTS / 2) as usize)..][..PARTS];
            let mut sums = [0.0; 8];
            for (parts, weights) in
                parts.as_chunks::<8>().0.iter().zip(table[fraction].as_chunks::<8>().0)
            {
                for lane in 0..8 {
                    sums[lane] += parts[lane] * weights[lane];
                }
            }
            // Stops the compiler from splitting the loop above into real and imaginary parts.
            let sums = std::hint::black_box(sums);
            let part = |k: usize| (sums[k] + sums[k + 4]) + (sums[k + 2] + sums[k + 6]);
            if nearest[closest] == Complex32::ZERO {
                Complex32::ZERO
            } else {
                Complex32::new(part(0), part(1))
            }
        });
    }
}

/// Interpolates one strip of the row at `y`, and copies that strip of the nearest row.
#[inline(always)]
fn down(
    image: &Block<Complex32>,
    table: &Table,
    y: f64,
    left: usize,
    [line, nearest]: [&mut [Complex32]; 2],
) {
    let rows = image.samples.len() / image.columns;
    let [below, fraction, closest] = split(steps(y - image.first as f64, rows));
    let [below, closest] = [below, closest].map(|row| row as isize - MARGIN as isize);
    let from = |row: usize| &image.samples[row * image.columns + left..];
    match (0..rows as isize).contains(&closest) {
        true => nearest.copy_from_slice(&from(closest as usize)[..nearest.len()]),
        false => nearest.fill(Complex32::ZERO),
    }
    let first = below - before(table.taps);
    let weights = &table.weights[2 * table.taps * fraction..];
    let mut sums = [0.0; 2 * STRIP];
    for row in first.max(0)..(first + table.taps as isize).min(rows as isize) {
        let (parts, weight): (&[f32], _) =
            (cast_slice(from(row as usize)), weights[2 * (row - first) as usize]);
        // Only the block's last strip can be short; the others may run on into the next row.
        let padded;
        let parts = match parts.first_chunk::<{ 2 * STRIP }>() {
            Some(parts) => parts,
            None => {
                padded = std::array::from_fn(|part| parts.get(part).copied().unwrap_or_default());
                &padded
            }
        };
        for part in 0..2 * STRIP {
            sums[part] += weight * parts[part];
        }
    }
    let line: &mut [f32] = cast_slice_mut(line);
    line.copy_from_slice(&sums[..line.len()]);
}
