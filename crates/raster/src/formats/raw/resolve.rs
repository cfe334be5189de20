//! Weighs what the caller, the sidecars and the samples say about a raw file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use pellicle_runtime::message;

use super::description::{COMPLEX, Description};
use super::evidence::{NumberSample, Verdict};
use super::options::Reach;
use super::sidecar::{self, Found};
use super::{RawOptions, bare, extension, snap, vrt};
use crate::error::Problem;
use crate::format::{Format, extension_of};
use crate::formats::composed;
use crate::metadata::{Georeferencing, Keys, Sidecar};
use crate::{layout, real_path};

/// With the file that holds the first band.
pub fn describe(path: &Path, options: &RawOptions) -> Result<(PathBuf, Description), Problem> {
    if is_vrt(path) {
        let (file, description) = describe_vrt(path)?;
        let len = description.file_len().unwrap_or(0);
        let description = settle(&file, len, Found::Fitting(description), options)?;
        return Ok((file, description));
    }
    let one = |path: &Path| {
        let len = fs::metadata(path)?.len();
        settle(path, len, sidecar::describe(path, len)?, options)
    };
    let own = one(path)?;
    let Some(files) = snap::quadrature_files(path) else { return Ok((path.into(), own)) };
    let part = |file: &PathBuf| {
        one(file).map_err(|problem| Problem::InDataFile(file.clone(), Box::new(problem)))
    };
    let joined = snap::join([part(&files[0])?, part(&files[1])?], files);
    Ok((path.into(), joined.unwrap_or(own)))
}

/// How far options need to reach, if they are there for the sake of this file.
pub fn reach_for(path: &Path) -> Reach {
    let is_raw = Format::of_input(path) == Format::Raw && !is_vrt(path);
    let file = fs::metadata(path).ok().filter(|file| is_raw && file.is_file());
    match file.map(|file| sidecar::describe(path, file.len())) {
        Some(Ok(Found::Nothing)) => Reach::Bare,
        Some(Ok(Found::Misfit(..))) => Reach::Misfits,
        _ => Reach::All,
    }
}

pub fn data_files(path: &Path) -> Vec<PathBuf> {
    if is_vrt(path) && path.is_file() {
        let bands = read_vrt(path).map(|description| description.scattered).unwrap_or_default();
        return bands
            .into_iter()
            .map(|band| band.file)
            .chain(composed::source_files(path))
            .collect();
    }
    snap::quadrature_files(path).into_iter().flatten().filter(|file| file != path).collect()
}

fn is_vrt(path: &Path) -> bool {
    extension_of(path) == "vrt"
}

fn read_vrt(path: &Path) -> Result<Description, Problem> {
    vrt::describe(&sidecar::read_text(path)?, path)?.ok_or_else(vrt::unsupported)
}

fn describe_vrt(path: &Path) -> Result<(PathBuf, Description), Problem> {
    let mut description = read_vrt(path)?;
    for band in &description.scattered {
        let problem = match fs::metadata(&band.file) {
            Err(_) => Problem::Missing,
            Ok(file) if !file.is_file() => Problem::NotAFile,
            Ok(file) if description.extent(band).is_none_or(|bytes| bytes.end > file.len()) => {
                Problem::WrongLength { described: description.to_string(), len: file.len() }
            }
            Ok(_) => continue,
        };
        return Err(Problem::InDataFile(band.file.clone(), Box::new(problem)));
    }
    let file = description.scattered[0].file.clone();
    vrt::gather(&mut description);
    // ISCE's users name the VRT as often as the file, whose XML says where a result should go.
    let len = fs::metadata(&file)?.len();
    if description.scattered.is_empty()
        && description.fits(len)
        && let Ok(Found::Fitting(mut own)) = sidecar::describe(&file, len)
        && own.shape() == description.shape()
    {
        if real_path(path) == real_path(&file.with_added_extension("vrt")) {
            description.metadata.georeferencing = std::mem::take(&mut own.metadata.georeferencing);
        }
        sidecar::merge(&mut description, own);
    }
    Ok((file, description))
}

fn settle(
    path: &Path,
    len: u64,
    found: Found,
    options: &RawOptions,
) -> Result<Description, Problem> {
    let extension = extension::of(path);
    let is_bare = matches!(found, Found::Nothing);
    let mut description = match found {
        Found::Nothing => bare::describe(&extension, len, options)?,
        Found::Fitting(described) if options.reach < Reach::All => described,
        Found::Fitting(described) => overruled(&described, len, options)?.unwrap_or(described),
        Found::Misfit(_, problem) if options.reach == Reach::Bare => return Err(problem),
        // The image's width says nothing of a layer that has a sidecar.
        Found::Misfit(described, problem) if options.is_layer => {
            let options = RawOptions { width: None, ..*options };
            overruled(&described, len, &options).ok().flatten().ok_or(problem)?
        }
        Found::Misfit(described, problem) => overruled(&described, len, options)?.ok_or(problem)?,
    };
    layout::check_is_image(&description.shape())?;
    description.stored = extension::refine(description.stored, &extension);

    let file = File::open(path)?;
    let bytes = match description.scattered.first() {
        // What lies between its samples could be anything, so one row of them is judged, or none.
        Some(band) => {
            let middle =
                band.offset.wrapping_add_signed(band.per_row * (description.rows / 2) as i64);
            let is_packed = band.per_column == description.stored.bytes() as u64;
            middle..middle + if is_packed { description.width as u64 * band.per_column } else { 0 }
        }
        None => description.offset..len,
    };
    let sample = NumberSample::read(&file, bytes, description.stored)?;
    let is_guess = is_bare && options.stored.is_none();
    if is_guess && description.stored == COMPLEX && sample.are_not_floats(options.big_endian) {
        return Err(Problem::NotComplexFloats);
    }
    description.big_endian = byte_order(&description, is_bare, &sample, options)?;
    if is_bare && options.rows.is_none() && extension::usually_has_amplitude(&extension) {
        bare::find_bands(&file, &mut description)?;
    }

    let origin = &mut description.metadata.origin;
    origin.gamma = origin.gamma.map(|_| description.big_endian);
    if origin.sidecars.len() == 1 && origin.sidecars.get(&Sidecar::Envi).is_some_and(Keys::is_empty)
    {
        origin.sidecars.clear();
    }
    Ok(description)
}

/// What a sidecar says, with the caller's width and type in the place of its own. `None` if those
/// are the same, or if the width cannot be this file's and so is meant for another.
fn overruled(
    described: &Description,
    len: u64,
    options: &RawOptions,
) -> Result<Option<Description>, Problem> {
    let stored = options.stored.unwrap_or(described.stored);
    let width = options.width.filter(|&width| width > 0 && width != described.width);
    if stored == described.stored && width.is_none() {
        return Ok(None);
    }
    let mut new = Description { stored, ..described.clone() };
    if !described.scattered.is_empty() {
        let is_as_long = stored.bytes() == described.stored.bytes();
        return match (stored == described.stored, is_as_long && described.fits(len)) {
            (true, _) => Ok(None),
            (false, true) => Ok(Some(new)),
            (false, false) => Err(Problem::WrongType { described: new.to_string(), len }),
        };
    }
    let samples = |new: &Description, others: [usize; 2]| {
        let each = layout::product(&[others[0], others[1], new.stored.bytes()])? as u64;
        let bytes =
            len.checked_sub(new.offset).filter(|bytes| each > 0 && bytes.is_multiple_of(each))?;
        usize::try_from(bytes / each).ok()
    };
    if let Some((width, rows)) =
        width.and_then(|width| Some((width, samples(&new, [new.bands, width])?)))
    {
        // Its grid was that of an image of another shape.
        new.metadata.georeferencing = Georeferencing::default();
        return Ok(Some(Description { width, rows, ..new }));
    }
    if stored == described.stored {
        return Ok(None);
    }
    // Two bands of floats may be one of complex samples.
    if samples(&new, [new.rows, new.width]) == Some(1) {
        new.bands = 1;
    } else if let Some(rows) = options.width.and_then(|width| samples(&new, [new.bands, width])) {
        new.rows = rows;
    }
    if new.fits(len) {
        Ok(Some(new))
    } else {
        Err(Problem::WrongType { described: new.to_string(), len })
    }
}

/// Whether the file is big-endian. One flag serves all the files of a job, so where a file has
/// a claim of its own against the flag, its samples decide.
fn byte_order(
    description: &Description,
    is_bare: bool,
    sample: &NumberSample,
    options: &RawOptions,
) -> Result<bool, Problem> {
    let (flag, described) = (options.byte_order(), description.big_endian);
    let is_stated = !is_bare && !description.is_order_presumed;
    let expected = match flag {
        Some(flag) if !is_stated || options.reach == Reach::All => flag,
        _ => described,
    };
    let is_open = description.is_order_presumed
        || is_bare && options.is_layer
        || is_stated && flag == Some(!described);
    // Integers that are rough in their own order can be read by saying it twice.
    let is_confirmed = is_stated && flag == Some(described) && !description.stored.has_floats();
    match sample.verdict(expected) {
        Verdict::Doubtful | Verdict::Swapped if is_open => Ok(!expected),
        Verdict::Swapped if !is_confirmed => {
            Err(Problem::WrongByteOrder(match (expected, is_bare) {
                (false, _) => message!("give ", [big_endian]),
                (true, true) => message!("leave out ", [big_endian]),
                (true, false) => message!("give ", [little_endian]),
            }))
        }
        _ => Ok(expected),
    }
}
