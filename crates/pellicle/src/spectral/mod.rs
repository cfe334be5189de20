//! Products of multispectral scenes: reflectance, composites, indices and temperature.
//!
//! ```
//! use pellicle::ndarray::{ArrayD, array};
//! use pellicle::spectral::{Product, Scene, SceneOptions, SpectralOptions, compute};
//! use pellicle::{Execution, Raster};
//!
//! let mut about = SceneOptions::default();
//! about.band_names = vec!["red".into(), "nir".into()];
//! let scene = Scene::new(Raster::new(array![[[100_u16, 300]], [[300, 100]]]), &about)?;
//! let ndvi = compute(&scene, &SpectralOptions::new(Product::Index), &Execution::default())?;
//! assert_eq!(ArrayD::<f32>::try_from(ndvi.raster.samples)?, array![[0.5, -0.5]].into_dyn());
//! # Ok::<(), pellicle::Error>(())
//! ```

pub(crate) mod collage;
mod geometry;
pub(crate) mod image;
mod options;
pub(crate) mod paint;
mod pass;
pub(crate) mod plan;
pub(crate) mod preview;
pub(crate) mod reader;
pub(crate) mod scene;
pub(crate) mod selection;
pub(crate) mod sensor;
pub(crate) mod staged;
pub(crate) mod words;

use std::path::Path;

use ndarray::Array3;
pub use options::{Angle, ColourMap, Index, Product, SceneOptions, SpectralOptions};
use pass::Job;
pub use scene::Scene;

use crate::planes::Stack;
use crate::{Dtype, Error, Execution, Outcome, Report};

/// What [`write()`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// As [`compute`] would give it.
    pub shape: Vec<usize>,
    /// `float32`, or `uint8` for a picture.
    pub dtype: Dtype,
    /// The names of the bands that were used, in order.
    pub bands: Vec<String>,
    /// For each value of a picture, what became its first shade and its last.
    pub ranges: Vec<[f64; 2]>,
    /// How it came about.
    pub report: Report,
}

/// The product as `float32`, with NaN for no data; a picture as red, green, blue and alpha in bytes.
///
/// # Errors
/// The scene lacks what the product needs, a band cannot be read, or the result is over 4 GiB.
pub fn compute(
    scene: &Scene,
    options: &SpectralOptions,
    execution: &Execution,
) -> Result<Outcome, Error> {
    execution.install(|| {
        let job = Job::new(scene, options, execution)?;
        let [planes, rows, columns] = job.words();
        Stack::of(&[planes, rows, columns])?.resized((rows, columns), size_of::<u32>())?;
        let zeros = pellicle_runtime::zeroed(planes * rows * columns);
        let mut words = Array3::from_shape_vec(job.words(), zeros).expect("as many as that");
        let report = job.fill(words.view_mut())?;
        let raster = job.plan.pixel().raster(words);
        Ok(Outcome { raster: raster.with_metadata(job.plan.metadata()), report })
    })
}

/// The same into a file, a window at a time, for a scene of any size. A TIFF is tiled. Only a picture in
/// another format is held whole.
///
/// # Errors
/// Those of [`compute`] but for the size; or the file cannot be written. It is then as it was.
pub fn write(
    scene: &Scene,
    options: &SpectralOptions,
    path: impl AsRef<Path>,
    execution: &Execution,
) -> Result<Summary, Error> {
    let (staged, summary) = staged::stage(scene, options, path.as_ref(), execution)?;
    staged.commit()?;
    Ok(summary)
}
