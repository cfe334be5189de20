//! Outputs that have been written aside, and the step that puts them in place.

use std::path::{Path, PathBuf};

use crate::atomic::{Replacement, Transaction};
use crate::dtype::Dtype;
use crate::error::{Error, Problem};
use crate::formats::companions;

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
    /// Has the commit remove an old result that this job did not make, with its companions.
    pub fn also_remove(&mut self, obsolete: &Path) {
        self.stale.extend(companions(obsolete));
        self.stale.push(obsolete.into());
    }

    /// Puts the output in its place.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn commit(self) -> Result<(), Error> {
        Self::commit_all(vec![self])
    }

    /// Puts several outputs in their places, or none of them.
    ///
    /// # Errors
    /// The file system refuses. Every old file is then as it was.
    pub fn commit_all(outputs: Vec<Self>) -> Result<(), Error> {
        let mut transaction = Transaction::default();
        // These go first, since one output's stale file may have the name of another's new one.
        for stale in outputs.iter().flat_map(|output| &output.stale) {
            transaction.remove(stale).map_err(|fault| Problem::from(fault).writing(stale))?;
        }
        for Self { path, files, .. } in outputs {
            let replaced = files.into_iter().try_for_each(|file| transaction.replace(file));
            replaced.map_err(|fault| Problem::from(fault).writing(&path))?;
        }
        transaction.finish();
        Ok(())
    }
}
