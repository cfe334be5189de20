//! One option, and a file for each of several inputs.

mod lead;
pub mod ledger;
mod pattern;
mod share;
mod tally;

use std::path::{Path, PathBuf, is_separator};

pub use lead::Run;
pub use pattern::expand;
use pellicle_raster::check_output;
pub use share::SharedMemory;
use tally::Tally;
pub use tally::{Done, Names, Outcome};

use crate::console::Failure;
use crate::outputs::make_folder;

/// Where an option sends each input's file.
pub enum Destination<'a> {
    File(&'a Path),
    Pattern(&'a Path),
    Folder(&'a Path),
}

impl<'a> Destination<'a> {
    pub fn of(option: &str, path: &'a Path, inputs: usize) -> Result<Self, Failure> {
        let text = path.to_string_lossy();
        if pattern::is_pattern(path) {
            Ok(Self::Pattern(path))
        } else if path.is_dir() || text.ends_with(is_separator) {
            Ok(Self::Folder(path))
        } else if inputs == 1 {
            Ok(Self::File(path))
        } else if path.exists() || check_output(path).is_ok() {
            Err(Failure::Usage(format!(
                "{option} names one file for {inputs} inputs: give a folder, or a pattern with {{name}}"
            )))
        } else {
            Ok(Self::Folder(path))
        }
    }

    /// In a folder, the file has the input's name with `suffix` for its extension.
    pub fn for_input(&self, input: &Path, suffix: &str) -> Result<PathBuf, Failure> {
        match self {
            Self::File(path) => Ok(path.into()),
            Self::Pattern(pattern) => expand(pattern, input),
            Self::Folder(folder) => {
                let mut name = pattern::stem(input).to_owned();
                name.push(format!(".{suffix}"));
                Ok(folder.join(name))
            }
        }
    }

    /// Makes the folder of `file`, unless the user named just that file.
    pub fn prepare(&self, file: &Path) -> Result<(), Failure> {
        match (self, file.parent()) {
            (Self::File(_), _) | (_, None) => Ok(()),
            (_, Some(folder)) => make_folder(folder),
        }
    }
}
