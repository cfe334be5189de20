//! A simulated quadrature microscope, whose true phase is known.

use std::f64::consts::{FRAC_PI_2, TAU};

use ndarray::{Array2, Array3, Axis};
use pellicle::Raster;
use pellicle::oqm::{Acquisition, Alignment, Camera};

const GAINS: [f64; 4] = [1.0, 1.2, 0.98, 1.1];
/// The turn in radians, the scale, x and y.
const MISALIGNMENTS: [[f64; 4]; 4] = [
    [0.0, 1.0, 0.0, 0.0],
    [0.005, 1.002, 1.4, -2.3],
    [-0.009, 0.997, -3.1, 0.6],
    [0.002, 1.0, 0.5, 2.5],
];
/// The drift of the optical path, in radians per frame.
const DRIFT: f64 = 1.1;

/// A cell that moves, seen by cameras with dark levels, unequal gains, fixed patterns, shot noise and
/// small misalignments.
pub struct Recording {
    /// Frames, rows and columns.
    pub truth: Array3<f64>,
    /// With the true alignments.
    pub acquisition: Acquisition<'static>,
}

impl Recording {
    /// The same every time.
    pub fn simulated(frames: usize, (rows, columns): (usize, usize)) -> Self {
        let radius = 0.4 * rows.min(columns) as f64;
        let phase = |frame: usize, [x, y]: [f64; 2]| {
            let distance =
                (x - columns as f64 / 2.0 - frame as f64).hypot(y - rows as f64 / 2.0) / radius;
            0.5 * radius * (1.0 - distance * distance).max(0.0).powi(2) + DRIFT * frame as f64
        };
        let mut random = fastrand::Rng::with_seed(1);
        let mut gaussian =
            || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
        let cameras = [0, 1, 2, 3].map(|n| {
            let [turn, scale, x, y] = MISALIGNMENTS[n];
            let (sin, cos) = (scale * turn.sin(), scale * turn.cos());
            let common = |i: usize, j: usize| {
                [cos * j as f64 - sin * i as f64 + x, sin * j as f64 + cos * i as f64 + y]
            };
            let patterns = Array2::from_shape_simple_fn((rows, columns), || {
                (GAINS[n] * (1.0 + 0.03 * gaussian()), 90.0 + 10.0 * n as f64 + 5.0 * gaussian())
            });
            // With each beam open or shut.
            let mut expose = |frames: usize, [signal, reference]: [f64; 2]| {
                Array3::from_shape_fn((frames, rows, columns), |(frame, i, j)| {
                    let ([x, y], (response, dark)) = (common(i, j), patterns[[i, j]]);
                    let s = signal * 3000.0 * (1.0 + 0.3 * (x / 31.0).cos() * (y / 23.0).sin());
                    let r = reference * 5000.0 * (1.0 + 0.1 * (j as f64 / 5.0 + n as f64).sin());
                    let light = s
                        + r
                        + 2.0
                            * (s * r).sqrt()
                            * (phase(frame, [x, y]) - n as f64 * FRAC_PI_2).cos();
                    (dark + response * (light + light.sqrt() * gaussian())).round() as u16
                })
            };
            let mixed = Raster::new(expose(frames, [1.0, 1.0]));
            let [signal, reference, dark] = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
                .map(|beams| Raster::new(expose(1, beams).remove_axis(Axis(0))));
            let mut camera = Camera::new(mixed, signal, reference, dark);
            camera.alignment =
                Some(Alignment { matrix: [[cos, -sin], [sin, cos]], offset: [x, y] });
            camera
        });
        let truth = Array3::from_shape_fn((frames, rows, columns), |(frame, i, j)| {
            phase(frame, [j as f64, i as f64])
        });
        Self { truth, acquisition: Acquisition::new(cameras) }
    }
}
