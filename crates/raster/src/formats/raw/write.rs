//! Writes the samples, and the kind of sidecar that their input had.

use std::path::{Path, PathBuf};

use ndarray::Axis;

use super::description::{Description, Interleave, Stored};
use super::folder::Folder;
use super::{RawOptions, envi, extension, isce, map_info, roi_pac, sidecar, snap, stale, vrt};
use crate::atomic::check_place;
use crate::error::Problem;
use crate::formats::gdal;
use crate::formats::plan::{Header, Placement, Plan};
use crate::metadata::{Datum, Sidecar, System};
use crate::{Dtype, Metadata, Raster, Samples, layout};

/// Refuses a name that cannot be written.
pub fn check_output(path: &Path) -> Result<(), Problem> {
    type_for(&extension::of(path), Dtype::F32)?;
    if let Some(owner) = stale::other_owner(path) {
        return Err(Problem::HeaderTaken(owner));
    }
    sidecar::SUFFIXES.into_iter().try_for_each(|suffix| {
        let file = path.with_added_extension(&suffix[1..]);
        check_place(&file).map_err(|problem| Problem::InSidecar(file, Box::new(problem)))
    })
}

/// What samples of `dtype` are written as.
fn type_for(extension: &str, dtype: Dtype) -> Result<Dtype, Problem> {
    Ok(match extension {
        "f32" | "unw" | "cor" => Dtype::F32,
        "int" | "c64" => Dtype::Complex64,
        "u8" | "msk" => Dtype::U8,
        _ if extension::is_labels(extension) => Dtype::U8,
        "img" if envi::holds(dtype) => dtype,
        "img" => Dtype::I16,
        _ => return Err(Problem::UnwritableExtension),
    })
}

/// The samples in the type and the bands that such a file holds. It copies only if it must.
pub fn fit<'a>(
    path: &Path,
    raster: &'a Raster,
    options: &RawOptions,
) -> Result<Samples<'a>, Problem> {
    let (extension, samples) = (extension::of(path), &raster.samples);
    let max_planes = if extension::usually_has_amplitude(&extension) { 2 } else { usize::MAX };
    let (planes, ..) = planes_of(samples.shape(), max_planes)?;
    if extension::is_labels(&extension) && samples.dtype() != Dtype::U8 {
        let Samples::U32(labels) = convert(samples, Dtype::U32)? else { unreachable!("converted") };
        // Their readers take them for bytes. Components are numbered by size, so the smallest go.
        return Ok(labels.mapv(|label| u8::try_from(label).unwrap_or(0)).into());
    }
    let dtype = if snap::is_for_snaphu(path) && samples.dtype().is_float() {
        Dtype::F32
    } else {
        type_for(&extension, samples.dtype())?
    };
    Ok(match convert(samples, dtype)? {
        // A single plane gets an amplitude of 1, or 0 (which SNAPHU takes as masked) where it is NaN.
        Samples::F32(values) if planes == 1 && options.writes_amplitude(path, &raster.metadata) => {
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
    let extension = extension::of(path);
    let may_be_pair = extension::usually_has_amplitude(&extension);
    let (bands, rows, width) = planes_of(shape, if may_be_pair { 2 } else { usize::MAX })?;
    if type_for(&extension, dtype)? != dtype
        || bands != 2 && options.writes_amplitude(path, metadata)
    {
        return Err(Problem::CannotHold(format!("this image of {dtype}")));
    }
    let is_pair = may_be_pair && bands == 2;
    let big_endian = options.byte_order().or(metadata.origin.gamma).unwrap_or(false);
    let mut description = Description {
        interleave: if is_pair || bands == 1 && extension != "img" {
            Interleave::Line
        } else {
            Interleave::Band
        },
        // SNAP reads it back in the machine's order, whatever the header says.
        big_endian: big_endian && !snap::is_for_snaphu(path),
        amplitude_first: is_pair,
        metadata: metadata.clone(),
        ..Description::new(Stored::Plain(dtype), bands, rows, width)
    };
    // A marker that the type lacks would mark nothing, or after clipping the wrong thing.
    let marker = metadata.nodata().map(|value| Samples::from(ndarray::arr0(value)));
    if marker.is_none_or(|marker| marker.converted(dtype).is_err()) {
        description.metadata.values.nodata = None;
    }
    Ok(Plan {
        packing: None,
        samples: Placement::Strided(description.strided()),
        end: description.file_len().unwrap_or(u64::MAX),
        frame: Box::new(|_| Ok(())),
        sidecars: sidecars(path, &description)?,
    })
}

/// The path and the text of each.
fn sidecars(path: &Path, description: &Description) -> Result<Vec<(PathBuf, String)>, Problem> {
    if is_awaited(path, description) {
        return Ok(Vec::new());
    }
    let (extension, metadata) = (extension::of(path), &description.metadata);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let had = |kind| extension != "img" && metadata.origin.sidecars.contains_key(&kind);
    let place = &metadata.georeferencing;
    // ROI_PAC's `.msk` is two bands of floats, and so its readers would take this one.
    let (isce, rsc) = (had(Sidecar::Isce), had(Sidecar::RoiPac) && !extension::is_mask(&extension));
    // MintPy takes a file for ISCE's if it has a header, whatever a `.rsc` beside it is for.
    let header = !rsc && (!isce || had(Sidecar::Envi));
    let vrt = isce || had(Sidecar::Vrt) || rsc && !roi_pac::holds(place);
    // GDAL takes ISCE's coordinates for WGS-84 unless it is told otherwise here.
    let is_other_system =
        place.system() != Some(System::Geographic(Datum::Wgs84)) && place.srs().is_some();
    let aux = isce && is_other_system || header && !map_info::is_complete(place);

    let mut files = Vec::new();
    let mut add = |suffix, text| files.push((path.with_added_extension(suffix), text));
    if header {
        add("hdr", envi::text(description));
    }
    if isce {
        add("xml", isce::text(description, &name, &extension));
    }
    if rsc {
        add("rsc", roi_pac::text(description, &extension));
    }
    if vrt {
        let file = path.with_added_extension("vrt");
        if stale::is_another_vrt(&file, path) {
            return Err(Problem::SidecarTaken(file));
        }
        add("vrt", vrt::text(description, &name));
    }
    if aux {
        let only_place = Metadata { georeferencing: place.clone(), ..Metadata::default() };
        add("aux.xml", gdal::aux_xml(&only_place, description.bands));
    }
    Ok(files)
}

/// Whether SNAP has written the header of just such a file, to import it by.
fn is_awaited(path: &Path, description: &Description) -> bool {
    let folder = Folder::of(path);
    let header = sidecar::shared_header(&folder).filter(|_| snap::is_for_snaphu(path));
    let awaited = header.and_then(|header| sidecar::read_shared(&header, &folder).ok()?);
    awaited.is_some_and(|awaited| {
        (awaited.stored, awaited.shape(), awaited.offset)
            == (description.stored, description.shape(), 0)
    })
}

fn planes_of(shape: &[usize], max_planes: usize) -> Result<(usize, usize, usize), Problem> {
    match *shape {
        [rows, width] => Ok((1, rows, width)),
        [planes, rows, width] if planes <= max_planes => Ok((planes, rows, width)),
        _ => Err(Problem::CannotHold(format!("an array of shape {shape:?}"))),
    }
}

/// Copies only if it must.
fn convert<'a>(samples: &'a Samples, to: Dtype) -> Result<Samples<'a>, Problem> {
    let from = samples.dtype();
    if from == to {
        return Ok(samples.view());
    }
    if from.is_complex() != to.is_complex() || from.is_float() && !to.is_float() {
        return Err(Problem::CannotHold(format!("{from} samples, only {to}")));
    }
    match samples.converted(to) {
        Err(Problem::OutOfRange { value, range, .. }) => {
            Err(Problem::CannotHold(format!("the value {value}, only {range}")))
        }
        other => other,
    }
}
