//! Minimum Lp norm on the CPU, in `f32`, fused so that one iteration is four passes over the image.

mod poisson;
mod weights;

use pellicle_fourier::Dct;
use pellicle_runtime::{Isa, Progress, each, only_if, sum_of_pairs, update, zeroed};
use poisson::Columns;
use rayon::prelude::*;
use weights::EdgeWeights;

use super::{Outcome, Solver, TOLERANCE, Weighting};
use crate::residues::Residues;
use crate::{Error, Scene};

/// The approximate number of pixels per task.
const TASK: usize = 1 << 14;

pub struct Cpu {
    shape: (usize, usize),
    isa: Isa,
    dct: Dct<f32>,
    columns: Columns,
    /// The pixels per task, which are an even number of rows.
    task: usize,
    f: Vec<f32>,
    earlier: Vec<f32>,
    /// The weights of each pixel's edges upwards and to the left; 0 where there is no edge, and
    /// past the end.
    down: Vec<f32>,
    across: Vec<f32>,
    r: Vec<f32>,
    /// The search direction, with a row of zeros before and after.
    p: Vec<f32>,
    /// In turn the DCT of r, that of z, z, and A p.
    work: Vec<f32>,
    /// The length of the last step, if it has not yet been applied to f and r.
    alpha: f32,
    /// r . z at the round's first step, and at its last so far.
    products: Option<[f64; 2]>,
}

impl Cpu {
    pub fn new(shape: (usize, usize), isa: Isa) -> Self {
        let (pixels, columns) = (shape.0 * shape.1, shape.1);
        Self {
            shape,
            isa,
            dct: Dct::new(columns, isa),
            columns: Columns::new(shape, isa),
            task: TASK.next_multiple_of(2 * columns),
            f: zeroed(pixels),
            earlier: zeroed(pixels),
            down: zeroed(pixels + columns),
            across: zeroed(pixels + 1),
            r: zeroed(pixels),
            p: zeroed(pixels + 2 * columns),
            work: zeroed(pixels),
            alpha: 0.0,
            products: None,
        }
    }

    /// Applies the pending step. If `wanted`, leaves the DCT of the new r in `work`.
    fn advance(&mut self, wanted: bool) {
        let Self { isa, ref dct, task, .. } = *self;
        let (alpha, pair) = (std::mem::take(&mut self.alpha), 2 * self.shape.1);
        let written = self.f.par_chunks_mut(task).zip(self.r.par_chunks_mut(task));
        let p = self.p[self.shape.1..].par_chunks(task);
        written.zip(self.work.par_chunks_mut(task)).zip(p).for_each(|(((f, r), work), p)| {
            let mut scratch = dct.scratch();
            let pairs = f.chunks_mut(pair).zip(r.chunks_mut(pair)).zip(work.chunks_mut(pair));
            for (((f, r), work), p) in pairs.zip(p.chunks(pair)) {
                if alpha != 0.0 {
                    update!(isa, f = f, [p = p], f + alpha * p);
                    update!(isa, r = &mut *r, [q = work], r - alpha * q);
                }
                if wanted {
                    dct.forward(r, work, &mut scratch);
                }
            }
        });
    }

    /// p = z + beta p.
    fn update_direction(&mut self, beta: f32) {
        let Self { isa, ref dct, task, .. } = *self;
        let (columns, pixels) = (self.shape.1, self.f.len());
        let p = self.p[columns..][..pixels].par_chunks_mut(task);
        p.zip(self.work.par_chunks_mut(task)).for_each(|(p, work)| {
            let mut scratch = dct.scratch();
            for (p, z) in p.chunks_mut(2 * columns).zip(work.chunks_mut(2 * columns)) {
                dct.inverse(z, &mut scratch);
                update!(isa, p = p, [z = z], z + beta * p);
            }
        });
    }

    /// Leaves A p in `work`, and returns p . A p.
    fn apply(&mut self) -> f64 {
        let Self { isa, task, shape: (_, columns), ref down, ref across, ref p, .. } = *self;
        let product = |(index, q): (usize, &mut [f32])| {
            let (down, across, p) =
                (&down[index * task..], &across[index * task..], &p[index * task..]);
            each!(
                isa,
                &mut *q,
                [
                    own = p[columns..],
                    above = p,
                    below = p[2 * columns..],
                    left = p[columns - 1..],
                    right = p[columns + 1..],
                    w_above = down,
                    w_below = down[columns..],
                    w_left = across,
                    w_right = across[1..],
                ],
                (w_above * (own - above) + w_below * (own - below))
                    + (w_left * (own - left) + w_right * (own - right))
            );
            sum_of_pairs(isa, q, &p[columns..], |q, p| q * p)
        };
        let products: Vec<_> = self.work.par_chunks_mut(task).enumerate().map(product).collect();
        products.iter().sum()
    }
}

impl Solver for Cpu {
    fn load(&mut self, _: &Scene) -> Result<(), Error> {
        self.f.fill(0.0);
        self.alpha = 0.0;
        Ok(())
    }

    fn update_weights(&mut self, scene: &Scene, weighting: Weighting) -> Result<(), Error> {
        let Self { isa, shape: (rows, columns), ref f, .. } = *self;
        let edge_weights = EdgeWeights { scene, f, weighting, isa };
        let weights = self.down.par_chunks_mut(columns).zip(self.across.par_chunks_mut(columns));
        weights.take(rows).enumerate().for_each(|(row, (down, across))| {
            if row > 0 {
                edge_weights.weights(row * columns, columns, down);
            }
            edge_weights.weights(row * columns + 1, 1, &mut across[1..]);
        });
        let (down, across) = (&self.down, &self.across);
        self.r.par_chunks_mut(columns).enumerate().for_each_init(
            || vec![0.0; columns + 1],
            |weighted_misfits, (row, r)| {
                let first = row * columns;
                weighted_misfits[0] = 0.0;
                edge_weights.weighted_misfits(
                    first + 1,
                    1,
                    &across[first + 1..],
                    &mut weighted_misfits[1..columns],
                );
                each!(
                    isa,
                    &mut *r,
                    [left = weighted_misfits, right = weighted_misfits[1..]],
                    left - right
                );
                let weighted_misfits = &mut weighted_misfits[..columns];
                for (row, sign) in [(row, 1.0), (row + 1, -1.0)] {
                    if (1..rows).contains(&row) {
                        edge_weights.weighted_misfits(
                            row * columns,
                            columns,
                            &down[row * columns..],
                            weighted_misfits,
                        );
                        update!(isa, r = &mut *r, [term = weighted_misfits], r + sign * term);
                    }
                }
            },
        );
        self.earlier.copy_from_slice(f);
        self.products = None;
        Ok(())
    }

    fn iterate(&mut self, count: usize, progress: Progress) -> Result<usize, Error> {
        for step in 0..count {
            self.advance(true);
            let product = self.columns.solve(&mut self.work);
            let [first, last] = self.products.unwrap_or([product, f64::INFINITY]);
            if product <= TOLERANCE * first {
                return Ok(step);
            }
            self.update_direction((product / last) as f32);
            let curvature = self.apply();
            if curvature <= 0.0 {
                return Ok(step);
            }
            (self.alpha, self.products) = ((product / curvature) as f32, Some([first, product]));
            progress.report(step + 1, count)?;
        }
        self.advance(false);
        Ok(count)
    }

    fn outcome(&mut self, scene: &Scene) -> Result<Outcome, Error> {
        let Self { isa, task, .. } = *self;
        let read = scene.phase.par_chunks(task).zip(self.f.par_chunks(task));
        let read = read.zip(self.earlier.par_chunks(task));
        let moments = self.work.par_chunks_mut(task).zip(read).map(|(work, ((g, f), earlier))| {
            each!(isa, &mut *work, [f = f, earlier = earlier], f - earlier);
            let moments = [
                sum_of_pairs(isa, g, work, |g, _| only_if(!g.is_nan(), 1.0)),
                sum_of_pairs(isa, g, work, |g, update| only_if(!g.is_nan(), update)),
                sum_of_pairs(isa, g, work, |g, update| only_if(!g.is_nan(), update * update)),
            ];
            each!(isa, work, [g = g, f = f], g - f);
            moments
        });
        let moments: Vec<_> = moments.collect();
        Ok(Outcome {
            residues: Residues::of(&Scene { phase: &self.work, ..*scene }, isa).count,
            moments: [0, 1, 2].map(|power| moments.iter().map(|moments| moments[power]).sum()),
        })
    }

    fn estimate(&mut self) -> Result<&[f32], Error> {
        Ok(&self.f)
    }
}
