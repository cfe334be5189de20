//! HDF5 and netCDF, which hold many arrays by name. GMT's `.grd` is netCDF.
//!
//! `hdf5` and `classic` each present a file as [`Variable`]s, and all that follows is the same for both.

mod classic;
mod contiguous;
mod coordinates;
mod hdf5;
mod lzf;
mod metadata;
pub mod mintpy;
mod variable;
mod write;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use coordinates::Axes;
use ndarray::Array3;
use variable::{Container, Variable};
pub use write::{write, write_grid};

use super::reader::{ReadWindow, Reader};
use crate::error::Problem;
use crate::{Window, layout};

/// More than a NISAR product has.
const MAX_LISTED: usize = 100;

fn first_bytes(path: &Path) -> std::io::Result<[u8; 4]> {
    let mut bytes = [0; 4];
    File::open(path)?.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Whether the file starts as netCDF of any version does.
pub fn has_signature(path: &Path) -> bool {
    matches!(first_bytes(path), Ok([b'C', b'D', b'F', 1 | 2 | 5] | [0x89, b'H', b'D', b'F']))
}

/// Opens the raster that `selector` names, or else the only one. It is `DATASET`, `DATASET:BAND` or `BAND`, and the
/// band is given back.
pub fn open<'s>(
    path: &Path,
    selector: Option<&'s str>,
) -> Result<(Reader, Option<&'s str>), Problem> {
    let file: Box<dyn Container> = match first_bytes(path) {
        Ok([b'C', b'D', b'F', _]) => Box::new(classic::Classic::open(path)?),
        _ => Box::new(hdf5::Hdf5::open(path)?),
    };
    let (variable, band) = choose(&*file, selector)?;
    if !variable.is_raster() {
        let what = format!("{} is not a raster of numbers", variable.path);
        return Err(no_choice(what, &rasters(&*file)?.0));
    }
    Ok((reader(&*file, variable)?, band))
}

fn choose<'s>(
    file: &dyn Container,
    selector: Option<&'s str>,
) -> Result<(Variable, Option<&'s str>), Problem> {
    if let Some(selector) = selector {
        let with_band = selector.rsplit_once(':').map(|(name, band)| (name, Some(band)));
        for (name, band) in [Some((selector, None)), with_band].into_iter().flatten() {
            if let Some(variable) = file.variable(&format!("/{}", name.trim_start_matches('/')))? {
                return Ok((variable, band));
            }
        }
    }
    let (mut rasters, unopened) = rasters(file)?;
    match selector {
        Some(name) if name.parse::<usize>().is_err() => {
            Err(no_choice(format!("it has no dataset {name:?}"), &rasters))
        }
        // The dataset that cannot be opened may be the one that is meant.
        _ if let (..=1, Some(problem)) = (rasters.len(), unopened) => Err(problem),
        band if rasters.len() == 1 => Ok((rasters.remove(0), band)),
        _ => Err(no_choice(format!("it has {} rasters", rasters.len()), &rasters)),
    }
}

/// Leaves out the arrays that only describe others. It also gives the fault of a dataset that cannot be opened.
fn rasters(file: &dyn Container) -> Result<(Vec<Variable>, Option<Problem>), Problem> {
    let (mut all, mut unopened) = (Vec::new(), None);
    for path in file.paths()? {
        match file.variable(&path) {
            Ok(variable) => all.extend(variable),
            Err(problem) => unopened = Some(problem),
        }
    }
    let lists =
        all.iter().flat_map(|one| ["bounds", "coordinates"].map(|name| one.attributes.text(name)));
    let auxiliary: BTreeSet<String> =
        lists.flatten().flat_map(str::split_whitespace).map(str::to_owned).collect();
    all.retain(|one| one.is_raster() && !auxiliary.contains(one.name()));
    Ok((all, unopened))
}

fn no_choice(what: String, rasters: &[Variable]) -> Problem {
    let describe = |one: &Variable| {
        let shape: Vec<String> = one.shape.iter().map(usize::to_string).collect();
        format!("{} ({})", one.path.escape_debug(), shape.join(" x "))
    };
    let mut choices: Vec<String> = rasters.iter().take(MAX_LISTED).map(describe).collect();
    choices.extend((rasters.len() > MAX_LISTED).then(|| "and more".into()));
    Problem::NoSuchDataset { what, choices }
}

fn reader(file: &dyn Container, variable: Variable) -> Result<Reader, Problem> {
    layout::check_is_image(&variable.shape)?;
    layout::product(&variable.shape).ok_or(Problem::Truncated)?;
    let dtype = variable.dtype.expect("it is a raster");
    // Such as a time axis with one step.
    let ones = variable.shape.iter().take_while(|&&length| length == 1).count();
    let shape = variable.shape[ones.min(variable.shape.len() - 2)..].to_vec();
    let axes = Axes::of(file, &variable)?;
    let (metadata, other_fill) = metadata::of(file, &variable, &shape, &axes)?;

    let chunk = |from_end: usize| variable.chunk.iter().nth_back(from_end).copied().unwrap_or(1);
    let unit = [chunk(2), chunk(1), chunk(0)];
    let (rows, is_flipped) = (layout::size(&shape).0, axes.is_south_up());
    let scratch_bytes = variable.scratch_bytes;
    let read = Arc::new(move |window: &Window| {
        let Window { rows: wanted, .. } = window;
        let stored =
            if is_flipped { rows - wanted.end..rows - wanted.start } else { wanted.clone() };
        variable.window(&Window { rows: stored, ..window.clone() }, is_flipped)
    });
    let mask = other_fill.map(|fill| -> Box<ReadWindow<Array3<bool>>> {
        let read = read.clone();
        Box::new(move |window| {
            let values = read(window)?.to_array::<f64>().map_err(Problem::damaged)?;
            Ok(layout::as_planes(values.view()).mapv(|value| value != dtype.as_stored(Some(fill))))
        })
    });
    let read = Box::new(move |window: &Window| read(window));
    Ok(Reader { shape, dtype, metadata, unit, scratch_bytes, read, mask, reduced: None })
}
