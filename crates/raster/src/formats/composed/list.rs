//! Files of one band each that cover the same ground, on the finest of their grids.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Band, Placed, common_type, reader};
use crate::error::{Error, Problem};
use crate::formats::Reader;
use crate::{RawOptions, Source};

/// Down and across: where `own` starts among the pixels of `grid`, and how many of them it spans.
fn extent(own: &Source, grid: &Source) -> Option<[[f64; 2]; 2]> {
    let [sizes, its_sizes] =
        [own, grid].map(|source| <[usize; 2]>::from(source.size()).map(|side| side as f64));
    let extent = match (own.metadata().transform(), grid.metadata().transform()) {
        (
            Some([[x, dx, 0.0], [y, 0.0, dy]]),
            Some([[its_x, its_dx, 0.0], [its_y, 0.0, its_dy]]),
        ) => [
            [(y - its_y) / its_dy, sizes[0] * dy / its_dy],
            [(x - its_x) / its_dx, sizes[1] * dx / its_dx],
        ],
        (Some(own), Some(other)) if own != other => return None,
        _ => sizes.map(|side| [0.0, side * (its_sizes[1] / sizes[1]).round()]),
    };
    let covers = |axis: usize| {
        let ([start, length], pixel) = (extent[axis], extent[axis][1] / sizes[axis]);
        start.abs() < pixel && (start + length - its_sizes[axis]).abs() < pixel
    };
    (covers(0) && covers(1) && !own.metadata().is_in_another_system(grid.metadata()))
        .then_some(extent)
}

/// There must be a path. A band is named as its file describes it, or else after the file.
pub fn open_list(paths: &[PathBuf], options: &RawOptions) -> Result<Reader, Error> {
    let sources = paths
        .iter()
        .map(|path| Source::open(path, options).map(Arc::new))
        .collect::<Result<Vec<_>, _>>()?;
    let grid = sources.iter().rev().max_by_key(|source| source.size().1).expect("there is a path");
    let name = |(path, source): (&PathBuf, &Arc<Source>)| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let described =
            source.metadata().item("DESCRIPTION", Some(0)).filter(|name| !name.starts_with("Band"));
        described.unwrap_or(&stem).to_owned()
    };
    let mut metadata =
        grid.metadata().for_bands(&Vec::from_iter(paths.iter().zip(&sources).map(name)));
    grid.metadata().items.of(None).for_each(|item| metadata.items.insert(item.clone()));
    let mut bands = Vec::new();
    for (band, (path, source)) in paths.iter().zip(&sources).enumerate() {
        if source.planes() > 1 || source.has_mask() {
            let what = "files of several bands, or with a mask, in a list of bands";
            return Err(Problem::unsupported(
                what,
                "name one band, as in FILE:2, or stack them with GDAL",
            )
            .reading(path));
        }
        let to = extent(source, grid)
            .ok_or_else(|| Problem::OtherGrid("it covers other ground").reading(path))?;
        let (own, (rows, columns)) = (source.metadata(), source.size());
        own.scaling(0).into_iter().for_each(|scaling| metadata.set_scaling(band, scaling));
        metadata
            .values
            .band_nodata
            .extend(own.values.nodata_of(0).map(|text| (band, text.to_owned())));
        let from = [[0.0, rows as f64], [0.0, columns as f64]];
        let placed = Placed { source: source.clone(), plane: 0, from, to, transparent: None };
        bands.push(Band { sources: vec![placed], fill: own.nodata_of(0).unwrap_or(0.0) });
    }
    metadata.values.share_nodata(bands.len());
    let dtype = common_type(&Vec::from_iter(sources.iter().map(|source| source.dtype())));
    Ok(reader(bands, grid.size(), dtype, metadata))
}
