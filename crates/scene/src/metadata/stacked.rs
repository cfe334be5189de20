//! A scene from the files of its bands, as a list or a `.vrt` names them.

use std::path::{Path, PathBuf};

use pellicle_raster::{Source, real_path};
use pellicle_runtime::{Error, with};

use super::file::File;
use super::package::Package;
use super::{Band, Scene, multiband};
use crate::SceneOptions;
use crate::image::Image;
use crate::sensor::SENTINEL_2;

/// `stack` is the image that has them as its planes, if there is one.
pub(super) fn scene(
    paths: &[PathBuf],
    stack: Option<Image<'static>>,
    options: &SceneOptions,
) -> Result<Scene<'static>, Error> {
    let packages = if options.calibrates() { Vec::new() } else { Package::around(&paths[0]) };
    let mut products =
        packages.iter().filter_map(|package| Scene::of_package(package, paths, options).ok());
    let Some((mut scene, files)) =
        products.find_map(|scene| places(&scene, paths).map(|files| (scene, files)))
    else {
        let image = match stack {
            Some(image) => image,
            None => Image::new(Source::stacked(paths, &options.raw)?, options.nodata)?,
        };
        let sensor = sensor_of(&paths[0])
            .filter(|first| paths.iter().all(|path| sensor_of(path).as_ref() == Some(first)));
        let unnamed =
            image.metadata.item("DESCRIPTION", Some(0)).is_none() && options.band_names.is_empty();
        let stems =
            paths.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into());
        let band_names =
            if unnamed && sensor.is_some() { stems.collect() } else { options.band_names.clone() };
        let options = with!(options.clone(), sensor: options.sensor.clone().or(sensor.map(PathBuf::from)), band_names);
        let mut scene = multiband::scene(image, &options)?;
        scene.sources.extend_from_slice(paths);
        return Ok(scene);
    };
    let mut all = std::mem::take(&mut scene.bands);
    let stacked = stack.map(|image| {
        scene.sources.extend_from_slice(paths);
        scene.files.push(File::Open(image.into()));
        scene.files.len() - 1
    });
    for (plane, file) in files.into_iter().enumerate() {
        if let Some(at) = all.iter().position(|band| Some(band.file) == file) {
            let band = all.remove(at);
            scene.bands.push(match stacked {
                Some(file) => Band { file, plane, ..band },
                None => band,
            });
        }
    }
    Ok(scene)
}

/// Each path's number among the product's files. `None` unless they are bands of it, or other layers such as its masks.
fn places(scene: &Scene, paths: &[PathBuf]) -> Option<Vec<Option<usize>>> {
    let of_band = |band: &Band| Some((real_path(scene.files[band.file].path()?), band.file));
    let bands = Vec::from_iter(scene.bands.iter().filter_map(of_band));
    let place = |path: &PathBuf| {
        bands.iter().find(|(own, _)| *own == real_path(path)).map(|&(_, file)| file)
    };
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let first = name(&bands.first()?.0);
    let product = first.rsplit_once("_B").map(|(start, _)| start.trim_end_matches("_SR"));
    let is_layer = |path: &PathBuf| product.is_some_and(|start| name(path).starts_with(start));
    let places = Vec::from_iter(paths.iter().map(place));
    let are_its = paths.iter().zip(&places).all(|(path, place)| place.is_some() || is_layer(path));
    (are_its && places.iter().any(Option::is_some)).then_some(places)
}

/// By a name such as `LC08_L1TP_...` or `T33UUP_20230101T101411_B04`.
fn sensor_of(path: &Path) -> Option<String> {
    match path.file_name()?.as_encoded_bytes() {
        [b'L', b'M', b'0', b'4' | b'5', b'_', ..] => Some("mss".into()),
        [
            b'L',
            b'C' | b'O' | b'E' | b'T' | b'M',
            b'0',
            n @ (b'1'..=b'5' | b'7'..=b'9'),
            b'_',
            ..,
        ] => Some(format!("landsat{}", char::from(*n))),
        [b'T', b'0'..=b'6', b'0'..=b'9', b'A'..=b'Z', _, _, b'_', b'2', b'0', ..] => {
            Some(SENTINEL_2.into())
        }
        _ => None,
    }
}
