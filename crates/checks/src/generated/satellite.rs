//! A generated scene, for `verify`.

use ndarray::{Array3, array};
use pellicle::spectral::{Angle, Scene, SceneOptions};
use pellicle::{Error, Raster};
use pellicle_runtime::with;

/// Blue, green, red and near infrared of Sentinel-2, with some fill, under angles that vary.
pub fn scene(rows: usize, columns: usize) -> Result<Scene<'static>, Error> {
    let mut random = fastrand::Rng::with_seed(1);
    let count = || if random.u8(..) == 0 { 0 } else { random.u16(2500..9000) };
    let counts = Array3::from_shape_simple_fn((4, rows, columns), count);
    let grid = |nodes: ndarray::Array2<f32>| Some(Angle::Grid(Raster::new(nodes).into()));
    let options = with!(SceneOptions::default(),
        sensor: Some("sentinel2".into()),
        band_names: ["B2", "B3", "B4", "B8"].map(String::from).into(),
        offset: Some(-1000.0),
        sun_zenith: grid(array![[30.0, 35.0], [50.0, 62.0]]),
        sun_azimuth: grid(array![[350.0, 10.0], [340.0, 25.0]]),
        view_zenith: grid(array![[12.0, 0.0, 12.0]]),
        view_azimuth: grid(array![[100.0, 190.0, 280.0]]));
    Scene::new(Raster::new(counts), &options)
}
