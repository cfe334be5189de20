//! Consistency checks that detect swapped or mislabelled camera images.

use super::{Calibration, Exposure};

/// The approximate number of pixels sampled.
const SAMPLES: usize = 4000;
/// A camera's mean signal may be as low as this fraction of the brightest, since gains are
/// balanced.
const MIN_GAIN: f64 = 0.05;
/// The maximum imbalance, relative to the power of E. One camera with no fringes gives a third.
const MAX_IMBALANCE: f64 = 0.15;

/// A problem found in the input images.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputProblem {
    /// This camera's signal image is far darker than another's.
    NoSignal(usize),
    /// The four terms are not in quadrature.
    NoQuadrature,
}

/// In quadrature, the terms of cameras 0 and 2 add up to those of 1 and 3.
pub fn find_problem(calibration: &Calibration, exposures: &[Exposure; 4]) -> Option<InputProblem> {
    let (rows, columns) = calibration.shape;
    // Each camera's term and signal.
    let seen = |x: usize, y: usize| {
        let of_camera = |n: usize| {
            let at = calibration.maps[n].nearest([x as f64, y as f64], calibration.shape)?;
            let [m, s, r, d] = exposures[n].images.map(|image| f64::from(image[at]));
            let term = f64::from(calibration.balance(n)[at]) * (m - s - r + d) / (r - d).sqrt();
            term.is_finite().then_some([term, s - d])
        };
        Some([of_camera(0)?, of_camera(1)?, of_camera(2)?, of_camera(3)?])
    };
    let parts = |[[a, _], [b, _], [c, _], [d, _]]: [[f64; 2]; 4]| [a - c, b - d, a + c - b - d];
    let (mut signals, mut field, mut imbalance, mut squares) = ([0.0; 4], 0.0, 0.0, 0.0);
    let stride = (rows * columns).div_ceil(SAMPLES).isqrt();
    for (y, x) in ndarray::indices((rows / stride, columns / stride)) {
        let (x, y) = (x * stride, y * stride);
        let (Some(here), Some(next)) = (seen(x, y), seen(x + 1, y)) else { continue };
        signals.iter_mut().zip(here).for_each(|(sum, [_, signal])| *sum += signal);
        // Multiply neighbouring pixels, so that uncorrelated noise averages out.
        let (here, next) = (parts(here), parts(next));
        field += here[0] * next[0] + here[1] * next[1];
        imbalance += here[2] * next[2];
        squares += here[2] * here[2];
    }
    let brightest = signals.into_iter().fold(0.0, f64::max);
    let dark = signals.iter().position(|&signal| signal < MIN_GAIN * brightest);
    let is_unbalanced = imbalance > MAX_IMBALANCE * field.abs() && imbalance > 0.3 * squares;
    dark.map(InputProblem::NoSignal).or(is_unbalanced.then_some(InputProblem::NoQuadrature))
}
