//! Ray sums by the Fourier slice theorem, in `f64`.
//!
//! With X(i, k) the DFT of row i, the DFT of direction m is `sum_i X(i, k) w^(k m i)`: the inverse
//! DFT of column k, read at `k m`. The rows are real, so two share a complex DFT, and half of the
//! columns are enough: 1.5 N transforms of length N in all.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};
use num_complex::Complex64;
use pellicle_fourier::{Fft, Real};
use pellicle_runtime::{Cancelled, Progress, zeroed};
use rayon::prelude::*;

use super::rays::Rows;

/// Rows taken together, so that the transposing reads and writes use whole cache lines.
const BATCH: usize = 16;

/// No ray sum is off by more than this times the Euclidean norm of x.
///
/// An FFT of a smooth length M has a relative error of at most 7 u log2 M in that norm, with u the
/// unit roundoff. One of prime length N is a convolution by three of them with
/// M < 4 N, and the error of the fixed operand's spectrum can count sqrt N times; so it is within
/// e = 32 u log2(4 N) sqrt N. By Cauchy-Schwarz each of the three passes adds at most
/// e sqrt(2 N) |x| to a ray, the 2 for rows that share a transform.
pub fn error_per_norm(n: usize) -> f64 {
    let (n, unit_roundoff) = (n as f64, f64::EPSILON / 2.0);
    let one_transform = 32.0 * unit_roundoff * (4.0 * n).log2() * n.sqrt();
    3.0 * one_transform * (2.0 * n).sqrt()
}

/// Reads x through `load(row, value)`, and returns each ray sum to `store(direction, place, sum)`.
pub fn ray_sums<T: Copy + Default + Sync, S: Send>(
    x: &Rows<T>,
    load: impl Fn(usize, T) -> f64 + Sync,
    sums: &mut [S],
    store: impl Fn(usize, &mut S, f64) + Sync,
    progress: Progress,
) -> Result<(), Cancelled> {
    let n = x.n;
    let [dft, inverse_dft] = f64::plans(n);
    let counter = progress.counter(x.rows.len() + 2 * (n / 2 + 1) + n);

    // Frequencies run down. Image rows, and later directions, run across.
    let shape = (n / 2 + 1, n);
    let mut spectra = Array2::from_shape_vec(shape, zeroed(shape.0 * n)).expect("this many");

    let batches = spectra.axis_chunks_iter_mut(Axis(1), BATCH).into_par_iter();
    batches.zip(x.rows.par_chunks(BATCH)).enumerate().try_for_each_init(
        || Workspace::new(&dft),
        |workspace, (batch, (spectra, rows))| {
            workspace.pairs.fill(Complex64::ZERO);
            for (b, row) in rows.iter().enumerate() {
                let i = batch * BATCH + b;
                let part = |pair: &mut Complex64, value| match b % 2 {
                    0 => pair.re = value,
                    _ => pair.im = value,
                };
                let (given, padding) = workspace.pair(b).split_at_mut(row.len());
                given.iter_mut().zip(*row).for_each(|(pair, &value)| part(pair, load(i, value)));
                padding.iter_mut().for_each(|pair| part(pair, load(i, T::default())));
            }
            workspace.transform(rows.len());
            workspace.separate_into(spectra);
            counter.add(rows.len())
        },
    )?;

    spectra.outer_iter_mut().into_par_iter().enumerate().try_for_each_init(
        || Workspace::new(&inverse_dft),
        |workspace, (k, mut column)| {
            let column = column.as_slice_mut().expect("standard layout");
            workspace.pair(0).copy_from_slice(column);
            workspace.transform(1);
            let mut km = 0;
            for value in column {
                *value = workspace.pairs[km];
                km = if km + k < n { km + k } else { km + k - n };
            }
            counter.add(2)
        },
    )?;

    let batches = spectra.axis_chunks_iter(Axis(1), BATCH).into_par_iter();
    batches.zip(sums.par_chunks_mut(BATCH * n)).enumerate().try_for_each_init(
        || Workspace::new(&inverse_dft),
        |workspace, (batch, (spectra, sums))| {
            workspace.join(spectra);
            workspace.transform(spectra.ncols());
            let scale = 1.0 / n as f64;
            for (b, sums) in sums.chunks_mut(n).enumerate() {
                for (sum, pair) in sums.iter_mut().zip(workspace.pair(b)) {
                    store(
                        batch * BATCH + b,
                        sum,
                        scale * if b % 2 == 0 { pair.re } else { pair.im },
                    );
                }
            }
            counter.add(spectra.ncols())
        },
    )
}

/// A batch of real rows, packed two per complex row.
struct Workspace {
    fft: Arc<dyn Fft<f64>>,
    n: usize,
    pairs: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl Workspace {
    fn new(fft: &Arc<dyn Fft<f64>>) -> Self {
        Self {
            fft: fft.clone(),
            n: fft.len(),
            pairs: vec![Complex64::ZERO; BATCH / 2 * fft.len()],
            scratch: vec![Complex64::ZERO; fft.get_inplace_scratch_len()],
        }
    }

    /// The complex row that holds `row`.
    fn pair(&mut self, row: usize) -> &mut [Complex64] {
        &mut self.pairs[row / 2 * self.n..][..self.n]
    }

    fn transform(&mut self, rows: usize) {
        let used = &mut self.pairs[..rows.div_ceil(2) * self.n];
        self.fft.process_with_scratch(used, &mut self.scratch);
    }

    /// The spectrum of a + ib has that of a as its Hermitian part, and of ib as the rest.
    fn separate_into(&self, mut spectra: ArrayViewMut2<Complex64>) {
        for (k, spectra) in spectra.outer_iter_mut().enumerate() {
            let mirror = if k == 0 { 0 } else { self.n - k };
            let spectra = spectra.into_slice().expect("rows are contiguous");
            for (two, pair) in spectra.chunks_mut(2).zip(self.pairs.chunks(self.n)) {
                let (z, mirrored) = (pair[k], pair[mirror].conj());
                two[0] = (z + mirrored) * 0.5;
                if let Some(second) = two.get_mut(1) {
                    *second = times_i(mirrored - z) * 0.5;
                }
            }
        }
    }

    /// The reverse of [`separate_into`](Self::separate_into).
    fn join(&mut self, spectra: ArrayView2<Complex64>) {
        for (k, spectra) in spectra.outer_iter().enumerate() {
            let mirror = if k == 0 { 0 } else { self.n - k };
            let spectra = spectra.to_slice().expect("rows are contiguous");
            for (two, pair) in spectra.chunks(2).zip(self.pairs.chunks_mut(self.n)) {
                let (a, b) = (two[0], two.get(1).copied().unwrap_or_default());
                pair[mirror] = a.conj() + times_i(b.conj());
                pair[k] = a + times_i(b);
            }
        }
    }
}

fn times_i(z: Complex64) -> Complex64 {
    Complex64::new(-z.im, z.re)
}
