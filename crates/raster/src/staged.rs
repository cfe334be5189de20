//! Outputs that have been written aside, and the step that puts them in place.

use std::fs;
use std::path::PathBuf;

use crate::atomic::Replacement;
use crate::dtype::Dtype;
use crate::error::{Error, Problem};

/// An output that has been written aside. Dropping it leaves everything as it was.
#[derive(Debug)]
pub struct Staged {
    pub(crate) path: PathBuf,
    /// The sidecars, and then the output itself.
    pub(crate) files: Vec<Replacement>,
    /// The files that describe the old output, and go with it.
    pub(crate) stale: Vec<PathBuf>,
    /// The type that the file holds.
    pub dtype: Dtype,
}

impl Staged {
    /// Puts the output in its place.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn commit(self) -> Result<(), Error> {
        Self::commit_all(vec![self])
    }

    /// Puts several outputs in their places.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn commit_all(outputs: Vec<Self>) -> Result<(), Error> {
        for Self { path, files, stale, .. } in outputs {
            let renamed = files.into_iter().try_for_each(Replacement::commit);
            let cleared = renamed.and_then(|()| stale.iter().try_for_each(fs::remove_file));
            cleared.map_err(|fault| Problem::from(fault).writing(&path))?;
        }
        Ok(())
    }
}
