//! Finds the file that describes a raw file.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::description::{Description, Stored};
use super::{envi, extension, isce, roi_pac};
use crate::atomic::folder_of;
use crate::error::Problem;
use crate::format::{Format, extension_of};

/// Far more than any real sidecar holds.
const MAX_BYTES: u64 = 16 << 20;

/// The header that we write comes first, so that it overrules an earlier file's sidecars.
const SUFFIXES: [&str; 3] = ["hdr", "xml", "rsc"];

/// Where the ENVI header of an output goes.
pub fn header_of(path: &Path) -> PathBuf {
    path.with_added_extension("hdr")
}

/// The file `NAME.ext.img` that the header of a new `NAME.ext` now describes.
pub fn other_owner(path: &Path) -> Option<PathBuf> {
    let header = Some(header_of(path)).filter(|header| header.is_file())?;
    let is_described = |file: &&Path| {
        Format::of(file) == Format::Raw
            && fs::metadata(file)
                .is_ok_and(|found| matches!(describe(file, found.len()), Ok(Some(_))))
    };
    Family::of(&header).siblings().find(is_described).map(Path::to_owned)
}

/// What the first sidecar that fits the file's `len` says. If there are some and none fits, the
/// error is about the first.
pub fn describe(path: &Path, len: u64) -> Result<Option<Description>, Problem> {
    let family = Family::of(path);
    let own = SUFFIXES.iter().filter_map(|suffix| family.sidecar(path, suffix));
    let own = own.map(|sidecar| (read_own(&sidecar, path, len), sidecar));
    let shared = path.extension().and_then(|_| family.sidecar(&path.with_extension(""), "hdr"));
    let shared = shared.into_iter().map(|header| (read_shared(&header, &family), header));

    let mut refusal = None;
    for (found, sidecar) in own.chain(shared) {
        let problem = match found {
            Ok(None) => continue,
            Ok(Some(description)) if description.file_len() == Some(len) => {
                let stored = extension::refine(description.stored, &extension_of(path));
                return Ok(Some(Description { stored, ..description }));
            }
            Ok(Some(description)) => {
                Problem::WrongLength { described: description.to_string(), len }
            }
            Err(problem) => problem,
        };
        refusal.get_or_insert(Problem::InSidecar(sidecar, Box::new(problem)));
    }
    refusal.map_or(Ok(None), Err)
}

/// `NAME.ext.hdr`, `NAME.ext.xml` or `NAME.ext.rsc`.
fn read_own(sidecar: &Path, path: &Path, len: u64) -> Result<Option<Description>, Problem> {
    let (text, extension) = (read_text(sidecar)?, extension_of(path));
    match extension_of(sidecar).as_str() {
        "xml" => isce::describe(&text),
        "rsc" => roi_pac::describe(&text, &extension, len).map(Some),
        _ => envi::fields(&text).map(|fields| envi::describe(&fields, &extension)).transpose(),
    }
}

/// `NAME.hdr`, which every `NAME.*` could claim. `None` if another has the better claim.
fn read_shared(header: &Path, family: &Family) -> Result<Option<Description>, Problem> {
    let path = family.path;
    // It is `NAME.ext.hdr` to that file: `a.unw.hdr` says nothing about `a.unw.conncomp`.
    if path.with_extension("").is_file() {
        return Ok(None);
    }
    let Some(fields) = envi::fields(&read_text(header)?) else { return Ok(None) };
    let description = envi::describe(&fields, &extension_of(path))?;
    // GDAL puts the path of the data file here.
    let named = fields.text("description").and_then(|text| text.rsplit(['/', '\\']).next());
    let claim = |file: &Path| {
        let fits = fs::metadata(file).is_ok_and(|file| Some(file.len()) == description.file_len());
        let is_named = named.is_some_and(|name| name.eq_ignore_ascii_case(&name_of(file)));
        (is_named, fits, fits.then(|| suits(description.stored, &extension_of(file))))
    };
    // A name and a type that are both another file's show that it was left behind by that file.
    let names_sibling = named.map(Path::new).is_some_and(|named| {
        named.file_stem() == path.file_stem() && extension_of(named) != extension_of(path)
    });
    let is_orphan = names_sibling && suits(description.stored, &extension_of(path)) < 0;
    let has_best_claim = family.siblings().all(|sibling| claim(sibling) <= claim(path));
    Ok((has_best_claim && !is_orphan).then_some(description))
}

/// 1 if the extension stands for this type, -1 if for another, and 0 if for none.
fn suits(stored: Stored, extension: &str) -> i8 {
    match extension::stored_type(extension) {
        Some(usual) if usual == extension::refine(stored, extension) => 1,
        Some(_) => -1,
        None => 0,
    }
}

fn read_text(sidecar: &Path) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    File::open(sidecar)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The other files in a folder whose names start with the stem of `path`, in any letter case.
struct Family<'a> {
    path: &'a Path,
    members: Vec<PathBuf>,
}

impl<'a> Family<'a> {
    fn of(path: &'a Path) -> Self {
        let stem = name_of(&path.with_extension(""));
        let entries = fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
        let mut members: Vec<_> = entries
            .map(|entry| path.with_file_name(entry.file_name()))
            .filter(|file| name_of(file).starts_with(&stem) && file != path && file.is_file())
            .collect();
        members.sort();
        Self { path, members }
    }

    /// `base` with `suffix` added.
    fn sidecar(&self, base: &Path, suffix: &str) -> Option<PathBuf> {
        let exact = base.with_added_extension(suffix);
        if exact.is_file() && exact != self.path {
            return Some(exact);
        }
        // Where `A.f32` and `a.f32` are two files, `A.f32.hdr` is the first one's alone.
        let is_taken = |file: &Path| {
            let owner = file.with_extension("");
            owner != base && self.members.contains(&owner)
        };
        self.members
            .iter()
            .find(|file| name_of(file) == name_of(&exact) && !is_taken(file))
            .cloned()
    }

    /// The data files that differ from `path` in the extension alone, and have no sidecar.
    fn siblings(&self) -> impl Iterator<Item = &Path> {
        self.members.iter().map(PathBuf::as_path).filter(|file| {
            file.file_stem() == self.path.file_stem()
                && !SUFFIXES.contains(&&*extension_of(file))
                && SUFFIXES.iter().all(|suffix| self.sidecar(file, suffix).is_none())
        })
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
