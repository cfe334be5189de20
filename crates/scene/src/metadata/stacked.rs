//! A scene from the files of its bands, as a list or a `.vrt` names them.

use std::path::{Path, PathBuf};

use pellicle_raster::text::fault;
use pellicle_raster::{Archive, Source, real_path};
use pellicle_runtime::{Error, message, with};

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
    if let Some(product) = paths.iter().find(|path| path.is_dir() || Archive::is_named(path)) {
        return Err(fault(
            product,
            "a job takes one scene: give one product, or the files of its bands",
        ));
    }
    let is_named =
        stack.as_ref().is_some_and(|image| image.metadata.item("DESCRIPTION", Some(0)).is_some())
            || !options.band_names.is_empty();
    let mut known =
        paths.iter().filter_map(|path| Some((path, acquisition_of(path)?))).filter(|_| !is_named);
    let first = known.next();
    if let Some(((first, _), (other, _))) = first
        .clone()
        .zip(known.find(|(_, own)| first.as_ref().is_some_and(|(_, first)| own != first)))
    {
        let both = format!("{} and {}", first.display(), other.display());
        return Err(Error::input(message!(
            "{both} are of different scenes: give the bands of one, or name each with ",
            [band_names]
        )));
    }
    if let Some(found) = product_of(paths, options) {
        return Ok(restricted(found, paths, stack));
    }
    let image = match stack {
        Some(image) => image,
        None => Image::new(Source::stacked(paths, &options.raw)?, options.nodata)?,
    };
    let sensor =
        sensor_of(&paths[0]).filter(|_| paths.iter().all(|path| sensor_of(path).is_some()));
    let stems =
        paths.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into());
    let band_names =
        if !is_named && sensor.is_some() { stems.collect() } else { options.band_names.clone() };
    let options = with!(options.clone(), sensor: options.sensor.clone().or(sensor.map(PathBuf::from)), band_names);
    let scene = multiband::scene(image, &options)?;
    let is_corrected = scene.is_corrected || paths.iter().any(|path| is_level_2(path));
    Ok(Scene { sources: paths.into(), is_corrected, ..scene })
}

/// The scene of one band's file, if that lies in its product.
pub(super) fn alone(path: &Path, options: &SceneOptions) -> Option<Scene<'static>> {
    let paths = [path.to_owned()];
    Some(restricted(
        product_of(&paths, options).filter(|_| options.sensor.is_none())?,
        &paths,
        None,
    ))
}

/// A product, and the number of each path among its files.
type Found = (Scene<'static>, Vec<Option<usize>>);

fn product_of(paths: &[PathBuf], options: &SceneOptions) -> Option<Found> {
    let packages = if options.calibrates() { Vec::new() } else { Package::around(&paths[0]) };
    let mut products =
        packages.iter().filter_map(|package| Scene::of_package(package, paths, options).ok());
    products.find_map(|scene| places(&scene, paths).map(|files| (scene, files)))
}

/// With only the bands of these files, in their order.
fn restricted(
    (mut scene, files): Found,
    paths: &[PathBuf],
    stack: Option<Image<'static>>,
) -> Scene<'static> {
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
    scene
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

/// The words of such a name that give the place and the date.
fn acquisition_of(path: &Path) -> Option<Vec<&str>> {
    let words = if sensor_of(path)? == SENTINEL_2 { 2 } else { 4 };
    let is_number = |word: &&str| word.starts_with(|letter: char| letter.is_ascii_digit());
    let mut words = path.file_name()?.to_str()?.split('_').take(words);
    Some(words.next().into_iter().chain(words.filter(is_number)).collect())
}

/// Only at Level 2A do the names of Sentinel-2's files end in their resolution.
fn is_level_2(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    sensor_of(path).is_some() && ["_10m", "_20m", "_60m"].iter().any(|end| stem.ends_with(end))
}
