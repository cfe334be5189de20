//! Finds the files that describe a raw file.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::description::{Description, Stored};
use super::fields::Fields;
use super::folder::{Folder, name_of};
use super::{envi, extension, gamma, isce, roi_pac, snap, vrt};
use crate::error::Problem;
use crate::format::extension_of;
use crate::metadata::{Georeferencing, Sidecar};
use crate::{Metadata, real_path};

/// Far more than any real sidecar holds.
const MAX_BYTES: u64 = 16 << 20;
/// Among more DEM parameter files than this, none stands for the whole folder.
const MAX_MAPS: usize = 8;
/// GAMMA's names grow by an extension with each step, as in `pair.adf.diff`.
const MAX_EXTENSIONS: usize = 4;

/// What is added to a file's whole name, in the order of precedence.
pub const SUFFIXES: [&str; 5] = [".hdr", ".xml", ".par", ".rsc", ".vrt"];
/// What GAMMA's users add to the name of a pair or of a scene.
const SHARED_PARAMETERS: [&str; 8] =
    [".par", ".off", ".off.par", ".off_par", ".diff_par", ".diff.par", ".dem_par", ".dem.par"];

pub enum Found {
    Nothing,
    Fitting(Description),
    /// With the error, unless the caller's options put it right.
    Misfit(Description, Problem),
}

/// What the first sidecar that fits the file's `len` says, with what the others add to it. If there
/// are some and none fits, the error is about the first.
pub fn describe(path: &Path, len: u64) -> Result<Found, Problem> {
    let folder = Folder::of(path);
    let own = SUFFIXES.iter().filter_map(|suffix| folder.find(path, suffix));
    let own = own.map(|sidecar| (read_own(&sidecar, &folder, len), sidecar));
    let shared = shared_header(&folder).map(|header| (read_shared(&header, &folder), header));

    let (mut chosen, mut refusal) = (None::<Description>, None);
    for (found, sidecar) in own.chain(shared) {
        let in_sidecar = |problem| Problem::InSidecar(sidecar, Box::new(problem));
        match (found, &mut chosen) {
            (Ok(None), _) => {}
            (Ok(Some(other)), Some(first)) if other.fits(len) => merge(first, other),
            (Ok(Some(first)), None) if first.fits(len) => chosen = Some(first),
            (Ok(Some(misfit)), _) => {
                let problem = Problem::WrongLength { described: misfit.to_string(), len };
                refusal.get_or_insert(Ok(Found::Misfit(misfit, in_sidecar(problem))));
            }
            (Err(problem), _) => drop(refusal.get_or_insert(Err(in_sidecar(problem)))),
        }
    }
    Ok(match (chosen, refusal) {
        (Some(description), _) => Found::Fitting(description),
        (None, Some(refusal)) => refusal?,
        (None, None) => shared_parameters(&folder, len).map_or(Found::Nothing, Found::Fitting),
    })
}

/// Adds to `first` what it lacks, if `other` is about an image of the same shape.
pub fn merge(first: &mut Description, other: Description) {
    if first.shape() != other.shape() {
        return;
    }
    let (ours, theirs) = (&mut first.metadata, other.metadata);
    let is_isce = |metadata: &Metadata| metadata.origin.sidecars.contains_key(&Sidecar::Isce);
    if theirs.origin.sidecars.contains_key(&Sidecar::Vrt) {
        // ISCE calls the coordinates of any image that has looks WGS-84.
        let is_real = |grid| !isce::counts_pixels(grid) || !theirs.georeferencing.is_geographic();
        // Only the VRT can name every system.
        let is_better = is_isce(ours) || ours.georeferencing.srs().is_none();
        if theirs.georeferencing.grid().is_some_and(is_real) && is_better {
            ours.georeferencing = theirs.georeferencing.clone();
        }
    } else if ours.georeferencing == Georeferencing::default() {
        ours.georeferencing = theirs.georeferencing.clone();
    }
    if ours.values.nodata.is_none() {
        ours.values.nodata.clone_from(&theirs.values.nodata);
    }
    for (&band, &scaling) in &theirs.values.scalings {
        if !ours.values.scalings.contains_key(&band) {
            ours.set_scaling(band, scaling);
        }
    }
    for item in std::mem::replace(&mut ours.items, theirs.items).iter() {
        ours.items.insert(item.clone());
    }
    for (kind, mut keys) in theirs.origin.sidecars {
        let known = ours.origin.sidecars.entry(kind).or_default();
        keys.append(known);
        *known = keys;
    }
    ours.origin.gamma = ours.origin.gamma.or(theirs.origin.gamma);
    first.amplitude_first |= other.amplitude_first;
}

/// One of the [`SUFFIXES`].
pub fn read_own(sidecar: &Path, folder: &Folder, len: u64) -> Result<Option<Description>, Problem> {
    let (path, text) = (folder.path, read_text(sidecar)?);
    let extension = extension::of(path);
    match extension_of(sidecar).as_str() {
        "xml" => isce::describe(&text),
        // `pair.diff.par` is also a usual name for what `pair.diff_par` holds.
        "par" => Ok(gamma::describe(&text, path, len, true)?
            .filter(|found| extension != "diff" || found.fits(len))),
        "rsc" => read_rsc(&text, path, len).map(Some),
        "vrt" => Ok(vrt::describe(&text, sidecar)?.and_then(|found| of_one_file(found, path))),
        _ => envi::fields(&text).map(|fields| read_envi(&fields, path)).transpose(),
    }
}

fn read_envi(fields: &Fields, path: &Path) -> Result<Description, Problem> {
    let mut description = envi::describe(fields, &extension::of(path))?;
    if snap::is_for_snaphu(path) {
        description.big_endian = false;
        description.is_order_presumed = true;
    }
    Ok(description)
}

fn read_rsc(text: &str, path: &Path, len: u64) -> Result<Description, Problem> {
    let fields = roi_pac::fields(text);
    let mut description = roi_pac::describe(&fields, &extension::of(path), len)?;
    let baseline = roi_pac::baseline_name(&fields).map(|name| path.with_file_name(name));
    if let Some(text) =
        baseline.filter(|file| file.is_file()).and_then(|file| read_text(&file).ok())
    {
        let keys = description.metadata.origin.sidecars.entry(Sidecar::RoiPac).or_default();
        for (name, value) in roi_pac::carried(&roi_pac::fields(&text)) {
            keys.entry(name).or_insert(value);
        }
    }
    Ok(description)
}

/// A VRT is the sidecar of `path` if it names that file alone, or only a file that is gone, as after
/// both were renamed.
fn of_one_file(mut description: Description, path: &Path) -> Option<Description> {
    let named = description.scattered[0].file.clone();
    if description.scattered.iter().any(|band| band.file != named)
        || named.exists() && real_path(&named) != real_path(path)
    {
        return None;
    }
    description.scattered.iter_mut().for_each(|band| band.file = path.into());
    vrt::gather(&mut description);
    Some(description)
}

/// `NAME.hdr` for `NAME.ext`, which every `NAME.*` could claim.
pub fn shared_header(folder: &Folder) -> Option<PathBuf> {
    folder.path.extension().and_then(|_| folder.find(&folder.path.with_extension(""), ".hdr"))
}

/// `None` if another file has the better claim.
pub fn read_shared(header: &Path, folder: &Folder) -> Result<Option<Description>, Problem> {
    let path = folder.path;
    // It is `NAME.ext.hdr` to that file: `a.unw.hdr` says nothing about `a.unw.conncomp`.
    if path.with_extension("").is_file() {
        return Ok(None);
    }
    let Some(fields) = envi::fields(&read_text(header)?) else { return Ok(None) };
    let description = read_envi(&fields, path)?;
    // GDAL puts the path of the data file here.
    let named = fields.text("description").and_then(|text| text.rsplit(['/', '\\']).next());
    let claim = |file: &Path| {
        let fits = fs::metadata(file).is_ok_and(|file| description.fits(file.len()));
        let is_named = named.is_some_and(|name| name.eq_ignore_ascii_case(&name_of(file)));
        (is_named, fits, fits.then(|| suits(description.stored, &extension::of(file))))
    };
    // A name and a type that are both another file's show that it was left behind by that file.
    let names_sibling = named.map(Path::new).is_some_and(|named| {
        named.file_stem() == path.file_stem() && extension_of(named) != extension_of(path)
    });
    let is_orphan = names_sibling && suits(description.stored, &extension::of(path)) < 0;
    let rivals = undescribed(folder, &path.with_extension(""));
    let has_best_claim = rivals.iter().all(|rival| claim(rival) <= claim(path));
    Ok((has_best_claim && !is_orphan).then_some(description))
}

/// The other data files that are `base` with one extension added, and have no sidecar of their own.
pub fn undescribed(folder: &Folder, base: &Path) -> Vec<PathBuf> {
    let mut files = folder.extensions_of(base);
    files.retain(|file| {
        let name = name_of(file);
        let is_own = |suffix| name.ends_with(suffix) || folder.find(file, suffix).is_some();
        !SUFFIXES.into_iter().any(is_own)
    });
    files
}

/// 1 if the extension stands for this type, -1 if for another, and 0 if for none.
fn suits(stored: Stored, extension: &str) -> i8 {
    match extension::stored_type(extension) {
        Some(usual) if usual == extension::refine(stored, extension) => 1,
        Some(_) => -1,
        None => 0,
    }
}

/// GAMMA's parameter file under one of its other names, or else the folder's map. Since it may be
/// about other files, it counts only if it fits.
fn shared_parameters(folder: &Folder, len: u64) -> Option<Description> {
    let path = folder.path;
    let read = |file: PathBuf, is_own| {
        let found = gamma::describe(&read_text(&file).ok()?, path, len, is_own).ok()?;
        found.filter(|description| description.fits(len))
    };
    let named = |base: &Path, suffix: &str, is_own| read(folder.find(base, suffix)?, is_own);
    let stem = path.with_extension("");
    let own = named(path, "_par", true)
        .or_else(|| named(&stem, &format!("_{}.par", extension_of(path)), true));
    let shorter = |base: &PathBuf| base.extension().map(|_| base.with_extension(""));
    let mut stems = std::iter::successors(Some(stem), shorter).take(MAX_EXTENSIONS);
    let of_stem =
        |stem: PathBuf| SHARED_PARAMETERS.iter().find_map(|suffix| named(&stem, suffix, false));
    own.or_else(|| stems.find_map(of_stem)).or_else(|| {
        let maps = Some(folder.maps()).filter(|maps| maps.len() <= MAX_MAPS)?;
        let mut maps =
            maps.filter(|file| file != path && file.is_file()).filter_map(|file| read(file, false));
        let first = maps.next()?;
        let place =
            |map: &Description| (map.shape(), map.stored, map.metadata.georeferencing.grid());
        maps.all(|other| place(&other) == place(&first)).then_some(first)
    })
}

/// UTF-8, UTF-16 with a byte order mark, or else Windows' Latin-1.
pub fn read_text(sidecar: &Path) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    File::open(sidecar)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    let is_utf8 = str::from_utf8(&bytes).is_ok();
    let encoding = if is_utf8 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    Ok(encoding.decode(&bytes).0.into_owned())
}
