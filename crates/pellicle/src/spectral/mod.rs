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

mod pipeline;
mod preview;
mod report;
mod run;
mod scene;

pub use pellicle_scene::{Angle, ColourMap, Index, Product, SceneOptions, SpectralOptions};
pub use preview::preview;
pub use report::Summary;
pub use run::{compute, stage, write};
pub use scene::Scene;
