//! The public interface of a scene.

use std::fmt;
use std::path::Path;

use super::SceneOptions;
use crate::{Error, Raster};

/// The bands of one place and time. Their files are read window by window, as products need them.
pub struct Scene<'a>(pub(super) pellicle_scene::Scene<'a>);

impl Scene<'static> {
    /// Opens a Landsat MTL file, its folder or its `.tar`; a Sentinel-2 `.SAFE` folder or its `.zip`; or an image whose
    /// planes are bands.
    ///
    /// # Errors
    /// The scene's file or the sensor's file cannot be read, or they do not match.
    pub fn open(path: impl AsRef<Path>, options: &SceneOptions) -> Result<Self, Error> {
        Self::open_bands([path], options)
    }

    /// Opens the files of a scene's bands. If they lie in their product's folder, its metadata calibrates them.
    ///
    /// # Errors
    /// Those of [`Self::open`], or the files do not cover the same ground.
    pub fn open_bands(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &SceneOptions,
    ) -> Result<Self, Error> {
        let paths = Vec::from_iter(paths.into_iter().map(|path| path.as_ref().to_owned()));
        pellicle_scene::Scene::open(&paths, options).map(Self)
    }
}

impl<'a> Scene<'a> {
    /// Makes a scene of an image whose planes are bands.
    ///
    /// # Errors
    /// The sensor's file cannot be read, or does not match the image.
    pub fn new(raster: Raster<'a>, options: &SceneOptions) -> Result<Self, Error> {
        pellicle_scene::Scene::new(raster, options).map(Self)
    }

    /// The name of each band.
    pub fn bands(&self) -> impl Iterator<Item = &str> {
        self.0.bands()
    }

    /// The name of the sensor, if it is known.
    pub fn sensor(&self) -> Option<&str> {
        self.0.sensor()
    }

    /// The files of the scene.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.files()
    }
}

impl fmt::Debug for Scene<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}
