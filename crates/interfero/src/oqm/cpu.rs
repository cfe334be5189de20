//! The field on the CPU, in `f32`: one pass computes each camera's term, and one resamples and
//! combines them.

use pellicle_runtime::turns::{angle, length, max, min, round, whole};
use pellicle_runtime::{Isa, each, only_if, zeroed};
use rayon::prelude::*;

use super::{Calibration, Exposure, Field, SLACK};
use crate::Shape;

/// A run of pixels is rounded up to whole vectors, and the next run overwrites the excess.
const LANES: usize = 8;
/// The rows and columns that repeat the border: one before it, and two after.
const PADDING: usize = 3;
/// The rows of a task.
const BAND: usize = 16;

pub struct Cpu {
    isa: Isa,
    /// The padded terms of each camera in turn.
    terms: Vec<f32>,
}

impl Cpu {
    pub fn new((rows, columns): Shape, isa: Isa) -> Self {
        Self { isa, terms: zeroed(4 * (rows + PADDING) * (columns + PADDING) + LANES) }
    }

    pub fn field(
        &mut self,
        calibration: &Calibration,
        exposures: &[Exposure; 4],
        field: &mut Field,
    ) {
        let (isa, (rows, columns)) = (self.isa, calibration.shape);
        let (height, stride) = (rows + PADDING, columns + PADDING);
        let lines = self.terms.par_chunks_exact_mut(stride).take(4 * height);
        lines.enumerate().with_min_len(BAND).for_each(|(line, terms)| {
            let (camera, first) =
                (line / height, (line % height).saturating_sub(1).min(rows - 1) * columns);
            let [m, s, r, d] = exposures[camera].images.map(|image| &image[first..]);
            let b = &calibration.balance(camera)[first..];
            each!(isa, &mut terms[1..=columns], [m = m, s = s, r = r, d = d, b = b], {
                let term = b * ((m - s) - (r - d)) / (r - d).sqrt();
                if term.abs() <= f32::MAX { term } else { f32::NAN }
            });
            (terms[0], terms[columns + 1], terms[columns + 2]) =
                (terms[1], terms[columns], terms[columns]);
        });

        let resamplers = [0, 1, 2, 3].map(|camera| {
            Resampler::new(
                &self.terms[camera * height * stride..],
                calibration.shape,
                calibration.maps[camera].to_f32(),
                isa,
            )
        });
        let bands = field
            .turns
            .par_chunks_mut(BAND * columns)
            .zip(field.amplitude.par_chunks_mut(BAND * columns));
        bands.enumerate().for_each(|(band, (turns, amplitude))| {
            let [mut gathered, mut scratch] =
                [(); 2].map(|()| [(); 4].map(|()| vec![0.0; columns + LANES]));
            let mut starts = vec![0; columns];
            let lines = turns.chunks_mut(columns).zip(amplitude.chunks_mut(columns));
            for ((turns, amplitude), row) in lines.zip(band * BAND..) {
                for (resampler, gathered) in resamplers.iter().zip(&mut gathered) {
                    resampler.row(row, gathered, &mut scratch, &mut starts);
                }
                let [a, b, c, d] = &gathered;
                each!(isa, &mut *amplitude, [a = a, b = b, c = c, d = d], {
                    let length = 0.25 * length(a - c, b - d);
                    if length.is_nan() { f32::NAN } else { length }
                });
                each!(isa, turns, [a = a, b = b, c = c, d = d, amplitude = amplitude], {
                    if amplitude > 0.0 { angle(a - c, b - d) } else { f32::NAN }
                });
            }
        });
    }
}

/// Resamples one camera's terms to the common frame. For long runs of a row, adjacent pixels have
/// adjacent taps, which load as vectors.
struct Resampler<'a> {
    terms: &'a [f32],
    shape: Shape,
    map: [[f32; 3]; 2],
    /// The column numbers in the camera's order, which is reversed behind a mirror.
    columns: Vec<f32>,
    isa: Isa,
}

impl<'a> Resampler<'a> {
    fn new(terms: &'a [f32], shape: Shape, map: [[f32; 3]; 2], isa: Isa) -> Self {
        let mut columns = Vec::from_iter((0..shape.1).map(|column| column as f32));
        if map[0][0] < 0.0 {
            columns.reverse();
        }
        Self { terms, shape, map, columns, isa }
    }

    fn row(
        &self,
        row: usize,
        gathered: &mut [f32],
        scratch: &mut [Vec<f32>; 4],
        starts: &mut [i32],
    ) {
        let Self { terms, shape: (rows, columns), isa, .. } = *self;
        let ([x, tx, y, ty], stride) = (scratch, columns + PADDING);
        self.locate(self.map[0], row, columns, [x, tx]);
        self.locate(self.map[1], row, rows, [y, ty]);
        each!(
            isa,
            &mut *starts,
            [x = x, y = y],
            whole(y).wrapping_mul(stride as i32).wrapping_add(whole(x))
        );

        let mut done = 0;
        for stretch in starts.chunk_by(|&a, &b| a + 1 == b) {
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|down| &terms[stretch[0] as usize + down * stride..]);
            each!(
                isa,
                &mut gathered[done..][..stretch.len().next_multiple_of(LANES)],
                [
                    tx = tx[done..],
                    ty = ty[done..],
                    a0 = a,
                    a1 = a[1..],
                    a2 = a[2..],
                    a3 = a[3..],
                    b0 = b,
                    b1 = b[1..],
                    b2 = b[2..],
                    b3 = b[3..],
                    c0 = c,
                    c1 = c[1..],
                    c2 = c[2..],
                    c3 = c[3..],
                    d0 = d,
                    d1 = d[1..],
                    d2 = d[2..],
                    d3 = d[3..],
                ],
                cubic(
                    ty,
                    [
                        cubic(tx, [a0, a1, a2, a3]),
                        cubic(tx, [b0, b1, b2, b3]),
                        cubic(tx, [c0, c1, c2, c3]),
                        cubic(tx, [d0, d1, d2, d3]),
                    ]
                )
            );
            done += stretch.len();
        }
        if self.map[0][0] < 0.0 {
            gathered[..columns].reverse();
        }
    }

    /// Along one axis: the pixel at or below each position, and the fraction past it, which is NaN
    /// outside.
    fn locate(&self, map: [f32; 3], row: usize, length: usize, [below, fraction]: [&mut [f32]; 2]) {
        let (start, last, count) =
            (map[1] * row as f32 + map[2], (length - 1) as f32, self.columns.len());
        each!(self.isa, &mut below[..count], [column = self.columns], {
            let inside = min(max(map[0] * column + start, 0.0), last);
            round(inside) - only_if(round(inside) > inside, 1.0)
        });
        each!(self.isa, &mut fraction[..count], [column = self.columns, below = below], {
            let place = map[0] * column + start;
            let inside = min(max(place, 0.0), last);
            if (place - inside).abs() <= SLACK as f32 { inside - below } else { f32::NAN }
        });
    }
}

/// Cubic interpolation at `t` past the second value. At t = 0, NaN neighbours are ignored.
#[inline(always)]
fn cubic(t: f32, [a, b, c, d]: [f32; 4]) -> f32 {
    let outer = ((1.0 - 0.5 * t) * t - 0.5) * t * a + (0.5 * t - 0.5) * t * t * d;
    let inner = ((1.5 * t - 2.5) * t * t + 1.0) * b + ((2.0 - 1.5 * t) * t + 0.5) * t * c;
    if t == 0.0 { b } else { outer + inner }
}
