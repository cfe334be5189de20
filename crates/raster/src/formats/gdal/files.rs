//! Finds the files beside an image. A batch may have thousands in one folder, so each spelling of
//! a name is tried, and the folder is never listed.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::world;
use crate::error::Problem;
use crate::format::{Format, extension_of};

/// An attribute table can make an `.aux.xml` long.
const MAX_MIB: u64 = 64;

/// The extensions of images that may share a file named after their stem.
const IMAGES: [&str; 14] = [
    "tif", "tiff", "png", "jpg", "jpeg", "pgm", "ppm", "pnm", "bmp", "gif", "jp2", "webp", "ntf",
    "til",
];

/// As it is, then in lower case, in upper case and with one capital.
fn spellings(name: &OsStr) -> Vec<OsString> {
    let mut all = vec![name.to_owned()];
    let capital = name.to_str().and_then(|name| name.split_at_checked(1));
    let capital = capital.map(|(first, rest)| (first.to_uppercase() + &rest.to_lowercase()).into());
    for other in [name.to_ascii_lowercase(), name.to_ascii_uppercase()].into_iter().chain(capital) {
        if !all.contains(&other) {
            all.push(other);
        }
    }
    all
}

/// The first file `base.suffix`, in any of the spellings of its suffix.
fn spelled(base: &Path, suffix: &str) -> Option<PathBuf> {
    let mut files =
        spellings(suffix.as_ref()).into_iter().map(|suffix| base.with_added_extension(suffix));
    files.find(|file| file.is_file())
}

/// `NAME.ext.suffix`.
pub fn with_suffix(image: &Path, suffix: &str) -> Option<PathBuf> {
    spellings(image.file_name()?).into_iter().find_map(|name| {
        // Where `A.tif` and `a.tif` are two files, each has its own sidecars.
        let base = image.with_file_name(name);
        spelled(&base, suffix).filter(|_| !is_another_file(&base, image))
    })
}

/// `NAME.extension`.
pub fn with_extension(image: &Path, extension: &str) -> Option<PathBuf> {
    let stem = image.file_stem()?;
    spellings(stem).into_iter().find_map(|name| {
        let base = image.with_file_name(&name);
        spelled(&base, extension)
            .filter(|_| name == stem || !has_another_image(&base, &IMAGES, image))
    })
}

/// `NAME.RPB` and `NAME_rpc.txt`.
pub fn camera_models(image: &Path) -> impl Iterator<Item = PathBuf> {
    let listed = ["_rpc", "_RPC"].into_iter().filter_map(|ending| {
        let mut stem = image.file_stem()?.to_owned();
        stem.push(ending);
        spelled(&image.with_file_name(stem), "txt")
    });
    with_extension(image, "rpb").into_iter().chain(listed.take(1))
}

fn is_another_file(file: &Path, image: &Path) -> bool {
    file != image && file.is_file() && fs::canonicalize(file).ok() != fs::canonicalize(image).ok()
}

fn has_another_image(base: &Path, extensions: &[&str], image: &Path) -> bool {
    let mut spelled = extensions.iter().flat_map(|extension| spellings(extension.as_ref()));
    spelled.any(|extension| is_another_file(&base.with_added_extension(extension), image))
}

fn start_of(file: &Path, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Gives the text to `parse`, and names the file in any error.
pub fn read<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T, Problem>) -> Result<T, Problem> {
    let parsed = || {
        if fs::metadata(file)?.len() > MAX_MIB << 20 {
            return Err(Problem::unsupported(
                format!("sidecars of over {MAX_MIB} MiB"),
                "move it away",
            ));
        }
        let bytes = start_of(file, MAX_MIB << 20)?;
        // A byte order mark overrules either.
        let is_utf8 = str::from_utf8(&bytes).is_ok();
        let encoding = if is_utf8 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
        parse(&encoding.decode(&bytes).0)
    };
    parsed().map_err(|problem| Problem::InSidecar(file.to_owned(), Box::new(problem)))
}

/// Those that exist, and describe the image at `path` alone.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let mut files = companions_beside(path);
    // A link is written through, so the image is replaced under its other name too.
    if let Some(target) = path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten() {
        files.extend(companions_beside(&target));
    }
    files
}

fn companions_beside(path: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = ["aux.xml", "vat.dbf", "vat.cpg"]
        .iter()
        .filter_map(|suffix| with_suffix(path, suffix))
        .collect();

    // Overviews and masks are TIFFs, and may have their own. A `.msk` that is none is a user's mask.
    let is_tiff = |file: &PathBuf| {
        start_of(file, 4)
            .is_ok_and(|start| matches!(&start[..], b"II*\0" | b"II+\0" | b"MM\0*" | b"MM\0+"))
    };
    for file in with_suffix(path, "ovr").into_iter().chain(with_suffix(path, "msk").filter(is_tiff))
    {
        files.extend(companions_beside(&file));
        files.push(file);
    }

    let imagine =
        [with_suffix(path, "aux"), with_extension(path, "aux"), with_extension(path, "rrd")];
    for file in imagine.into_iter().flatten() {
        if is_imagine_file_of(&file, path) && !files.contains(&file) {
            files.push(file);
        }
    }

    if Format::of(path) == Format::Tiff && path.is_file() {
        let is_ours = |_: &PathBuf| !has_another_image(&path.with_extension(""), &IMAGES, path);
        files.extend(camera_models(path).filter(is_ours));
    }

    for extension in world::extensions(&extension_of(path)) {
        let Some(file) = with_extension(path, &extension) else { continue };
        let reads_it =
            |image: &&str| extension == "wld" || world::extensions(image).contains(&extension);
        let others: Vec<_> = IMAGES.into_iter().filter(reads_it).collect();
        // A `.wld` beside no old image is that of a file of some other format.
        let is_ours = extension != "wld" || path.is_file();
        if is_ours && !has_another_image(&file.with_extension(""), &others, path) {
            files.push(file);
        }
    }
    files
}

/// Overviews and statistics in Erdas Imagine's format, which names the image that they are of.
fn is_imagine_file_of(file: &Path, image: &Path) -> bool {
    let name = [image.file_name().unwrap_or_default().as_encoded_bytes(), b"\0"].concat();
    start_of(file, 1 << 20).is_ok_and(|bytes| {
        bytes.starts_with(b"EHFA_HEADER_TAG")
            && bytes.windows(name.len()).any(|text| text.eq_ignore_ascii_case(&name))
    })
}
