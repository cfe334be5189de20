//! The reference implementation: each step as its formula. g is NaN where it is masked.

use std::f64::consts::PI;

use ndarray::Array2;
use pellicle_fourier::Dct;
use pellicle_runtime::turns::exact::wrap;
use pellicle_runtime::{Isa, Progress};

use super::{Outcome, Solver, TOLERANCE, Weighting, quality};
use crate::sweep::reference::{Edges, edges, sum_over_links};
use crate::{Error, Scene};

type Image = Array2<f64>;

pub struct Reference {
    /// Along each axis.
    dcts: [Dct<f64>; 2],
    f: Image,
    /// f at the start of the round.
    earlier: Image,
    w: Edges,
    r: Image,
    p: Image,
    /// r . z at the round's first step, and at its last so far.
    products: Option<[f64; 2]>,
    narrowed: Vec<f32>,
}

impl Reference {
    pub fn new(shape: (usize, usize)) -> Self {
        let [f, earlier, r, p] = [(); 4].map(|()| Image::zeros(shape));
        let dcts = [shape.0, shape.1].map(|length| Dct::new(length, Isa::best()));
        let w = edges(shape, |_, _, _| 0.0);
        Self { dcts, f, earlier, w, r, p, products: None, narrowed: Vec::new() }
    }

    /// The z of mean 0 for which the sum of z_r - z_s over the neighbours s is r.
    fn poisson(&self, r: &Image) -> Image {
        let along_both = |image: &mut Image, transform: fn(&Dct<f64>, &mut [f64])| {
            for (axis, dct) in self.dcts.iter().enumerate() {
                for mut lane in image.lanes_mut(ndarray::Axis(axis)) {
                    let mut values = lane.to_vec();
                    transform(dct, &mut values);
                    lane.assign(&ndarray::aview1(&values));
                }
            }
        };
        let ((rows, columns), mut z) = (r.dim(), r.clone());
        along_both(&mut z, |dct, x| dct.forward(&Vec::from(&*x), x, &mut dct.scratch()));
        for ((m, n), z) in z.indexed_iter_mut() {
            let wave = |k: usize, length: usize| 2.0 * (PI * k as f64 / length as f64).cos();
            *z = if (m, n) == (0, 0) { 0.0 } else { *z / (4.0 - wave(m, rows) - wave(n, columns)) };
        }
        along_both(&mut z, |dct, x| dct.inverse(x, &mut dct.scratch()));
        z
    }
}

impl Solver for Reference {
    fn load(&mut self, _: &Scene) -> Result<(), Error> {
        self.f.fill(0.0);
        Ok(())
    }

    fn update_weights(&mut self, scene: &Scene, weighting: Weighting) -> Result<(), Error> {
        let Weighting { exponent, epsilon } = weighting;
        let (shape, g, f) = (scene.shape, scene.widened(scene.phase), &self.f);
        let q = match scene.coherence {
            Some(coherence) => scene.image(coherence.iter().map(|&c| quality(c).into()).collect()),
            None => Image::ones(shape),
        };
        let or_zero = |value: f64| if value.is_nan() { 0.0 } else { value };
        let e = edges(shape, |_, r, s| or_zero(wrap(g[r] - g[s]) - (f[r] - f[s])));
        self.w = edges(shape, |axis, r, s| {
            let valid = f64::from(!(g[r] - g[s]).is_nan());
            valid * q[r].min(q[s]) * epsilon / (e[axis][r].abs().powf(exponent) + epsilon)
        });
        self.r = Image::from_shape_fn(shape, |r| {
            sum_over_links(r, shape, |s| s.weight(&self.w) * s.target(&e))
        });
        (self.earlier, self.products) = (f.clone(), None);
        Ok(())
    }

    fn iterate(&mut self, count: usize, progress: Progress) -> Result<usize, Error> {
        let shape = self.f.dim();
        for step in 0..count {
            let z = self.poisson(&self.r);
            let product = (&self.r * &z).sum();
            let [first, last] = self.products.unwrap_or([product, f64::INFINITY]);
            if product <= TOLERANCE * first {
                return Ok(step);
            }
            self.p = z + product / last * &self.p;
            let (w, p) = (&self.w, &self.p);
            let q = Image::from_shape_fn(shape, |r| {
                sum_over_links(r, shape, |s| s.weight(w) * (p[r] - p[s.neighbour]))
            });
            let alpha = product / (p * &q).sum();
            self.f.scaled_add(alpha, p);
            self.r.scaled_add(-alpha, &q);
            self.products = Some([first, product]);
            progress.report(step + 1, count)?;
        }
        Ok(count)
    }

    fn outcome(&mut self, scene: &Scene) -> Result<Outcome, Error> {
        let residual = scene.widened(scene.phase) - &self.f;
        let is_residue = |corners: &ndarray::ArrayView2<f64>| {
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|at| corners[at]);
            ((wrap(b - a) + wrap(c - b) - wrap(c - d) - wrap(d - a)).abs()) > 0.5
        };
        let updates = (&self.f - &self.earlier).into_iter().zip(scene.phase);
        let valid = Vec::from_iter(updates.filter(|(_, g)| !g.is_nan()).map(|(update, _)| update));
        Ok(Outcome {
            residues: residual.windows((2, 2)).into_iter().filter(is_residue).count(),
            moments: [0, 1, 2].map(|power| valid.iter().map(|update| update.powi(power)).sum()),
        })
    }

    fn estimate(&mut self) -> Result<&[f32], Error> {
        self.narrowed = self.f.iter().map(|&f| f as f32).collect();
        Ok(&self.narrowed)
    }
}
