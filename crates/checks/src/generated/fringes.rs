//! A generated interferogram whose true phase is known.

use std::f64::consts::TAU;

use ndarray::Array2;
use pellicle::{Error, Raster};
use pellicle_runtime::message;

const MAX_SIDE: usize = 16_384;
/// The pixels from one hill to the next.
const WAVELENGTH: f64 = 150.0;

/// Hills with slopes of up to about a radian a pixel, and a masked lake.
pub struct Fringes {
    /// The phase, with its noise, before it was wrapped.
    pub truth: Array2<f64>,
    /// Radians, and NaN in the lake.
    pub wrapped: Raster<'static>,
}

impl Fringes {
    /// With noise that grows from none at the left to a radian at the right.
    pub fn noisy(side: usize) -> Result<Self, Error> {
        if !(1..=MAX_SIDE).contains(&side) {
            return Err(Error::input(message!(
                [n = side],
                " is out of range: use 1 to {MAX_SIDE}"
            )));
        }
        let mut random = fastrand::Rng::with_seed(1);
        let share = |index: usize| index as f64 / side as f64;
        let truth = Array2::from_shape_fn((side, side), |(row, column)| {
            let [y, x] = [row, column].map(|index| TAU * index as f64 / WAVELENGTH);
            let gaussian = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
            15.0 * x.sin() * (0.7 * y).cos() + 8.0 * (0.4 * x + y).sin() + share(column) * gaussian
        });
        let wrapped = Array2::from_shape_fn((side, side), |(row, column)| {
            let (phase, in_lake) =
                (truth[[row, column]], (share(row) - 0.6).hypot(share(column) - 0.4) < 0.12);
            if in_lake { f32::NAN } else { (phase - TAU * (phase / TAU).round()) as f32 }
        });
        Ok(Self { truth, wrapped: Raster::new(wrapped) })
    }
}
