//! The DCT-II by an FFT of the same length (Makhoul, 1980), in O(N log N).

use std::f64::consts::PI;
use std::sync::Arc;

use num_complex::Complex;
use pellicle_runtime::{Isa, each, update};

use crate::{Fft, Real};

/// `X(k) = sum_n x(n) cos(pi k (n + 1/2) / N)`, and its exact inverse.
///
/// It takes two rows at once, as the two parts of one complex row.
pub struct Dct<T> {
    plans: [Arc<dyn Fft<T>>; 2],
    /// The cosines and sines of `pi k / 2N`.
    cosines: Vec<T>,
    sines: Vec<T>,
    isa: Isa,
}

impl<T: Real> Dct<T> {
    /// For rows of this length, at least 1.
    pub fn new(length: usize, isa: Isa) -> Self {
        let table = |part: fn(f64) -> f64| {
            Vec::from_iter((0..length).map(|k| T::of(part(PI * k as f64 / (2 * length) as f64))))
        };
        Self { plans: T::plans(length), cosines: table(f64::cos), sines: table(f64::sin), isa }
    }

    /// Allocates scratch space for one thread.
    pub fn scratch(&self) -> Vec<Complex<T>> {
        let [forward, inverse] = self.plans.each_ref().map(|plan| plan.get_inplace_scratch_len());
        vec![Complex::default(); 2 * self.sines.len() + forward.max(inverse)]
    }

    /// Transforms the one or two rows of `input` into those of `output`.
    pub fn forward(&self, input: &[T], output: &mut [T], scratch: &mut [Complex<T>]) {
        let n = self.sines.len();
        let (v, scratch) = scratch.split_at_mut(n);
        let (mirrored, scratch) = scratch.split_at_mut(n);
        // The even samples, then the odd ones backwards.
        let (a, b) = (&input[..n], &input[input.len() - n..]);
        let (evens, odds) = v.split_at_mut(n.div_ceil(2));
        evens[(n - 1) / 2] = Complex::new(a[(n - 1) & !1], b[(n - 1) & !1]);
        let (a, b) = (a.as_chunks::<2>().0, b.as_chunks::<2>().0);
        each!(self.isa, &mut evens[..n / 2], [a = a, b = b], Complex::new(a[0], b[0]));
        each!(self.isa, &mut mirrored[..n / 2], [a = a, b = b], Complex::new(a[1], b[1]));
        self.reverse(&mirrored[..n / 2], odds);
        self.plans[0].process_with_scratch(v, scratch);

        mirrored[0] = v[0];
        self.reverse(&v[1..], &mut mirrored[1..]);
        let half = T::of(0.5);
        let mut rows = output.chunks_exact_mut(n);
        if let Some(row) = rows.next() {
            self.twiddle(row, v, mirrored, |v, m, c, s| {
                (c * (v.re + m.re) + s * (v.im - m.im)) * half
            });
        }
        if let Some(row) = rows.next() {
            self.twiddle(row, v, mirrored, |v, m, c, s| {
                (c * (v.im + m.im) - s * (v.re - m.re)) * half
            });
        }
    }

    /// Transforms one or two rows back, in place.
    pub fn inverse(&self, rows: &mut [T], scratch: &mut [Complex<T>]) {
        let n = self.sines.len();
        let (v, scratch) = scratch.split_at_mut(n);
        let (spare, scratch) = scratch.split_at_mut(n);
        let (a, b) = (&rows[..n], &rows[rows.len() - n..]);
        each!(self.isa, &mut *v, [a = a, b = b], Complex::new(a, b));
        spare[0] = Complex::default();
        self.reverse(&v[1..], &mut spare[1..]);
        let scale = T::of(1.0 / n as f64);
        update!(self.isa, v = &mut *v, [m = spare, c = self.cosines, s = self.sines], {
            Complex::new(c, s) * Complex::new(v.re + m.im, v.im - m.re) * scale
        });
        self.plans[1].process_with_scratch(v, scratch);

        let (evens, odds) = (&v[..n.div_ceil(2)], &mut spare[..n / 2]);
        self.reverse(&v[n.div_ceil(2)..], odds);
        let mut rows = rows.chunks_exact_mut(n);
        if let Some(row) = rows.next() {
            self.interleave(row, evens, odds, |v| v.re);
        }
        if let Some(row) = rows.next() {
            self.interleave(row, evens, odds, |v| v.im);
        }
    }

    fn reverse(&self, from: &[Complex<T>], to: &mut [Complex<T>]) {
        self.isa.fill(
            to,
            #[inline(always)]
            |to| to.iter_mut().zip(from.iter().rev()).for_each(|(to, from)| *to = *from),
        );
    }

    #[inline(always)]
    fn twiddle(
        &self,
        row: &mut [T],
        v: &[Complex<T>],
        mirrored: &[Complex<T>],
        value: impl Fn(Complex<T>, Complex<T>, T, T) -> T,
    ) {
        each!(
            self.isa,
            row,
            [v = v, m = mirrored, c = self.cosines, s = self.sines],
            value(v, m, c, s)
        );
    }

    #[inline(always)]
    fn interleave(
        &self,
        row: &mut [T],
        evens: &[Complex<T>],
        odds: &[Complex<T>],
        part: impl Fn(Complex<T>) -> T + Copy,
    ) {
        let (pairs, last) = row.as_chunks_mut::<2>();
        each!(self.isa, pairs, [even = evens, odd = odds], [part(even), part(odd)]);
        last.fill(part(evens[evens.len() - 1]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_formula_at_every_length_and_the_inverse_undoes_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for (n, rows) in (1..70).chain([251, 640]).flat_map(|n| [(n, 1), (n, 2)]) {
            let x = Vec::from_iter((0..n * rows).map(|_| random.f64() - 0.5));
            let formula = |at: usize| -> f64 {
                let wave = |j: usize| (PI * (at % n) as f64 * (j as f64 + 0.5) / n as f64).cos();
                (0..n).map(|j| x[at / n * n + j] * wave(j)).sum()
            };
            for isa in Isa::available() {
                let (dct, mut found) = (Dct::new(n, isa), vec![0.0; x.len()]);
                dct.forward(&x, &mut found, &mut dct.scratch());
                assert!((0..x.len()).all(|at| (found[at] - formula(at)).abs() < 1e-10), "{n}");
                dct.inverse(&mut found, &mut dct.scratch());
                assert!(found.iter().zip(&x).all(|(found, x)| (found - x).abs() < 1e-13), "{n}");
            }
        }
    }
}
