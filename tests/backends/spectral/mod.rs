//! Multispectral products against their formulas, 6S and traced photons, and each backend against the reference.

mod angles;
mod backends;
mod rayleigh;

use ndarray::{Array2, ArrayD};
use pellicle::spectral::{Angle, Product, Scene, SceneOptions, SpectralOptions, compute};
use pellicle::{Dtype, Execution, Raster, Samples};

/// The distance of the sun on the date of every [`scene`], in astronomical units.
const DISTANCE: f64 = 1.0 - 0.01672;

/// A scene of the sensor that `toml` describes.
fn scene(
    counts: impl Into<Samples<'static>>,
    toml: &str,
    about: impl FnOnce(&mut SceneOptions),
) -> Scene<'static> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&file, toml).unwrap();
    let mut options = SceneOptions::default();
    options.sensor = Some(file.path().into());
    options.date = Some("2001-01-04".into());
    about(&mut options);
    Scene::new(Raster::new(counts), &options).unwrap()
}

fn degrees(angle: f64) -> Option<Angle> {
    Some(Angle::Constant(angle))
}

fn grid(nodes: Array2<f64>) -> Option<Angle> {
    Some(Angle::Grid(Raster::new(nodes).into()))
}

fn corrected() -> SpectralOptions {
    let mut options = SpectralOptions::new(Product::Reflectance);
    options.rayleigh = true;
    options
}

fn values(scene: &Scene, options: &SpectralOptions, execution: &Execution) -> ArrayD<f64> {
    let samples = compute(scene, options, execution).unwrap().raster.samples;
    samples.convert(Dtype::F64).unwrap().try_into().unwrap()
}
