//! Opens a scene of any kind, with its masks.

use std::path::{Path, PathBuf};

use pellicle_raster::{Raster, Source, band_files};
use pellicle_runtime::options::Options;
use pellicle_runtime::{Error, message};

use super::file::File;
use super::package::Package;
use super::{Band, Scene, landsat, multiband, radiance, safe, stacked};
use crate::SceneOptions;
use crate::image::Image;
use crate::mask::{Flags, Mask};

fn check(options: &SceneOptions) -> Result<(), Error> {
    let distance = options.date.as_deref().map(radiance::distance_on).transpose();
    distance.map_err(|why| Error::input(message!([date], " {why}")))?;
    options.validate_ranges()
}

impl Scene<'static> {
    /// One path is a product, or an image whose planes are bands. Several are the files of its bands.
    ///
    /// # Errors
    /// A file or the sensor's cannot be read, or they do not suit each other.
    pub fn open(paths: &[PathBuf], options: &SceneOptions) -> Result<Self, Error> {
        match paths {
            [] => Err(Error::input("give the file of at least one band")),
            [path] => Self::open_any(path, options)?.of_real_bands(),
            _ => {
                check(options)?;
                pellicle_runtime::keep_freed_memory();
                stacked::scene(paths, None, options)?.masked()?.of_real_bands()
            }
        }
    }

    /// Opens a scene, and also accepts complex images and stacks.
    pub fn open_any(path: &Path, options: &SceneOptions) -> Result<Self, Error> {
        check(options)?;
        pellicle_runtime::keep_freed_memory();
        if let Some(package) = Package::locate(path)? {
            return Self::of_package(&package, &[], options)?.masked();
        }
        let image = Image::new(Source::open(path, &options.raw)?, options.nodata)?;
        match band_files(path).filter(|files| files.len() > 1) {
            Some(files) => stacked::scene(&files, Some(image), options)?.masked(),
            None => match (image.planes() == 1).then(|| stacked::alone(path, options)).flatten() {
                Some(scene) => scene.masked(),
                None => multiband::scene(image, options)?.masked(),
            },
        }
    }

    pub(super) fn of_package(
        package: &Package,
        chosen: &[PathBuf],
        options: &SceneOptions,
    ) -> Result<Self, Error> {
        if options.calibrates() {
            let whose =
                if package.is_sentinel_2() { "a Sentinel-2 product" } else { "an MTL file" };
            return Err(Error::input(message!(
                "{whose} names and calibrates its bands: leave out ",
                [scale],
                ", ",
                [offset],
                " and ",
                [band_names]
            )));
        }
        if package.is_sentinel_2() {
            safe::scene(package, chosen, options)
        } else {
            landsat::scene(package, options)
        }
    }

    pub(super) fn of_product(
        package: &Package,
        sensor: String,
        (bands, files): (Vec<Band>, Vec<File<'static>>),
        is_corrected: bool,
        options: SceneOptions,
    ) -> Self {
        let sources = vec![package.path.clone()];
        Self {
            sources,
            is_product: true,
            sensor: Some(sensor),
            is_corrected,
            ..Self::of(bands, files, options)
        }
    }
}

impl<'a> Scene<'a> {
    /// Makes a scene of an image whose planes are bands.
    ///
    /// # Errors
    /// The sensor's file cannot be read, or does not suit the image.
    pub fn new(raster: Raster<'a>, options: &SceneOptions) -> Result<Self, Error> {
        check(options)?;
        multiband::scene(Image::new(Source::new(raster)?, options.nodata)?, options)?
            .masked()?
            .of_real_bands()
    }

    pub(super) fn of(bands: Vec<Band>, files: Vec<File<'a>>, options: SceneOptions) -> Self {
        Self {
            bands,
            unplaced: Vec::new(),
            files,
            sources: Vec::new(),
            is_product: false,
            clouds: None,
            masks: Vec::new(),
            sensor: None,
            is_corrected: false,
            seems_corrected: false,
            options,
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    fn of_real_bands(self) -> Result<Self, Error> {
        for file in &self.files {
            if let File::Open(image) = file {
                image.check_real_bands()?;
            }
        }
        Ok(self)
    }

    fn masked(mut self) -> Result<Self, Error> {
        if self.options.mask_clouds {
            self.masks.push(self.clouds.ok_or_else(|| {
                Error::input(message!(
                    [mask_clouds],
                    " needs the quality band of a Landsat collection, or the SCL of Sentinel-2's Level 2A, and the scene \
                     has neither: give ",
                    [mask]
                ))
            })?);
        }
        let of_file = |path: &PathBuf| {
            let first = self.files.iter().find_map(|file| file.image().ok());
            Source::open(
                path,
                &self.options.raw.for_layer(first.map_or((1, 1), |image| image.size)),
            )
        };
        let file = self.options.mask.as_ref().map(of_file);
        for source in file.into_iter().chain(self.options.mask_raster.take().map(Source::new)) {
            let image = Image::new(source?, None)?;
            if image.planes() > 1 {
                return Err(Error::input(message!(
                    [mask],
                    " has several bands: name one, as in FILE:1"
                )));
            }
            self.masks.push(Mask { file: self.files.len(), plane: 0, flags: Flags::Valid });
            self.files.push(File::Open(image.into()));
        }
        Ok(self)
    }
}
