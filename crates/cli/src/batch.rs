//! One option, and a file for each of several inputs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf, is_separator};

use pellicle::tools::check_output;

use crate::console::Failure;

const NAME: &str = "{name}";
const FOLDER: &str = "{dir}";

/// `pattern` with the input's name, less its extension, and its folder filled in.
pub fn expand(pattern: &Path, input: &Path) -> PathBuf {
    let Some(pattern) = pattern.to_str() else { return pattern.into() };
    let folder = input.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.map_or(OsStr::new("."), Path::as_os_str);
    let with_folder =
        |piece: &str| Vec::from_iter(piece.split(FOLDER).map(OsStr::new)).join(folder);
    let pieces: Vec<OsString> = pattern.split(NAME).map(with_folder).collect();
    pieces.join(input.file_stem().unwrap_or_default()).into()
}

/// Where an option sends each input's file.
pub enum Destination<'a> {
    File(&'a Path),
    Pattern(&'a Path),
    Folder(&'a Path),
}

impl<'a> Destination<'a> {
    pub fn of(option: &str, path: &'a Path, inputs: usize) -> Result<Self, Failure> {
        let text = path.to_string_lossy();
        if text.contains(NAME) || text.contains(FOLDER) {
            Ok(Self::Pattern(path))
        } else if path.is_dir() || text.ends_with(is_separator) {
            Ok(Self::Folder(path))
        } else if inputs == 1 {
            Ok(Self::File(path))
        } else if path.exists() || check_output(path).is_ok() {
            Err(Failure::Usage(format!(
                "{option} names one file for {inputs} inputs: give a folder, or a pattern with {NAME}"
            )))
        } else {
            Ok(Self::Folder(path))
        }
    }

    /// In a folder, the file has the input's name with `suffix` for its extension.
    pub fn for_input(&self, input: &Path, suffix: &str) -> PathBuf {
        match self {
            Self::File(path) => path.into(),
            Self::Pattern(pattern) => expand(pattern, input),
            Self::Folder(folder) => {
                folder.join(input.file_name().unwrap_or_default()).with_extension(suffix)
            }
        }
    }

    /// Makes the folder of `file`, unless the user named just that file.
    pub fn prepare(&self, file: &Path) -> Result<(), Failure> {
        match (self, file.parent()) {
            (Self::File(_), _) | (_, None) => Ok(()),
            (_, Some(folder)) => std::fs::create_dir_all(folder).map_err(|fault| {
                Failure::Job(format!("cannot make the folder {folder:?}: {fault}; check the path"))
            }),
        }
    }
}
