//! The inputs of the getting-started page.

use std::f64::consts::TAU;

use ndarray::{Array2, Array3, ArrayD, Ix3, s};
use pellicle::num_complex::Complex64;
use pellicle::psf::{PsfOptions, psf};
use pellicle::{Dtype, Error, Execution, Metadata, Raster};

/// The looks that are averaged into each pixel of the interferogram, which is the default of `unwrap`.
const LOOKS: usize = 4;
/// In nanometres, along z, y and x.
const VOXEL: [f64; 3] = [200.0, 65.0, 65.0];
/// The camera's level in the dark.
const DARK_LEVEL: f64 = 100.0;

/// A radar interferogram of a subsidence bowl among hills, with a river where the coherence is low.
pub struct Interferogram {
    /// `complex64`.
    pub samples: Raster<'static>,
    /// From 0 to 1.
    pub coherence: Raster<'static>,
    /// The phase in radians, without noise.
    pub truth: Raster<'static>,
}

/// A wide-field fluorescence stack of filaments and beads, with shot noise.
pub struct Stack {
    /// 16-bit counts.
    pub counts: Raster<'static>,
    /// The PSF that blurred it.
    pub psf: Raster<'static>,
}

fn gaussian(random: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

/// It has 400 rows and 600 columns.
pub fn interferogram() -> Result<Interferogram, Error> {
    let shape = (400, 600);
    let truth = Array2::from_shape_fn(shape, |(row, column)| {
        let (y, x) = (row as f64, column as f64);
        let bowl = -60.0 * (-((y - 190.0) / 85.0).powi(2) - ((x - 230.0) / 115.0).powi(2)).exp();
        bowl + 5.0 * (x / 70.0).sin() * (y / 55.0).cos() + 0.02 * x
    });
    let coherence = Array2::from_shape_fn(shape, |(row, column)| {
        let from_river = column as f64 - 490.0 - 30.0 * (row as f64 / 45.0).sin();
        0.8 - 0.75 * (-(from_river / 16.0).powi(4)).exp()
    });
    let mut random = fastrand::Rng::with_seed(1);
    let mut speckle = || Complex64::new(gaussian(&mut random), gaussian(&mut random));
    let samples = Array2::from_shape_fn(shape, |pixel| {
        let gamma = coherence[pixel];
        let look = |_| {
            let first = speckle();
            first * (gamma * first + (1.0 - gamma * gamma).sqrt() * speckle()).conj()
        };
        (0..LOOKS).map(look).sum::<Complex64>() * Complex64::cis(truth[pixel]) / LOOKS as f64
    });
    Ok(Interferogram {
        samples: Raster::new(Raster::new(samples).samples.convert(Dtype::Complex64)?),
        coherence: Raster::new(coherence.mapv(|gamma| gamma as f32)),
        truth: Raster::new(truth.mapv(|radians| radians as f32)),
    })
}

/// It has 32 planes of 256 x 256, as seen through an oil objective of NA 1.4 at 520 nm.
pub fn stack() -> Result<Stack, Error> {
    let (planes, side) = (32, 256);
    let mut optics = PsfOptions::new(1.4, 520.0, 1.515, VOXEL);
    optics.size = Some([15, 41, 41]);
    let psf = psf(&optics, &Execution::default())?.raster;
    let taps = ArrayD::<f32>::try_from(psf.samples.clone())?;
    let taps = taps.into_dimensionality::<Ix3>().expect("it has three axes").mapv(f64::from);
    let (depth, reach, _) = taps.dim();

    // The margin takes the light that falls outside the stack.
    let mut light = Array3::<f64>::zeros((planes + depth, side + reach, side + reach));
    let mut emit = |[z, y, x]: [f64; 3], photons: f64| {
        if [y, x].iter().all(|place| (0.0..side as f64).contains(place)) {
            let [z, y, x] = [z, y, x].map(|place| place as usize);
            light
                .slice_mut(s![z..z + depth, y..y + reach, x..x + reach])
                .scaled_add(photons, &taps);
        }
    };
    let mut random = fastrand::Rng::with_seed(1);
    let middle = side as f64 / 2.0;
    for filament in 0..18 {
        let mut heading = TAU * (f64::from(filament) + random.f64()) / 18.0;
        let (bend, z) = (0.012 * gaussian(&mut random), 10.0 + 12.0 * random.f64());
        let (mut y, mut x) = (middle + 12.0 * heading.sin(), middle + 12.0 * heading.cos());
        for _ in 0..130 {
            emit([z, y, x], 12_000.0);
            (y, x, heading) = (y + heading.sin(), x + heading.cos(), heading + bend);
        }
    }
    for _ in 0..40 {
        let [z, y, x] = [12.0, side as f64, side as f64].map(|length| length * random.f64());
        emit([10.0 + z, y, x], 50_000.0);
    }
    let seen = light.slice(s![depth / 2.., reach / 2.., reach / 2..]);
    let counts = seen.slice(s![..planes, ..side, ..side]).mapv(|signal| {
        let photons = signal + 20.0;
        (DARK_LEVEL + (photons + photons.sqrt() * gaussian(&mut random)).max(0.0)).round() as u16
    });
    Ok(Stack { counts: Raster::new(counts).with_metadata(Metadata::of_volume(VOXEL, true)), psf })
}

/// A ring and a square in bytes, of 31 x 31 pixels, which is the default size of the DPRT's core.
pub fn shapes() -> Raster<'static> {
    Raster::new(Array2::from_shape_fn((31, 31), |(row, column)| {
        let radius = (row as f64 - 12.0).hypot(column as f64 - 12.0);
        if (6.0..9.0).contains(&radius) {
            255_u8
        } else if (21..28).contains(&row) && (21..28).contains(&column) {
            160
        } else {
            20
        }
    }))
}
