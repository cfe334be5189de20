//! One row of the secondary on the reference's grid: first down the columns, then along the row.

use num_complex::Complex32;
use pellicle_runtime::Isa;

use crate::insar::sinc::{BEFORE, TAPS, weights};
use crate::insar::{Block, Registration};

/// Places are rounded to this many to a pixel.
const FRACTIONS: i64 = 256;
/// The columns that share their weights down the image.
const STRIP: usize = 16;
/// The zeros on either side of the row between the two passes.
const MARGIN: usize = TAPS;

/// The weights for each fraction, each twice, for the two parts of a sample.
pub struct Tables(Vec<[f32; 2 * TAPS]>);

impl Tables {
    pub fn new() -> Self {
        let of_fraction = |step: i64| {
            let weights = weights(step as f64 / FRACTIONS as f64);
            std::array::from_fn(|part| weights[part / 2] as f32)
        };
        Self((0..FRACTIONS).map(of_fraction).collect())
    }

    /// The first tap, the weights, and the nearest pixel.
    #[inline(always)]
    fn taps(&self, place: f64) -> (isize, &[f32; 2 * TAPS], isize) {
        let steps = whole(place * FRACTIONS as f64);
        let first = steps.div_euclid(FRACTIONS) as isize - BEFORE as isize;
        let nearest = (steps + FRACTIONS / 2).div_euclid(FRACTIONS) as isize;
        (first, &self.0[steps.rem_euclid(FRACTIONS) as usize], nearest)
    }
}

/// To the nearest, for a value below 2^51, with no call to a library.
#[inline(always)]
fn whole(value: f64) -> i64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

pub struct Resampler<'a> {
    /// With its carrier taken out.
    image: &'a Block<Complex32>,
    registration: &'a Registration,
    tables: &'a Tables,
    isa: Isa,
    line: Vec<Complex32>,
}

impl<'a> Resampler<'a> {
    pub fn new(
        image: &'a Block<Complex32>,
        registration: &'a Registration,
        tables: &'a Tables,
        isa: Isa,
    ) -> Self {
        Self {
            image,
            registration,
            tables,
            isa,
            line: vec![Complex32::ZERO; image.columns + 2 * MARGIN],
        }
    }

    /// Fills `samples`, still without their carrier, and adds the turns of that to `turns`.
    pub fn row(&mut self, row: usize, samples: &mut [Complex32], turns: &mut [f64]) {
        let Self { image, registration: Registration { warp, carrier, .. }, tables, isa, .. } =
            *self;
        let polynomials = warp.along(row as f64);
        let last = (samples.len() - 1) as f64;
        let place = move |axis: usize, column: f64| {
            let [a, b, c] = polynomials[axis];
            a + column * (b + column * c)
        };
        isa.fill(
            &mut self.line[MARGIN..][..image.columns],
            #[inline(always)]
            |line| {
                for (strip, line) in line.chunks_mut(STRIP).enumerate() {
                    // The reference's column that lies here, by two steps of Newton's with a slope of 1.
                    let x = (strip * STRIP) as f64 + (line.len() - 1) as f64 / 2.0;
                    let column = (0..2).fold(x, |j, _| (j + x - place(1, j)).clamp(0.0, last));
                    let (first, weights, _) = tables.taps(place(0, column));
                    down(image, first, weights, strip * STRIP, bytemuck::cast_slice_mut(line));
                }
            },
        );
        let line: &[f32] = bytemuck::cast_slice(&self.line);
        isa.fill(
            samples,
            #[inline(always)]
            move |samples| {
                for ((sample, turns), column) in samples.iter_mut().zip(turns).zip(0..i32::MAX) {
                    let [y, x] = [place(0, column.into()), place(1, column.into())];
                    let ((_, _, row), (first, weights, column)) = (tables.taps(y), tables.taps(x));
                    *sample = Complex32::ZERO;
                    if image.at(row, column) != Complex32::ZERO {
                        *sample = along(&line[2 * (first + MARGIN as isize) as usize..], weights);
                        *turns += carrier.at(y, x);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn down(
    image: &Block<Complex32>,
    first: isize,
    weights: &[f32; 2 * TAPS],
    left: usize,
    to: &mut [f32],
) {
    let mut sums = [0.0; 2 * STRIP];
    for tap in 0..TAPS {
        let Some(row) = image.row(first + tap as isize) else { continue };
        let (parts, weight): (&[f32], _) = (bytemuck::cast_slice(&row[left..]), weights[2 * tap]);
        let mut padded = [0.0; 2 * STRIP];
        let parts = parts.first_chunk::<{ 2 * STRIP }>().unwrap_or_else(|| {
            padded[..parts.len()].copy_from_slice(parts);
            &padded
        });
        for part in 0..2 * STRIP {
            sums[part] += weight * parts[part];
        }
    }
    to.copy_from_slice(&sums[..to.len()]);
}

#[inline(always)]
fn along(line: &[f32], weights: &[f32; 2 * TAPS]) -> Complex32 {
    let (line, mut sums) = (&line[..2 * TAPS], [0.0; 8]);
    for (parts, weights) in line.as_chunks::<8>().0.iter().zip(weights.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += parts[lane] * weights[lane];
        }
    }
    let part = |k: usize| (sums[k] + sums[k + 4]) + (sums[k + 2] + sums[k + 6]);
    Complex32::new(part(0), part(1))
}
