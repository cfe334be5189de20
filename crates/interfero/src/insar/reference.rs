//! The reference implementation: each step as its formula, in `f64`.

use std::f64::consts::TAU;

use ndarray::Array2;
use num_complex::{Complex32, Complex64};
use pellicle_fourier::Fft2;

use super::goldstein::{PATCH, STEP, tent};
use super::pair::{Inputs, Sums};
use super::{Block, Registration, sinc};

/// The row of the result whose looks start at row `first`.
pub fn multilooked_row(inputs: &Inputs, first: usize) -> Vec<Sums> {
    let (down, across) = inputs.looks;
    let terms = |i: usize, j: usize| {
        let u1 = to_f64(inputs.reference.at(i as isize, j as isize));
        let u2 = match inputs.registration {
            Some(registration) => resampled(&inputs.secondary, registration, i as f64, j as f64),
            None => to_f64(inputs.secondary.at(i as isize, j as isize)),
        };
        let given =
            inputs.phase.as_ref().and_then(|phase| phase.row(i as isize)).map_or(0.0, |row| row[j]);
        let flat = f64::from(given) + TAU * (inputs.ramp[0] * i as f64 + inputs.ramp[1] * j as f64);
        let product = u1 * u2.conj() * Complex64::cis(-flat);
        if product.norm() > 0.0 {
            [product.re, product.im, u1.norm_sqr(), u2.norm_sqr()]
        } else {
            [0.0; 4]
        }
    };
    let of_pixel = |column: usize| {
        let looks =
            (0..down * across).map(|k| terms(first + k / across, column * across + k % across));
        looks
            .fold([0.0; 4], |sums, terms| [0, 1, 2, 3].map(|k| sums[k] + terms[k]))
            .map(|sum| sum as f32)
    };
    (0..inputs.reference.columns / across).map(of_pixel).collect()
}

/// The secondary at a pixel of the reference; missing if its nearest pixel is.
fn resampled(image: &Block<Complex32>, registration: &Registration, i: f64, j: f64) -> Complex64 {
    let Registration { warp, carrier, .. } = registration;
    let [y, x] = warp.place(i, j);
    if image.at((y + 0.5).floor() as isize, (x + 0.5).floor() as isize) == Complex32::ZERO {
        return Complex64::ZERO;
    }
    // The carrier's phase is a sum over the axes, so the modulated kernel is still separable.
    let taps = |place: f64, taps: usize, turns: &dyn Fn(f64) -> f64| {
        let indices = place.floor() as isize - sinc::before(taps)..;
        let tap = |(index, weight)| {
            (index, weight * Complex64::cis(TAU * (turns(place) - turns(index as f64))))
        };
        Vec::from_iter(indices.zip(sinc::weights(taps, place - place.floor())).map(tap))
    };
    let (down, across) = (
        taps(y, carrier.taps[0], &|y| carrier.at(y, 0.0)),
        taps(x, carrier.taps[1], &|x| carrier.at(0.0, x)),
    );
    let along = |row| {
        across
            .iter()
            .map(|&(column, weight)| weight * to_f64(image.at(row, column)))
            .sum::<Complex64>()
    };
    down.iter().map(|&(row, weight)| weight * along(row)).sum()
}

/// Multiplies each patch's spectrum Z by (S / max S)^alpha, where S is the 3 x 3 mean of |Z|.
pub fn goldstein(image: &Array2<Complex32>, alpha: f64) -> Array2<Complex32> {
    let (fft, mut sums) = (Fft2::new((PATCH, PATCH)), Array2::<Complex64>::zeros(image.dim()));
    for (i, j) in
        ndarray::indices((image.nrows().div_ceil(STEP) + 1, image.ncols().div_ceil(STEP) + 1))
    {
        let pixel =
            |k: usize| [i * STEP + k / PATCH, j * STEP + k % PATCH].map(|at| at.wrapping_sub(STEP));
        let mut z = Vec::from_iter(
            (0..PATCH * PATCH).map(|k| image.get(pixel(k)).map_or(Complex64::ZERO, |&z| to_f64(z))),
        );
        fft.forward(&mut z, &mut fft.scratch());
        let sizes = Vec::from_iter(z.iter().map(|z| z.norm()));
        let near = |index: usize| [PATCH - 1, 0, 1].map(|by| (index + by) % PATCH);
        let smoothed = |k: usize| -> f64 {
            near(k / PATCH).iter().flat_map(|m| near(k % PATCH).map(|n| sizes[m * PATCH + n])).sum()
        };
        let greatest = (0..z.len()).map(smoothed).fold(f64::MIN_POSITIVE, f64::max);
        z.iter_mut().enumerate().for_each(|(k, z)| *z *= (smoothed(k) / greatest).powf(alpha));
        fft.inverse(&mut z, &mut fft.scratch());
        for (k, value) in z.iter().enumerate() {
            if let Some(sum) = sums.get_mut(pixel(k)) {
                *sum += value * tent(k / PATCH) * tent(k % PATCH) / z.len() as f64;
            }
        }
    }
    sums.mapv(|z| Complex32::new(z.re as f32, z.im as f32))
}

fn to_f64(z: Complex32) -> Complex64 {
    Complex64::new(z.re.into(), z.im.into())
}
