//! Writes the samples, and an ENVI header beside them.

use std::path::{Path, PathBuf};

use ndarray::Axis;

use super::description::{Description, Interleave, Stored};
use super::sidecar::{header_of, other_owner};
use super::{RawOptions, envi, extension};
use crate::atomic::check_place;
use crate::error::Problem;
use crate::format::extension_of;
use crate::formats::plan::{Header, Placement, Plan};
use crate::{Dtype, Raster, Samples, layout};

/// Refuses a name that cannot be written.
pub fn check_output(path: &Path) -> Result<(), Problem> {
    if types_for(&extension_of(path)).is_empty() {
        return Err(Problem::UnwritableExtension);
    }
    if let Some(owner) = other_owner(path) {
        return Err(Problem::HeaderTaken(owner));
    }
    let header = header_of(path);
    check_place(&header).map_err(|problem| Problem::InSidecar(header, Box::new(problem)))
}

/// The sidecars that exist, and describe the file at `path` alone.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    [header_of(path)].into_iter().filter(|file| file.is_file()).collect()
}

/// The first of these that holds the samples is written.
fn types_for(extension: &str) -> &'static [Dtype] {
    match extension {
        "f32" | "unw" | "cor" => &[Dtype::F32],
        "int" | "c64" => &[Dtype::Complex64],
        "u8" | "msk" => &[Dtype::U8],
        "conncomp" => &[Dtype::U8, Dtype::U32],
        _ => &[],
    }
}

/// The samples in the type and the bands that such a file holds. It copies only if it must.
pub fn fit<'a>(
    path: &Path,
    raster: &'a Raster,
    _options: &RawOptions,
) -> Result<Samples<'a>, Problem> {
    let extension = extension_of(path);
    let is_pair = extension::usually_has_amplitude(&extension);
    let (planes, ..) = planes_of(raster.samples.shape(), if is_pair { 2 } else { usize::MAX })?;
    Ok(match convert(&raster.samples, types_for(&extension))? {
        // A single plane gets an amplitude of 1, or 0 (which SNAPHU takes as masked) where it is NaN.
        Samples::F32(values) if is_pair && planes == 1 => {
            let values = layout::as_planes(values.view());
            let amplitude = values.map(|value| f32::from(!value.is_nan()));
            ndarray::concatenate(Axis(0), &[amplitude.view(), values]).expect("of one size").into()
        }
        samples => samples,
    })
}

pub fn plan(
    path: &Path,
    Header { shape, dtype, metadata, .. }: Header,
    options: &RawOptions,
) -> Result<Plan, Problem> {
    let extension = extension_of(path);
    let is_pair = extension::usually_has_amplitude(&extension);
    let (bands, rows, width) = planes_of(shape, usize::MAX)?;
    if !types_for(&extension).contains(&dtype) || is_pair && bands != 2 {
        return Err(Problem::CannotHold(format!("this image of {dtype}")));
    }
    // A marker that the type lacks would mark nothing, or after clipping the wrong thing.
    let marker = metadata.nodata().map(|value| Samples::from(ndarray::arr0(value)));
    let has_nodata = marker.is_some_and(|marker| marker.converted(dtype).is_ok());
    let description = Description {
        interleave: if is_pair { Interleave::Line } else { Interleave::Band },
        big_endian: options.big_endian,
        nodata: metadata.values.nodata.clone().filter(|_| has_nodata),
        georeferencing: metadata.georeferencing.clone(),
        ..Description::new(Stored::Plain(dtype), bands, rows, width)
    };
    Ok(Plan {
        samples: Placement::Strided(description.strided()),
        end: description.file_len().unwrap_or(u64::MAX),
        frame: Box::new(|_| Ok(())),
        sidecars: vec![(header_of(path), envi::text(&description))],
    })
}

fn planes_of(shape: &[usize], most: usize) -> Result<(usize, usize, usize), Problem> {
    match *shape {
        [rows, width] => Ok((1, rows, width)),
        [planes, rows, width] if planes <= most => Ok((planes, rows, width)),
        _ => Err(Problem::CannotHold(format!("an array of shape {shape:?}"))),
    }
}

/// Copies only if it must.
fn convert<'a>(samples: &'a Samples, types: &[Dtype]) -> Result<Samples<'a>, Problem> {
    let (from, to) = (samples.dtype(), types[0]);
    if from == to {
        return Ok(samples.view());
    }
    if from.is_complex() != to.is_complex() || from.is_float() && !to.is_float() {
        return Err(Problem::CannotHold(format!("{from} samples, only {to}")));
    }
    let wider = |first: Result<_, _>, &dtype| first.or_else(|_| samples.converted(dtype));
    match types[1..].iter().fold(samples.converted(to), wider) {
        Err(Problem::OutOfRange { value, range, .. }) => {
            Err(Problem::CannotHold(format!("the value {value}, only {range}")))
        }
        other => other,
    }
}
