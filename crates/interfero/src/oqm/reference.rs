//! The reference implementation: the formula, in `f64`.

use std::f64::consts::TAU;

use ndarray::Array2;
use num_complex::Complex64;

use super::{Calibration, Exposure, Field, SLACK};

pub fn field(calibration: &Calibration, exposures: &[Exposure; 4], field: &mut Field) {
    let columns = calibration.shape.1;
    let terms = [0, 1, 2, 3].map(|n| {
        Array2::from_shape_fn(calibration.shape, |(i, j)| {
            let [m, s, r, d] = exposures[n].images.map(|image| f64::from(image[i * columns + j]));
            let (m, s, r) = (m - d, s - d, r - d);
            let term = f64::from(calibration.balance(n)[i * columns + j]) * (m - s - r) / r.sqrt();
            if term.is_finite() { term } else { f64::NAN }
        })
    });
    for (at, (turns, amplitude)) in field.turns.iter_mut().zip(&mut field.amplitude).enumerate() {
        let point = [at % columns, at / columns].map(|index| index as f64);
        let term = |n: usize| {
            Complex64::I.powu(n as u32) * gather(&terms[n], calibration.maps[n].apply(point))
        };
        let e = (0..4).map(term).sum::<Complex64>() / 4.0;
        *turns = if e.norm() > 0.0 { (e.arg() / TAU) as f32 } else { f32::NAN };
        *amplitude = e.norm() as f32;
    }
}

/// Cubic interpolation with a replicated border. NaN outside the image, or if a contributing pixel
/// is NaN.
fn gather(image: &Array2<f64>, [x, y]: [f64; 2]) -> f64 {
    let taps = |place: f64, length: usize| {
        let last = length as f64 - 1.0;
        let inside = place.clamp(0.0, last);
        let tap = move |k: i32| {
            let index = inside.floor() + f64::from(k);
            let weight =
                if (place - inside).abs() <= SLACK { cubic(inside - index) } else { f64::NAN };
            (index.clamp(0.0, last) as usize, weight)
        };
        (-1..=2).map(tap).filter(|&(_, weight)| weight != 0.0)
    };
    let along_row =
        |i| taps(x, image.ncols()).map(|(j, weight)| weight * image[[i, j]]).sum::<f64>();
    taps(y, image.nrows()).map(|(i, weight)| weight * along_row(i)).sum()
}

/// The cubic convolution kernel of Keys.
fn cubic(distance: f64) -> f64 {
    match distance.abs() {
        t if t < 1.0 => 1.5 * t.powi(3) - 2.5 * t.powi(2) + 1.0,
        t => -0.5 * t.powi(3) + 2.5 * t.powi(2) - 4.0 * t + 2.0,
    }
}
